// Reads a stored case, and runs it to see what this build of the driver does with it.
#include "case/file/case_file.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"

// A failure can come and go.
enum { RUNS_TO_FAIL = 4 };

struct read_job {
    struct triage_job triage;
    bool is_new_here; // it has not failed on this build of the driver
    bool has_passed;  // on this build
    // Of a minimised finding:
    uint64_t symptom;
    const char *pattern;
    bool meets_another_bug;
};

static void run_read(struct job *job)
{
    struct read_job *read = (struct read_job *)job;
    struct failure *failure = read->triage.failure;
    const struct subject *subject = job->subject;
    struct error error;
    // If it is gone, most likely another run on this corpus has finished it.
    failure->test = failure->finding ? finding_read_case(&failure->arena, subject->folder,
                                                         failure->finding->file, &error)
                                     : case_load(&failure->arena, failure->unconfirmed, &error);
    failure->verdict.outcome = OUTCOME_SKIP;
    if (!failure->test)
        return;
    struct reference *reference = NEW(&failure->arena, struct reference, 1);
    *reference = reference_run(&failure->arena, failure->test);
    struct trial trial = {&failure->arena, failure->test, reference, subject->options};
    trial.options.cases = apparent_batch_size(failure->test);
    const int runs = read->has_passed ? 1 : RUNS_TO_FAIL;
    for (int run = 0; run < runs && (run == 0 || failure->verdict.outcome == OUTCOME_PASS); run++)
        failure->verdict = trial_once(&trial, subject->target);
    if (read->is_new_here && outcome_is_failure(failure->verdict.outcome))
        failure->verdict = trial_confirm(&trial, subject->target, &failure->verdict);
    job->needs_check = failure->verdict.fails_control || failure->verdict.execution.was_unavailable;
    read->meets_another_bug =
        read->is_new_here && !job->needs_check && failure->verdict.outcome != OUTCOME_FLAKY &&
        verdict_accuses(&failure->verdict) &&
        !has_same_cause(&trial, subject->target, &failure->verdict, read->symptom, read->pattern);
}

static void finish_read(struct campaign *campaign, struct job *job, double now)
{
    struct read_job *read = (struct read_job *)job;
    struct target_state *state = job->state;
    struct failure *failure = read->triage.failure;
    // Whether the known bug is still there behind the other, nobody can tell.
    if (read->meets_another_bug) {
        console_say("%s: fails for another reason on this build: %s (%s)",
                    state->subject.target->label, finding_title(&job->arena, failure->finding),
                    failure->finding->file);
        state->unreplayed--;
        failure->finding = NULL;
        failure->is_counted = false;
    }
    struct finding *finding = failure->finding;
    const struct verdict *verdict = &failure->verdict;
    const bool is_answered =
        !job->needs_check && verdict->outcome != OUTCOME_SKIP && verdict->outcome != OUTCOME_FLAKY;
    const bool fails = is_answered && verdict_accuses(verdict);
    // A pass is news only once. After failures on this build, only a steady case's pass counts.
    const bool is_news = read->is_new_here ? fails || !read->has_passed
                                           : finding && finding->is_minimised &&
                                                 verdict->outcome == OUTCOME_PASS &&
                                                 finding->repeats.failures == finding->repeats.runs;
    if (finding && is_answered && (is_news || (fails && !finding->symptom)))
        catalog_note_replay(campaign->catalog, finding, state->subject.target, verdict);
    if (finding && finding->is_minimised && is_answered && is_news) {
        APPEND(&campaign->arena, campaign->replayed, finding);
        console_say("%s: %s on this build: %s (%s)", state->subject.target->label,
                    fails ? "still fails" : "fixed", finding_title(&job->arena, finding),
                    finding->file);
    }
    campaign->has_accusation |= finding && fails;
    read->triage.is_set_aside = !is_answered;
    failure->stage = fails ? STAGE_WAITING : STAGE_DONE;
    if (finding && finding->is_minimised) {
        state->unreplayed--;
        if (fails)
            failure->stage = STAGE_REPLAYED;
    }
    triage_job_finish(campaign, job, now);
}

struct job *read_job(struct campaign *campaign, struct target_state *state, struct failure *failure)
{
    static const struct job_kind kind = {"read", FOR_TRIAGE, run_read, finish_read};
    struct read_job *read = triage_job_new(&kind, sizeof *read, campaign, state, failure);
    const enum presence presence =
        failure->finding ? finding_presence(failure->finding, state->subject.target, NULL)
                         : PRESENCE_FAILS;
    read->is_new_here = presence != PRESENCE_FAILS;
    read->has_passed = presence == PRESENCE_PASSES;
    if (failure->finding && failure->finding->is_minimised) {
        read->symptom = failure->finding->symptom;
        read->pattern =
            arena_strdup(&read->triage.job.arena, finding_root(failure->finding)->pattern);
    }
    return &read->triage.job;
}
