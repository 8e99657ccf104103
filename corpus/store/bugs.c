#include "corpus/store/bugs.h"

#include "corpus/store/title.h"
#include "support/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

// Disjoint sets of findings. The root of each is its earliest.
struct grouping {
    struct arena arena;
    struct findings findings; // by age
    size_t *parents;
    struct map positions; // from 1, by address
    struct map builds;    // what the runs tell of each, by target, route and driver id
};

const char *bug_status_name(enum bug_status status)
{
    static const char *const names[] = {[BUG_OPEN] = "open",
                                        [BUG_REPORTED] = "reported",
                                        [BUG_WONTFIX] = "wontfix",
                                        [BUG_INVALID] = "invalid",
                                        [BUG_FIXED] = "fixed"};
    return names[status];
}

const struct finding *bug_case(const struct bug *bug, size_t index)
{
    return index == 0 ? bug->first : bug->duplicates.items[index - 1];
}

static int compare_ages(const void *left, const void *right)
{
    return compare_finding_ages(*(struct finding *const *)left, *(struct finding *const *)right);
}

static size_t root_of(const struct grouping *grouping, size_t index)
{
    while (grouping->parents[index] != index)
        index = grouping->parents[index] = grouping->parents[grouping->parents[index]];
    return index;
}

static size_t position_of(const struct grouping *grouping, const struct finding *finding)
{
    return map_get(&grouping->positions, &(uintptr_t){(uintptr_t)finding}, sizeof(uintptr_t))
        .number;
}

static void join(const struct grouping *grouping, const struct finding *a, const struct finding *b)
{
    if (!position_of(grouping, a) || !position_of(grouping, b) ||
        a->is_minimised != b->is_minimised || !same_string(a->target, b->target) ||
        !same_string(a->route, b->route))
        return;
    const size_t one = root_of(grouping, position_of(grouping, a) - 1);
    const size_t other = root_of(grouping, position_of(grouping, b) - 1);
    grouping->parents[MAX(one, other)] = MIN(one, other);
}

static void join_queued(struct grouping *grouping)
{
    struct map firsts = {0};
    for (size_t i = 0; i < grouping->findings.count; i++) {
        struct finding *queued = grouping->findings.items[i];
        if (queued->is_minimised)
            continue;
        union map_value *first =
            map_at_string(&grouping->arena, &firsts, finding_symptom_key(&grouping->arena, queued));
        first->pointer = first->pointer ? first->pointer : queued;
        join(grouping, first->pointer, queued);
    }
}

static int compare_needs(const void *left, const void *right)
{
    const struct finding *a = *(struct finding *const *)left;
    const struct finding *b = *(struct finding *const *)right;
    const int order = count_features(a->needs) - count_features(b->needs);
    return order ? order : compare_ages(left, right);
}

// Release 0.1 noted no duplicates, but it stored what each finding needs. Until a campaign has
// studied them, one of its findings goes with the first of its symptom that needs no more.
static void join_unstudied(struct grouping *grouping)
{
    struct arena *arena = &grouping->arena;
    struct findings unstudied = {NEW(arena, struct finding *, grouping->findings.count), 0,
                                 grouping->findings.count};
    for (size_t i = 0; i < grouping->findings.count; i++) {
        struct finding *finding = grouping->findings.items[i];
        if (finding->is_minimised && !finding->symptom && !*finding->pattern && !finding->original)
            unstudied.items[unstudied.count++] = finding;
    }
    qsort((void *)unstudied.items, unstudied.count, sizeof(struct finding *), compare_needs);
    struct map symptoms = {0};
    for (size_t i = 0; i < unstudied.count; i++) {
        struct finding *finding = unstudied.items[i];
        union map_value *value = map_at_string(
            arena, &symptoms,
            arena_format(arena, "%s\n%s", finding->driver_id, finding_symptom_key(arena, finding)));
        value->pointer = value->pointer ? value->pointer : NEW(arena, struct findings, 1);
        struct findings *generals = value->pointer;
        size_t g = 0;
        while (g < generals->count && !has_all_features(finding->needs, generals->items[g]->needs))
            g++;
        if (g < generals->count)
            join(grouping, generals->items[g], finding);
        // A wrong value that needs nothing would stand for every other.
        else if (finding->needs || finding->outcome != OUTCOME_MISMATCH)
            APPEND(arena, *generals, finding);
    }
}

