// The control-flow graphs of a module's functions. Removed instructions do not count, so it can be
// taken of a draft too.
#pragma once

#include "case/module.h"

struct blocks {
    struct block **items;
    size_t count, capacity;
};

struct block {
    uint32_t label;
    size_t function, first, terminator, end; // positions in the code; `end` is one past the last
    struct block *entry;                     // of its function
    struct blocks successors;                // each once, the nearest to an exit first
    struct blocks predecessors;
    size_t exit_distance; // in edges, or SIZE_MAX if it leads to no exit

    bool is_reachable; // if not, it has no rank and no dominator
    size_t rank;       // its place in flow.ranked
    struct block *dominator;
    struct block *loop;  // the header of the innermost loop that it is in, or NULL
    struct block *outer; // of a header: that of the next loop around its own
};

struct flow {
    struct blocks blocks; // in the module's order
    struct blocks ranked; // function by function in reverse postorder, a loop before its exit
    struct block **by_label;
    struct block **by_position; // NULL outside blocks
};

struct flow flow_of(struct arena *arena, const struct module *module);
bool block_dominates(const struct block *dominator, const struct block *block);
bool block_is_in_loop(const struct block *block, const struct block *header);
// Whether the result of the instruction at one position can be used at another.
bool flow_is_available(const struct flow *flow, size_t definition, size_t use);
bool blocks_hold(const struct blocks *blocks, const struct block *block);
// Whether every loop has one entry.
bool flow_is_reducible(const struct flow *flow);
// Whether a block that can be reached leads to no exit.
bool flow_has_trap(const struct flow *flow);

bool is_terminator(SpvOp op);
bool is_merge(SpvOp op);
