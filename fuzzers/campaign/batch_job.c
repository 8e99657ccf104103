// One batch of cases on one target. A batch that fails is split until the cases to blame stand
// alone; if none does, the smallest failing batch is itself the case.
#include "case/batch/batch.h"
#include "corpus/triage/control.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"
#include "runner/batch_execution.h"
#include "support/clock.h"

struct batch_job {
    struct job job;
    struct bin bin;
    LIST(struct pattern) spoilers; // of the bugs that cases can make up between them
    bool is_sampled;

    const struct test_case *cases[MOST_BATCH];
    struct reference references[MOST_BATCH];
    size_t checks[MOST_BATCH];
    bool is_unbuildable[MOST_BATCH];

    struct tally counts;
    const char *skip_reason;
    LIST(struct sampled_case) sampled;
    LIST(struct failure *) failures;
    bool was_split;
    bool is_given_up;    // the target is out of order
    double lost_seconds; // by failures
};

// Some of a job's cases, run in one build.
struct run {
    struct arena arena;
    size_t first, count;
    struct batch batch;
    struct execution execution;
    bool *has_passed;
};

static void count_skip(struct batch_job *batch, const char *reason)
{
    batch->counts.skipped++;
    batch->skip_reason = arena_strdup(&batch->job.arena, reason);
}

static void count_case(struct batch_job *batch, size_t index, uint64_t symptom)
{
    const feature_set features = case_features(batch->cases[index]);
    batch->counts.cases++;
    batch->counts.checks += batch->checks[index];
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        batch->counts.features[f] += HAS_FEATURE(features, f);
    if (batch->is_sampled)
        APPEND(
            &batch->job.arena, batch->sampled,
            (struct sampled_case){case_sites(&batch->job.arena, batch->cases[index]), symptom, 0});
}

// The run's memory goes to the failure. False if that accuses nobody.
static bool add_failure(struct batch_job *batch, struct run *run)
{
    const struct test_case *test = case_copy(&run->arena, run->batch.merged);
    struct reference *reference = NEW(&run->arena, struct reference, 1);
    *reference = reference_run(&run->arena, test);
    const struct verdict verdict = judge(&run->arena, test, reference, run->execution);
    if (!verdict_accuses(&verdict))
        return false;
    struct failure *failure = failure_new(&run->arena, test, verdict);
    failure->is_batch = run->count > 1;
    APPEND(&batch->job.arena, batch->failures, failure);
    return true;
}

// A lost or wedged device fails on everything, and then nothing that it does needs explaining.
static bool is_out_of_order(struct batch_job *batch, struct run *run)
{
    struct job *job = &batch->job;
    const struct subject *subject = job->subject;
    const struct verdict control =
        control_check(&run->arena, subject->target, subject->options.limits);
    if (control.outcome == OUTCOME_PASS || control.execution.was_cut_short)
        return false;
    job->needs_check = batch->is_given_up = true;
    if (run->execution.outcome != OUTCOME_SKIP)
        keep_before_pause(job, run->batch.merged);
    return true;
}

static void run_cases(struct batch_job *batch, size_t first, size_t count);

// Returns how many of the run's cases passed.
static size_t judge_parts(struct batch_job *batch, struct run *run)
{
    size_t passes = 0;
    for (size_t p = 0; p < run->count && run->execution.outcome == OUTCOME_PASS; p++) {
        const size_t index = run->first + p;
        const struct execution part =
            execution_of_part(&run->arena, &run->batch, p, &run->execution);
        run->has_passed[p] =
            judge(&run->arena, batch->cases[index], &batch->references[index], part).outcome ==
            OUTCOME_PASS;
        passes += run->has_passed[p];
        if (run->has_passed[p])
            count_case(batch, index, 0);
    }
    return passes;
}

static void settle_alone(struct batch_job *batch, struct run *run)
{
    if (run->execution.outcome == OUTCOME_SKIP) {
        count_skip(batch, run->execution.reason);
    } else if (add_failure(batch, run)) {
        const struct failure *failure = batch->failures.items[batch->failures.count - 1];
        count_case(batch, run->first, signature_symptom(&failure->verdict.signatures.items[0]));
    } else {
        count_skip(batch, "the device need not get it right");
    }
}

