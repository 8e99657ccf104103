#include "corpus/triage/study.h"

#include "case/collectives.h"
#include "case/edit/excerpt.h"
#include "case/edit/variations.h"
#include "case/file/case_diff.h"
#include "case/file/case_file.h"
#include "case/legality/latitude.h"
#include "oracle/comparison.h"
#include "support/clock.h"

// A case that needs hundreds of instructions has many of a kind.
enum { MOST_EDITS_OF_A_KIND = 12 };

struct experiment {
    LIST(struct candidate) candidates;
    LIST(bool) keeps_values;
    LIST(uint64_t) hashes;
    size_t excerpts;    // they are the first candidates
    uint16_t operation; // the only one that the wrong value comes from, or 0
    struct reply *replies;
};

bool edit_is_sound(struct arena *arena, const struct candidate *original,
                   const struct test_case *edited, struct candidate *candidate)
{
    if (!edited || (case_latitudes(edited) & ~case_latitudes(original->test)))
        return false;
    *candidate =
        (struct candidate){edited, reference_run_edited(arena, edited, original->reference.steps)};
    // A wrong value that is no longer compared, as when a shift gets too large a count, would pass
    // for cured.
    return candidate->reference.status == REFERENCE_FINISHED &&
           !candidate->reference.has_overflow &&
           comparison_by_reference(&candidate->reference).not_compared <=
               comparison_by_reference(&original->reference).not_compared;
}

static bool is_new(struct arena *arena, struct experiment *experiment, const struct test_case *test)
{
    const uint64_t hash = case_hash(test);
    for (size_t i = 0; i < experiment->hashes.count; i++)
        if (experiment->hashes.items[i] == hash)
            return false;
    APPEND(arena, experiment->hashes, hash);
    return true;
}

// The instruction that a wrong value comes from, alone, with each kind of operand. No single edit
// makes a constant differ between work-items.
static void add_excerpts(struct arena *arena, struct experiment *experiment,
                         const struct probe *probe, const struct candidate *original)
{
    const struct test_case *test = original->test;
    const struct slice *slice = probe->signature.kind == DETAIL_OPERATION
                                    ? focus_new(arena, test, probe->wrong).slice
                                    : NULL;
    if (!slice)
        return;
    const struct event *events = slice->trace->events.items;
    const struct words computations = slice_computations(arena, test, slice);
    for (size_t c = 0; c < computations.count; c++) {
        const uint16_t operation = site_operation(events[computations.items[c]].instruction);
        if (same_string(operation_name(operation), probe->signature.detail))
            experiment->operation = operation;
    }
    const struct excerpts excerpts = excerpts_of(arena, test, slice);
    for (size_t e = 0; e < excerpts.count && experiment->excerpts == 0; e++) {
        struct excerpt excerpt = excerpts.items[e];
        const struct instruction *instruction = events[excerpt.events.items[0]].instruction;
        if (site_operation(instruction) != experiment->operation || is_collective(instruction->op))
            continue;
        for (excerpt.least = ON_CONSTANTS; excerpt.least <= ON_ITEM; excerpt.least++) {
            excerpt.most = excerpt.least;
            struct candidate candidate;
            if (!edit_is_sound(arena, original, excerpt_case(arena, test, slice->trace, &excerpt),
                               &candidate))
                continue;
            APPEND(arena, experiment->candidates, candidate);
            APPEND(arena, experiment->keeps_values, true);
            experiment->excerpts++;
        }
    }
}

static struct experiment design(struct arena *arena, const struct probe *probe,
                                const struct test_case *minimal)
{
    struct experiment experiment = {0};
    const struct candidate original = {minimal, reference_run(arena, minimal)};
    add_excerpts(arena, &experiment, probe, &original);
    is_new(arena, &experiment, minimal);
    for (const struct variation *variation = variations; variation->pass; variation++) {
        const size_t sites = variation_places(arena, variation, minimal).count;
        const size_t count = MIN(sites, MOST_EDITS_OF_A_KIND);
        for (size_t i = 0; i < count; i++) {
            const struct test_case *edited =
                variation_apply(arena, variation, minimal, i * sites / count);
            struct candidate candidate;
            if (edited && is_new(arena, &experiment, edited) &&
                edit_is_sound(arena, &original, edited, &candidate)) {
                APPEND(arena, experiment.candidates, candidate);
                APPEND(arena, experiment.keeps_values, variation->keeps_values);
            }
        }
    }
    experiment.replies = NEW(arena, struct reply, experiment.candidates.count);
    return experiment;
}

