#include "corpus/store/tally.h"

#include "support/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { SILENT_AFTER_SECONDS = 300, CLOCKS_DIFFER_SECONDS = 60 };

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
