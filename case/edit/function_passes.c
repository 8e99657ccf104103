// Passes over whole functions and their calls.
#include "case/edit/draft.h"

void drop_functions(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (function, draft)
        if (function->op == SpvOpFunction && draft->is_unused[function->id] && draft_takes(draft))
            draft_remove_function(draft, function);
}

static bool *find_kernels(struct draft *draft)
{
    bool *is_kernel = NEW(draft->arena, bool, draft->test->module.bound);
    FOR_EACH_INSTRUCTION (entry, draft)
        if (entry->op == SpvOpEntryPoint)
            is_kernel[entry->operands[1]] = true;
    return is_kernel;
}

static void empty_function(struct draft *draft, const struct block *entry)
{
    for (size_t i = entry->first + 1; i < entry->terminator; i++)
        draft->module.code.items[i].removed = true;
    draft_return(draft, entry);
}

// A kernel is left to the finer passes, since little can fail without it.
void empty_functions(struct draft *draft)
{
    const bool *is_kernel = find_kernels(draft);
    FOR_EACH_BLOCK (block, draft->flow.blocks) {
        const bool is_empty = block->terminator == block->first + 1 && !block->successors.count;
        if (block != block->entry || is_empty ||
            is_kernel[draft_original(draft, block->function)->id] || !draft_takes(draft))
            continue;
        empty_function(draft, block);
    }
}

// For a failure among the types and constants: all code goes, and what it used stays.
void keep_only_declarations(struct draft *draft)
{
    if (draft->flow.blocks.count == 0 || !draft_takes(draft))
        return;
    bool *is_kept = NEW(draft->arena, bool, draft->test->module.bound);
    for (const struct instruction *next = draft_original(draft, 0); next->op != SpvOpFunction;
         next++)
        is_kept[next->id] = next->type != 0;
    draft->is_unused = is_kept;
    FOR_EACH_BLOCK (block, draft->flow.blocks)
        if (block == block->entry)
            empty_function(draft, block);
}

// Until a function has one call left, and can be inlined.
void drop_calls(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (call, draft)
        if (call->op == SpvOpFunctionCall && !draft_steers_loop(draft, call) && draft_takes(draft))
            draft_edit(draft, call)->removed = true;
    draft->keeps_unused = true;
}

static void drop_result(struct draft *draft, const struct instruction *function, uint32_t void_type)
{
    draft_edit(draft, function)->type = void_type;
    draft_own_signature(draft, function)->operands[0] = void_type;
    for (const struct instruction *next = function; next->op != SpvOpFunctionEnd; next++)
        if (next->op == SpvOpReturnValue)
            *draft_edit(draft, next) = draft_instruction(draft, SpvOpReturn, NULL, 0);
    FOR_EACH_INSTRUCTION (call, draft)
        if (call->op == SpvOpFunctionCall && call->operands[0] == function->id)
            draft_edit(draft, call)->type = void_type;
    // Zext and Sext describe the result.
    for (const struct decoration *d = draft->test->module.decorations[function->id]; d; d = d->next)
        draft_edit(draft, d->source)->removed |= d->kind == SpvDecorationFuncParamAttr;
}

void drop_results(struct draft *draft)
{
    const struct module *module = &draft->test->module;
    bool *is_result_used = NEW(draft->arena, bool, module->bound);
    uint32_t void_type = 0;
    FOR_EACH_INSTRUCTION (next, draft) {
        if (next->op == SpvOpTypeVoid)
            void_type = next->id;
        if (next->op == SpvOpFunctionCall && draft->uses[next->id])
            is_result_used[next->operands[0]] = true;
    }
    FOR_EACH_INSTRUCTION (function, draft)
        if (function->op == SpvOpFunction && void_type && function->type != void_type &&
            !is_result_used[function->id] && !module_is_imported(module, function->id) &&
            draft_takes(draft))
            drop_result(draft, function, void_type);
    draft->keeps_unused = true;
}

// A function with one call moves to its caller, so no id needs a copy.
struct inlining {
    struct draft *draft;
    bool *is_inlined;      // by function
    uint32_t *last_labels; // by label: the last of the blocks that calls split it into
    struct module result;  // its code
    size_t variables_end;  // in the function being written
};

static void emit(struct inlining *inlining, struct instruction instruction)
{
    APPEND(inlining->draft->arena, inlining->result.code, instruction);
}

static void emit_variable(struct inlining *inlining, struct instruction variable)
{
    emit(inlining, variable);
    struct instruction *place = &inlining->result.code.items[inlining->variables_end++];
    memmove(place + 1, place,
            (inlining->result.code.count - inlining->variables_end) * sizeof *place);
    *place = variable;
}

// A callee's returns go to the label `after`, where `result` collects their values.
static void emit_body(struct inlining *inlining, const struct instruction *entry, uint32_t after,
                      struct instruction *result);

