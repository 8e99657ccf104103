// A map from sequences of words to numbers. Start one as `struct word_table t = {0}`.
#pragma once

#include "case/module.h"
#include "support/map.h"

struct word_table {
    struct map map;
};

// The number kept for a key, which is 0 at first. The pointer holds until the next call.
static inline uint32_t *word_table_at(struct arena *arena, struct word_table *table,
                                      const uint32_t *key, size_t length)
{
    return &map_at(arena, &table->map, key, length * sizeof *key)->word;
}

// The same number, without adding the key.
static inline uint32_t word_table_get(const struct word_table *table, const uint32_t *key,
                                      size_t length)
{
    return map_get(&table->map, key, length * sizeof *key).word;
}
