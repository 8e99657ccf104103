// A campaign fuzzes every target, and turns failures into findings: docs/internals/campaigns.md.
#pragma once

#include "corpus/store/catalog.h"
#include "generators/mask.h"

struct campaign;
struct job;
struct known_list;

// What never changes about a target during a campaign, so any job may read it.
struct subject {
    const struct campaign_settings *settings;
    const char *folder; // the corpus
    struct target *target;
    size_t index; // among the targets
    struct mask mask;
    struct run_options options;
};

// Those cases of one run that passed.
struct passed_cases {
    const uint64_t *seeds;
    const struct test_case *const *cases;
    size_t count;
    struct bytes edges;
    bool are_edges_shared; // the run had several cases
};

// Gives seeds another meaning than the generators' own. Any job calls these.
struct case_supply {
    void *context;
    // Once for each seed, before its case is asked for. False if there are no more cases.
    bool (*draw)(const struct subject *subject, uint64_t seed);
    const struct test_case *(*generate)(struct arena *arena, const struct subject *subject,
                                        uint64_t seed, size_t *checks);
    // True if it had to split the batch.
    bool (*learn)(const struct subject *subject, struct passed_cases passed);
};

struct campaign_settings {
    double seconds;     // INFINITY for no limit
    uint64_t cases;     // for each target; UINT64_MAX for no limit
    struct shard shard; // with a count of 0, all seeds from its base, and nothing is resumed
    bool names_targets; // so one that cannot be used is worth recording
    struct target_origin origin;
    struct aim aim;
    size_t jobs;
    size_t batch; // the most cases in a build
    double timeout;
    bool keeps_timeout;  // also while a hang is minimised
    bool only_minimises; // works off the queue
    // Of a gate, or NULL. With it, failures are still explained after the time is up.
    const struct known_list *known;
    const struct case_supply *supply; // NULL in a blind campaign
    // If set, it is asked first whenever a job can start. It gives one of its own, or NULL.
    struct job *(*extra_job)(void *context, struct campaign *campaign, double now);
    void *context;
};

// False if the corpus cannot be written or a generator is at fault; `campaign->error` says why.
bool campaign_run(struct campaign *campaign, struct campaign_settings settings,
                  const struct targets *targets, struct catalog *catalog);
void campaign_free(struct campaign *campaign);
