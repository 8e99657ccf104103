// Decisions in the catalog: which findings they mean, and what a split changes for a campaign.
#include "case/tags/pattern.h"
#include "corpus/store/catalog.h"
#include "support/order.h"

#include <stdlib.h>

const char *bug_status_name(enum bug_status status)
{
    static const char *const names[] = {[BUG_OPEN] = "open",
                                        [BUG_REPORTED] = "reported",
                                        [BUG_WONTFIX] = "wontfix",
                                        [BUG_INVALID] = "invalid",
                                        [BUG_FIXED] = "fixed"};
    return names[status];
}

bool bug_status_parse(const char *name, enum bug_status *status)
{
    for (*status = BUG_OPEN; *status < BUG_FIXED; ++*status)
        if (same_string(name, bug_status_name(*status)))
            return true;
    return false;
}

struct finding *finding_now(const struct catalog *catalog, struct finding *entry)
{
    // Two runs may each have given a case's hits to the other case.
    for (size_t steps = 0; entry && (entry->is_retired || !entry->is_listed); steps++)
        entry = steps < catalog->entries.count ? entry->heir : NULL;
    return entry;
}

static void add_findings(struct arena *arena, const struct catalog *catalog,
                         const struct named_bug *bug, struct findings *findings)
{
    for (size_t f = 0; f < bug->files.count; f++) {
        struct finding *finding = finding_now(
            catalog, catalog_find(catalog, bug->files.items[f], bug->target, bug->route));
        if (finding)
            APPEND(arena, *findings, finding);
    }
}

struct findings named_findings(struct arena *arena, const struct catalog *catalog,
                               const struct named_bug *bug)
{
    struct findings findings = {0};
    add_findings(arena, catalog, bug, &findings);
    return findings;
}

struct findings all_named_findings(struct arena *arena, const struct catalog *catalog,
                                   struct named_bugs bugs)
{
    struct findings findings = {0};
    for (size_t b = 0; b < bugs.count; b++)
        add_findings(arena, catalog, &bugs.items[b], &findings);
    return findings;
}

static void mark_awaited(struct findings cases, bool awaits_fix)
{
    for (size_t c = 0; c < cases.count; c++)
        cases.items[c]->awaits_fix = awaits_fix;
}

// Either side of a join may have been reported, and one replay too many does no harm.
static void mark_reported(const struct catalog *catalog)
{
    struct arena arena = {0};
    for (size_t d = 0; d < catalog->decisions.count; d++) {
        const struct decision *decision = &catalog->decisions.items[d];
        const bool is_join = decision->regrouping == REGROUP_JOIN;
        if (decision->is_undone || !(decision->has_status || is_join))
            continue;
        const bool awaits_fix = !decision->has_status || decision->status == BUG_REPORTED;
        mark_awaited(all_named_findings(&arena, catalog, decision->bugs), awaits_fix);
        if (is_join)
            mark_awaited(all_named_findings(&arena, catalog, decision->others), awaits_fix);
        arena_free(&arena);
    }
}

// A pattern that has widened to take in the other's case is as wrong as the grouping was.
static void narrow_pattern(struct finding *finding, const struct finding *other)
{
    if (!finding->first_pattern || !other->first_pattern)
        return;
    struct arena arena = {0};
    const struct pattern own = pattern_parse(&arena, finding->pattern);
    const struct pattern foreign = pattern_parse(&arena, other->first_pattern);
    if (pattern_covers(&own, &foreign)) {
        finding->pattern = finding->first_pattern;
        finding->needs = finding->first_needs;
    }
    arena_free(&arena);
}

static void keep_apart(struct catalog *catalog, struct finding *one, struct finding *other)
{
    if (one == other || !one->is_minimised || !other->is_minimised ||
        !same_string(one->target, other->target) || !same_string(one->route, other->route))
        return;
    APPEND(&catalog->arena, catalog->apart, (struct duplicate){one, other});
    narrow_pattern(one, other);
    narrow_pattern(other, one);
}

// A join needs nothing of the kind: both patterns go on steering, and the hits add up in the bug.
static void apply_splits(struct catalog *catalog)
{
    struct arena scratch = {0};
    catalog->apart.count = 0;
    for (size_t d = 0; d < catalog->decisions.count; d++) {
        const struct decision *split = &catalog->decisions.items[d];
        if (split->regrouping != REGROUP_SPLIT || split->is_undone)
            continue;
        const struct findings these = all_named_findings(&scratch, catalog, split->bugs);
        const struct findings those = all_named_findings(&scratch, catalog, split->others);
        for (size_t a = 0; a < these.count; a++)
            for (size_t b = 0; b < those.count; b++)
                keep_apart(catalog, these.items[a], those.items[b]);
    }
    catalog_link_again(catalog);
    arena_free(&scratch);
}

static int compare_decisions(const void *left, const void *right)
{
    const struct decision *a = left;
    const struct decision *b = right;
    const int orders[] = {compare_numbers((uint64_t)a->rank, (uint64_t)b->rank),
                          compare_numbers((uint64_t)a->time, (uint64_t)b->time),
                          strcmp(a->id, b->id)};
    return first_order(orders, COUNT_OF(orders));
}

void catalog_take_decisions(struct catalog *catalog, const struct decisions *decisions)
{
    struct decisions *all = &catalog->decisions;
    const size_t known = all->count;
    const size_t apart = catalog->apart.count;
    for (size_t d = 0; d < decisions->count; d++) {
        const struct decision *decision = &decisions->items[d];
        if (map_at_string(&catalog->arena, &catalog->decision_ids, decision->id)->number++ == 0)
            APPEND(&catalog->arena, *all, decision_copy(&catalog->arena, decision));
    }
    if (all->count == 0)
        return;
    qsort(all->items, all->count, sizeof *all->items, compare_decisions);
    for (size_t u = 0; u < all->count; u++)
        for (size_t d = 0; all->items[u].undoes && d < all->count; d++)
            all->items[d].is_undone |= same_string(all->items[d].id, all->items[u].undoes);
    apply_splits(catalog);
    mark_reported(catalog);
    catalog->regroupings += all->count != known || catalog->apart.count != apart;
}
