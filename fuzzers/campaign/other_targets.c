// Tries each minimised finding of the corpus's other targets, once on each build of this one. So
// campaigns that ran apart show which bugs their targets share, as one campaign over all would.
#include "fuzzers/campaign/coordinator.h"

static const double free_comparing_seconds = 2;
static const double comparing_share = 0.1;

struct compare_job {
    struct job job;
    struct finding *finding;
    const char *file;
    struct verdict verdict;
};

static bool is_untried(const struct finding *finding, const struct target *target)
{
    return finding->is_minimised && !same_string(finding->target, target->name) &&
           same_string(finding->route, route_name(target->route)) &&
           finding_presence(finding, target, NULL) == PRESENCE_UNKNOWN;
}

static size_t next_untried(const struct campaign *campaign, const struct target_state *state)
{
    const struct findings *findings = &campaign->catalog->findings;
    size_t next = state->has_stopped_comparing ? findings->count : state->compared;
    while (next < findings->count && !(is_untried(findings->items[next], state->subject.target) &&
                                       is_for_this_shard(campaign, findings->items[next])))
        next++;
    return next;
}

bool has_comparing_left(const struct campaign *campaign, const struct target_state *state)
{
    return next_untried(campaign, state) < campaign->catalog->findings.count;
}

static void run_compare(struct job *job)
{
    struct compare_job *compare = (struct compare_job *)job;
    const struct subject *subject = job->subject;
    struct error error;
    const struct test_case *test =
        finding_read_case(&job->arena, subject->folder, compare->file, &error);
    compare->verdict.outcome = OUTCOME_SKIP;
    if (!test)
        return;
    struct reference *reference = NEW(&job->arena, struct reference, 1);
    *reference = reference_run(&job->arena, test);
    struct trial trial = {&job->arena, test, reference, subject->options};
    trial.options.cases = apparent_batch_size(test);
    const struct verdict first = trial_once(&trial, subject->target);
    compare->verdict =
        outcome_is_failure(first.outcome) ? trial_confirm(&trial, subject->target, &first) : first;
    job->needs_check = compare->verdict.fails_control || compare->verdict.execution.was_unavailable;
}

static void finish_compare(struct campaign *campaign, struct job *job, double now)
{
    (void)now;
    const struct compare_job *compare = (struct compare_job *)job;
    job->state->comparing_seconds += job->seconds;
    job->state->has_stopped_comparing |= job->needs_check;
    catalog_note_replay(campaign->catalog, compare->finding, job->subject->target,
                        &compare->verdict);
}

struct job *compare_job(struct campaign *campaign, struct target_state *state, bool is_idle)
{
    static const struct job_kind kind = {"compare", FOR_TRIAGE, run_compare, finish_compare};
    const struct findings *findings = &campaign->catalog->findings;
    state->compared = next_untried(campaign, state);
    const bool has_had_share =
        state->running_triage > 0 ||
        state->comparing_seconds > free_comparing_seconds + comparing_share * state->tally->seconds;
    if (state->compared == findings->count || (has_had_share && !is_idle))
        return NULL;
    struct compare_job *job = NEW_JOB(struct compare_job, &kind, state);
    job->finding = findings->items[state->compared++];
    job->file = job->finding->file;
    return &job->job;
}
