// From a file that a user brings, and the options beside it, to a whole case.
#pragma once

#include "case/file/case_file.h"
#include "oracle/reference.h"
#include "runner/target.h"

struct argument_override {
    uint64_t position;
    struct argument argument;
};

// What the command line says about the launch. It wins over the file.
struct launch_overrides {
    struct launch sets;
    const char *kernel;
    LIST(struct argument_override) arguments;
    size_t global_dimensions, global[3];
    size_t local_dimensions, local[3];
    size_t offset_dimensions, offset[3];
    const char *build_options;
    bool only_builds;
};

bool launch_overrides_any(const struct launch_overrides *overrides);

struct input {
    struct test_case *test;
    struct reference reference;
    bool is_derived;         // spirvet made up part of the launch
    struct strings left_out; // each kernel that is only built, and why
};

enum input_status {
    INPUT_READY,
    INPUT_UNDEFINED, // the error says why no driver should run it; see input_without_runs()
    INPUT_BAD,       // there is no input
};

enum input_status input_complete(struct arena *arena, const char *path,
                                 const struct case_source *source,
                                 const struct launch_overrides *overrides, struct input *input,
                                 struct error *error);
// Source that spirvet cannot compile needs them, to learn its kernels.
struct drivers {
    const struct targets *targets;
    struct run_options options;
};

// `drivers` may be NULL, as it is for input_load().
enum input_status input_load_for(struct arena *arena, const char *path,
                                 const struct launch_overrides *overrides,
                                 const struct drivers *drivers, struct input *input,
                                 struct error *error);
enum input_status input_load(struct arena *arena, const char *path,
                             const struct launch_overrides *overrides, struct input *input,
                             struct error *error);
// The same module, sets and builds, with every kernel compiled and none run.
struct input input_without_runs(struct arena *arena, const struct input *input);
