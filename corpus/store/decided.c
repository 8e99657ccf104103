// What decisions make of the rows: which bugs share one, and each one's status, link and note.
#include "corpus/store/bug_parts.h"
#include "corpus/store/partition.h"

#include <stdlib.h>

struct decided {
    struct arena arena;
    const struct catalog *catalog;
    const struct bugs *bugs;
    struct map positions; // of each case's bug, from 1, by the case's address
};

static struct decided index_cases(const struct catalog *catalog, const struct bugs *bugs)
{
    struct decided decided = {.catalog = catalog, .bugs = bugs};
    for (size_t b = 0; b < bugs->count; b++)
        for (size_t c = 0; c <= bugs->items[b].duplicates.count; c++)
            map_at(&decided.arena, &decided.positions,
                   &(uintptr_t){(uintptr_t)bug_case(&bugs->items[b], c)}, sizeof(uintptr_t))
                ->number = b + 1;
    return decided;
}

// A decision goes with the first of its cases that is here, so a case that is split off leaves the
// decision behind. NULL if none is.
static const struct finding *bearer_of(struct decided *decided, const struct named_bug *named)
{
    const struct findings findings = named_findings(&decided->arena, decided->catalog, named);
    return findings.count ? findings.items[0] : NULL;
}

static size_t position_of(const struct decided *decided, const struct finding *finding)
{
    return map_get(&decided->positions, &(uintptr_t){(uintptr_t)finding}, sizeof(uintptr_t))
               .number -
           1;
}

struct positions {
    size_t *items;
    size_t count, capacity;
};

static struct positions positions_of(struct decided *decided, struct named_bugs named)
{
    struct positions positions = {0};
    for (size_t n = 0; n < named.count; n++) {
        const struct finding *bearer = bearer_of(decided, &named.items[n]);
        if (bearer)
            APPEND(&decided->arena, positions, position_of(decided, bearer));
    }
    return positions;
}

// Marks the bugs that a person has called duplicates.
static void regroup(struct decided *decided, struct partition *rows,
                    const struct decision *decision, bool *is_duplicate)
{
    const struct positions these = positions_of(decided, decision->bugs);
    const struct positions those = positions_of(decided, decision->others);
    for (size_t a = 0; a < these.count; a++) {
        for (size_t b = 0; b < those.count; b++) {
            if (decision->regrouping == REGROUP_SPLIT) {
                partition_keep_apart(&decided->arena, rows, these.items[a], those.items[b]);
            } else if (partition_root(rows, these.items[a]) !=
                           partition_root(rows, those.items[b]) &&
                       !partition_separates(rows, these.items[a], those.items[b])) {
                is_duplicate[these.items[a]] = true;
                partition_join(rows, these.items[a], those.items[b]);
            }
        }
    }
}

static int compare_first_cases(const void *left, const void *right)
{
    return compare_finding_ages((*(const struct bug *const *)left)->id_source,
                                (*(const struct bug *const *)right)->id_source);
}

static struct bug_sets sets_of(struct arena *arena, struct decided *decided,
                               const struct partition *rows, const bool *is_duplicate)
{
    const struct bugs *bugs = decided->bugs;
    const struct bug **by_age = NEW(&decided->arena, const struct bug *, bugs->count);
    for (size_t b = 0; b < bugs->count; b++)
        by_age[b] = &bugs->items[b];
    qsort((void *)by_age, bugs->count, sizeof(struct bug *), compare_first_cases);
    struct bug_sets sets = {0};
    size_t *set_of_root = NEW(&decided->arena, size_t, bugs->count); // from 1
    for (int duplicates = 0; duplicates <= 1; duplicates++) {
        for (size_t b = 0; b < bugs->count; b++) {
            const size_t position = (size_t)(by_age[b] - bugs->items);
            if (is_duplicate[position] != duplicates)
                continue;
            size_t *set = &set_of_root[partition_root(rows, position)];
            if (*set == 0) {
                APPEND(arena, sets, (struct bug_set){0});
                *set = sets.count;
            }
            APPEND(arena, sets.items[*set - 1], by_age[b]);
        }
    }
    return sets;
}

struct bug_sets decided_sets(struct arena *arena, const struct catalog *catalog,
                             const struct bugs *bugs)
{
    const struct bug_sets observed = same_bugs(arena, catalog, bugs);
    if (catalog->decisions.count == 0)
        return observed;
    struct decided decided = index_cases(catalog, bugs);
    struct partition rows = partition_new(&decided.arena, bugs->count);
    bool *is_duplicate = NEW(&decided.arena, bool, bugs->count);
    for (size_t d = catalog->decisions.count; d-- > 0;)
        if (!catalog->decisions.items[d].is_undone)
            regroup(&decided, &rows, &catalog->decisions.items[d], is_duplicate);
    for (size_t s = 0; s < observed.count; s++) {
        const struct bug_set *set = &observed.items[s];
        for (size_t a = 0; a < set->count; a++)
            for (size_t b = 0; b < a; b++)
                partition_join(&rows, (size_t)(set->items[a] - bugs->items),
                               (size_t)(set->items[b] - bugs->items));
    }
    const struct bug_sets sets = sets_of(arena, &decided, &rows, is_duplicate);
    arena_free(&decided.arena);
    return sets;
}

