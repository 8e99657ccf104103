// The vload and vstore instructions of OpenCL.std.
#include "oracle/interpreter/memory.h"
#include "oracle/interpreter/ranges.h"

// The lanes in memory, as a vector with no padding. Its operands are an offset and a pointer.
static struct value locate(struct machine *machine, const struct instruction *instruction,
                           uint32_t first_operand, struct type *vector, enum access access)
{
    const uint32_t op = instruction->op;
    const uint64_t offset =
        machine_decide_operand(machine, instruction, first_operand, "the offset");
    const struct value *base = machine_operand(machine, instruction, first_operand + 1);
    struct pointer pointer = pointer_follow(machine, base);
    vector->element = base->type->element;
    if (vector->element->kind != TYPE_INT && vector->element->kind != TYPE_FLOAT)
        machine_unsupported(machine, "the pointer is not to a number");
    const bool is_aligned =
        op == STD(Vloada_halfn) || op == STD(Vstorea_halfn) || op == STD(Vstorea_halfn_r);
    const size_t lane_size = vector->element->size;
    const size_t stride = lane_size * (is_aligned && vector->count == 3 ? 4 : vector->count);
    pointer.offset = sign_extend((uint64_t)pointer.offset + offset * stride, base->type->bits);
    // Some drivers touch the fourth lane of an aligned 3-vector.
    struct value memory =
        memory_access(machine, pointer, stride, is_aligned ? stride : lane_size, access);
    if (access == ACCESS_WRITE)
        memset(memory.tags, 0, stride * sizeof(byte_tag));
    memory.type = vector;
    return memory;
}

static void transfer(struct machine *machine, const struct instruction *instruction,
                     struct value *to, const struct value *from, SpvFPRoundingMode mode)
{
    for (size_t i = 0; i < type_lane_count(to->type); i++) {
        const struct value source = value_part(from, i);
        struct value target = value_part(to, i);
        if (source.type->size == target.type->size)
            value_put(machine, &target, 0, &source);
        else
            value_set_lane(&target, 0,
                           convert_float(machine, instruction, value_lane(&source, 0),
                                         source.type->bits, target.type->bits, mode));
    }
}

static void run_load(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    struct type vector = {.kind = TYPE_VECTOR, .count = type_lane_count(result->type)};
    const struct value memory = locate(machine, instruction, 0, &vector, ACCESS_READ);
    transfer(machine, instruction, result, &memory, SpvFPRoundingModeMax);
}

static void run_store(struct machine *machine, const struct instruction *instruction)
{
    const struct value *data = machine_operand(machine, instruction, 0);
    struct type vector = {.kind = TYPE_VECTOR, .count = type_lane_count(data->type)};
    struct value memory = locate(machine, instruction, 1, &vector, ACCESS_WRITE);
    transfer(machine, instruction, &memory, data,
             instruction->count > 3 ? (SpvFPRoundingMode)instruction->operands[3]
                                    : SpvFPRoundingModeMax);
    for (size_t i = 0; value_width(&memory) != value_width(data) && i < vector.count; i++)
        bound_lane(machine, instruction, SpvOpFConvert, &memory, i);
}

const struct operation vector_memory_operations[] = {
    {STD(Vloadn), run_load},           {STD(Vload_half), run_load},
    {STD(Vload_halfn), run_load},      {STD(Vloada_halfn), run_load},
    {STD(Vstoren), run_store},         {STD(Vstore_half), run_store},
    {STD(Vstore_half_r), run_store},   {STD(Vstore_halfn), run_store},
    {STD(Vstore_halfn_r), run_store},  {STD(Vstorea_halfn), run_store},
    {STD(Vstorea_halfn_r), run_store}, {0},
};
