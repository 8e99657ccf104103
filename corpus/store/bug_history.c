// A bug on the builds of its driver: where it fails, whether it is fixed, and whether it came back.
#include "corpus/store/bug_parts.h"
#include "support/order.h"

#include <stdlib.h>

struct history {
    struct arena arena;
    struct map builds;   // what the runs tell of each, by target, route and driver id
    struct tallies runs; // by when they began
};

// Each run of a node comes after its earlier ones, whatever the clock says.
static int64_t run_began(const struct tally *run)
{
    return MAX(run->started, run->follows + 1);
}

static int64_t run_ended(const struct tally *run)
{
    return MAX(run->updated, run_began(run));
}

static int compare_beginnings(const void *left, const void *right)
{
    const int orders[] = {compare_numbers((uint64_t)run_began(left), (uint64_t)run_began(right)),
                          compare_numbers((uint64_t)run_ended(left), (uint64_t)run_ended(right))};
    return first_order(orders, COUNT_OF(orders));
}

static struct bug_build *known_build(struct history *history, const char *target, const char *route,
                                     const char *driver_id)
{
    struct arena *arena = &history->arena;
    union map_value *value = map_at_string(
        arena, &history->builds, arena_format(arena, "%s\n%s\n%s", target, route, driver_id));
    value->pointer = value->pointer ? value->pointer : NEW(arena, struct bug_build, 1);
    return value->pointer;
}

static void time_builds(struct history *history, const struct tallies *runs)
{
    for (size_t r = 0; r < runs->count; r++) {
        const struct tally *run = &runs->items[r];
        struct bug_build *build = known_build(history, run->target, run->route, run->driver_id);
        const int64_t began = run_began(run);
        build->first_run = earlier_time(build->first_run, began);
        build->last_run_began = MAX(build->last_run_began, began);
        build->last_run = MAX(build->last_run, run_ended(run));
    }
}

static struct bug_build *build_of(struct arena *arena, struct history *history, struct bug *bug,
                                  const char *driver, const char *driver_id)
{
    for (size_t b = 0; b < bug->builds.count; b++)
        if (same_string(bug->builds.items[b].driver_id, driver_id))
            return &bug->builds.items[b];
    struct bug_build build =
        *known_build(history, bug->first->target, bug->first->route, driver_id);
    build.driver = driver;
    build.driver_id = driver_id;
    APPEND(arena, bug->builds, build);
    return &bug->builds.items[bug->builds.count - 1];
}

static void add_builds(struct arena *arena, struct history *history, struct bug *bug,
                       const struct finding *finding)
{
    struct bug_build *home = build_of(arena, history, bug, finding->driver, finding->driver_id);
    home->has_failed = true;
    home->fails |= !sighting_is_mended(
        finding_sighting(finding, finding->target, finding->route, finding->driver_id));
    for (size_t s = 0; s < finding->sightings.count; s++) {
        const struct sighting *seen = &finding->sightings.items[s];
        if (!sighting_is_at_home(finding, seen))
            continue;
        struct bug_build *build = build_of(arena, history, bug, seen->driver, seen->driver_id);
        const bool has_failed = seen->hits > 0 || sighting_failed_replay(seen);
        build->has_failed |= has_failed;
        build->fails |= has_failed && !sighting_is_mended(seen);
        build->hits += seen->hits;
        // The run that goes on is not among the catalog's runs.
        if (!known_build(history, seen->target, seen->route, seen->driver_id)->first_run)
            build->first_run =
                earlier_time(build->first_run, earlier_time(seen->first_seen, seen->replayed));
        build->last_run_began = MAX(build->last_run_began, seen->replayed);
        build->last_run = MAX(build->last_run, MAX(seen->last_seen, seen->replayed));
    }
}

static int compare_builds(const void *left, const void *right)
{
    const struct bug_build *a = left;
    const struct bug_build *b = right;
    const int orders[] = {compare_numbers((uint64_t)a->first_run, (uint64_t)b->first_run),
                          b->fails - a->fails, strcmp(a->driver_id, b->driver_id)};
    return first_order(orders, COUNT_OF(orders));
}

static enum bug_status status_of(const struct bug *bug)
{
    const struct bug_build *newest = &bug->builds.items[bug->builds.count - 1];
    for (size_t b = 0; b < bug->builds.count; b++)
        if (bug->builds.items[b].fails && bug->builds.items[b].last_run > newest->last_run_began)
            return BUG_OPEN;
    return newest->fails ? BUG_OPEN : BUG_FIXED;
}