// What the row's decisions add up to.
struct ruling {
    const struct decision *status;
    const char *link, *note;
};

// Whether a person has since called this case's bug a duplicate of another in its row.
static bool was_joined_since(struct decided *decided, const size_t *set_of,
                             const struct decision *decision, const struct finding *bearer)
{
    const struct decisions *decisions = &decided->catalog->decisions;
    for (const struct decision *join = decision + 1; join < decisions->items + decisions->count;
         join++) {
        if (join->regrouping != REGROUP_JOIN || join->is_undone)
            continue;
        const struct positions originals = positions_of(decided, join->others);
        if (originals.count == 0 ||
            set_of[originals.items[0]] != set_of[position_of(decided, bearer)])
            continue;
        for (size_t n = 0; n < join->bugs.count; n++)
            if (bearer_of(decided, &join->bugs.items[n]) == bearer)
                return true;
    }
    return false;
}

static void take_ruling(struct ruling *ruling, const struct decision *decision)
{
    ruling->status = decision->has_status ? decision : ruling->status;
    ruling->link = decision->link ? decision->link : ruling->link;
    ruling->note = decision->note ? decision->note : ruling->note;
}

static uint64_t regressions_seen(struct decided *decided, const struct decision *decision,
                                 size_t position)
{
    const struct named_bugs sides[] = {decision->bugs, decision->others};
    uint64_t seen = 0;
    for (size_t s = 0; s < COUNT_OF(sides); s++) {
        for (size_t n = 0; n < sides[s].count; n++) {
            const struct finding *bearer = bearer_of(decided, &sides[s].items[n]);
            if (bearer && position_of(decided, bearer) == position)
                seen = MAX(seen, sides[s].items[n].regressions);
        }
    }
    return seen;
}

static void rule(struct decided *decided, size_t position, const struct ruling *ruling)
{
    struct bug *bug = &decided->bugs->items[position];
    bug->link = ruling->link ? ruling->link : "";
    bug->note = ruling->note ? ruling->note : "";
    if (!ruling->status)
        return;
    bug->decided = ruling->status->status;
    // The report that led to the fix has been closed, so nobody knows that the bug is back.
    if (bug->decided == BUG_REPORTED &&
        regressions_seen(decided, ruling->status, position) < bug->regressions)
        bug->decided = BUG_OPEN;
    // What is no bug cannot be fixed.
    if (bug->status != BUG_FIXED || bug->decided == BUG_INVALID)
        bug->status = bug->decided;
    bug->is_regression &= bug->decided != BUG_INVALID;
}

// A decision is second-hand if it was about a case that has only since proved to be of this bug.
// Those are taken first, so they only fill the gaps that the others leave.
static void take_rulings(struct decided *decided, const size_t *set_of, struct ruling *rulings,
                         bool second_hand)
{
    const struct decisions *decisions = &decided->catalog->decisions;
    for (size_t d = 0; d < decisions->count; d++) {
        const struct decision *decision = &decisions->items[d];
        // What comes with a join is said of the bug that results.
        const struct named_bugs named =
            decision->regrouping == REGROUP_JOIN ? decision->others : decision->bugs;
        const bool says_something = decision->has_status || decision->link || decision->note;
        for (size_t n = 0; n < named.count && says_something && !decision->is_undone; n++) {
            const struct finding *bearer = bearer_of(decided, &named.items[n]);
            if (!bearer)
                continue;
            const bool is_second_hand =
                (bearer->is_minimised && starts_with(named.items[n].files.items[0], "queue/")) ||
                was_joined_since(decided, set_of, decision, bearer);
            if (is_second_hand == second_hand)
                take_ruling(&rulings[set_of[position_of(decided, bearer)]], decision);
        }
    }
}

void apply_decisions(const struct catalog *catalog, const struct bugs *bugs)
{
    if (catalog->decisions.count == 0)
        return;
    struct decided decided = index_cases(catalog, bugs);
    const struct bug_sets sets = decided_sets(&decided.arena, catalog, bugs);
    size_t *set_of = NEW(&decided.arena, size_t, bugs->count);
    for (size_t s = 0; s < sets.count; s++)
        for (size_t b = 0; b < sets.items[s].count; b++)
            set_of[sets.items[s].items[b] - bugs->items] = s;
    struct ruling *rulings = NEW(&decided.arena, struct ruling, sets.count);
    take_rulings(&decided, set_of, rulings, true);
    take_rulings(&decided, set_of, rulings, false);
    for (size_t b = 0; b < bugs->count; b++)
        rule(&decided, b, &rulings[set_of[b]]);
    arena_free(&decided.arena);
}
