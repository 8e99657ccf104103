// Whether bugs of two targets are one. Failing alike is not enough: many bugs end in one place, and
// one case can meet two bugs. They must also need the same, which their patterns tell.
#include "case/file/case_file.h"
#include "case/tags/pattern.h"
#include "corpus/store/bug_rows.h"

#include <inttypes.h>
#include <stdlib.h>

// A command gets one module: no options, no second build, and set values as defaults.
static bool needs_host_calls(feature_set features)
{
    return HAS_FEATURE(features, FEATURE_SPEC_SET) || HAS_FEATURE(features, FEATURE_UNOPTIMISED) ||
           HAS_FEATURE(features, FEATURE_REBUILD) ||
           HAS_FEATURE(features, FEATURE_COMPILE_AND_LINK) ||
           HAS_FEATURE(features, FEATURE_SEVERAL_PROGRAMS);
}

bool could_show(enum backend backend, const struct finding *failure)
{
    // A rewriter and a compiler have different work to get wrong.
    if ((backend == BACKEND_TRANSFORM) != (failure->backend == BACKEND_TRANSFORM))
        return false;
    if (backend == failure->backend || backend == BACKEND_DEVICE)
        return true;
    if (failure->outcome == OUTCOME_MISMATCH)
        return false;
    if (backend == BACKEND_COMPILE)
        return phase_builds(failure->phase) && !needs_host_calls(failure->features);
    // From the launch on, what does not point into the driver may come from the running kernel.
    return phase_builds(failure->phase) || failure->phase == PHASE_SPECIALISE || failure->detail;
}

const struct sighting *last_replay_on(const struct finding *finding, const char *target)
{
    const struct sighting *last = NULL;
    for (size_t s = 0; s < finding->sightings.count; s++) {
        const struct sighting *seen = &finding->sightings.items[s];
        if (!seen->replayed || !same_string(seen->target, target) ||
            !same_string(seen->route, finding->route))
            continue;
        if (!last || seen->replayed > last->replayed ||
            (seen->replayed == last->replayed && strcmp(seen->driver_id, last->driver_id) > 0))
            last = seen;
    }
    return last;
}

struct compared_bug {
    const struct bug *bug;
    bool is_read;
    struct pattern pattern;
    struct sites sites; // of its best case
    uint64_t hash;      // likewise, or 0
};

struct comparison {
    struct arena arena;
    const char *folder;
};

static void read_once(struct comparison *comparison, struct compared_bug *one)
{
    if (one->is_read)
        return;
    struct arena scratch = {0};
    struct error error;
    const struct finding *row = &one->bug->row;
    const struct test_case *test =
        finding_read_case(&scratch, comparison->folder, row->file, &error);
    if (test && row->is_minimised)
        one->sites = case_sites(&comparison->arena, test);
    one->hash = test ? case_hash(test) : 0;
    one->pattern = pattern_parse(&comparison->arena, row->pattern);
    one->is_read = true;
    arena_free(&scratch);
}

// What the first one's case gave on the build on which the other fails, or NULL.
static const struct sighting *replay_beside(const struct finding *one, const struct finding *other)
{
    const struct sighting *seen =
        finding_sighting(one, other->target, other->route, other->driver_id);
    return seen && seen->replayed ? seen : NULL;
}

static bool passes_beside(const struct finding *one, const struct finding *other)
{
    const struct sighting *seen = replay_beside(one, other);
    return seen && seen->outcome == OUTCOME_PASS && could_show(seen->backend, one);
}

static bool fails_beside(const struct finding *one, const struct finding *other)
{
    const struct sighting *seen = replay_beside(one, other);
    return seen && seen->outcome != OUTCOME_PASS && seen->symptom == other->symptom;
}

// Then the repair of either bug edits a site that the other needs.
static bool has_site_of_both(const struct sites *sites, const struct pattern *a,
                             const struct pattern *b)
{
    for (size_t s = 0; s < sites->count && a->count > 0 && b->count > 0; s++)
        if (site_matches(&a->items[0], &sites->items[s]) &&
            site_matches(&b->items[0], &sites->items[s]))
            return true;
    return false;
}

static bool are_one(struct comparison *comparison, struct compared_bug *a, struct compared_bug *b)
{
    const struct finding *x = &a->bug->row;
    const struct finding *y = &b->bug->row;
    if (same_string(x->target, y->target) || passes_beside(x, y) || passes_beside(y, x) ||
        !(x->detail || (fails_beside(x, y) && fails_beside(y, x))))
        return false;
    read_once(comparison, a);
    read_once(comparison, b);
    // A queued case has no pattern yet.
    if (!x->is_minimised || !y->is_minimised)
        return x->is_minimised == y->is_minimised && a->hash && a->hash == b->hash;
    if (!has_site_of_both(&a->sites, &a->pattern, &b->pattern) &&
        !has_site_of_both(&b->sites, &a->pattern, &b->pattern))
        return false;
    // With no word from the drivers, one site in common says too little.
    return x->detail || pattern_matches(&a->pattern, &b->sites) ||
           pattern_matches(&b->pattern, &a->sites);
}

// Only bugs with equal keys can be one.
static const char *likeness_key(struct arena *arena, const struct finding *row)
{
    return row->detail ? arena_format(arena, "%s\n\n%s", row->route, row->detail)
                       : arena_format(arena, "%s\n%" PRIx64, row->route, row->symptom);
}

static int compare_ages(const void *left, const void *right)
{
    return compare_finding_ages(((const struct compared_bug *)left)->bug->first,
                                ((const struct compared_bug *)right)->bug->first);
}

// A set while it grows.
struct open_set {
    size_t index;
    LIST(struct compared_bug *) members;
    struct open_set *next; // with the same key
};

static bool is_one_with_all(struct comparison *comparison, const struct open_set *set,
                            struct compared_bug *one)
{
    for (size_t m = 0; m < set->members.count; m++)
        if (!are_one(comparison, set->members.items[m], one))
            return false;
    return true;
}

struct bug_sets same_bugs(struct arena *arena, const struct catalog *catalog,
                          const struct bugs *bugs)
{
    struct comparison comparison = {.folder = catalog->folder};
    struct arena *scratch = &comparison.arena;
    struct compared_bug *compared = NEW(scratch, struct compared_bug, bugs->count);
    for (size_t b = 0; b < bugs->count; b++)
        compared[b].bug = &bugs->items[b];
    qsort(compared, bugs->count, sizeof *compared, compare_ages);

    struct bug_sets sets = {0};
    struct map alike = {0};
    for (size_t b = 0; b < bugs->count; b++) {
        const struct finding *row = &compared[b].bug->row;
        struct open_set *none = NULL;
        struct open_set **set = &none;
        if (row->is_minimised ? *row->pattern != '\0' : row->detail != NULL) {
            union map_value *list = map_at_string(scratch, &alike, likeness_key(scratch, row));
            list->pointer = list->pointer ? list->pointer : NEW(scratch, struct open_set, 1);
            set = &((struct open_set *)list->pointer)->next;
        }
        while (*set && !is_one_with_all(&comparison, *set, &compared[b]))
            set = &(*set)->next;
        if (!*set) {
            *set = NEW(scratch, struct open_set, 1);
            (*set)->index = sets.count;
            APPEND(arena, sets, (struct bug_set){0});
        }
        APPEND(scratch, (*set)->members, &compared[b]);
        APPEND(arena, sets.items[(*set)->index], compared[b].bug);
    }
    arena_free(scratch);
    return sets;
}
