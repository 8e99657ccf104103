// From the tables under "Relative Error as ULPs", and from "Edge Case Behavior".
#include "oracle/interpreter/error_bounds.h"

#include <math.h>

// 1 ULP covers every rounding mode.
#define ROUNDED(op, shape)                                                                         \
    {                                                                                              \
        op, shape, {1, 1}, {1, 1}, 0                                                               \
    }
#define EXACT(name, shape)                                                                         \
    {                                                                                              \
        STD(name), shape, {0, 0}, {0, 0}, 0                                                        \
    }
#define HALF_PRECISION(name, shape, function)                                                      \
    {                                                                                              \
        STD(name), shape, {8192, 8192}, {8192, 8192}, function                                     \
    }

static const struct error_bound bounds[] = {
    // These need a bound only where they have no one result: an operand is a range or a denormal,
    // or the result is a NaN, a denormal, a zero of either sign or a rounded half.
    ROUNDED(SpvOpFAdd, ARITHMETIC),
    ROUNDED(SpvOpFSub, ARITHMETIC),
    ROUNDED(SpvOpFMul, ARITHMETIC),
    ROUNDED(SpvOpVectorTimesScalar, ARITHMETIC),
    ROUNDED(SpvOpFConvert, ARITHMETIC),
    ROUNDED(SpvOpFNegate, ARITHMETIC),
    ROUNDED(STD(Fabs), ARITHMETIC),
    ROUNDED(STD(Fma), ARITHMETIC),
    ROUNDED(STD(Fdim), ARITHMETIC),
    ROUNDED(STD(Ldexp), ARITHMETIC),
    EXACT(Floor, MONOTONIC),
    EXACT(Ceil, MONOTONIC),
    EXACT(Trunc, MONOTONIC),
    EXACT(Rint, MONOTONIC),
    EXACT(Round, MONOTONIC),
    EXACT(Logb, MONOTONIC),
    EXACT(Fmax, MONOTONIC),
    EXACT(Fmin, MONOTONIC),
    EXACT(Fmod, IRREGULAR),
    EXACT(Remainder, IRREGULAR),

    {STD(Mad), ARITHMETIC, {1, 1}, {INFINITY, INFINITY}, 0},
    // In the full profile, these two round doubles correctly.
    {SpvOpFDiv, ARITHMETIC, {1, 2.5F}, {1, 3}, 0},
    {STD(Sqrt), MONOTONIC, {1.5F, 3}, {1.5F, 4}, 0},

    {STD(Acos), MONOTONIC, {2, 4}, {3, 4}, 0},
    {STD(Acosh), MONOTONIC, {2, 4}, {3, 4}, 0},
    {STD(Acospi), MONOTONIC, {2, 5}, {3, 5}, 0},
    {STD(Asin), MONOTONIC, {2, 4}, {3, 4}, 0},
    {STD(Asinh), MONOTONIC, {2, 4}, {3, 4}, 0},
    {STD(Asinpi), MONOTONIC, {2, 5}, {3, 5}, 0},
    {STD(Atan), MONOTONIC, {2, 5}, {3, 5}, 0},
    {STD(Atan2), IRREGULAR, {2, 6}, {3, 6}, 0},
    {STD(Atan2pi), IRREGULAR, {2, 6}, {3, 6}, 0},
    {STD(Atanh), MONOTONIC, {2, 5}, {3, 5}, 0},
    {STD(Atanpi), MONOTONIC, {2, 5}, {3, 5}, 0},
    {STD(Cbrt), MONOTONIC, {2, 2}, {2, 4}, 0},
    {STD(Cos), IRREGULAR, {2, 4}, {2, 4}, 0},
    {STD(Cosh), MONOTONIC, {2, 4}, {3, 4}, 0},
    {STD(Cospi), IRREGULAR, {2, 4}, {2, 4}, 0},
    {STD(Degrees), MONOTONIC, {2, 2}, {2, 2}, 0},
    {STD(Erf), MONOTONIC, {4, 16}, {4, 16}, 0},
    {STD(Erfc), MONOTONIC, {4, 16}, {4, 16}, 0},
    {STD(Exp), MONOTONIC, {2, 3}, {3, 4}, 0},
    {STD(Exp10), MONOTONIC, {2, 3}, {3, 4}, 0},
    {STD(Exp2), MONOTONIC, {2, 3}, {3, 4}, 0},
    {STD(Expm1), MONOTONIC, {2, 3}, {3, 4}, 0},
    {STD(Hypot), IRREGULAR, {2, 4}, {3, 4}, 0},
    {STD(Log), MONOTONIC, {2, 3}, {3, 4}, 0},
    {STD(Log10), MONOTONIC, {2, 3}, {3, 4}, 0},
    {STD(Log1p), MONOTONIC, {2, 2}, {3, 4}, 0},
    {STD(Log2), MONOTONIC, {2, 3}, {3, 4}, 0},
    {STD(Pow), IRREGULAR, {4, 16}, {5, 16}, 0},
    {STD(Pown), IRREGULAR, {4, 16}, {5, 16}, 0},
    {STD(Powr), IRREGULAR, {4, 16}, {5, 16}, 0},
    {STD(Radians), MONOTONIC, {2, 2}, {2, 2}, 0},
    {STD(Rootn), IRREGULAR, {4, 16}, {5, 16}, 0},
    {STD(Rsqrt), MONOTONIC, {1, 2}, {1, 4}, 0},
    {STD(Sin), IRREGULAR, {2, 4}, {2, 4}, 0},
    {STD(Sinh), MONOTONIC, {2, 4}, {3, 4}, 0},
    {STD(Sinpi), IRREGULAR, {2, 4}, {2, 4}, 0},
    {STD(Tan), IRREGULAR, {2.5F, 5}, {3, 5}, 0},
    {STD(Tanh), MONOTONIC, {2, 5}, {3, 5}, 0},
    {STD(Tanpi), IRREGULAR, {2, 6}, {3, 6}, 0},
    {STD(Tgamma), IRREGULAR, {4, 16}, {4, 16}, 0},
    HALF_PRECISION(Half_cos, IRREGULAR, STD(Cos)),
    HALF_PRECISION(Half_divide, IRREGULAR, SpvOpFDiv),
    HALF_PRECISION(Half_exp, MONOTONIC, STD(Exp)),
    HALF_PRECISION(Half_exp2, MONOTONIC, STD(Exp2)),
    HALF_PRECISION(Half_exp10, MONOTONIC, STD(Exp10)),
    HALF_PRECISION(Half_log, MONOTONIC, STD(Log)),
    HALF_PRECISION(Half_log2, MONOTONIC, STD(Log2)),
    HALF_PRECISION(Half_log10, MONOTONIC, STD(Log10)),
    HALF_PRECISION(Half_powr, IRREGULAR, STD(Powr)),
    HALF_PRECISION(Half_recip, IRREGULAR, 0),
    HALF_PRECISION(Half_rsqrt, MONOTONIC, STD(Rsqrt)),
    HALF_PRECISION(Half_sin, IRREGULAR, STD(Sin)),
    HALF_PRECISION(Half_sqrt, MONOTONIC, STD(Sqrt)),
    HALF_PRECISION(Half_tan, IRREGULAR, STD(Tan)),
};

