// What the host does with a module: a list of steps that set, build and run.
#pragma once

#include "case/tree.h"
#include "case/word_table.h"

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
    bool is_svm;          // no parameter: a buffer that struct members point to, as in case/svm.h
    bool is_kept;         // the kernel object has it from its last run, so the host does not set it
    bool is_free;         // a generator's promise that the case is defined with any other value
    const char *expected; // a buffer afterwards, for readers of the case file; or NULL
    size_t line;
};

// The one thing that is wrong with a call. case/refusals.h says more.
enum mistake {
    MISTAKE_SPEC_ID,
    MISTAKE_SPEC_SIZE,
    MISTAKE_SPEC_NULL,
    MISTAKE_ARGUMENT_INDEX,
    MISTAKE_ARGUMENT_SIZE,
    MISTAKE_COUNT,
};

// A call that the driver must refuse.
struct refusal {
    enum mistake mistake;
    uint32_t target; // a SpecId, or an argument's index
    size_t size;
    size_t line;
};

enum step_kind { STEP_SET, STEP_REFUSED_SET, STEP_BUILD, STEP_RUN };

enum {
    MAX_PROGRAMS = 8,
    // A refused call's value has this much behind it, for a driver that never looks at the size.
    REFUSAL_SPARE_BYTES = 4096,
};

struct step {
    enum step_kind kind;
    size_t line;
    uint32_t program; // which of the program objects that the host makes of the module

    uint32_t spec_id; // set
    struct bytes spec_value;

    const char *options; // build
    bool links;          // clCompileProgram and clLinkProgram stand for clBuildProgram
    // The host then creates every kernel and asks for the binary, since some drivers compile only
    // then. A launch with such a build needs no run.
    bool compiles_kernels;

    const char *kernel; // run
    size_t dimensions;  // 0 while the work size is still to be derived
    size_t global[3];
    size_t local[3];  // zeros leave the choice to the driver
    size_t offset[3]; // of the global ids
    LIST(struct argument) arguments;
    // Runs of one kernel and one build share a kernel object if they have the same number above 0.
    uint32_t object;

    // A refused set has one. Those of a run come after its arguments are set.
    LIST(struct refusal) refusals;
};

struct launch {
    LIST(struct step) steps;
};

struct launch launch_copy(struct arena *arena, const struct launch *launch);
// The set step in force for an id when `step` happens, or NULL if the default is.
const struct step *launch_specialization(const struct launch *launch, size_t step,
                                         uint32_t spec_id);
// The same for many ids: index the sets once, and then look each up.
struct set_index {
    const struct step *steps;
    struct word_table positions; // from 1
};
struct set_index set_index_new(struct arena *arena, const struct launch *launch, size_t step);
const struct step *set_index_find(const struct set_index *index, uint32_t spec_id);
// The build whose executable a step's program has at that step, or NULL.
const struct step *launch_build(const struct launch *launch, size_t step);
// The run that used a run's kernel object last, and the one that uses it next; or NULL.
const struct step *launch_earlier_use(const struct launch *launch, size_t run);
const struct step *launch_later_use(const struct launch *launch, size_t run);
// After an edit: a kept argument takes the earlier run's value, or is set if there is no such run.
void launch_settle_kept(struct arena *arena, struct launch *launch);
// Makes `set` the only step that sets its id in each program, and puts it first.
void launch_override(struct arena *arena, struct launch *launch, struct step set);
size_t launch_count(const struct launch *launch, enum step_kind kind);
// Makes every build compile its kernels. If `keeps_runs` is false, nothing is left that runs.
void launch_compile_kernels(struct launch *launch, bool keeps_runs);
// Whether it has builds that compile their kernels, and no run.
bool launch_only_builds(const struct launch *launch);
size_t step_work_items(const struct step *run);
// Of a full work-group; 1 if the driver chooses.
size_t step_group_items(const struct step *run);
bool step_has_offset(const struct step *run);
// Whether the local size leaves a smaller last work-group in some dimension.
bool step_has_partial_groups(const struct step *run);
bool launch_has_partial_groups(const struct launch *launch);

// `type` is the value's, or a buffer element's.
size_t argument_size(const struct argument *argument, const struct type *type);
// The bytes that the host passes, with poisoned padding.
struct bytes argument_bytes(struct arena *arena, const struct argument *argument,
                            const struct type *type);
