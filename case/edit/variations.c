#include "case/edit/variations.h"

#include "case/edit/draft.h"
#include "case/grammar/grammar.h"

static bool is_sibling(const struct grammar_entry *a, const struct grammar_entry *b)
{
    // Only "OpF..." takes floats. The validator would say so too, at a cost.
    return a->class == b->class && a->shape == b->shape &&
           (a->name[2] == 'F') == (b->name[2] == 'F');
}

// An operation becomes one of the nearest that take the same kinds of operands.
static void swap_operations(struct draft *draft)
{
    enum { SIBLINGS = 3, FARTHEST = 12 };
    FOR_EACH_INSTRUCTION (next, draft) {
        const bool is_std =
            next->op == SpvOpExtInst && !is_debug_instruction(&draft->test->module, next);
        const struct grammar_table *table = is_std ? &grammar_opencl_std : &grammar_instructions;
        const SpvOp op = instruction_operation(next).op;
        const struct grammar_entry *own = grammar_find(table, is_std ? next->operands[1] : op);
        // What comes before OpVariable declares things.
        if (!own || !next->type || (!is_std && op <= SpvOpVariable))
            continue;
        uint32_t siblings = 0;
        for (uint32_t step = 2; step < 2 * FARTHEST && siblings < SIBLINGS; step++) {
            const struct grammar_entry *other =
                grammar_find(table, step % 2 ? own->value + step / 2 : own->value - step / 2);
            if (!other || !is_sibling(own, other))
                continue;
            siblings++;
            if (!draft_takes(draft))
                continue;
            struct instruction *edited = draft_edit(draft, next);
            if (is_std || next->op == SpvOpSpecConstantOp)
                edited->operands[is_std] = other->value;
            else
                edited->op = (SpvOp)other->value;
        }
    }
}

const struct variation variations[] = {
    {swap_operations, true},
    {simplify_calls, true},
    {defer_spec_operations, true},
    {drop_annotations, true},
    {drop_optional_operands, true},
    {simplify_constants, true},
    {inline_calls, true},
    {promote_variables, true},
    {forward_stores, true},
    {fold_extracts, true},
    {merge_chains, true},
    {unwrap_by_value, true},
    {change_scalar_types, true},
    {unwrap_types, true},
    {drop_members, true},
    {drop_parameters, true},
    {run_one_item, true},
    {shrink_work, true},
    {merge_programs, true},
    {drop_steps, true},
    {open_loops, true},
    {cut_edges, true},
    {bypass_instructions, false},
    {null_constants, false},
    {replace_operands, false},
    {drop_instructions, false},
    {drop_kernels, false},
    {0},
};

struct places variation_places(struct arena *arena, const struct variation *variation,
                               const struct test_case *test)
{
    struct draft draft = draft_new(arena, test, 0, 0);
    variation->pass(&draft);
    return draft.trail->places;
}

struct test_case *variation_apply(struct arena *arena, const struct variation *variation,
                                  const struct test_case *test, size_t site)
{
    struct draft draft = draft_new(arena, test, site, site + 1);
    variation->pass(&draft);
    return draft_finish(&draft);
}
