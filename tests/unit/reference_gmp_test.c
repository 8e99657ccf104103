// Every integer and bit instruction on every width, against GMP's unbounded integers.
#include "tests/unit/trials.h"

#include <gmp.h>

// A formula is in postfix. Its operands are x, y, z and t, their width is w, and digits are
// numbers.
//   + - * & | ^ < = and m, M for the least and the greatest; l and r shift, r toward -infinity
//   / and % round toward zero, and F is the remainder that rounds toward -infinity
//   a absolute value; p count of ones; L count of bits; T trailing zeros; R reversed
//   s saturate to the result; S and U read as signed and unsigned
//   ? drops a condition that must hold for a defined result, and ! one without which the
//   instruction may not run; f gives whether a number fits the result
struct row {
    const char *operation;
    bool is_signed;
    const char *formula;
    const char *decoration;
    enum trial_form form;
};

struct evaluation {
    mpz_t stack[8];
    size_t depth;
    uint32_t width, result_width;
    bool is_signed, has_signed_result, is_defined, may_run;
};

static void wrap(mpz_t n, uint32_t width, bool is_signed)
{
    mpz_fdiv_r_2exp(n, n, width);
    if (is_signed && mpz_tstbit(n, width - 1))
        mpz_cdiv_r_2exp(n, n, width);
}

// Returns whether it was in range.
static bool saturate(mpz_t n, uint32_t width, bool is_signed)
{
    mpz_t wrapped;
    mpz_init_set(wrapped, n);
    wrap(wrapped, width, is_signed);
    const bool fits = mpz_cmp(wrapped, n) == 0;
    mpz_clear(wrapped);
    if (!fits) {
        const bool is_negative = mpz_sgn(n) < 0;
        mpz_ui_pow_ui(n, 2, width - is_signed);
        if (is_negative)
            mpz_mul_si(n, n, -(long)is_signed);
        else
            mpz_sub_ui(n, n, 1);
    }
    return fits;
}

static bool apply_unary(struct evaluation *e, char step, mpz_t n)
{
    unsigned long reversed = 0;
    switch (step) {
    case 'a':
        mpz_abs(n, n);
        return true;
    case 'p':
        mpz_set_ui(n, mpz_popcount(n));
        return true;
    case 'L':
        mpz_set_ui(n, mpz_sgn(n) ? mpz_sizeinbase(n, 2) : 0);
        return true;
    case 'T':
        mpz_set_ui(n, MIN(mpz_scan1(n, 0), e->width));
        return true;
    case 'R':
        for (uint32_t bit = 0; bit < e->width; bit++)
            reversed |= (unsigned long)mpz_tstbit(n, e->width - 1 - bit) << bit;
        mpz_set_ui(n, reversed);
        return true;
    case 's':
        saturate(n, e->result_width, e->has_signed_result);
        return true;
    case 'f':
        mpz_set_ui(n, saturate(n, e->result_width, e->has_signed_result));
        return true;
    case 'S':
    case 'U':
        wrap(n, e->width, step == 'S');
        return true;
    case '?':
    case '!':
        *(step == '?' ? &e->is_defined : &e->may_run) &= mpz_sgn(n) != 0;
        e->depth--;
        return true;
    default:
        return false;
    }
}

