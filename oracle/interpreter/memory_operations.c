// Variables, pointers, loads and stores.
#include "oracle/interpreter/machine.h"

#include <inttypes.h>

struct pointer {
    size_t object;
    int64_t offset;
};

struct object object_new(struct machine *machine, const char *name, const struct type *type,
                         size_t count)
{
    if (!type->has_layout)
        machine_unsupported(machine, "the reference has no variables of this type");
    return (struct object){.name = name,
                           .bytes = machine_alloc(machine, count, type->size),
                           .tags = machine_alloc(machine, count * type->size, sizeof(byte_tag)),
                           .size = count * type->size,
                           .alignment = type->alignment};
}

static void write_pointer(struct value *value, struct pointer pointer)
{
    value_set_lane(value, 0,
                   (struct lane){(uint64_t)pointer.offset, TAG_ADDRESS + (byte_tag)pointer.object});
}

void machine_add_object(struct machine *machine, struct object object, struct value *pointer)
{
    write_pointer(pointer, (struct pointer){.object = machine->objects.count});
    APPEND(machine->arena, machine->objects, object);
}

static struct pointer read_pointer(struct machine *machine, const struct value *value)
{
    const byte_tag tag = value->tags[0];
    bool is_address = tag >= TAG_ADDRESS && value->type->kind == TYPE_POINTER;
    for (size_t i = 1; i < value->type->size; i++)
        is_address &= value->tags[i] == tag;
    const struct lane lane = value_lane(value, 0);
    if (!is_address && machine_decide(machine, lane, "the pointer") == 0)
        machine_undefined(machine, "the pointer is null");
    if (!is_address)
        machine_unsupported(machine, "the reference cannot follow a pointer made from a number");
    return (struct pointer){tag - TAG_ADDRESS, sign_extend(lane.bits, value->type->bits)};
}

static void run_variable(struct machine *machine, const struct instruction *instruction)
{
    const struct module *module = &machine->test->module;
    struct value *result = machine_result(machine, instruction);
    const struct type *type = result->type->element;
    const SpvStorageClass storage = result->type->storage;
    if (storage != SpvStorageClassFunction && storage != SpvStorageClassUniformConstant)
        machine_unsupported(machine, "the reference has no variables of this storage class");
    if (module_is_imported(module, instruction->id))
        machine_unsupported(machine, "the variable is imported from another module");
    struct object object = object_new(machine, "a variable", type, 1);
    const struct decoration *alignment =
        module_decoration(module, instruction->id, SpvDecorationAlignment);
    if (alignment)
        object.alignment = alignment->value;
    object.is_read_only = storage == SpvStorageClassUniformConstant ||
                          module_decoration(module, instruction->id, SpvDecorationConstant);
    if (instruction->count > 1)
        value_put(machine, &(struct value){type, object.bytes, object.tags}, 0,
                  machine_operand(machine, instruction, 1));
    machine_add_object(machine, object, result);
}

static int64_t read_index(struct machine *machine, const struct instruction *instruction,
                          uint32_t operand)
{
    const struct value *index = machine_operand(machine, instruction, operand);
    return sign_extend(machine_decide(machine, value_lane(index, 0), "an index"),
                       type_lane(index->type)->bits);
}

static void run_access_chain(struct machine *machine, const struct instruction *instruction)
{
    const struct value *base = machine_operand(machine, instruction, 0);
    struct pointer pointer = read_pointer(machine, base);
    const struct type *type = base->type->element;
    if (!type->has_layout)
        machine_unsupported(machine, "the reference knows no layout for this type");
    const struct object *object = &machine->objects.items[pointer.object];
    uint64_t offset = (uint64_t)pointer.offset;
    uint32_t operand = 1;
    if (instruction->op == SpvOpPtrAccessChain || instruction->op == SpvOpInBoundsPtrAccessChain)
        offset += (uint64_t)read_index(machine, instruction, operand++) * type->size;
    for (; operand < instruction->count; operand++) {
        const size_t index = (size_t)read_index(machine, instruction, operand);
        if (!type_is_composite(type) || (type->kind != TYPE_ARRAY && index >= type->count))
            machine_undefined(machine, "an index is out of range");
        offset += type_child_offset(type, index);
        // Past its object, the access itself is caught. Inside it, compilers assume no such thing.
        if (index >= type->count && offset < object->size)
            machine_undefined(machine, "an index is out of range");
        type = type_child(type, index);
    }
    if (offset > object->size && (instruction->op == SpvOpInBoundsAccessChain ||
                                  instruction->op == SpvOpInBoundsPtrAccessChain))
        machine_undefined(machine, "offset %" PRId64 " is outside %s, which has %zu bytes",
                          (int64_t)offset, object->name, object->size);
    pointer.offset = (int64_t)offset;
    write_pointer(machine_result(machine, instruction), pointer);
}

// The memory that operand 0 points to, checked for an access whose memory operands are at `mask`.
static struct value dereference(struct machine *machine, const struct instruction *instruction,
                                uint32_t mask, bool is_write)
{
    const struct value *value = machine_operand(machine, instruction, 0);
    const struct pointer pointer = read_pointer(machine, value);
    const struct object *object = &machine->objects.items[pointer.object];
    const struct type *type = value->type->element;
    const size_t offset = (size_t)pointer.offset;
    if (offset > object->size || type->size > object->size - offset)
        machine_undefined(machine, "%zu bytes at offset %" PRId64 " overrun %s, which has %zu",
                          type->size, pointer.offset, object->name, object->size);
    const bool is_stated =
        instruction->count > mask + 1 && (instruction->operands[mask] & SpvMemoryAccessAlignedMask);
    const size_t alignment = MAX(is_stated ? instruction->operands[mask + 1] : type->alignment, 1);
    if (offset % alignment != 0 || object->alignment % alignment != 0)
        machine_undefined(machine, "offset %zu of %s need not be aligned to %zu bytes", offset,
                          object->name, alignment);
    if (object->is_off_limits)
        machine_undefined(machine, "%s is NoReadWrite", object->name);
    if (is_write && object->is_read_only)
        machine_undefined(machine, "%s is read-only", object->name);
    return (struct value){type, object->bytes + offset, object->tags + offset};
}

// Some drivers copy a value's padding and some do not.
static void forget_padding(struct value *value)
{
    const struct type *type = value->type;
    size_t at = 0;
    for (size_t i = 0; type->leaf_bytes < type->size && i <= type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        memset(value->tags + at, 0, (leaf.offset - at) * sizeof(byte_tag));
        at = leaf.offset + leaf.type->size;
    }
}

static void run_load(struct machine *machine, const struct instruction *instruction)
{
    const struct value memory = dereference(machine, instruction, 1, false);
    struct value *result = machine_result(machine, instruction);
    value_put(machine, result, 0, &memory);
}

static void run_store(struct machine *machine, const struct instruction *instruction)
{
    struct value memory = dereference(machine, instruction, 2, true);
    machine_spend(machine, memory.type->leaves);
    value_put(machine, &memory, 0, machine_operand(machine, instruction, 1));
    forget_padding(&memory);
}

const struct operation memory_operations[] = {
    {SpvOpVariable, run_variable},
    {SpvOpAccessChain, run_access_chain},
    {SpvOpInBoundsAccessChain, run_access_chain},
    {SpvOpPtrAccessChain, run_access_chain},
    {SpvOpInBoundsPtrAccessChain, run_access_chain},
    {SpvOpLoad, run_load},
    {SpvOpStore, run_store},
    {0},
};
