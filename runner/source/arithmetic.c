// Arithmetic, logic and comparisons. What can wrap is done on unsigned types.
#include "runner/source/lowering.h"

static void lower_plain(struct lowering *lowering, const struct instruction *operation,
                        const char *form)
{
    if (module_decoration(lowering->module, operation->id, SpvDecorationFPRoundingMode))
        refuse(lowering, "only a conversion can have a rounding mode");
    const struct type *type = type_of(lowering, operation->id);
    const char *expression = expand(lowering, form, operation->operands);
    if (type->kind == TYPE_INT && type->bits < 32)
        expression = FORMAT(lowering, "(%s)(%s)", c_type(lowering, type), expression);
    define(lowering, operation->id, expression);
}

static void lower_signed(struct lowering *lowering, const struct instruction *operation,
                         const char *form)
{
    define(lowering, operation->id,
           from_signed(lowering, type_of(lowering, operation->id),
                       expand(lowering, form, operation->operands)));
}

// The remainder, moved to the divisor's sign.
static void lower_modulo(struct lowering *lowering, const struct instruction *modulo,
                         const char *form)
{
    lower_signed(lowering, modulo, form);
    const uint32_t operands[] = {modulo->id, modulo->operands[1]};
    const char *zero =
        FORMAT(lowering, "(%s)0", c_signed_type(lowering, type_of(lowering, modulo->id)));
    const char *fix =
        FORMAT(lowering, "$0 += $s0 != %s && ($s0 ^ $s1) < %s ? $1 : ($T)0;", zero, zero);
    emit(lowering, "%s", expand(lowering, fix, operands));
}

// `form` lacks the count, whose lanes must be as wide as the base's.
static void lower_shift(struct lowering *lowering, const struct instruction *shift,
                        const char *form)
{
    const struct type *type = type_of(lowering, shift->id);
    const bool is_signed = shift->op == SpvOpShiftRightArithmetic;
    if (type->kind == TYPE_VECTOR)
        form = FORMAT(lowering, "%s convert_%s($1)", form,
                      is_signed ? c_signed_type(lowering, type) : c_type(lowering, type));
    else
        form = FORMAT(lowering, "%s $1", form);
    (is_signed ? lower_signed : lower_plain)(lowering, shift, form);
}

// Comparing vectors gives lanes as wide as the operands'.
static void lower_test(struct lowering *lowering, const struct instruction *test, const char *form)
{
    const struct type *type = type_of(lowering, test->id);
    if (type->kind == TYPE_VECTOR && type_lane(type_of(lowering, test->operands[0]))->bits != 32)
        form = FORMAT(lowering, "convert_%s(%s)", c_type(lowering, type), form);
    define(lowering, test->id, expand(lowering, form, test->operands));
}

static void lower_dot(struct lowering *lowering, const struct instruction *dot, const char *form)
{
    // dot() takes at most four lanes.
    const size_t lanes = type_of(lowering, dot->operands[0])->count;
    if (lanes == 8)
        form = "dot($0.lo, $1.lo) + dot($0.hi, $1.hi)";
    else if (lanes == 16)
        form = "dot($0.lo.lo, $1.lo.lo) + dot($0.lo.hi, $1.lo.hi) + dot($0.hi.lo, $1.hi.lo) + "
               "dot($0.hi.hi, $1.hi.hi)";
    lower_plain(lowering, dot, form);
}

static void lower_bit_count(struct lowering *lowering, const struct instruction *count,
                            const char *form)
{
    lower_plain(lowering, count,
                FORMAT(lowering, "convert_%s(%s)", c_type_of(lowering, count->id), form));
}

// `form` gives both members of the result.
static void lower_halves(struct lowering *lowering, const struct instruction *operation,
                         const char *form)
{
    define(lowering, operation->id,
           composite_initialiser(lowering, type_of(lowering, operation->id),
                                 expand(lowering, form, operation->operands)));
}

