// Moves a case to the other addressing model. Layouts follow by themselves, since a launch holds no
// offsets. Built-in ids must have the width of an address, so each is retyped, and converted back
// where it is loaded.
#include "corpus/export/export.h"

struct rewidth {
    struct arena *arena;
    const struct test_case *test;
    uint32_t bits;
    struct module module;
    // Of the new width, by whether they are for three lanes or one; 0 while none is needed.
    uint32_t values[2], pointers[2];
};

static void add(struct rewidth *rewidth, struct instruction instruction, uint32_t first,
                uint32_t second)
{
    instruction.operands =
        arena_copy(rewidth->arena, (const uint32_t[]){first, second}, 2 * sizeof first);
    instruction.is_id = NEW(rewidth->arena, bool, 2);
    instruction.is_id[0] = instruction.op == SpvOpTypeVector || instruction.op == SpvOpUConvert;
    instruction.is_id[1] = instruction.op == SpvOpTypePointer;
    APPEND(rewidth->arena, rewidth->module.code, instruction);
}

// The module's own type if it has one, which then moves here, because it may not have two.
static uint32_t add_type(struct rewidth *rewidth, SpvOp op, uint32_t first, uint32_t second)
{
    const struct module *old = &rewidth->test->module;
    uint32_t id = 0;
    for (const struct instruction *next = old->code.items; next->op != SpvOpFunction; next++)
        if (next->op == op && op != SpvOpTypePointer && next->operands[0] == first &&
            next->operands[1] == second)
            id = next->id;
    id = id ? id : rewidth->module.bound++;
    add(rewidth, (struct instruction){.op = op, .id = id, .count = 2}, first, second);
    return id;
}

static void add_types(struct rewidth *rewidth)
{
    rewidth->values[0] = add_type(rewidth, SpvOpTypeInt, rewidth->bits, 0);
    rewidth->values[1] = add_type(rewidth, SpvOpTypeVector, rewidth->values[0], 3);
    for (size_t i = 0; i < 2; i++)
        rewidth->pointers[i] =
            add_type(rewidth, SpvOpTypePointer, SpvStorageClassInput, rewidth->values[i]);
}

// What a built-in variable of type size_t holds, or NULL for any other id.
static const struct type *size_built_in(const struct test_case *test, uint32_t id)
{
    const struct decoration *built_in = module_decoration(&test->module, id, SpvDecorationBuiltIn);
    const struct type *pointer = built_in ? case_type_of(test, id) : NULL;
    return pointer && pointer->kind == TYPE_POINTER &&
                   built_in_is_size(pointer->element, built_in->value)
               ? pointer->element
               : NULL;
}

static void copy_instruction(struct rewidth *rewidth, const struct instruction *original)
{
    struct instruction copy = instruction_copy(rewidth->arena, original);
    const struct type *variable = size_built_in(rewidth->test, copy.id);
    const struct type *loaded =
        copy.op == SpvOpLoad ? size_built_in(rewidth->test, copy.operands[0]) : NULL;
    if (copy.id && (copy.id == rewidth->values[0] || copy.id == rewidth->values[1]))
        return;
    if (copy.op == SpvOpMemoryModel)
        copy.operands[0] =
            rewidth->bits == 32 ? SpvAddressingModelPhysical32 : SpvAddressingModelPhysical64;
    if (variable)
        copy.type = rewidth->pointers[variable->kind == TYPE_VECTOR];
    if (loaded) {
        copy.type = rewidth->values[loaded->kind == TYPE_VECTOR];
        copy.id = rewidth->module.bound++;
        copy.count = 1; // without the old type's alignment
    }
    APPEND(rewidth->arena, rewidth->module.code, copy);
    if (loaded)
        add(rewidth,
            (struct instruction){
                .op = SpvOpUConvert, .type = original->type, .id = original->id, .count = 1},
            copy.id, 0);
}

bool with_other_address_width(struct arena *arena, const struct exported *original,
                              struct exported *other, struct error *error)
{
    const struct module *old = &original->test->module;
    struct rewidth rewidth = {.arena = arena,
                              .test = original->test,
                              .bits = old->address_bits == 64 ? 32 : 64,
                              .module = {.version = old->version, .bound = old->bound}};
    bool lacks_types = false;
    for (uint32_t id = 1; id < old->bound; id++)
        lacks_types |= size_built_in(original->test, id) != NULL;
    if (lacks_types && rewidth.bits == 64 && !declares_capability(old, SpvCapabilityInt64))
        add(&rewidth, (struct instruction){.op = SpvOpCapability, .count = 1}, SpvCapabilityInt64,
            0);
    for (size_t i = 0; i < old->code.count; i++) {
        const struct instruction *next = &old->code.items[i];
        if (lacks_types && is_type_declaration(next->op)) {
            add_types(&rewidth);
            lacks_types = false;
        }
        copy_instruction(&rewidth, next);
    }
    module_index(arena, &rewidth.module);
    *other = *original;
    other->test = case_create(arena, &rewidth.module, &original->test->launch, error);
    if (!other->test)
        return false;
    other->reference = reference_run(arena, other->test);
    return other->reference.status == REFERENCE_FINISHED ||
           FAIL(error, "%s", other->reference.reason);
}
