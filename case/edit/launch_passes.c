// Passes over kernels, steps and arguments.
#include "case/edit/draft.h"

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
    size_t counts[STEP_RUN + 1] = {[STEP_SET] = 1, [STEP_REFUSED_SET] = 1};
    for (size_t s = 0; s < draft->launch.steps.count; s++)
        counts[draft->launch.steps.items[s].kind]++;
    for (size_t s = draft->launch.steps.count; s-- > 0;) {
        struct step *step = &draft->launch.steps.items[s];
        if (step->kind == STEP_BUILD && *step->options && draft_takes(draft))
            step->options = "";
        if (step->compiles_kernels && counts[STEP_RUN] > 0 && draft_takes(draft))
            step->compiles_kernels = false;
        if (counts[step->kind] > 1 && draft_takes(draft))
            REMOVE_AT(draft->launch.steps, s);
    }
}

static void drop_parameter(struct draft *draft, const struct instruction *function,
                           struct instruction *signature, uint32_t position)
{
    draft_edit(draft, function_parameter(function, position))->removed = true;
    instruction_remove_operand(signature, position + 1);
    FOR_EACH_INSTRUCTION (call, draft)
        if (call->op == SpvOpFunctionCall && call->operands[0] == function->id)
            instruction_remove_operand(draft_edit(draft, call), position + 1);
    for (size_t s = 0; s < draft->launch.steps.count; s++)
        if (draft_runs(draft, s, function))
            drop_argument(&draft->launch.steps.items[s], position);
}

void drop_parameters(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (function, draft) {
        if (function->op != SpvOpFunction || module_is_imported(&draft->test->module, function->id))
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

// Offers ever larger cuts, down to 1. The last sites are tried first, so this is a binary search.
size_t draft_shrunk(struct draft *draft, size_t count)
{
    size_t result = count;
    for (size_t cut = 1; cut <= count / 2 && cut < count - 1; cut *= 2)
        if (draft_takes(draft))
            result = count - cut;
    return count > 1 && draft_takes(draft) ? 1 : result;
}

void shrink_buffers(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        for (size_t a = 0; a < run->arguments.count; a++) {
            struct argument *buffer = &run->arguments.items[a];
            if (buffer->kind == ARGUMENT_VALUE)
                continue;
            buffer->count = draft_shrunk(draft, buffer->count);
            buffer->value.children.count = MIN(buffer->value.children.count, buffer->count);
        }
    }
}

static bool is_zero(const struct tree *tree)
{
    for (size_t i = 0; i < tree->children.count; i++)
        if (!is_zero(&tree->children.items[i]))
            return false;
    return tree->bits == 0;
}

static void make_zero(struct tree *tree)
{
    tree->bits = 0;
    for (size_t i = 0; i < tree->children.count; i++)
        make_zero(&tree->children.items[i]);
}

// A buffer repeats a shorter pattern, at best a single zero.
void simplify_contents(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        for (size_t a = 0; a < run->arguments.count; a++) {
            struct tree *pattern = &run->arguments.items[a].value;
            if (run->arguments.items[a].kind != ARGUMENT_BUFFER)
                continue;
            pattern->children.count = draft_shrunk(draft, pattern->children.count);
            if (!is_zero(pattern) && draft_takes(draft)) {
                pattern->children.count = 1;
                make_zero(pattern);
            }
        }
    }
}
