// Every exact float instruction and conversion on every width, against MPFR.
#include "case/floats.h"
#include "oracle/verdict.h"
#include "tests/unit/trials.h"

#include <math.h>
#include <mpfr.h>

static const struct mode {
    const char *decoration;
    mpfr_rnd_t to_float, to_integer;
} modes[] = {{NULL, MPFR_RNDN, MPFR_RNDZ},
             {"FPRoundingMode RTE", MPFR_RNDN, MPFR_RNDN},
             {"FPRoundingMode RTZ", MPFR_RNDZ, MPFR_RNDZ},
             {"FPRoundingMode RTP", MPFR_RNDU, MPFR_RNDU},
             {"FPRoundingMode RTN", MPFR_RNDD, MPFR_RNDD}};

static mpfr_t x, y, z, result;

static int precision_of(uint32_t width)
{
    return width == 16 ? 11 : width == 32 ? 24 : 53;
}

static int bias_of(uint32_t width)
{
    return width == 16 ? 15 : width == 32 ? 127 : 1023;
}

static void decode(mpfr_t to, uint64_t bits, struct number_type type, bool is_signed)
{
    const bool is_negative = type.width && bits >> (type.width - 1);
    mpfr_set_ui(to, bits, MPFR_RNDN);
    if (!type.is_float || !type.width) {
        if (is_signed && is_negative)
            mpfr_sub_d(to, to, ldexp(1, (int)type.width), MPFR_RNDN);
        return;
    }
    const int point = precision_of(type.width) - 1;
    const int bias = bias_of(type.width);
    const int exponent = (int)(bits >> point) & (2 * bias + 1);
    const uint64_t fraction = bits % (UINT64_C(1) << point);
    mpfr_set_ui_2exp(to, fraction + ((uint64_t)(exponent > 0) << point),
                     MAX(exponent, 1) - bias - point, MPFR_RNDN);
    if (exponent > 2 * bias)
        mpfr_set_d(to, fraction ? NAN : INFINITY, MPFR_RNDN);
    mpfr_setsign(to, to, is_negative, MPFR_RNDN);
}

// `result` is exact. A NaN stands for an integer that has no right value.
static bool is_right(const struct trial *trial, size_t row, mpfr_rnd_t mode, bool is_signed)
{
    const struct type *type = trial->output.type;
    const struct leaf leaf = trial_leaf(trial, row);
    const bool is_known = leaf_is_defined(&trial->output, leaf);
    MPFR_DECL_INIT(given, 64);
    decode(given, trial_result(trial, row),
           (struct number_type){type->kind == TYPE_FLOAT, type->bits}, is_signed);
    if (type->kind != TYPE_FLOAT)
        return !is_known || mpfr_equal_p(given, result);
    mpfr_t rounded;
    mpfr_init2(rounded, precision_of(type->bits));
    const mpfr_exp_t least = mpfr_get_emin();
    const mpfr_exp_t most = mpfr_get_emax();
    const int error = mpfr_set(rounded, result, mode);
    mpfr_set_emin(3 - bias_of(type->bits) - precision_of(type->bits));
    mpfr_set_emax(bias_of(type->bits) + 1);
    mpfr_subnormalize(rounded, mpfr_check_range(rounded, error, mode), mode);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    const double right = mpfr_get_d(rounded, MPFR_RNDN);
    mpfr_clear(rounded);
    if (!is_known)
        return !leaf_is_wrong(&trial->output, leaf, float_nearest(right, type->bits));
    return right == mpfr_get_d(given, MPFR_RNDN) && !signbit(right) == !mpfr_signbit(given);
}

static bool is(const struct trial *trial, const char *operation)
{
    return same_string(trial->operation, operation);
}

// Each of these sets `result` from x, y and z.
typedef void model(const struct trial *trial, const struct mode *mode);

