// Each target gets an equal share of the time, so a fast driver sees more seeds than a slow one.
// Of that, triage gets as much as fuzzing, and more as failures pile up: until a common bug has a
// pattern, fuzzing only finds it again. Near the end, triage gets all of it (finishing.c).
#include "fuzzers/campaign/coordinator.h"

#include "fuzzers/console.h"
#include "generators/generate.h"

#include <assert.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

enum { FAILURES_TO_DOUBLE_TRIAGE = 8 };

void *job_new(const struct job_kind *kind, size_t size, struct target_state *state)
{
    struct arena arena = {0};
    struct job *job = arena_alloc(&arena, 1, size);
    *job = (struct job){
        .kind = kind, .arena = arena, .state = state, .subject = state ? &state->subject : NULL};
    return job;
}

static struct tally *add_tally(struct campaign *campaign, const struct target *target)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    struct tally *tally = &campaign->tallies.items[campaign->tallies.count++];
    *tally = (struct tally){.target = target->name,
                            .route = route_name(target->route),
                            .driver = target_describe(&campaign->arena, target),
                            .driver_id = target->driver_id,
                            .backend = target->config ? target->config->backend : BACKEND_DEVICE,
                            .host = target->device.host ? target->device.host
                                                        : printable(&campaign->arena, host),
                            .started = time(NULL),
                            .error = "",
                            .why_untested = target->problem ? target->problem : "",
                            .shard = campaign->settings.shard};
    tally->next_seed = tally->shard.count ? tallies_resume(&campaign->catalog->runs, tally->target,
                                                           tally->route, tally->shard)
                                          : tally->shard.base;
    tally->follows = tallies_last_moment(&campaign->catalog->runs, tally);
    return tally;
}

static const struct test_case *generate_sampled(struct arena *arena, const void *mask,
                                                uint64_t seed)
{
    // What the user aims at must not look common.
    struct mask unaimed = *(const struct mask *)mask;
    unaimed.with = (struct tags){0};
    return generate_unchecked(arena, seed, &unaimed, &(size_t){0});
}

static void add_target(struct campaign *campaign, size_t index)
{
    const struct campaign_settings *settings = &campaign->settings;
    struct target *target = campaign->targets->items[index];
    struct tally *tally = add_tally(campaign, target);
    tally->knows_gaps = true;
    tally->lacks = features_beyond(&target->device.limits);
    tally->left_out = settings->aim.left_out | settings->aim.without.features;
    tally->origin = settings->origin;
    if (tally->next_seed != tally->shard.base + tally->shard.index)
        console_say("%s: resuming at seed %" PRIu64, target->label, tally->next_seed);
    const struct subject subject = {
        settings,
        campaign->catalog->folder,
        target,
        index,
        mask_aimed(mask_for_device(&target->device.limits, ALL_FEATURES), &settings->aim),
        {.limits = {settings->timeout, campaign->deadline, 0}}};
    APPEND(&campaign->arena, campaign->states,
           (struct target_state){.subject = subject,
                                 .tally = tally,
                                 .health.since = campaign->start,
                                 .idle_since = campaign->start,
                                 .next_seed = tally->next_seed,
                                 .saved_seed = tally->next_seed,
                                 .cases_left = settings->cases,
                                 .batches = batches_new(settings->batch),
                                 .known = {.folder = subject.folder,
                                           .probe = {.target = target,
                                                     .options = subject.options,
                                                     .keeps_timeout = settings->keeps_timeout}}});
}

void coordinator_start(struct campaign *campaign, struct campaign_settings settings,
                       const struct targets *targets, struct catalog *catalog, double now)
{
    *campaign =
        (struct campaign){.settings = settings,
                          .targets = targets,
                          .catalog = catalog,
                          .start = now,
                          .last_reload = now,
                          .next_settling = settings.known ? now + settings.seconds : INFINITY,
                          .deadline = now + settings.seconds + overtime_seconds(&settings)};
    campaign->tallies.items = NEW(&campaign->arena, struct tally, targets->count + 1);
    for (size_t t = 0; t < targets->count; t++)
        if (!targets->items[t]->problem)
            add_target(campaign, t);
    // A node that tests nothing must not look like one that finds nothing.
    for (size_t t = 0; t < targets->count; t++)
        if (targets->items[t]->problem && (settings.names_targets || campaign->states.count == 0))
            add_tally(campaign, targets->items[t]);
    if (targets->count == 0)
        add_tally(campaign, &(struct target){
                                .name = "none", .driver_id = "", .problem = "there is no driver"});
    for (size_t s = 0; s < campaign->states.count; s++) {
        campaign->states.items[s].known.sample = (struct sample){
            .generate = generate_sampled, .context = &campaign->states.items[s].subject.mask};
        list_open_failures(campaign, &campaign->states.items[s]);
        adopt_findings(campaign, &campaign->states.items[s]);
    }
}

