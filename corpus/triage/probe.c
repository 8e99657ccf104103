#include "corpus/triage/probe.h"

#include "corpus/triage/source_excuses.h"
#include "runner/batch_execution.h"

enum {
    CALIBRATING_RUNS = 3,
    MOST_CALIBRATING_RUNS = 12, // with care, or while it has not failed yet
    MOST_RUNS_OF_HANG = 2,
    MOST_ATTEMPTS = 12,
    STEADY_RUNS = 3,
    CAREFUL_RUNS = 6,
};

// In seconds; the runner stretches it for a slow device.
static const double hasty_timeout = 0.5;

static bool seeks_hang(const struct probe *probe)
{
    return probe->signature.outcome == OUTCOME_HANG;
}

bool probe_tells_apart(const struct probe *probe)
{
    return probe->signature.outcome == OUTCOME_MISMATCH;
}

static struct run_options quick_options(const struct probe *probe)
{
    struct run_options options = probe->options;
    options.is_fresh |= probe->is_careful;
    options.builds_only = phase_builds(probe->signature.phase);
    if (seeks_hang(probe) && !probe->keeps_timeout && !probe->is_careful)
        options.limits.timeout = MIN(options.limits.timeout, hasty_timeout);
    return options;
}

static struct execution build(struct arena *arena, struct probe *probe,
                              const struct test_case *test, struct run_options options)
{
    const struct execution execution = target_run(arena, probe->target, test, options);
    probe->was_cut_short = execution.was_cut_short;
    probe->builds += execution.outcome != OUTCOME_SKIP;
    return execution;
}

static struct verdict verdict_of(struct arena *arena, const struct candidate *candidate,
                                 struct execution execution, struct run_options options)
{
    if (options.builds_only && execution.outcome == OUTCOME_PASS)
        return (struct verdict){.outcome = OUTCOME_PASS};
    return judge(arena, candidate->test, &candidate->reference, execution);
}

// The kind that was asked for comes first.
static const struct mismatch *choose_mismatch(const struct probe *probe,
                                              const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->mismatches.count; i++)
        if (signature_covers(&probe->signature, &verdict->mismatches.items[i].signature))
            return &verdict->mismatches.items[i];
    return verdict->mismatches.items;
}

static struct wrong_value place_of(const struct mismatch *mismatch)
{
    if (!mismatch)
        return (struct wrong_value){0};
    return (struct wrong_value){mismatch->buffer->step, mismatch->buffer->argument,
                                mismatch->leaf.offset,
                                mismatch->leaf.type ? mismatch->leaf.type->size : 0};
}

bool probe_fails_alike(const struct probe *probe, const struct verdict *verdict)
{
    const bool is_alike = probe_tells_apart(probe) ? verdict->outcome == OUTCOME_MISMATCH
                                                   : verdict_shows(verdict, &probe->signature);
    const bool is_weaker = probe->must_accuse && !verdict_accuses(verdict);
    return is_alike && !is_weaker;
}

static struct reply reply_to(const struct probe *probe, const struct verdict *verdict)
{
    if (!outcome_is_failure(verdict->outcome))
        return (struct reply){.answer = verdict->outcome == OUTCOME_PASS ? ANSWER_PASSES
                                                                         : ANSWER_UNKNOWN};
    return (struct reply){probe_fails_alike(probe, verdict) ? ANSWER_FAILS_ALIKE
                                                            : ANSWER_FAILS_OTHERWISE,
                          signature_symptom(&verdict->signatures.items[0]),
                          place_of(choose_mismatch(probe, verdict))};
}

static struct reply run_once(struct probe *probe, const struct candidate *candidate,
                             struct run_options options)
{
    struct arena arena = {0};
    struct verdict verdict =
        verdict_of(&arena, candidate, build(&arena, probe, candidate->test, options), options);
    excuse_source(&(struct trial){&arena, candidate->test, &candidate->reference, options},
                  probe->target, &verdict);
    const struct reply reply = reply_to(probe, &verdict);
    probe->latest_accuses = verdict_accuses(&verdict);
    if (probe_tells_apart(probe) && reply.answer == ANSWER_FAILS_ALIKE) {
        // Its words are constants, so they outlast the verdict.
        const struct mismatch *mismatch = choose_mismatch(probe, &verdict);
        probe->latest_mismatch = mismatch ? mismatch->signature : verdict.signatures.items[0];
        probe->wrong = reply.wrong;
    }
    arena_free(&arena);
    return reply;
}

// A steady failure that begins to come and go has most likely become another bug.
static struct reply run_until_sure(struct probe *probe, const struct candidate *candidate,
                                   struct run_options first, uint32_t steady_runs)
{
    struct reply reply = run_once(probe, candidate, first);
    for (uint32_t run = 1; run < probe->attempts && reply.answer == ANSWER_PASSES; run++)
        reply = run_once(probe, candidate, first);
    if (probe->attempts > 1 || seeks_hang(probe) || signature_names_place(&probe->signature))
        return reply;
    for (uint32_t run = 1; run < steady_runs && reply.answer == ANSWER_FAILS_ALIKE; run++)
        reply = run_once(probe, candidate, quick_options(probe));
    return reply;
}

static struct reply ask_alone(struct probe *probe, const struct candidate *candidate)
{
    return run_until_sure(probe, candidate, quick_options(probe),
                          probe->is_careful ? CAREFUL_RUNS : 1);
}

bool probe_verify(struct probe *probe, const struct candidate *candidate)
{
    struct run_options options = probe->options;
    options.is_fresh = !probe->defers_fresh_run || probe->is_careful || seeks_hang(probe);
    if (run_until_sure(probe, candidate, options, STEADY_RUNS).answer != ANSWER_FAILS_ALIKE)
        return false;
    if (probe_tells_apart(probe))
        probe->signature = probe->latest_mismatch;
    return true;
}

