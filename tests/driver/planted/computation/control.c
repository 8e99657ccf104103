// Faults in phis, loops, switches and inlining.
#include "tests/driver/planted/computation/computation.h"

enum { SIMD_WIDTH = 8, UNROLL_FACTOR = 4 };

struct phis {
    const struct instruction *first, *end;
};

static struct phis phis_of(const struct machine *machine, const struct block *block)
{
    struct phis phis = {.first = module_definition(&machine->test->module, block->label) + 1};
    phis.end = phis.first;
    while (phis.end->op == SpvOpPhi)
        phis.end++;
    return phis;
}

static const struct instruction *incoming(const struct machine *machine,
                                          const struct instruction *phi, const struct block *from)
{
    uint32_t pair = 0;
    while (phi->operands[pair + 1] != from->label)
        pair += 2;
    return operand_definition(machine, phi, pair);
}

static bool is_back_edge(const struct block *from, const struct block *to)
{
    return to->loop == to && block_is_in_loop(from, to);
}

static bool jump_to(struct machine *machine, const struct instruction *branch, uint32_t label)
{
    return run_instead(machine, branch, SpvOpBranch, label, 0);
}

static bool copy_phis_in_turn(struct machine *machine, const struct instruction *branch)
{
    if (!is_branch(branch))
        return false;
    const struct block *from = current_block(machine);
    run_soundly(machine, branch);
    const struct phis phis = phis_of(machine, current_block(machine));
    for (const struct instruction *phi = phis.first; phi < phis.end; phi++) {
        const struct instruction *source = incoming(machine, phi, from);
        if (source >= phis.first && source < phi)
            value_put(machine, value_of(machine, phi->id), 0, value_of(machine, source->id));
    }
    return true;
}

static bool copy_before_exit(struct machine *machine, const struct instruction *branch)
{
    if (branch->op != SpvOpBranchConditional)
        return false;
    const struct block *latch = current_block(machine);
    const struct block *header = latch->loop;
    if (!header || !blocks_hold(&latch->successors, header) ||
        block_is_in_loop(branch_target(machine, branch), header))
        return false;
    const struct phis phis = phis_of(machine, header);
    for (const struct instruction *phi = phis.first; phi < phis.end; phi++)
        save_in_memo(machine, phi->id, value_of(machine, incoming(machine, phi, latch)->id));
    for (const struct instruction *phi = phis.first; phi < phis.end; phi++)
        restore_from_memo(machine, phi->id);
    return false;
}

// Takes a back edge on which the last of several phis keeps its value.
static bool skip_last_phi(struct machine *machine, const struct instruction *branch,
                          const struct block *header)
{
    const struct phis phis = phis_of(machine, header);
    if (phis.end - phis.first < 2)
        return false;
    const uint32_t last = phis.end[-1].id;
    save_in_memo(machine, last, value_of(machine, last));
    run_soundly(machine, branch);
    restore_from_memo(machine, last);
    return true;
}

static bool merge_latches(struct machine *machine, const struct instruction *branch)
{
    if (!is_branch(branch))
        return false;
    const struct block *latch = current_block(machine);
    const struct block *header = branch_target(machine, branch);
    for (size_t p = 0; is_back_edge(latch, header) && p < header->predecessors.count; p++) {
        const struct block *other = header->predecessors.items[p];
        if (other->first > latch->first && is_back_edge(other, header))
            return skip_last_phi(machine, branch, header);
    }
    return false;
}

static bool unroll_with_stale_phi(struct machine *machine, const struct instruction *branch)
{
    if (!is_branch(branch))
        return false;
    const struct block *header = branch_target(machine, branch);
    const struct instruction *merge = instruction_at(machine, header->terminator - 1);
    if (merge->op != SpvOpLoopMerge || !(merge->operands[2] & SpvLoopControlUnrollMask))
        return false;
    uint64_t *rounds = &memo_of(machine, header->label)->count;
    *rounds = is_back_edge(current_block(machine), header) ? *rounds + 1 : 0;
    return *rounds == UNROLL_FACTOR && skip_last_phi(machine, branch, header);
}

static bool leave_two_loops(struct machine *machine, const struct instruction *branch)
{
    if (!is_branch(branch))
        return false;
    const struct block *inner = current_block(machine)->loop;
    const struct block *target = branch_target(machine, branch);
    if (!inner || !inner->outer || block_is_in_loop(target, inner->outer))
        return false;
    run_soundly(machine, branch);
    const struct phis phis = phis_of(machine, target);
    for (const struct instruction *phi = phis.first; phi < phis.end; phi++)
        if (type_lane(result_type(machine, phi))->kind != TYPE_POINTER)
            zero_last_leaf(value_of(machine, phi->id));
    return true;
}

static bool joins_constants(const struct machine *machine, const struct instruction *phi)
{
    for (uint32_t pair = 0; pair < phi->count; pair += 2)
        if (!has_constant_operand(machine, phi, pair))
            return false;
    return true;
}

static bool take_phi_as_uniform(struct machine *machine, const struct instruction *branch)
{
    if (!is_branch(branch) || machine->item->frames.count > 1)
        return false;
    run_soundly(machine, branch);
    const struct block *join = current_block(machine);
    const struct phis phis = phis_of(machine, join);
    for (const struct instruction *phi = phis.first; !join->loop && phi < phis.end; phi++) {
        struct memo *memo = memo_of(machine, phi->id);
        if (!joins_constants(machine, phi))
            continue;
        if (memo->owner == row_of_items(machine, SIMD_WIDTH))
            restore_from_memo(machine, phi->id);
        else
            save_in_memo(machine, phi->id, value_of(machine, phi->id));
        memo->owner = row_of_items(machine, SIMD_WIDTH);
    }
    return true;
}

