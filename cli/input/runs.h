// Which kernels of a user's file run, and with what arguments and sizes.
#pragma once

#include "cli/input/input.h"

struct input_loader {
    struct arena *arena;
    const char *path;
    const struct launch_overrides *overrides;
    struct test_case *test;
    struct error *error;
    bool chose_kernels; // nobody named them, so one that cannot run may be left out
    struct strings left_out;
    size_t derived_values, launch_bytes;
};

// Gives the launch a run of each kernel, unless it has runs or the user names one.
bool choose_kernels(struct input_loader *loader);
// Applies the overrides to each run, and derives what is still missing.
bool complete_runs(struct input_loader *loader, bool is_case_file, bool *is_derived);
