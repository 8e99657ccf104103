#include "cli/input/source/promises.h"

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

struct test_case *without_promises(struct arena *arena, struct test_case *test)
{
    const struct module *module = &test->module;
    bool *is_used = NEW(arena, bool, module->bound);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        for (uint32_t o = 0; o < next->count && !is_promise(next); o++)
            if (next->is_id[o])
                is_used[next->operands[o]] = true;
    }
    struct module plain = {.version = module->version, .bound = module->bound};
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (!is_promise(next) && (next->op != SpvOpBitcast || is_used[next->id]))
            APPEND(arena, plain.code, *next);
    }
    module_index(arena, &plain);
    struct test_case *result = arena_copy(arena, test, sizeof *test);
    result->module = plain;
    return result;
}