static void ask_afresh(struct probe *probe, const struct candidate *candidates, size_t count,
                       struct reply *replies)
{
    const bool was_fresh = probe->options.is_fresh;
    probe->options.is_fresh = true;
    probe_ask(probe, candidates, count, replies);
    probe->options.is_fresh = was_fresh;
}

// In a worker that an earlier case has spoilt, any edit gives a wrong value, and the bug would seem
// to need nothing. So a fresh worker must agree before a feature counts as needless.
static bool was_spoilt(const struct experiment *experiment, struct probe *probe, feature_set needs)
{
    for (size_t c = 0; c < experiment->candidates.count && probe_tells_apart(probe); c++) {
        const struct candidate *edit = &experiment->candidates.items[c];
        if (experiment->replies[c].answer != ANSWER_FAILS_ALIKE)
            continue;
        const feature_set features = case_features(edit->test);
        if (has_all_features(features, needs))
            continue;
        struct reply reply;
        ask_afresh(probe, edit, 1, &reply);
        if (reply.answer == ANSWER_PASSES)
            return true;
        needs &= features;
    }
    return false;
}

static bool fails_otherwise_in_call(struct reply reply, uint64_t symptom)
{
    return reply.answer == ANSWER_FAILS_OTHERWISE && symptoms_share_call(reply.symptom, symptom);
}

// Most edits that fail in its call show something else, and not all the same thing.
static bool is_erratic(const struct experiment *experiment, uint64_t symptom)
{
    size_t alike = 0;
    size_t otherwise = 0;
    uint64_t other_symptom = 0;
    bool has_several = false;
    for (size_t c = 0; c < experiment->candidates.count; c++) {
        const struct reply reply = experiment->replies[c];
        alike += reply.answer == ANSWER_FAILS_ALIKE;
        if (!fails_otherwise_in_call(reply, symptom))
            continue;
        has_several |= otherwise++ > 0 && reply.symptom != other_symptom;
        other_symptom = reply.symptom;
    }
    return has_several && otherwise > alike;
}

// An edit can lead to a second bug. That shows when what the two share takes in a cure.
static bool admits_a_cure(const struct study *study, const struct pattern *wider)
{
    for (size_t n = 0; n < study->near_misses.count; n++) {
        const struct near_miss *miss = &study->near_misses.items[n];
        if (miss->is_fair && pattern_matches(wider, &miss->sites) &&
            !pattern_matches(&study->pattern, &miss->sites))
            return true;
    }
    return false;
}

// If the instruction fails in an excerpt, the code that feeds it and stores its result is no part
// of the bug.
static void note_operation(struct study *study, const struct experiment *experiment)
{
    struct pattern *pattern = &study->pattern;
    for (size_t p = 0; p < pattern->count && experiment->operation; p++)
        if (pattern->items[p].least[MEASURE_OPERATION] == experiment->operation)
            study->operation = experiment->operation;
    bool fails_alone = false;
    for (size_t c = 0; c < experiment->excerpts; c++)
        fails_alone |= experiment->replies[c].answer == ANSWER_FAILS_ALIKE;
    for (size_t p = pattern->count; study->operation && fails_alone && p-- > 0;) {
        const uint16_t *least = pattern->items[p].least;
        if (least[MEASURE_CLASS] == CLASS_OF_STEPS)
            pattern->items[p].least[MEASURE_OPERANDS] = 0;
        else if (least[MEASURE_OPERATION] != study->operation)
            REMOVE_AT(*pattern, p);
    }
}

