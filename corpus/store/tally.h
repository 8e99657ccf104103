// What a target did: in one run, or summed over several.
#pragma once

#include "case/features.h"
#include "corpus/store/target_origin.h"
#include "oracle/execution.h"

#include <jansson.h>

// A share of the seeds: base + index, and then every count-th.
struct shard {
    uint64_t base, index, count;
};

struct tally {
    const char *target, *route, *driver, *driver_id, *host;
    enum backend backend;
    uint64_t cases, failures, flaky, skipped;
    uint64_t checks;                  // layouts and SpecId groups in the cases
    uint64_t avoided;                 // cases that steering passed over
    uint64_t pauses;                  // for failing the control case
    double seconds;                   // fuzzing and minimising
    double known_seconds;             // the part that only showed known bugs again
    uint64_t features[FEATURE_COUNT]; // cases that had each
    // Why a feature may never have come up. The files of earlier releases do not say.
    bool knows_gaps;
    feature_set lacks;    // what the device cannot be given on this route
    feature_set left_out; // by the profile or --without, in every run
    struct target_origin origin;

    int64_t started, updated; // as time() gives them
    double elapsed;           // seconds that its runs lasted
    // A sum has these from its latest run:
    int64_t follows; // the latest time in the node's earlier runs, whose clock may have differed
    int64_t written; // as the file system has it
    double idle_seconds;      // for which it has wanted to run a case, and none has ended
    bool is_idle;             // as read from a file
    bool has_ended;           // in order: it was not killed, and had no error
    const char *error;        // that ended the run, or ""
    const char *why_untested; // or ""
    struct shard shard;       // with a count of 0 unless the run was given one
    uint64_t next_seed;       // no seed from here on has been used
};

struct tallies {
    struct tally *items;
    size_t count, capacity;
};

enum health {
    HEALTH_RUNNING,
    HEALTH_ENDED,
    HEALTH_SILENT,
    HEALTH_UNHEALTHY,
    HEALTH_FAILED,
    HEALTH_IDLE
};

// Silent is a run that neither ended nor has written for some minutes: killed, or its node is down.
enum health tally_health(const struct tally *tally, int64_t now);
const char *health_name(enum health health);
// What is wrong, or "".
const char *tally_ailment(const struct tally *tally, enum health health);

// A sum for each target and route, in the order of their names.
struct tallies tallies_by_target(struct arena *arena, const struct tallies *runs);
// A sum for each target, route and driver id.
struct tallies tallies_by_driver(struct arena *arena, const struct tallies *runs);
// A sum for each host, shard, target and route.
struct tallies tallies_by_node(struct arena *arena, const struct tallies *runs);
// What a new run of this node follows.
int64_t tallies_last_moment(const struct tallies *runs, const struct tally *node);
// The first seed of a shard that no earlier run has used on this target.
uint64_t tallies_resume(const struct tallies *runs, const char *target, const char *route,
                        struct shard shard);

// tally_json.c
json_t *tally_to_json(const struct tally *tally);
bool tally_from_json(struct arena *arena, json_t *row, struct tally *tally);
