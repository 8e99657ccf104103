#include "support/map.h"

#include <xxhash.h>

struct map_entry {
    const char *key; // NULL if the entry is free
    size_t size;
    union map_value value;
};

static struct map_entry *find(const struct map *map, const void *key, size_t size)
{
    for (size_t at = XXH3_64bits(key, size);; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    const struct map old = *map;
    map->capacity = MAX(64, 4 * old.capacity);
    map->entries = NEW(arena, struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key, old.entries[i].size) = old.entries[i];
}

union map_value *map_at(struct arena *arena, struct map *map, const void *key, size_t size)
{
    struct map_entry *entry = map->count ? find(map, key, size) : NULL;
    if (entry && entry->key)
        return &entry->value;
    if (!entry || 2 * map->count >= map->capacity) {
        grow(arena, map);
        entry = find(map, key, size);
    }
    *entry = (struct map_entry){.key = arena_string(arena, key, size), .size = size};
    map->count++;
    return &entry->value;
}

union map_value map_get(const struct map *map, const void *key, size_t size)
{
    return map->count ? find(map, key, size)->value : (union map_value){0};
}
