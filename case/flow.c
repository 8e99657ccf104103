#include "case/flow.h"

bool is_terminator(SpvOp op)
{
    return op == SpvOpBranch || op == SpvOpBranchConditional || op == SpvOpSwitch ||
           op == SpvOpReturn || op == SpvOpReturnValue || op == SpvOpUnreachable || op == SpvOpKill;
}

bool is_merge(SpvOp op)
{
    return op == SpvOpLoopMerge || op == SpvOpSelectionMerge;
}

bool blocks_hold(const struct blocks *blocks, const struct block *block)
{
    for (size_t i = 0; i < blocks->count; i++)
        if (blocks->items[i] == block)
            return true;
    return false;
}

static void find_blocks(struct arena *arena, const struct module *module, struct flow *flow)
{
    struct block *block = NULL;
    size_t function = 0;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op == SpvOpFunction || next->op == SpvOpFunctionEnd) {
            function = i;
            block = NULL;
        } else if (next->op == SpvOpLabel && !next->removed) {
            struct block *started = NEW(arena, struct block, 1);
            *started = (struct block){.label = next->id,
                                      .function = function,
                                      .first = i,
                                      .terminator = i,
                                      .entry = block ? block->entry : started,
                                      .exit_distance = SIZE_MAX};
            flow->by_label[next->id] = block = started;
            APPEND(arena, flow->blocks, block);
        }
        flow->by_position[i] = block;
        if (block)
            block->end = i + 1;
        if (block && is_terminator(next->op) && !next->removed)
            block->terminator = i;
    }
}

// Walks back from the exits, and so meets each block's successors in order of distance.
static void link_blocks(struct arena *arena, const struct module *module, struct flow *flow)
{
    struct blocks queue = {0};
    for (size_t b = 0; b < flow->blocks.count; b++) {
        struct block *block = flow->blocks.items[b];
        const struct instruction *branch = &module->code.items[block->terminator];
        for (uint32_t o = 0; o < branch->count; o++) {
            struct block *target = branch->is_id[o] ? flow->by_label[branch->operands[o]] : NULL;
            if (target && !blocks_hold(&target->predecessors, block))
                APPEND(arena, target->predecessors, block);
        }
        if (branch->op == SpvOpReturn || branch->op == SpvOpReturnValue) {
            block->exit_distance = 0;
            APPEND(arena, queue, block);
        }
    }
    for (size_t q = 0; q < queue.count; q++) {
        struct block *block = queue.items[q];
        for (size_t p = 0; p < block->predecessors.count; p++) {
            struct block *source = block->predecessors.items[p];
            APPEND(arena, source->successors, block);
            if (source->exit_distance != SIZE_MAX)
                continue;
            source->exit_distance = block->exit_distance + 1;
            APPEND(arena, queue, source);
        }
    }
    for (size_t b = 0; b < flow->blocks.count; b++) {
        struct block *block = flow->blocks.items[b];
        for (size_t p = 0; block->exit_distance == SIZE_MAX && p < block->predecessors.count; p++)
            APPEND(arena, block->predecessors.items[p]->successors, block);
    }
}

static void rank_function(struct arena *arena, struct flow *flow, struct block *entry)
{
    struct blocks stack = {0};
    struct blocks postorder = {0};
    entry->is_reachable = true;
    APPEND(arena, stack, entry);
    while (stack.count) {
        // Until the walk ends, `rank` counts the successors that it has visited.
        struct block *block = stack.items[stack.count - 1];
        if (block->rank == block->successors.count) {
            APPEND(arena, postorder, block);
            stack.count--;
            continue;
        }
        struct block *next = block->successors.items[block->rank++];
        if (!next->is_reachable)
            APPEND(arena, stack, next);
        next->is_reachable = true;
    }
    for (size_t i = postorder.count; i-- > 0;) {
        postorder.items[i]->rank = flow->ranked.count;
        APPEND(arena, flow->ranked, postorder.items[i]);
    }
}

static struct block *common_dominator(struct block *a, struct block *b)
{
    while (a && b && a != b) {
        if (a->rank > b->rank)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a ? a : b;
}

// Cooper, Harvey and Kennedy's iteration.
static void find_dominators(const struct flow *flow)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t r = 0; r < flow->ranked.count; r++) {
            struct block *block = flow->ranked.items[r];
            struct block *dominator = NULL;
            for (size_t p = 0; block != block->entry && p < block->predecessors.count; p++) {
                struct block *source = block->predecessors.items[p];
                if (source->dominator || source == source->entry)
                    dominator = common_dominator(dominator, source);
            }
            has_changed |= dominator != block->dominator;
            block->dominator = dominator;
        }
    }
}

static void find_loop(struct arena *arena, struct block *header)
{
    struct blocks pending = {0};
    for (size_t p = 0; p < header->predecessors.count; p++)
        if (block_dominates(header, header->predecessors.items[p]))
            APPEND(arena, pending, header->predecessors.items[p]);
    if (pending.count)
        header->loop = header;
    while (pending.count) {
        struct block *block = pending.items[--pending.count];
        if (!block->is_reachable || block_is_in_loop(block, header))
            continue;
        if (block->loop) {
            for (block = block->loop; block->outer;)
                block = block->outer;
            block->outer = header;
        } else {
            block->loop = header;
        }
        for (size_t p = 0; p < block->predecessors.count; p++)
            APPEND(arena, pending, block->predecessors.items[p]);
    }
}

struct flow flow_of(struct arena *arena, const struct module *module)
{
    struct flow flow = {.by_label = NEW(arena, struct block *, module->bound),
                        .by_position = NEW(arena, struct block *, module->code.count)};
    find_blocks(arena, module, &flow);
    link_blocks(arena, module, &flow);
    for (size_t b = 0; b < flow.blocks.count; b++)
        if (flow.blocks.items[b] == flow.blocks.items[b]->entry)
            rank_function(arena, &flow, flow.blocks.items[b]);
    find_dominators(&flow);
    // Inner loops first.
    for (size_t r = flow.ranked.count; r-- > 0;)
        find_loop(arena, flow.ranked.items[r]);
    return flow;
}

bool block_is_in_loop(const struct block *block, const struct block *header)
{
    const struct block *loop = block->loop;
    while (loop && loop != header)
        loop = loop->outer;
    return loop != NULL;
}

bool block_dominates(const struct block *dominator, const struct block *block)
{
    while (block && block != dominator && block->rank > dominator->rank)
        block = block->dominator;
    return block == dominator;
}

bool flow_is_available(const struct flow *flow, size_t definition, size_t use)
{
    const struct block *from = flow->by_position[definition];
    const struct block *to = flow->by_position[use];
    return !from || from == to ? definition < use : block_dominates(from, to);
}

bool flow_is_reducible(const struct flow *flow)
{
    for (size_t r = 0; r < flow->ranked.count; r++) {
        const struct block *block = flow->ranked.items[r];
        for (size_t s = 0; s < block->successors.count; s++) {
            const struct block *target = block->successors.items[s];
            if (target->rank <= block->rank && !block_dominates(target, block))
                return false;
        }
    }
    return true;
}

bool flow_has_trap(const struct flow *flow)
{
    for (size_t r = 0; r < flow->ranked.count; r++) {
        const struct block *block = flow->ranked.items[r];
        // A switch's impossible default is no trap: its branch has other ways out.
        if (block->exit_distance == SIZE_MAX && (block->successors.count || block == block->entry))
            return true;
    }
    return false;
}
