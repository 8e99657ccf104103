// Faults in copies, stores and the initialisers of variables.
#include "tests/driver/planted/planted.h"

static struct value operand_memory(struct machine *machine, const struct instruction *instruction,
                                   uint32_t index, size_t *room)
{
    return memory_at(machine, machine_operand(machine, instruction, index), room);
}

// Runs a copy of `size` bytes, of which only the first `kept` arrive.
static bool copy_too_little(struct machine *machine, const struct instruction *copy, size_t size,
                            size_t kept)
{
    const struct value target = memory_access(
        machine, pointer_follow(machine, machine_operand(machine, copy, 0)), size, 1, ACCESS_WRITE);
    const uint8_t *bytes = arena_copy(machine->reference_arena, target.bytes, size);
    const byte_tag *tags = arena_copy(machine->reference_arena, target.tags, size * sizeof *tags);
    run_soundly(machine, copy);
    memcpy(target.bytes + kept, bytes + kept, size - kept);
    memcpy(target.tags + kept, tags + kept, (size - kept) * sizeof *tags);
    return true;
}

static bool drop_copy_tail(struct machine *machine, const struct instruction *copy)
{
    if (copy->op != SpvOpCopyMemorySized)
        return false;
    const size_t size = value_lane(machine_operand(machine, copy, 2), 0).bits;
    return size > 8 && size % 4 != 0 && copy_too_little(machine, copy, size, size - size % 4);
}

static bool cut_long_copy(struct machine *machine, const struct instruction *copy)
{
    if (copy->op != SpvOpCopyMemory)
        return false;
    const size_t size = machine_operand(machine, copy, 0)->type->element->size;
    return size > 256 && copy_too_little(machine, copy, size, 256);
}

static bool leads_to_first_child(struct machine *machine, const struct instruction *chain)
{
    uint32_t base = 0;
    uint32_t first_index = 0;
    uint64_t index = 0;
    return is_access_chain(chain) && instruction_indices(chain, &base, &first_index) &&
           chain->count > first_index &&
           module_integer_constant(&machine->test->module, chain->operands[chain->count - 1],
                                   &index) &&
           index == 0;
}

static bool copy_neighbour_too(struct machine *machine, const struct instruction *copy)
{
    if (copy->op != SpvOpCopyMemory ||
        machine_operand(machine, copy, 0)->type->element->kind != TYPE_STRUCT ||
        !leads_to_first_child(machine, operand_definition(machine, copy, 0)))
        return false;
    run_soundly(machine, copy);
    size_t room = 0;
    const struct value target = operand_memory(machine, copy, 0, &room);
    zero_bytes(&target, target.type->size, MIN(room, 2 * target.type->size));
    return true;
}

static bool widen_local_byte(struct machine *machine, const struct instruction *store)
{
    if (store->op != SpvOpStore)
        return false;
    const struct value *pointer = machine_operand(machine, store, 0);
    if (pointer->type->storage != SpvStorageClassWorkgroup || pointer->type->element->size != 1)
        return false;
    const struct pointer target = pointer_follow(machine, pointer);
    if (!type_holds(machine->objects.items[target.object].type, TYPE_STRUCT))
        return false;
    run_soundly(machine, store);
    size_t room = 0;
    const struct value memory = memory_at(machine, pointer, &room);
    zero_bytes(&memory, 1, target.offset % 2 ? 1 : MIN(room, 2));
    return true;
}

static bool unpack_constant(struct machine *machine, const struct instruction *store)
{
    if (store->op != SpvOpStore ||
        operand_definition(machine, store, 1)->op != SpvOpConstantComposite)
        return false;
    const struct value *constant = machine_operand(machine, store, 1);
    const struct type *type = constant->type;
    if (!type->packed)
        return false;
    run_soundly(machine, store);
    const struct value memory = operand_memory(machine, store, 0, NULL);
    zero_bytes(&memory, 0, type->size);
    for (size_t m = 0, at = 0; m < type->count; at += type->members[m++]->size) {
        at = align_up(at, type->members[m]->alignment);
        for (size_t i = 0; i < type->members[m]->size && at + i < type->size; i++)
            memory.bytes[at + i] = constant->bytes[type->offsets[m] + i];
    }
    return true;
}