// NULL if the run says nothing about the bug.
static const struct bug_build *build_in(const struct bug *bug, const struct tally *run)
{
    if (!same_string(run->target, bug->first->target) ||
        !same_string(run->route, bug->first->route))
        return NULL;
    for (size_t b = 0; b < bug->builds.count; b++)
        if (same_string(bug->builds.items[b].driver_id, run->driver_id))
            return &bug->builds.items[b];
    return NULL;
}

// Whether a failing run is on a host that has not been upgraded, or of a shard that goes on with
// the build that it had.
static bool was_left_behind(const struct history *history, const struct bug *bug,
                            const struct tally *run)
{
    bool is_last_of_host = true;
    for (const struct tally *earlier = run; earlier != history->runs.items;) {
        earlier--;
        const struct bug_build *build = build_in(bug, earlier);
        if (!build || !same_string(earlier->host, run->host))
            continue;
        if (is_last_of_host && build->fails)
            return true;
        is_last_of_host = false;
        if (earlier->shard.count == run->shard.count && earlier->shard.index == run->shard.index)
            return same_string(earlier->driver_id, run->driver_id);
    }
    return false;
}

// A bug was fixed once a build that passes had a whole run with no failing build beside it. Any
// failing run after that brings it back, even with the id of the build that it was found on.
static uint64_t count_returns(const struct history *history, const struct bug *bug)
{
    uint64_t returns = 0;
    int64_t fails_until = 0;
    int64_t fixed_since = 0;
    for (size_t r = 0; r < history->runs.count; r++) {
        const struct tally *run = &history->runs.items[r];
        const struct bug_build *build = build_in(bug, run);
        if (build && build->fails) {
            returns +=
                fixed_since && run_began(run) >= fixed_since && !was_left_behind(history, bug, run);
            fixed_since = 0;
            fails_until = MAX(fails_until, run_ended(run));
        } else if (build && (fails_until || build->has_failed) && run_began(run) >= fails_until) {
            fixed_since = earlier_time(fixed_since, run_ended(run));
        }
    }
    // A campaign that goes on has no run in the catalog yet.
    const struct bug_build *newest = &bug->builds.items[bug->builds.count - 1];
    return returns + (fixed_since && newest->fails && newest->first_run >= fixed_since);
}

// A rebuild can keep the id of the build that passed. Then cases that never pass by chance have
// both passed and failed under one id.
static bool has_returned_within(const struct bug *bug, const struct bug_build *build)
{
    bool has_returned = false;
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        const struct finding *finding = bug_case(bug, c);
        const struct sighting *seen =
            finding_sighting(finding, finding->target, finding->route, build->driver_id);
        if (seen && seen->replayed && !seen->has_passed)
            return false;
        has_returned |= seen && seen->has_passed && !sighting_is_mended(seen) &&
                        (seen->hits > 0 || sighting_failed_replay(seen)) &&
                        finding->repeats.failures == finding->repeats.runs;
    }
    return has_returned;
}

static void trace(struct arena *arena, struct history *history, struct bug *bug)
{
    for (size_t c = 0; c <= bug->duplicates.count; c++)
        add_builds(arena, history, bug, bug_case(bug, c));
    qsort(bug->builds.items, bug->builds.count, sizeof *bug->builds.items, compare_builds);
    bug->status = status_of(bug);
    bool has_passed = false;
    for (size_t b = 0; b < bug->builds.count; b++) {
        const struct bug_build *build = &bug->builds.items[b];
        has_passed |= !build->fails;
        bug->regressions += build->fails && has_returned_within(bug, build);
    }
    bug->regressions += has_passed ? count_returns(history, bug) : 0;
    bug->is_regression = bug->regressions > 0 && bug->status != BUG_FIXED;
}

void trace_bugs(struct arena *arena, const struct catalog *catalog, const struct bugs *bugs)
{
    struct history history = {0};
    struct tallies *runs = &history.runs;
    for (size_t r = 0; r < catalog->runs.count; r++)
        APPEND(&history.arena, *runs, catalog->runs.items[r]);
    if (runs->count > 0)
        qsort(runs->items, runs->count, sizeof *runs->items, compare_beginnings);
    time_builds(&history, runs);
    for (size_t b = 0; b < bugs->count; b++)
        trace(arena, &history, &bugs->items[b]);
    arena_free(&history.arena);
}
