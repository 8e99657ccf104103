// The only source of variety for the generators. Smaller choices give simpler cases, and bytes
// that have run out give zeros.
//
// A case must not depend on the compiler, so never draw twice in one expression: C leaves the
// order open.
#pragma once

#include "support/text.h"

struct choices {
    struct bytes bytes; // what is left of these comes first
    bool is_seeded;
    uint64_t state;      // of a seed's endless stream
    struct text *record; // if set, gets every byte that is drawn
};

struct choices choices_from_seed(uint64_t seed);
struct choices choices_from_bytes(struct bytes bytes);

// From 0 to count - 1.
uint32_t choose(struct choices *choices, uint32_t count);
uint32_t choose_between(struct choices *choices, uint32_t least, uint32_t most);
bool choose_percent(struct choices *choices, uint32_t percent);
// An index, as likely as its weight. At least one weight must be above 0.
uint32_t choose_weighted(struct choices *choices, const uint32_t *weights, size_t count);
uint64_t choose_bits(struct choices *choices, uint32_t width);
