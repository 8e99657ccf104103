// A hash map whose keys are runs of bytes. Start one as `struct map m = {0}`.
#pragma once

#include "support/arena.h"

#include <stdint.h>

// All zeros for a key that has not been set.
union map_value {
    void *pointer;
    size_t number;
    uint32_t word;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

// Adds a copy of the key if it is new. The pointer holds until the next key is added.
union map_value *map_at(struct arena *arena, struct map *map, const void *key, size_t size);
union map_value map_get(const struct map *map, const void *key, size_t size);

static inline union map_value *map_at_string(struct arena *arena, struct map *map, const char *key)
{
    return map_at(arena, map, key, strlen(key));
}

static inline union map_value map_get_string(const struct map *map, const char *key)
{
    return map_get(map, key, strlen(key));
}
