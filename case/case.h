// A case is a module and its launch. Every `struct test_case` is legal: it has passed spirv-val
// and spirvet's own checks, or was made by code that is tested against them. Whether it is free of
// undefined behaviour is the oracle's to say.
#pragma once

#include "case/launch.h"

// A header line of the case file that does not affect the run, such as what was observed.
struct note {
    const char *key;
    const char *value;
};

struct notes {
    struct note *items;
    size_t count, capacity;
};

struct test_case {
    struct module module;
    const struct type **types; // by id
    struct launch launch;
    struct notes notes;
    // The OpenCL C that the module was compiled from, or NULL. An edit of the module drops it.
    const struct original_source *source;
    bool is_generated_computation; // for scheduling; no file or copy keeps this
};

// `module` must be indexed. The case shares its memory and the launch's.
struct test_case *case_create(struct arena *arena, const struct module *module,
                              const struct launch *launch, struct error *error);
// The first half of case_create(): the launch may be unfinished, and still needs check_launch().
struct test_case *case_of_module(struct arena *arena, const struct module *module,
                                 const struct launch *launch, struct error *error);
// As case_create(), after renumbering the ids of `module`, which need not be indexed.
struct test_case *case_create_canonical(struct arena *arena, struct module *module,
                                        const struct launch *launch, struct error *error);
// For a module and a launch that are legal by construction: renumbers, indexes and finds the types,
// and checks nothing.
void case_complete(struct arena *arena, struct test_case *test);
struct test_case *case_copy(struct arena *arena, const struct test_case *original);

// The type of the value that an id names, or NULL.
const struct type *case_type_of(const struct test_case *test, uint32_t id);
// What a kernel parameter takes from the host: the kind, and the value's or the element's type.
enum argument_kind parameter_kind(const struct test_case *test,
                                  const struct instruction *parameter);
const struct type *parameter_type(const struct test_case *test,
                                  const struct instruction *parameter);
// Where a kernel's parameters end if they begin at `offset`, with padding between them.
size_t kernel_parameter_bytes(const struct test_case *test, const struct instruction *kernel,
                              size_t offset);
const struct type *case_argument_type(const struct test_case *test, const struct step *run,
                                      size_t argument);

// The first value of a key, or NULL.
const char *notes_find(const struct notes *notes, const char *key);
// All of its values, a line for each.
const char *notes_join(struct arena *arena, const struct notes *notes, const char *key);
struct notes notes_copy(struct arena *arena, const struct notes *notes);
