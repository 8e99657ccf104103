// Two minimised cases are one bug if what they share is all that either needs: every edit that
// cures one of them takes away a shared tag, and cases with the shared tags seldom pass.
#include "corpus/triage/known_bugs.h"

static uint16_t key_operation(const struct known_bug *bug)
{
    return bug->study.pattern.count ? bug->study.pattern.items[0].least[MEASURE_OPERATION] : 0;
}

// Arithmetic shares its code in a driver. Other instructions of one class, such as a phi and a
// switch, have only a name in common, even if both crash in one place.
static enum pairing pairing_of(const struct known_bug *a, const struct known_bug *b)
{
    const uint16_t x = key_operation(a);
    const uint16_t y = key_operation(b);
    return x && y && x != y && !(operation_computes(x) && operation_computes(y))
               ? SAME_OPERATION
               : known_bug_pairing(a);
}

static bool are_one(struct known_bugs *known, struct known_bug *a, struct known_bug *b,
                    bool *a_covers_b)
{
    struct arena arena = {0};
    const struct pattern shared =
        pattern_widen(&arena, &a->study.pattern, &b->study.pattern, pairing_of(a, b));
    *a_covers_b = pattern_covers(&a->study.pattern, &shared);
    const bool are_one = evidence_allows(known, &shared, a, b, false);
    arena_free(&arena);
    return are_one;
}

struct known_bug *known_bugs_find_original(struct known_bugs *known, struct known_bug *bug,
                                           bool *adds_nothing)
{
    for (size_t b = 0; b < known->bugs.count; b++) {
        struct known_bug *other = known->bugs.items[b];
        if (other == bug || other->original || !are_one(known, other, bug, adds_nothing))
            continue;
        *adds_nothing &=
            other->class <= bug->class && known_bug_may_show(other, bug->symptoms.items[0]);
        return other;
    }
    *adds_nothing = false;
    return NULL;
}

void known_bugs_join_duplicates(struct known_bugs *known)
{
    for (size_t b = 0; b < known->bugs.count;) {
        struct known_bug *bug = known->bugs.items[b++];
        if (bug->original || !bug->may_have_duplicates)
            continue;
        bug->may_have_duplicates = false;
        struct known_bug *other = known_bugs_find_original(known, bug, &(bool){false});
        if (!other)
            continue;
        // The earlier one keeps its name.
        struct known_bug *original = other->index < bug->index ? other : bug;
        known_bugs_join(known, original, original == bug ? other : bug);
        original->may_have_duplicates = true;
        b = original->index;
    }
}
