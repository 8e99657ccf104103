#include "corpus/triage/control.h"

// A driver that takes longer than this for a trivial case is not slow but stuck.
static const double patience_in_timeouts = 10;
static const double least_patience = 5;

static struct verdict run(struct arena *arena, struct target *target, struct run_options options)
{
    const struct test_case *test = control_case(arena, &target->device.limits);
    const struct reference reference = reference_run(arena, test);
    options.label = control_label;
    return judge(arena, test, &reference, target_run(arena, target, test, options));
}

struct verdict control_measure(struct arena *arena, struct target *target, struct run_limits limits)
{
    limits.timeout = MAX(patience_in_timeouts * limits.timeout, least_patience);
    limits.launch_timeout = 0;
    return run(arena, target, (struct run_options){.limits = limits, .is_fresh = true});
}

struct verdict control_check(struct arena *arena, struct target *target, struct run_limits limits)
{
    // The worker at hand may be the one that a failure has damaged.
    const struct verdict verdict = run(arena, target, (struct run_options){.limits = limits});
    return outcome_is_failure(verdict.outcome) ? control_measure(arena, target, limits) : verdict;
}

const char *control_diagnosis(struct arena *arena, const struct verdict *control)
{
    const struct mismatch *wrong = control->mismatches.items;
    const bool is_untouched = wrong && wrong->leaf.type &&
                              control->execution.backend == BACKEND_DEVICE &&
                              wrong->seen == UINT32_MAX / UINT8_MAX * POISON_UNWRITTEN;
    // Only its user can tell a shim from a broken GPU.
    return is_untouched ? "it leaves the output untouched; if this device is meant to compute "
                          "nothing, as under a shim, give it 'results = none' in the targets file"
                        : signature_text(arena, &control->signatures.items[0]);
}
