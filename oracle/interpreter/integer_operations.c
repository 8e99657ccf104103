// Integer arithmetic and comparisons.
#include "oracle/interpreter/memory.h"

static bool wraps(SpvOp op, uint64_t a, uint64_t b, uint32_t width, bool is_signed)
{
    const wide_int x = integer_value(a, width, is_signed);
    const wide_int y = integer_value(b, width, is_signed);
    wide_int exact = op == SpvOpIAdd ? x + y : op == SpvOpISub ? x - y : -x;
    if (op == SpvOpIMul) {
        // Two unsigned factors can be too much for the signed type.
        if (!is_signed)
            return (wide_uint)a * b >> width != 0;
        exact = x * y;
    }
    return exact != integer_saturate(exact, width, is_signed);
}

static void run_arithmetic(struct machine *machine, const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct value *second = machine_operand(machine, instruction, instruction->count > 1);
    struct value *result = machine_result(machine, instruction);
    const uint32_t width = value_width(first);
    const bool no_signed_wrap = machine_decoration(machine, instruction, SpvDecorationNoSignedWrap);
    const bool no_unsigned_wrap =
        machine_decoration(machine, instruction, SpvDecorationNoUnsignedWrap);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane a = value_lane(first, i);
        const struct lane b = value_lane(second, i);
        struct lane lane = {0, computed_tag(machine, a.tag, b.tag)};
        // In SPIR-V that only spoils the result.
        if (machine->test->source && no_signed_wrap && tag_is_known(lane.tag) &&
            wraps(op, a.bits, b.bits, width, true))
            machine_undefined(machine, "signed arithmetic overflows, which C leaves undefined");
        if (!tag_is_known(lane.tag))
            lane = address_arithmetic(machine, op, a, b, width);
        else if (!integer_evaluate(op, a.bits, b.bits, width, &lane.bits) ||
                 (no_signed_wrap && wraps(op, a.bits, b.bits, width, true)) ||
                 (no_unsigned_wrap && wraps(op, a.bits, b.bits, width, false)))
            lane.tag = machine_overflow(machine);
        value_set_lane(result, i, lane);
    }
}

// A division can trap, so no compiler runs one ahead of its guard.
static void run_division(struct machine *machine, const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct value *second = machine_operand(machine, instruction, 1);
    struct value *result = machine_result(machine, instruction);
    const uint32_t width = value_width(first);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane a = value_lane(first, i);
        const struct lane b = value_lane(second, i);
        struct lane lane = {0, computed_tag(machine, a.tag, b.tag)};
        if (machine_decide(machine, b, "the divisor") == 0)
            machine_undefined(machine, "division by zero");
        if (op != SpvOpUDiv && op != SpvOpUMod && sign_extend(b.bits, width) == -1)
            machine_decide(machine, a, "what is divided by -1");
        if (!integer_evaluate(op, a.bits, b.bits, width, &lane.bits))
            machine_undefined(machine, "division of the least integer by -1");
        value_set_lane(result, i, lane);
    }
}

// The result is a struct of the low and the high half.
static void run_extended(struct machine *machine, const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct value *second = machine_operand(machine, instruction, 1);
    const struct value *result = machine_result(machine, instruction);
    const size_t offset = type_child_offset(result->type, 1);
    struct value low = {type_child(result->type, 0), result->bytes, result->tags};
    struct value high = {type_child(result->type, 1), result->bytes + offset,
                         result->tags + offset};
    const uint32_t width = value_width(first);
    for (size_t i = 0; i < type_lane_count(first->type); i++) {
        const struct lane a = value_lane(first, i);
        const struct lane b = value_lane(second, i);
        const wide_uint x = (wide_uint)integer_value(a.bits, width, op == SpvOpSMulExtended);
        const wide_uint y = (wide_uint)integer_value(b.bits, width, op == SpvOpSMulExtended);
        const wide_uint whole = op == SpvOpIAddCarry    ? x + y
                                : op == SpvOpISubBorrow ? x - y
                                                        : x * y;
        const byte_tag tag = computed_tag(machine, a.tag, b.tag);
        value_set_lane(&low, i, (struct lane){(uint64_t)whole, tag});
        value_set_lane(
            &high, i,
            (struct lane){op == SpvOpISubBorrow ? x < y : (uint64_t)(whole >> width), tag});
    }
}

static void run_any_or_all(struct machine *machine, const struct instruction *instruction)
{
    const struct value *vector = machine_operand(machine, instruction, 0);
    struct lane result = {instruction->op == SpvOpAll, TAG_COMPUTED};
    for (size_t i = 0; i < type_lane_count(vector->type); i++) {
        const struct lane lane = value_lane(vector, i);
        result.bits =
            instruction->op == SpvOpAll ? result.bits && lane.bits : result.bits || lane.bits;
        result.tag = computed_tag(machine, result.tag, lane.tag);
    }
    value_set_lane(machine_result(machine, instruction), 0, result);
}

const struct operation integer_operations[] = {
    {SpvOpIAdd, run_arithmetic},
    {SpvOpISub, run_arithmetic},
    {SpvOpIMul, run_arithmetic},
    {SpvOpSNegate, run_arithmetic},
    {SpvOpIEqual, run_arithmetic},
    {SpvOpINotEqual, run_arithmetic},
    {SpvOpULessThan, run_arithmetic},
    {SpvOpULessThanEqual, run_arithmetic},
    {SpvOpUGreaterThan, run_arithmetic},
    {SpvOpUGreaterThanEqual, run_arithmetic},
    {SpvOpSLessThan, run_arithmetic},
    {SpvOpSLessThanEqual, run_arithmetic},
    {SpvOpSGreaterThan, run_arithmetic},
    {SpvOpSGreaterThanEqual, run_arithmetic},
    {SpvOpLogicalEqual, run_arithmetic},
    {SpvOpLogicalNotEqual, run_arithmetic},
    {SpvOpLogicalNot, run_arithmetic},
    {SpvOpUDiv, run_division},
    {SpvOpSDiv, run_division},
    {SpvOpUMod, run_division},
    {SpvOpSRem, run_division},
    {SpvOpSMod, run_division},
    {SpvOpIAddCarry, run_extended},
    {SpvOpISubBorrow, run_extended},
    {SpvOpUMulExtended, run_extended},
    {SpvOpSMulExtended, run_extended},
    {SpvOpAny, run_any_or_all},
    {SpvOpAll, run_any_or_all},
    {0},
};
