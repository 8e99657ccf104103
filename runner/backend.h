// The two ways to give a module to a target: an OpenCL worker, and a command.
#pragma once

#include "runner/target.h"

// What one section of the targets file has turned out to offer.
struct survey {
    const struct target_config *config; // it may have gained a variable, or its chatter
    LIST(struct device) devices;
    const char *problem; // why there is none
};

typedef struct survey probe_function(struct arena *arena, const struct target_config *config);
// One attempt at a case that fits the target. The options' time-out is final.
typedef struct execution run_function(struct arena *arena, struct target *target,
                                      const struct test_case *test, struct run_options options);

probe_function opencl_probe, command_probe;
run_function opencl_run, command_run;

struct backend_functions {
    probe_function *probe;
    run_function *run;
};

static inline struct backend_functions backend_of(const struct target_config *config)
{
    return backend_is_command(config->backend)
               ? (struct backend_functions){command_probe, command_run}
               : (struct backend_functions){opencl_probe, opencl_run};
}
