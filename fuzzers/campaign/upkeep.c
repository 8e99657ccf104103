// The jobs that do not count towards --jobs: health checks, saving, and reading what other runs
// have found. So a target that is stuck holds none of them up.
#include "corpus/triage/control.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"

#include <malloc.h>
#include <stdio.h>
#include <time.h>

enum { CHECKS_BEFORE_DROPPING = 3, SEEDS_PER_LEASE = 8192 };
static const double first_retry = 1;
static const double longest_retry = 300;
static const double save_interval = 5;
static const double least_reload_interval = 10;
static const double reloading_share = 0.005;

void request_check(struct target_state *state, double now)
{
    if (state->health.state == TARGET_HEALTHY)
        state->health = (struct health_record){.since = now};
}

const char *target_ailment(const struct campaign *campaign, const struct target_state *state,
                           double now)
{
    const bool is_stuck = state->health.state == TARGET_UNCHECKED &&
                          now - state->health.since > campaign->settings.timeout;
    return is_stuck ? "a trivial case does not return" : state->health.reason;
}

struct check_job {
    struct job job;
    struct verdict verdict;
};

static void run_check(struct job *job)
{
    ((struct check_job *)job)->verdict =
        control_check(&job->arena, job->subject->target, job->subject->options.limits);
}

static void pause_target(struct campaign *campaign, struct target_state *state, const char *reason,
                         double now)
{
    struct health_record *health = &state->health;
    const char *label = state->subject.target->label;
    if (health->state == TARGET_UNCHECKED) {
        console_say("%s: paused as unhealthy: %s", label, reason);
        state->tally->pauses++;
    }
    snprintf(health->reason, sizeof health->reason, "%s", reason);
    health->state = TARGET_PAUSED;
    health->retry_seconds = MIN(MAX(2 * health->retry_seconds, first_retry), longest_retry);
    health->since = campaign->next_save = now;
    // A run with a number of cases to do must come to an end.
    if (++health->failed_checks == CHECKS_BEFORE_DROPPING &&
        campaign->settings.cases != UINT64_MAX) {
        console_say("%s: giving up on this target", label);
        health->state = TARGET_DROPPED;
    }
}

static void finish_check(struct campaign *campaign, struct job *job, double now)
{
    const struct verdict *verdict = &((struct check_job *)job)->verdict;
    struct target_state *state = job->state;
    state->health.is_being_checked = false;
    if (verdict->outcome == OUTCOME_PASS) {
        if (state->health.state == TARGET_PAUSED)
            console_say("%s: healthy again", state->subject.target->label);
        state->health = (struct health_record){.state = TARGET_HEALTHY};
    } else if (!verdict->execution.was_cut_short) {
        const char *reason = verdict->outcome == OUTCOME_SKIP
                                 ? verdict->execution.reason
                                 : arena_format(&job->arena, "it fails even a trivial case: %s",
                                                control_diagnosis(&job->arena, verdict));
        pause_target(campaign, state, printable(&job->arena, reason), now);
    }
}

struct save_job {
    struct job job;
    const struct run_save *save;
    uint64_t *leases; // by target
};

static void run_save(struct job *job)
{
    job->has_failed = !run_save_write(((struct save_job *)job)->save, &job->error);
}

static void finish_save(struct campaign *campaign, struct job *job, double now)
{
    (void)now;
    campaign->is_saving = false;
    const struct strings mended = run_save_mended(((struct save_job *)job)->save);
    for (size_t i = 0; i < mended.count; i++)
        console_say("%s was missing or damaged, and has been written again", mended.items[i]);
    for (size_t s = 0; s < campaign->states.count && !job->has_failed; s++)
        campaign->states.items[s].saved_seed = ((struct save_job *)job)->leases[s];
}

