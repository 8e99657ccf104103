// Blocks with several ways in. Each edge hands over the state, and phis take it up. A jump can go
// to the join of any construct that is open, so graphs are reducible but need not be structured.
#pragma once

#include "generators/computation/computation.h"

enum { MOST_DEPTH = 4 };

struct edge {
    uint32_t from;
    uint32_t values[MOST_STATE + 1]; // the state, and then a loop's counter
};

struct join {
    uint32_t label;
    LIST(struct edge) edges;
    // Of a loop's header, whose phis are written once all its edges are known:
    uint32_t phis[MOST_STATE + 1];
    struct value counter; // what the next edge gives it; its id is 0 for other joins
    size_t phi_position;
};

struct join *join_new(struct computation *computation);
// Notes that the current block is about to branch there. The state may change places on the way.
void join_add_edge(struct computation *computation, struct join *join);
void branch_to(struct computation *computation, struct join *join);
// Begins its block, after all edges.
void join_open(struct computation *computation, struct join *join);
// For a header: begins its block and returns the counter, and later writes its phis.
struct value header_open(struct computation *computation, struct join *header);
void header_close(struct computation *computation, const struct join *header);

// Begins a construct, with jumps to `exit` allowed inside. If it `parts` the work-items, they meet
// again at the exit. With a hint it has to be structured. Returns what leave_construct() takes.
struct construct {
    struct context outer;
    size_t joins;
};
struct construct enter_construct(struct computation *computation, struct join *exit, bool parts,
                                 bool has_hint);
void leave_construct(struct computation *computation, struct construct construct);
// A few statements, whose values do not outlive them.
void add_body(struct computation *computation);
// Of a condition. It is less often per work-item where a barrier could stand.
enum variability choose_control(struct computation *computation);
