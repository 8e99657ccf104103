// A failure is a known bug only if that bug's repair cures it. If the repaired case still fails,
// it has another cause, or the pattern was too narrow; either way the search goes on from there.
#include "corpus/triage/known_bugs.h"
#include "corpus/triage/repair.h"

enum { MOST_REPAIRS = 8, MOST_KEYS = 3 };

struct suspects {
    struct arena *arena;
    struct known_bugs *known;
    uint64_t since;
    const struct known_bug *minimises_to;
    struct pattern *guesses; // by bug: its pattern, widened by this failure so far
    bool *is_ruled_out;      // by bug
    struct attribution result;
};

static bool may_explain(const struct suspects *suspects, const struct known_bug *bug)
{
    const struct verdict *verdict = &suspects->result.verdict;
    // A case of a stronger class is worth minimising, whatever its cause.
    return !bug->original && !suspects->is_ruled_out[bug->index] &&
           bug->changed_at > suspects->since &&
           (bug == suspects->minimises_to ||
            (verdict->class >= bug->class &&
             known_bug_may_show(bug, signature_symptom(&verdict->signatures.items[0]))));
}

// All wrong values look alike, so any failing cases, such as those of a spoilt worker, could vouch
// for widening the bug to this one. It has to be minimised first.
static bool has_nothing_it_needs(const struct test_case *test, const struct known_bug *bug)
{
    return known_bug_shows(bug, wrong_value_symptom()) && bug->study.needs &&
           !(bug->study.needs & case_features(test));
}

// The first bug whose pattern the case has, or else can be widened to it.
static struct known_bug *find_suspect(struct suspects *suspects)
{
    struct known_bugs *known = suspects->known;
    const struct sites sites = case_sites(suspects->arena, suspects->result.test);
    for (size_t b = 0; b < known->bugs.count; b++)
        if (may_explain(suspects, known->bugs.items[b]) &&
            pattern_matches(&suspects->guesses[b], &sites))
            return known->bugs.items[b];
    const struct pattern own = pattern_of(suspects->arena, &sites);
    for (size_t b = 0; b < known->bugs.count; b++) {
        struct known_bug *bug = known->bugs.items[b];
        if (!may_explain(suspects, bug) || has_nothing_it_needs(suspects->result.test, bug))
            continue;
        struct pattern wider =
            pattern_widen(suspects->arena, &suspects->guesses[b], &own, SAME_OPERATION);
        if (evidence_allows(known, &wider, bug, NULL, bug == suspects->minimises_to)) {
            choose_key_site(known, bug, &wider);
            suspects->guesses[b] = wider;
            return bug;
        }
    }
    return NULL;
}

static void accept_guess(struct suspects *suspects, struct known_bug *bug)
{
    known_bug_widen(suspects->known, bug, &suspects->guesses[bug->index],
                    case_features(suspects->result.test));
    // What is left of the case has not been minimised to it.
    if (bug == suspects->minimises_to)
        suspects->minimises_to = NULL;
    suspects->result.bug = suspects->result.bug ? suspects->result.bug : bug;
}

// Any repair seems to cure what fails by chance, or only in a spoilt worker.
static bool fails_afresh(const struct suspects *suspects)
{
    const struct test_case *test = suspects->result.test;
    const struct reference reference = reference_run(suspects->arena, test);
    const struct trial trial = {suspects->arena, test, &reference, suspects->known->probe.options};
    return outcome_is_failure(trial_afresh(&trial, suspects->known->probe.target).outcome);
}

// If the key site cannot be edited out, another may serve. But a common site's repair cures other
// bugs too, and among wrong values no symptom would tell.
static bool repair(struct suspects *suspects, struct known_bug *bug, struct candidate *repaired)
{
    struct pattern pattern = pattern_copy(suspects->arena, &suspects->guesses[bug->index]);
    const size_t keys = suspects->result.verdict.outcome == OUTCOME_MISMATCH ? 1 : MOST_KEYS;
    for (size_t k = 0; k < MIN(keys, pattern.count); k++) {
        const struct site_pattern key = pattern.items[k];
        pattern.items[k] = pattern.items[0];
        pattern.items[0] = key;
        if (repair_case(suspects->arena, suspects->result.test, &pattern, &bug->usual_repair,
                        repaired))
            return true;
    }
    return false;
}

