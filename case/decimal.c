#include "case/decimal.h"

#include <math.h>
#include <string.h>

static uint64_t nearest_half(double value)
{
    const uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value) || fabs(value) >= 65520)
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    const int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    return sign | (((uint64_t)(exponent + 14) << 10) +
                   (uint64_t)nearbyint(ldexp(fabs(value), 10 - exponent)));
}

uint64_t float_nearest(double value, uint32_t width)
{
    uint64_t bits = 0;
    const float single = (float)value;
    if (width == 16)
        return nearest_half(value);
    memcpy(&bits, width == 32 ? (const void *)&single : (const void *)&value, width / 8);
    return bits;
}
