// Makes functions whole again after a pass has redirected branches or removed values.
#include "case/edit/draft.h"

struct mending {
    struct draft *draft;
    struct instruction *code;
    struct flow flow;
    const size_t *positions; // by id
    uint32_t bound;          // ids from here on are stand-ins
    LIST(size_t) users;      // still to be looked at
};

static bool is_reachable(const struct mending *mending, uint32_t label)
{
    return mending->flow.by_label[label] && mending->flow.by_label[label]->is_reachable;
}

static uint32_t phi_value(const struct mending *mending, const struct instruction *phi,
                          const struct block *source)
{
    for (uint32_t o = 0; o < phi->count; o += 2)
        if (phi->operands[o + 1] == source->label)
            return phi->operands[o];
    // The edge is new. The value that was computed last on the way is the likeliest.
    uint32_t value = phi->operands[0];
    size_t latest = 0;
    for (uint32_t o = 0; o < phi->count; o += 2) {
        const size_t position = mending->positions[phi->operands[o]];
        if (position > latest && flow_is_available(&mending->flow, position, source->terminator)) {
            latest = position;
            value = phi->operands[o];
        }
    }
    return value;
}

static void mend_phi(const struct mending *mending, const struct block *block,
                     struct instruction *phi)
{
    struct words entries = {0};
    FOR_EACH_BLOCK (source, block->predecessors) {
        if (!source->is_reachable)
            continue;
        APPEND(mending->draft->arena, entries, phi_value(mending, phi, source));
        APPEND(mending->draft->arena, entries, source->label);
    }
    const struct instruction mended =
        draft_instruction(mending->draft, SpvOpPhi, entries.items, (uint32_t)entries.count);
    phi->count = mended.count;
    phi->operands = mended.operands;
    phi->is_id = mended.is_id;
}

static bool is_merge_stale(const struct mending *mending, const struct block *block,
                           const struct instruction *merge)
{
    if (!is_reachable(mending, merge->operands[0]))
        return true;
    if (merge->op == SpvOpSelectionMerge)
        return block->successors.count < 2;
    FOR_EACH_BLOCK (source, block->predecessors)
        if (source->is_reachable && block_dominates(block, source))
            return !block->successors.count || !is_reachable(mending, merge->operands[1]);
    return true;
}

static void mend_blocks(const struct mending *mending)
{
    FOR_EACH_BLOCK (block, mending->flow.blocks)
        for (size_t i = block->first; i < block->end; i++) {
            struct instruction *next = &mending->code[i];
            next->removed |= !block->is_reachable ||
                             (is_merge(next->op) && is_merge_stale(mending, block, next));
            if (next->op == SpvOpPhi && next->count && block->is_reachable)
                mend_phi(mending, block, next);
        }
}

static void mend_operand(struct mending *mending, size_t position, uint32_t operand)
{
    struct draft *draft = mending->draft;
    struct instruction *user = &mending->code[position];
    const uint32_t id = user->operands[operand];
    const size_t source = id < mending->bound ? mending->positions[id] : 0;
    struct instruction *definition = &mending->code[source];
    const struct block *block = mending->flow.by_position[position];
    if (!mending->flow.by_position[source] || !definition->type)
        return;
    const struct block *parent =
        user->op == SpvOpPhi ? mending->flow.by_label[user->operands[operand | 1]] : NULL;
    const bool is_in_reach =
        !draft->has_new_edges ||
        flow_is_available(&mending->flow, source, parent ? parent->terminator : position);
    if (is_in_reach && !definition->removed)
        return;
    const struct type *type = draft->test->types[definition->type];
    const uint32_t stand_in = draft_stand_in(draft, block, user, operand, type);
    if (stand_in || !is_in_reach) {
        user->operands[operand] = stand_in ? stand_in : draft_constant(draft, type, false);
    } else {
        // No other pointer would be usable, so this one stays after all.
        definition->removed = false;
        APPEND(draft->arena, mending->users, source);
    }
}

static void mend_values(struct mending *mending)
{
    for (size_t i = mending->draft->module.code.count; i-- > 0;)
        if (mending->flow.by_position[i] && !mending->code[i].removed)
            APPEND(mending->draft->arena, mending->users, i);
    while (mending->users.count) {
        const size_t position = mending->users.items[--mending->users.count];
        for (uint32_t o = 0; o < mending->code[position].count; o++)
            if (mending->code[position].is_id[o])
                mend_operand(mending, position, o);
    }
}

// A block must come after those that dominate it.
static void order_blocks(const struct mending *mending)
{
    struct draft *draft = mending->draft;
    bool is_in_order = true;
    FOR_EACH_BLOCK (block, mending->flow.ranked)
        is_in_order &= !block->dominator || block->dominator->first < block->first;
    if (is_in_order)
        return;
    const struct instruction *old =
        arena_copy(draft->arena, mending->code, draft->module.code.count * sizeof *old);
    // What is unreachable is overwritten, or is left behind its function's last block.
    FOR_EACH_BLOCK (block, mending->flow.blocks)
        for (size_t i = block->first; i < block->end; i++)
            mending->code[i] = (struct instruction){.op = SpvOpNop, .removed = true};
    size_t at = 0;
    FOR_EACH_BLOCK (block, mending->flow.ranked) {
        at = block == block->entry ? block->first : at;
        for (size_t i = block->first; i < block->end; i++)
            mending->code[at++] = old[i];
    }
}

bool draft_mend(struct draft *draft)
{
    struct module *module = &draft->module;
    for (size_t i = 0; i < module->code.count; i++) {
        struct instruction *next = &module->code.items[i];
        for (uint32_t o = 0; o < next->count; o++)
            if (next->is_id[o] && !is_mention(next, o))
                next->operands[o] = draft_resolve(draft, next->operands[o]);
    }
    struct mending mending = {.draft = draft,
                              .code = module->code.items,
                              .flow = flow_of(draft->arena, module),
                              .positions = module_positions(draft->arena, module),
                              .bound = module->bound};
    if (draft->has_new_edges) {
        if (flow_has_trap(&mending.flow) && !flow_has_trap(&draft->flow))
            return false;
        mend_blocks(&mending);
    }
    mend_values(&mending);
    if (draft->has_new_edges)
        order_blocks(&mending);
    return true;
}
