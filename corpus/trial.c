#include "corpus/trial.h"

#include "corpus/control.h"
#include "oracle/explain.h"

struct verdict trial_once(const struct trial *trial, struct target *target)
{
    return judge(trial->arena, trial->test, trial->reference,
                 target_run(trial->arena, target, trial->test, trial->options));
}

struct verdict trial_afresh(const struct trial *trial, struct target *target)
{
    struct trial fresh = *trial;
    fresh.options.is_fresh = true;
    fresh.options.limits.timeout *= CONFIRMING_TIMEOUT_FACTOR;
    return trial_once(&fresh, target);
}

// Leaves `again` with the signatures that both show. False if there are none.
static bool keep_repeated(struct arena *arena, const struct verdict *first, struct verdict *again)
{
    struct strings repeated = {0};
    for (size_t i = 0; i < again->signatures.count; i++)
        if (verdict_shows(first, again->signatures.items[i]))
            APPEND(arena, repeated, again->signatures.items[i]);
    // A driver that corrupts its memory dies in the same call, but not always in the same code.
    const char *place = failure_place(arena, &again->execution);
    if (repeated.count == 0 && outcome_is_failure(again->execution.outcome) &&
        verdict_shows(first, place))
        APPEND(arena, repeated, place);
    if (repeated.count > 0)
        again->signatures = repeated;
    return repeated.count > 0;
}

// A call that needs a good part of the time-out can pass it on a busy machine.
static bool was_only_slow(const struct trial *trial, const struct verdict *first,
                          const struct verdict *again)
{
    return first->outcome == OUTCOME_HANG && again->outcome == OUTCOME_PASS &&
           again->execution.slowest_call >= trial->options.limits.timeout / 10;
}

static void run_control(const struct trial *trial, struct target *target, struct verdict *verdict)
{
    const struct test_case *test = control_case(trial->arena, &target->device.limits);
    const struct reference reference = reference_run(trial->arena, test);
    const struct trial control = {trial->arena, test, &reference, trial->options};
    // The worker at hand may be the one that the failure has damaged.
    struct verdict result = trial_once(&control, target);
    if (outcome_is_failure(result.outcome))
        result = trial_afresh(&control, target);
    verdict->fails_control = outcome_is_failure(result.outcome);
    if (verdict->fails_control)
        verdict->remark = arena_format(
            trial->arena, "the target fails even a trivial case, so check how it is set up: %s",
            result.signatures.items[0]);
}

struct verdict trial_confirm(const struct trial *trial, struct target *target,
                             const struct verdict *first)
{
    // If a fresh worker fails in another way, that way gets its own second chance.
    struct verdict previous = *first;
    for (int attempt = 0; attempt < 2 && outcome_is_failure(previous.outcome); attempt++) {
        struct verdict again = trial_afresh(trial, target);
        if (again.outcome == OUTCOME_SKIP || was_only_slow(trial, &previous, &again))
            return again;
        if (keep_repeated(trial->arena, &previous, &again)) {
            run_control(trial, target, &again);
            return again;
        }
        previous = again;
    }
    struct verdict flaky = *first;
    flaky.outcome = OUTCOME_FLAKY;
    flaky.remark = previous.outcome == OUTCOME_PASS ? "it passed in a fresh worker"
                                                    : "it failed in other ways in fresh workers";
    return flaky;
}

struct result target_result(const struct target *target, struct verdict verdict)
{
    return (struct result){target->name, target->device.vendor ? target->device.vendor : "",
                           verdict, target->route};
}

static struct verdict confirmed(const struct trial *trial, struct target *target)
{
    const struct verdict verdict = trial_once(trial, target);
    return outcome_is_failure(verdict.outcome) && !trial->options.debugger
               ? trial_confirm(trial, target, &verdict)
               : verdict;
}

static const char *try_opencl_c(const struct trial *trial, const struct target *target,
                                const struct verdict *il)
{
    if (!target->source_twin)
        return "unknown: the device takes no OpenCL C 1.2";
    const struct verdict source = confirmed(trial, target->source_twin);
    const char *summary = verdict_summary(trial->arena, &source);
    if (source.outcome == OUTCOME_PASS)
        return HAS_FEATURE(case_features(trial->test), FEATURE_SPEC_CONSTANT)
                   ? "no: it passes, but with the specialization applied by spirvet"
                   : "no: it passes";
    if (source.outcome == OUTCOME_SKIP || source.outcome == OUTCOME_FLAKY || source.fails_control)
        return arena_format(trial->arena, "unknown: %s",
                            source.fails_control ? source.remark : summary);
    return arena_format(
        trial->arena, "%s%s",
        source.outcome == il->outcome ? "yes: " : "no: it fails in another way: ", summary);
}

struct result *trial_everywhere(const struct trial *trial, const struct targets *targets,
                                const struct target *known, const struct verdict *known_verdict)
{
    struct result *results = NEW(trial->arena, struct result, targets->count);
    for (size_t t = 0; t < targets->count; t++) {
        struct target *target = targets->items[t];
        struct verdict verdict = target == known ? *known_verdict : confirmed(trial, target);
        if (target->route == ROUTE_IL && verdict_accuses(&verdict) &&
            verdict.outcome != OUTCOME_FLAKY && !trial->options.debugger)
            verdict.in_opencl_c = try_opencl_c(trial, target, &verdict);
        results[t] = target_result(target, verdict);
    }
    compare_targets(trial->arena, trial->test, trial->reference, results, targets->count);
    return results;
}
