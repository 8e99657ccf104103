// The jobs that take a failure to a hit or a finding.
#include "corpus/triage/control.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"
#include "support/clock.h"

// Minimising takes turns with fuzzing.
static const double slice_seconds = 1;

static void run_attribute(struct job *job)
{
    struct triage_job *triage = (struct triage_job *)job;
    struct failure *failure = triage->failure;
    struct arena arena = {0};
    const struct attribution result =
        attribute_failure(&arena, triage->known, failure->test, &failure->verdict,
                          failure->attributed_at, failure->minimises_to);
    // It has had its hit, but if it was queued again since, that file must go too.
    triage->hit = failure->minimises_to && !failure->finding ? NULL : result.bug;
    const bool is_repaired = result.test != failure->test;
    if (!result.test ||
        (!is_repaired && failure->minimises_to && !failure->has_drifted && !result.is_undecided)) {
        failure->stage = STAGE_DONE;
    } else if (is_repaired) {
        arena_adopt(&failure->arena, &arena);
        failure->test = result.test;
        failure->verdict = result.verdict;
        failure->minimises_to = NULL;
        failure->has_drifted = false;
    }
    job->needs_check = result.is_undecided;
    // One that can never be attributed goes on as a new failure.
    if (!result.is_undecided || ++failure->interruptions >= MOST_INTERRUPTIONS) {
        known_bugs_join_duplicates(triage->known);
        failure->attributed_at = triage->known->version;
    }
    arena_free(&arena);
}

struct job *attribute_job(struct campaign *campaign, struct target_state *state,
                          struct failure *failure)
{
    static const struct job_kind kind = {"attribute", FOR_TRIAGE, run_attribute, triage_job_finish};
    struct triage_job *triage = triage_job_new(&kind, sizeof *triage, campaign, state, failure);
    lend_known_bugs(state, triage);
    return &triage->job;
}

static void set_aside(struct triage_job *triage, const char *why)
{
    console_say("%s: leaving %s: %s", triage->job.subject->target->label,
                triage->failure->finding->file, why);
    triage->failure->stage = STAGE_DONE;
    triage->is_set_aside = true;
}

// False if it no longer fails that way, or the driver could not be asked.
static bool calibrate(struct triage_job *triage, const struct test_case *test)
{
    const struct candidate failing = {test, reference_run(&triage->job.arena, test)};
    if (probe_calibrate(&triage->failure->probe, &failing))
        return true;
    if (!triage->failure->probe.was_cut_short)
        set_aside(triage, "it does not fail that way now");
    return false;
}

// Time is up, so a smaller case takes the place of the queued one.
static void checkpoint(struct triage_job *triage)
{
    struct job *job = &triage->job;
    const struct failure *failure = triage->failure;
    const struct test_case *best = search_best(failure->search);
    if (best->module.code.count >= failure->test->module.code.count)
        return;
    const struct evidence evidence =
        evidence_confirm(&job->arena, triage->targets, job->subject->index, best, &failure->verdict,
                         recording_options(job->subject, failure->verdict.outcome));
    if (evidence.results)
        store_evidence(triage, &evidence, &evidence.verdict.signatures.items[0], false);
}

static void study(struct triage_job *triage, const struct test_case *minimal)
{
    struct job *job = &triage->job;
    struct failure *failure = triage->failure;
    failure->study = study_case(&failure->arena, &failure->probe, minimal);
    // On a device that is out of order every edit fails, and the pattern would cover everything.
    job->needs_check =
        control_check(&job->arena, job->subject->target, job->subject->options.limits).outcome !=
        OUTCOME_PASS;
    if (!job->needs_check && !failure->probe.was_cut_short) {
        failure->minimal = minimal;
        failure->stage = STAGE_STUDIED;
    } else if (!failure->probe.was_cut_short && ++failure->interruptions >= MOST_INTERRUPTIONS) {
        set_aside(triage, "the target keeps failing its health check");
    }
}

static void run_minimise(struct job *job)
{
    struct triage_job *triage = (struct triage_job *)job;
    struct failure *failure = triage->failure;
    struct probe *probe = &failure->probe;
    const double end = clock_now() + slice_seconds;
    if (!failure->search && !calibrate(triage, failure->test))
        return;
    if (failure->finding->is_minimised) {
        study(triage, failure->test);
        return;
    }
    if (!failure->search)
        failure->search = search_new(failure->test);
    bool goes_on = true;
    while ((goes_on = search_step(failure->search, probe)) && clock_now() < end)
        continue;
    if (!goes_on && !probe->was_cut_short)
        study(triage, search_best(failure->search));
    if (probe->was_cut_short)
        checkpoint(triage);
}

void start_probe(const struct campaign *campaign, const struct target_state *state,
                 struct failure *failure)
{
    failure->stage = STAGE_SHRINKING;
    failure->probe = (struct probe){.target = state->subject.target,
                                    .options = state->subject.options,
                                    .signature = failure->verdict.signatures.items[0],
                                    .defers_fresh_run = true,
                                    .keeps_timeout = campaign->settings.keeps_timeout};
    // It led to a known bug that it does not have, so this time that way is barred.
    if (failure->has_drifted)
        failure->probe.avoided = state->avoided.items[failure->minimises_to->index].pattern;
}

