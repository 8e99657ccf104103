// A target is one device of one driver, with a pool of workers. Any thread may run cases on it.
#pragma once

#include "runner/worker_link.h"

#include <pthread.h>

struct target {
    const char *name;
    const struct target_config *config;
    uint64_t device_index;
    struct device device;
    // Changes with the driver's build, the device and the configured environment.
    const char *driver_id;
    const char *problem; // why no case can run on it, or NULL

    pthread_mutex_t lock;
    struct arena arena;
    LIST(struct worker *) idle;
};

struct targets {
    struct target **items;
    size_t count, capacity;
};

// Asks each driver for its devices. One that has none, or fails, still gives a target, with a
// `problem`. With `wanted` names, keeps only those, and fails if one is unknown.
bool targets_open(struct arena *arena, const struct target_configs *configs,
                  const struct strings *wanted, struct targets *targets, struct error *error);
void targets_close(struct targets *targets);
bool targets_any_usable(const struct targets *targets);

struct run_options {
    struct run_limits limits;
    bool is_fresh;                  // in a worker that has run no other case
    const struct strings *debugger; // if set, in the foreground, behind these words
};

struct execution target_run(struct arena *arena, struct target *target,
                            const struct test_case *test, struct run_options options);
// "PLATFORM VERSION, DEVICE"
const char *target_describe(struct arena *arena, const struct target *target);