// Builds halves of a run that failed in its build, and marks the cases to blame. A crash there does
// not cost the worker, and a half that passes costs no launch.
static void find_unbuildable(struct batch_job *batch, size_t first, size_t count)
{
    const struct subject *subject = batch->job.subject;
    struct run run = {.first = first, .count = count};
    struct run_options options = subject->options;
    options.cases = count;
    options.builds_only = true;
    run.batch = batch_merge(&run.arena, batch->cases + first, count, subject->mask.parameter_bytes);
    const double start = clock_now();
    run.execution = target_run(&run.arena, subject->target, run.batch.merged, options);
    batch->lost_seconds += clock_now() - start;
    batch->job.needs_check |= run.execution.was_unavailable;
    if (outcome_is_failure(run.execution.outcome) && count == 1) {
        batch->is_unbuildable[first] = true;
        settle_alone(batch, &run);
    } else if (outcome_is_failure(run.execution.outcome)) {
        find_unbuildable(batch, first, count / 2);
        find_unbuildable(batch, first + count / 2, count - count / 2);
    }
    arena_free(&run.arena);
}

// Returns how many cases are left, now at the start of the run's part of the batch.
static size_t drop_unbuildable(struct batch_job *batch, const struct run *run)
{
    find_unbuildable(batch, run->first, run->count / 2);
    find_unbuildable(batch, run->first + run->count / 2, run->count - run->count / 2);
    size_t kept = run->first;
    for (size_t c = run->first; c < run->first + run->count; c++) {
        if (batch->is_unbuildable[c]) {
            batch->is_unbuildable[c] = false;
            continue;
        }
        batch->bin.seeds[kept] = batch->bin.seeds[c];
        batch->cases[kept] = batch->cases[c];
        batch->references[kept] = batch->references[c];
        batch->checks[kept++] = batch->checks[c];
    }
    return kept - run->first;
}

// A case that is wrong alone can spoil its neighbours, so the batch runs again without those. If it
// still fails, that is a failure of its own.
static void explain_wrong_values(struct batch_job *batch, struct run *run)
{
    struct run rest = {0};
    const struct test_case *innocent[MOST_BATCH];
    bool is_wrong_only_together = false;
    for (size_t p = 0; p < run->count; p++) {
        const size_t failures = batch->failures.count;
        const uint64_t skipped = batch->counts.skipped;
        if (!run->has_passed[p])
            run_cases(batch, run->first + p, 1);
        if (batch->failures.count == failures && batch->counts.skipped == skipped) {
            innocent[rest.count++] = batch->cases[run->first + p];
            is_wrong_only_together |= !run->has_passed[p];
        }
    }
    batch->was_split |= is_wrong_only_together;
    if (!is_wrong_only_together || batch->job.needs_check)
        return;
    if (rest.count == run->count) {
        add_failure(batch, run);
        return;
    }
    const struct subject *subject = batch->job.subject;
    struct run_options options = subject->options;
    options.cases = rest.count;
    rest.batch = batch_merge(&rest.arena, innocent, rest.count, subject->mask.parameter_bytes);
    rest.execution = target_run(&rest.arena, subject->target, rest.batch.merged, options);
    batch->job.needs_check |= rest.execution.was_unavailable;
    add_failure(batch, &rest);
    arena_free(&rest.arena);
}

static void explain_failure(struct batch_job *batch, struct run *run)
{
    const enum outcome outcome = run->execution.outcome;
    if (run->count == 1) {
        settle_alone(batch, run);
        return;
    }
    if (outcome == OUTCOME_PASS) {
        explain_wrong_values(batch, run);
        return;
    }
    const size_t earlier_failures = batch->failures.count;
    const bool fails_to_build = (outcome == OUTCOME_CRASH || outcome == OUTCOME_BUILD_FAILURE) &&
                                phase_builds(run->execution.phase);
    const size_t left = fails_to_build ? drop_unbuildable(batch, run) : run->count;
    if (left > 0 && left < run->count)
        run_cases(batch, run->first, left);
    // Each half that hangs would cost another time-out.
    const size_t size = outcome == OUTCOME_HANG ? 1 : (run->count + 1) / 2;
    for (size_t done = 0; left == run->count && done < run->count; done += size)
        run_cases(batch, run->first + done, MIN(size, run->count - done));
    batch->was_split = true;
    if (batch->failures.count == earlier_failures && !batch->job.needs_check &&
        outcome != OUTCOME_SKIP)
        add_failure(batch, run);
}

static void tell_supply(struct batch_job *batch, const struct run *run)
{
    const struct subject *subject = batch->job.subject;
    uint64_t seeds[MOST_BATCH];
    const struct test_case *cases[MOST_BATCH];
    struct passed_cases passed = {seeds, cases, 0, run->execution.edges, run->count > 1};
    for (size_t p = 0; p < run->count; p++) {
        seeds[passed.count] = batch->bin.seeds[run->first + p];
        cases[passed.count] = batch->cases[run->first + p];
        passed.count += run->has_passed[p];
    }
    if (passed.count > 0 && subject->settings->supply)
        batch->was_split |= subject->settings->supply->learn(subject, passed);
}

