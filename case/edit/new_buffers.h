// Gives a kernel values of an earlier run as its inputs, and buffers for its outputs.
#pragma once

#include "case/edit/draft.h"

// The caller fills in the first two fields, and ends with buffers_place().
struct new_buffers {
    struct draft *draft;
    const struct instruction *kernel;
    LIST(struct instruction) parameters, code;
    LIST(struct argument) arguments; // parallel to the parameters
    uint32_t item;                   // the work-item's id, once something has needed it
};

// One for each work-item. If there are too few, they repeat.
struct values {
    const uint8_t **items;
    size_t count, capacity;
};

// Whether it is a scalar or a vector.
bool type_is_plain(const struct type *type);
// Adds code that loads the value from a new buffer of `items` elements. Bools come as integers,
// which `test`, an OpIEqual or an OpINotEqual, turns back.
uint32_t buffers_load(struct new_buffers *buffers, const struct type *type, struct values values,
                      size_t items, SpvOp test);
// Adds code that stores the value to a new buffer, with an element for each of `items` work-items.
void buffers_store(struct new_buffers *buffers, const struct type *type, uint32_t value,
                   size_t items);
// Inserts the new parameters before one position and the code before another. The kernel keeps
// its first `kept` parameters.
void buffers_place(struct new_buffers *buffers, uint32_t kept, size_t parameters_at,
                   size_t code_at);
