// The built-in variables of sub-groups, and the places where a kernel stores them. From those the
// verdict learns the driver's choice.
#include "oracle/interpreter/memory.h"

static size_t group_items(const struct machine *machine)
{
    return machine->local_size[0] * machine->local_size[1] * machine->local_size[2];
}

void sub_groups_note_use(struct machine *machine)
{
    struct reference *reference = machine->reference;
    const size_t count = reference->sub_group_runs.count;
    if (count == 0 || reference->sub_group_runs.items[count - 1] != machine->step)
        APPEND(machine->reference_arena, reference->sub_group_runs, machine->step);
}

struct sub_groups sub_groups_of_shape(const struct machine *machine, size_t shape)
{
    const struct sub_groups *choice = &machine->run_choice;
    return choice->by_shape ? choice->by_shape[shape] : *choice;
}

size_t sub_group_stride(const struct machine *machine)
{
    const size_t size = machine->sub_groups.size;
    return size ? MIN(size, group_items(machine)) : group_items(machine);
}

// These two describe a full work-group, also to the work-items of a partial one.
static struct lane enqueued_built_in(const struct machine *machine, SpvBuiltIn built_in)
{
    const size_t *sizes = machine->enqueued_size;
    const size_t items = sizes[0] * sizes[1] * sizes[2];
    const size_t size = sub_groups_of_shape(machine, 0).size;
    const size_t stride = size ? MIN(size, items) : items;
    const byte_tag tag = size ? TAG_COMPUTED : TAG_UNSPECIFIED;
    if (built_in == SpvBuiltInNumEnqueuedSubgroups)
        return (struct lane){(items + stride - 1) / stride, tag};
    // Where no sub-group is full, as when each is a short row, drivers give the size that one could
    // have.
    return (struct lane){stride, stride < sizes[0] ? tag : TAG_UNSPECIFIED};
}

struct lane sub_group_built_in(struct machine *machine, SpvBuiltIn built_in)
{
    if (machine->is_local_size_open)
        return (struct lane){0, TAG_UNSPECIFIED};
    sub_groups_note_use(machine);
    const size_t items = group_items(machine);
    const size_t stride = sub_group_stride(machine);
    const size_t place = machine->item->place;
    const byte_tag tag = machine->sub_groups.size ? TAG_COMPUTED : TAG_UNSPECIFIED;
    switch (built_in) {
    case SpvBuiltInSubgroupSize:
        return (struct lane){MIN(stride, items - place / stride * stride), tag};
    case SpvBuiltInSubgroupMaxSize:
    case SpvBuiltInNumEnqueuedSubgroups:
        return enqueued_built_in(machine, built_in);
    case SpvBuiltInSubgroupId:
        return (struct lane){place / stride, tag};
    case SpvBuiltInSubgroupLocalInvocationId:
        return (struct lane){place % stride, tag};
    default:
        return (struct lane){(items + stride - 1) / stride, tag};
    }
}

static const struct decoration *loaded_built_in(const struct module *module, uint32_t value)
{
    const struct instruction *load = module_definition(module, value);
    return load->op == SpvOpLoad
               ? module_decoration(module, load->operands[0], SpvDecorationBuiltIn)
               : NULL;
}

void sub_groups_note_store(struct machine *machine, const struct instruction *store)
{
    const struct decoration *built_in = loaded_built_in(&machine->test->module, store->operands[1]);
    if (!built_in || machine->is_local_size_open ||
        case_type_of(machine->test, store->operands[1])->size != sizeof(uint32_t) ||
        (built_in->value != SpvBuiltInSubgroupId &&
         built_in->value != SpvBuiltInSubgroupLocalInvocationId))
        return;
    const struct pointer pointer = pointer_follow(machine, machine_operand(machine, store, 0));
    struct object *object = &machine->objects.items[pointer.object];
    struct reference *reference = machine->reference;
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        if (!buffer->is_buffer || buffer->bytes != object->bytes)
            continue;
        APPEND(machine->reference_arena, reference->stored_ids,
               (struct stored_id){.built_in = (SpvBuiltIn)built_in->value,
                                  .step = buffer->step,
                                  .argument = buffer->argument,
                                  .offset = (size_t)pointer.offset,
                                  .shape = machine->group_shape,
                                  .item = machine->item->index});
        if (!object->stored_ids)
            object->stored_ids = machine_alloc(machine, object->size, sizeof(uint32_t));
        for (size_t i = 0; i < sizeof(uint32_t); i++)
            object->stored_ids[(size_t)pointer.offset + i] = (uint32_t)reference->stored_ids.count;
    }
}

void sub_groups_note_write(struct machine *machine, struct object *object, size_t offset,
                           size_t size)
{
    for (size_t at = offset; at < offset + size; at++)
        if (object->stored_ids[at])
            machine->reference->stored_ids.items[object->stored_ids[at] - 1].is_overwritten = true;
}
