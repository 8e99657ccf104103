// A campaign: threads that take turns at fuzzing each target and at minimising what it found.
#pragma once

#include "corpus/catalog.h"
#include "corpus/minimizer.h"
#include "generators/mask.h"

struct campaign_settings {
    double seconds; // INFINITY for no limit
    uint64_t cases; // for each target; UINT64_MAX for no limit
    uint64_t first_seed, seed_stride;
    feature_set profile;
    size_t jobs;
    double timeout;
    bool only_minimises; // works off the queue, with no limit on its share of the time
};

// Time spent on one kind of work. A task is charged its likely cost when it starts, so that tasks
// in progress count too.
struct account {
    double seconds;
    double last_task;
};

// All that belongs to one target.
struct lane {
    struct target *target;
    size_t index; // among the targets
    struct mask mask;
    uint64_t started_cases;
    struct tally *tally;
    struct account fuzzing, minimising;
    size_t failed_starts; // in a row
    bool is_dead;

    struct finding *queued; // being minimised
    struct minimizer *minimizer;
    bool is_minimising_now;
    bool is_careful; // every candidate gets a fresh worker
};

struct campaign {
    struct campaign_settings settings;
    const struct targets *targets;
    double start, deadline;

    pthread_mutex_t lock; // guards all below, and the lanes but for a running minimiser
    struct arena arena;
    struct catalog *catalog;
    LIST(struct lane) lanes;
    struct tally *tallies; // by lane
    size_t running_tasks, running_threads;
    bool has_accusation;
    bool has_failed;
    struct error error;
};

// False if the corpus cannot be written or a generator is at fault; `campaign->error` says why.
bool campaign_run(struct campaign *campaign, struct campaign_settings settings,
                  const struct targets *targets, struct catalog *catalog);
void campaign_free(struct campaign *campaign);

// The rest is for the campaign's own files. These want the lock held:
void campaign_fail(struct campaign *campaign, const struct error *error);
void campaign_save(struct campaign *campaign);
void lane_note_start(struct lane *lane, const struct execution *execution);
struct finding *lane_next_queued(const struct campaign *campaign, const struct lane *lane);
// And these take it themselves:
void fuzz_one_case(struct campaign *campaign, struct lane *lane, uint64_t seed);
void minimise_one_step(struct campaign *campaign, struct lane *lane);
void checkpoint_minimiser(struct campaign *campaign, struct lane *lane);

struct run_options campaign_run_options(const struct campaign *campaign);
// With time past the deadline to see this outcome again, so that a late failure is not lost.
struct run_options campaign_recording_options(const struct campaign *campaign,
                                              enum outcome outcome);
