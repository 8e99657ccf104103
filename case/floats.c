#include "case/floats.h"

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

bool float_is_denormal(uint64_t bits, uint32_t width)
{
    return (bits & exponent_mask(width)) == 0 && !float_is_zero(bits, width);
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
