// Finds the instructions inside loops that decide when a loop ends: each branch that can leave one,
// what its condition is computed from, and the stores to what that loads.
#include "case/edit/draft.h"

struct steering {
    struct arena *arena;
    const struct flow *flow;
    bool *holds; // by position
    LIST(size_t) pending;
};

static void add(struct steering *steering, size_t position)
{
    const struct block *block = steering->flow->by_position[position];
    if (!block || !block->loop || steering->holds[position])
        return;
    steering->holds[position] = true;
    APPEND(steering->arena, steering->pending, position);
}

const bool *find_loop_steering(struct arena *arena, const struct module *module,
                               const struct flow *flow)
{
    const struct instruction *code = module->code.items;
    struct steering steering = {
        .arena = arena, .flow = flow, .holds = NEW(arena, bool, module->code.count)};
    size_t *last_store = NEW(arena, size_t, module->bound);         // by pointer
    size_t *earlier_store = NEW(arena, size_t, module->code.count); // to the same pointer
    FOR_EACH_BLOCK (block, flow->ranked) {
        if (!block->loop)
            continue;
        FOR_EACH_BLOCK (target, block->successors)
            if (!block_is_in_loop(target, block->loop))
                add(&steering, block->terminator);
        for (size_t i = block->first; i < block->end; i++) {
            if (code[i].op != SpvOpStore)
                continue;
            earlier_store[i] = last_store[code[i].operands[0]];
            last_store[code[i].operands[0]] = i;
        }
    }
    while (steering.pending.count) {
        const struct instruction *next = &code[steering.pending.items[--steering.pending.count]];
        for (uint32_t o = 0; o < next->count; o++)
            if (next->is_id[o] && !flow->by_label[next->operands[o]])
                add(&steering, (size_t)(module_definition(module, next->operands[o]) - code));
        for (size_t s = next->op == SpvOpLoad ? last_store[next->operands[0]] : 0; s;
             s = earlier_store[s])
            add(&steering, s);
    }
    return steering.holds;
}
