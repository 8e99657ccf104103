// The user's own program, of a case that was compiled from one. The source route gives a driver
// this, where it would otherwise lower the module.
#pragma once

#include "support/text.h"

// A probe that fails says this and the index of a branch, in an #error.
#define BRANCH_MARKER "spirvet_other_branch_"

struct original_source {
    const char *text;    // with its headers pasted in
    const char *options; // -D and -cl-std, which mean nothing to a module
    const char *folders; // -I, for the headers that are not pasted in
    bool is_hip;         // then no OpenCL driver takes the text
    // Nobody named a version and 1.2 is too old, so each device builds it as its newest.
    bool needs_opencl_c_2;
    // Why there is no module, or NULL. The case then has empty kernels with the right parameters.
    const char *no_module;
    bool asks_signatures; // after the build, the driver describes the kernels

    // A program that builds only where the preprocessor takes the same branches as clang's did.
    const char *probe;
    struct strings branches;   // the directive that opens each
    struct strings extensions; // that the text enables
    // Why a driver may refuse the text, and why it may compute other values; or NULL.
    const char *build_doubt, *value_doubt;
};

const struct original_source *original_source_copy(struct arena *arena,
                                                   const struct original_source *source);
// What a driver's compiler gets, given a build step's options.
const char *source_build_options(struct arena *arena, const struct original_source *source,
                                 const char *options);
