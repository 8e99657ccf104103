// Changes one value of a JSON document, since a changed byte seldom gets past the parser.
#include "tests/fuzz/harness.h"

#include <jansson.h>
#include <stdlib.h>

enum { LONGEST_STRING = 256 };

struct place {
    json_t *parent, *value;
    const char *key; // NULL in an array
    size_t index;
};

struct places {
    struct place *items;
    size_t count, capacity;
};

static void list_places(struct arena *arena, json_t *parent, struct places *places)
{
    for (void *at = json_object_iter(parent); at; at = json_object_iter_next(parent, at)) {
        json_t *value = json_object_iter_value(at);
        APPEND(arena, *places, (struct place){parent, value, json_object_iter_key(at), 0});
        list_places(arena, value, places);
    }
    for (size_t i = 0; i < json_array_size(parent); i++) {
        APPEND(arena, *places, (struct place){parent, json_array_get(parent, i), NULL, i});
        list_places(arena, json_array_get(parent, i), places);
    }
}

static size_t below(unsigned *seed, size_t limit)
{
    return (size_t)rand_r(seed) % limit;
}

// The first from a random start that has the same key, so that rows come to name each other.
static json_t *value_like(const struct places *places, const struct place *place, unsigned *seed)
{
    const size_t start = below(seed, places->count);
    for (size_t i = 0; place->key && i < places->count; i++) {
        const struct place *other = &places->items[(start + i) % places->count];
        if (other != place && other->key && same_string(other->key, place->key))
            return other->value;
    }
    return places->items[start].value;
}

// NULL for a string that is no longer UTF-8.
static json_t *changed(const json_t *value, unsigned *seed)
{
    static const json_int_t integers[] = {0, 1, 2, -1, UINT32_MAX, INT64_MAX, INT64_MIN};
    static const double reals[] = {0, -1, 1e-300, 1e300};
    if (json_is_boolean(value))
        return json_boolean(json_is_false(value));
    if (json_is_real(value))
        return json_real(reals[below(seed, COUNT_OF(reals))]);
    if (!json_is_string(value))
        return json_integer(integers[below(seed, COUNT_OF(integers))]);
    uint8_t string[LONGEST_STRING];
    const size_t length = MIN(json_string_length(value), sizeof string);
    memcpy(string, json_string_value(value), length);
    return json_stringn((const char *)string, LLVMFuzzerMutate(string, length, sizeof string));
}

static void change_one(const struct places *places, unsigned seed)
{
    const struct place *place = &places->items[below(&seed, places->count)];
    json_t *value = NULL;
    switch (below(&seed, 8)) {
    case 0:
        break;
    case 1:
        value = json_deep_copy(places->items[below(&seed, places->count)].value);
        break;
    case 2:
    case 3:
        value = json_deep_copy(value_like(places, place, &seed));
        break;
    default:
        value = changed(place->value, &seed);
    }
    if (place->key && value)
        json_object_set_new(place->parent, place->key, value);
    else if (place->key)
        json_object_del(place->parent, place->key);
    else if (value)
        json_array_insert_new(place->parent, place->index, value);
    else
        json_array_remove(place->parent, place->index);
}

size_t mutate_json(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    struct arena arena = {0};
    struct places places = {0};
    json_t *document = json_loadb((const char *)data, size, 0, NULL);
    list_places(&arena, document, &places);
    if (places.count > 0) {
        change_one(&places, seed);
        char *text = NEW(&arena, char, most_size);
        const size_t length = json_dumpb(document, text, most_size, JSON_COMPACT);
        if (length > 0 && length <= most_size) {
            memcpy(data, text, length);
            size = length;
        }
    } else {
        size = LLVMFuzzerMutate(data, size, most_size);
    }
    json_decref(document);
    arena_free(&arena);
    return size;
}
