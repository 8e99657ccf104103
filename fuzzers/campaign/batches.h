// Sorts one target's new cases into batches. It knows them only by their seeds.
#pragma once

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum { MOST_BATCH = 256 };

// A bit of a kind, for cases that compute in a campaign that has other subjects too.
#define KIND_COMPUTES (UINT64_C(1) << 32)

struct bin {
    uint64_t kind;   // only cases of one kind share a batch, and those of kind 0 never
    uint64_t opened; // in cases offered
    size_t count;
    uint64_t seeds[MOST_BATCH];
};

struct batches {
    struct arena arena;
    size_t most, size;     // which grows while batches pass, and shrinks when one has to be split
    LIST(struct bin) bins; // oldest first
    uint64_t offers, refusals;        // the latter in a row
    double seconds, solitary_seconds; // that its batches took, and of those the ones of kind 0
    double computing_seconds;
};

struct batches batches_new(size_t most);
// Cases that need a build of their own would take nearly all the time, so they get a share of it.
// So do those that compute.
bool batches_have_time_for(const struct batches *batches, uint64_t kind);
// False if the case is passed over. After many in a row one is taken, wanted or not, so that a
// campaign always goes on.
bool batches_offer(struct batches *batches, uint64_t seed, uint64_t kind, bool is_wanted);
// A bin that is full or has waited long; with `takes_any`, whichever is there.
bool batches_take(struct batches *batches, bool takes_any, struct bin *bin);
void batches_learn(struct batches *batches, const struct bin *bin, double seconds, bool was_split);
