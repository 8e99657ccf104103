#include "corpus/json.h"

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
        "needs", features_write(&arena, finding->trigger.needs), "driver", finding->driver,
        "driver_id", finding->driver_id);
    const struct trigger *trigger = &finding->trigger;
    if (trigger->samples > 0)
        json_object_set_new(
            row, "trigger",
            json_pack("{s:I, s:I, s:I, s:I}", "samples", (json_int_t)trigger->samples, "failures",
                      (json_int_t)trigger->failures, "alike", (json_int_t)trigger->alike,
                      "symptoms", (json_int_t)trigger->symptoms));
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
static bool read_string(struct arena *arena, json_t *row, const char *key, const char **string)
{
    const char *value = json_string_value(json_object_get(row, key));
    *string = printable(arena, value ? value : "");
    return value != NULL;
}

static bool read_count(json_t *row, const char *key, uint64_t *count)
{
    const json_t *value = json_object_get(row, key);
    *count = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

// 0 where the row has none.
static uint32_t small_count(json_t *row, const char *object, const char *key)
{
    uint64_t count = 0;
    return read_count(json_object_get(row, object), key, &count) && count <= UINT16_MAX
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
                                .is_primary = json_is_true(json_object_get(row, "primary"))};
    const char *outcome = NULL;
    const char *class = NULL;
    const char *features = NULL;
    const char *needs = NULL;
    if (!read_string(arena, row, "file", &finding->file) ||
        !read_string(arena, row, "target", &finding->target) ||
        !read_string(arena, row, "driver", &finding->driver) ||
        !read_string(arena, row, "driver_id", &finding->driver_id) ||
        !read_string(arena, row, "route", &finding->route) ||
        !read_string(arena, row, "signature", &finding->signature) ||
        !read_string(arena, row, "outcome", &outcome) ||
        !read_string(arena, row, "class", &class) ||
        !read_string(arena, row, "features", &features) ||
        !read_string(arena, row, "needs", &needs))
        return false;
    read_string(arena, row, "opencl_c", &finding->in_opencl_c);
    finding->is_minimised = !starts_with(finding->file, "queue/");
    finding->features = features_parse(features);
    finding->trigger = (struct trigger){
        features_parse(needs), small_count(row, "trigger", "samples"),
        small_count(row, "trigger", "failures"), small_count(row, "trigger", "alike"),
        small_count(row, "trigger", "symptoms")};
    finding->repeats = (struct repeats){small_count(row, "reproduces", "failures"),
                                        small_count(row, "reproduces", "runs")};
    read_count(row, "builds", &finding->builds);
    return is_corpus_file(finding->file) && outcome_parse(outcome, &finding->outcome) &&
           class_parse(class, &finding->class) &&
           read_count(row, "instructions", &finding->instructions) &&
           read_count(row, "hits", &finding->hits);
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
    read_string(arena, row, "history", &flake->history);
    return read_string(arena, row, "target", &flake->target) &&
           read_string(arena, row, "route", &flake->route) &&
           read_string(arena, row, "driver_id", &flake->driver_id) &&
           read_string(arena, row, "signature", &flake->signature) &&
           read_count(row, "hits", &flake->hits);
}

json_t *tally_to_json(const struct tally *tally)
{
    return json_pack("{s:s, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:f, s:f, s:s, s:s*}", "name",
                     tally->target, "route", tally->route, "cases", (json_int_t)tally->cases,
                     "failures", (json_int_t)tally->failures, "flaky", (json_int_t)tally->flaky,
                     "skipped", (json_int_t)tally->skipped, "checks", (json_int_t)tally->checks,
                     "avoided", (json_int_t)tally->avoided, "seconds", tally->seconds,
                     "known_seconds", tally->known_seconds, "driver", tally->driver, "host",
                     tally->host);
}

bool tally_from_json(struct arena *arena, json_t *row, struct tally *tally)
{
    *tally =
        (struct tally){.seconds = json_number_value(json_object_get(row, "seconds")),
                       .known_seconds = json_number_value(json_object_get(row, "known_seconds"))};
    read_count(row, "checks", &tally->checks);
    read_count(row, "avoided", &tally->avoided);
    return read_string(arena, row, "name", &tally->target) &&
           read_string(arena, row, "route", &tally->route) &&
           read_string(arena, row, "driver", &tally->driver) &&
           read_count(row, "cases", &tally->cases) &&
           read_count(row, "failures", &tally->failures) &&
           read_count(row, "flaky", &tally->flaky) && read_count(row, "skipped", &tally->skipped);
}
