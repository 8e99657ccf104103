#include "case/floats.h"

#include <math.h>
#include <string.h>

uint64_t truncate_bits(uint64_t bits, uint32_t width)
{
    return width >= 64 ? bits : bits & ((UINT64_C(1) << width) - 1);
}

static uint32_t fraction_width(uint32_t width)
{
    return width == 16 ? 10 : width == 32 ? 23 : 52;
}

static uint64_t exponent_mask(uint32_t width)
{
    return truncate_bits(UINT64_MAX, width - 1) & ~truncate_bits(UINT64_MAX, fraction_width(width));
}

bool float_is_nan(uint64_t bits, uint32_t width)
{
    return truncate_bits(bits, width - 1) > exponent_mask(width);
}

bool float_is_signaling(uint64_t bits, uint32_t width)
{
    return float_is_nan(bits, width) && !(bits >> (fraction_width(width) - 1) & 1);
}

bool float_is_denormal(uint64_t bits, uint32_t width)
{
    return (bits & exponent_mask(width)) == 0 && !float_is_zero(bits, width);
}

bool float_may_be_flushed(uint64_t bits, uint32_t width)
{
    return width < 64 && float_is_denormal(bits, width);
}

bool float_is_zero(uint64_t bits, uint32_t width)
{
    return truncate_bits(bits, width - 1) == 0;
}

uint64_t float_make_normal(uint64_t bits, uint32_t width)
{
    const uint64_t exponent = bits & exponent_mask(width);
    const bool is_normal = exponent != 0 && exponent != exponent_mask(width);
    return is_normal ? bits : bits ^ UINT64_C(1) << (width - 2);
}

static int exponent_bias(uint32_t width)
{
    return width == 16 ? 15 : width == 32 ? 127 : 1023;
}

double float_to_double(uint64_t bits, uint32_t width)
{
    if (width == 64) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (width == 32) {
        const uint32_t word = (uint32_t)bits;
        float value = 0;
        memcpy(&value, &word, sizeof value);
        return value;
    }
    const int exponent = (int)(bits >> 10 & 0x1f);
    const double fraction = (double)(bits & 0x3ff);
    const double magnitude = exponent == 0x1f ? (fraction == 0 ? INFINITY : NAN)
                             : exponent == 0  ? ldexp(fraction, -24)
                                              : ldexp(fraction + 0x400, exponent - 25);
    return bits & 0x8000 ? -magnitude : magnitude;
}

// Rounds significand * 2^scale.
static struct rounded round_to_float(bool is_negative, uint64_t significand, int scale,
                                     uint32_t width, SpvFPRoundingMode mode)
{
    const uint64_t sign = (uint64_t)is_negative << (width - 1);
    if (significand == 0)
        return (struct rounded){.bits = sign};
    const int spare = __builtin_clzll(significand);
    significand <<= spare;
    const int exponent = scale + 63 - spare + exponent_bias(width);
    const int dropped = 63 - (int)fraction_width(width) + (exponent < 1 ? 1 - exponent : 0);
    const uint64_t kept = dropped < 64 ? significand >> dropped : 0;
    // What is dropped, as a fraction of the last place.
    const uint64_t rest = dropped <= 64 ? significand << (64 - dropped) : 1;
    const uint64_t half = UINT64_C(1) << 63;
    const bool is_away = mode == (is_negative ? SpvFPRoundingModeRTN : SpvFPRoundingModeRTP);
    const bool is_nearest = mode == SpvFPRoundingModeRTE;
    const bool goes_up = is_nearest ? rest > half || (rest == half && kept & 1) : is_away && rest;
    // The leading bit of `kept` adds one to the exponent, and so does a carry out of it.
    const uint64_t magnitude =
        (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction_width(width)) + kept + goes_up;
    const uint64_t infinity = exponent_mask(width);
    if (magnitude >= infinity)
        return (struct rounded){.bits = sign | (is_nearest || is_away ? infinity : infinity - 1),
                                .is_inexact = true};
    return (struct rounded){sign | magnitude, rest != 0, exponent < 1};
}

struct rounded float_from_double(double value, uint32_t width, SpvFPRoundingMode mode)
{
    const bool is_negative = signbit(value) != 0;
    if (isnan(value))
        return (struct rounded){.bits = truncate_bits(UINT64_MAX, width - 1)};
    if (isinf(value))
        return (struct rounded){.bits =
                                    (uint64_t)is_negative << (width - 1) | exponent_mask(width)};
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int exponent = (int)((bits & exponent_mask(64)) >> 52);
    const uint64_t significand = truncate_bits(bits, 52) | (uint64_t)(exponent != 0) << 52;
    return round_to_float(is_negative, significand,
                          (exponent ? exponent : 1) - exponent_bias(64) - 52, width, mode);
}

struct rounded float_from_integer(bool is_negative, uint64_t magnitude, uint32_t width,
                                  SpvFPRoundingMode mode)
{
    return round_to_float(is_negative, magnitude, 0, width, mode);
}