static struct job *next_for(struct campaign *campaign, struct target_state *state, double now)
{
    if (now >= campaign->deadline)
        return last_confirmation(campaign, state);
    const size_t share = campaign->settings.jobs / campaign->states.count;
    const double triage_weight =
        1 + (double)state->failures.count / (double)FAILURES_TO_DOUBLE_TRIAGE;
    const bool is_behind = state->triage_seconds <= triage_weight * state->fuzzing_seconds &&
                           state->running_triage < MAX(share / 2, 1);
    const bool is_short_of_time = is_finishing(campaign, state, now);
    const bool can_fuzz = has_fuzzing_left(state) && !has_backlog(state) && !is_short_of_time;
    struct job *job = is_short_of_time ? NULL : compare_job(campaign, state, false);
    job = job ? job : triage_next(campaign, state, is_behind || !can_fuzz);
    if (job)
        return job;
    return can_fuzz ? fuzzing_next(campaign, state) : compare_job(campaign, state, true);
}

// The fewest jobs first, so that a target that is stuck cannot hold them all.
static bool goes_before(const struct target_state *a, const struct target_state *b)
{
    return a->running_jobs != b->running_jobs ? a->running_jobs < b->running_jobs
                                              : a->tally->seconds < b->tally->seconds;
}

static struct job *next_for_any(struct campaign *campaign, double now)
{
    struct arena arena = {0};
    bool *is_asked = NEW(&arena, bool, campaign->states.count);
    struct target_state *states = campaign->states.items;
    struct job *job = NULL;
    for (size_t asked = 0; asked < campaign->states.count && !job; asked++) {
        struct target_state *first = NULL;
        for (size_t s = 0; s < campaign->states.count; s++)
            if (!is_asked[s] && (!first || goes_before(&states[s], first)))
                first = &states[s];
        assert(first);
        is_asked[first - states] = true;
        if (first->health.state == TARGET_HEALTHY)
            job = next_for(campaign, first, now);
    }
    arena_free(&arena);
    return job;
}

struct job *coordinator_next(struct campaign *campaign, double now)
{
    const struct campaign_settings *settings = &campaign->settings;
    if (campaign->has_failed || campaign->is_stopped)
        return NULL;
    overtime_tick(campaign, now);
    struct job *job = upkeep_next(campaign, now);
    if (job || campaign->running_jobs == settings->jobs)
        return job;
    if (settings->extra_job && now < campaign->deadline)
        job = settings->extra_job(settings->context, campaign, now);
    job = job ? job : next_for_any(campaign, now);
    if (job) {
        campaign->running_jobs++;
        job->state->running_jobs++;
        job->state->running_triage += job->kind->account == FOR_TRIAGE;
    }
    return job;
}

void coordinator_finish(struct campaign *campaign, struct job *job, double now)
{
    struct target_state *state = job->state;
    const enum account account = job->kind->account;
    if (account != FOR_UPKEEP) {
        campaign->running_jobs--;
        state->running_jobs--;
        state->running_triage -= account == FOR_TRIAGE;
    }
    if (account == FOR_FUZZING || account == FOR_TRIAGE) {
        *(account == FOR_TRIAGE ? &state->triage_seconds : &state->fuzzing_seconds) += job->seconds;
        state->tally->seconds += job->seconds;
    }
    if (job->has_failed && !campaign->has_failed)
        campaign->error = job->error;
    campaign->has_failed |= job->has_failed;
    if (job->needs_check)
        request_check(state, now);
    job->kind->finish(campaign, job, now);
    struct arena arena = job->arena;
    arena_free(&arena);
}

bool coordinator_is_done(const struct campaign *campaign, double now)
{
    if (campaign->has_failed || campaign->is_stopped || now >= campaign->deadline)
        return true;
    for (size_t s = 0; s < campaign->states.count; s++) {
        const struct target_state *state = &campaign->states.items[s];
        if (state->health.state != TARGET_DROPPED &&
            (has_fuzzing_left(state) || state->failures.count > 0 || state->unread.count > 0 ||
             has_comparing_left(campaign, state)))
            return false;
    }
    return true;
}

void campaign_free(struct campaign *campaign)
{
    for (size_t s = 0; s < campaign->states.count; s++) {
        struct target_state *state = &campaign->states.items[s];
        for (size_t f = 0; f < state->failures.count; f++)
            failure_free(state->failures.items[f].failure);
        for (size_t f = 0; f < state->unread.count; f++)
            failure_free(state->unread.items[f]);
        arena_free(&state->batches.arena);
        arena_free(&state->known.arena);
        arena_free(&state->known.sample.arena);
        arena_free(&state->unsampled.arena);
    }
    arena_free(&campaign->arena);
}
