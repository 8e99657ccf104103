// A finding, and the rules for when two failures have one cause.
#pragma once

#include "corpus/triage/trial.h"

// Which cases set a bug off, as experiments on the driver have shown.
struct trigger {
    feature_set needs;
    // Of new cases that have those features. With no samples, the experiments were not finished.
    uint32_t samples;
    uint32_t failures; // in any way
    uint32_t alike;    // in the finding's way
    uint32_t symptoms; // different ways
};

// The features all but decide that a case fails in the finding's way.
bool trigger_is_sharp(const struct trigger *trigger);
// Nearly all cases with the features fail, and in no one way: the driver does not handle them at
// all, and each case breaks wherever it happens to.
bool trigger_is_scattered(const struct trigger *trigger);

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
    struct trigger trigger; // until it is minimised, it needs all its features
    struct repeats repeats;
    uint64_t instructions;
    uint64_t builds; // that minimising and the experiments took
    uint64_t hits;
    uint64_t own_hits;             // this run's share
    int64_t first_seen, last_seen; // as time() gives them, or 0
};

// What a case with these features would be, had it been queued for this signature.
struct finding finding_of_failure(const struct target *target, const char *signature,
                                  feature_set features);
bool finding_is_about(const struct finding *finding, const struct target *target);
// And it was found there, not merely tried.
bool finding_is_for(const struct finding *finding, const struct target *target);
// The same target, driver and route.
bool findings_share_target(const struct finding *a, const struct finding *b);
void finding_count_hits(struct finding *finding, uint64_t hits);
void finding_widen_dates(struct finding *finding, const struct finding *other);

// Equal, or both of wrong values: which value goes wrong depends on the case, not on the bug.
bool signatures_are_akin(const char *a, const char *b);

enum kinship {
    KINSHIP_NONE,
    // The trigger fails in many ways, or is only roughly known. Minimising may tell them apart.
    KINSHIP_LIKELY,
    KINSHIP_SAME,
};

// Whether `form` is a failure of the cause that the minimised finding `general` stands for.
enum kinship finding_kinship(const struct finding *form, const struct finding *general);
// For qsort(): a finding sorts before those that can be its forms.
int finding_compare_generality(const struct finding *a, const struct finding *b);
