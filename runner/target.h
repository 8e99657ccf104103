// A target is one device of one driver, on one route. Any thread may run cases on it.
#pragma once

#include "runner/forking.h"
#include "runner/opencl/worker_link.h"
#include "runner/pace.h"

#include <pthread.h>

// What a device's two routes share: its idle workers, and what is known of its speed.
struct pool {
    pthread_mutex_t lock;
    struct arena arena;
    LIST(struct worker *) idle;
    struct pace pace, launch_pace;
    struct forking forking;
    double start_seconds; // of the last worker that started
};

struct target {
    const char *name;
    enum route route;
    const char *label; // the name, and the route unless it is il
    const struct target_config *config;
    uint64_t device_index;
    struct device device;
    // Changes with the driver's build, the device and the configured environment.
    const char *driver_id;
    const char *problem;        // why no case can run on it, or NULL
    struct target *source_twin; // of an il target: the same device on the source route, or NULL
    struct target *il_twin;     // and the other way round
    struct pool *pool;
};

// Automatic is il where the device takes SPIR-V, and source elsewhere.
enum routes { ROUTES_AUTOMATIC, ROUTES_IL, ROUTES_SOURCE, ROUTES_BOTH };

struct targets {
    struct target **items;
    size_t count, capacity;
};

// Asks each driver for its devices. One that has none, or fails, still gives a target, with a
// `problem`. With `wanted` names, keeps only those, and fails if one is unknown.
// A task that was given `most_gpus` GPUs, if not 0, leaves other devices out, and they take no
// number in the names. It fails if a driver shows more, since some are then another task's.
bool targets_open(struct arena *arena, const struct target_configs *configs,
                  const struct strings *wanted, enum routes routes, size_t most_gpus,
                  struct targets *targets, struct error *error);
void targets_close(struct targets *targets);
bool targets_any_usable(const struct targets *targets);

enum { HISTORY_LENGTH = 32 };

struct run_options {
    struct run_limits limits; // the time-out is the least, and for a single case
    size_t cases;             // in the batch; 0 means 1
    struct bytes label;       // small; unless empty, it joins the history of later runs
    // If set, the run uses the worker there, or starts one, and leaves the pool alone. Afterwards
    // that is NULL if the worker was spent; otherwise the caller ends it with worker_stop().
    struct worker **own_worker;
    bool is_fresh;                  // in a worker that has run no other case
    bool is_impatient;              // a launch gets the least time-out, however slow the device is
    bool builds_only;               // the launch's sets and builds, and none of its runs
    const struct strings *debugger; // if set, in the foreground, behind these words
    const char *kept_folder;        // if set, it gets a copy of the run's temporary files
};

struct execution target_run(struct arena *arena, struct target *target,
                            const struct test_case *test, struct run_options options);
// The `cases` for a module whose making is unknown, by its size.
size_t apparent_batch_size(const struct test_case *test);
// What each call of such a run would now be allowed, given its size and the device's pace.
double target_timeout(const struct target *target, struct run_options options);
// The same for the call that runs a kernel, which need not wait as long as a slow compiler takes.
double target_launch_timeout(const struct target *target, struct run_options options);
// "PLATFORM VERSION, DEVICE"
const char *target_describe(struct arena *arena, const struct target *target);
