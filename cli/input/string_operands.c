#include "cli/input/string_operands.h"

#include "case/printf_call.h"

// The element type, if the value points to an array in constant memory; or 0.
static uint32_t array_element(const struct module *module, uint32_t value)
{
    const struct instruction *definition = module_definition(module, value);
    const struct instruction *type =
        definition ? module_definition(module, definition->type) : NULL;
    if (!type || type->op != SpvOpTypePointer ||
        type->operands[0] != SpvStorageClassUniformConstant)
        return 0;
    const struct instruction *array = module_definition(module, type->operands[1]);
    return array && array->op == SpvOpTypeArray ? array->operands[0] : 0;
}

static uint32_t first_format_element(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        for (uint32_t o = PRINTF_FORMAT; o < next->count && is_printf(module, next); o++)
            if (array_element(module, next->operands[o]))
                return array_element(module, next->operands[o]);
    }
    return 0;
}

struct module with_string_operands_cast(struct arena *arena, const struct module *module)
{
    const uint32_t character = first_format_element(module);
    if (!character)
        return *module;
    struct module mended = {.version = module->version, .bound = module->bound};
    uint32_t pointer = 0;
    for (size_t i = 0; i < module->code.count; i++) {
        struct instruction next = instruction_copy(arena, &module->code.items[i]);
        if (next.op == SpvOpTypePointer && next.operands[0] == SpvStorageClassUniformConstant &&
            next.operands[1] == character)
            pointer = next.id;
        if (next.op == SpvOpFunction && !pointer) {
            pointer = mended.bound++;
            const struct instruction type = {
                .op = SpvOpTypePointer,
                .id = pointer,
                .count = 2,
                .operands = (uint32_t[]){SpvStorageClassUniformConstant, character},
                .is_id = (bool[]){false, true}};
            APPEND(arena, mended.code, instruction_copy(arena, &type));
        }
        for (uint32_t o = PRINTF_FORMAT; pointer && o < next.count && is_printf(module, &next);
             o++) {
            if (array_element(module, next.operands[o]) != character)
                continue;
            const struct instruction cast = {.op = SpvOpBitcast,
                                             .type = pointer,
                                             .id = mended.bound++,
                                             .count = 1,
                                             .operands = &next.operands[o],
                                             .is_id = (bool[]){true}};
            APPEND(arena, mended.code, instruction_copy(arena, &cast));
            next.operands[o] = cast.id;
        }
        APPEND(arena, mended.code, next);
    }
    module_index(arena, &mended);
    return mended;
}
