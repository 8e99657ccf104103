// A finding, and the rules for when two failures have one cause.
#pragma once

#include "corpus/triage/trial.h"

// One way in which one driver fails on one file.
struct finding {
    const char *file; // relative to the corpus
    const char *target, *driver, *driver_id, *route;
    const char *signature;
    const char *in_opencl_c; // as in a verdict, or ""
    enum outcome outcome;
    enum finding_class class;
    bool is_suspect;
    bool is_minimised;
    bool is_primary;        // minimised for this target, not merely tried on it
    bool is_set_aside;      // queued, but this run cannot minimise it
    bool is_own;            // this run has something to say about it
    uint32_t interruptions; // of its minimising in this run, by a target that fell ill
    feature_set features;
    feature_set needs;
    uint64_t symptom;
    struct repeats repeats;
    uint64_t instructions;
    uint64_t builds; // that minimising and the experiments took
    uint64_t hits;
    uint64_t own_hits;             // this run's share
    int64_t first_seen, last_seen; // as time() gives them, or 0
};

bool finding_is_about(const struct finding *finding, const struct target *target);
// And it was found there, not merely tried.
bool finding_is_for(const struct finding *finding, const struct target *target);
// The same target, driver and route.
bool findings_share_target(const struct finding *a, const struct finding *b);
void finding_count_hits(struct finding *finding, uint64_t hits);
void finding_widen_dates(struct finding *finding, const struct finding *other);
