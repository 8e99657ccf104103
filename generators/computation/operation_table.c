#include "generators/computation/operation_table.h"

#include "case/floats.h"
#include "case/integers.h"

#include <math.h>

static wide_int integer(const struct operand_numbers *in, size_t operand, bool is_signed)
{
    return integer_value(in->bits[operand], in->width, is_signed);
}

static double real(const struct operand_numbers *in, size_t operand)
{
    return float_to_double(in->bits[operand], in->width);
}

static bool fits(wide_int value, uint32_t width, bool is_signed)
{
    return value == integer_saturate(value, width, is_signed);
}

static bool evaluates(const struct operand_numbers *in)
{
    return integer_evaluate((SpvOp)in->operation, in->bits[0], in->bits[1], in->width,
                            &(uint64_t){0});
}

static bool stays_in_range(const struct operand_numbers *in, bool is_signed)
{
    const wide_int x = integer(in, 0, is_signed);
    const wide_int y = in->operation == SpvOpShiftLeftLogical ? (wide_int)1 << in->bits[1]
                                                              : integer(in, 1, is_signed);
    wide_int exact = in->operation == SpvOpIAdd ? x + y : in->operation == SpvOpISub ? x - y : -x;
    const bool multiplies = in->operation == SpvOpIMul || in->operation == SpvOpShiftLeftLogical;
    return !(multiplies && __builtin_mul_overflow(x, y, &exact)) &&
           fits(exact, in->width, is_signed);
}

static bool keeps_promises(const struct operand_numbers *in)
{
    return evaluates(in) && (!in->no_signed_wrap || stays_in_range(in, true)) &&
           (!in->no_unsigned_wrap || stays_in_range(in, false));
}

static bool has_ordered_bounds(const struct operand_numbers *in)
{
    const bool is_signed = in->operation == STD_OP(SClamp);
    return in->operation == STD_OP(FClamp) ? real(in, 1) <= real(in, 2)
                                           : integer(in, 1, is_signed) <= integer(in, 2, is_signed);
}

static bool has_24_bit_factors(const struct operand_numbers *in)
{
    const bool is_signed = in->operation == STD_OP(SMul24) || in->operation == STD_OP(SMad24);
    const wide_int x = integer(in, 0, is_signed);
    const wide_int y = integer(in, 1, is_signed);
    return fits(x, 24, is_signed) && fits(y, 24, is_signed) &&
           (!is_signed || (fits(x * y, 32, true) && fits(x * y + integer(in, 2, true), 32, true)));
}

static bool high_sum_fits(const struct operand_numbers *in)
{
    const wide_uint product = (wide_uint)(integer(in, 0, true) * integer(in, 1, true));
    return fits(integer_value((uint64_t)(product >> in->width), in->width, true) +
                    integer(in, 2, true),
                in->width, true);
}

// In every rounding mode.
static bool converts_in_range(const struct operand_numbers *in)
{
    const bool is_signed = in->operation == SpvOpConvertFToS;
    const double end = ldexp(1, (int)in->result_width - is_signed);
    return in->saturates ||
           (floor(real(in, 0)) >= (is_signed ? -end : 0) && ceil(real(in, 0)) < end);
}

static bool is_finite(const struct operand_numbers *in)
{
    return isfinite(real(in, 0)) && isfinite(real(in, 1));
}

#define INTEGER_2(operation)                                                                       \
    {                                                                                              \
        operation, INTEGERS, "TTT", NULL, 0                                                        \
    }
#define BOTH_SIGNS(name) INTEGER_2(STD_OP(S##name)), INTEGER_2(STD_OP(U##name))
#define WRAPPING(operation)                                                                        \
    {                                                                                              \
        operation, INTEGERS, "TTT", keeps_promises, MAY_PROMISE_SIGNED | MAY_PROMISE_UNSIGNED      \
    }
#define DIVISION(operation)                                                                        \
    {                                                                                              \
        operation, INTEGERS, "TTT", evaluates, FIRST_IS_FREE                                       \
    }
#define COMPARISON(operation)                                                                      \
    {                                                                                              \
        operation, INTEGERS, "BTT", NULL, 0                                                        \
    }
#define FLOAT_1(operation)                                                                         \
    {                                                                                              \
        operation, FLOATS, "TT", NULL, 0                                                           \
    }
#define FLOAT_2(operation)                                                                         \
    {                                                                                              \
        operation, FLOATS, "TTT", NULL, 0                                                          \
    }
#define FLOAT_TEST(operation)                                                                      \
    {                                                                                              \
        operation, FLOATS, "BT", NULL, 0                                                           \
    }
