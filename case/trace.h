// What one run of a kernel did, instruction by instruction. The reference records it. The minimiser
// and the explanations follow a wrong value back through it.
#pragma once

#include "case/case.h"

// What a compiler can know about a value.
enum dependence { ON_CONSTANTS, ON_UNIFORMS, ON_ITEM };

// One execution of an instruction. Other events are given by their index, and 0 is none.
struct event {
    const struct instruction *instruction;
    const uint8_t *value; // NULL if it has no result, or a large one
    // One for each of the instruction's operands. Then come the writers of the memory that it
    // read, the argument of a parameter, or what a call has returned.
    uint32_t *sources;
    uint32_t source_count;
    uint32_t decision; // the last conditional branch or switch of its work-item before it
    uint32_t target;   // of a branch: the label that it went to
    uint32_t item;     // from 1, group by group; 0 for a constant, an argument or a global variable
    enum dependence dependence;
};

struct trace {
    size_t step;
    LIST(struct event) events; // a work-item's are in the order of time
    LIST(uint32_t *) writers;  // by argument, and for a buffer by byte: the last write
};

enum influence {
    BY_VALUES, // operands that are not pointers, memory, and the branches that were taken
    BY_ADDRESSES_TOO,
};

// The events that one byte of a buffer comes from.
struct slice {
    const struct trace *trace;
    uint32_t writer;   // 0 if nothing should write it; then every branch and write counts
    const bool *holds; // by event
};

struct slice slice_of(struct arena *arena, const struct test_case *test, const struct trace *trace,
                      size_t argument, size_t offset, enum influence influence);
// The first event of each instruction in it that makes numbers from numbers, in order.
struct words slice_computations(struct arena *arena, const struct test_case *test,
                                const struct slice *slice);
