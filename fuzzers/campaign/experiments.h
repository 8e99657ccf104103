// Learns which of a minimised case's features its bug needs, by running new cases that lack one.
#pragma once

#include "corpus/store/finding.h"
#include "generators/mask.h"

struct sampling {
    bool is_fresh;   // in a worker that has run nothing else
    bool is_patient; // several times, if the failure is known to come and go
};

struct laboratory {
    struct mask mask;
    const char *signature;
    uint32_t samples;         // for each experiment
    const feature_set *known; // other bugs' triggers, which would confuse the results
    size_t known_count;
    // Gives the signature that the case fails with, preferring one akin to the above; "" if it
    // passes; or NULL if it could not run, which ends the experiments.
    const char *(*run)(void *context, struct arena *arena, const struct test_case *test,
                       struct sampling sampling);
    void *context;

    uint64_t seed;            // the next to try
    uint64_t drawn, attempts; // samples so far, and the seeds that they took
    feature_set in_all_drawn;
    bool distrusts_used_workers;
    bool has_ended;
};

// If the experiments end early, the trigger has no samples, and keeps the untried features.
struct trigger learn_trigger(struct laboratory *laboratory, feature_set features);
// A new case that fails in the same way without any of `unwanted`, or NULL.
const struct test_case *find_witness(struct arena *arena, struct laboratory *laboratory,
                                     feature_set needs, feature_set unwanted);
