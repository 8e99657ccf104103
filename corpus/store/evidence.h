// A failure as it gets written down: replayed from its text in a fresh worker.
#pragma once

#include "corpus/triage/cures.h"

struct evidence {
    struct test_case *test; // as read back from its text
    struct reference reference;
    const struct targets *targets;
    size_t accused; // among the targets
    struct verdict verdict;
    struct result *results; // NULL unless the failure repeated
    struct repeats repeats; // only from evidence_reproduce()
    struct cures cures;     // from evidence_find_cures()
    // From a campaign that has minimised it:
    const char *pattern; // or NULL
    feature_set needs;
    size_t builds;
};

// For a failure that has been seen once, as `first`. The other targets are left alone.
struct evidence evidence_confirm(struct arena *arena, const struct targets *targets, size_t accused,
                                 const struct test_case *test, const struct verdict *first,
                                 struct run_options options);
// For a case that must fail with a known signature. It is tried on every target.
struct evidence evidence_reproduce(struct arena *arena, const struct targets *targets,
                                   size_t accused, const struct test_case *test,
                                   const struct signature *signature, struct run_options options);
// For what evidence_reproduce() gave. `nearest_pass` is from a study of the case, or NULL.
void evidence_find_cures(struct arena *arena, struct evidence *evidence,
                         const struct signature *signature, const struct test_case *nearest_pass,
                         struct run_options options);
// The case file for one of the failure's signatures.
const char *evidence_write(struct arena *arena, const struct evidence *evidence,
                           const struct signature *signature);
