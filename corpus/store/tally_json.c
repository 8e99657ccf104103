// A tally as a row of a run file.
#include "corpus/store/tally.h"

#include "corpus/store/json.h"
#include "support/scan.h"

#include <inttypes.h>

enum { IDLE_AFTER_SECONDS = 300 };

json_t *tally_to_json(const struct tally *tally)
{
    struct arena arena = {0};
    json_t *features = json_object();
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        json_object_set_new(features, feature_name((enum feature)f),
                            json_integer((json_int_t)tally->features[f]));
    json_t *row = json_pack(
        "{s:s, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:f, s:f, s:f, s:s, s:s, s:s, s:o, s:o, "
        "s:b, s:s, s:o}",
        "name", tally->target, "route", tally->route, "cases", (json_int_t)tally->cases, "failures",
        (json_int_t)tally->failures, "flaky", (json_int_t)tally->flaky, "skipped",
        (json_int_t)tally->skipped, "checks", (json_int_t)tally->checks, "avoided",
        (json_int_t)tally->avoided, "pauses", (json_int_t)tally->pauses, "seconds", tally->seconds,
        "known_seconds", tally->known_seconds, "elapsed", tally->elapsed, "driver", tally->driver,
        "driver_id", tally->driver_id, "host", tally->host, "started", json_time(tally->started),
        "updated", json_time(tally->updated), "ended", tally->has_ended, "sickness",
        tally->why_untested, "features", features);
    json_object_set_new(row, "backend", json_string(backend_name(tally->backend)));
    json_object_set_new(row, "error", json_text(tally->error));
    json_object_set_new(row, "idle_seconds", json_real(tally->idle_seconds));
    json_object_set_new(row, "follows", json_time(tally->follows));
    json_object_set_new(row, "origin", target_origin_to_json(&tally->origin));
    if (tally->knows_gaps)
        json_object_update_new(row, json_pack("{s:s, s:s}", "lacks",
                                              features_write(&arena, tally->lacks), "left_out",
                                              features_write(&arena, tally->left_out)));
    // Seeds are strings, since JSON's numbers do not hold 64 bits.
    if (tally->shard.count > 0)
        json_object_set_new(
            row, "shard",
            json_pack("{s:I, s:I, s:s, s:s}", "index", (json_int_t)tally->shard.index, "count",
                      (json_int_t)tally->shard.count, "base_seed",
                      arena_format(&arena, "%" PRIu64, tally->shard.base), "next_seed",
                      arena_format(&arena, "%" PRIu64, tally->next_seed)));
    arena_free(&arena);
    return row;
}

static bool read_seed(json_t *row, const char *key, uint64_t *seed)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text && parse_number(text, UINT64_MAX, seed);
}

static bool read_features(json_t *row, const char *key, feature_set *features)
{
    const char *names = json_string_value(json_object_get(row, key));
    *features = features_parse(names ? names : "");
    return names != NULL;
}

bool tally_from_json(struct arena *arena, json_t *row, struct tally *tally)
{
    *tally =
        (struct tally){.seconds = json_number_value(json_object_get(row, "seconds")),
                       .known_seconds = json_number_value(json_object_get(row, "known_seconds")),
                       .elapsed = json_number_value(json_object_get(row, "elapsed")),
                       .started = json_read_time(row, "started"),
                       .updated = json_read_time(row, "updated"),
                       .follows = json_read_time(row, "follows"),
                       .idle_seconds = json_number_value(json_object_get(row, "idle_seconds")),
                       .backend = json_read_backend(row),
                       .has_ended = json_is_true(json_object_get(row, "ended"))};
    json_read_count(row, "checks", &tally->checks);
    json_read_count(row, "avoided", &tally->avoided);
    json_read_count(row, "pauses", &tally->pauses);
    json_read_string(arena, row, "driver_id", &tally->driver_id);
    json_read_string(arena, row, "host", &tally->host);
    json_read_string(arena, row, "error", &tally->error);
    json_read_string(arena, row, "sickness", &tally->why_untested);
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        json_read_count(json_object_get(row, "features"), feature_name((enum feature)f),
                        &tally->features[f]);
    tally->knows_gaps = read_features(row, "lacks", &tally->lacks);
    read_features(row, "left_out", &tally->left_out);
    tally->origin = target_origin_from_json(arena, json_object_get(row, "origin"));
    json_t *shard = json_object_get(row, "shard");
    const bool is_read = (!shard || (json_read_count(shard, "index", &tally->shard.index) &&
                                     json_read_count(shard, "count", &tally->shard.count) &&
                                     read_seed(shard, "base_seed", &tally->shard.base) &&
                                     read_seed(shard, "next_seed", &tally->next_seed))) &&
                         json_read_string(arena, row, "name", &tally->target) &&
                         json_read_string(arena, row, "route", &tally->route) &&
                         json_read_string(arena, row, "driver", &tally->driver) &&
                         json_read_count(row, "cases", &tally->cases) &&
                         json_read_count(row, "failures", &tally->failures) &&
                         json_read_count(row, "flaky", &tally->flaky) &&
                         json_read_count(row, "skipped", &tally->skipped);
    tally->is_idle = tally->idle_seconds > (double)IDLE_AFTER_SECONDS ||
                     (tally->cases == 0 &&
                      (tally->skipped > 0 || (tally->has_ended && tally->idle_seconds > 0)));
    return is_read;
}