// An edit that says the same in another way tells more than one that takes something out, which can
// also merely hide a wrong value.
static const struct test_case *find_nearest_pass(const struct experiment *experiment,
                                                 const struct test_case *minimal,
                                                 enum outcome outcome)
{
    enum { MOST_LINES = 12, STAND_IN_COST = 6 };
    struct arena arena = {0};
    const char *listing = case_listing(&arena, minimal);
    const struct test_case *nearest = NULL;
    size_t least_cost = SIZE_MAX;
    for (size_t c = experiment->excerpts; c < experiment->candidates.count; c++) {
        const bool keeps_values = experiment->keeps_values.items[c];
        if (experiment->replies[c].answer != ANSWER_PASSES ||
            (!keeps_values && outcome == OUTCOME_MISMATCH))
            continue;
        struct arena scratch = {0};
        const struct test_case *test = experiment->candidates.items[c].test;
        const char *diff = listing_diff(&scratch, listing, case_listing(&scratch, test));
        const size_t lines = diff ? split_lines(&scratch, diff).count : 0;
        const size_t cost = lines + (keeps_values ? 0 : STAND_IN_COST);
        if (lines > 0 && lines <= MOST_LINES && cost < least_cost) {
            nearest = test;
            least_cost = cost;
        }
        arena_free(&scratch);
    }
    arena_free(&arena);
    return nearest;
}

struct study study_case(struct arena *arena, struct probe *probe, const struct test_case *minimal)
{
    struct arena scratch = {0};
    const struct experiment experiment = design(&scratch, probe, minimal);
    const size_t count = experiment.candidates.count;
    probe_ask(probe, experiment.candidates.items, count, experiment.replies);
    if (was_spoilt(&experiment, probe, case_features(minimal)))
        ask_afresh(probe, experiment.candidates.items, count, experiment.replies);
    const uint64_t symptom = signature_symptom(&probe->signature);
    const struct sites own = case_sites(&scratch, minimal);
    struct study study = {.pattern = pattern_of(&scratch, &own),
                          .needs = case_features(minimal),
                          .is_erratic = is_erratic(&experiment, symptom),
                          .fails_check = names_check(probe->signature.detail)};
    LIST(const struct test_case *) failing = {0};
    for (size_t c = 0; c < count; c++) {
        const enum answer answer = experiment.replies[c].answer;
        const struct test_case *test = experiment.candidates.items[c].test;
        if (answer == ANSWER_FAILS_ALIKE ||
            (study.is_erratic && fails_otherwise_in_call(experiment.replies[c], symptom))) {
            APPEND(&scratch, failing, test);
        } else if (answer != ANSWER_UNKNOWN) {
            const struct sites sites = case_sites(&scratch, test);
            APPEND(arena, study.near_misses,
                   (struct near_miss){sites_distinct(arena, &sites),
                                      experiment.keeps_values.items[c] ||
                                          probe->signature.outcome != OUTCOME_MISMATCH,
                                      answer == ANSWER_PASSES});
        }
    }
    for (size_t f = 0; f < failing.count; f++) {
        const struct sites sites = case_sites(&scratch, failing.items[f]);
        const struct pattern other = pattern_of(&scratch, &sites);
        const struct pattern wider = pattern_widen(&scratch, &study.pattern, &other, ANY_OPERATION);
        if (admits_a_cure(&study, &wider))
            continue;
        study.pattern = wider;
        study.needs &= case_features(failing.items[f]);
    }
    note_operation(&study, &experiment);
    study.pattern = pattern_copy(arena, &study.pattern);
    const struct test_case *nearest =
        find_nearest_pass(&experiment, minimal, probe->signature.outcome);
    study.nearest_pass = nearest ? case_copy(arena, nearest) : NULL;
    arena_free(&scratch);
    return study;
}

struct study study_if_cheap(const struct trial *trial, struct target *target,
                            const struct signature *signature)
{
    enum { MOST_INSTRUCTIONS = 120, MOST_SECONDS = 30 };
    // An edit of the module says nothing about the user's own source.
    if (trial->test->module.code.count > MOST_INSTRUCTIONS || signature->outcome == OUTCOME_HANG ||
        trial->reference->status != REFERENCE_FINISHED ||
        (trial->test->source && target->route == ROUTE_SOURCE))
        return (struct study){0};
    struct probe probe = {.target = target, .options = trial->options, .signature = *signature};
    probe.options.limits.deadline =
        MIN(probe.options.limits.deadline, clock_now() + (double)MOST_SECONDS);
    if (!probe_calibrate(&probe, &(struct candidate){trial->test, *trial->reference}) ||
        probe.attempts > 1)
        return (struct study){0};
    struct study study = study_case(trial->arena, &probe, trial->test);
    // What was not tried would count as needed.
    if (probe.was_cut_short)
        study.pattern = (struct pattern){0};
    return study;
}
