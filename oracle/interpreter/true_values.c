// The mathematical functions, from MPFR. Its special cases are those of IEEE 754, which OpenCL
// shares but for the few that are handled here.
#include "oracle/interpreter/ranges.h"

#include <math.h>
#include <mpfr.h>

typedef int unary_function(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
typedef int binary_function(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

// OpenCL's is 1 / sqrt(x), even at -0.
static int reciprocal_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, mode) : mpfr_rec_sqrt(result, x, mode);
}

static int positive_power(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode)
{
    return mpfr_nan_p(y) ? mpfr_set(result, y, mode) : mpfr_powr(result, x, y, mode);
}

static int whole_root(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr n, mpfr_rnd_t mode)
{
    return mpfr_rootn_si(result, x, mpfr_get_si(n, mode), mode);
}

#define AT(name) [OpenCLstd_##name]
static const struct {
    unary_function *unary;
    binary_function *binary;
} functions[] = {
    AT(Acos) = {mpfr_acos, NULL},        AT(Acosh) = {mpfr_acosh, NULL},
    AT(Acospi) = {mpfr_acospi, NULL},    AT(Asin) = {mpfr_asin, NULL},
    AT(Asinh) = {mpfr_asinh, NULL},      AT(Asinpi) = {mpfr_asinpi, NULL},
    AT(Atan) = {mpfr_atan, NULL},        AT(Atan2) = {NULL, mpfr_atan2},
    AT(Atanh) = {mpfr_atanh, NULL},      AT(Atanpi) = {mpfr_atanpi, NULL},
    AT(Atan2pi) = {NULL, mpfr_atan2pi},  AT(Cbrt) = {mpfr_cbrt, NULL},
    AT(Cos) = {mpfr_cos, NULL},          AT(Cosh) = {mpfr_cosh, NULL},
    AT(Cospi) = {mpfr_cospi, NULL},      AT(Erfc) = {mpfr_erfc, NULL},
    AT(Erf) = {mpfr_erf, NULL},          AT(Exp) = {mpfr_exp, NULL},
    AT(Exp2) = {mpfr_exp2, NULL},        AT(Exp10) = {mpfr_exp10, NULL},
    AT(Expm1) = {mpfr_expm1, NULL},      AT(Hypot) = {NULL, mpfr_hypot},
    AT(Log) = {mpfr_log, NULL},          AT(Log2) = {mpfr_log2, NULL},
    AT(Log10) = {mpfr_log10, NULL},      AT(Log1p) = {mpfr_log1p, NULL},
    AT(Pow) = {NULL, mpfr_pow},          AT(Pown) = {NULL, mpfr_pow},
    AT(Powr) = {NULL, positive_power},   AT(Rootn) = {NULL, whole_root},
    AT(Rsqrt) = {reciprocal_root, NULL}, AT(Sin) = {mpfr_sin, NULL},
    AT(Sinh) = {mpfr_sinh, NULL},        AT(Sinpi) = {mpfr_sinpi, NULL},
    AT(Sqrt) = {mpfr_sqrt, NULL},        AT(Tan) = {mpfr_tan, NULL},
    AT(Tanh) = {mpfr_tanh, NULL},        AT(Tanpi) = {mpfr_tanpi, NULL},
    AT(Tgamma) = {mpfr_gamma, NULL},
};

// The C library has no error in these, or only that of one rounding.
static const struct {
    long double (*unary)(long double), (*binary)(long double, long double);
} simple_functions[] = {
    AT(Fabs) = {fabsl, NULL},   AT(Floor) = {floorl, NULL}, AT(Ceil) = {ceill, NULL},
    AT(Trunc) = {truncl, NULL}, AT(Rint) = {rintl, NULL},   AT(Round) = {roundl, NULL},
    AT(Logb) = {logbl, NULL},   AT(Fdim) = {NULL, fdiml},   AT(Fmax) = {NULL, fmaxl},
    AT(Fmin) = {NULL, fminl},   AT(Fmod) = {NULL, fmodl},   AT(Remainder) = {NULL, remainderl},
};

static long double compute(uint32_t op, uint32_t width, double x, double y)
{
    MPFR_DECL_INIT(first, DBL_MANT_DIG);
    MPFR_DECL_INIT(second, DBL_MANT_DIG);
    MPFR_DECL_INIT(result, 63);
    // Some functions take far longer with more bits.
    if (width < 64)
        mpfr_custom_init_set(result, MPFR_ZERO_KIND, 0, 40, mpfr_custom_get_significand(result));
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);
    const uint32_t number = op - CORE_OPCODES;
    const bool is_rounded = functions[number].unary
                                ? functions[number].unary(result, first, MPFR_RNDN)
                                : functions[number].binary(result, first, second, MPFR_RNDN);
    const long double value = mpfr_get_ld(result, MPFR_RNDN);
    if (isinf(value) && (is_rounded || !mpfr_inf_p(result)))
        return copysignl(0x1p8000L, value);
    if (value == 0 && (is_rounded || !mpfr_zero_p(result)))
        return copysignl(0x1p-8000L, value);
    return value;
}

static long double recall(struct machine *machine, uint32_t op, uint32_t width, double x, double y)
{
    // Work-items often have the same operands.
    const double key[] = {op, width, x, y};
    union map_value *known = map_at(machine->arena, &machine->true_values, key, sizeof key);
    if (!known->pointer) {
        const long double value = compute(op, width, x, y);
        known->pointer = arena_copy(machine->arena, &value, sizeof value);
    }
    long double value = 0;
    memcpy(&value, known->pointer, sizeof value);
    return value;
}

long double true_value(struct machine *machine, uint32_t op, uint32_t width,
                       const double operands[3])
{
    const long double widest_scale = 4096;
    const long double x = operands[0];
    const long double y = operands[1];
    switch (op) {
    case SpvOpFAdd:
        return x + y;
    case SpvOpFSub:
        return x - y;
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
        return x * y;
    case SpvOpFDiv:
        return x / y;
    case SpvOpFConvert:
        return x;
    case SpvOpFNegate:
        return -x;
    case STD(Fma):
    case STD(Mad):
        return fmal(x, y, operands[2]);
    case STD(Ldexp):
        return ldexpl(x, (int)fmaxl(-widest_scale, fminl(y, widest_scale)));
    case STD(Half_recip):
        return 1 / x;
    case STD(Degrees):
        return x * 180 / acosl(-1);
    case STD(Radians):
        return x * acosl(-1) / 180;
    default:
        break;
    }
    const uint32_t number = op - CORE_OPCODES;
    if (number < COUNT_OF(simple_functions) && simple_functions[number].unary)
        return simple_functions[number].unary(x);
    if (number < COUNT_OF(simple_functions) && simple_functions[number].binary)
        return simple_functions[number].binary(x, y);
    return recall(machine, op, width, operands[0], operands[1]);
}

void true_values_forget(void)
{
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}
