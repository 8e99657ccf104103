#include "corpus/store/tally.h"

#include "corpus/store/json.h"
#include "support/order.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { SILENT_AFTER_SECONDS = 300, IDLE_AFTER_SECONDS = 300, CLOCKS_DIFFER_SECONDS = 60 };

static bool is_ahead(int64_t time, int64_t now)
{
    return time - now > CLOCKS_DIFFER_SECONDS;
}

enum health tally_health(const struct tally *tally, int64_t now)
{
    if (*tally->error)
        return HEALTH_FAILED;
    if (*tally->why_untested)
        return HEALTH_UNHEALTHY;
    const int64_t heard = is_ahead(tally->updated, now) ? tally->written : tally->updated;
    if (!tally->has_ended && imaxabs(now - heard) > SILENT_AFTER_SECONDS)
        return HEALTH_SILENT;
    return tally->is_idle ? HEALTH_IDLE : tally->has_ended ? HEALTH_ENDED : HEALTH_RUNNING;
}

const char *tally_ailment(const struct tally *tally, enum health health)
{
    const char *const ailments[] = {[HEALTH_RUNNING] = "",
                                    [HEALTH_ENDED] = "",
                                    [HEALTH_SILENT] = "its run neither ended nor goes on",
                                    [HEALTH_UNHEALTHY] = tally->why_untested,
                                    [HEALTH_FAILED] = tally->error,
                                    [HEALTH_IDLE] =
                                        "no case runs to its end; the run's log may say why"};
    return ailments[health];
}

const char *health_name(enum health health)
{
    static const char *const names[] = {
        [HEALTH_RUNNING] = "running",     [HEALTH_ENDED] = "ended",   [HEALTH_SILENT] = "silent",
        [HEALTH_UNHEALTHY] = "unhealthy", [HEALTH_FAILED] = "failed", [HEALTH_IDLE] = "idle"};
    return names[health];
}

// A time that grows from each run of a node to the next, whatever its clock does.
static int64_t moment_of(const struct tally *run)
{
    return MAX(run->updated, run->follows + 1);
}

static bool comes_after(const struct tally *a, const struct tally *b)
{
    const int64_t now = time(NULL);
    const bool is_a_ahead = is_ahead(moment_of(a), now);
    // A moment in the future is no reason to prefer a run to one that it did not know of.
    if (is_a_ahead != is_ahead(moment_of(b), now)) {
        const struct tally *fast = is_a_ahead ? a : b;
        const struct tally *other = is_a_ahead ? b : a;
        const int64_t credible = is_ahead(fast->updated, now) ? fast->follows : fast->updated;
        return is_a_ahead == (credible >= other->updated);
    }
    if (moment_of(a) != moment_of(b))
        return moment_of(a) > moment_of(b);
    return a->updated != b->updated ? a->updated > b->updated : a->next_seed >= b->next_seed;
}

// A run with no case, such as one that only minimised, has left nothing out.
static void add_gaps(struct tally *sum, const struct tally *other)
{
    if (sum->cases == 0)
        sum->left_out = other->left_out;
    else if (other->cases > 0)
        sum->left_out &= other->left_out;
    if (!sum->knows_gaps)
        sum->lacks = other->lacks;
    sum->knows_gaps |= other->knows_gaps;
}

static void add(struct tally *sum, const struct tally *run)
{
    const bool is_later = comes_after(run, sum);
    const struct tally earlier = is_later ? *sum : *run;
    if (is_later)
        *sum = *run;
    add_gaps(sum, &earlier);
    sum->cases += earlier.cases;
    sum->failures += earlier.failures;
    sum->flaky += earlier.flaky;
    sum->skipped += earlier.skipped;
    sum->checks += earlier.checks;
    sum->avoided += earlier.avoided;
    sum->pauses += earlier.pauses;
    sum->seconds += earlier.seconds;
    sum->known_seconds += earlier.known_seconds;
    sum->elapsed += earlier.elapsed;
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        sum->features[f] += earlier.features[f];
    sum->started = MIN(sum->started, earlier.started);
}

static int compare_by_target(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    const int order = strcmp(a->target, b->target);
    return order ? order : strcmp(a->route, b->route);
}

static int compare_by_driver(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    const int order = compare_by_target(a, b);
    return order ? order : strcmp(a->driver_id, b->driver_id);
}

static int compare_by_node(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    const int orders[] = {strcmp(a->host, b->host), compare_numbers(a->shard.count, b->shard.count),
                          compare_numbers(a->shard.index, b->shard.index), compare_by_target(a, b)};
    return first_order(orders, COUNT_OF(orders));
}

static struct tallies fold(struct arena *arena, const struct tallies *runs,
                           int (*compare)(const void *, const void *))
{
    struct tallies sums = {NEW(arena, struct tally, runs->count), 0, runs->count};
    for (size_t r = 0; r < runs->count; r++)
        sums.items[r] = runs->items[r];
    qsort(sums.items, runs->count, sizeof *sums.items, compare);
    for (size_t r = 0; r < runs->count; r++) {
        if (sums.count > 0 && compare(&sums.items[sums.count - 1], &sums.items[r]) == 0)
            add(&sums.items[sums.count - 1], &sums.items[r]);
        else
            sums.items[sums.count++] = sums.items[r];
    }
    return sums;
}

// A node that has lost its device does not say what the others test.
static const char *latest_driver(const struct tallies *runs, const struct tally *sum)
{
    const struct tally *latest = NULL;
    for (size_t r = 0; r < runs->count; r++) {
        const struct tally *run = &runs->items[r];
        if (*run->driver_id && compare_by_target(run, sum) == 0 &&
            (!latest || comes_after(run, latest)))
            latest = run;
    }
    return latest ? latest->driver : sum->driver;
}

struct tallies tallies_by_target(struct arena *arena, const struct tallies *runs)
{
    const struct tallies sums = fold(arena, runs, compare_by_target);
    for (size_t t = 0; t < sums.count; t++)
        if (!*sums.items[t].driver_id)
            sums.items[t].driver = latest_driver(runs, &sums.items[t]);
    return sums;
}

struct tallies tallies_by_driver(struct arena *arena, const struct tallies *runs)
{
    return fold(arena, runs, compare_by_driver);
}

struct tallies tallies_by_node(struct arena *arena, const struct tallies *runs)
{
    return fold(arena, runs, compare_by_node);
}

int64_t tallies_last_moment(const struct tallies *runs, const struct tally *node)
{
    int64_t moment = 0;
    for (size_t r = 0; r < runs->count; r++)
        if (compare_by_node(&runs->items[r], node) == 0)
            moment = MAX(moment, moment_of(&runs->items[r]));
    return moment;
}

uint64_t tallies_resume(const struct tallies *runs, const char *target, const char *route,
                        struct shard shard)
{
    uint64_t used = 0; // counted from the base
    for (size_t r = 0; r < runs->count; r++) {
        const struct tally *run = &runs->items[r];
        // The shards of an array of another size overlap all of ours.
        const bool overlaps = run->shard.count > 0 && run->shard.base == shard.base &&
                              (run->shard.count != shard.count || run->shard.index == shard.index);
        if (overlaps && same_string(run->target, target) && same_string(run->route, route))
            used = MAX(used, run->next_seed - shard.base);
    }
    return shard.base + used + (shard.index + shard.count - used % shard.count) % shard.count;
}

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
    tally->is_idle = tally->idle_seconds > IDLE_AFTER_SECONDS ||
                     (tally->cases == 0 &&
                      (tally->skipped > 0 || (tally->has_ended && tally->idle_seconds > 0)));
    return is_read;
}
