// What the host does with a module: a list of steps that set, build and run.
#pragma once

#include "case/tree.h"

enum argument_kind {
    ARGUMENT_VALUE,
    ARGUMENT_BUFFER,
    ARGUMENT_LOCAL,
    // Only in a launch that is still being read:
    ARGUMENT_BYTES,   // a value or a buffer, as the host would pass it
    ARGUMENT_DERIVED, // left to spirvet
};

struct argument {
    enum argument_kind kind;
    size_t count; // elements of a buffer or of local memory
    // A value; or a buffer's first elements as children, repeated to fill it. A buffer with none
    // starts as POISON_UNWRITTEN.
    struct tree value;
    struct bytes bytes;
    const char *expected; // a buffer afterwards, for readers of the case file; or NULL
    size_t line;
};

enum step_kind { STEP_SET, STEP_BUILD, STEP_RUN };

struct step {
    enum step_kind kind;
    size_t line;

    uint32_t spec_id; // set
    struct bytes spec_value;

    const char *options; // build

    const char *kernel; // run
    size_t dimensions;  // 0 while the work size is still to be derived
    size_t global[3];
    size_t local[3]; // zeros leave the choice to the driver
    LIST(struct argument) arguments;
};

struct launch {
    LIST(struct step) steps;
};

struct launch launch_copy(struct arena *arena, const struct launch *launch);
// The set step in force for an id when `step` happens, or NULL if the default is.
const struct step *launch_specialization(const struct launch *launch, size_t step,
                                         uint32_t spec_id);
// Makes `set` the only step that sets its id, and the first step.
void launch_override(struct arena *arena, struct launch *launch, struct step set);
size_t step_work_items(const struct step *run);

// `type` is the value's, or a buffer element's.
size_t argument_size(const struct argument *argument, const struct type *type);
// The bytes that the host passes, with poisoned padding.
struct bytes argument_bytes(struct arena *arena, const struct argument *argument,
                            const struct type *type);
