#include "case/edit/variations.h"

#include "case/collectives.h"
#include "case/edit/draft.h"
#include "case/grammar/grammar.h"
#include "case/tags/sites.h"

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

// Another rounding mode, or a scan for a reduction and the like.
static void change_modes(struct draft *draft)
{
    enum { ROUNDING_MODES = 4, GROUP_OPERATIONS = 3 };
    FOR_EACH_INSTRUCTION (next, draft) {
        const bool is_decoration =
            next->op == SpvOpDecorate && next->operands[1] == SpvDecorationFPRoundingMode;
        const uint32_t operand = is_decoration            ? 2
                                 : is_reduction(next->op) ? 1
                                                          : rounding_operand(next);
        const uint32_t modes = is_reduction(next->op) ? GROUP_OPERATIONS : ROUNDING_MODES;
        for (uint32_t mode = modes; operand && mode-- > 0;)
            if (mode != next->operands[operand] && draft_takes(draft))
                draft_edit(draft, next)->operands[operand] = mode;
    }
}

// A switch goes to one of its targets, and OpUnreachable returns.
static void simplify_terminators(struct draft *draft)
{
    FOR_EACH_BLOCK (block, draft->flow.blocks) {
        const struct instruction *end = draft->trail->at = draft_original(draft, block->terminator);
        if (end->op == SpvOpUnreachable && draft_takes(draft))
            draft_return(draft, block);
        // The one nearest to an exit is tried first.
        for (size_t s = end->op == SpvOpSwitch ? block->successors.count : 0; s-- > 0;)
            if (draft_takes(draft))
                draft_branch(draft, block, block->successors.items[s]);
    }
}

// frexp and the like give a second result through a pointer. Both results become stand-ins, since
// with no store at all the second would no longer be compared.
static void drop_double_results(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        if (next->op != SpvOpExtInst || next->count < 4 || !next->is_id[next->count - 1] ||
            is_debug_instruction(&draft->test->module, next))
            continue;
        const uint32_t pointer = next->operands[next->count - 1];
        const struct type *type = case_type_of(draft->test, pointer);
        if (!type || type->kind != TYPE_POINTER ||
            case_type_of(draft->test, next->operands[2]) != draft->test->types[next->type] ||
            !draft_takes(draft))
            continue;
        draft_replace(draft, next->id, next->operands[2]);
        const uint32_t operands[] = {pointer, draft_constant(draft, type->element, false)};
        *draft_edit(draft, next) = draft_instruction(draft, SpvOpStore, operands, 2);
    }
}

static bool uses_local_memory(const struct draft *draft, const struct instruction *instruction)
{
    for (uint32_t o = 0; o < instruction->count; o++) {
        const struct type *type =
            instruction->is_id[o] ? case_type_of(draft->test, instruction->operands[o]) : NULL;
        if (type && type->kind == TYPE_POINTER && type->storage == SpvStorageClassWorkgroup)
            return instruction->op != SpvOpFunctionCall && instruction->op != SpvOpEntryPoint &&
                   !is_annotation(instruction->op) &&
                   !(instruction->type &&
                     draft->test->types[instruction->type]->kind == TYPE_POINTER);
    }
    return false;
}

// Without its barriers a kernel would race. So local memory goes with them, and if that is not
// enough, all work-items but one.
static void drop_barriers(struct draft *draft)
{
    const struct instruction *barrier = NULL;
    FOR_EACH_INSTRUCTION (next, draft)
        barrier = next->op == SpvOpControlBarrier ? next : barrier;
    if (!barrier)
        return;
    draft->trail->at = barrier;
    const bool leaves_one_item = draft_takes(draft);
    if (!draft_takes(draft) && !leaves_one_item)
        return;
    FOR_EACH_INSTRUCTION (next, draft)
        draft_edit(draft, next)->removed = next->op == SpvOpControlBarrier ||
                                           is_group_copy(next->op) ||
                                           uses_local_memory(draft, next);
    draft->then = leaves_one_item ? run_one_item : NULL;
}

const struct variation variations[] = {
    {change_modes, true},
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
    {pass_pointers_directly, true},
    {simplify_pointers, true},
    {change_scalar_types, true},
    {unwrap_types, true},
    {drop_members, true},
    {drop_parameters, true},
    {drop_offsets, true},
    {shrink_offsets, true},
    {drop_partial_groups, true},
    {run_one_item, true},
    {shrink_work, true},
    {merge_programs, true},
    {drop_steps, true},
    {open_loops, true},
    {cut_edges, true},
    {simplify_terminators, true},
    {drop_double_results, false},
    {bypass_instructions, false},
    {null_constants, false},
    {replace_operands, false},
    {drop_instructions, false},
    {drop_barriers, false},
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
