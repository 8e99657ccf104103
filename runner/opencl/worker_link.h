// The supervisor's end of one worker.
#pragma once

#include "runner/opencl/conversation.h"
#include "runner/opencl/device.h"
#include "runner/process.h"
#include "runner/target_config.h"

struct worker {
    struct arena arena;
    struct process process;
    const char *scratch; // its caches and temporary files
    LIST(struct device) devices;
    struct strings empty_platforms;
    size_t cases, builds;
    LIST(struct bytes) labels; // of its runs
    bool is_warm;  // a case has passed in it, so the driver has loaded all that a build needs
    bool is_spent; // dead, hung, spoilt or in the middle of a case: fit only to be stopped
};

struct run_limits {
    double timeout;        // for each OpenCL call, in seconds
    double deadline;       // on clock_now()'s scale: when to give up without a verdict
    double launch_timeout; // for running a kernel; 0 if that is `timeout` too
};

// With NO_DEVICE, the worker only lists its devices.
struct worker *worker_start(const struct target_config *config, uint64_t device, double deadline,
                            struct error *error);
struct execution worker_run(struct arena *arena, struct worker *worker,
                            const struct test_case *test, struct request request,
                            struct run_limits limits);
void worker_stop(struct worker *worker);

// Runs one case in a worker that shares our terminal, behind the words of `debugger`.
struct execution worker_run_in_foreground(struct arena *arena, const struct target_config *config,
                                          uint64_t device, const struct strings *debugger,
                                          const struct test_case *test, struct request request);
