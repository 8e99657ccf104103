// Variables, loads, stores, copies and lifetimes.
#include "oracle/interpreter/memory.h"

#include "case/grammar/grammar.h"

static struct object *add_global(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    const SpvStorageClass storage = result->type->storage;
    const struct decoration *built_in =
        machine_decoration(machine, instruction, SpvDecorationBuiltIn);
    if (built_in
            ? storage != SpvStorageClassInput
            : storage != SpvStorageClassUniformConstant && storage != SpvStorageClassWorkgroup &&
                  storage != SpvStorageClassCrossWorkgroup)
        machine_unsupported(machine, "the reference has no such variables in the storage class %s",
                            grammar_name(&grammar_storage_classes, storage));
    if (!built_in && module_is_imported(&machine->test->module, instruction->id))
        machine_unsupported(machine, "the variable is imported from another module");
    const char *name =
        storage == SpvStorageClassWorkgroup ? "a local variable" : "a program-scope variable";
    struct object object = object_new(machine, built_in ? "a built-in variable" : name, storage,
                                      result->type->element, 1);
    const struct decoration *alignment =
        machine_decoration(machine, instruction, SpvDecorationAlignment);
    if (alignment)
        object.alignment = alignment->value;
    object.built_in = built_in;
    object.is_read_only = built_in || storage == SpvStorageClassUniformConstant;
    machine_add_object(machine, object, result);
    return &machine->objects.items[machine->objects.count - 1];
}

// A Workgroup variable loses its initialiser, as it is cleared for each group: OpenCL has none.
static void run_variable(struct machine *machine, const struct instruction *instruction)
{
    struct object *object = machine->item ? machine_add_private(machine, instruction, "a variable")
                                          : add_global(machine, instruction);
    if (machine_decoration(machine, instruction, SpvDecorationConstant))
        object->is_read_only = true;
    if (instruction->count > 1)
        value_put(machine, &(struct value){object->type, object->bytes, object->tags}, 0,
                  machine_operand(machine, instruction, 1));
}

// What the memory operands at `mask` state, or 0.
static size_t stated_alignment(const struct instruction *instruction, uint32_t mask)
{
    const bool is_stated =
        instruction->count > mask + 1 && (instruction->operands[mask] & SpvMemoryAccessAlignedMask);
    return is_stated ? instruction->operands[mask + 1] : 0;
}

// The variable that an access names directly, if it is a scalar in a user's source.
static struct object *source_scalar(struct machine *machine, const struct instruction *access)
{
    if (!machine->test->source ||
        module_definition(&machine->test->module, access->operands[0])->op != SpvOpVariable)
        return NULL;
    const struct pointer pointer = pointer_follow(machine, machine_operand(machine, access, 0));
    struct object *object = &machine->objects.items[pointer.object];
    return object->storage == SpvStorageClassFunction && object->type->count == 0 ? object : NULL;
}

static void run_load(struct machine *machine, const struct instruction *instruction)
{
    const struct value memory =
        memory_dereference(machine, machine_operand(machine, instruction, 0),
                           stated_alignment(instruction, 1), ACCESS_READ);
    // In SPIR-V that only gives an undefined value. A C compiler may drop the whole path.
    const struct object *variable = source_scalar(machine, instruction);
    if (variable && !variable->is_assigned && memory.tags[0] == TAG_UNDEFINED)
        machine_undefined(machine, "it reads an uninitialised variable, or a function ends with no "
                                   "value, which C leaves undefined");
    value_put(machine, machine_result(machine, instruction), 0, &memory);
}

static void run_store(struct machine *machine, const struct instruction *instruction)
{
    struct value memory = memory_dereference(machine, machine_operand(machine, instruction, 0),
                                             stated_alignment(instruction, 2), ACCESS_WRITE);
    value_put(machine, &memory, 0, machine_operand(machine, instruction, 1));
    memory_forget_padding(machine, &memory);
    struct object *variable = source_scalar(machine, instruction);
    if (variable)
        variable->is_assigned = true;
    if (machine->reference->sub_group_runs.count > 0)
        sub_groups_note_store(machine, instruction);
}

// llvm-spirv turns memset into a copy from a constant array of bytes, and states only the target's
// alignment. Every driver has to cope with that.
static bool is_fill_pattern(const struct machine *machine, struct pointer pointer)
{
    const struct object *object = &machine->objects.items[pointer.object];
    return object->storage == SpvStorageClassUniformConstant && pointer.offset == 0 &&
           object->type && object->type->kind == TYPE_ARRAY && object->type->element->size == 1;
}

static void run_copy(struct machine *machine, const struct instruction *instruction)
{
    const struct value *target = machine_operand(machine, instruction, 0);
    const bool is_sized = instruction->op == SpvOpCopyMemorySized;
    const struct type *type = target->type->element;
    if (!is_sized && !type->has_layout)
        machine_unsupported(machine, "the reference knows no layout for this type");
    const size_t size =
        is_sized ? machine_decide_operand(machine, instruction, 2, "the size") : type->size;
    if (size == 0)
        return;
    // A second set of memory operands is the source's.
    const uint32_t mask = is_sized ? 3 : 2;
    const size_t usual = is_sized ? 1 : type->alignment;
    const size_t to_stated = stated_alignment(instruction, mask);
    const uint32_t second_mask = mask + (to_stated ? 2 : 1);
    const struct pointer from = pointer_follow(machine, machine_operand(machine, instruction, 1));
    const size_t from_stated = instruction->count > second_mask
                                   ? stated_alignment(instruction, second_mask)
                               : is_fill_pattern(machine, from) ? 1
                                                                : to_stated;
    const struct pointer to = pointer_follow(machine, target);
    const struct value source =
        memory_access(machine, from, size, from_stated ? from_stated : usual, ACCESS_READ);
    struct value memory =
        memory_access(machine, to, size, to_stated ? to_stated : usual, ACCESS_WRITE);
    const size_t distance = (size_t)(MAX(from.offset, to.offset) - MIN(from.offset, to.offset));
    if (from.object == to.object && distance > 0 && distance < size)
        machine_unsupported(machine, "the source and the target overlap");
    memmove(memory.bytes, source.bytes, size);
    memmove(memory.tags, source.tags, size * sizeof(byte_tag));
    memory.type = type;
    if (!is_sized)
        memory_forget_padding(machine, &memory);
}

static void run_lifetime(struct machine *machine, const struct instruction *instruction)
{
    const struct value *value = machine_operand(machine, instruction, 0);
    const struct pointer pointer = pointer_follow(machine, value);
    struct object *object = &machine->objects.items[pointer.object];
    const size_t size = instruction->operands[1];
    if (object->storage != SpvStorageClassFunction || pointer.offset != 0 ||
        (size && size < object->size))
        machine_unsupported(machine, "the reference knows only the lifetimes of whole variables");
    machine_spend_bytes(machine, object->size);
    memset(object->tags, 0, object->size * sizeof(byte_tag));
    object->is_assigned = false;
    object->state = instruction->op == SpvOpLifetimeStart ? OBJECT_LIVE : OBJECT_OUT_OF_LIFETIME;
}

const struct operation memory_operations[] = {
    {SpvOpVariable, run_variable},     {SpvOpLoad, run_load},
    {SpvOpStore, run_store},           {SpvOpCopyMemory, run_copy},
    {SpvOpCopyMemorySized, run_copy},  {SpvOpLifetimeStart, run_lifetime},
    {SpvOpLifetimeStop, run_lifetime}, {0},
};
