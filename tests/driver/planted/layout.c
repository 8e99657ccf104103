// Wrong offsets and sizes. Code agrees with itself on a wrong layout, so one shows only in bytes
// that the host sees too.
#include "tests/driver/planted/planted.h"

// `used` says where a member ends, if the next one may begin before its size is up.
static void close_gaps(const struct test_case *test, size_t (*used)(const struct type *))
{
    for (uint32_t id = 0; id < test->module.bound; id++) {
        const struct type *type = test->types[id];
        if (!type || type->kind != TYPE_STRUCT || type->packed || !type->has_layout)
            continue;
        for (size_t m = 1; m < type->count; m++)
            if (!type_is_composite(type->members[m]) &&
                used(type->members[m - 1]) < type->members[m - 1]->size)
                type->offsets[m] = align_up(type->offsets[m - 1] + used(type->members[m - 1]),
                                            type->members[m]->alignment);
    }
}

static size_t without_tail_padding(const struct type *type)
{
    return type->kind == TYPE_STRUCT
               ? type->offsets[type->count - 1] + type->members[type->count - 1]->size
               : type->size;
}

static void reuse_tail_padding(struct call *call)
{
    close_gaps(call->executable->test, without_tail_padding);
}

static size_t without_fourth_short(const struct type *type)
{
    return type->kind == TYPE_VECTOR && type->element->bits == 16 ? type->leaf_bytes : type->size;
}

static void reuse_fourth_lane(struct call *call)
{
    close_gaps(call->executable->test, without_fourth_short);
}

static void move_result(struct machine *machine, const struct instruction *instruction,
                        int64_t distance)
{
    struct value *pointer = value_of(machine, instruction->id);
    struct lane lane = value_lane(pointer, 0);
    lane.bits += (uint64_t)distance;
    value_set_lane(pointer, 0, lane);
}

static int64_t index_at(struct machine *machine, const struct instruction *chain, uint32_t operand)
{
    const struct value *index = machine_operand(machine, chain, operand);
    return sign_extend(value_lane(index, 0).bits, value_width(index));
}

// How many bytes a run-time index leads astray. `run_time_indices` counts it and those before it.
typedef int64_t index_error(const struct type *array, int64_t index, size_t run_time_indices);

static bool run_chain(struct machine *machine, const struct instruction *chain, index_error *error)
{
    uint32_t base = 0;
    uint32_t operand = 0;
    if (!is_access_chain(chain) || !instruction_indices(chain, &base, &operand))
        return false;
    const struct type *type = machine_operand(machine, chain, base)->type->element;
    size_t run_time_indices = 0;
    int64_t distance = 0;
    for (; operand < chain->count; operand++) {
        const int64_t index = index_at(machine, chain, operand);
        if (type->kind == TYPE_ARRAY && !is_constant(operand_definition(machine, chain, operand)))
            distance += error(type, index, ++run_time_indices);
        type = type_child(type, (size_t)index);
    }
    if (distance == 0)
        return false;
    run_soundly(machine, chain);
    move_result(machine, chain, distance);
    return true;
}

static int64_t second_index_error(const struct type *array, int64_t index, size_t run_time_indices)
{
    return run_time_indices == 2 ? -index * (int64_t)array->element->size : 0;
}

static bool drop_second_index(struct machine *machine, const struct instruction *instruction)
{
    return run_chain(machine, instruction, second_index_error);
}

static int64_t stride_error(const struct type *array, int64_t index, size_t run_time_indices)
{
    (void)run_time_indices;
    return -index * (int64_t)(array->element->size - without_tail_padding(array->element));
}

static bool shorten_stride(struct machine *machine, const struct instruction *instruction)
{
    return run_chain(machine, instruction, stride_error);
}

static bool round_byte_offset(struct machine *machine, const struct instruction *chain)
{
    if ((chain->op != SpvOpPtrAccessChain && chain->op != SpvOpInBoundsPtrAccessChain) ||
        result_type(machine, chain)->storage != SpvStorageClassFunction)
        return false;
    const struct instruction *cast = operand_definition(machine, chain, 0);
    if (cast->op != SpvOpBitcast || result_type(machine, cast)->element->size != 1 ||
        is_constant(operand_definition(machine, chain, 1)))
        return false;
    run_soundly(machine, chain);
    move_result(machine, chain, -(index_at(machine, chain, 1) & 3));
    return true;
}

static bool misalign_wide_vector(struct machine *machine, const struct instruction *instruction)
{
    if (instruction->op != SpvOpVariable || !machine->item)
        return false;
    const struct type *type = result_type(machine, instruction)->element;
    if (type->kind == TYPE_STRUCT && type->alignment == 128)
        fault_kind_named("segfault")->strike(NULL);
    return false;
}

const struct fault_kind layout_faults[] = {
    {"tail-padding-reused", TRANSLATION, .strike = reuse_tail_padding},
    {"fourth-lane-reused", TRANSLATION, .strike = reuse_fourth_lane},
    {"second-index-dropped", TRANSLATION, .miscompile = drop_second_index},
    {"stride-unpadded", TRANSLATION, .miscompile = shorten_stride},
    {"byte-offset-rounded", TRANSLATION, .miscompile = round_byte_offset},
    {"private-long16", TRANSLATION, .miscompile = misalign_wide_vector},
    {0},
};
