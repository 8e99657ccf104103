// A bug that corrupts the compiler's data fails in a new place with each case, so single edits make
// it look like many bugs. The sample shows it whole: cases with its pattern nearly all fail, in
// many ways, and those ways are seldom seen without it.
#include "corpus/triage/known_bugs.h"

enum { LEAST_SYMPTOMS = 4 };

struct symptom_count {
    uint64_t symptom;
    size_t inside, outside; // the pattern
};

struct spread {
    LIST(struct symptom_count) symptoms;
    size_t passes, failures; // inside
    size_t outside;          // cases
};

static struct symptom_count *count_of(struct arena *arena, struct spread *spread, uint64_t symptom)
{
    for (size_t s = 0; s < spread->symptoms.count; s++)
        if (spread->symptoms.items[s].symptom == symptom)
            return &spread->symptoms.items[s];
    APPEND(arena, spread->symptoms, (struct symptom_count){.symptom = symptom});
    return &spread->symptoms.items[spread->symptoms.count - 1];
}

static struct spread spread_of(struct arena *arena, const struct sample *sample,
                               const struct pattern *pattern)
{
    struct spread spread = {0};
    for (size_t i = 0; i < sample->cases.count; i++) {
        const struct sampled_case *next = &sample->cases.items[i];
        if (next->seed)
            continue;
        const bool is_inside = pattern_matches(pattern, &next->sites);
        *(next->symptom ? &spread.failures : &spread.passes) += is_inside;
        spread.outside += !is_inside;
        if (next->symptom) {
            struct symptom_count *count = count_of(arena, &spread, next->symptom);
            ++*(is_inside ? &count->inside : &count->outside);
        }
    }
    return spread;
}

static bool is_mostly(size_t part, size_t rest)
{
    return part >= 2 * rest;
}

// A pattern that nearly every case has holds the failures of all bugs, and none is seen without it.
// So the cases without it must be enough to show that they fail far less often in its ways.
static bool makes_the_difference(const struct spread *spread, struct symptom_count own)
{
    return is_mostly(own.inside * spread->outside,
                     (own.outside + 1) * (spread->passes + spread->failures));
}

bool is_scattered(const struct sample *sample, const struct pattern *pattern,
                  struct known_bug *const *bugs, size_t count)
{
    for (size_t b = 0; b < count; b++)
        if (known_bug_has_own_check(bugs[b]))
            return false;
    struct arena arena = {0};
    struct spread spread = spread_of(&arena, sample, pattern);
    // Damage that does not crash gives wrong values.
    const uint64_t wrong_value = wrong_value_symptom();
    const uint64_t crash =
        bugs[bugs[0]->symptoms.items[0] == wrong_value ? count - 1 : 0]->symptoms.items[0];
    size_t own_symptoms = 0;
    struct symptom_count own = {0};
    bool is_steady = false;
    for (size_t s = 0; s < spread.symptoms.count; s++) {
        const struct symptom_count *next = &spread.symptoms.items[s];
        if (is_mostly(next->inside, next->outside) && symptoms_share_call(next->symptom, crash)) {
            own_symptoms++;
            own.inside += next->inside;
            own.outside += next->outside;
        }
        is_steady |= is_mostly(next->inside, spread.failures - next->inside);
    }
    bool explains_all = true;
    for (size_t b = 0; b < count; b++) {
        const struct symptom_count *first = count_of(&arena, &spread, bugs[b]->symptoms.items[0]);
        explains_all &=
            is_mostly(first->inside + 1, first->outside) &&
            (first->symptom == wrong_value || symptoms_share_call(first->symptom, crash));
    }
    arena_free(&arena);
    return explains_all && own_symptoms >= LEAST_SYMPTOMS && !is_steady &&
           is_mostly(spread.failures, spread.passes) && makes_the_difference(&spread, own);
}