static void apply_binary(char step, mpz_t a, const mpz_t b)
{
    static const char names[] = "+-*&|^/%F";
    void (*const functions[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        mpz_add, mpz_sub, mpz_mul, mpz_and, mpz_ior, mpz_xor, mpz_tdiv_q, mpz_tdiv_r, mpz_fdiv_r};
    const int order = mpz_cmp(a, b);
    if (strchr(names, step))
        functions[strchr(names, step) - names](a, a, b);
    else if (step == '<' || step == '=')
        mpz_set_ui(a, step == '<' ? order < 0 : order == 0);
    else if (step == 'l' || step == 'r')
        (step == 'l' ? mpz_mul_2exp : mpz_fdiv_q_2exp)(a, a, mpz_get_ui(b));
    else if ((step == 'M') == (order < 0))
        mpz_set(a, b);
}

static uint64_t evaluate(struct evaluation *e, const char *formula, const uint64_t *operands)
{
    static const char variables[] = "xyzt";
    e->depth = 0;
    e->is_defined = e->may_run = true;
    for (const char *step = formula; *step && e->is_defined && e->may_run; step++) {
        if (strchr(variables, *step)) {
            mpz_set_ui(e->stack[e->depth], operands[strchr(variables, *step) - variables]);
            wrap(e->stack[e->depth++], e->width, e->is_signed);
        } else if (*step == 'w' || (*step >= '0' && *step <= '9')) {
            mpz_set_ui(e->stack[e->depth++], *step == 'w' ? e->width : (uint32_t)(*step - '0'));
        } else if (*step != ' ' && !apply_unary(e, *step, e->stack[e->depth - 1])) {
            e->depth--;
            apply_binary(*step, e->stack[e->depth - 1], e->stack[e->depth]);
        }
    }
    wrap(e->stack[0], e->result_width, false);
    return mpz_get_ui(e->stack[0]);
}

static void check(struct row row, uint32_t width, uint32_t result_width, bool has_signed_result)
{
    struct trial trial = {.operation = row.operation,
                          .decorations = {row.decoration},
                          .form = row.form,
                          .result.width = result_width};
    for (size_t o = 0; o < 4; o++)
        trial.operands[o].width = strchr(row.formula, "xyzt"[o]) ? width : 0;
    struct evaluation e = {.width = width,
                           .result_width = result_width,
                           .is_signed = row.is_signed,
                           .has_signed_result = has_signed_result};
    for (size_t i = 0; i < COUNT_OF(e.stack); i++)
        mpz_init(e.stack[i]);
    trial_fill(&trial);
    size_t kept = 0;
    for (size_t r = 0; r < trial.rows.count; r++) {
        evaluate(&e, row.formula, trial.rows.items[r].bits);
        if (e.may_run)
            trial.rows.items[kept++] = trial.rows.items[r];
    }
    trial.rows.count = kept;
    trial_run(&trial);
    size_t defined = 0;
    for (size_t r = 0; r < kept; r++) {
        const uint64_t right = evaluate(&e, row.formula, trial.rows.items[r].bits);
        REQUIRE(leaf_is_defined(&trial.output, trial_leaf(&trial, r)) == e.is_defined &&
                    (!e.is_defined || trial_result(&trial, r) == right),
                "%s, not 0x%llx%s", trial_describe(&trial, r), (unsigned long long)right,
                e.is_defined ? "" : " (not known)");
        defined += e.is_defined;
    }
    REQUIRE(defined >= 10, "%s has only %zu defined results", row.operation, defined);
    for (size_t i = 0; i < COUNT_OF(e.stack); i++)
        mpz_clear(e.stack[i]);
    arena_free(&scratch);
}

#define SIGNED(operation, formula)                                                                 \
    {                                                                                              \
        operation, true, formula, NULL, TRIAL_PLAIN                                                \
    }
#define UNSIGNED(operation, formula)                                                               \
    {                                                                                              \
        operation, false, formula, NULL, TRIAL_PLAIN                                               \
    }
#define BOTH(name, formula) SIGNED("s_" name, formula), UNSIGNED("u_" name, formula)
#define NO_WRAP(operation, formula)                                                                \
    {operation, true, formula, "NoSignedWrap", TRIAL_PLAIN},                                       \
    {                                                                                              \
        operation, false, formula, "NoUnsignedWrap", TRIAL_PLAIN                                   \
    }
#define HALVES(operation, is_signed, low, high)                                                    \
    {operation, is_signed, low, NULL, TRIAL_MEMBER_0},                                             \
    {                                                                                              \
        operation, is_signed, high, NULL, TRIAL_MEMBER_1                                           \
    }

TEST(operations_of_one_width)
{
    static const struct row rows[] = {
        UNSIGNED("OpIAdd", "xy+"),
        UNSIGNED("OpISub", "xy-"),
        UNSIGNED("OpIMul", "xy*"),
        SIGNED("OpSNegate", "0x-"),
        NO_WRAP("OpIAdd", "xy+f? xy+"),
        NO_WRAP("OpISub", "xy-f? xy-"),
        NO_WRAP("OpIMul", "xy*f? xy*"),
        NO_WRAP("OpShiftLeftLogical", "yUw<? xylf? xyl"),
        {"OpSNegate", true, "0x-f? 0x-", "NoSignedWrap", TRIAL_PLAIN},
        UNSIGNED("OpUDiv", "y! xy/"),
        UNSIGNED("OpUMod", "y! xy%"),
        SIGNED("OpSDiv", "y! xy/f! xy/"),
        SIGNED("OpSRem", "y! xy/f! xy%"),
        SIGNED("OpSMod", "y! xy/f! xyF"),
        HALVES("OpIAddCarry", false, "xy+", "xy+wr"),
        HALVES("OpISubBorrow", false, "xy-", "xy<"),
        HALVES("OpUMulExtended", false, "xy*", "xy*wr"),
        HALVES("OpSMulExtended", true, "xy*", "xy*wr"),
        UNSIGNED("OpBitwiseAnd", "xy&"),
        UNSIGNED("OpBitwiseOr", "xy|"),
        UNSIGNED("OpBitwiseXor", "xy^"),
        UNSIGNED("OpNot", "0x-1-"),
        UNSIGNED("OpShiftLeftLogical", "yw<? xyl"),
        UNSIGNED("OpShiftRightLogical", "yw<? xyr"),
        UNSIGNED("OpShiftRightArithmetic", "yw<? xSyr"),
        UNSIGNED("OpBitCount", "xp"),
        UNSIGNED("OpBitReverse", "xR"),
        UNSIGNED("OpBitFieldUExtract", "yz+w1+<? xyr 1zl F"),
        UNSIGNED("OpBitFieldSExtract", "yz+w1+<? xyr 1zl F wz-l S wz-r"),
        UNSIGNED("OpBitFieldInsert", "zt+w1+<? x x yzl^ 1tl1-zl & ^"),
        UNSIGNED("clz", "wxL-"),
        UNSIGNED("ctz", "xT"),
        UNSIGNED("popcount", "xp"),
        UNSIGNED("rotate", "xwlx| wywF- r"),
        UNSIGNED("bitselect", "x xy^z& ^"),
        UNSIGNED("select", "z0=x* 0z<y* +"),
        BOTH("abs", "xa"),
        BOTH("abs_diff", "xy-a"),
        BOTH("add_sat", "xy+s"),
        BOTH("sub_sat", "xy-s"),
        BOTH("hadd", "xy+1r"),
        BOTH("rhadd", "xy+1+1r"),
        BOTH("max", "xyM"),
        BOTH("min", "xym"),
        BOTH("clamp", "yz1+<? xyMzm"),
        BOTH("mul_hi", "xy*wr"),
        BOTH("mad_sat", "xy*z+s"),
        UNSIGNED("u_mad_hi", "xy*wrz+"),
        SIGNED("s_mad_hi", "xy*wrz+f? xy*wrz+")};
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        for (uint32_t width = 8; width <= 64; width *= 2)
            check(rows[r], width, width, rows[r].is_signed);
}

TEST(products_of_24_bits)
{
    static const struct row rows[] = {UNSIGNED("u_mul24", "x8lf? y8lf? xy*"),
                                      UNSIGNED("u_mad24", "x8lf? y8lf? xy*z+"),
                                      SIGNED("s_mul24", "x8lf? y8lf? xy*f? xy*"),
                                      SIGNED("s_mad24", "x8lf? y8lf? xy*f? xy*z+f? xy*z+")};
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        check(rows[r], 32, 32, rows[r].is_signed);
}

TEST(comparisons)
{
    static const struct row rows[] = {
        UNSIGNED("OpIEqual", "xy="),       UNSIGNED("OpINotEqual", "xy=0="),
        UNSIGNED("OpULessThan", "xy<"),    UNSIGNED("OpULessThanEqual", "xy1+<"),
        UNSIGNED("OpUGreaterThan", "yx<"), UNSIGNED("OpUGreaterThanEqual", "yx1+<"),
        SIGNED("OpSLessThan", "xy<"),      SIGNED("OpSLessThanEqual", "xy1+<"),
        SIGNED("OpSGreaterThan", "yx<"),   SIGNED("OpSGreaterThanEqual", "yx1+<")};
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        for (uint32_t width = 8; width <= 64; width *= 2)
            check(rows[r], width, 1, false);
}

TEST(changes_of_width)
{
    for (uint32_t from = 8; from <= 64; from *= 2) {
        for (uint32_t to = 8; to <= 64; to *= 2) {
            check((struct row)SIGNED("OpSatConvertSToU", "xs"), from, to, false);
            check((struct row)UNSIGNED("OpSatConvertUToS", "xs"), from, to, true);
            if (to == from)
                continue;
            check((struct row)SIGNED("OpSConvert", "x"), from, to, true);
            check((struct row)UNSIGNED("OpUConvert", "x"), from, to, false);
            check((struct row){"OpSConvert", true, "xs", "SaturatedConversion", TRIAL_PLAIN}, from,
                  to, true);
            check((struct row){"OpUConvert", false, "xs", "SaturatedConversion", TRIAL_PLAIN}, from,
                  to, false);
        }
        if (from < 64) {
            check((struct row)SIGNED("s_upsample", "xwl yU+"), from, 2 * from, true);
            check((struct row)UNSIGNED("u_upsample", "xwl y+"), from, 2 * from, false);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(operations_of_one_width),
        RUN(products_of_24_bits),
        RUN(comparisons),
        RUN(changes_of_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
