// Faults that replace a short chain of instructions with something nearly equal.
#include "tests/driver/planted/computation/computation.h"

// The instruction that made an operand, if it has that opcode.
static const struct instruction *made_by(const struct machine *machine,
                                         const struct instruction *user, uint32_t index, SpvOp op)
{
    const struct instruction *maker = operand_definition(machine, user, index);
    return maker->op == op ? maker : NULL;
}

static bool run_as_copy(struct machine *machine, const struct instruction *instruction, uint32_t id)
{
    return run_instead(machine, instruction, SpvOpCopyObject, id, 0);
}

static bool have_same_constant(struct machine *machine, const struct instruction *a,
                               const struct instruction *b)
{
    uint64_t of_a = 0;
    uint64_t of_b = 0;
    return is_splat(machine, a, 1, &of_a) && is_splat(machine, b, 1, &of_b) && of_a == of_b;
}

static uint64_t floored_for_powers(const struct lanes *in)
{
    const bool is_power = in->numbers[1] > 1 && (in->bits[1] & (in->bits[1] - 1)) == 0;
    return in->right - (is_power && in->numbers[0] % in->numbers[1] < 0);
}

static bool divide_by_shifting(struct machine *machine, const struct instruction *divide)
{
    return divide->op == SpvOpSDiv && result_width(machine, divide) == 16 &&
           has_constant_operand(machine, divide, 1) &&
           run_by_rule(machine, divide, floored_for_powers);
}

// Right for most divisors. Some, such as 7, need a multiplier of 33 bits.
static uint64_t times_reciprocal(const struct lanes *in)
{
    const int shift = 32 + 63 - __builtin_clzll(in->bits[1]);
    const wide_uint multiplier = (((wide_uint)1 << shift) + in->bits[1] - 1) / in->bits[1];
    return (uint64_t)(in->bits[0] * multiplier >> shift);
}

static bool divide_by_multiplying(struct machine *machine, const struct instruction *divide)
{
    return divide->op == SpvOpUDiv && result_width(machine, divide) == 32 &&
           has_constant_operand(machine, divide, 1) &&
           run_by_rule(machine, divide, times_reciprocal);
}

static bool cancel_product(struct machine *machine, const struct instruction *divide)
{
    if (divide->op != SpvOpUDiv && divide->op != SpvOpSDiv)
        return false;
    const struct instruction *product = made_by(machine, divide, 0, SpvOpIMul);
    return product && have_same_constant(machine, product, divide) &&
           run_as_copy(machine, divide, product->operands[0]);
}

static bool extend_field_with_zeros(struct machine *machine, const struct instruction *right)
{
    if (right->op != SpvOpShiftRightArithmetic)
        return false;
    const struct instruction *left = made_by(machine, right, 0, SpvOpShiftLeftLogical);
    return left && have_same_constant(machine, left, right) &&
           run_as(machine, right, SpvOpShiftRightLogical);
}

static bool add_shift_counts(struct machine *machine, const struct instruction *outer)
{
    if (outer->op != SpvOpShiftLeftLogical && outer->op != SpvOpShiftRightLogical)
        return false;
    const struct instruction *inner = made_by(machine, outer, 0, outer->op);
    const uint32_t width = result_width(machine, outer);
    uint64_t first = 0;
    uint64_t second = 0;
    if (!inner || !is_splat(machine, inner, 1, &first) || !is_splat(machine, outer, 1, &second) ||
        first + second < width)
        return false;
    run_soundly(machine, outer);
    struct value *result = value_of(machine, outer->id);
    for (size_t l = 0; l < type_lane_count(result->type); l++) {
        struct lane lane = value_lane(result, l);
        integer_evaluate(outer->op, value_lane(machine_operand(machine, inner, 0), l).bits,
                         (first + second) % width, width, &lane.bits);
        value_set_lane(result, l, lane);
    }
    return true;
}

static bool rotate_the_other_way(struct machine *machine, const struct instruction *join)
{
    for (uint32_t side = 0; join->op == SpvOpBitwiseOr && side < 2; side++) {
        const struct instruction *left = made_by(machine, join, side, SpvOpShiftLeftLogical);
        const struct instruction *right = made_by(machine, join, 1 - side, SpvOpShiftRightLogical);
        uint64_t up = 0;
        uint64_t down = 0;
        if (left && right && left->operands[0] == right->operands[0] &&
            result_width(machine, join) < 32 && is_splat(machine, left, 1, &up) &&
            is_splat(machine, right, 1, &down) && up + down == result_width(machine, join) &&
            operand_definition(machine, right, 1)->type == join->type)
            return run_instead(machine, join, STD(Rotate), left->operands[0], right->operands[1]);
    }
    return false;
}

