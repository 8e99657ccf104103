// Without clang there is no module, but a launch needs the kernels' parameters. A driver tells
// them, and a module of empty kernels with the same parameters stands in.
#pragma once

#include "case/module.h"

struct parameter {
    const char *space; // global, constant, local, private, or opaque for an image or a pipe
    const char *type;  // as the source names it; of a pointer, what it points to
    size_t size;       // if OpenCL C has no such type of its own; or 0
};

struct kernel_signature {
    const char *name;
    uint64_t required[3]; // the work-group size, or zeros
    LIST(struct parameter) parameters;
};

struct kernel_signatures {
    struct kernel_signature *items;
    size_t count, capacity;
};

// The lines of MESSAGE_SIGNATURES.
struct kernel_signatures signatures_parse(struct arena *arena, const char *text);
// Whether it is a number or a vector. For any other type the stand-in has plain bytes.
bool is_built_in_type(const char *name);
// Each kernel reads its global id in `dimensions`, so that it gets several work-items.
bool stand_in_module(struct arena *arena, struct kernel_signatures kernels, size_t dimensions,
                     struct module *module, struct error *error);