static struct bug_build *known_build(struct grouping *grouping, const char *target,
                                     const char *route, const char *driver_id)
{
    struct arena *arena = &grouping->arena;
    union map_value *value = map_at_string(
        arena, &grouping->builds, arena_format(arena, "%s\n%s\n%s", target, route, driver_id));
    value->pointer = value->pointer ? value->pointer : NEW(arena, struct bug_build, 1);
    return value->pointer;
}

static void time_builds(struct grouping *grouping, const struct tallies *runs)
{
    for (size_t r = 0; r < runs->count; r++) {
        const struct tally *run = &runs->items[r];
        struct bug_build *build = known_build(grouping, run->target, run->route, run->driver_id);
        // Each run of a node comes after its earlier ones, whatever the clock says.
        const int64_t began = MAX(run->started, run->follows + 1);
        build->first_run = earlier_time(build->first_run, began);
        build->last_run_began = MAX(build->last_run_began, began);
        build->last_run = MAX(build->last_run, MAX(run->updated, began));
    }
}

static struct bug_build *build_of(struct arena *arena, struct grouping *grouping, struct bug *bug,
                                  const char *driver, const char *driver_id)
{
    for (size_t b = 0; b < bug->builds.count; b++)
        if (same_string(bug->builds.items[b].driver_id, driver_id))
            return &bug->builds.items[b];
    struct bug_build build =
        *known_build(grouping, bug->first->target, bug->first->route, driver_id);
    build.driver = driver;
    build.driver_id = driver_id;
    APPEND(arena, bug->builds, build);
    return &bug->builds.items[bug->builds.count - 1];
}

static bool has_failed_replay(const struct sighting *seen)
{
    return seen->replayed && seen->outcome != OUTCOME_PASS;
}

static void add_builds(struct arena *arena, struct grouping *grouping, struct bug *bug,
                       const struct finding *finding)
{
    build_of(arena, grouping, bug, finding->driver, finding->driver_id)->fails = true;
    for (size_t s = 0; s < finding->sightings.count; s++) {
        const struct sighting *seen = &finding->sightings.items[s];
        if (!sighting_is_at_home(finding, seen))
            continue;
        struct bug_build *build = build_of(arena, grouping, bug, seen->driver, seen->driver_id);
        build->fails |= seen->hits > 0 || has_failed_replay(seen);
        build->hits += seen->hits;
        // The run that goes on is not among the catalog's runs.
        if (!known_build(grouping, seen->target, seen->route, seen->driver_id)->first_run)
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

struct finding finding_as_replayed(const struct finding *finding, const struct sighting *replay)
{
    struct finding shown = *finding;
    shown.target = replay->target;
    shown.route = replay->route;
    shown.driver = replay->driver;
    shown.driver_id = replay->driver_id;
    shown.outcome = replay->outcome;
    shown.class = replay->class;
    shown.is_suspect = replay->is_suspect;
    shown.backend = replay->backend;
    shown.signature = replay->signature;
    shown.detail = replay->detail;
    shown.symptom = replay->symptom;
    shown.in_opencl_c = replay->in_opencl_c;
    shown.cures = (struct cures){0};
    shown.hits = MAX(replay->hits, 1);
    shown.first_seen = earlier_time(replay->first_seen, replay->replayed);
    shown.last_seen = MAX(replay->last_seen, replay->replayed);
    return shown;
}

// Whether the finding is known to fail on the build. `shown` becomes how.
static bool fails_on(const struct finding *finding, const struct bug_build *build,
                     struct finding *shown)
{
    *shown = *finding;
    bool fails = same_string(finding->driver_id, build->driver_id);
    for (size_t s = 0; s < finding->sightings.count && !fails; s++) {
        const struct sighting *seen = &finding->sightings.items[s];
        if (!sighting_is_at_home(finding, seen) || !same_string(seen->driver_id, build->driver_id))
            continue;
        fails = seen->hits > 0 || has_failed_replay(seen);
        if (has_failed_replay(seen))
            *shown = finding_as_replayed(finding, seen);
    }
    shown->driver = build->driver;
    shown->driver_id = build->driver_id;
    return fails;
}

static bool is_better(const struct finding *a, const struct finding *b)
{
    return a->class != b->class ? a->class < b->class : a->instructions < b->instructions;
}

static void choose_row(struct bug *bug)
{
    const struct bug_build *build = &bug->builds.items[bug->builds.count - 1];
    while (!build->fails)
        build--;
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        struct finding shown;
        if (fails_on(bug_case(bug, c), build, &shown) &&
            (!bug->best || is_better(&shown, &bug->row))) {
            bug->best = bug_case(bug, c);
            bug->row = shown;
        }
    }
    struct finding *row = &bug->row;
    row->hits = row->own_hits = 0;
    row->first_seen = row->last_seen = 0;
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        const struct finding *finding = bug_case(bug, c);
        row->hits += finding->hits;
        row->own_hits += finding->own_hits;
        row->first_seen = earlier_time(row->first_seen, finding->first_seen);
        row->last_seen = MAX(row->last_seen, finding->last_seen);
        // The pattern that has widened most speaks for all.
        if (finding->pattern_revision > row->pattern_revision ||
            (*finding->pattern && !*row->pattern)) {
            row->pattern = finding->pattern;
            row->needs = finding->needs;
            row->pattern_revision = finding->pattern_revision;
        }
    }
}

