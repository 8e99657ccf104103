// Only minimising tells a new bug from a duplicate of a known one. So when a gate's time is up it
// stops fuzzing, and goes on until every failure is explained.
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"
#include "fuzzers/gate/gate.h"

static const double overtime_share = 0.5;
static const double least_overtime = 120;
static const double settling_interval = 0.25;

double overtime_seconds(const struct campaign_settings *settings)
{
    return settings->known ? MAX(overtime_share * settings->seconds, least_overtime) : 0;
}

void overtime_tick(struct campaign *campaign, double now)
{
    if (now < campaign->next_settling || now >= campaign->deadline)
        return;
    campaign->next_settling = now + settling_interval;
    bool was_fuzzing = false;
    for (size_t s = 0; s < campaign->states.count; s++) {
        struct target_state *state = &campaign->states.items[s];
        was_fuzzing |= state->cases_left > 0;
        state->has_run_out = state->has_stopped_comparing = true;
        state->cases_left = 0;
        state->batches.bins.count = 0;
    }
    if (gate_is_settled(campaign))
        campaign->deadline = now;
    else if (was_fuzzing)
        console_say("The time is up. Explaining the last failures takes at most %.0f s more.",
                    campaign->deadline - now);
}
