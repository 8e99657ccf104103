// The two halves of batch_merge(): deciding which kernels become one, and linking the modules.
#pragma once

#include "case/batch/batch.h"

// One run of one part.
struct member {
    size_t part, step;
    const struct instruction *kernel;
    size_t constants;
};

// One run of the merged case.
struct group {
    const char *name;
    // If so, its kernel is made of its members' bodies. If not, it is its one member's own kernel.
    bool is_fused;
    LIST(struct member) members;
    size_t constants, parameter_count, parameter_bytes;
};

struct plan {
    const struct test_case *const *cases;
    size_t count;
    LIST(struct group) groups;
};

struct plan batch_plan(struct arena *arena, const struct test_case *const *cases, size_t count,
                       size_t parameter_bytes);
// The name in the merged module of a kernel that is not fused.
const char *batch_kernel_name(struct arena *arena, size_t part, const char *name);

// The module is not indexed. Appends the parts' set steps, with their new SpecIds, to `launch`.
struct module batch_link(struct arena *arena, const struct plan *plan, struct launch *launch);
