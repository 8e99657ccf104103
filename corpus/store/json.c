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

const char *json_write(struct arena *arena, json_t *value)
{
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    const char *text = arena_format(arena, "%s\n", dumped ? dumped : "null");
    free(dumped);
    json_decref(value);
    return text;
}

json_t *finding_to_json(const struct finding *finding)
{
    struct arena arena = {0};
    json_t *row = json_pack(
        "{s:o, s:s, s:s, s:s, s:s, s:I, s:I, s:b, s:b, s:b, s:s, s:s, s:s, s:s, s:s}", "file",
        json_text(finding->file), "target", finding->target, "route", finding->route, "outcome",
        outcome_name(finding->outcome), "class", class_name(finding->class), "instructions",
        (json_int_t)finding->instructions, "hits", (json_int_t)finding->hits, "suspect",
        finding->is_suspect, "minimised", finding->is_minimised, "primary", finding->is_primary,
        "signature", finding->signature, "features", features_write(&arena, finding->features),
        "needs", features_write(&arena, finding->needs), "driver", finding->driver, "driver_id",
        finding->driver_id);
    json_object_set_new(row, "first_seen", json_time(finding->first_seen));
    json_object_set_new(row, "last_seen", json_time(finding->last_seen));
    if (finding->repeats.runs > 0)
        json_object_set_new(row, "reproduces",
                            json_pack("{s:I, s:I}", "failures",
                                      (json_int_t)finding->repeats.failures, "runs",
                                      (json_int_t)finding->repeats.runs));
    if (finding->builds > 0)
        json_object_set_new(row, "builds", json_integer((json_int_t)finding->builds));
    if (*finding->in_opencl_c)
        json_object_set_new(row, "opencl_c", json_text(finding->in_opencl_c));
    arena_free(&arena);
    return row;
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

// 0 where the row has none.
static uint32_t small_count(json_t *row, const char *object, const char *key)
{
    uint64_t count = 0;
    return json_read_count(json_object_get(row, object), key, &count) && count <= UINT16_MAX
               ? (uint32_t)count
               : 0;
}

// spirvet deletes queued files, so a row must not be able to name one outside the corpus.
static bool is_corpus_file(const char *file)
{
    return (starts_with(file, "findings/") || starts_with(file, "queue/")) && !strstr(file, "/../");
}

bool finding_from_json(struct arena *arena, json_t *row, struct finding *finding)
{
    *finding = (struct finding){.is_suspect = json_is_true(json_object_get(row, "suspect")),
                                .is_primary = json_is_true(json_object_get(row, "primary")),
                                .first_seen = json_read_time(row, "first_seen"),
                                .last_seen = json_read_time(row, "last_seen")};
    const char *outcome = NULL;
    const char *class = NULL;
    const char *features = NULL;
    const char *needs = NULL;
    if (!json_read_string(arena, row, "file", &finding->file) ||
        !json_read_string(arena, row, "target", &finding->target) ||
        !json_read_string(arena, row, "driver", &finding->driver) ||
        !json_read_string(arena, row, "driver_id", &finding->driver_id) ||
        !json_read_string(arena, row, "route", &finding->route) ||
        !json_read_string(arena, row, "signature", &finding->signature) ||
        !json_read_string(arena, row, "outcome", &outcome) ||
        !json_read_string(arena, row, "class", &class) ||
        !json_read_string(arena, row, "features", &features) ||
        !json_read_string(arena, row, "needs", &needs))
        return false;
    json_read_string(arena, row, "opencl_c", &finding->in_opencl_c);
    finding->is_minimised = !starts_with(finding->file, "queue/");
    finding->features = features_parse(features);
    finding->needs = features_parse(needs);
    finding->repeats = (struct repeats){small_count(row, "reproduces", "failures"),
                                        small_count(row, "reproduces", "runs")};
    json_read_count(row, "builds", &finding->builds);
    return is_corpus_file(finding->file) && outcome_parse(outcome, &finding->outcome) &&
           class_parse(class, &finding->class) &&
           json_read_count(row, "instructions", &finding->instructions) &&
           json_read_count(row, "hits", &finding->hits);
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
