#include "fuzzers/choices_trial.h"

#include "generators/generate.h"

bool try_choices(struct arena *arena, struct bytes choices, const struct aim *aim,
                 const struct targets *targets, size_t index, struct run_options options,
                 struct choices_trial *outcome, struct error *error)
{
    struct target *target = targets->items[index];
    const struct mask mask = mask_aimed(mask_for_device(&target->device.limits, ALL_FEATURES), aim);
    outcome->test = generate_case(arena, choices_from_bytes(choices), &mask, error);
    if (!outcome->test)
        return FAIL(error, "a bug in spirvet's generators: %s", error->message);
    if (!reference_of_generated(arena, outcome->test, &outcome->reference, error))
        return false;

    const struct trial trial = {arena, outcome->test, &outcome->reference, options};
    struct verdict verdict = trial_once(&trial, target);
    if (outcome_is_failure(verdict.outcome) && !options.debugger) {
        verdict = trial_confirm(&trial, target, &verdict);
        outcome->results = trial_everywhere(&trial, targets, target, &verdict);
        return true;
    }
    outcome->results = NEW(arena, struct result, targets->count);
    for (size_t t = 0; t < targets->count; t++)
        outcome->results[t].verdict.outcome = OUTCOME_SKIP;
    outcome->results[index] = target_result(target, verdict);
    return true;
}
