#include "oracle/interpreter/memory.h"

#include <inttypes.h>

// The fields of an address tag, above TAG_ADDRESS.
enum {
    OBJECT_BITS = 18,
    GENERATION_BITS = 9,
    MOST_OBJECTS = 1 << OBJECT_BITS,
    GENERATIONS = 1 << GENERATION_BITS,
    RANGE_SHIFT = OBJECT_BITS + GENERATION_BITS,
    GENERIC_SHIFT = RANGE_SHIFT + 2,
    GUARDED_SHIFT = GENERIC_SHIFT + 1,
};

struct lane pointer_encode(struct pointer pointer)
{
    const byte_tag fields = pointer.object | pointer.generation << OBJECT_BITS |
                            (byte_tag)pointer.range << RANGE_SHIFT |
                            (byte_tag)pointer.is_generic << GENERIC_SHIFT |
                            (byte_tag)pointer.is_guarded << GUARDED_SHIFT;
    return (struct lane){(uint64_t)pointer.offset, TAG_ADDRESS + fields};
}

bool pointer_decode(const struct machine *machine, struct lane lane, uint32_t width,
                    struct pointer *pointer)
{
    if (lane.tag < TAG_ADDRESS || width != machine->test->module.address_bits)
        return false;
    const byte_tag fields = lane.tag - TAG_ADDRESS;
    *pointer = (struct pointer){.object = fields % MOST_OBJECTS,
                                .generation = (fields >> OBJECT_BITS) % GENERATIONS,
                                .range = (enum pointer_range)(fields >> RANGE_SHIFT & 3),
                                .is_generic = fields >> GENERIC_SHIFT & 1,
                                .is_guarded = fields >> GUARDED_SHIFT & 1,
                                .offset = sign_extend(lane.bits, width)};
    return true;
}

bool holds_only_events(const struct type *type)
{
    while (type->kind == TYPE_ARRAY && type->count > 0)
        type = type->element;
    return type_is_event(type);
}

struct object object_new(struct machine *machine, const char *name, SpvStorageClass storage,
                         const struct type *type, size_t count)
{
    if (!type->has_layout && !(holds_only_events(type) && storage == SpvStorageClassFunction))
        machine_unsupported(machine, "the reference has no variables of this %s",
                            type_opcode_name(&machine->test->module, type));
    return (struct object){.name = name,
                           .type = type,
                           .bytes = machine_alloc(machine, count, type->size),
                           .tags = machine_alloc(machine, count * type->size, sizeof(byte_tag)),
                           .size = count * type->size,
                           .alignment = type->alignment,
                           .storage = storage};
}

void machine_add_object(struct machine *machine, struct object object, struct value *pointer)
{
    if (machine->objects.count == MOST_OBJECTS)
        machine_unsupported(machine, "the reference stops at its limit of %d variables",
                            MOST_OBJECTS);
    if (pointer)
        value_set_lane(
            pointer, 0,
            pointer_encode((struct pointer){.object = (uint32_t)machine->objects.count}));
    if (object.storage == SpvStorageClassWorkgroup)
        APPEND(machine->arena, machine->local_objects, machine->objects.count);
    APPEND(machine->arena, machine->objects, object);
}

// The memory is used again by each call. The generation tells old pointers from new ones.
struct object *machine_add_private(struct machine *machine, const struct instruction *instruction,
                                   const char *name)
{
    struct work_item *item = machine->item;
    struct value *pointer = machine_result(machine, instruction);
    uint32_t *number = &item->locals[instruction->id].object;
    if (!*number || machine->objects.items[*number].generation == GENERATIONS - 1) {
        const struct object fresh =
            *number ? machine->objects.items[*number]
                    : object_new(machine, name, SpvStorageClassFunction, pointer->type->element, 1);
        *number = (uint32_t)machine->objects.count;
        machine_add_object(machine, fresh, pointer);
        machine->objects.items[*number].generation = 0;
    }
    struct object *object = &machine->objects.items[*number];
    object->generation++;
    object->state = OBJECT_LIVE;
    object->owner = item;
    object->is_assigned = false;
    const struct decoration *alignment =
        machine_decoration(machine, instruction, SpvDecorationAlignment);
    if (alignment)
        object->alignment = alignment->value;
    machine_spend_bytes(machine, object->size);
    memset(object->tags, 0, object->size * sizeof(byte_tag));
    value_set_lane(
        pointer, 0,
        pointer_encode((struct pointer){.object = *number, .generation = object->generation}));
    APPEND(machine->arena, item->variables, *number);
    return object;
}

