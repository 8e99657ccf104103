// Instructions that only move bytes between values.
#include "case/floats.h"
#include "oracle/interpreter/machine.h"

static void run_construct(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    size_t child = 0;
    for (uint32_t i = 0; i < instruction->count && child < result->type->count; i++) {
        const struct value *part = machine_operand(machine, instruction, i);
        if (result->type->kind != TYPE_VECTOR) {
            value_put(machine, result, type_child_offset(result->type, child++), part);
            continue;
        }
        for (size_t l = 0; l < type_lane_count(part->type) && child < result->type->count; l++)
            value_set_lane(result, child++, value_lane(part, l));
    }
}

static size_t path_offset(struct machine *machine, const struct instruction *instruction,
                          uint32_t first_index, const struct type *type)
{
    size_t offset = 0;
    for (uint32_t i = first_index; i < instruction->count; i++) {
        const uint32_t index = instruction->operands[i];
        if (index >= type->count)
            machine_undefined(machine, "index %u is out of range", index);
        offset += type_child_offset(type, index);
        type = type_child(type, index);
    }
    return offset;
}

static void run_extract(struct machine *machine, const struct instruction *instruction)
{
    const struct value *whole = machine_operand(machine, instruction, 0);
    value_get(machine, machine_result(machine, instruction), whole,
              path_offset(machine, instruction, 1, whole->type));
}

static void run_insert(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    value_put(machine, result, 0, machine_operand(machine, instruction, 1));
    value_put(machine, result, path_offset(machine, instruction, 2, result->type),
              machine_operand(machine, instruction, 0));
}

static void run_copy(struct machine *machine, const struct instruction *instruction)
{
    value_put(machine, machine_result(machine, instruction), 0,
              machine_operand(machine, instruction, 0));
}

static void run_shuffle(struct machine *machine, const struct instruction *instruction)
{
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct value *second = machine_operand(machine, instruction, 1);
    struct value *result = machine_result(machine, instruction);
    for (uint32_t i = 0; i < result->type->count && 2 + i < instruction->count; i++) {
        const size_t index = instruction->operands[2 + i];
        if (index < first->type->count)
            value_set_lane(result, i, value_lane(first, index));
        else if (index - first->type->count < second->type->count)
            value_set_lane(result, i, value_lane(second, index - first->type->count));
    }
}

static void run_select(struct machine *machine, const struct instruction *instruction)
{
    const struct value *condition = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    const size_t parts = type_lane_count(condition->type);
    const size_t size = parts > 1 ? type_lane(result->type)->size : result->type->size;
    for (size_t part = 0; part < parts; part++) {
        const struct lane choice = value_lane(condition, part);
        const struct value *chosen = machine_operand(machine, instruction, choice.bits ? 1 : 2);
        const size_t end = MIN((part + 1) * size, MIN(result->type->size, chosen->type->size));
        for (size_t at = part * size; at < end; at++) {
            const bool stays_address = tag_is_known(choice.tag) && chosen->tags[at] >= TAG_ADDRESS;
            result->bytes[at] = chosen->bytes[at];
            result->tags[at] =
                stays_address ? chosen->tags[at] : combine_tags(choice.tag, chosen->tags[at]);
        }
    }
}

static void run_bitcast(struct machine *machine, const struct instruction *instruction)
{
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    const size_t size = MIN(from->type->leaf_bytes, result->type->leaf_bytes);
    memcpy(result->bytes, from->bytes, size);
    memcpy(result->tags, from->tags, size * sizeof(byte_tag));

    // A NaN's bits need not survive in a register, and a denormal may be flushed.
    const struct type *lane = type_lane(from->type);
    for (size_t at = 0; lane->kind == TYPE_FLOAT && at < size; at++) {
        const uint64_t bits = value_lane(from, at / lane->size).bits;
        if (float_is_nan(bits, lane->bits) ||
            (lane->bits < 64 && float_is_denormal(bits, lane->bits)))
            result->tags[at] = combine_tags(result->tags[at], TAG_UNSPECIFIED);
    }
}

const struct operation composite_operations[] = {
    {SpvOpConstantComposite, run_construct},
    {SpvOpSpecConstantComposite, run_construct},
    {SpvOpCompositeConstruct, run_construct},
    {SpvOpCompositeExtract, run_extract},
    {SpvOpCompositeInsert, run_insert},
    {SpvOpCopyObject, run_copy},
    {SpvOpVectorShuffle, run_shuffle},
    {SpvOpSelect, run_select},
    {SpvOpBitcast, run_bitcast},
    {0},
};
