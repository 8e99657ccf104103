// Input values whose bytes show where they belong.
#pragma once

#include "case/tree.h"

// Bytes count up from `*position`, which moves on. Floats are normal numbers, and pointers null.
struct tree patterned_tree(struct arena *arena, const struct type *type, size_t *position);