static bool store_unoptimised(struct machine *machine, const struct instruction *store)
{
    if (store->op != SpvOpStore)
        return false;
    const struct type *pointer = machine_operand(machine, store, 0)->type;
    const struct type *type = pointer->element;
    if (pointer->storage != SpvStorageClassFunction || type->kind != TYPE_STRUCT ||
        type->leaf_bytes == type->size ||
        !has_word(machine->test->launch.steps.items[machine->step].options, "-cl-opt-disable"))
        return false;
    run_soundly(machine, store);
    const struct value memory = operand_memory(machine, store, 0, NULL);
    zero_bytes(&memory, type->leaf_bytes, type->size);
    return true;
}

static bool is_initialised(const struct instruction *variable, SpvStorageClass storage)
{
    return variable->op == SpvOpVariable && variable->count > 1 && variable->operands[0] == storage;
}

static struct value make_variable(struct machine *machine, const struct instruction *variable)
{
    run_soundly(machine, variable);
    return memory_at(machine, value_of(machine, variable->id), NULL);
}

static bool stop_at_null(struct machine *machine, const struct instruction *variable)
{
    if (!is_initialised(variable, SpvStorageClassFunction))
        return false;
    const struct instruction *whole = operand_definition(machine, variable, 1);
    for (uint32_t i = 0; whole->op == SpvOpConstantComposite && i < whole->count; i++) {
        if (operand_definition(machine, whole, i)->op == SpvOpConstantNull) {
            const struct value memory = make_variable(machine, variable);
            zero_bytes(&memory, type_child_offset(memory.type, i), memory.type->size);
            return true;
        }
    }
    return false;
}

static bool cut_constant_table(struct machine *machine, const struct instruction *variable)
{
    if (!is_initialised(variable, SpvStorageClassUniformConstant))
        return false;
    const struct value memory = make_variable(machine, variable);
    if (memory.type->kind == TYPE_ARRAY && memory.type->count > 32)
        zero_bytes(&memory, type_child_offset(memory.type, 32), memory.type->size);
    return true;
}

static bool drop_pointer_offset(struct machine *machine, const struct instruction *variable)
{
    if (!is_initialised(variable, SpvStorageClassCrossWorkgroup) &&
        !is_initialised(variable, SpvStorageClassUniformConstant))
        return false;
    const struct value memory = make_variable(machine, variable);
    // An address keeps its object in the tags, and only its offset in the bytes.
    for (size_t at = 0; at < memory.type->size; at++)
        if (memory.tags[at] >= TAG_ADDRESS)
            memory.bytes[at] = 0;
    return true;
}

static void initialise_again(struct call *call)
{
    const struct machine *machine = &call->executable->machine;
    for (size_t o = 0; o < machine->objects.count; o++)
        if (machine->objects.items[o].type &&
            machine->objects.items[o].storage == SpvStorageClassCrossWorkgroup)
            call->executable->is_started = false;
}

const struct fault_kind memory_faults[] = {
    {"copy-tail-dropped", TRANSLATION, .miscompile = drop_copy_tail},
    {"copy-cut", TRANSLATION, .miscompile = cut_long_copy},
    {"copy-clobbers", TRANSLATION, .miscompile = copy_neighbour_too},
    {"local-byte-widened", TRANSLATION, .miscompile = widen_local_byte},
    {"packed-constant", TRANSLATION, .miscompile = unpack_constant},
    {"unoptimised-store", TRANSLATION, .miscompile = store_unoptimised},
    {"initialiser-null", TRANSLATION, .miscompile = stop_at_null},
    {"initialiser-cut", TRANSLATION, .miscompile = cut_constant_table},
    {"initialiser-pointer", TRANSLATION, .miscompile = drop_pointer_offset},
    {"variables-reset", DISPATCH, .strike = initialise_again},
    {0},
};