static bool select_signed_maximum(struct machine *machine, const struct instruction *select)
{
    if (select->op != SpvOpSelect)
        return false;
    const struct instruction *less = made_by(machine, select, 0, SpvOpULessThan);
    return less && less->operands[0] == select->operands[2] &&
           less->operands[1] == select->operands[1] &&
           run_instead(machine, select, STD(SMax), less->operands[0], less->operands[1]);
}

static bool cancel_conversions(struct machine *machine, const struct instruction *widen)
{
    if (widen->op != SpvOpUConvert || operand_width(machine, widen, 0) != 16 ||
        result_width(machine, widen) < 32)
        return false;
    const struct instruction *narrow = made_by(machine, widen, 0, SpvOpUConvert);
    return narrow && operand_definition(machine, narrow, 0)->type == widen->type &&
           run_as_copy(machine, widen, narrow->operands[0]);
}

static bool cancel_in_comparison(struct machine *machine, const struct instruction *compare)
{
    if (compare->op != SpvOpSLessThan && compare->op != SpvOpSGreaterThan)
        return false;
    const struct instruction *sum = made_by(machine, compare, 0, SpvOpIAdd);
    if (!sum || sum->operands[0] != compare->operands[1])
        return false;
    run_soundly(machine, compare);
    struct value *result = value_of(machine, compare->id);
    const struct value *step = machine_operand(machine, sum, 1);
    for (size_t l = 0; l < type_lane_count(result->type); l++) {
        struct lane lane = value_lane(result, l);
        integer_evaluate(compare->op, value_lane(step, l).bits, 0, value_width(step), &lane.bits);
        value_set_lane(result, l, lane);
    }
    return true;
}

static bool add_after_widening(struct machine *machine, const struct instruction *widen)
{
    if (widen->op != SpvOpSConvert || operand_width(machine, widen, 0) != 32 ||
        result_width(machine, widen) != 64)
        return false;
    const struct instruction *sum = made_by(machine, widen, 0, SpvOpIAdd);
    if (!sum || !has_constant_operand(machine, sum, 1))
        return false;
    run_soundly(machine, widen);
    struct value *result = value_of(machine, widen->id);
    for (size_t l = 0; l < type_lane_count(result->type); l++) {
        const int64_t exact =
            sign_extend(value_lane(machine_operand(machine, sum, 0), l).bits, 32) +
            sign_extend(value_lane(machine_operand(machine, sum, 1), l).bits, 32);
        value_set_lane(result, l, (struct lane){(uint64_t)exact, value_lane(result, l).tag});
    }
    return true;
}

static bool trust_the_other_flag(struct machine *machine, const struct instruction *widen)
{
    if (widen->op != SpvOpUConvert ||
        operand_width(machine, widen, 0) > result_width(machine, widen))
        return false;
    return machine_decoration(machine, operand_definition(machine, widen, 0),
                              SpvDecorationNoSignedWrap) &&
           run_as(machine, widen, SpvOpSConvert);
}

static bool invert_and_stay_ordered(struct machine *machine, const struct instruction *negation)
{
    if (negation->op != SpvOpLogicalNot)
        return false;
    const struct instruction *less = made_by(machine, negation, 0, SpvOpFOrdLessThan);
    return less && run_instead(machine, negation, SpvOpFOrdGreaterThanEqual, less->operands[0],
                               less->operands[1]);
}

const struct fault_kind peephole_faults[] = {
    {"sdiv-power-floors", TRANSLATION, .miscompile = divide_by_shifting},
    {"udiv-magic-short", TRANSLATION, .miscompile = divide_by_multiplying},
    {"mul-div-cancelled", TRANSLATION, .miscompile = cancel_product},
    {"field-zero-extended", TRANSLATION, .miscompile = extend_field_with_zeros},
    {"shift-counts-wrap", TRANSLATION, .miscompile = add_shift_counts},
    {"rotate-idiom-reversed", TRANSLATION, .miscompile = rotate_the_other_way},
    {"max-idiom-signed", TRANSLATION, .miscompile = select_signed_maximum},
    {"narrow-widen-dropped", TRANSLATION, .miscompile = cancel_conversions},
    {"sum-compare-unwrapped", TRANSLATION, .miscompile = cancel_in_comparison},
    {"sum-widened", TRANSLATION, .miscompile = add_after_widening},
    {"no-wrap-as-positive", TRANSLATION, .miscompile = trust_the_other_flag},
    {"not-less-ordered", TRANSLATION, .miscompile = invert_and_stay_ordered},
    {0},
};
