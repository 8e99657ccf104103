// How often the generators make each instruction of the grammar, each feature, and each pair of
// features.
#pragma once

#include "generators/mask.h"
#include "oracle/comparison.h"

struct census {
    uint64_t cases;
    struct comparison values;
    uint64_t together[FEATURE_COUNT][FEATURE_COUNT]; // a feature's own count is on the diagonal
    uint64_t *opcodes, *std_instructions;            // cases, parallel to the grammar's tables
};

const struct census *census_take(struct arena *arena, const struct mask *mask, uint64_t first_seed,
                                 uint64_t cases);
const char *census_text(struct arena *arena, const struct census *census);
const char *census_json(struct arena *arena, const struct census *census);