const struct rule arithmetic_rules[] = {
    {SpvOpIAdd, lower_plain, "$0 + $1"},
    {SpvOpISub, lower_plain, "$0 - $1"},
    {SpvOpIMul, lower_plain, "$w0 * $w1"},
    {SpvOpUDiv, lower_plain, "$0 / $1"},
    {SpvOpUMod, lower_plain, "$0 % $1"},
    {SpvOpSNegate, lower_plain, "-$0"},
    {SpvOpSDiv, lower_signed, "$s0 / $s1"},
    {SpvOpSRem, lower_signed, "$s0 % $s1"},
    {SpvOpSMod, lower_modulo, "$s0 % $s1"},
    {SpvOpIAddCarry, lower_halves, "($T)($0 + $1), ($T)($0 + $1) < $0 ? ($T)1 : ($T)0"},
    {SpvOpISubBorrow, lower_halves, "($T)($0 - $1), $0 < $1 ? ($T)1 : ($T)0"},
    {SpvOpUMulExtended, lower_halves, "($T)($w0 * $w1), mul_hi($0, $1)"},
    {SpvOpSMulExtended, lower_halves, "($T)($w0 * $w1), as_$T(mul_hi($s0, $s1))"},
    {SpvOpNot, lower_plain, "~$0"},
    {SpvOpBitwiseAnd, lower_plain, "$0 & $1"},
    {SpvOpBitwiseOr, lower_plain, "$0 | $1"},
    {SpvOpBitwiseXor, lower_plain, "$0 ^ $1"},
    {SpvOpBitCount, lower_bit_count, "popcount($0)"},
    {SpvOpShiftLeftLogical, lower_shift, "$w0 <<"},
    {SpvOpShiftRightLogical, lower_shift, "$0 >>"},
    {SpvOpShiftRightArithmetic, lower_shift, "$s0 >>"},

    {SpvOpFNegate, lower_plain, "-$0"},
    {SpvOpFAdd, lower_plain, "$0 + $1"},
    {SpvOpFSub, lower_plain, "$0 - $1"},
    {SpvOpFMul, lower_plain, "$0 * $1"},
    {SpvOpFDiv, lower_plain, "$0 / $1"},
    {SpvOpFRem, lower_plain, "fmod($0, $1)"},
    {SpvOpFMod, lower_plain,
     "fmod($0, $1) != ($T)0 && signbit($0) != signbit($1) ? fmod($0, $1) + $1 : "
     "copysign(fmod($0, $1), $1)"},
    {SpvOpVectorTimesScalar, lower_plain, "$0 * $1"},
    {SpvOpDot, lower_dot, "dot($0, $1)"},

    {SpvOpLogicalNot, lower_plain, "!$0"},
    {SpvOpLogicalAnd, lower_plain, "$0 && $1"},
    {SpvOpLogicalOr, lower_plain, "$0 || $1"},
    {SpvOpLogicalEqual, lower_plain, "$0 == $1"},
    {SpvOpLogicalNotEqual, lower_plain, "$0 != $1"},
    {SpvOpAny, lower_plain, "any($0)"},
    {SpvOpAll, lower_plain, "all($0)"},

    {SpvOpIEqual, lower_test, "$0 == $1"},
    {SpvOpINotEqual, lower_test, "$0 != $1"},
    {SpvOpULessThan, lower_test, "$0 < $1"},
    {SpvOpULessThanEqual, lower_test, "$0 <= $1"},
    {SpvOpUGreaterThan, lower_test, "$0 > $1"},
    {SpvOpUGreaterThanEqual, lower_test, "$0 >= $1"},
    {SpvOpSLessThan, lower_test, "$s0 < $s1"},
    {SpvOpSLessThanEqual, lower_test, "$s0 <= $s1"},
    {SpvOpSGreaterThan, lower_test, "$s0 > $s1"},
    {SpvOpSGreaterThanEqual, lower_test, "$s0 >= $s1"},

    {SpvOpFOrdEqual, lower_test, "$0 == $1"},
    {SpvOpFOrdNotEqual, lower_test, "islessgreater($0, $1)"},
    {SpvOpFOrdLessThan, lower_test, "$0 < $1"},
    {SpvOpFOrdLessThanEqual, lower_test, "$0 <= $1"},
    {SpvOpFOrdGreaterThan, lower_test, "$0 > $1"},
    {SpvOpFOrdGreaterThanEqual, lower_test, "$0 >= $1"},
    {SpvOpFUnordEqual, lower_test, "!islessgreater($0, $1)"},
    {SpvOpFUnordNotEqual, lower_test, "$0 != $1"},
    {SpvOpFUnordLessThan, lower_test, "!($0 >= $1)"},
    {SpvOpFUnordLessThanEqual, lower_test, "!($0 > $1)"},
    {SpvOpFUnordGreaterThan, lower_test, "!($0 <= $1)"},
    {SpvOpFUnordGreaterThanEqual, lower_test, "!($0 < $1)"},
    {SpvOpLessOrGreater, lower_test, "islessgreater($0, $1)"},
    {SpvOpOrdered, lower_test, "isordered($0, $1)"},
    {SpvOpUnordered, lower_test, "isunordered($0, $1)"},
    {SpvOpIsNan, lower_test, "isnan($0)"},
    {SpvOpIsInf, lower_test, "isinf($0)"},
    {SpvOpIsFinite, lower_test, "isfinite($0)"},
    {SpvOpIsNormal, lower_test, "isnormal($0)"},
    {SpvOpSignBitSet, lower_test, "signbit($0)"},
    {0},
};