static uint32_t emit_call(struct inlining *inlining, const struct instruction *call)
{
    struct draft *draft = inlining->draft;
    const struct instruction *callee = module_definition(&draft->test->module, call->operands[0]);
    for (uint32_t a = 1; a < call->count; a++)
        draft_replace(draft, function_parameter(callee, a - 1)->id, call->operands[a]);
    const struct instruction *entry = callee;
    while (entry->op != SpvOpLabel)
        entry++;
    const uint32_t after = draft->module.bound++;
    struct instruction result = {.op = SpvOpPhi, .type = call->type, .id = call->id};
    emit(inlining, draft_instruction(draft, SpvOpBranch, &entry->id, 1));
    emit_body(inlining, entry, after, &result);
    emit(inlining, (struct instruction){.op = SpvOpLabel, .id = after});
    if (result.count)
        emit(inlining, result);
    return after;
}

static void emit_body(struct inlining *inlining, const struct instruction *entry, uint32_t after,
                      struct instruction *result)
{
    struct draft *draft = inlining->draft;
    uint32_t label = 0;
    for (const struct instruction *next = entry; next->op != SpvOpFunctionEnd; next++) {
        if (next->op == SpvOpLabel)
            inlining->last_labels[next->id] = label = next->id;
        if (next->op == SpvOpFunctionCall && inlining->is_inlined[next->operands[0]]) {
            inlining->last_labels[label] = emit_call(inlining, next);
        } else if (next->op == SpvOpVariable) {
            emit_variable(inlining, *draft_edit(draft, next));
        } else if (after && (next->op == SpvOpReturn || next->op == SpvOpReturnValue)) {
            emit(inlining, draft_instruction(draft, SpvOpBranch, &after, 1));
            if (next->op == SpvOpReturnValue) {
                instruction_add_id(draft->arena, result, next->operands[0]);
                instruction_add_id(draft->arena, result, label);
            }
        } else {
            emit(inlining, *draft_edit(draft, next));
        }
    }
}

static void choose_callees(struct inlining *inlining)
{
    struct draft *draft = inlining->draft;
    const struct module *module = &draft->test->module;
    const size_t most_at_once = 1000; // bounds the recursion
    size_t taken = 0;
    FOR_EACH_INSTRUCTION (call, draft)
        if (call->op == SpvOpFunctionCall && draft->uses[call->operands[0]] == 1 &&
            !module_is_imported(module, call->operands[0]) && draft_takes(draft))
            inlining->is_inlined[call->operands[0]] = taken++ < most_at_once;
}

void inline_calls(struct draft *draft)
{
    const uint32_t bound = draft->test->module.bound;
    struct inlining inlining = {.draft = draft,
                                .is_inlined = NEW(draft->arena, bool, bound),
                                .last_labels = NEW(draft->arena, uint32_t, bound)};
    choose_callees(&inlining);
    bool is_skipped = false;
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct block *block = draft_block(draft, next);
        if (next->op == SpvOpFunction)
            is_skipped = inlining.is_inlined[next->id];
        if (!is_skipped && !block) {
            emit(&inlining, *draft_edit(draft, next));
        } else if (!is_skipped && next->id == block->entry->label) {
            inlining.variables_end = inlining.result.code.count + 1;
            emit_body(&inlining, next, 0, NULL);
        }
    }
    draft->module.code = inlining.result.code;
    for (size_t i = 0; i < draft->module.code.count; i++) {
        struct instruction *phi = &draft->module.code.items[i];
        for (uint32_t o = 1; phi->op == SpvOpPhi && o < phi->count; o += 2)
            phi->operands[o] = inlining.last_labels[phi->operands[o]];
    }
    draft->keeps_unused = true;
    draft->then = merge_blocks;
}

// Puts a copy of a function before it, and returns the copy's id.
static uint32_t copy_function(struct draft *draft, const struct instruction *function)
{
    uint32_t *copies = NEW(draft->arena, uint32_t, draft->test->module.bound);
    const struct instruction *end = function;
    do
        copies[end->id] = end->id ? draft->module.bound++ : 0;
    while (end++->op != SpvOpFunctionEnd);
    for (const struct instruction *next = function; next < end; next++) {
        struct instruction copy = instruction_copy(draft->arena, next);
        copy.id = copies[next->id];
        for (uint32_t o = 0; o < copy.count; o++)
            if (copy.is_id[o] && copies[copy.operands[o]])
                copy.operands[o] = copies[copy.operands[o]];
        APPEND(draft->arena, draft->insertions,
               (struct insertion){draft_position(draft, function), copy});
    }
    return copies[function->id];
}

// A short function with several calls gets a copy for each, and those are inlined.
void copy_callees(struct draft *draft)
{
    const size_t most_instructions = 80; // in all its copies
    FOR_EACH_INSTRUCTION (function, draft) {
        if (function->op != SpvOpFunction || draft->uses[function->id] < 2 ||
            module_is_imported(&draft->test->module, function->id))
            continue;
        size_t size = 0;
        while (function[size].op != SpvOpFunctionEnd)
            size++;
        if (size * draft->uses[function->id] > most_instructions || !draft_takes(draft))
            continue;
        FOR_EACH_INSTRUCTION (call, draft)
            if (call->op == SpvOpFunctionCall && call->operands[0] == function->id)
                draft_edit(draft, call)->operands[0] = copy_function(draft, function);
        draft->then = inline_calls;
    }
}
