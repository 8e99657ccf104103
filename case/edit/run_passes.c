// Passes that use the values of the reference's run. They leave every value as it was, so the case
// stays defined, and a failure that needs one exact value keeps it.
#include "case/edit/draft.h"

enum { MOST_FOLDED_LEAVES = 16 };

// NULL for a pointer, and for what the run never read.
static const uint8_t *value_of(const struct draft *draft, const struct instruction *instruction)
{
    const struct type *type = draft->test->types[instruction->type];
    return draft->values && type && type->has_layout && !type_holds(type, TYPE_POINTER)
               ? draft->values[instruction->id]
               : NULL;
}

static bool is_free_to_go(const struct draft *draft, const struct instruction *instruction)
{
    return value_of(draft, instruction) && !draft_steers_loop(draft, instruction);
}

static void fold(struct draft *draft, const struct instruction *instruction)
{
    draft_replace(
        draft, instruction->id,
        draft_value(draft, draft->test->types[instruction->type], value_of(draft, instruction)));
    // A parameter is drop_parameters()'s to remove.
    draft_edit(draft, instruction)->removed = instruction->op != SpvOpFunctionParameter;
}

// A value becomes a constant, and all that led to it goes.
void fold_values(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        const bool is_computed = draft_block(draft, next) || next->op == SpvOpFunctionParameter;
        if (is_computed && is_free_to_go(draft, next) &&
            draft->test->types[next->type]->leaves <= MOST_FOLDED_LEAVES && draft_takes(draft))
            fold(draft, next);
    }
}

// An operation among the constants becomes its result.
void fold_spec_operations(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct type *type = draft->test->types[next->type];
        if (next->op != SpvOpSpecConstantOp || !value_of(draft, next) || type_is_composite(type) ||
            !draft_takes(draft))
            continue;
        const uint64_t bits = load_little_endian(value_of(draft, next), type->size);
        struct instruction *constant = draft_edit(draft, next);
        constant->count = 0;
        constant->op = type->kind != TYPE_BOOL ? SpvOpConstant
                       : bits                  ? SpvOpConstantTrue
                                               : SpvOpConstantFalse;
        if (type->kind != TYPE_BOOL)
            draft_set_literal(draft, constant, type->bits, bits);
    }
}

bool reads_built_in(const struct module *module, const struct instruction *instruction)
{
    uint32_t base = 0;
    uint32_t first = 0;
    while (instruction->op == SpvOpLoad || instruction_indices(instruction, &base, &first))
        instruction = module_definition(
            module, instruction->operands[instruction->op == SpvOpLoad ? 0 : base]);
    return module_decoration(module, instruction->id, SpvDecorationBuiltIn) != NULL;
}

// Only the work-item whose values are known runs, with its ids as constants. That is the one with
// the wrong value, or else the last, which after shrink_work() is the first that fails.
void run_known_item(struct draft *draft)
{
    bool has_several = false;
    for (size_t s = 0; s < draft->launch.steps.count; s++)
        has_several |= draft->launch.steps.items[s].kind == STEP_RUN &&
                       step_work_items(&draft->launch.steps.items[s]) > 1;
    if (!has_several || !draft->values || !draft_takes(draft))
        return;
    FOR_EACH_INSTRUCTION (next, draft)
        if (draft_block(draft, next) && value_of(draft, next) &&
            !type_is_composite(draft->test->types[next->type]) &&
            reads_built_in(&draft->test->module, next))
            fold(draft, next);
    draft->then = run_one_item;
}

static bool have_same_value(const struct draft *draft, const struct instruction *a,
                            const struct instruction *b)
{
    return a->type == b->type && value_of(draft, b) &&
           memcmp(value_of(draft, a), value_of(draft, b), draft->test->types[a->type]->size) == 0;
}

// A value that has only been moved about gives way to the nearest earlier copy of it.
void reuse_equal_values(struct draft *draft)
{
    const size_t farthest = 200; // instructions; keeps the pass linear
    FOR_EACH_INSTRUCTION (next, draft) {
        if (!draft_block(draft, next) || !is_free_to_go(draft, next))
            continue;
        const size_t position = draft_position(draft, next);
        const size_t first =
            MAX(draft_block(draft, next)->function + 1, position - MIN(position, farthest));
        for (size_t earlier = position; earlier-- > first;) {
            if (!have_same_value(draft, next, draft_original(draft, earlier)) ||
                !flow_is_available(&draft->flow, earlier, position))
                continue;
            if (draft_takes(draft))
                draft_replace(draft, next->id, draft_original(draft, earlier)->id);
            break;
        }
    }
}

// Where a value must not be a constant, an argument is its plainest source. Narrow ones and vectors
// are left out: passing those has bugs of its own.
void pass_as_arguments(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (entry, draft) {
        if (entry->op != SpvOpEntryPoint)
            continue;
        const struct instruction *kernel =
            module_definition(&draft->test->module, entry->operands[1]);
        struct instruction *signature = NULL;
        for (const struct instruction *next = kernel; next->op != SpvOpFunctionEnd; next++) {
            const struct type *type = draft->test->types[next->type];
            if (!draft_block(draft, next) || !is_free_to_go(draft, next) ||
                type_is_composite(type) || type->bits < 32 || !draft_takes(draft))
                continue;
            signature = signature ? signature : draft_own_signature(draft, kernel);
            const struct argument argument = {
                .kind = ARGUMENT_VALUE,
                .value = tree_from_bytes(draft->arena, type, value_of(draft, next))};
            draft_replace(draft, next->id,
                          draft_add_parameter(draft, kernel, signature, next->type, argument));
        }
    }
}