static void sum_up(struct arena *arena, struct grouping *grouping, struct bug *bug)
{
    const struct finding *first = bug->first;
    // The cases in the queue come and go, but their symptom stays.
    const char *name = first->is_minimised ? arena_format(&grouping->arena, "%s\n%s\n%s",
                                                          first->file, first->target, first->route)
                                           : finding_symptom_key(&grouping->arena, first);
    bug->id = arena_format(arena, "%010" PRIx64, XXH64(name, strlen(name), 0) >> 24);
    for (size_t c = 0; c <= bug->duplicates.count; c++)
        add_builds(arena, grouping, bug, bug_case(bug, c));
    qsort(bug->builds.items, bug->builds.count, sizeof *bug->builds.items, compare_builds);
    bug->status = status_of(bug);
    choose_row(bug);
    bug->title = arena_strdup(arena, finding_title(&grouping->arena, &bug->row));
    bug->link = bug->note = "";
}

int compare_for_reading(const struct bug *a, const struct bug *b)
{
    const struct finding *x = &a->row;
    const struct finding *y = &b->row;
    const int orders[] = {compare_numbers(a->status, b->status),
                          compare_numbers(x->class, y->class),
                          (y->outcome == OUTCOME_MISMATCH) - (x->outcome == OUTCOME_MISMATCH),
                          y->is_minimised - x->is_minimised,
                          b->is_regression - a->is_regression,
                          x->is_suspect - y->is_suspect,
                          compare_numbers(y->hits, x->hits),
                          strcmp(x->target, y->target),
                          strcmp(x->route, y->route),
                          strcmp(x->file, y->file)};
    return first_order(orders, COUNT_OF(orders));
}

static int compare_bugs(const void *left, const void *right)
{
    return compare_for_reading(left, right);
}

static struct grouping one_set_each(const struct catalog *catalog)
{
    struct grouping grouping = {0};
    struct findings *findings = &grouping.findings;
    findings->items = NEW(&grouping.arena, struct finding *, catalog->findings.count);
    for (size_t i = 0; i < catalog->findings.count; i++)
        if (!catalog->findings.items[i]->is_retired)
            findings->items[findings->count++] = catalog->findings.items[i];
    qsort((void *)findings->items, findings->count, sizeof(struct finding *), compare_ages);
    grouping.parents = NEW(&grouping.arena, size_t, findings->count);
    for (size_t i = 0; i < findings->count; i++) {
        grouping.parents[i] = i;
        map_at(&grouping.arena, &grouping.positions, &(uintptr_t){(uintptr_t)findings->items[i]},
               sizeof(uintptr_t))
            ->number = i + 1;
    }
    return grouping;
}

struct bugs catalog_bugs(struct arena *arena, const struct catalog *catalog)
{
    struct grouping grouping = one_set_each(catalog);
    for (size_t i = 0; i < catalog->duplicates.count; i++)
        join(&grouping, catalog->duplicates.items[i].finding,
             catalog->duplicates.items[i].original);
    join_unstudied(&grouping);
    join_queued(&grouping);
    time_builds(&grouping, &catalog->runs);

    const size_t count = grouping.findings.count;
    struct bugs bugs = {NEW(arena, struct bug, count), 0, count};
    size_t *bug_of = NEW(&grouping.arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        const size_t root = root_of(&grouping, i);
        if (root == i) {
            bug_of[i] = bugs.count;
            bugs.items[bugs.count++].first = grouping.findings.items[i];
        } else {
            APPEND(arena, bugs.items[bug_of[root]].duplicates, grouping.findings.items[i]);
        }
    }
    for (size_t b = 0; b < bugs.count; b++)
        sum_up(arena, &grouping, &bugs.items[b]);
    qsort(bugs.items, bugs.count, sizeof *bugs.items, compare_bugs);
    arena_free(&grouping.arena);
    return bugs;
}
