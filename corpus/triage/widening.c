// A wide pattern is the danger, since steering hides all that it covers. Three things keep one
// narrow: it keeps the operation of its key site, it leaves out the edits that cured the bug, and
// what it takes in of the sample must fail.
#include "case/file/case_file.h"
#include "corpus/triage/known_bugs.h"

#include <math.h>

// What a failure and a curing edit weigh, in passing cases. A true pattern matches passes too,
// where the values happen to come out right, so a failure outweighs several.
struct weights {
    double failure, cure;
    double breadth; // how wide a pattern it can carry; see past_runs_allow()
};

// For one large case that happens to have the pattern, for two minimised cases that share it, and
// for two that share it but fail in different ways.
static const struct weights weak_claim = {3, 4, 1}, strong_claim = {10, 2, 2},
                            odd_claim = {2, 4, 2};

enum { ENOUGH_FAILURES = 3, MOST_NEW_RUNS = 24, RARE_ONE_IN = 8 };

struct widening {
    struct known_bugs *known;
    const struct pattern *wider;
    struct known_bug *bug, *other;
    size_t cures, passes, failures;
    struct weights weights;
};

static bool keeps_key(const struct pattern *wider, const struct known_bug *bug)
{
    const struct site_pattern *key = &bug->study.pattern.items[0];
    const enum measure measure =
        key->least[MEASURE_OPERATION] && known_bug_pairing(bug) == SAME_OPERATION
            ? MEASURE_OPERATION
            : MEASURE_CLASS;
    for (size_t p = 0; p < wider->count; p++)
        if (wider->items[p].least[measure] == key->least[measure])
            return true;
    return false;
}

// A miscompiled operation can need rare values, so most cases that have it may pass. But two
// minimised cases that come down to one operation on one type are no coincidence, unless it is
// common.
static bool have_one_rare_key(struct known_bugs *known, const struct pattern *wider,
                              const struct known_bug *a, const struct known_bug *b)
{
    const struct site_pattern *key = &a->study.pattern.items[0];
    const struct site_pattern *other = &b->study.pattern.items[0];
    if (!operation_computes(key->least[MEASURE_OPERATION]) ||
        key->least[MEASURE_OPERATION] != other->least[MEASURE_OPERATION] ||
        key->least[MEASURE_BITS] > other->most[MEASURE_BITS] ||
        other->least[MEASURE_BITS] > key->most[MEASURE_BITS])
        return false;
    sample_fill(&known->sample);
    size_t matches = 0;
    for (size_t i = 0; i < known->sample.cases.count; i++)
        matches += pattern_matches(wider, &known->sample.cases.items[i].sites);
    return RARE_ONE_IN * matches <= known->sample.cases.count;
}

static bool is_new_to(const struct widening *widening, const struct sites *sites)
{
    return !pattern_matches(&widening->bug->study.pattern, sites) &&
           !(widening->other && pattern_matches(&widening->other->study.pattern, sites));
}

static bool takes_in(const struct widening *widening, const struct sites *sites)
{
    return pattern_matches(widening->wider, sites) && is_new_to(widening, sites);
}

static bool has_known_pattern(const struct known_bugs *known, const struct sites *sites)
{
    for (size_t b = 0; b < known->bugs.count; b++)
        if (pattern_matches(&known->bugs.items[b]->study.pattern, sites))
            return true;
    return false;
}

static bool may_show(const struct known_bug *bug, uint64_t symptom)
{
    return bug && known_bug_may_show(bug, symptom);
}

static void count_case(struct widening *widening, const struct sampled_case *sampled)
{
    widening->passes += !sampled->symptom;
    widening->failures += sampled->symptom && (may_show(widening->bug, sampled->symptom) ||
                                               may_show(widening->other, sampled->symptom));
}

// The failure that asks for the wider pattern counts too.
static double budget(const struct widening *widening)
{
    return widening->weights.failure * (double)(widening->failures + 1);
}

static bool fails_enough(const struct widening *widening)
{
    return (double)widening->passes + widening->weights.cure * (double)widening->cures <=
           budget(widening);
}

