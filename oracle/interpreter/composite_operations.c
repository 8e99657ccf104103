// Instructions that only move bytes between values.
#include "oracle/interpreter/machine.h"

static void copy_lane(struct machine *machine, struct value *to, size_t to_index,
                      const struct value *from, size_t from_index)
{
    struct value target = value_part(to, to_index);
    const struct value source = value_part(from, from_index);
    value_put(machine, &target, 0, &source);
}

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
            copy_lane(machine, result, child++, part, l);
    }
    if (result->type->kind == TYPE_ARRAY && instruction->count != result->type->count)
        machine_unsupported(machine, "the array is specialised to another length than it is given");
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

// The two types have the same leaves, but one may be packed.
static void run_copy_logical(struct machine *machine, const struct instruction *instruction)
{
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    machine_spend(machine, result->type->leaves);
    for (size_t i = 0; i < MIN(result->type->leaves, from->type->leaves); i++) {
        const struct leaf leaf = type_leaf(from->type, i);
        value_put(machine, result, type_leaf(result->type, i).offset,
                  &(struct value){leaf.type, from->bytes + leaf.offset, from->tags + leaf.offset});
    }
}

static void run_shuffle(struct machine *machine, const struct instruction *instruction)
{
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct value *second = machine_operand(machine, instruction, 1);
    struct value *result = machine_result(machine, instruction);
    for (uint32_t i = 0; i < result->type->count && 2 + i < instruction->count; i++) {
        const size_t index = instruction->operands[2 + i];
        if (index < first->type->count)
            copy_lane(machine, result, i, first, index);
        else if (index - first->type->count < second->type->count)
            copy_lane(machine, result, i, second, index - first->type->count);
    }
}

static size_t chosen_lane(struct machine *machine, const struct instruction *instruction,
                          uint32_t operand)
{
    const struct lane index = value_lane(machine_operand(machine, instruction, operand), 0);
    const uint64_t lane = machine_decide(machine, index, "the index");
    if (lane >= type_lane_count(machine_operand(machine, instruction, 0)->type))
        machine_undefined(machine, "the index is past the vector's end");
    return lane;
}

static void run_extract_dynamic(struct machine *machine, const struct instruction *instruction)
{
    const size_t lane = chosen_lane(machine, instruction, 1);
    copy_lane(machine, machine_result(machine, instruction), 0,
              machine_operand(machine, instruction, 0), lane);
}

static void run_insert_dynamic(struct machine *machine, const struct instruction *instruction)
{
    const size_t lane = chosen_lane(machine, instruction, 2);
    struct value *result = machine_result(machine, instruction);
    value_put(machine, result, 0, machine_operand(machine, instruction, 0));
    copy_lane(machine, result, lane, machine_operand(machine, instruction, 1), 0);
}

// shuffle and shuffle2, which ignore the high bits of their mask.
static void run_shuffle_dynamic(struct machine *machine, const struct instruction *instruction)
{
    const uint32_t sources = instruction->op == (SpvOp)STD(Shuffle2) ? 2 : 1;
    const struct value *mask = machine_operand(machine, instruction, sources);
    const size_t lanes = type_lane_count(machine_operand(machine, instruction, 0)->type);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane choice = value_lane(mask, i);
        const struct value *from =
            machine_operand(machine, instruction, (uint32_t)(choice.bits / lanes % sources));
        struct value part = value_part(result, i);
        if (tag_is_known(choice.tag))
            copy_lane(machine, &part, 0, from, choice.bits % lanes);
        else
            tag_leaves(part.tags, part.type, 1, combine_tags(choice.tag, choice.tag), false);
    }
}

static void choose(struct machine *machine, struct value *result, byte_tag choice,
                   const struct value *chosen)
{
    value_put(machine, result, 0, chosen);
    for (size_t at = 0; at < result->type->size; at++) {
        const byte_tag tag = result->tags[at];
        if (!tag_is_known(choice))
            result->tags[at] = combine_tags(choice, choice);
        else if (tag_is_known(tag) && tag != TAG_ROUNDED)
            result->tags[at] = MAX(tag, computed_tag(machine, choice, choice));
    }
}

static void run_select(struct machine *machine, const struct instruction *instruction)
{
    // OpenCL.std's has its operands the other way round, and tests the top bit of a vector's lanes.
    const bool is_core = instruction->op == SpvOpSelect;
    const struct value *condition = machine_operand(machine, instruction, is_core ? 0 : 2);
    const bool is_by_lane = condition->type->kind == TYPE_VECTOR;
    const struct decoration *fast =
        machine_decoration(machine, instruction, SpvDecorationFPFastMathMode);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(condition->type); i++) {
        const struct lane choice = value_lane(condition, i);
        const bool is_true = !is_core && is_by_lane
                                 ? sign_extend(choice.bits, value_width(condition)) < 0
                                 : choice.bits != 0;
        const struct value *chosen = machine_operand(machine, instruction,
                                                     is_true   ? 1
                                                     : is_core ? 2
                                                               : 0);
        const struct value from = is_by_lane ? value_part(chosen, i) : *chosen;
        struct value to = is_by_lane ? value_part(result, i) : *result;
        choose(machine, &to, fast && fast->value ? TAG_UNSPECIFIED : choice.tag, &from);
    }
}

static void run_bitcast(struct machine *machine, const struct instruction *instruction)
{
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    const size_t size = MIN(from->type->leaf_bytes, result->type->leaf_bytes);
    memcpy(result->bytes, from->bytes, size);
    memcpy(result->tags, from->tags, size * sizeof(byte_tag));

    const struct type *lane = type_lane(from->type);
    for (size_t at = 0; lane->kind == TYPE_FLOAT && at < size; at++) {
        const struct lane source = value_lane(from, at / lane->size);
        if (tag_is_known(source.tag) && !tag_is_known(float_bits_tag(source, lane->bits)))
            result->tags[at] = TAG_UNSPECIFIED;
    }
}

const struct operation composite_operations[] = {
    {SpvOpConstantComposite, run_construct},
    {SpvOpSpecConstantComposite, run_construct},
    {SpvOpCompositeConstruct, run_construct},
    {SpvOpCompositeExtract, run_extract},
    {SpvOpCompositeInsert, run_insert},
    {SpvOpCopyObject, run_copy},
    {SpvOpExpectKHR, run_copy},
    {SpvOpCopyLogical, run_copy_logical},
    {SpvOpVectorShuffle, run_shuffle},
    {SpvOpVectorExtractDynamic, run_extract_dynamic},
    {SpvOpVectorInsertDynamic, run_insert_dynamic},
    {STD(Shuffle), run_shuffle_dynamic},
    {STD(Shuffle2), run_shuffle_dynamic},
    {SpvOpSelect, run_select},
    {STD(Select), run_select},
    {SpvOpBitcast, run_bitcast},
    {0},
};