struct job *minimise_job(struct campaign *campaign, struct target_state *state,
                         struct failure *failure)
{
    static const struct job_kind kind = {"minimise", FOR_TRIAGE, run_minimise, triage_job_finish};
    if (failure->stage == STAGE_WAITING)
        start_probe(campaign, state, failure);
    return &((struct triage_job *)triage_job_new(&kind, sizeof(struct triage_job), campaign, state,
                                                 failure))
                ->job;
}

// Of the minimised case. False if that does not fail.
static bool find_class(struct triage_job *triage, enum finding_class *class)
{
    const struct failure *failure = triage->failure;
    struct arena *arena = &triage->job.arena;
    const struct reference reference = reference_run(arena, failure->minimal);
    const struct trial trial = {arena, failure->minimal, &reference, triage->job.subject->options};
    const struct verdict verdict = trial_once(&trial, failure->probe.target);
    *class = verdict.class;
    return outcome_is_failure(verdict.outcome);
}

// False if it does not fail from its text in a fresh worker.
static bool store_minimal(struct triage_job *triage, struct known_bug *bug)
{
    struct job *job = &triage->job;
    struct failure *failure = triage->failure;
    const struct signature *signature = &failure->probe.signature;
    struct evidence evidence =
        evidence_reproduce(&job->arena, triage->targets, job->subject->index, failure->minimal,
                           signature, recording_options(job->subject, signature->outcome));
    if (!evidence.results) {
        job->needs_check = evidence.verdict.execution.was_unavailable;
        if (evidence.verdict.outcome != OUTCOME_SKIP && failure->probe.defers_fresh_run) {
            failure->probe.defers_fresh_run = false;
            search_reopen(failure->search);
            failure->stage = STAGE_SHRINKING;
        } else if (evidence.verdict.outcome != OUTCOME_SKIP ||
                   (!evidence.verdict.execution.was_cut_short &&
                    ++triage->failure->interruptions >= MOST_INTERRUPTIONS))
            set_aside(triage, "its smallest case does not fail that way in a fresh worker");
        return false;
    }
    // With the campaign's deadline: a finding is stored without its cures rather than late.
    evidence_find_cures(&job->arena, &evidence, signature, failure->study.nearest_pass,
                        job->subject->options);
    evidence.pattern = pattern_write(&job->arena, &bug->study.pattern);
    evidence.needs = bug->study.needs;
    evidence.builds = failure->probe.builds;
    bug->class = evidence.verdict.class;
    bug->file = store_evidence(triage, &evidence, signature, true) ? triage->stored->file : NULL;
    return bug->file != NULL;
}

static void run_store(struct job *job)
{
    struct triage_job *triage = (struct triage_job *)job;
    struct failure *failure = triage->failure;
    struct known_bugs *known = triage->known;
    const bool is_stored = failure->finding->is_minimised;
    struct known_bug bug = {.file = failure->finding->file,
                            .study = failure->study,
                            .is_studied = true,
                            .is_baseline = job->subject->settings->known && failure->is_inherited,
                            .class = is_stored ? failure->verdict.class : CLASS_CONVENTION};
    APPEND(&job->arena, bug.symptoms, signature_symptom(&failure->probe.signature));
    sample_fill(&known->sample);
    choose_key_site(known, &bug, &bug.study.pattern);
    bool adds_nothing = false;
    struct known_bug *original = known_bugs_find_original(known, &bug, &adds_nothing);
    if (adds_nothing && !is_stored && original->class != CLASS_VIOLATION)
        adds_nothing = !find_class(triage, &bug.class) || original->class <= bug.class;
    if (!is_stored && !adds_nothing && !store_minimal(triage, &bug))
        return;
    triage->hit = original;
    if (is_stored || !adds_nothing) {
        triage->added = known_bugs_add(known, &bug);
        if (original)
            known_bugs_join(known, original, triage->added);
        known_bugs_join_duplicates(known);
    }
    // The case that it came from can show how wide the pattern is, or have a second cause.
    const struct sites sites = case_sites(&job->arena, failure->test);
    failure->stage = is_stored || failure->has_drifted ? STAGE_DONE : STAGE_WAITING;
    failure->has_drifted = adds_nothing && !pattern_matches(&original->study.pattern, &sites);
    failure->minimises_to = original ? original : triage->added;
    failure->attributed_at = 0;
    if (failure->search)
        search_free(failure->search);
    failure->search = NULL;
}

struct job *store_job(struct campaign *campaign, struct target_state *state,
                      struct failure *failure)
{
    static const struct job_kind kind = {"store", FOR_TRIAGE, run_store, triage_job_finish};
    struct triage_job *triage = triage_job_new(&kind, sizeof *triage, campaign, state, failure);
    lend_known_bugs(state, triage);
    return &triage->job;
}