// A shard writes down its seeds before it uses them, so that even kill -9 repeats none.
static bool needs_lease(const struct campaign *campaign, const struct target_state *state)
{
    return state->tally->next_seed - state->next_seed <
           SEEDS_PER_LEASE / 2 * campaign->settings.shard.count;
}

static void update_tally(const struct campaign *campaign, struct target_state *state, double now)
{
    struct tally *tally = state->tally;
    if (tally->has_ended || campaign->settings.shard.count == 0)
        tally->next_seed = state->next_seed;
    else if (needs_lease(campaign, state))
        tally->next_seed += SEEDS_PER_LEASE * campaign->settings.shard.count;
    if (tally->cases != state->saved_cases || !has_fuzzing_left(state) || has_backlog(state) ||
        is_finishing(campaign, state, now))
        state->idle_since = now;
    state->saved_cases = tally->cases;
    tally->idle_seconds = now - state->idle_since;
    tally->why_untested = target_ailment(campaign, state, now);
}

struct job *save_job(struct campaign *campaign, double now)
{
    static const struct job_kind kind = {"save", FOR_UPKEEP, run_save, finish_save};
    struct save_job *job = NEW_JOB(struct save_job, &kind, NULL);
    job->leases = NEW(&job->job.arena, uint64_t, campaign->tallies.count);
    for (size_t t = 0; t < campaign->tallies.count; t++) {
        struct tally *tally = &campaign->tallies.items[t];
        if (t < campaign->states.count)
            update_tally(campaign, &campaign->states.items[t], now);
        tally->updated = time(NULL);
        tally->elapsed = now - campaign->start;
        tally->error = campaign->has_failed ? campaign->error.message : "";
        tally->has_ended &= !campaign->has_failed;
        job->leases[t] = tally->next_seed;
    }
    job->save = catalog_prepare_save(&job->job.arena, campaign->catalog, campaign->tallies.items,
                                     campaign->tallies.count);
    campaign->is_saving = true;
    campaign->next_save = now + save_interval;
    return &job->job;
}

struct reload_job {
    struct job job;
    const char *folder;
    struct catalog later;
};

static void run_reload(struct job *job)
{
    struct reload_job *reload = (struct reload_job *)job;
    catalog_load_findings(&reload->later, reload->folder);
    // Else each thread's heap would stay as large as its largest case ever was.
    malloc_trim(0);
}

static void finish_reload(struct campaign *campaign, struct job *job, double now)
{
    struct catalog *later = &((struct reload_job *)job)->later;
    catalog_adopt(campaign->catalog, later);
    catalog_free(later);
    campaign->is_reloading = false;
    campaign->next_reload = now + job->seconds / reloading_share;
}

struct job *upkeep_next(struct campaign *campaign, double now)
{
    static const struct job_kind check = {"check", FOR_UPKEEP, run_check, finish_check};
    static const struct job_kind reload = {"reload", FOR_UPKEEP, run_reload, finish_reload};
    bool is_save_due = now >= campaign->next_save;
    for (size_t s = 0; s < campaign->states.count; s++) {
        struct target_state *state = &campaign->states.items[s];
        struct health_record *health = &state->health;
        is_save_due |= needs_lease(campaign, state);
        if (health->is_being_checked || now >= campaign->deadline ||
            (health->state != TARGET_UNCHECKED && health->state != TARGET_PAUSED) ||
            now < health->since + health->retry_seconds)
            continue;
        health->is_being_checked = true;
        return &NEW_JOB(struct check_job, &check, state)->job;
    }
    if (is_save_due && !campaign->is_saving)
        return save_job(campaign, now);
    if (campaign->is_reloading || now >= campaign->deadline ||
        now < MAX(campaign->next_reload, campaign->last_reload + least_reload_interval))
        return NULL;
    campaign->is_reloading = true;
    campaign->last_reload = now;
    struct reload_job *job = NEW_JOB(struct reload_job, &reload, NULL);
    job->folder = campaign->catalog->folder;
    return &job->job;
}