// If the build or a launch fails, every case gets that reply. Returns whether they are their own.
static bool run_batch(struct probe *probe, const struct candidate *const *cases, size_t count,
                      struct reply *replies)
{
    struct arena arena = {0};
    const struct test_case **tests = NEW(&arena, const struct test_case *, count);
    for (size_t i = 0; i < count; i++)
        tests[i] = cases[i]->test;
    struct run_options options = quick_options(probe);
    options.cases = count;
    // Kernels that are fused are cheaper to launch, but less like what they were.
    const struct batch batch =
        batch_merge(&arena, tests, count,
                    options.builds_only ? 0 : probe->target->device.limits.parameter_bytes);
    const struct execution whole = build(&arena, probe, batch.merged, options);
    const struct candidate merged = {batch.merged, {.status = REFERENCE_UNSUPPORTED}};
    const bool has_parts = whole.outcome == OUTCOME_PASS && !options.builds_only;
    for (size_t i = 0; i < count; i++) {
        const struct verdict verdict =
            has_parts ? verdict_of(&arena, cases[i], execution_of_part(&arena, &batch, i, &whole),
                                   options)
                      : verdict_of(&arena, &merged, whole, options);
        replies[i] = reply_to(probe, &verdict);
    }
    arena_free(&arena);
    return whole.outcome == OUTCOME_PASS;
}

// How many of the first candidates can share a batch of this kind.
static size_t count_batch(const struct candidate *candidates, size_t count, uint32_t kind)
{
    size_t taken = 0;
    size_t instructions = 0;
    while (kind && taken < MIN(count, MOST_OFFERS) && batch_kind(candidates[taken].test) == kind &&
           (instructions += candidates[taken].test->module.code.count) <= MOST_BATCH_INSTRUCTIONS)
        taken++;
    return taken;
}

size_t probe_screen(struct probe *probe, const struct candidate *failing,
                    const struct candidate *candidates, size_t count, struct reply *replies)
{
    const bool has_control = failing && probe_tells_apart(probe);
    count =
        count_batch(candidates, count, batch_kind(has_control ? failing->test : candidates->test));
    if (probe->batching < BATCHING_KEEPS_FAILURE || count < 2)
        return 0;
    const struct candidate *cases[MOST_OFFERS + 1];
    struct reply answers[MOST_OFFERS + 1];
    for (size_t i = 0; i < count; i++)
        cases[i] = &candidates[i];
    cases[count] = failing;
    if (!run_batch(probe, cases, count + has_control, answers))
        return 0;
    if (has_control && answers[count].answer != ANSWER_FAILS_ALIKE) {
        probe->batching = BATCHING_OFF;
        return 0;
    }
    memcpy(replies, answers, count * sizeof *replies);
    return count;
}

void probe_ask(struct probe *probe, const struct candidate *candidates, size_t count,
               struct reply *replies)
{
    // Once another failure has spoilt a batch, the rest are asked alone.
    bool screens = probe_tells_apart(probe);
    for (size_t done = 0; done < count;) {
        const size_t builds = probe->builds;
        const size_t screened =
            screens ? probe_screen(probe, NULL, candidates + done, count - done, replies + done)
                    : 0;
        screens &= screened > 0 || probe->builds == builds;
        for (const size_t end = done + MAX(screened, 1); done < end; done++)
            if (!screened ||
                (replies[done].answer != ANSWER_PASSES && probe->batching != BATCHING_IS_EXACT))
                replies[done] = ask_alone(probe, &candidates[done]);
    }
}

bool probe_can_batch(struct probe *probe, const struct candidate *failing)
{
    if (probe->attempts > 1 || probe->is_careful || seeks_hang(probe) ||
        4 * failing->test->module.code.count > MOST_BATCH_INSTRUCTIONS || failing->test->source ||
        !case_can_batch(failing->test))
        return false;
    if (probe->batching == BATCHING_UNTRIED) {
        const struct candidate *copies[] = {failing, failing};
        struct reply replies[COUNT_OF(copies)];
        run_batch(probe, copies, COUNT_OF(copies), replies);
        const bool both_fail =
            replies[0].answer == ANSWER_FAILS_ALIKE && replies[1].answer == ANSWER_FAILS_ALIKE;
        if (!probe->was_cut_short)
            probe->batching = both_fail ? BATCHING_KEEPS_FAILURE : BATCHING_OFF;
    }
    return probe->batching >= BATCHING_KEEPS_FAILURE;
}

bool probe_calibrate(struct probe *probe, const struct candidate *failing)
{
    const uint32_t least = seeks_hang(probe)   ? 1
                           : probe->is_careful ? MOST_CALIBRATING_RUNS
                                               : CALIBRATING_RUNS;
    const uint32_t most = seeks_hang(probe) ? MOST_RUNS_OF_HANG : MOST_CALIBRATING_RUNS;
    uint32_t runs = 0;
    uint32_t failures = 0;
    for (; runs < least || (failures == 0 && runs < most); runs++) {
        const enum answer answer = run_once(probe, failing, quick_options(probe)).answer;
        if (answer == ANSWER_UNKNOWN)
            break;
        failures += answer == ANSWER_FAILS_ALIKE;
        probe->must_accuse |= answer == ANSWER_FAILS_ALIKE && probe->latest_accuses;
    }
    // Enough to miss it about once in 20 times.
    probe->attempts = failures == runs || !failures ? 1 : MIN(3 * runs / failures, MOST_ATTEMPTS);
    if (failures > 0 && probe_tells_apart(probe))
        probe_can_batch(probe, failing);
    return failures > 0;
}
