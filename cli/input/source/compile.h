// Runs clang and llvm-spirv. Nothing is optimised, since an optimiser would remove undefined
// behaviour, and settle what the language leaves open.
#pragma once

#include "case/module.h"
#include "cli/input/source/build_options.h"
#include "cli/input/source/compilers.h"

struct compilation {
    struct arena *arena;
    struct compilers compilers;
    const char *folder; // private, for the files between the steps
    const char *path;   // the user's, for messages
    const char *text;
    struct build_options options;
    bool is_hip;
    bool wants_opencl_c_2; // unless a version is named
    bool forbids_contraction;

    // From compile_to_bitcode().
    const char *language; // the -cl-std option that served
    const char *warnings;
};

enum compile_status {
    COMPILE_DONE,
    COMPILE_REFUSED, // the source is at fault
    COMPILE_BROKEN,  // the compiler is
};

enum compile_status compile_to_bitcode(struct compilation *compilation, struct error *error);
bool compile_to_module(const struct compilation *compilation, struct module *module,
                       struct error *error);
// Another text, with the macros that the source was compiled with. NULL if that fails.
const char *compile_preprocess(const struct compilation *compilation, const char *text);
// The first line of a compiler's output that has `mark`, or NULL.
const char *diagnostic_with(struct arena *arena, const char *output, const char *mark);
