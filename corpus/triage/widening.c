// A wide pattern is the danger, since steering hides all that it covers. Two things keep one
// narrow: it must not take in an edit that cured the bug, and what it takes in of the sample must
// fail.
#include "case/file/case_file.h"
#include "corpus/triage/known_bugs.h"

#include <stdio.h>
#include <stdlib.h>

// A true pattern matches passes too, where the values happen to come out right.
#define PASSES_FOR_A_FAILURE (getenv("K") ? (size_t)atoi(getenv("K")) : 3)
enum { ENOUGH_FAILURES = 3 };

struct widening {
    struct known_bugs *known;
    const struct pattern *wider;
    struct known_bug *bug, *other;
    size_t passes, failures;
};

static bool takes_in(const struct widening *widening, const struct sites *sites)
{
    return pattern_matches(widening->wider, sites) &&
           !pattern_matches(&widening->bug->study.pattern, sites) &&
           !(widening->other && pattern_matches(&widening->other->study.pattern, sites));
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
    return bug && (bug->study.is_erratic || known_bug_shows(bug, symptom));
}

// A failure that another bug may have caused says nothing.
static void count_case(struct widening *widening, const struct sampled_case *sampled)
{
    widening->passes += !sampled->symptom;
    widening->failures += sampled->symptom &&
                          (may_show(widening->bug, sampled->symptom) ||
                           may_show(widening->other, sampled->symptom)) &&
                          !has_known_pattern(widening->known, &sampled->sites);
}

// The failure that asks for the wider pattern counts too.
static bool fails_enough(const struct widening *widening)
{
    return widening->passes <= PASSES_FOR_A_FAILURE * (widening->failures + 1);
}

static bool past_runs_allow(struct widening *widening)
{
    const struct sample *sample = &widening->known->sample;
    for (const struct sampled_case *next = sample->cases.items;
         next < sample->cases.items + sample->cases.count; next++) {
        if (!next->seed && takes_in(widening, &next->sites))
            count_case(widening, next);
        // What is this far behind does not catch up.
        if (widening->passes > 4 * PASSES_FOR_A_FAILURE * (widening->failures + 1))
            return false;
    }
    return fails_enough(widening);
}

static bool new_runs_allow(struct widening *widening)
{
    struct sample *sample = &widening->known->sample;
    sample_fill(sample);
    size_t runs = 0;
    for (size_t i = 0;
         i < sample->cases.count && widening->failures < ENOUGH_FAILURES && fails_enough(widening);
         i++) {
        struct sampled_case *next = &sample->cases.items[i];
        if (!next->seed || !takes_in(widening, &next->sites) ||
            has_known_pattern(widening->known, &next->sites))
            continue;
        if (++runs > (PASSES_FOR_A_FAILURE + 1) * ENOUGH_FAILURES ||
            !sample_run(sample, next, &widening->known->probe))
            return false;
        count_case(widening, next);
    }
    return fails_enough(widening);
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
        if (bug->is_studied)
            known_bug_add_near_misses(known, bug, &study.near_misses);
    }
    arena_free(&arena);
    return bug->is_studied;
}

static bool shares_a_symptom(const struct known_bug *a, const struct known_bug *b)
{
    for (size_t s = 0; s < a->symptoms.count; s++)
        if (known_bug_shows(b, a->symptoms.items[s]))
            return true;
    return false;
}

static bool near_misses_allow(const struct widening *widening, const struct known_bug *bug)
{
    // Where one edit turns a symptom into another, there are two bugs, one behind the other.
    const bool symptoms_differ = widening->other &&
                                 !shares_a_symptom(widening->bug, widening->other) &&
                                 !bug->study.is_erratic;
    for (size_t n = 0; n < bug->study.near_misses.count; n++) {
        const struct near_miss *miss = &bug->study.near_misses.items[n];
        if (miss->is_fair &&
            (miss->passes ? takes_in(widening, &miss->sites)
                          : symptoms_differ && pattern_matches(widening->wider, &miss->sites) &&
                                !pattern_matches(&bug->study.pattern, &miss->sites)))
            return false;
    }
    return true;
}

bool evidence_allows(struct known_bugs *known, const struct pattern *wider, struct known_bug *bug,
                     struct known_bug *other, bool skips_edits)
{
    struct widening widening = {.known = known, .wider = wider, .bug = bug, .other = other};
    struct known_bug *const bugs[] = {bug, other};
    const size_t count = skips_edits ? 0 : other ? 2 : 1;
    if (other && getenv("PAIRS") && wider->count) {
        struct widening w = widening;
        for (size_t i = 0; i < known->sample.cases.count; i++)
            if (!known->sample.cases.items[i].seed &&
                takes_in(&w, &known->sample.cases.items[i].sites))
                count_case(&w, &known->sample.cases.items[i]);
        FILE *f = fopen(arena_format(&known->arena, "%s/../pairs.log", known->folder), "a");
        fprintf(f, "%s %s n %zu p %zu f %zu near %d %d\n", bug->file, other->file,
                known->sample.cases.count, w.passes, w.failures, near_misses_allow(&w, bug),
                near_misses_allow(&w, other));
        fclose(f);
    }
    // From the cheapest evidence to the costliest.
    for (size_t b = 0; b < count; b++)
        if (!near_misses_allow(&widening, bugs[b]))
            return false;
    if (wider->count == 0 || !past_runs_allow(&widening) || !new_runs_allow(&widening))
        return false;
    for (size_t b = 0; b < count; b++)
        if (!bugs[b]->is_studied &&
            !(study_stored(known, bugs[b]) && near_misses_allow(&widening, bugs[b])))
            return false;
    return true;
}
