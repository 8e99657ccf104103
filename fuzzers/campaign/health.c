// A lost or wedged device fails on everything. So each target runs the control case at the start
// and after a run of failures, in a thread of its own, and gets no other work until it has passed.
#include "corpus/triage/control.h"
#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"
#include "support/clock.h"
#include "support/stop.h"

enum { FAILURES_IN_A_ROW = 8, CHECKS_BEFORE_DROPPING = 3 };
static const double first_retry = 1;
static const double longest_retry = 300;
static const double poll_seconds = 0.01;

void lane_request_check(struct lane *lane)
{
    if (lane->health.state == LANE_WELL)
        lane->health = (struct lane_health){.state = LANE_CHECKING, .since = clock_now()};
}

void lane_note_run(struct lane *lane, const struct verdict *verdict)
{
    if (verdict->outcome == OUTCOME_PASS)
        lane->health.failures_in_a_row = 0;
    lane->health.failures_in_a_row += outcome_is_failure(verdict->outcome);
    if (verdict->execution.was_unavailable || lane->health.failures_in_a_row >= FAILURES_IN_A_ROW)
        lane_request_check(lane);
}

const char *lane_sickness(const struct campaign *campaign, const struct lane *lane)
{
    const struct lane_health *health = &lane->health;
    if (health->state == LANE_CHECKING && clock_now() - health->since > campaign->settings.timeout)
        return "a trivial case does not return";
    return health->reason ? health->reason : "";
}

bool lane_await_check(struct campaign *campaign, const struct lane *lane)
{
    pthread_mutex_lock(&campaign->lock);
    while (lane->health.state == LANE_CHECKING && !*lane_sickness(campaign, lane) &&
           !campaign_is_over(campaign))
        campaign_sleep(campaign, poll_seconds);
    const bool is_well = !*lane_sickness(campaign, lane);
    pthread_mutex_unlock(&campaign->lock);
    return is_well;
}

const struct targets *healthy_targets(struct arena *arena, struct campaign *campaign)
{
    struct targets *targets = NEW(arena, struct targets, 1);
    for (size_t t = 0; t < campaign->targets->count; t++)
        APPEND(arena, *targets, campaign->targets->items[t]);
    pthread_mutex_lock(&campaign->lock);
    for (size_t l = 0; l < campaign->lanes.count; l++) {
        const struct lane *lane = &campaign->lanes.items[l];
        if (!*lane_sickness(campaign, lane))
            continue;
        targets->items[lane->index] = arena_copy(arena, lane->target, sizeof *lane->target);
        targets->items[lane->index]->problem = "it is paused as unhealthy";
    }
    pthread_mutex_unlock(&campaign->lock);
    return targets;
}

static void take_ill(struct campaign *campaign, struct lane *lane, const char *reason)
{
    struct lane_health *health = &lane->health;
    if (health->state == LANE_CHECKING) {
        console_say("%s: paused as unhealthy: %s", lane->target->label, reason);
        lane->tally->pauses++;
        health->state = LANE_SICK;
    }
    arena_free(&lane->sickness_arena);
    health->reason = printable(&lane->sickness_arena, reason);
    health->retry_seconds = MIN(MAX(2 * health->retry_seconds, first_retry), longest_retry);
    health->since = clock_now();
    // A run with a number of cases to do must come to an end.
    if (++health->failed_checks == CHECKS_BEFORE_DROPPING &&
        campaign->settings.cases != UINT64_MAX) {
        console_say("%s: giving up on this target", lane->target->label);
        health->state = LANE_DROPPED;
    }
    campaign_save(campaign);
}

// Drops the lock meanwhile.
static void check(struct campaign *campaign, struct lane *lane)
{
    pthread_mutex_unlock(&campaign->lock);
    struct arena arena = {0};
    const struct verdict verdict =
        control_check(&arena, lane->target, campaign_run_options(campaign).limits);
    pthread_mutex_lock(&campaign->lock);
    if (verdict.outcome == OUTCOME_PASS) {
        if (lane->health.state == LANE_SICK)
            console_say("%s: healthy again", lane->target->label);
        lane->health = (struct lane_health){.state = LANE_WELL};
    } else if (outcome_is_failure(verdict.outcome)) {
        take_ill(campaign, lane,
                 arena_format(&arena, "it fails even a trivial case: %s",
                              signature_text(&arena, &verdict.signatures.items[0])));
    } else if (!verdict.execution.was_cut_short && !stop_requested()) {
        take_ill(campaign, lane, verdict.execution.reason);
    }
    arena_free(&arena);
}

void *watch_health(void *user_data)
{
    struct lane *lane = user_data;
    struct campaign *campaign = lane->campaign;
    const struct lane_health *health = &lane->health;
    pthread_mutex_lock(&campaign->lock);
    while (campaign->running_threads > 0 && !campaign_is_over(campaign)) {
        if (health->state == LANE_CHECKING ||
            (health->state == LANE_SICK && clock_now() >= health->since + health->retry_seconds))
            check(campaign, lane);
        else
            campaign_sleep(campaign, poll_seconds);
    }
    pthread_mutex_unlock(&campaign->lock);
    return NULL;
}
