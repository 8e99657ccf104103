// Places in memory, the ways to reach into them, and loads and stores that claim no more alignment
// than there is.
#pragma once

#include "generators/generator.h"

enum { MOST_PATH = 16 };

struct location {
    uint32_t pointer;
    const struct type *type;
    SpvStorageClass storage;
    bool is_unaligned; // inside a CPacked struct
    bool is_read_only; // constant, or other work-items read it too
};

// The indices from a value or a location down to a part of it.
struct path {
    uint32_t indices[MOST_PATH];
    size_t depth;
    const struct type *type; // of the part
    size_t offset;
    bool is_unaligned;
};

// How an access chain is spelled.
struct chain_style {
    SpvOp op;
    const struct type *index; // for elements and lanes; a member's index has 32 bits
    uint32_t dynamic_percent;
};

struct path path_down(struct path path, size_t index);
// At least one level down a composite.
struct path random_path(struct generator *generator, const struct type *type, size_t most_depth);
struct chain_style random_chain_style(struct generator *generator);
struct location location_at(struct generator *generator, struct location whole, struct path path,
                            struct chain_style style);
// The element at an index, in the array that `first` points into.
struct location location_after(struct generator *generator, struct location first, uint32_t index);
const struct type *pointer_type(struct generator *generator, struct location location);
uint32_t load_whole(struct generator *generator, struct location from, bool states_alignment);
void store_whole(struct generator *generator, struct location to, uint32_t value,
                 bool states_alignment);

struct location private_variable(struct generator *generator, const struct type *type);
// The same paths lead into values.
uint32_t extract_part(struct generator *generator, uint32_t whole, struct path path);
uint32_t replace_part(struct generator *generator, uint32_t whole, const struct type *type,
                      struct path path, uint32_t part);

// observe.c
void observe_location(struct generator *generator, struct location location);
