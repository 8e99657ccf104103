#include "corpus/triage/known_bugs.h"

#include "support/order.h"

#include <stdlib.h>

// A site that no case has is not so much rarer than one that a few have.
enum { CASES_FOR_KEY = 512, CHANCE_MATCHES = 4 };
enum { ERRATIC_SYMPTOMS = 3 };

void known_bug_add_near_misses(struct known_bugs *known, struct known_bug *bug,
                               const struct near_misses *misses)
{
    for (size_t n = 0; n < misses->count; n++) {
        struct near_miss copy = misses->items[n];
        copy.sites = sites_distinct(&known->arena, &copy.sites);
        APPEND(&known->arena, bug->study.near_misses, copy);
    }
}

struct known_bug *known_bugs_add(struct known_bugs *known, const struct known_bug *bug)
{
    struct known_bug *copy = arena_copy(&known->arena, bug, sizeof *bug);
    copy->index = known->bugs.count;
    copy->file = arena_strdup(&known->arena, bug->file);
    copy->study.pattern = pattern_copy(&known->arena, &bug->study.pattern);
    copy->study.nearest_pass = NULL;
    copy->study.near_misses = (struct near_misses){0};
    known_bug_add_near_misses(known, copy, &bug->study.near_misses);
    memset(&copy->symptoms, 0, sizeof copy->symptoms);
    for (size_t s = 0; s < bug->symptoms.count; s++)
        known_bug_add_symptom(known, copy, bug->symptoms.items[s]);
    // A pattern from the corpus has its key first.
    const uint16_t key =
        bug->study.pattern.count ? bug->study.pattern.items[0].least[MEASURE_OPERATION] : 0;
    if (!bug->is_studied && known_bug_pairing(bug) == SAME_OPERATION && operation_computes(key))
        copy->study.operation = key;
    copy->may_have_duplicates = true;
    APPEND(&known->arena, known->bugs, copy);
    return copy;
}

bool known_bug_shows(const struct known_bug *bug, uint64_t symptom)
{
    for (size_t s = 0; s < bug->symptoms.count; s++)
        if (bug->symptoms.items[s] == symptom)
            return true;
    return false;
}

bool known_bug_may_show(const struct known_bug *bug, uint64_t symptom)
{
    for (size_t s = 0; s < bug->symptoms.count && bug->study.is_erratic; s++)
        if (symptoms_share_call(bug->symptoms.items[s], symptom))
            return true;
    return known_bug_shows(bug, symptom);
}

bool known_bug_has_own_check(const struct known_bug *bug)
{
    return bug->study.fails_check && !bug->study.is_erratic;
}

enum pairing known_bug_pairing(const struct known_bug *bug)
{
    return known_bug_shows(bug, wrong_value_symptom()) ? SAME_OPERATION : ANY_OPERATION;
}

void known_bug_add_symptom(struct known_bugs *known, struct known_bug *bug, uint64_t symptom)
{
    if (known_bug_shows(bug, symptom))
        return;
    APPEND(&known->arena, bug->symptoms, symptom);
    bug->study.is_erratic |= bug->symptoms.count >= ERRATIC_SYMPTOMS;
    bug->changed_at = ++known->version;
}

void known_bug_widen(struct known_bugs *known, struct known_bug *bug, const struct pattern *wider,
                     feature_set features)
{
    if (pattern_covers(&bug->study.pattern, wider))
        return;
    bug->study.pattern = pattern_copy(&known->arena, wider);
    bug->study.needs &= features;
    choose_key_site(known, bug, &bug->study.pattern);
    bug->changed_at = ++known->version;
    bug->may_have_duplicates = true;
}

void known_bugs_join(struct known_bugs *known, struct known_bug *original,
                     struct known_bug *duplicate)
{
    struct arena arena = {0};
    const struct pattern wider = pattern_widen(
        &arena, &original->study.pattern, &duplicate->study.pattern, known_bug_pairing(original));
    known_bug_add_near_misses(known, original, &duplicate->study.near_misses);
    known_bug_widen(known, original, &wider, duplicate->study.needs);
    for (size_t s = 0; s < duplicate->symptoms.count; s++)
        known_bug_add_symptom(known, original, duplicate->symptoms.items[s]);
    for (size_t a = 0; a < duplicate->apart.count; a++)
        APPEND(&known->arena, original->apart, duplicate->apart.items[a]);
    original->class = MIN(original->class, duplicate->class);
    original->study.is_erratic |= duplicate->study.is_erratic;
    original->changed_at = ++known->version;
    duplicate->original = original;
    arena_free(&arena);
}

struct ranked_site {
    uint64_t commonness;
    struct site_pattern site;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked_site *a = left;
    const struct ranked_site *b = right;
    int order = compare_numbers(a->commonness, b->commonness);
    order = order ? order : memcmp(a->site.flags, b->site.flags, sizeof a->site.flags);
    order = order ? order : memcmp(a->site.least, b->site.least, sizeof a->site.least);
    return order ? order : memcmp(a->site.most, b->site.most, sizeof a->site.most);
}

void choose_key_site(const struct known_bugs *known, const struct known_bug *bug,
                     struct pattern *pattern)
{
    struct arena arena = {0};
    struct ranked_site *ranked = NEW(&arena, struct ranked_site, pattern->count);
    for (size_t p = 0; p < pattern->count; p++) {
        const struct pattern alone = {&pattern->items[p], 1, 1};
        // Without this, the store that observes a rare type would pass for the cause.
        struct site_pattern operation = {0};
        memset(operation.most, 0xff, sizeof operation.most);
        for (enum measure m = MEASURE_OPERATION; m <= MEASURE_CLASS; m++) {
            operation.least[m] = pattern->items[p].least[m];
            operation.most[m] = pattern->items[p].most[m];
        }
        uint64_t passes = 1;
        uint64_t same_operation = 1;
        uint64_t misses = 1;
        for (size_t i = 0; i < MIN(known->sample.cases.count, CASES_FOR_KEY); i++) {
            const struct sampled_case *sampled = &known->sample.cases.items[i];
            if (sampled->symptom ||
                !pattern_matches(&(struct pattern){&operation, 1, 1}, &sampled->sites))
                continue;
            same_operation++;
            passes += pattern_matches(&alone, &sampled->sites);
        }
        for (size_t n = 0; n < bug->study.near_misses.count; n++)
            misses += pattern_matches(&alone, &bug->study.near_misses.items[n].sites);
        const bool is_cause = bug->study.operation &&
                              pattern->items[p].least[MEASURE_OPERATION] == bug->study.operation;
        ranked[p] = (struct ranked_site){
            is_cause ? 0 : (passes + CHANCE_MATCHES) * same_operation * misses, pattern->items[p]};
    }
    qsort(ranked, pattern->count, sizeof *ranked, compare_ranks);
    for (size_t p = 0; p < pattern->count; p++)
        pattern->items[p] = ranked[p].site;
    arena_free(&arena);
}
