// Operands at which implementations go wrong.
#include "case/floats.h"
#include "generators/computation/computation.h"

#include <math.h>

static uint64_t near_power_of_two(struct choices *choices, uint32_t exponent)
{
    const uint64_t number = (UINT64_C(1) << exponent) + choose(choices, 3) - 1;
    return choose_percent(choices, 30) ? 0 - number : number;
}

static uint64_t random_integer_bits(struct choices *choices, uint32_t width)
{
    enum { SMALL, LIMIT, NARROWER_LIMIT, POWER, SHORT, ANY };
    switch (choose_weighted(choices, (const uint32_t[]){5, 4, 2, 3, 3, 4}, ANY + 1)) {
    case SMALL:
        return (uint64_t)choose(choices, 7) - 2;
    case LIMIT:
        return ((uint64_t)choose(choices, 2) << (width - 1)) + choose(choices, 4) - 2;
    case NARROWER_LIMIT: {
        const uint32_t bits = 8 * (1 + choose(choices, 4));
        return near_power_of_two(choices, MIN(bits - choose(choices, 2), width - 1));
    }
    case POWER:
        return near_power_of_two(choices, choose(choices, width));
    case SHORT: {
        const uint64_t bits = choose_bits(choices, width);
        const uint64_t number = bits >> choose(choices, width);
        return choose_percent(choices, 30) ? ~number : number;
    }
    default:
        return choose_bits(choices, width);
    }
}

static uint64_t from_double(double value, uint32_t width)
{
    return float_from_double(value, width, SpvFPRoundingModeRTZ).bits;
}

static uint64_t random_magnitude(struct choices *choices, uint32_t width, bool is_tame)
{
    enum { QUARTERS, ANY, NEAR_POWER, ZERO, INFINITE, NOT_A_NUMBER, EXTREME };
    const uint32_t precision = width == 16 ? 11 : width == 32 ? 24 : 53;
    const uint64_t infinity = float_from_double(INFINITY, width, SpvFPRoundingModeRTE).bits;
    const uint64_t least_normal = UINT64_C(1) << (precision - 1);
    // A device may round halves either way, so their results are compared only if they are exact.
    const uint32_t weights[] = {width == 16 ? 70 : 24, 20, 14, 6, 3, 2, 2};
    switch (choose_weighted(choices, weights, is_tame ? ZERO + 1 : EXTREME + 1)) {
    case QUARTERS:
        return from_double(choose_between(choices, 1, 26) / 4.0, width);
    case ANY: {
        const int reach = width == 16 ? 4 : 12;
        const int exponent = (int)choose(choices, 2 * (uint32_t)reach) - reach / 2;
        return from_double(ldexp(1, MIN(exponent, 14)), width) |
               truncate_bits(choose_bits(choices, precision - 1), precision - 1);
    }
    case NEAR_POWER: {
        // The limits of the integers, and where a float's fraction ends.
        const int exponents[] = {-1, 0, 7, 8, 10, 11, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64};
        const int exponent = exponents[choose(choices, width == 16 ? 7 : COUNT_OF(exponents))];
        const double power = ldexp(1, exponent) - (exponent > 0 ? choose(choices, 3) / 2.0 : 0);
        return from_double(power, width) + choose(choices, 3) - 1;
    }
    case ZERO:
        return 0;
    case INFINITE:
        return infinity;
    case NOT_A_NUMBER:
        return infinity | least_normal >> 1;
    default: {
        // Only doubles are sure to have denormals.
        const uint64_t extremes[] = {infinity - 1, least_normal, least_normal - 1, 1};
        return extremes[choose(choices, width == 64 ? 4 : 2)];
    }
    }
}

uint64_t random_number(struct computation *computation, const struct type *scalar,
                       uint32_t tameness)
{
    struct choices *choices = computation->choices;
    const uint32_t width = scalar->bits;
    if (scalar->kind == TYPE_BOOL)
        return choose(choices, 2);
    if (tameness >= MOST_TAMENESS)
        return scalar->kind == TYPE_FLOAT ? from_double(1, width) : 1;
    if (scalar->kind == TYPE_FLOAT) {
        const uint64_t magnitude = random_magnitude(choices, width, tameness > 1);
        return (uint64_t)choose_percent(choices, 40) << (width - 1) | magnitude;
    }
    const uint64_t bits = random_integer_bits(choices, width);
    const uint32_t kept[] = {width, width, width, MIN(width, 24), width / 2, 6, 4, 3};
    return truncate_bits(bits, kept[tameness]);
}
