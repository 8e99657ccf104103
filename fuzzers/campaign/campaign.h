// A campaign: threads that take turns at fuzzing each target and at minimising what it found.
#pragma once

#include "corpus/store/catalog.h"
#include "fuzzers/campaign/steering.h"
#include "generators/mask.h"

struct campaign;
struct lane;

// Those cases of one run that passed.
struct passed_cases {
    const uint64_t *seeds;
    const struct test_case *const *cases;
    size_t count;
    struct bytes edges;
    bool are_edges_shared; // the run had several cases
};

// Gives seeds another meaning than the generators' own. Any job calls these, without the lock.
struct case_supply {
    void *context;
    // Once for each seed, before its case is asked for. False if there are no more cases.
    bool (*draw)(const struct lane *lane, uint64_t seed);
    const struct test_case *(*generate)(struct arena *arena, const struct lane *lane, uint64_t seed,
                                        size_t *checks);
    // True if it had to split the batch.
    bool (*learn)(const struct lane *lane, struct passed_cases passed);
};

struct campaign_settings {
    double seconds;     // INFINITY for no limit
    uint64_t cases;     // for each target; UINT64_MAX for no limit
    struct shard shard; // with a count of 0, all seeds from its base, and nothing is resumed
    bool names_targets; // so one that cannot be used is worth recording
    feature_set profile;
    size_t jobs;
    size_t batch; // the most cases in a build
    double timeout;
    double hasty_timeout; // while a hang is minimised, where a false one is caught later
    bool only_minimises;  // works off the queue, with no limit on its share of the time
    const struct case_supply *supply; // NULL in a blind campaign
    // If set, every job calls this after each batch, without the lock.
    void (*after_batch)(void *context, struct campaign *campaign);
    void *context;
};

struct lane_health {
    enum { LANE_CHECKING, LANE_WELL, LANE_SICK, LANE_DROPPED } state;
    uint32_t failures_in_a_row, failed_checks;
    double since; // the check was asked for, or the last one failed
    double retry_seconds;
    const char *reason; // why it failed, or NULL
};

// All that belongs to one target.
struct lane {
    struct campaign *campaign;
    struct target *target;
    size_t index; // among the targets
    struct mask mask;
    struct steering steering;
    uint64_t next_seed;
    uint64_t taken_cases; // including those that a job is generating
    struct tally *tally;

    size_t running_batches;
    double fuzzing_seconds, minimising_seconds;
    bool has_begun;
    uint64_t saved_cases; // as of the last save
    double idle_since;

    struct findings taken;
    struct strings inquiries; // the signatures being minimised

    double searching_seconds; // for the histories of flakes
    uint64_t turned_away;     // new failures, by a full queue

    struct lane_health health;
    struct arena sickness_arena;
};

struct campaign {
    struct campaign_settings settings;
    const struct targets *targets;
    double start, deadline;

    pthread_mutex_t lock; // guards all below
    struct arena arena;
    struct catalog *catalog;
    LIST(struct lane) lanes;
    struct tallies tallies; // by lane, and then those of targets that cannot be used
    size_t running_tasks, running_threads;
    bool has_accusation;
    bool has_failed;
    struct error error;
};

// False if the corpus cannot be written or a generator is at fault; `campaign->error` says why.
bool campaign_run(struct campaign *campaign, struct campaign_settings settings,
                  const struct targets *targets, struct catalog *catalog);
void campaign_free(struct campaign *campaign);
