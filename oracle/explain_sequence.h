// The part of an explanation that is about the order of the host's calls.
#pragma once

#include "oracle/verdict.h"

// " (run 2 of 3, program 1)", if that is needed to tell which run of a kernel is meant.
void explain_which_run(struct text *text, const struct launch *launch, size_t step);
// A line on the wrong call at which an execution stopped, if it did.
void explain_refusal(struct text *text, const struct test_case *test,
                     const struct execution *execution);
// Names another step that passed `seen` for the same SpecId or argument, if there is one.
bool explain_stale_value(struct text *text, const struct test_case *test, size_t step,
                         struct origin origin, struct leaf leaf, uint64_t seen);
