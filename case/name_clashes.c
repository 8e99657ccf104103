#include "case/name_clashes.h"

#include "case/word_table.h"

#include <stdio.h>

enum { MOST_WITH_ONE_NAME = 200, LONGEST_NAME_WORDS = 1024, NUMBER_WORDS = 3 };

// As in %uint_1 and %_ptr_Function_uint.
static bool is_named_by_content(SpvOp op)
{
    return op == SpvOpConstant || op == SpvOpConstantTrue || op == SpvOpConstantFalse ||
           (is_type_declaration(op) && op != SpvOpTypeStruct && op != SpvOpTypeFunction &&
            op != SpvOpTypeForwardPointer);
}

bool has_costly_names(const struct module *module)
{
    struct arena arena = {0};
    struct word_table uses = {0};
    bool is_costly = false;
    for (size_t i = 0; module->code.count > MOST_WITH_ONE_NAME && i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op == SpvOpName) {
            is_costly |= next->count > LONGEST_NAME_WORDS ||
                         ++*word_table_at(&arena, &uses, next->operands + 1, next->count - 1) >
                             MOST_WITH_ONE_NAME;
        } else if (is_named_by_content(next->op)) {
            const uint32_t key[] = {next->op, next->type, next->count > 0 ? next->operands[0] : 0,
                                    next->count > 1 ? next->operands[1] : 0};
            is_costly |= ++*word_table_at(&arena, &uses, key, COUNT_OF(key)) > MOST_WITH_ONE_NAME;
        }
    }
    arena_free(&arena);
    return is_costly;
}

// SPIR-V, "Logical Layout of a Module".
static bool comes_before_names(SpvOp op)
{
    return op == SpvOpCapability || op == SpvOpExtension || op == SpvOpExtInstImport ||
           op == SpvOpMemoryModel || op == SpvOpEntryPoint || op == SpvOpExecutionMode ||
           op == SpvOpExecutionModeId || op == SpvOpString || op == SpvOpSource ||
           op == SpvOpSourceContinued || op == SpvOpSourceExtension;
}

static struct instruction number_name(struct arena *arena, uint32_t id, uint32_t line)
{
    uint32_t *operands = NEW(arena, uint32_t, 1 + NUMBER_WORDS);
    operands[0] = id;
    const int length = snprintf((char *)&operands[1], NUMBER_WORDS * sizeof *operands, "%u", id);
    return (struct instruction){.op = SpvOpName,
                                .count = 2 + (uint32_t)length / sizeof *operands,
                                .operands = operands,
                                .line = line};
}

struct module with_numbers_for_names(struct arena *arena, const struct module *module)
{
    struct module copy = {.version = module->version, .bound = module->bound};
    const struct instruction *code = module->code.items;
    size_t at = 0;
    for (; at < module->code.count && comes_before_names(code[at].op); at++)
        APPEND(arena, copy.code, code[at]);
    for (size_t i = at; i < module->code.count; i++)
        if (!code[i].removed && (code[i].op == SpvOpName || is_named_by_content(code[i].op)))
            APPEND(arena, copy.code,
                   number_name(arena, code[i].id ? code[i].id : code[i].operands[0], code[i].line));
    for (; at < module->code.count; at++)
        APPEND(arena, copy.code, code[at]);
    return copy;
}
