// What makes a failure go away. Only what was seen is said, and only of cases that are legal and
// defined.
#pragma once

#include "corpus/triage/trial.h"

// Each is NULL or "" if there is nothing to say.
struct cures {
    // A line for each change, such as "with -cl-opt-disable", "with one work-item" or "as OpenCL
    // C".
    const char *passes, *still_fails;
    const char *nearest_pass; // the least edit that passes, as listing_diff() gives it
};

#define AS_OPENCL_C "as OpenCL C"

struct cure_search {
    const struct trial *trial;
    struct target *target;
    const struct verdict *verdict; // of that trial there
    const struct signature *signature;
    bool skips_other_route;
    const struct test_case *nearest_pass; // from a study, or NULL
    // How the reader sees a case, for the diff; NULL for case_listing().
    const char *(*listing)(struct arena *arena, const struct test_case *test);
};

// A run for each change, and four more for each that passes.
struct cures cures_find(struct cure_search search);

struct cures cures_from_notes(struct arena *arena, const struct notes *notes);
// "It passes with this, and as that." and the like, a line for each.
const char *cures_sentences(struct arena *arena, const struct cures *cures);
// The same, and the diff.
const char *cures_describe(struct arena *arena, const struct cures *cures);