static void check(struct trial trial, model *compute, const struct mode *mode, bool is_signed)
{
    trial.decorations[0] = mode->decoration;
    trial_fill(&trial);
    trial_run(&trial);
    size_t compared = 0;
    for (size_t r = 0; r < trial.rows.count; r++) {
        mpfr_ptr operands[] = {x, y, z};
        for (size_t o = 0; o < COUNT_OF(operands); o++)
            decode(operands[o], trial.rows.items[r].bits[o], trial.operands[o], is_signed);
        compute(&trial, mode);
        REQUIRE(is_right(&trial, r, mode->to_float, is_signed), "%s, not %a",
                trial_describe(&trial, r), mpfr_get_d(result, MPFR_RNDN));
        compared += tag_is_predicted(trial.output.tags[trial_leaf(&trial, r).offset]);
    }
    REQUIRE(8 * compared >= trial.rows.count, "only %zu results are compared: %s", compared,
            trial_describe(&trial, 0));
    arena_free(&scratch);
}

static int lesser_magnitude(mpfr_ptr to, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t mode)
{
    const int order = mpfr_cmpabs(a, b);
    return order ? mpfr_set(to, order < 0 ? a : b, mode) : mpfr_min(to, a, b, mode);
}

static int greater_magnitude(mpfr_ptr to, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t mode)
{
    const int order = mpfr_cmpabs(a, b);
    return order ? mpfr_set(to, order > 0 ? a : b, mode) : mpfr_max(to, a, b, mode);
}

static const struct {
    const char *operation;
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} direct[] = {{"OpFAdd", NULL, mpfr_add},
              {"OpFSub", NULL, mpfr_sub},
              {"OpFMul", NULL, mpfr_mul},
              {"OpFDiv", NULL, mpfr_div},
              {"OpFRem", NULL, mpfr_fmod},
              {"OpFNegate", mpfr_neg, NULL},
              {"sqrt", mpfr_sqrt, NULL},
              {"fabs", mpfr_abs, NULL},
              {"floor", mpfr_rint_floor, NULL},
              {"ceil", mpfr_rint_ceil, NULL},
              {"trunc", mpfr_rint_trunc, NULL},
              {"rint", mpfr_rint_roundeven, NULL},
              {"round", mpfr_rint_round, NULL},
              {"copysign", NULL, mpfr_copysign},
              {"fdim", NULL, mpfr_dim},
              {"fmod", NULL, mpfr_fmod},
              {"remainder", NULL, mpfr_remainder},
              {"fmax", NULL, mpfr_max},
              {"fmin", NULL, mpfr_min},
              {"fmax_common", NULL, mpfr_max},
              {"fmin_common", NULL, mpfr_min},
              {"maxmag", NULL, greater_magnitude},
              {"minmag", NULL, lesser_magnitude}};

static void compute_directly(const struct trial *trial, const struct mode *mode)
{
    for (size_t d = 0; d < COUNT_OF(direct); d++)
        if (is(trial, direct[d].operation))
            (void)(direct[d].unary ? direct[d].unary(result, x, mode->to_float)
                                   : direct[d].binary(result, x, y, mode->to_float));
}

TEST(what_mpfr_has_too)
{
    for (uint32_t width = 16; width <= 64; width *= 2) {
        const struct number_type real = {true, width};
        for (size_t d = 0; d < COUNT_OF(direct); d++)
            check((struct trial){.operation = direct[d].operation,
                                 .result = real,
                                 .operands = {real, {true, direct[d].binary ? width : 0}}},
                  compute_directly, modes, true);
    }
}

static void step_toward(uint32_t width)
{
    // Less than any last place, which a directed rounding then crosses.
    const int order = mpfr_cmp(y, x);
    const mpfr_rnd_t mode = order > 0 ? MPFR_RNDU : MPFR_RNDD;
    mpfr_set(result, order ? x : y, MPFR_RNDN);
    if (mpfr_inf_p(x) && order) {
        mpfr_set_d(result, -order > 0 ? float_largest(width) : -float_largest(width), mode);
    } else if (order && mpfr_regular_p(x)) {
        const long unit = MAX(mpfr_get_exp(x) - 1, 2 - bias_of(width)) - precision_of(width);
        mpfr_t next;
        mpfr_init2(next, precision_of(width));
        mpfr_set_si_2exp(z, order > 0 ? 1 : -1, unit, mode);
        mpfr_add(next, x, z, mode);
        mpfr_set(result, next, mode);
        mpfr_clear(next);
    }
}

