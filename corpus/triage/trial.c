#include "corpus/triage/trial.h"

#include "corpus/triage/control.h"
#include "corpus/triage/culprit.h"
#include "corpus/triage/source_excuses.h"
#include "oracle/explain.h"

enum { FRESH_ATTEMPTS = 4, FRESH_ATTEMPTS_FOR_HANG = 2, MOST_SLOWDOWNS = 2 };

// A time-out that the device's pace has stretched has ample room already.
static const double most_added_seconds = 20;
// By how much the pace may fall during a run before its hang is doubted.
static const double tolerated_slowdown = 2;

static double lengthened(double least, double paced)
{
    return MAX(confirming_timeout_factor * least,
               MIN(confirming_timeout_factor * paced, paced + most_added_seconds));
}

struct run_options confirming_options(const struct target *target, struct run_options options)
{
    const struct run_options single = {.limits = options.limits};
    options.limits.timeout = lengthened(single.limits.timeout, target_timeout(target, single));
    options.limits.launch_timeout =
        lengthened(single.limits.timeout, target_launch_timeout(target, single));
    options.is_fresh = true;
    options.own_worker = NULL;
    return options;
}

struct verdict trial_once(const struct trial *trial, struct target *target)
{
    struct verdict verdict = judge(trial->arena, trial->test, trial->reference,
                                   target_run(trial->arena, target, trial->test, trial->options));
    excuse_source(trial, target, &verdict);
    return verdict;
}

static bool is_crash_in_build(const struct signature *signature)
{
    return signature->outcome == OUTCOME_CRASH && phase_builds(signature->phase);
}

struct verdict trial_expecting(const struct trial *trial, struct target *target,
                               const struct signature *signature)
{
    struct trial build = *trial;
    build.options.builds_only = is_crash_in_build(signature);
    const struct verdict verdict = trial_once(&build, target);
    return build.options.builds_only && verdict.outcome == OUTCOME_PASS ? trial_once(trial, target)
                                                                        : verdict;
}

struct verdict trial_afresh(const struct trial *trial, struct target *target)
{
    struct trial fresh = *trial;
    fresh.options = confirming_options(target, trial->options);
    return trial_once(&fresh, target);
}

// Leaves `again` with the signatures that both show. False if there are none.
static bool keep_repeated(struct arena *arena, const struct verdict *first, struct verdict *again)
{
    struct signatures repeated = {0};
    for (size_t i = 0; i < again->signatures.count; i++)
        if (verdict_shows(first, &again->signatures.items[i]))
            APPEND(arena, repeated, again->signatures.items[i]);
    // A driver that corrupts its memory dies in the same call, but not always in the same code.
    const struct signature place = failure_place(&again->execution);
    if (repeated.count == 0 && outcome_is_failure(again->execution.outcome) &&
        verdict_shows(first, &place))
        APPEND(arena, repeated, place);
    if (repeated.count > 0)
        again->signatures = repeated;
    return repeated.count > 0;
}

// A call that needs a good part of the time-out can pass it on a busy machine.
static bool was_only_slow(const struct verdict *first, const struct verdict *again)
{
    return first->outcome == OUTCOME_HANG && again->outcome == OUTCOME_PASS &&
           again->execution.slowest_call >= first->execution.timeout / 10;
}

static void note_control(struct arena *arena, const struct verdict *control,
                         struct verdict *verdict)
{
    // With no word on the target's health, the failure proves nothing.
    if (control->execution.was_cut_short || control->execution.was_unavailable)
        *verdict = *control;
    verdict->fails_control = outcome_is_failure(control->outcome);
    if (verdict->fails_control)
        verdict->remark = arena_format(
            arena, "the target fails even a trivial case, so check how it is set up: %s",
            control_diagnosis(arena, control));
}

// A hang counts only if the time that it was given is still enough by the pace just after it.
static struct verdict afresh_at_pace(const struct trial *trial, struct target *target)
{
    for (int slowdowns = 0;; slowdowns++) {
        struct verdict verdict = trial_afresh(trial, target);
        if (verdict.outcome != OUTCOME_HANG)
            return verdict;
        const struct verdict control = control_measure(trial->arena, target, trial->options.limits);
        note_control(trial->arena, &control, &verdict);
        const double needed = verdict.execution.phase == PHASE_LAUNCH
                                  ? target_launch_timeout(target, trial->options)
                                  : target_timeout(target, trial->options);
        if (verdict.outcome == OUTCOME_SKIP ||
            tolerated_slowdown * verdict.execution.timeout >= needed || slowdowns == MOST_SLOWDOWNS)
            return verdict;
    }
}

static struct verdict with_control(const struct trial *trial, struct target *target,
                                   struct verdict verdict)
{
    // A hang has had its control already.
    if (verdict.outcome != OUTCOME_HANG) {
        const struct verdict control = control_check(trial->arena, target, trial->options.limits);
        note_control(trial->arena, &control, &verdict);
    }
    return verdict;
}

static size_t attempts_for(bool is_hang)
{
    return is_hang ? FRESH_ATTEMPTS_FOR_HANG : FRESH_ATTEMPTS;
}

