// What the original allows a candidate to be, so that the minimiser does not drift to another bug.
#pragma once

#include "case/features.h"
#include "oracle/reference.h"

struct candidate {
    const struct test_case *test;
    struct reference reference;
};

struct rules {
    bool runs_reference;
    bool needs_verdict; // the reference judged the original, so it must judge every candidate
    bool may_overflow;  // since the original does
    bool computes;      // the original does more than move data
    bool needs_output;  // the failure is a wrong result, so a case that has none cannot show it
    size_t steps;       // that the reference took for the original
    feature_set allowed;
    uint32_t latitudes; // of the original; another would excuse the driver
};

struct rules rules_new(const struct test_case *original, bool runs_reference);
// Fills in the candidate's reference, unless it is refused before that.
bool rules_admit(const struct rules *rules, struct arena *arena, struct candidate *candidate);
