// Passes over control flow. They keep the instructions that they leave unused, so that a candidate
// fails or not by the blocks that are left.
#include "case/edit/draft.h"

static bool is_return(const struct draft *draft, const struct block *block)
{
    const SpvOp op = draft_original(draft, block->terminator)->op;
    return op == SpvOpReturn || op == SpvOpReturnValue;
}

static void finish_with_merging(struct draft *draft)
{
    draft->keeps_unused = true;
    draft->then = merge_blocks;
}

// Every block of a function runs once. This keeps all instructions and no control flow, so it
// settles in one candidate whether the blocks matter.
void straighten_functions(struct draft *draft)
{
    const struct blocks *ranked = &draft->flow.ranked;
    bool is_taken = false;
    for (size_t r = 0; r < ranked->count; r++) {
        const struct block *block = ranked->items[r];
        const bool is_last = r + 1 == ranked->count || ranked->items[r + 1]->entry != block->entry;
        if (block == block->entry)
            is_taken = !is_last && draft_takes(draft);
        if (is_taken && !is_last)
            draft_branch(draft, block, ranked->items[r + 1]);
        else if (is_taken && !is_return(draft, block))
            draft_return(draft, block);
    }
    finish_with_merging(draft);
}

// The first block outside the loop on the shortest way to an exit, or NULL.
static const struct block *loop_exit(const struct block *header)
{
    const struct block *block = header->exit_distance == SIZE_MAX ? NULL : header;
    while (block && block_is_in_loop(block, header))
        block = block->successors.items[0];
    return block;
}

static void redirect(struct draft *draft, const struct block *from, const struct block *old,
                     const struct block *new)
{
    struct instruction *branch = &draft->module.code.items[from->terminator];
    bool has_other_target = false;
    for (uint32_t o = branch->op == SpvOpBranch ? 0 : 1; o < branch->count; o++) {
        if (branch->is_id[o] && branch->operands[o] == old->label)
            branch->operands[o] = new->label;
        has_other_target |= branch->is_id[o] && branch->operands[o] != new->label;
    }
    if (!has_other_target)
        draft_branch(draft, from, new);
    draft->has_new_edges = true;
}

// A loop's body runs at most once.
void open_loops(struct draft *draft)
{
    FOR_EACH_BLOCK (latch, draft->flow.ranked) {
        FOR_EACH_BLOCK (header, latch->successors) {
            if (!block_dominates(header, latch) || !draft_takes(draft))
                continue;
            const struct block *exit = loop_exit(header);
            if (exit)
                redirect(draft, latch, header, exit);
            else
                draft_return(draft, latch);
        }
    }
    finish_with_merging(draft);
}

static void cut_cases(struct instruction *branch, const struct block *target)
{
    const uint32_t first_case = 2;
    for (uint32_t o = branch->count; o-- > first_case;) {
        if (!branch->is_id[o] || branch->operands[o] != target->label)
            continue;
        // A case is one or two words of literal, and a label.
        do
            instruction_remove_operand(branch, o--);
        while (!branch->is_id[o]);
        o++;
    }
}

// A loop's own test is in its header or at its back edge. Its other exits are breaks.
static bool ends_loop(const struct draft *draft, const struct block *from, const struct block *to)
{
    return draft->steers_loop[from->terminator] && !block_is_in_loop(to, from->loop) &&
           (from == from->loop || blocks_hold(&from->successors, from->loop));
}

// A branch or a switch loses a target. If all are taken, the one nearest to an exit stays.
void cut_edges(struct draft *draft)
{
    FOR_EACH_BLOCK (block, draft->flow.ranked) {
        if (block->successors.count < 2) {
            const SpvOp op = draft_original(draft, block->terminator)->op;
            if (block->successors.count && op != SpvOpBranch && draft_takes(draft))
                draft_branch(draft, block, block->successors.items[0]);
            continue;
        }
        const struct block *kept = NULL;
        struct blocks cut = {0};
        for (size_t s = 0; s < block->successors.count; s++) {
            if (!ends_loop(draft, block, block->successors.items[s]) && draft_takes(draft))
                APPEND(draft->arena, cut, block->successors.items[s]);
            else if (!kept)
                kept = block->successors.items[s];
        }
        if (cut.count + 1 >= block->successors.count) {
            draft_branch(draft, block, kept ? kept : block->successors.items[0]);
            continue;
        }
        for (size_t c = 0; kept && c < cut.count; c++) {
            cut_cases(&draft->module.code.items[block->terminator], cut.items[c]);
            redirect(draft, block, cut.items[c], kept);
        }
    }
    finish_with_merging(draft);
}

void return_early(struct draft *draft)
{
    FOR_EACH_BLOCK (block, draft->flow.ranked)
        if (!is_return(draft, block) && draft_takes(draft))
            draft_return(draft, block);
    draft->keeps_unused = true;
}

void drop_unreachable_blocks(struct draft *draft)
{
    draft->has_new_edges =
        draft->flow.ranked.count < draft->flow.blocks.count && draft_takes(draft);
}

// Branches go past a block that only branches.
void skip_empty_blocks(struct draft *draft)
{
    FOR_EACH_BLOCK (block, draft->flow.ranked) {
        const struct instruction *branch = draft_original(draft, block->first + 1);
        if (block == block->entry || branch->op != SpvOpBranch ||
            branch->operands[0] == block->label || !draft_takes(draft))
            continue;
        FOR_EACH_BLOCK (source, block->predecessors)
            redirect(draft, source, block, block->successors.items[0]);
    }
}

static void absorb(struct draft *draft, const struct block *block, const struct block *source)
{
    draft_replace(draft, block->label, source->label);
    draft->module.code.items[source->terminator].removed = true;
    for (size_t i = block->first; i < block->end; i++) {
        const struct instruction *phi = draft_original(draft, i);
        if (phi->op == SpvOpPhi)
            draft_replace(draft, phi->id, phi->operands[0]);
    }
}

// A block joins the only one that leads to it, if that leads nowhere else.
void merge_blocks(struct draft *draft)
{
    struct module *module = &draft->module;
    bool *is_pinned =
        NEW(draft->arena, bool, module->bound); // by label: a merge instruction needs it
    FOR_EACH_INSTRUCTION (merge, draft) {
        if (!is_merge(merge->op))
            continue;
        is_pinned[merge->operands[0]] =
            is_pinned[merge->operands[merge->op == SpvOpLoopMerge ? 1 : 0]] = true;
        if (merge[1].op == SpvOpBranch)
            is_pinned[merge[1].operands[0]] = true;
    }
    const struct block **sequels = NEW(draft->arena, const struct block *, module->bound);
    FOR_EACH_BLOCK (block, draft->flow.ranked) {
        const struct block *source =
            block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
        if (!source || draft_original(draft, source->terminator)->op != SpvOpBranch ||
            is_pinned[block->label] || !draft_takes(draft))
            continue;
        absorb(draft, block, source);
        sequels[source->label] = block;
    }
    const struct instruction *old =
        arena_copy(draft->arena, module->code.items, module->code.count * sizeof *old);
    size_t at = 0;
    FOR_EACH_BLOCK (head, draft->flow.blocks) {
        at = head == head->entry ? head->first : at;
        for (const struct block *part = old[head->first].removed ? NULL : head; part;
             part = sequels[part->label])
            for (size_t i = part->first; i < part->end; i++)
                module->code.items[at++] = old[i];
    }
    draft->keeps_unused = true;
}