static uint64_t selector_of(struct machine *machine, const struct instruction *branch)
{
    return machine_decide_operand(machine, branch, 0, "the selector");
}

static bool switch_on_low_word(struct machine *machine, const struct instruction *branch)
{
    if (branch->op != SpvOpSwitch || operand_width(machine, branch, 0) != 64)
        return false;
    for (size_t c = 0; c < case_count(machine, branch); c++)
        if ((uint32_t)case_at(machine, branch, c).literal == (uint32_t)selector_of(machine, branch))
            return jump_to(machine, branch, case_at(machine, branch, c).label);
    return false;
}

static bool extend_selector_only(struct machine *machine, const struct instruction *branch)
{
    if (branch->op != SpvOpSwitch)
        return false;
    const uint32_t width = operand_width(machine, branch, 0);
    return width < 32 && sign_extend(selector_of(machine, branch), width) < 0 &&
           jump_to(machine, branch, branch->operands[1]);
}

static struct switch_case greatest_case(struct machine *machine, const struct instruction *branch)
{
    struct switch_case greatest = case_at(machine, branch, 0);
    for (size_t c = 1; c < case_count(machine, branch); c++)
        if (case_at(machine, branch, c).literal > greatest.literal)
            greatest = case_at(machine, branch, c);
    return greatest;
}

static bool overrun_jump_table(struct machine *machine, const struct instruction *branch)
{
    if (branch->op != SpvOpSwitch || case_count(machine, branch) < 3)
        return false;
    const struct switch_case greatest = greatest_case(machine, branch);
    return selector_of(machine, branch) - 1 == greatest.literal &&
           jump_to(machine, branch, greatest.label);
}

static bool replace_unreachable_default(struct machine *machine, const struct instruction *branch)
{
    if (branch->op != SpvOpSwitch || case_count(machine, branch) < 2)
        return false;
    const struct block *otherwise = machine_flow(machine)->by_label[branch->operands[1]];
    return instruction_at(machine, otherwise->terminator)->op == SpvOpUnreachable &&
           selector_of(machine, branch) == greatest_case(machine, branch).literal &&
           jump_to(machine, branch, case_at(machine, branch, 0).label);
}

static bool has_later_return(const struct instruction *instruction)
{
    while ((++instruction)->op != SpvOpFunctionEnd)
        if (instruction->op == SpvOpReturnValue)
            return true;
    return false;
}

static bool lose_return_from_loop(struct machine *machine, const struct instruction *exit)
{
    if (exit->op != SpvOpReturnValue || !has_later_return(exit))
        return false;
    const struct block *before = current_block(machine)->dominator;
    if (!before || !before->loop || before->loop == before ||
        type_holds(machine_operand(machine, exit, 0)->type, TYPE_POINTER))
        return false;
    const uint32_t call = machine->item->frames.items[machine->item->frames.count - 1].call->id;
    run_soundly(machine, exit);
    zero_last_leaf(value_of(machine, call));
    return true;
}

static bool hoist_initialiser(struct machine *machine, const struct instruction *variable)
{
    const struct work_item *item = machine->item;
    if (variable->op != SpvOpVariable || variable->count < 2 || !item || item->frames.count < 2)
        return false;
    const struct instruction *call = item->frames.items[item->frames.count - 1].call;
    struct memo *memo = memo_of(machine, variable->id);
    const bool is_repeated = memo->owner == row_of_items(machine, 1) && memo->count == call->id &&
                             block_of(machine, call)->loop;
    memo->owner = row_of_items(machine, 1);
    memo->count = call->id;
    if (!is_repeated)
        return false;
    const struct object *old = &machine->objects.items[item->locals[variable->id].object];
    save_in_memo(machine, variable->id, &(struct value){old->type, old->bytes, old->tags});
    run_soundly(machine, variable);
    struct value memory = memory_at(machine, value_of(machine, variable->id), NULL);
    value_put(machine, &memory, 0, &memo->value);
    return true;
}

const struct fault_kind control_faults[] = {
    {"phis-in-turn", TRANSLATION, .miscompile = copy_phis_in_turn},
    {"phi-lost-copy", TRANSLATION, .miscompile = copy_before_exit},
    {"latches-merged", TRANSLATION, .miscompile = merge_latches},
    {"unroll-phi-stale", TRANSLATION, .miscompile = unroll_with_stale_phi},
    {"double-exit-phi", TRANSLATION, .miscompile = leave_two_loops},
    {"divergent-phi-uniform", TRANSLATION, .miscompile = take_phi_as_uniform},
    {"switch-low-word", TRANSLATION, .miscompile = switch_on_low_word},
    {"switch-narrow-signed", TRANSLATION, .miscompile = extend_selector_only},
    {"switch-table-overrun", TRANSLATION, .miscompile = overrun_jump_table},
    {"unreachable-default", TRANSLATION, .miscompile = replace_unreachable_default},
    {"inline-loop-return", TRANSLATION, .miscompile = lose_return_from_loop},
    {"inline-initialiser-once", TRANSLATION, .miscompile = hoist_initialiser},
    {0},
};
