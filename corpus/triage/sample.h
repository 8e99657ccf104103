// A sample of generated cases, with what the driver makes of each. It tells whether a pattern
// predicts a failure, or merely describes common code.
#pragma once

#include "case/tags/pattern.h"
#include "corpus/triage/probe.h"

enum { SAMPLE_SIZE = 2048, MOST_SAMPLED = 2 * SAMPLE_SIZE };

struct sampled_case {
    struct sites sites;
    uint64_t symptom; // 0 for a pass
    uint64_t seed;    // of one that has not run; otherwise 0
};

struct sample {
    struct arena arena;
    LIST(struct sampled_case) cases;
    // Makes up for the cases that a campaign has not run yet. May be NULL.
    const struct test_case *(*generate)(struct arena *arena, const void *context, uint64_t seed);
    const void *context;
};

void sample_add(struct sample *sample, const struct sites *sites, uint64_t symptom);
void sample_fill(struct sample *sample);
// Runs a case that has not run. False if the driver could not be asked.
bool sample_run(struct sample *sample, struct sampled_case *sampled, const struct probe *probe);
