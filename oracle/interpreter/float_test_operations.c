// Comparisons and classes of floats.
#include "oracle/interpreter/ranges.h"

#include <math.h>

static bool holds(SpvOp op, double x, double y)
{
    switch (op) {
    case SpvOpFOrdEqual:
        return x == y;
    case SpvOpFUnordEqual:
        return !islessgreater(x, y);
    case SpvOpFOrdNotEqual:
    case SpvOpLessOrGreater:
        return islessgreater(x, y);
    case SpvOpFUnordNotEqual:
        return x != y;
    case SpvOpFOrdLessThan:
        return x < y;
    case SpvOpFUnordLessThan:
        return !(x >= y);
    case SpvOpFOrdGreaterThan:
        return x > y;
    case SpvOpFUnordGreaterThan:
        return !(x <= y);
    case SpvOpFOrdLessThanEqual:
        return x <= y;
    case SpvOpFUnordLessThanEqual:
        return !(x > y);
    case SpvOpFOrdGreaterThanEqual:
        return x >= y;
    case SpvOpFUnordGreaterThanEqual:
        return !(x < y);
    case SpvOpOrdered:
        return !isunordered(x, y);
    case SpvOpUnordered:
    case SpvOpIsNan:
        return isunordered(x, y);
    case SpvOpIsInf:
        return isinf(x);
    case SpvOpIsFinite:
        return isfinite(x);
    case SpvOpIsNormal:
        return isnormal(x);
    default:
        return signbit(x);
    }
}

// A test of inexact values has one answer if all that they may be gives the same.
static void decide_by_ranges(struct machine *machine, const struct instruction *instruction,
                             struct value *result, size_t index)
{
    const SpvOp op = instruction->op;
    double x[2];
    double y[2];
    if (op == SpvOpIsNormal || op == SpvOpSignBitSet ||
        !range_read_ends(machine, instruction, 0, index, x) ||
        !range_read_ends(machine, instruction, instruction->count > 1, index, y))
        return;
    if (instruction->count == 1 || x[1] < y[0] || y[1] < x[0])
        value_set_lane(result, index, (struct lane){holds(op, x[0], y[0]), TAG_COMPUTED});
}

static void run_test(struct machine *machine, const struct instruction *instruction)
{
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct value *second = machine_operand(machine, instruction, instruction->count > 1);
    struct value *result = machine_result(machine, instruction);
    const uint32_t width = value_width(first);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct real x = real_read(machine, instruction, value_lane(first, i), width);
        const struct real y = real_read(machine, instruction, value_lane(second, i), width);
        const bool is_nan_sign = instruction->op == SpvOpSignBitSet && isnan(x.value);
        value_set_lane(
            result, i,
            (struct lane){holds(instruction->op, x.value, y.value),
                          computed_tag(machine, x.tag, is_nan_sign ? TAG_UNSPECIFIED : y.tag)});
        if (value_lane(result, i).tag == TAG_UNSPECIFIED)
            decide_by_ranges(machine, instruction, result, i);
    }
}

const struct operation float_test_operations[] = {
    {SpvOpFOrdEqual, run_test},
    {SpvOpFUnordEqual, run_test},
    {SpvOpFOrdNotEqual, run_test},
    {SpvOpFUnordNotEqual, run_test},
    {SpvOpFOrdLessThan, run_test},
    {SpvOpFUnordLessThan, run_test},
    {SpvOpFOrdGreaterThan, run_test},
    {SpvOpFUnordGreaterThan, run_test},
    {SpvOpFOrdLessThanEqual, run_test},
    {SpvOpFUnordLessThanEqual, run_test},
    {SpvOpFOrdGreaterThanEqual, run_test},
    {SpvOpFUnordGreaterThanEqual, run_test},
    {SpvOpLessOrGreater, run_test},
    {SpvOpOrdered, run_test},
    {SpvOpUnordered, run_test},
    {SpvOpIsNan, run_test},
    {SpvOpIsInf, run_test},
    {SpvOpIsFinite, run_test},
    {SpvOpIsNormal, run_test},
    {SpvOpSignBitSet, run_test},
    {0},
};