static bool past_runs_allow(struct widening *widening)
{
    struct sample *sample = &widening->known->sample;
    sample_fill(sample);
    size_t matches = 1;
    for (const struct sampled_case *next = sample->cases.items;
         next < sample->cases.items + sample->cases.count; next++) {
        if (!pattern_matches(widening->wider, &next->sites))
            continue;
        matches++;
        if (!next->seed && is_new_to(widening, &next->sites) &&
            !has_known_pattern(widening->known, &next->sites))
            count_case(widening, next);
        // What is this far behind does not catch up.
        if ((double)widening->passes > 4 * budget(widening))
            return false;
    }
    // The more cases a pattern covers, the more of them must fail: half, if it covers a quarter.
    // Otherwise the failures of other bugs could vouch for it.
    const double coverage = (double)matches / (double)(sample->cases.count + 1);
    struct weights *weights = &widening->weights;
    weights->failure = MIN(weights->failure, weights->breadth / sqrt(coverage) - 1);
    return fails_enough(widening);
}

static bool new_runs_allow(struct widening *widening)
{
    struct sample *sample = &widening->known->sample;
    size_t runs = 0;
    for (size_t i = 0;
         i < sample->cases.count && widening->failures < ENOUGH_FAILURES && fails_enough(widening);
         i++) {
        struct sampled_case *next = &sample->cases.items[i];
        if (!next->seed || !takes_in(widening, &next->sites) ||
            has_known_pattern(widening->known, &next->sites))
            continue;
        if (++runs > MOST_NEW_RUNS || !sample_run(sample, next, &widening->known->probe))
            return false;
        count_case(widening, next);
    }
    return fails_enough(widening);
}

// A study tries the same edits each time, so if more widths fail than did, the driver has changed.
static bool takes_more_widths(const struct pattern *now, const struct site_pattern *key)
{
    bool has_key = false;
    for (const struct site_pattern *site = now->items; site < now->items + now->count; site++) {
        if (!key->least[MEASURE_OPERATION] ||
            site->least[MEASURE_OPERATION] != key->least[MEASURE_OPERATION])
            continue;
        if (site->least[MEASURE_BITS] >= key->least[MEASURE_BITS] &&
            site->most[MEASURE_BITS] <= key->most[MEASURE_BITS])
            return false;
        has_key = true;
    }
    return has_key;
}

// False if its case does not fail now.
static bool study_stored(struct known_bugs *known, struct known_bug *bug)
{
    struct arena arena = {0};
    struct error error;
    struct candidate stored = {
        .test = case_load(&arena, arena_format(&arena, "%s/%s", known->folder, bug->file), &error)};
    struct probe probe = known->probe;
    if (stored.test) {
        stored.reference = reference_run(&arena, stored.test);
        const struct trial trial = {&arena, stored.test, &stored.reference, probe.options};
        const struct verdict verdict = trial_once(&trial, probe.target);
        if (outcome_is_failure(verdict.outcome))
            probe.signature = verdict.signatures.items[0];
    }
    if (probe.signature.call && probe_calibrate(&probe, &stored)) {
        const struct study study = study_case(&arena, &probe, stored.test);
        bug->is_studied = !probe.was_cut_short;
        bug->has_spread = bug->is_baseline && bug->is_studied &&
                          takes_more_widths(&study.pattern, &bug->study.pattern.items[0]);
        if (bug->is_studied)
            known_bug_add_near_misses(known, bug, &study.near_misses);
    }
    arena_free(&arena);
    return bug->is_studied;
}

static bool shares_a_symptom(const struct known_bug *a, const struct known_bug *b)
{
    for (size_t s = 0; s < a->symptoms.count; s++)
        if (known_bug_may_show(b, a->symptoms.items[s]))
            return true;
    for (size_t s = 0; s < b->symptoms.count; s++)
        if (known_bug_may_show(a, b->symptoms.items[s]))
            return true;
    return false;
}

