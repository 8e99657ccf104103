#include "cli/input/source/trim.h"

static bool is_promise(const struct instruction *instruction)
{
    switch (instruction->op) {
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        return true;
    case SpvOpExtension:
        return same_string(instruction_string(instruction, 0),
                           "SPV_KHR_no_integer_wrap_decoration");
    case SpvOpDecorate:
        return instruction->operands[1] == SpvDecorationNoSignedWrap ||
               instruction->operands[1] == SpvDecorationNoUnsignedWrap;
    default:
        return false;
    }
}

static bool is_annotation(const struct instruction *instruction)
{
    return instruction->op == SpvOpName || instruction->op == SpvOpDecorate;
}

static bool is_cast(const struct instruction *instruction)
{
    return instruction->op == SpvOpBitcast;
}

static bool may_hold_global(const struct instruction *instruction)
{
    return instruction->op == SpvOpVariable
               ? instruction->operands[0] == SpvStorageClassCrossWorkgroup
               : instruction->op == SpvOpConstantComposite ||
                     instruction->op == SpvOpSpecConstantComposite ||
                     instruction->op == SpvOpSpecConstantOp;
}

// Without the instructions of a kind that nothing uses. Backwards, since each comes before its
// uses, except in an OpPhi or an entry point.
static struct module without_unused(struct arena *arena, const struct module *module,
                                    bool (*is_of_kind)(const struct instruction *))
{
    size_t *uses = NEW(arena, size_t, module->bound);
    const struct instruction *code = module->code.items;
    for (size_t i = 0; i < module->code.count; i++)
        for (uint32_t o = 0; o < code[i].count && !is_annotation(&code[i]); o++)
            if (code[i].is_id[o])
                uses[code[i].operands[o]]++;
    bool *is_gone = NEW(arena, bool, module->bound);
    for (size_t i = module->code.count; i-- > 0;) {
        is_gone[code[i].id] = is_of_kind(&code[i]) && uses[code[i].id] == 0;
        for (uint32_t o = 0; o < code[i].count && is_gone[code[i].id]; o++)
            if (code[i].is_id[o])
                uses[code[i].operands[o]]--;
    }
    struct module kept = {.version = module->version, .bound = module->bound};
    for (size_t i = 0; i < module->code.count; i++)
        if (!is_gone[is_annotation(&code[i]) ? code[i].operands[0] : code[i].id])
            APPEND(arena, kept.code, code[i]);
    module_index(arena, &kept);
    return kept;
}

struct test_case *without_promises(struct arena *arena, struct test_case *test)
{
    struct module plain = {.version = test->module.version, .bound = test->module.bound};
    for (size_t i = 0; i < test->module.code.count; i++)
        if (!is_promise(&test->module.code.items[i]))
            APPEND(arena, plain.code, test->module.code.items[i]);
    struct test_case *result = arena_copy(arena, test, sizeof *test);
    result->module = without_unused(arena, &plain, is_cast);
    return result;
}

struct module without_unused_globals(struct arena *arena, const struct module *module)
{
    return without_unused(arena, module, may_hold_global);
}