static void compute_parts(const struct trial *trial, const struct mode *mode)
{
    const bool is_second = trial->form == TRIAL_POINTEE;
    mpfr_exp_t exponent = 0;
    long quotient = 0;
    if (is(trial, "frexp")) {
        mpfr_frexp(&exponent, result, x, mode->to_float);
    } else if (is(trial, "remquo")) {
        mpfr_remquo(result, &quotient, x, y, mode->to_float);
    } else if (is(trial, "modf")) {
        (is_second ? mpfr_rint_trunc : mpfr_frac)(result, x, mode->to_float);
    } else {
        mpfr_floor(result, x);
        if (!is_second && !mpfr_zero_p(x))
            mpfr_sub(result, x, result, mode->to_float);
    }
    if (is_second && !trial->pointee.is_float)
        mpfr_set_si(result, exponent + quotient, mode->to_float);
}

static void compute_by_hand(const struct trial *trial, const struct mode *mode)
{
    const mpfr_rnd_t rounding = mode->to_float;
    if (is(trial, "fma") || is(trial, "mad")) {
        mpfr_fma(result, x, y, z, rounding);
    } else if (is(trial, "fclamp")) {
        mpfr_max(result, x, y, rounding);
        mpfr_min(result, result, z, rounding);
    } else if (is(trial, "ldexp")) {
        mpfr_mul_2si(result, x, mpfr_get_si(y, rounding), rounding);
    } else if (is(trial, "nextafter")) {
        step_toward(trial->result.width);
    } else if (is(trial, "step")) {
        mpfr_set_ui(result, !mpfr_less_p(y, x), rounding);
    } else if (is(trial, "sign")) {
        mpfr_set_si(result, mpfr_nan_p(x) ? 0 : mpfr_sgn(x), rounding);
        if (mpfr_zero_p(x))
            mpfr_set(result, x, rounding);
    } else if (mpfr_regular_p(x)) {
        mpfr_set_si(result, mpfr_get_exp(x) - 1, rounding);
    } else if (mpfr_nan_p(x)) {
        mpfr_set_nan(result);
    } else {
        mpfr_set_inf(result, mpfr_zero_p(x) ? -1 : 1);
    }
}

TEST(the_other_exact_functions)
{
    const struct number_type word = {false, 32};
    for (uint32_t width = 16; width <= 64; width *= 2) {
        const struct number_type real = {true, width};
        const struct trial trials[] = {{"fma", .operands = {real, real, real}},
                                       {"mad", .operands = {real, real, real}},
                                       {"fclamp", .operands = {real, real, real}},
                                       {"ldexp", .operands = {real, word}},
                                       {"nextafter", .operands = {real, real}},
                                       {"step", .operands = {real, real}},
                                       {"sign", .operands = {real}},
                                       {"logb", .operands = {real}},
                                       {"ilogb", .operands = {real}},
                                       {"frexp", .operands = {real}, .pointee = word},
                                       {"remquo", .operands = {real, real}, .pointee = word},
                                       {"modf", .operands = {real}, .pointee = real},
                                       {"fract", .operands = {real}, .pointee = real}};
        for (size_t t = 0; t < COUNT_OF(trials); t++) {
            struct trial trial = trials[t];
            trial.result = is(&trial, "ilogb") ? word : real;
            check(trial, trial.pointee.width ? compute_parts : compute_by_hand, modes, true);
            trial.form = TRIAL_POINTEE;
            if (trial.pointee.width)
                check(trial, compute_parts, modes, true);
        }
    }
}

// The relations between x and y in which each holds; or the classes of x.
static const struct {
    const char *operation, *holds;
} predicates[] = {{"OpFOrdEqual", "="},
                  {"OpFUnordEqual", "=?"},
                  {"OpFOrdNotEqual", "<>"},
                  {"OpFUnordNotEqual", "<>?"},
                  {"OpFOrdLessThan", "<"},
                  {"OpFUnordLessThan", "<?"},
                  {"OpFOrdGreaterThan", ">"},
                  {"OpFUnordGreaterThan", ">?"},
                  {"OpFOrdLessThanEqual", "<="},
                  {"OpFUnordLessThanEqual", "<=?"},
                  {"OpFOrdGreaterThanEqual", ">="},
                  {"OpFUnordGreaterThanEqual", ">=?"},
                  {"OpLessOrGreater", "<>"},
                  {"OpOrdered", "<=>"},
                  {"OpUnordered", "?"},
                  {"OpIsNan", "nan"},
                  {"OpIsInf", "infinite"},
                  {"OpIsFinite", "normal tiny"},
                  {"OpIsNormal", "normal"},
                  {"OpSignBitSet", "sign"}};