struct verdict trial_confirm(const struct trial *trial, struct target *target,
                             const struct verdict *first)
{
    struct verdict unconfirmed = *first;
    if (first->outcome == OUTCOME_HANG) {
        const struct verdict control = control_measure(trial->arena, target, trial->options.limits);
        if (control.outcome == OUTCOME_HANG) {
            note_control(trial->arena, &control, &unconfirmed);
            return unconfirmed;
        }
    }
    // If a fresh worker fails in another way, that way can repeat too.
    struct verdict failures[1 + FRESH_ATTEMPTS] = {*first};
    size_t count = 1;
    for (size_t attempt = 0; attempt < attempts_for(first->outcome == OUTCOME_HANG); attempt++) {
        struct verdict again = afresh_at_pace(trial, target);
        if (again.outcome == OUTCOME_SKIP || was_only_slow(first, &again))
            return again;
        for (size_t f = 0; f < count; f++)
            if (keep_repeated(trial->arena, &failures[f], &again))
                return with_control(trial, target, again);
        if (outcome_is_failure(again.outcome))
            failures[count++] = again;
    }
    unconfirmed.outcome = OUTCOME_FLAKY;
    unconfirmed.remark = count == 1 ? "it passed in a fresh worker, time after time"
                                    : "it failed in other ways in fresh workers";
    return unconfirmed;
}

struct verdict trial_reproduce(const struct trial *trial, struct target *target,
                               const struct signature *signature)
{
    for (size_t left = attempts_for(signature->outcome == OUTCOME_HANG);; left--) {
        const struct verdict verdict = afresh_at_pace(trial, target);
        if (left == 1 || verdict.outcome == OUTCOME_SKIP || verdict_shows(&verdict, signature))
            return verdict;
    }
}

struct repeats trial_count_repeats(const struct trial *trial, struct target *target,
                                   const struct signature *signature, uint32_t runs)
{
    struct trial quick = *trial;
    quick.options.builds_only = is_crash_in_build(signature);
    struct repeats repeats = {0};
    for (uint32_t run = 0; run < runs; run++) {
        const struct verdict verdict = signature->outcome == OUTCOME_HANG
                                           ? afresh_at_pace(trial, target)
                                           : trial_once(&quick, target);
        if (verdict.execution.was_cut_short)
            break;
        repeats.runs += verdict.outcome != OUTCOME_SKIP;
        repeats.failures += verdict_shows(&verdict, signature);
    }
    return repeats;
}

struct result target_result(const struct target *target, struct verdict verdict)
{
    return (struct result){target->name, target->device.vendor ? target->device.vendor : "",
                           verdict, target->route};
}

static struct verdict confirmed(const struct trial *trial, struct target *target,
                                struct worker **own_worker)
{
    struct trial first = *trial;
    first.options.own_worker = own_worker;
    // A launch that is only slow gets its time in the fresh worker, so a hang is waited out once.
    first.options.is_impatient = true;
    const struct verdict verdict = trial_once(&first, target);
    return outcome_is_failure(verdict.outcome) && !trial->options.debugger
               ? trial_confirm(trial, target, &verdict)
               : verdict;
}

static const char *try_opencl_c(const struct trial *trial, const struct target *target,
                                const struct verdict *il)
{
    if (!target->source_twin)
        return "unknown: the device takes no OpenCL C 1.2";
    // After a hang the device's pace is known, and this accuses nobody, so one time-out will do.
    const struct verdict source = il->outcome == OUTCOME_HANG
                                      ? trial_once(trial, target->source_twin)
                                      : confirmed(trial, target->source_twin, NULL);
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

static struct result *try_targets(const struct trial *trial, const struct targets *targets,
                                  const struct target *known, const struct verdict *known_verdict,
                                  struct worker **own_workers)
{
    struct result *results = NEW(trial->arena, struct result, targets->count);
    for (size_t t = 0; t < targets->count; t++) {
        struct target *target = targets->items[t];
        struct verdict verdict =
            known && target == known
                ? *known_verdict
                : confirmed(trial, target, own_workers ? &own_workers[t] : NULL);
        const bool deserves_more = (!known || target == known) && verdict_accuses(&verdict) &&
                                   verdict.outcome != OUTCOME_FLAKY && !trial->options.debugger;
        // An excerpt of the module says nothing about the user's own source.
        if (deserves_more && !(trial->test->source && target->route == ROUTE_SOURCE))
            find_culprits(trial, target, &verdict);
        if (deserves_more && target->route == ROUTE_IL && !trial->test->source &&
            !backend_is_command(target->config->backend))
            verdict.in_opencl_c = try_opencl_c(trial, target, &verdict);
        results[t] = target_result(target, verdict);
    }
    compare_targets(trial->arena, trial->test, trial->reference, results, targets->count);
    return results;
}

struct result *trial_everywhere(const struct trial *trial, const struct targets *targets,
                                const struct target *known, const struct verdict *known_verdict)
{
    return try_targets(trial, targets, known, known_verdict, NULL);
}

struct result *trial_everywhere_in(const struct trial *trial, const struct targets *targets,
                                   struct worker **own_workers)
{
    return try_targets(trial, targets, NULL, NULL, own_workers);
}
