// Faults in pointers that are members of struct arguments.
#include "case/svm.h"
#include "tests/driver/planted/planted.h"

static struct svm_pointers pointers_of(const struct call *call)
{
    return svm_pointers(&call->program->arena, call->executable->test, call->run);
}

static struct tree *leaf_of(const struct svm_pointer *pointer)
{
    return (struct tree *)pointer->leaf;
}

// As if a relocation had no addend.
static void lose_offset(struct call *call)
{
    const struct svm_pointers pointers = pointers_of(call);
    for (size_t p = 0; p < pointers.count; p++)
        if (pointers.items[p].type->element->kind == TYPE_VECTOR)
            leaf_of(&pointers.items[p])->bits = 0;
}

static void empty_buffer(struct call *call, size_t index)
{
    struct argument *buffer = &call->run->arguments.items[index];
    const struct type *type = case_argument_type(call->executable->test, call->run, index);
    struct arena *arena = &call->program->arena;
    buffer->value.children.items[0] = tree_from_bytes(arena, type, NEW(arena, uint8_t, type->size));
    buffer->value.children.count = 1;
}

// As if the driver looked for addresses to migrate only in aligned words.
static void miss_unaligned_pointer(struct call *call)
{
    const struct svm_pointers pointers = pointers_of(call);
    for (size_t p = 0; p < pointers.count; p++)
        if (pointers.items[p].offset % pointers.items[p].type->size != 0)
            empty_buffer(call, pointers.items[p].leaf->target);
}

static void miss_late_pointer(struct call *call)
{
    const struct svm_pointers pointers = pointers_of(call);
    for (size_t p = 0; p < pointers.count; p++)
        if (pointers.items[p].offset >= 64)
            empty_buffer(call, pointers.items[p].leaf->target);
}

static void keep_first_list(struct call *call)
{
    call->is_ignored = call->kernel->svm_list.count > 0;
}

// As if the address space of a pointer from a ByVal struct were inferred from the struct's.
static bool lose_generic_store(struct machine *machine, const struct instruction *store)
{
    if (store->op != SpvOpStore)
        return false;
    const struct instruction *source = operand_definition(machine, store, 0);
    if (result_type(machine, source)->storage != SpvStorageClassGeneric)
        return false;
    while (is_access_chain(source))
        source = operand_definition(machine, source, 0);
    if (source->op != SpvOpLoad)
        return false;
    do
        source = operand_definition(machine, source, 0);
    while (is_access_chain(source));
    return module_is_by_value(&machine->test->module, source->id);
}

const struct fault_kind svm_faults[] = {
    {"svm-offset-lost", BINDING, .strike = lose_offset},
    {"svm-unaligned-missed", BINDING, .strike = miss_unaligned_pointer},
    {"svm-late-missed", BINDING, .strike = miss_late_pointer},
    {"svm-list-stale", "clSetKernelExecInfo", .strike = keep_first_list},
    {"svm-generic-store", TRANSLATION, .miscompile = lose_generic_store},
    {0},
};