static bool shares_a_call(const struct known_bug *a, const struct known_bug *b)
{
    for (size_t s = 0; s < a->symptoms.count; s++)
        for (size_t t = 0; t < b->symptoms.count; t++)
            if (symptoms_share_call(a->symptoms.items[s], b->symptoms.items[t]))
                return true;
    return false;
}

static bool near_misses_allow(struct widening *widening, const struct known_bug *bug)
{
    // Where one edit turns a symptom into another, there are two bugs, one behind the other.
    const bool symptoms_differ =
        widening->other && !shares_a_symptom(widening->bug, widening->other);
    for (size_t n = 0; n < bug->study.near_misses.count; n++) {
        const struct near_miss *miss = &bug->study.near_misses.items[n];
        if (!miss->is_fair)
            continue;
        if (!miss->passes && symptoms_differ && pattern_matches(widening->wider, &miss->sites) &&
            !pattern_matches(&bug->study.pattern, &miss->sites))
            return false;
        widening->cures += miss->passes && takes_in(widening, &miss->sites);
    }
    return fails_enough(widening);
}

// A person's word outweighs the driver's.
static bool crosses_split(const struct pattern *wider, const struct known_bug *bug,
                          const struct known_bug *other)
{
    for (size_t a = 0; bug && a < bug->apart.count; a++) {
        const struct known_bug *apart = bug->apart.items[a];
        while (apart->original)
            apart = apart->original;
        if (apart == other || (pattern_covers(wider, &apart->study.pattern) &&
                               !pattern_covers(&bug->study.pattern, &apart->study.pattern)))
            return true;
    }
    return false;
}

// Wrong values all have one symptom, so a known bug that widened step by step could take in any new
// one, and a gate would pass. It grows only for a minimised case that needs all that it needs.
static bool outgrows_baseline(const struct pattern *wider, const struct known_bug *bug,
                              const struct known_bug *minimised)
{
    return bug && bug->is_baseline && known_bug_shows(bug, wrong_value_symptom()) &&
           !bug->study.is_erratic && !pattern_covers(&bug->study.pattern, wider) &&
           (!minimised || (bug->study.needs & ~minimised->study.needs));
}

bool evidence_allows(struct known_bugs *known, const struct pattern *wider, struct known_bug *bug,
                     struct known_bug *other, bool skips_edits)
{
    if (crosses_split(wider, bug, other) || crosses_split(wider, other, bug) ||
        outgrows_baseline(wider, bug, other) || outgrows_baseline(wider, other, bug))
        return false;
    const bool keeps_keys = keeps_key(wider, bug) && (!other || keeps_key(wider, other));
    if (!keeps_keys && (bug->study.operation || (other && other->study.operation)))
        return false;
    const bool is_strong = keeps_keys && (other || skips_edits);
    struct widening widening = {known, wider, bug, other,
                                .weights = is_strong ? strong_claim : weak_claim};
    struct known_bug *const bugs[] = {bug, other};
    const size_t count = other ? 2 : 1;
    if ((other || bug->study.is_erratic) && is_scattered(&known->sample, wider, bugs, count)) {
        bug->study.is_erratic = true;
        return true;
    }
    if (other && !shares_a_symptom(bug, other)) {
        if (!is_strong || !shares_a_call(bug, other) ||
            (known_bug_has_own_check(bug) && known_bug_has_own_check(other)))
            return false;
        widening.weights = odd_claim;
    }
    // From the cheapest evidence to the costliest.
    for (size_t b = 0; b < count; b++)
        if (wider->count == 0 || (!skips_edits && !near_misses_allow(&widening, bugs[b])))
            return false;
    if (!(other && have_one_rare_key(known, wider, bug, other)) &&
        (!past_runs_allow(&widening) || !new_runs_allow(&widening)))
        return false;
    for (size_t b = 0; b < count && !skips_edits; b++)
        if (!bugs[b]->is_studied &&
            !(study_stored(known, bugs[b]) && near_misses_allow(&widening, bugs[b])))
            return false;
    return !bug->has_spread && !(other && other->has_spread);
}
