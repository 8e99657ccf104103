// What the files of guidance share: all that belongs to one target.
#pragma once

#include "fuzzers/campaign/campaign.h"
#include "fuzzers/guided/inputs.h"
#include "fuzzers/guided/mutator.h"

// Enough for the cases that wait in bins, and for a worker's history.
enum { REMEMBERED_SEEDS = 1 << 14, REMEMBERED_CASES = 1 << 16 };

// What a seed of the campaign stands for.
struct draw {
    uint64_t seed;
    enum { DRAW_NONE, DRAW_FRESH, DRAW_MUTANT, DRAW_KEPT } kind;
    const char *path; // of a kept input
    uint8_t *choices; // from malloc(), as an arena each would take a block
    size_t size;
};

struct guide {
    const char *folder;
    bool only_shrinks;
    struct kept_inputs earlier; // what the folder held at the start

    pthread_mutex_t lock; // guards all below
    struct mutator mutator;
    bool has_failed;
    struct error error;
    uint64_t draw_count;
    size_t replayed; // of `earlier`
    struct draw draws[REMEMBERED_SEEDS];
    uint64_t case_hashes[REMEMBERED_CASES];
    struct coverage coverage;
    size_t mutants, kept, kept_mutants, kept_for_edges, removed, extra_builds;
};

// guidance.c; wants the guide's lock held.
void guide_fail(struct guide *guide, const struct error *error);

// draws.c
bool guide_draw(struct guide *guide, const struct subject *subject, uint64_t seed);
const struct test_case *guide_generate(struct guide *guide, struct arena *arena,
                                       const struct subject *subject, uint64_t seed,
                                       size_t *checks);
// NULL if it is forgotten. Wants the lock held.
const struct draw *guide_recall(struct guide *guide, const struct subject *subject, uint64_t seed);

// credit.c
bool guide_learn(struct guide *guide, const struct subject *subject, struct passed_cases passed);
