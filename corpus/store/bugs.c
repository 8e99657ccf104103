#include "corpus/store/bug_parts.h"
#include "corpus/store/title.h"
#include "support/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

const struct finding *bug_case(const struct bug *bug, size_t index)
{
    return index == 0 ? bug->first : bug->duplicates.items[index - 1];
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
        fails = seen->hits > 0 || sighting_failed_replay(seen);
        if (sighting_failed_replay(seen))
            *shown = finding_as_replayed(finding, seen);
    }
    shown->driver = build->driver;
    shown->driver_id = build->driver_id;
    return fails;
}

// A person who calls one bug a duplicate of another expects to go on seeing the other.
static bool beats_best(const struct bug *bug, const struct finding *finding,
                       const struct finding *shown)
{
    const int orders[] = {findings_include(bug->called_duplicates, finding) -
                              findings_include(bug->called_duplicates, bug->best),
                          compare_numbers(shown->class, bug->row.class),
                          compare_numbers(shown->instructions, bug->row.instructions)};
    return first_order(orders, COUNT_OF(orders)) < 0;
}

static void choose_row(struct bug *bug)
{
    const struct bug_build *build = &bug->builds.items[bug->builds.count - 1];
    while (!build->has_failed)
        build--;
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        struct finding shown;
        if (fails_on(bug_case(bug, c), build, &shown) &&
            (!bug->best || beats_best(bug, bug_case(bug, c), &shown))) {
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
        // The pattern that has widened most speaks for all that a campaign has joined.
        if (findings_include(bug->called_duplicates, finding) !=
            findings_include(bug->called_duplicates, bug->best))
            continue;
        if (finding->pattern_revision > row->pattern_revision ||
            (*finding->pattern && !*row->pattern)) {
            row->pattern = finding->pattern;
            row->needs = finding->needs;
            row->pattern_revision = finding->pattern_revision;
        }
    }
}

const char *finding_id(struct arena *arena, const struct finding *finding)
{
    struct arena scratch = {0};
    // The cases in the queue come and go, but their symptom stays.
    const char *name = finding->is_minimised ? arena_format(&scratch, "%s\n%s\n%s", finding->file,
                                                            finding->target, finding->route)
                                             : finding_symptom_key(&scratch, finding);
    const char *id = arena_format(arena, "%010" PRIx64, XXH64(name, strlen(name), 0) >> 24);
    arena_free(&scratch);
    return id;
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

struct bugs catalog_bugs(struct arena *arena, const struct catalog *catalog)
{
    const struct bugs bugs = group_findings(arena, catalog);
    trace_bugs(arena, catalog, &bugs);
    for (struct bug *bug = bugs.items; bug < bugs.items + bugs.count; bug++) {
        struct arena scratch = {0};
        choose_row(bug);
        bug->id = finding_id(arena, bug->id_source);
        bug->title = arena_strdup(arena, finding_title(&scratch, &bug->row));
        bug->link = bug->note = "";
        arena_free(&scratch);
    }
    apply_decisions(catalog, &bugs);
    qsort(bugs.items, bugs.count, sizeof *bugs.items, compare_bugs);
    return bugs;
}