static void compute_predicate(const struct trial *trial, const struct mode *mode)
{
    const char *relation = mpfr_unordered_p(x, y) ? "?"
                           : mpfr_less_p(x, y)    ? "<"
                           : mpfr_equal_p(x, y)   ? "="
                                                  : ">";
    const char *class = mpfr_nan_p(x)   ? "nan"
                        : mpfr_inf_p(x) ? "infinite"
                        : mpfr_zero_p(x) || mpfr_get_exp(x) < 2 - bias_of(trial->operands->width)
                            ? "tiny"
                            : "normal";
    for (size_t p = 0; p < COUNT_OF(predicates); p++)
        if (is(trial, predicates[p].operation))
            mpfr_set_ui(result,
                        is(trial, "OpSignBitSet")
                            ? mpfr_signbit(x)
                            : strstr(predicates[p].holds,
                                     trial->operands[1].width ? relation : class) != NULL,
                        mode->to_float);
}

TEST(comparisons_and_classes)
{
    for (uint32_t width = 16; width <= 64; width *= 2)
        for (size_t p = 0; p < COUNT_OF(predicates); p++)
            check((struct trial){.operation = predicates[p].operation,
                                 .result.width = 1,
                                 .operands = {{true, width},
                                              {true, *predicates[p].holds < 'a' ? width : 0}}},
                  compute_predicate, modes, false);
}

static void compute_conversion(const struct trial *trial, const struct mode *mode)
{
    mpfr_set(result, x, MPFR_RNDN);
    if (trial->result.is_float)
        return;
    const bool is_signed = is(trial, "OpConvertFToS");
    mpfr_rint(z, x, mode->to_integer);
    mpfr_set_si_2exp(y, -(long)is_signed, trial->result.width - 1, MPFR_RNDN);
    mpfr_max(result, z, y, MPFR_RNDN);
    mpfr_set_ui(y, UINT64_MAX >> (64 - trial->result.width + is_signed), MPFR_RNDN);
    mpfr_min(result, result, y, MPFR_RNDN);
    if (mpfr_nan_p(x))
        mpfr_set_zero(result, 1);
    if (!trial->decorations[1] && !mpfr_equal_p(result, z))
        mpfr_set_nan(result);
}

static void check_integer_conversions(struct number_type real, struct number_type integer,
                                      const struct mode *mode)
{
    for (int is_signed = 0; is_signed <= 1; is_signed++) {
        check((struct trial){is_signed ? "OpConvertSToF" : "OpConvertUToF", .result = real,
                             .operands = {integer}},
              compute_conversion, mode, is_signed);
        struct trial back = {is_signed ? "OpConvertFToS" : "OpConvertFToU", .result = integer,
                             .operands = {real}};
        check(back, compute_conversion, mode, is_signed);
        back.decorations[1] = "SaturatedConversion";
        check(back, compute_conversion, mode, is_signed);
    }
}

TEST(conversions_in_every_mode)
{
    for (const struct mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        for (uint32_t width = 16; width <= 64; width *= 2) {
            for (uint32_t other = 8; other <= 64; other *= 2) {
                check_integer_conversions((struct number_type){true, width},
                                          (struct number_type){false, other}, mode);
                if (other > 8 && other != width)
                    check((struct trial){"OpFConvert", .result = {true, other},
                                         .operands = {{true, width}}},
                          compute_conversion, mode, false);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {RUN(what_mpfr_has_too), RUN(the_other_exact_functions),
                                       RUN(comparisons_and_classes),
                                       RUN(conversions_in_every_mode)};
    mpfr_inits2(128, x, y, z, (mpfr_ptr)NULL);
    // It holds any sum of a double and a product of two.
    mpfr_init2(result, 4400);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    mpfr_clears(x, y, z, result, (mpfr_ptr)NULL);
    return failures;
}
