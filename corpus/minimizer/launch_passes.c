// Passes over kernels, steps and arguments.
#include "corpus/minimizer/draft.h"

void drop_kernels(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (entry, draft) {
        if (entry->op != SpvOpEntryPoint || !draft_takes(draft))
            continue;
        draft_edit(draft, entry)->removed = true;
        for (size_t s = draft->launch.steps.count; s-- > 0;) {
            const struct step *step = &draft->launch.steps.items[s];
            if (step->kind == STEP_RUN && same_string(step->kernel, instruction_string(entry, 2)))
                REMOVE_AT(draft->launch.steps, s);
        }
    }
}

void drop_steps(struct draft *draft)
{
    // The last build and the last run are needed anyway, unless an earlier one can serve.
    size_t counts[STEP_RUN + 1] = {[STEP_SET] = 1};
    for (size_t s = 0; s < draft->launch.steps.count; s++)
        counts[draft->launch.steps.items[s].kind]++;
    for (size_t s = draft->launch.steps.count; s-- > 0;) {
        struct step *step = &draft->launch.steps.items[s];
        if (step->kind == STEP_BUILD && *step->options && draft_takes(draft))
            step->options = "";
        if (counts[step->kind] > 1 && draft_takes(draft))
            REMOVE_AT(draft->launch.steps, s);
    }
}

static void drop_parameter(struct draft *draft, const struct instruction *function,
                           struct instruction *signature, uint32_t position)
{
    const struct module *module = &draft->test->module;
    draft_edit(draft, function_parameter(function, position))->removed = true;
    instruction_remove_operand(signature, position + 1);
    FOR_EACH_INSTRUCTION (call, draft)
        if (call->op == SpvOpFunctionCall && call->operands[0] == function->id)
            instruction_remove_operand(draft_edit(draft, call), position + 1);
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        if (run->kind == STEP_RUN && module_kernel(module, run->kernel) == function)
            REMOVE_AT(run->arguments, position);
    }
}

void drop_parameters(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (function, draft) {
        if (function->op != SpvOpFunction)
            continue;
        struct instruction *signature = NULL;
        for (uint32_t p = (uint32_t)function_parameter_count(function); p-- > 0;) {
            if (draft->uses[function_parameter(function, p)->id] || !draft_takes(draft))
                continue;
            if (!signature)
                signature = draft_own_signature(draft, function);
            drop_parameter(draft, function, signature, p);
        }
    }
}

void shrink_buffers(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        for (size_t a = 0; a < run->arguments.count; a++) {
            struct argument *buffer = &run->arguments.items[a];
            // The last sites are tried first.
            const size_t counts[] = {buffer->count - 1, buffer->count / 2, 1};
            const bool can_shrink = buffer->count > 1;
            for (size_t c = 0; c < COUNT_OF(counts) && can_shrink; c++) {
                if (!draft_takes(draft))
                    continue;
                buffer->count = counts[c];
                buffer->value.children.count = MIN(buffer->value.children.count, buffer->count);
            }
        }
    }
}
