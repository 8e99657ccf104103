#include "case/word_table.h"

#include <xxhash.h>

struct word_entry {
    const uint32_t *key; // NULL if the entry is free
    uint32_t length, value;
};

static struct word_entry *find(const struct word_table *table, const uint32_t *key, size_t length)
{
    for (size_t at = XXH3_64bits(key, length * sizeof *key);; at++) {
        struct word_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->key ||
            (entry->length == length && memcmp(entry->key, key, length * sizeof *key) == 0))
            return entry;
    }
}

static void grow(struct arena *arena, struct word_table *table)
{
    const struct word_table old = *table;
    table->capacity = MAX(128, 4 * old.capacity);
    table->entries = NEW(arena, struct word_entry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(table, old.entries[i].key, old.entries[i].length) = old.entries[i];
}

uint32_t *word_table_at(struct arena *arena, struct word_table *table, const uint32_t *key,
                        size_t length)
{
    if (2 * table->count >= table->capacity)
        grow(arena, table);
    struct word_entry *entry = find(table, key, length);
    if (!entry->key) {
        entry->key = arena_copy(arena, key, length * sizeof *key);
        entry->length = (uint32_t)length;
        table->count++;
    }
    return &entry->value;
}

uint32_t word_table_get(const struct word_table *table, const uint32_t *key, size_t length)
{
    return table->count ? find(table, key, length)->value : 0;
}
