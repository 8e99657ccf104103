// A failure that is not minimised tells its reader little. So a target stops fuzzing when the time
// that is left is only enough for the failures that it has, and starts again once they are done.
#include "fuzzers/campaign/coordinator.h"

// To take one failure to a finding, on a driver that builds with LLVM. It counts as one
// measurement.
static const double usual_finding_seconds = 20;
// So that one slow search, or a week of repairs, does not stop the fuzzing of a long run.
static const double most_finding_seconds = 60;

static double finding_seconds(const struct target_state *state)
{
    uint64_t searches = 0;
    for (size_t s = 0; s < state->symptoms.count; s++)
        searches += state->symptoms.items[s].times_minimised;
    for (size_t f = 0; f < state->failures.count; f++)
        searches -= searches > 0 && state->failures.items[f].is_being_minimised;
    return MIN((usual_finding_seconds + state->triage_seconds) / (double)(1 + searches),
               most_finding_seconds);
}

// An earlier run's queue does not count, or a short run after it might never fuzz.
static size_t count_own_symptoms(const struct target_state *state)
{
    const struct open_failure *open = state->failures.items;
    size_t count = 0;
    for (size_t f = 0; f < state->failures.count; f++) {
        bool is_new = !open[f].is_inherited;
        for (size_t earlier = 0; earlier < f && is_new; earlier++)
            is_new = open[earlier].is_inherited || open[earlier].symptom != open[f].symptom;
        count += is_new;
    }
    return count;
}

bool is_finishing(const struct campaign *campaign, const struct target_state *state, double now)
{
    const size_t symptoms = count_own_symptoms(state);
    const double jobs = (double)campaign->settings.jobs / (double)campaign->states.count;
    // More fuzzing would bring more: a symptom can have two causes, and a batch two symptoms.
    const double findings = 2 * (double)symptoms + 1;
    // One search uses one job, however many there are.
    return symptoms > 0 &&
           campaign->deadline - now < finding_seconds(state) * MAX(findings / jobs, 1);
}
