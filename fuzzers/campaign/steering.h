// Sorts one target's new cases into batches, and passes over most of those that would only show a
// known bug again. It knows cases by their seeds and features, and is not thread-safe.
#pragma once

#include "case/features.h"

enum { MOST_BATCH = 256 };

// The cases that have one trigger. The first group is of those that have none.
struct group {
    feature_set trigger;
    size_t batch_size; // grows while batches pass, and shrinks when one has to be split
    double since;      // the target's seconds when the trigger was learnt
    double lost;       // seconds that its failures have cost
};

struct bin {
    size_t group;
    uint64_t kind;
    feature_set features; // of all its cases together
    uint64_t opened;      // in offers
    size_t count;
    uint64_t seeds[MOST_BATCH];
};

struct steering {
    struct arena arena;
    size_t most_batch;
    LIST(struct group) groups;
    LIST(struct bin) bins;     // oldest first
    double seconds;            // that the target has fuzzed
    double solitary_seconds;   // of those, on cases that cannot be batched
    uint64_t offers, refusals; // the latter in a row
};

struct offer {
    uint64_t seed;
    feature_set features;
    uint64_t kind; // only cases of one kind share a batch, and those of kind 0 never
};

// What became of a bin.
struct bin_result {
    double seconds, lost;
    bool was_split;
};

struct steering steering_new(size_t most_batch);
void steering_free(struct steering *steering);

// Cases that cannot be batched would take nearly all the time, so they get only a share of it.
bool steering_has_time_for(const struct steering *steering, struct offer offer);
// False if the case is passed over.
bool steering_offer(struct steering *steering, struct offer offer);
// A bin that is full or has waited long; with `takes_any`, whichever is there.
bool steering_take(struct steering *steering, bool takes_any, struct bin *bin);
void steering_learn(struct steering *steering, const struct bin *bin, struct bin_result result);