const struct error_bound *error_bound_of(uint32_t op)
{
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (bounds[i].op == op)
            return &bounds[i];
    return NULL;
}

float error_bound_ulps(const struct machine *machine, const struct error_bound *bound,
                       uint32_t width)
{
    if (machine->is_embedded)
        return width == 16 ? bound->embedded.half : bound->embedded.wider;
    return width == 16 ? bound->full.half : bound->full.wider;
}

static bool is_special(double x)
{
    return x == 0 || !isfinite(x);
}

// C99's F.9 and the Environment list the zeros of each function, and its values at zero and at
// infinity. The cases below are where they list more or less than that.
bool is_prescribed(uint32_t op, double x, const double *y, long double value)
{
    switch (op) {
    case STD(Pow):
        return x == 1 || is_special(x) || is_special(*y);
    case STD(Powr):
        return x == 1 || x == 0 || *y == 0;
    case STD(Pown):
    case STD(Rootn):
        return x == 0 || *y == 0;
    case STD(Acospi):
    case STD(Erfc):
        return isinf(x) || value == 0;
    case STD(Degrees):
    case STD(Radians):
    case STD(Rsqrt):
    case STD(Sincos):
    case STD(Half_recip):
        return false;
    default:
        return value == 0 || is_special(x) || (y && is_special(*y));
    }
}