static bool is_spoilt(const struct batch_job *batch, struct run *run)
{
    const struct sites sites =
        batch->spoilers.count ? case_sites(&run->arena, run->batch.merged) : (struct sites){0};
    for (size_t s = 0; s < batch->spoilers.count; s++)
        if (pattern_matches(&batch->spoilers.items[s], &sites))
            return true;
    return false;
}

static void run_and_judge(struct batch_job *batch, struct run *run)
{
    const struct subject *subject = batch->job.subject;
    struct run_options options = subject->options;
    options.cases = run->count;
    options.label = label_of_seeds(&run->arena, subject, batch->bin.seeds + run->first, run->count);
    const double start = clock_now();
    run->execution = target_run(&run->arena, subject->target, run->batch.merged, options);
    batch->job.needs_check |= run->execution.was_unavailable;
    const size_t passes = judge_parts(batch, run);
    batch->lost_seconds += (clock_now() - start + run->execution.restart_seconds) *
                           (double)(run->count - passes) / (double)run->count;
    tell_supply(batch, run);
    const bool has_nothing_passed =
        passes == 0 && run->count == batch->bin.count && run->execution.outcome != OUTCOME_SKIP;
    // A worker that was killed need not take the batch's other cases with it.
    const bool is_suspect = has_nothing_passed || run->execution.was_unavailable;
    if (passes == run->count || run->execution.was_cut_short)
        return;
    if (!is_suspect || !is_out_of_order(batch, run))
        explain_failure(batch, run);
}

static void run_cases(struct batch_job *batch, size_t first, size_t count)
{
    if (batch->is_given_up)
        return;
    struct run run = {.first = first, .count = count};
    run.has_passed = NEW(&run.arena, bool, count);
    run.batch = batch_merge(&run.arena, batch->cases + first, count,
                            batch->job.subject->mask.parameter_bytes);
    if (count > 1 && is_spoilt(batch, &run)) {
        run_cases(batch, first, count / 2);
        run_cases(batch, first + count / 2, count - count / 2);
    } else {
        run_and_judge(batch, &run);
    }
    arena_free(&run.arena);
}

static void run_batch(struct job *job)
{
    struct batch_job *batch = (struct batch_job *)job;
    size_t kept = 0;
    for (size_t c = 0; c < batch->bin.count; c++) {
        batch->bin.seeds[kept] = batch->bin.seeds[c];
        batch->cases[kept] =
            subject_case(&job->arena, job->subject, batch->bin.seeds[kept], &batch->checks[kept]);
        // That is spirvet's fault, but no reason to end a week's run.
        struct error error;
        if (reference_of_generated(&job->arena, batch->cases[kept], &batch->references[kept],
                                   &error))
            kept++;
        else
            count_skip(batch, error.message);
    }
    batch->bin.count = kept;
    if (kept > 0)
        run_cases(batch, 0, kept);
}

static void finish_batch(struct campaign *campaign, struct job *job, double now)
{
    (void)now;
    const struct batch_job *batch = (struct batch_job *)job;
    struct target_state *state = job->state;
    struct tally *tally = state->tally;
    // It says why at each power of two.
    if ((tally->skipped ^ (tally->skipped + batch->counts.skipped)) > tally->skipped)
        console_say("%s: skipped a case: %s", state->subject.target->label, batch->skip_reason);
    tally->skipped += batch->counts.skipped;
    tally->cases += batch->counts.cases;
    tally->checks += batch->counts.checks;
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        tally->features[f] += batch->counts.features[f];
    for (size_t c = 0; c < batch->sampled.count; c++, state->sampled++)
        sample_add(&state->unsampled, &batch->sampled.items[c].sites,
                   batch->sampled.items[c].symptom);
    for (size_t f = 0; f < batch->failures.count; f++) {
        batch->failures.items[f]->seconds = batch->lost_seconds / (double)batch->failures.count;
        open_failure(campaign, state, batch->failures.items[f]);
    }
    batches_learn(&state->batches, &batch->bin, job->seconds, batch->was_split);
}

struct job *batch_job(struct target_state *state, const struct bin *bin)
{
    static const struct job_kind kind = {"batch", FOR_FUZZING, run_batch, finish_batch};
    struct batch_job *batch = NEW_JOB(struct batch_job, &kind, state);
    batch->bin = *bin;
    batch->is_sampled = state->sampled < MOST_SAMPLED;
    for (size_t b = 0; b < state->avoided.count; b++)
        if (state->avoided.items[b].spoils_batches)
            APPEND(&batch->job.arena, batch->spoilers, state->avoided.items[b].pattern);
    return &batch->job;
}
