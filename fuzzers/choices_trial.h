// Choice bytes through the pipeline. libFuzzer and `replay --choices` share this, so that one
// reproduces the other.
#pragma once

#include "corpus/triage/trial.h"
#include "generators/aim.h"

// The bytes make a case for each target's own mask.
struct choices_trial {
    struct test_case *test;
    struct reference reference;
    struct result *results; // of all targets if this one failed; else only its own is filled in
};

// False only for a bug in the generators.
bool try_choices(struct arena *arena, struct bytes choices, const struct aim *aim,
                 const struct targets *targets, size_t index, struct run_options options,
                 struct choices_trial *outcome, struct error *error);