struct pointer pointer_follow(struct machine *machine, const struct value *value)
{
    const struct lane lane = value_lane(value, 0);
    struct pointer pointer;
    if (value->type->kind != TYPE_POINTER)
        machine_unsupported(machine, "the operand is not a pointer");
    if (!pointer_decode(machine, lane, value->type->bits, &pointer)) {
        if (machine_decide(machine, lane, "the pointer") == 0)
            machine_undefined(machine, "the pointer is null");
        machine_unsupported(machine, "the reference cannot follow a pointer made from a number");
    }
    const struct object *object = &machine->objects.items[pointer.object];
    if (object->state == OBJECT_GONE || object->generation != pointer.generation)
        machine_undefined(machine, "%s is used after its function returned", object->name);
    if (object->owner && object->owner != machine->item)
        machine_undefined(machine, "%s is private to another work-item", object->name);
    if (value->type->storage != (pointer.is_generic ? SpvStorageClassGeneric : object->storage))
        machine_unsupported(machine, "the pointer has changed its storage class without a cast");
    return pointer;
}

static void check_permission(struct machine *machine, struct pointer pointer, bool is_write)
{
    const struct object *object = &machine->objects.items[pointer.object];
    if (object->state == OBJECT_OUT_OF_LIFETIME)
        machine_undefined(machine, "%s is used after its lifetime ended", object->name);
    if (is_write && object->is_read_only)
        machine_undefined(machine, "%s is read-only", object->name);
    for (size_t g = 0; pointer.is_guarded && g < machine->item->guards.count; g++) {
        const struct guard guard = machine->item->guards.items[g];
        if (guard.object == pointer.object && guard.forbids_reads)
            machine_undefined(machine, "%s is NoReadWrite", object->name);
        if (guard.object == pointer.object && is_write)
            machine_undefined(machine, "%s is read-only through a NoWrite parameter", object->name);
    }
}

void memory_rely_on_alignment(const struct machine *machine, const struct object *object,
                              size_t alignment)
{
    size_t *most = &machine->reference->buffer_alignment;
    if (object->is_sized_by_launch && object->storage != SpvStorageClassWorkgroup)
        *most = MAX(*most, alignment);
}

struct value memory_access(struct machine *machine, struct pointer pointer, size_t size,
                           size_t alignment, enum access access)
{
    struct object *object = &machine->objects.items[pointer.object];
    const size_t offset = (size_t)pointer.offset;
    if (offset > object->size || size > object->size - offset) {
        machine->reference->may_be_launch = object->is_sized_by_launch;
        machine_undefined(machine, "%zu bytes at offset %" PRId64 " overrun %s, which has %zu",
                          size, pointer.offset, object->name, object->size);
    }
    if (pointer.range != POINTER_SOUND)
        machine_undefined(machine, "an index is out of range on the way to offset %zu of %s",
                          offset, object->name);
    if (alignment > object->alignment && offset % alignment == 0 && object->is_sized_by_launch &&
        object->storage == SpvStorageClassWorkgroup)
        machine_unsupported(machine, "drivers need not align %s beyond its type", object->name);
    if ((offset | object->alignment | alignment) & (alignment - 1))
        machine_undefined(machine, "offset %zu of %s need not be aligned to %zu bytes", offset,
                          object->name, alignment);
    memory_rely_on_alignment(machine, object, alignment);
    check_permission(machine, pointer, access_writes(access));
    machine_spend_bytes(machine, size);
    if (object->stored_ids && access_writes(access))
        sub_groups_note_write(machine, object, offset, size);
    if (machine->recorder)
        recorder_note_access(machine, object, offset, size, access);
    if (object->built_in) {
        machine_read_built_in(machine, (SpvBuiltIn)object->built_in->value,
                              &(struct value){object->type, object->bytes, object->tags});
    }
    if (object->storage == SpvStorageClassWorkgroup)
        machine_need_local_size(machine, "local memory");
    if (machine->copies.count > 0)
        group_copies_check(machine, pointer, size, access);
    if (object->storage != SpvStorageClassFunction && !object->is_read_only)
        races_check(machine, object, offset, size, access);
    return (struct value){NULL, object->bytes + offset, object->tags + offset};
}

struct value memory_dereference(struct machine *machine, const struct value *pointer,
                                size_t alignment, enum access access)
{
    const struct pointer target = pointer_follow(machine, pointer);
    const struct type *type = pointer->type->element;
    // Only a variable for events has no layout.
    const struct type *whole = machine->objects.items[target.object].type;
    if (!type->has_layout && !(type_is_event(type) && whole && holds_only_events(whole)))
        machine_unsupported(machine, "the reference knows no layout for this type");
    struct value memory =
        memory_access(machine, target, type->size, alignment ? alignment : type->alignment, access);
    memory.type = type;
    return memory;
}

void memory_forget_padding(struct machine *machine, struct value *value)
{
    const struct type *type = value->type;
    if (type->leaf_bytes == type->size)
        return;
    machine_spend(machine, type->leaves);
    size_t at = 0;
    for (size_t i = 0; i <= type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        memset(value->tags + at, 0, (leaf.offset - at) * sizeof(byte_tag));
        at = leaf.offset + leaf.type->size;
    }
}
