// Runs a failure again in fresh workers. It is queued if it repeats. If not, it is flaky, and the
// cases that its worker ran before it may bring it about.
#include "corpus/triage/history.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"

enum { FLAKES_UNTIL_FAMILIAR = 4 };
// Damaged memory fails with ever new signatures, so the limits are for a target as a whole.
enum { MOST_HISTORIES = 20 };
static const double searching_share = 0.02;
static const double free_searching_seconds = 60;

struct confirm_job {
    struct triage_job triage;
    struct flake like;
    bool is_familiar; // it has often proved flaky, so one fresh worker that passes says so again
    bool may_search;

    bool is_flaky, was_cut_short;
    const char *history; // the folder of the cases that bring it about, or NULL
};

static void find_history(struct confirm_job *confirm)
{
    struct job *job = &confirm->triage.job;
    const struct subject *subject = job->subject;
    const struct failure *failure = confirm->triage.failure;
    struct sequence sequence = {0};
    for (size_t h = 0; h < failure->verdict.execution.history.count; h++) {
        const struct test_case *earlier =
            labelled_case(&job->arena, subject, failure->verdict.execution.history.items[h]);
        if (earlier)
            APPEND(&job->arena, sequence, earlier);
    }
    APPEND(&job->arena, sequence, failure->test);
    const struct signature *signature = &failure->verdict.signatures.items[0];
    if (sequence.count == 1 ||
        !history_reduce(&job->arena, subject->target, &sequence, signature, subject->options))
        return;
    confirm->history = history_write(&job->arena, subject->folder, subject->target, &sequence,
                                     signature, &job->error);
    job->has_failed = !confirm->history;
}

static void call_flaky(struct confirm_job *confirm, const char *why)
{
    confirm->is_flaky = true;
    confirm->triage.failure->stage = STAGE_DONE;
    if (!confirm->may_search)
        return;
    console_say("%s: flaky, since %s: %s", confirm->triage.job.subject->target->label, why,
                without_stack(&confirm->triage.job.arena, confirm->like.signature));
    find_history(confirm);
}

static bool passes_afresh(struct job *job, const struct test_case *test)
{
    const struct reference reference = reference_run(&job->arena, test);
    const struct trial trial = {&job->arena, test, &reference, job->subject->options};
    return trial_afresh(&trial, job->subject->target).outcome == OUTCOME_PASS;
}

static void run_confirm(struct job *job)
{
    struct confirm_job *confirm = (struct confirm_job *)job;
    struct failure *failure = confirm->triage.failure;
    if (confirm->is_familiar && passes_afresh(job, failure->test)) {
        call_flaky(confirm, "a fresh worker passes");
        return;
    }
    const struct evidence evidence = evidence_confirm(
        &failure->arena, confirm->triage.targets, job->subject->index, failure->test,
        &failure->verdict, recording_options(job->subject, failure->verdict.outcome));
    const struct execution *execution = &evidence.verdict.execution;
    const char *origin = notes_find(&failure->test->notes, "origin");
    confirm->was_cut_short = execution->was_cut_short;
    job->needs_check = execution->was_unavailable;
    if (!evidence.test) {
        // That is no reason to end a week's run.
        console_say("%s: skipped a case for a bug in spirvet, with %s: %s",
                    job->subject->target->label, origin ? origin : "a batch", execution->reason);
        failure->stage = STAGE_DONE;
    } else if (evidence.results && verdict_accuses(&evidence.verdict)) {
        failure->verdict = evidence.verdict;
        store_evidence(&confirm->triage, &evidence, &evidence.verdict.signatures.items[0], false);
    } else if (evidence.verdict.outcome == OUTCOME_FLAKY) {
        call_flaky(confirm, evidence.verdict.remark);
    } else if (!execution->was_cut_short &&
               (!job->needs_check || ++failure->interruptions >= MOST_INTERRUPTIONS)) {
        if (job->needs_check)
            keep_before_pause(job, failure->test);
        failure->stage = STAGE_DONE;
    }
}

static void finish_confirm(struct campaign *campaign, struct job *job, double now)
{
    const struct confirm_job *confirm = (struct confirm_job *)job;
    struct target_state *state = job->state;
    state->confirming_seconds += job->seconds;
    state->has_missed_confirmation |= confirm->was_cut_short;
    if (confirm->is_flaky) {
        struct flake *flake = catalog_flake(campaign->catalog, &confirm->like);
        flake->hits++;
        flake->own_hits++;
        state->tally->flaky++;
        state->searching_seconds += confirm->may_search ? job->seconds : 0;
        if (confirm->history) {
            console_say("%s: these cases bring it about: %s", state->subject.target->label,
                        confirm->history);
            flake->history = arena_strdup(&campaign->catalog->arena, confirm->history);
            campaign->has_accusation = true;
            campaign->next_save = now;
        }
    }
    triage_job_finish(campaign, job, now);
}

struct job *confirm_job(struct campaign *campaign, struct target_state *state,
                        struct failure *failure)
{
    static const struct job_kind kind = {"confirm", FOR_TRIAGE, run_confirm, finish_confirm};
    struct confirm_job *confirm = triage_job_new(&kind, sizeof *confirm, campaign, state, failure);
    struct job *job = &confirm->triage.job;
    const struct target *target = state->subject.target;
    confirm->like = (struct flake){
        .target = target->name,
        .driver_id = target->driver_id,
        .route = route_name(target->route),
        .signature = signature_text(&job->arena, &failure->verdict.signatures.items[0])};
    struct flake alike = {.history = ""};
    size_t histories = 0;
    for (size_t i = 0; i < campaign->catalog->flakes.count; i++) {
        const struct flake *flake = &campaign->catalog->flakes.items[i];
        if (!same_string(flake->driver_id, target->driver_id))
            continue;
        histories += *flake->history != 0;
        alike = same_string(flake->signature, confirm->like.signature) ? *flake : alike;
    }
    confirm->is_familiar = alike.hits >= FLAKES_UNTIL_FAMILIAR;
    // The search is costly, so it comes only at each power of two.
    confirm->may_search =
        !*alike.history && (alike.own_hits & (alike.own_hits + 1)) == 0 &&
        histories < MOST_HISTORIES &&
        state->searching_seconds < free_searching_seconds + searching_share * state->tally->seconds;
    return job;
}