#define FLOAT_COMPARISON(name)                                                                     \
    {SpvOpFOrd##name, FLOATS, "BTT", NULL, 0},                                                     \
    {                                                                                              \
        SpvOpFUnord##name, FLOATS, "BTT", NULL, 0                                                  \
    }
#define LOGICAL(operation)                                                                         \
    {                                                                                              \
        operation, BOOLS, "TTT", NULL, 0                                                           \
    }

const struct operation_row operation_rows[] = {
    WRAPPING(SpvOpIAdd),
    WRAPPING(SpvOpISub),
    WRAPPING(SpvOpIMul),
    {SpvOpSNegate, INTEGERS, "TT", keeps_promises, MAY_PROMISE_SIGNED},
    DIVISION(SpvOpUDiv),
    DIVISION(SpvOpSDiv),
    DIVISION(SpvOpUMod),
    DIVISION(SpvOpSRem),
    DIVISION(SpvOpSMod),
    {SpvOpIAddCarry, INTEGERS, "XTT", NULL, 0},
    {SpvOpISubBorrow, INTEGERS, "XTT", NULL, 0},
    {SpvOpUMulExtended, INTEGERS, "XTT", NULL, 0},
    {SpvOpSMulExtended, INTEGERS, "XTT", NULL, 0},
    {SpvOpShiftLeftLogical, INTEGERS, "TTC", keeps_promises,
     FIRST_IS_FREE | MAY_PROMISE_SIGNED | MAY_PROMISE_UNSIGNED},
    {SpvOpShiftRightLogical, INTEGERS, "TTC", evaluates, FIRST_IS_FREE},
    {SpvOpShiftRightArithmetic, INTEGERS, "TTC", evaluates, FIRST_IS_FREE},
    INTEGER_2(SpvOpBitwiseAnd),
    INTEGER_2(SpvOpBitwiseOr),
    INTEGER_2(SpvOpBitwiseXor),
    {SpvOpNot, INTEGERS, "TT", NULL, 0},
    {SpvOpBitCount, INTEGERS, "CT", NULL, 0},
    COMPARISON(SpvOpIEqual),
    COMPARISON(SpvOpINotEqual),
    COMPARISON(SpvOpULessThan),
    COMPARISON(SpvOpULessThanEqual),
    COMPARISON(SpvOpUGreaterThan),
    COMPARISON(SpvOpUGreaterThanEqual),
    COMPARISON(SpvOpSLessThan),
    COMPARISON(SpvOpSLessThanEqual),
    COMPARISON(SpvOpSGreaterThan),
    COMPARISON(SpvOpSGreaterThanEqual),

    LOGICAL(SpvOpLogicalAnd),
    LOGICAL(SpvOpLogicalOr),
    LOGICAL(SpvOpLogicalEqual),
    LOGICAL(SpvOpLogicalNotEqual),
    {SpvOpLogicalNot, BOOLS, "TT", NULL, 0},
    {SpvOpAny, BOOLS, "bT", NULL, NEEDS_VECTOR},
    {SpvOpAll, BOOLS, "bT", NULL, NEEDS_VECTOR},
    {SpvOpSelect, NUMBERS, "TBTT", NULL, 0},
    {SpvOpSelect, BOOLS, "TTTT", NULL, 0},

    {SpvOpUConvert, INTEGERS, "JT", NULL, MAY_SATURATE},
    {SpvOpSConvert, INTEGERS, "JT", NULL, MAY_SATURATE},
    {SpvOpSatConvertSToU, INTEGERS, "IT", NULL, 0},
    {SpvOpSatConvertUToS, INTEGERS, "IT", NULL, 0},
    {SpvOpConvertSToF, INTEGERS, "FT", NULL, MAY_ROUND},
    {SpvOpConvertUToF, INTEGERS, "FT", NULL, MAY_ROUND},
    {SpvOpConvertFToS, FLOATS, "IT", converts_in_range, MAY_ROUND | MAY_SATURATE},
    {SpvOpConvertFToU, FLOATS, "IT", converts_in_range, MAY_ROUND | MAY_SATURATE},
    {SpvOpFConvert, FLOATS, "GT", NULL, MAY_ROUND},
    {SpvOpBitcast, FLOATS, "UT", NULL, 0},

    {STD_OP(SAbs), INTEGERS, "TT", NULL, 0},
    {STD_OP(UAbs), INTEGERS, "TT", NULL, 0},
    BOTH_SIGNS(Abs_diff),
    BOTH_SIGNS(Add_sat),
    BOTH_SIGNS(Sub_sat),
    BOTH_SIGNS(Hadd),
    BOTH_SIGNS(Rhadd),
    BOTH_SIGNS(Max),
    BOTH_SIGNS(Min),
    BOTH_SIGNS(Mul_hi),
    {STD_OP(SClamp), INTEGERS, "TTTT", has_ordered_bounds, FIRST_IS_FREE},
    {STD_OP(UClamp), INTEGERS, "TTTT", has_ordered_bounds, FIRST_IS_FREE},
    {STD_OP(SMad_hi), INTEGERS, "TTTT", high_sum_fits, 0},
    {STD_OP(UMad_hi), INTEGERS, "TTTT", NULL, 0},
    {STD_OP(SMad_sat), INTEGERS, "TTTT", NULL, 0},
    {STD_OP(UMad_sat), INTEGERS, "TTTT", NULL, 0},
    {STD_OP(SMul24), INT32S, "TTT", has_24_bit_factors, 0},
    {STD_OP(UMul24), INT32S, "TTT", has_24_bit_factors, 0},
    {STD_OP(SMad24), INT32S, "TTTT", has_24_bit_factors, 0},
    {STD_OP(UMad24), INT32S, "TTTT", has_24_bit_factors, 0},
    {STD_OP(S_Upsample), INTEGERS, "WTT", NULL, 0},
    {STD_OP(U_Upsample), INTEGERS, "WTT", NULL, 0},
    INTEGER_2(STD_OP(Rotate)),
    {STD_OP(Clz), INTEGERS, "TT", NULL, 0},
    {STD_OP(Ctz), INTEGERS, "TT", NULL, 0},
    {STD_OP(Popcount), INTEGERS, "TT", NULL, 0},
    {STD_OP(Bitselect), NUMBERS, "TTTT", NULL, 0},
    {STD_OP(Select), NUMBERS, "TTTU", NULL, 0},

    FLOAT_1(SpvOpFNegate),
    FLOAT_2(SpvOpFAdd),
    FLOAT_2(SpvOpFSub),
    FLOAT_2(SpvOpFMul),
    {SpvOpVectorTimesScalar, FLOATS, "TTs", NULL, NEEDS_VECTOR},
    FLOAT_COMPARISON(Equal),
    FLOAT_COMPARISON(NotEqual),
    FLOAT_COMPARISON(LessThan),
    FLOAT_COMPARISON(LessThanEqual),
    FLOAT_COMPARISON(GreaterThan),
    FLOAT_COMPARISON(GreaterThanEqual),
    {SpvOpLessOrGreater, FLOATS, "BTT", NULL, UNTIL_1_5},
    {SpvOpOrdered, FLOATS, "BTT", NULL, 0},
    {SpvOpUnordered, FLOATS, "BTT", NULL, 0},
    FLOAT_TEST(SpvOpIsNan),
    FLOAT_TEST(SpvOpIsInf),
    FLOAT_TEST(SpvOpIsFinite),
    FLOAT_TEST(SpvOpIsNormal),
    FLOAT_TEST(SpvOpSignBitSet),

    FLOAT_1(STD_OP(Fabs)),
    FLOAT_1(STD_OP(Floor)),
    FLOAT_1(STD_OP(Ceil)),
    FLOAT_1(STD_OP(Trunc)),
    FLOAT_1(STD_OP(Rint)),
    FLOAT_1(STD_OP(Round)),
    FLOAT_1(STD_OP(Logb)),
    FLOAT_1(STD_OP(Sign)),
    FLOAT_2(STD_OP(Copysign)),
    FLOAT_2(STD_OP(Fdim)),
    FLOAT_2(STD_OP(Fmod)),
    FLOAT_2(STD_OP(Remainder)),
    FLOAT_2(STD_OP(Nextafter)),
    FLOAT_2(STD_OP(Fmax)),
    FLOAT_2(STD_OP(Fmin)),
    FLOAT_2(STD_OP(Maxmag)),
    FLOAT_2(STD_OP(Minmag)),
    FLOAT_2(STD_OP(Step)),
    {STD_OP(FMax_common), FLOATS, "TTT", is_finite, 0},
    {STD_OP(FMin_common), FLOATS, "TTT", is_finite, 0},
    {STD_OP(FClamp), FLOATS, "TTTT", has_ordered_bounds, FIRST_IS_FREE},
    {STD_OP(Fma), FLOATS, "TTTT", NULL, 0},
    {STD_OP(Ldexp), FLOATS, "TTN", NULL, 0},
    {STD_OP(Ilogb), FLOATS, "NT", NULL, 0},
    {STD_OP(Fract), FLOATS, "TTp", NULL, 0},
    {STD_OP(Modf), FLOATS, "TTp", NULL, 0},
    {STD_OP(Frexp), FLOATS, "TTq", NULL, 0},
};

const size_t operation_row_count = COUNT_OF(operation_rows);

void promise_no_wrap(struct computation *computation, uint32_t operation, uint32_t result,
                     const struct value *operands, size_t count)
{
    const struct operation_row *row = operation_rows;
    while (row < operation_rows + operation_row_count && row->operation != operation)
        row++;
    const struct value *last = &operands[count - 1];
    if (row == operation_rows + operation_row_count || !operands->known || !last->known ||
        computation->builder->version < SPIRV_VERSION(4))
        return;
    bool is_signed = row->flags & MAY_PROMISE_SIGNED;
    bool is_unsigned = row->flags & MAY_PROMISE_UNSIGNED;
    for (size_t i = 0; i < computation->rows * type_lane_count(operands->type); i++) {
        const struct operand_numbers numbers = {.operation = operation,
                                                .bits = {operands->known[i], last->known[i]},
                                                .width = type_lane(operands->type)->bits};
        is_signed = is_signed && stays_in_range(&numbers, true);
        is_unsigned = is_unsigned && stays_in_range(&numbers, false);
    }
    if (is_signed)
        builder_decorate(computation->builder, OPERANDS(result, SpvDecorationNoSignedWrap));
    if (is_unsigned)
        builder_decorate(computation->builder, OPERANDS(result, SpvDecorationNoUnsignedWrap));
}
