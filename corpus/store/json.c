#include "corpus/store/json.h"

#include "support/clock.h"

#include <stdlib.h>

json_t *json_text(const char *string)
{
    json_t *value = json_string(string);
    if (value)
        return value;
    struct arena arena = {0};
    struct text text = text_new(&arena);
    text_add_lines(&text, "", string);
    value = json_stringn(text.data, text.length - !ends_with(string, "\n"));
    arena_free(&arena);
    return value;
}

json_t *json_texts(struct strings strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings.count; i++)
        json_array_append_new(array, json_text(strings.items[i]));
    return array;
}

json_t *json_time(int64_t seconds)
{
    char text[TIMESTAMP_BYTES];
    return seconds ? json_string(timestamp_write(text, seconds)) : json_null();
}

int64_t json_read_time(json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? timestamp_parse(text) : 0;
}

enum backend json_read_backend(json_t *row)
{
    const char *name = json_string_value(json_object_get(row, "backend"));
    enum backend backend = BACKEND_DEVICE;
    return name && backend_parse(name, &backend) ? backend : BACKEND_DEVICE;
}

const char *json_write(struct arena *arena, json_t *value)
{
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    const char *text = arena_format(arena, "%s\n", dumped ? dumped : "null");
    free(dumped);
    json_decref(value);
    return text;
}

// Run files can come from anywhere, and what they say ends up on terminals.
bool json_read_string(struct arena *arena, json_t *row, const char *key, const char **string)
{
    const char *value = json_string_value(json_object_get(row, key));
    *string = printable(arena, value ? value : "");
    return value != NULL;
}

bool json_read_count(json_t *row, const char *key, uint64_t *count)
{
    const json_t *value = json_object_get(row, key);
    *count = (uint64_t)MAX(json_integer_value(value), 0);
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

json_t *flake_to_json(const struct flake *flake)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:I, s:s?}", "target", flake->target, "route",
                     flake->route, "driver_id", flake->driver_id, "signature", flake->signature,
                     "hits", (json_int_t)flake->hits, "history",
                     *flake->history ? flake->history : NULL);
}

bool flake_from_json(struct arena *arena, json_t *row, struct flake *flake)
{
    *flake = (struct flake){0};
    json_read_string(arena, row, "history", &flake->history);
    return json_read_string(arena, row, "target", &flake->target) &&
           json_read_string(arena, row, "route", &flake->route) &&
           json_read_string(arena, row, "driver_id", &flake->driver_id) &&
           json_read_string(arena, row, "signature", &flake->signature) &&
           json_read_count(row, "hits", &flake->hits);
}

static void add_lines(json_t *row, const char *key, const char *text)
{
    struct arena arena = {0};
    const struct strings lines = split_lines(&arena, text ? text : "");
    if (lines.count > 0)
        json_object_set_new(row, key, json_array());
    for (size_t l = 0; l < lines.count; l++)
        json_array_append_new(json_object_get(row, key), json_text(lines.items[l]));
    arena_free(&arena);
}

void json_add_cures(json_t *row, const struct cures *cures)
{
    add_lines(row, "passes", cures->passes);
    add_lines(row, "still_fails", cures->still_fails);
    add_lines(row, "nearest_pass", cures->nearest_pass);
}