static void try_repair(struct suspects *suspects, struct known_bug *bug)
{
    struct attribution *result = &suspects->result;
    const struct signature before = result->verdict.signatures.items[0];
    const struct pattern *guess = &suspects->guesses[bug->index];
    // The same pattern and the same place in the driver leave no doubt.
    if (signature_names_place(&before) && known_bug_shows(bug, signature_symptom(&before)) &&
        pattern_covers(&bug->study.pattern, guess) && bug != suspects->minimises_to) {
        accept_guess(suspects, bug);
        result->test = NULL;
        return;
    }
    struct candidate *repaired = NEW(suspects->arena, struct candidate, 1);
    if (!repair(suspects, bug, repaired)) {
        suspects->is_ruled_out[bug->index] = true;
        return;
    }
    struct trial trial = {suspects->arena, repaired->test, &repaired->reference,
                          suspects->known->probe.options};
    trial.options.cases = apparent_batch_size(repaired->test);
    const struct verdict after = trial_expecting(&trial, suspects->known->probe.target, &before);
    if (after.outcome == OUTCOME_SKIP) {
        result->is_undecided = after.execution.was_cut_short || after.execution.was_unavailable;
        suspects->is_ruled_out[bug->index] = true;
        return;
    }
    const bool still_fails = verdict_accuses(&after);
    const bool is_cured =
        !still_fails || !known_bug_may_show(bug, signature_symptom(&after.signatures.items[0]));
    if (is_cured && !pattern_covers(&bug->study.pattern, guess) && bug != suspects->minimises_to &&
        before.outcome == OUTCOME_MISMATCH && !fails_afresh(suspects)) {
        suspects->is_ruled_out[bug->index] = true;
        return;
    }
    if (is_cured)
        accept_guess(suspects, bug);
    result->test = still_fails ? repaired->test : NULL;
    result->verdict = after;
    suspects->since = 0;
}

struct attribution attribute_failure(struct arena *arena, struct known_bugs *known,
                                     const struct test_case *test, const struct verdict *verdict,
                                     uint64_t since, const struct known_bug *minimises_to)
{
    while (minimises_to && minimises_to->original)
        minimises_to = minimises_to->original;
    struct suspects suspects = {arena,
                                known,
                                since,
                                minimises_to,
                                NEW(arena, struct pattern, known->bugs.count),
                                NEW(arena, bool, known->bugs.count),
                                {.test = test, .verdict = *verdict}};
    for (size_t b = 0; b < known->bugs.count; b++)
        suspects.guesses[b] = known->bugs.items[b]->study.pattern;
    for (int repairs = 0;
         repairs < MOST_REPAIRS && suspects.result.test && !suspects.result.is_undecided;
         repairs++) {
        struct known_bug *suspect = find_suspect(&suspects);
        if (!suspect)
            break;
        try_repair(&suspects, suspect);
    }
    return suspects.result;
}

bool has_same_cause(const struct trial *trial, struct target *target, const struct verdict *verdict,
                    uint64_t old_symptom, const char *old_pattern)
{
    const uint64_t symptom = signature_symptom(&verdict->signatures.items[0]);
    if (!old_symptom || symptom == old_symptom)
        return true;
    const struct pattern pattern = pattern_parse(trial->arena, old_pattern);
    struct candidate repaired;
    if (pattern.count == 0 || !repair_case(trial->arena, trial->test, &pattern,
                                           &(const struct variation *){0}, &repaired))
        return symptoms_share_call(symptom, old_symptom);
    const struct trial again = {trial->arena, repaired.test, &repaired.reference, trial->options};
    const struct verdict after = trial_once(&again, target);
    return !verdict_shows(&after, &verdict->signatures.items[0]);
}
