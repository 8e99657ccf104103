// A value as a tree of leaves. It holds no offsets: its bytes follow from a type, so they stay
// right when the minimiser edits the type.
#pragma once

#include "case/number_text.h"

// What fills the bytes that hold no value. Generated values avoid all three.
enum { POISON_PADDING = 0xf5, POISON_UNWRITTEN = 0xee, POISON_GUARD = 0xfa };
// What the host puts in its memory for a value once it is set, and passes in a refused call.
enum { POISON_STALE = 0xfd };

struct tree {
    uint64_t bits;       // of a leaf
    const char *decimal; // a leaf as it was typed, until tree_resolve() knows its type
    // Above 0, the leaf is the address of element `bits` of the run's argument with this index.
    size_t target;
    LIST(struct tree) children;
};

struct tree tree_copy(struct arena *arena, const struct tree *tree);
// Its leaves and its composites.
size_t tree_size(const struct tree *tree);
struct tree tree_from_bytes(struct arena *arena, const struct type *type, const uint8_t *bytes);
// Writes the leaves and leaves the padding alone. An address is its offset in its buffer.
void tree_to_bytes(const struct tree *tree, const struct type *type, uint8_t *bytes);
// Gives decimal leaves their bits. Parts of another shape than the type's are left alone.
bool tree_resolve(struct tree *tree, const struct type *type, struct error *error);
bool tree_fits(const struct tree *tree, const struct type *type, struct error *error);

// Whether it holds an address in one of the arguments from `first` to `last`.
bool tree_points_to(const struct tree *tree, size_t first, size_t last);
// After the arguments from `first` on have moved.
void tree_move_targets(struct tree *tree, size_t first, ptrdiff_t distance);
// Gives a tree the addresses that another has, as far as their shapes agree.
void tree_take_addresses(struct tree *tree, const struct tree *from);

// The text form is {0x12, {0x0034, 0x0056}}. An address is &3 or &3[1].
bool tree_scan(struct arena *arena, const char **cursor, struct tree *tree, struct error *error);
void tree_write(struct text *text, const struct tree *tree, const struct type *type,
                enum notation notation);
