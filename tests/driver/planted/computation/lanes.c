// Reads an instruction's operands, and replaces its result.
#include "tests/driver/planted/computation/computation.h"

static struct lanes read_lanes(struct machine *machine, const struct instruction *instruction,
                               size_t index)
{
    struct lanes in = {.width = operand_width(machine, instruction, 0),
                       .result_width = result_width(machine, instruction)};
    for (uint32_t o = 0; o < instruction->count && o < COUNT_OF(in.bits); o++) {
        const struct value *operand = machine_operand(machine, instruction, o);
        in.bits[o] = value_lane(operand, index).bits;
        in.numbers[o] = sign_extend(in.bits[o], value_width(operand));
        if (type_lane(operand->type)->kind == TYPE_FLOAT)
            in.reals[o] = float_to_double(in.bits[o], value_width(operand));
    }
    return in;
}

bool run_by_rule(struct machine *machine, const struct instruction *instruction, lane_rule *rule)
{
    run_soundly(machine, instruction);
    struct value *result = value_of(machine, instruction->id);
    for (size_t l = 0; l < type_lane_count(result->type); l++) {
        const struct lane right = value_lane(result, l);
        if (!tag_is_known(right.tag))
            continue;
        struct lanes in = read_lanes(machine, instruction, l);
        in.right = right.bits;
        value_set_lane(result, l, (struct lane){rule(&in), right.tag});
    }
    return true;
}

bool run_instead(struct machine *machine, const struct instruction *instruction, uint32_t op,
                 uint32_t first, uint32_t second)
{
    struct instruction other = *instruction;
    other.operands = (uint32_t[]){first, second};
    other.is_id = (bool[]){true, true};
    other.count = second ? 2 : 1;
    return run_as(machine, &other, (SpvOp)op);
}

uint64_t nearest_float(double value, uint32_t width)
{
    return float_from_double(value, width, SpvFPRoundingModeRTE).bits;
}

bool is_op(const struct instruction *instruction, uint32_t op)
{
    return (uint32_t)instruction->op == op;
}

uint32_t result_width(const struct machine *machine, const struct instruction *instruction)
{
    return type_lane(result_type(machine, instruction))->bits;
}

uint32_t operand_width(struct machine *machine, const struct instruction *instruction,
                       uint32_t index)
{
    return value_width(machine_operand(machine, instruction, index));
}

bool yields_vector(const struct machine *machine, const struct instruction *instruction)
{
    return result_type(machine, instruction)->kind == TYPE_VECTOR;
}

bool has_constant_operand(const struct machine *machine, const struct instruction *instruction,
                          uint32_t index)
{
    return is_constant(operand_definition(machine, instruction, index));
}

bool is_splat(struct machine *machine, const struct instruction *instruction, uint32_t index,
              uint64_t *bits)
{
    if (!has_constant_operand(machine, instruction, index))
        return false;
    const struct value *constant = machine_operand(machine, instruction, index);
    *bits = value_lane(constant, 0).bits;
    for (size_t l = 1; l < type_lane_count(constant->type); l++)
        if (value_lane(constant, l).bits != *bits)
            return false;
    return true;
}
