// Shortens the formats of printf, a directive at a time and each with its argument.
#include "case/edit/draft.h"
#include "case/printf_call.h"

static bool has_format(const struct module *module, const struct instruction *instruction,
                       const struct instruction *array)
{
    return is_printf(module, instruction) &&
           literal_array(module, instruction->operands[PRINTF_FORMAT]) == array;
}

static void drop_argument_of_all(struct draft *draft, const struct instruction *array,
                                 uint32_t operand)
{
    const struct module *module = &draft->test->module;
    for (size_t i = 0; i < module->code.count; i++)
        if (has_format(module, &module->code.items[i], array) &&
            operand < draft->module.code.items[i].count)
            instruction_remove_operand(&draft->module.code.items[i], operand);
}

// The array keeps its length, and ends in more zeros.
static void shorten_format(struct draft *draft, const struct instruction *array,
                           const struct printf_call *call)
{
    uint32_t *bytes = draft_edit(draft, array)->operands;
    const size_t length = strlen(call->format);
    size_t kept = 0;
    uint32_t operand = PRINTF_FIRST_ARGUMENT;
    for (size_t d = 0; d < call->directives.count; d++) {
        const struct directive *directive = &call->directives.items[d];
        // A last newline stays, since it keeps the calls apart.
        const size_t end =
            directive->end - (directive->end == length && call->format[length - 1] == '\n');
        const bool is_dropped = end > directive->start && draft_takes(draft);
        for (size_t at = is_dropped ? end : directive->start; at < directive->end; at++)
            bytes[kept++] = array->operands[at];
        if (directive->conversion && is_dropped)
            drop_argument_of_all(draft, array, operand);
        operand += directive->conversion && !is_dropped;
    }
    while (kept < length)
        bytes[kept++] = array->operands[length];
}

void drop_directives(struct draft *draft)
{
    const struct module *module = &draft->test->module;
    bool *is_done = NEW(draft->arena, bool, module->bound);
    FOR_EACH_INSTRUCTION (next, draft) {
        if (!is_printf(module, next))
            continue;
        const struct printf_call call = printf_call_read(draft->arena, draft->test, next);
        const struct instruction *array = literal_array(module, next->operands[PRINTF_FORMAT]);
        if (call.problem || is_done[array->id] || !*call.format)
            continue;
        is_done[array->id] = true;
        shorten_format(draft, array, &call);
    }
}
