// An excerpt is a case of its own for one instruction that a wrong value comes from. The operands
// that it had in the reference's run are the inputs, and its result is the output. Each execution,
// in whatever iteration or call, becomes a work-item.
#pragma once

#include "case/trace.h"

struct excerpt {
    struct words events; // of the instruction, each with other operands, in the order of time
    size_t
        depth; // 1 for the instruction alone, more with what it is computed from, 0 for its result
    // An operand is a constant, one load for all, or a load for each work-item, as it was in the
    // run, but within these bounds.
    enum dependence least, most;
    bool is_scalar;  // each lane of a vector becomes a work-item
    bool is_control; // the instruction is left out, and its operands and result are only copied
};

struct excerpts {
    struct excerpt *items;
    size_t count, capacity;
};

// One of depth 1 for each instruction that only turns values into a value, the earliest first.
struct excerpts excerpts_of(struct arena *arena, const struct test_case *test,
                            const struct slice *slice);
// Its last argument is the output, with an element for each work-item. NULL if it is not legal.
struct test_case *excerpt_case(struct arena *arena, const struct test_case *test,
                               const struct trace *trace, const struct excerpt *excerpt);
