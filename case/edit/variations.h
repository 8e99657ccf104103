// Single edits of a case, with which triage finds out what a bug needs and takes it out again.
#pragma once

#include "case/case.h"

struct draft;

struct variation {
    void (*pass)(struct draft *draft);
    // It says much the same in another way. The others put stand-ins in a value's place, which can
    // hide a wrong value without touching its cause.
    bool keeps_values;
};

// The least edits come first. It ends with a NULL pass.
extern const struct variation variations[];

// For each of its sites, the instruction that it edits there, or NULL for the launch.
struct places {
    const struct instruction **items;
    size_t count, capacity;
};

struct places variation_places(struct arena *arena, const struct variation *variation,
                               const struct test_case *test);
// NULL if the result is not legal.
struct test_case *variation_apply(struct arena *arena, const struct variation *variation,
                                  const struct test_case *test, size_t site);
