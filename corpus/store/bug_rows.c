#include "corpus/store/bug_parts.h"
#include "support/order.h"

#include <stdlib.h>

const char *involvement_name(enum involvement involvement)
{
    static const char *const names[] = {[INVOLVEMENT_SHARES] = "has-bug",
                                        [INVOLVEMENT_FAILS] = "fails",
                                        [INVOLVEMENT_PASSES] = "passes",
                                        [INVOLVEMENT_UNKNOWN] = "unknown"};
    return names[involvement];
}

// The strongest word on a target stands, and of equals the first. But a person can put two bugs of
// one target in a row, and then each is listed.
static void involve(struct arena *arena, struct bug_row *row, struct row_target news)
{
    for (size_t t = 0; t < row->targets.count; t++) {
        struct row_target *target = &row->targets.items[t];
        if (same_string(target->name, news.name) && !news.bug) {
            *target = news.involvement < target->involvement ? news : *target;
            return;
        }
    }
    APPEND(arena, row->targets, news);
}

static bool same_detail(const char *a, const char *b)
{
    return a && b && same_string(a, b);
}

static enum involvement involvement_of(const struct finding *failure, const struct sighting *seen)
{
    if (seen->outcome != OUTCOME_PASS)
        return same_detail(seen->detail, failure->detail) ? INVOLVEMENT_SHARES : INVOLVEMENT_FAILS;
    // A case that often passes at home, or that the reference cannot judge, may pass anywhere.
    const bool is_sure =
        failure->repeats.failures == failure->repeats.runs && failure->class != CLASS_DIVERGENCE;
    return is_sure && could_show(seen->backend, failure) ? INVOLVEMENT_PASSES : INVOLVEMENT_UNKNOWN;
}

static void involve_replays(struct arena *arena, struct bug_row *row, const struct finding *failure)
{
    for (size_t s = 0; s < failure->sightings.count; s++) {
        const struct sighting *seen = &failure->sightings.items[s];
        if (seen == last_replay_on(failure, seen->target))
            involve(arena, row,
                    (struct row_target){seen->target, seen->driver_id, seen->backend,
                                        involvement_of(failure, seen), seen->outcome,
                                        seen->signature, NULL});
    }
}

static int compare_targets_of_row(const void *left, const void *right)
{
    const struct row_target *a = left;
    const struct row_target *b = right;
    const int orders[] = {compare_numbers(a->involvement, b->involvement), strcmp(a->name, b->name),
                          a->bug && b->bug ? strcmp(a->bug->id, b->bug->id) : 0};
    return first_order(orders, COUNT_OF(orders));
}

static const char *detail_key(struct arena *arena, const char *target, const struct finding *row)
{
    return arena_format(arena, "%s\n%s\n%s", target, row->route, row->detail);
}

// A target that has not had the case, but has failed alike on another, may well have the bug.
static bool stands_out(const struct bug_row *row, const struct map *details)
{
    const struct finding *lead = &row->lead->row;
    struct arena arena = {0};
    bool is_alone = row->lead->status != BUG_FIXED && row->targets.count > 1 &&
                    row->targets.items[1].involvement == INVOLVEMENT_PASSES;
    for (size_t t = 0; t < row->targets.count && is_alone && lead->detail; t++) {
        const struct row_target *target = &row->targets.items[t];
        is_alone = target->involvement != INVOLVEMENT_UNKNOWN ||
                   !map_get_string(details, detail_key(&arena, target->name, lead)).number;
    }
    arena_free(&arena);
    return is_alone;
}

static struct bug_row row_of(struct arena *arena, const struct bug_set *set,
                             const struct tallies *targets)
{
    struct bug_row row = {.id = set->items[0]->id, .lead = set->items[0]};
    for (size_t b = 0; b < set->count; b++) {
        const struct bug *bug = set->items[b];
        row.hits += bug->row.hits;
        APPEND(arena, row.members, bug);
        if (bug->status < row.lead->status ||
            (bug->status == row.lead->status && bug->is_regression && !row.lead->is_regression))
            row.lead = bug;
        involve(arena, &row,
                (struct row_target){bug->row.target, bug->row.driver_id, bug->row.backend,
                                    INVOLVEMENT_SHARES, bug->row.outcome, bug->row.signature, bug});
    }
    for (size_t b = 0; b < set->count; b++) {
        const struct bug *bug = set->items[b];
        for (size_t c = 0; c <= bug->duplicates.count; c++)
            involve_replays(arena, &row,
                            bug_case(bug, c) == bug->best ? &bug->row : bug_case(bug, c));
    }
    for (size_t t = 0; t < targets->count; t++) {
        const struct tally *tally = &targets->items[t];
        if (same_string(tally->route, row.lead->row.route) && tally->cases > 0)
            involve(arena, &row,
                    (struct row_target){tally->target, tally->driver_id, tally->backend,
                                        INVOLVEMENT_UNKNOWN, OUTCOME_SKIP, "", NULL});
    }
    qsort(row.targets.items, row.targets.count, sizeof *row.targets.items, compare_targets_of_row);
    for (size_t t = 0; t < row.targets.count; t++)
        row.sharers += row.targets.items[t].involvement == INVOLVEMENT_SHARES;
    return row;
}

static int compare_leads(const void *left, const void *right)
{
    const struct bug *a = ((const struct bug_row *)left)->lead;
    const struct bug *b = ((const struct bug_row *)right)->lead;
    return (a > b) - (a < b);
}

struct bug_rows bugs_in_rows(struct arena *arena, const struct catalog *catalog,
                             const struct bugs *bugs)
{
    struct arena scratch = {0};
    const struct bug_sets sets = decided_sets(&scratch, catalog, bugs);
    const struct tallies targets = tallies_by_target(&scratch, &catalog->runs);
    const struct bug_rows rows = {NEW(arena, struct bug_row, sets.count), sets.count, sets.count};
    struct map details = {0};
    for (size_t b = 0; b < bugs->count; b++) {
        const struct finding *row = &bugs->items[b].row;
        if (row->detail)
            map_at_string(&scratch, &details, detail_key(&scratch, row->target, row))->number++;
    }
    for (size_t s = 0; s < sets.count; s++) {
        rows.items[s] = row_of(arena, &sets.items[s], &targets);
        rows.items[s].stands_out = stands_out(&rows.items[s], &details);
    }
    qsort(rows.items, rows.count, sizeof *rows.items, compare_leads);
    arena_free(&scratch);
    return rows;
}
