// Which findings are one bug of one target: those that campaigns have shown to be, unless people
// have decided otherwise.
#include "corpus/store/bug_parts.h"
#include "corpus/store/partition.h"

#include <stdlib.h>

struct grouping {
    struct arena arena;
    const struct catalog *catalog;
    struct findings findings; // by age
    struct map positions;     // from 1, by address
    struct partition sets;
    bool *is_called_duplicate; // by a person; by position
};

static int compare_ages(const void *left, const void *right)
{
    return compare_finding_ages(*(struct finding *const *)left, *(struct finding *const *)right);
}

static size_t position_of(const struct grouping *grouping, const struct finding *finding)
{
    return map_get(&grouping->positions, &(uintptr_t){(uintptr_t)finding}, sizeof(uintptr_t))
               .number -
           1;
}

static bool may_be_one(const struct finding *a, const struct finding *b)
{
    return a->is_listed && !a->is_retired && b->is_listed && !b->is_retired &&
           a->is_minimised == b->is_minimised && same_string(a->target, b->target) &&
           same_string(a->route, b->route);
}

static void join(const struct grouping *grouping, const struct finding *a, const struct finding *b)
{
    if (may_be_one(a, b))
        partition_join(&grouping->sets, position_of(grouping, a), position_of(grouping, b));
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

static void regroup(struct grouping *grouping, const struct decision *decision)
{
    struct arena *arena = &grouping->arena;
    const struct findings these = all_named_findings(arena, grouping->catalog, decision->bugs);
    const struct findings those = all_named_findings(arena, grouping->catalog, decision->others);
    for (size_t a = 0; a < these.count; a++) {
        const size_t one = position_of(grouping, these.items[a]);
        for (size_t b = 0; b < those.count; b++) {
            // Queued cases stay with their symptom, which gives their id. Their rows can join.
            if (!these.items[a]->is_minimised || !may_be_one(these.items[a], those.items[b]))
                continue;
            const size_t other = position_of(grouping, those.items[b]);
            if (decision->regrouping == REGROUP_SPLIT) {
                partition_keep_apart(arena, &grouping->sets, one, other);
            } else if (partition_root(&grouping->sets, one) !=
                           partition_root(&grouping->sets, other) &&
                       !partition_separates(&grouping->sets, one, other)) {
                grouping->is_called_duplicate[one] = true;
                partition_join(&grouping->sets, one, other);
            }
        }
    }
}

// The cases on one side of a split may have been joined only through one on the other side.
static void hold_together(struct grouping *grouping, struct named_bugs side)
{
    for (size_t b = 0; b < side.count; b++) {
        const struct findings cases =
            named_findings(&grouping->arena, grouping->catalog, &side.items[b]);
        for (size_t c = 1; c < cases.count; c++)
            join(grouping, cases.items[0], cases.items[c]);
    }
}

static struct grouping one_set_each(const struct catalog *catalog)
{
    struct grouping grouping = {.catalog = catalog};
    struct findings *findings = &grouping.findings;
    findings->items = NEW(&grouping.arena, struct finding *, catalog->findings.count);
    for (size_t i = 0; i < catalog->findings.count; i++)
        if (!catalog->findings.items[i]->is_retired)
            findings->items[findings->count++] = catalog->findings.items[i];
    qsort((void *)findings->items, findings->count, sizeof(struct finding *), compare_ages);
    grouping.sets = partition_new(&grouping.arena, findings->count);
    grouping.is_called_duplicate = NEW(&grouping.arena, bool, findings->count);
    for (size_t i = 0; i < findings->count; i++)
        map_at(&grouping.arena, &grouping.positions, &(uintptr_t){(uintptr_t)findings->items[i]},
               sizeof(uintptr_t))
            ->number = i + 1;
    return grouping;
}

static struct bugs bugs_of(struct arena *arena, struct grouping *grouping)
{
    const size_t count = grouping->findings.count;
    struct bugs bugs = {NEW(arena, struct bug, count), 0, count};
    struct bug **bug_of = NEW(&grouping->arena, struct bug *, count);
    for (size_t i = 0; i < count; i++) {
        struct finding *finding = grouping->findings.items[i];
        const size_t root = partition_root(&grouping->sets, i);
        struct bug *bug = bug_of[i] = root == i ? &bugs.items[bugs.count++] : bug_of[root];
        if (root == i)
            bug->id_source = bug->first = finding;
        else
            APPEND(arena, bug->duplicates, finding);
        if (grouping->is_called_duplicate[i])
            APPEND(arena, bug->called_duplicates, finding);
        if (grouping->is_called_duplicate[position_of(grouping, bug->id_source)] &&
            !grouping->is_called_duplicate[i])
            bug->id_source = finding;
    }
    return bugs;
}

struct bugs group_findings(struct arena *arena, const struct catalog *catalog)
{
    struct grouping grouping = one_set_each(catalog);
    const struct decisions *decisions = &catalog->decisions;
    // What comes first holds: the latest decision, and any decision before an observation.
    for (size_t d = decisions->count; d-- > 0;)
        if (!decisions->items[d].is_undone)
            regroup(&grouping, &decisions->items[d]);
    for (size_t d = decisions->count; d-- > 0;) {
        if (decisions->items[d].is_undone || decisions->items[d].regrouping != REGROUP_SPLIT)
            continue;
        hold_together(&grouping, decisions->items[d].bugs);
        hold_together(&grouping, decisions->items[d].others);
    }
    for (size_t i = 0; i < catalog->duplicates.count; i++)
        join(&grouping, catalog->duplicates.items[i].finding,
             catalog->duplicates.items[i].original);
    join_unstudied(&grouping);
    join_queued(&grouping);
    const struct bugs bugs = bugs_of(arena, &grouping);
    arena_free(&grouping.arena);
    return bugs;
}
