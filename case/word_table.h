// A hash table from sequences of words to numbers. Start one as `struct word_table t = {0}`.
#pragma once

#include "case/module.h"

struct word_table {
    struct word_entry *entries;
    size_t count, capacity;
};

// The number kept for a key, which is 0 at first. The pointer holds until the next call.
uint32_t *word_table_at(struct arena *arena, struct word_table *table, const uint32_t *key,
                        size_t length);
// The same number, without adding the key.
uint32_t word_table_get(const struct word_table *table, const uint32_t *key, size_t length);
