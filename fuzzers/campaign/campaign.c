// The scheduler. Each target gets an equal share of the fuzzing time, so a fast driver sees more
// seeds than a slow one. Minimising gets at most as much time as fuzzing has had.
#include "fuzzers/campaign/tasks.h"

#include "fuzzers/console.h"
#include "support/clock.h"
#include "support/stop.h"

#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <time.h>
#include <unistd.h>

static const double recording_grace = 5;
static const double save_interval = 5;
static const double least_reload_interval = 10;

struct run_options campaign_run_options(const struct campaign *campaign)
{
    return (struct run_options){.limits = {campaign->settings.timeout, campaign->deadline}};
}

struct run_options campaign_recording_options(const struct campaign *campaign,
                                              const struct lane *lane, enum outcome outcome)
{
    struct run_options options = campaign_run_options(campaign);
    options.limits.deadline += recording_grace;
    if (outcome == OUTCOME_HANG)
        options.limits.deadline +=
            confirming_timeout_factor * target_timeout(lane->target, options);
    return options;
}

void campaign_fail(struct campaign *campaign, const struct error *error)
{
    if (!campaign->has_failed)
        campaign->error = *error;
    campaign->has_failed = true;
}

static bool has_cases(const struct campaign *campaign, const struct lane *lane)
{
    return !lane->has_begun || lane->taken_cases < campaign->settings.cases ||
           lane->steering.bins.count > 0;
}

static double idle_seconds(const struct campaign *campaign, struct lane *lane)
{
    const double now = clock_now();
    if (lane->tally->cases != lane->saved_cases || campaign->settings.only_minimises ||
        (!has_cases(campaign, lane) && lane->running_batches == 0))
        lane->idle_since = now;
    lane->saved_cases = lane->tally->cases;
    return now - MAX(lane->idle_since, campaign->start);
}

bool campaign_save(struct campaign *campaign)
{
    for (size_t t = 0; t < campaign->tallies.count; t++) {
        struct tally *tally = &campaign->tallies.items[t];
        tally->updated = time(NULL);
        tally->elapsed = clock_now() - campaign->start;
        tally->error = campaign->has_failed ? campaign->error.message : "";
        tally->has_ended = tally->has_ended && !campaign->has_failed;
        if (t < campaign->lanes.count) {
            tally->sickness = lane_sickness(campaign, &campaign->lanes.items[t]);
            tally->idle_seconds = idle_seconds(campaign, &campaign->lanes.items[t]);
        }
    }
    struct error error;
    struct arena arena = {0};
    const struct run_save *save = catalog_prepare_save(
        &arena, campaign->catalog, campaign->tallies.items, campaign->tallies.count);
    const bool is_saved = run_save_write(save, &error);
    const struct strings mended = run_save_mended(save);
    for (size_t i = 0; i < mended.count; i++)
        console_say("%s was missing or damaged, and has been written again", mended.items[i]);
    arena_free(&arena);
    if (!is_saved)
        campaign_fail(campaign, &error);
    return is_saved;
}

void campaign_sleep(struct campaign *campaign, double seconds)
{
    pthread_mutex_unlock(&campaign->lock);
    clock_sleep(seconds);
    pthread_mutex_lock(&campaign->lock);
}

bool campaign_is_over(const struct campaign *campaign)
{
    return campaign->has_failed || stop_requested() || clock_now() >= campaign->deadline;
}

// The fewest jobs first, so that a target that is stuck cannot hold them all.
static struct lane *lane_to_fuzz(struct campaign *campaign)
{
    struct lane *best = NULL;
    for (size_t l = 0; l < campaign->lanes.count; l++) {
        struct lane *lane = &campaign->lanes.items[l];
        if (lane->health.state != LANE_WELL || !has_cases(campaign, lane))
            continue;
        if (!best || lane->running_batches < best->running_batches ||
            (lane->running_batches == best->running_batches &&
             lane->fuzzing_seconds < best->fuzzing_seconds))
            best = lane;
    }
    return best;
}

static bool awaits_a_lane(const struct campaign *campaign)
{
    for (size_t l = 0; l < campaign->lanes.count; l++) {
        const struct lane *lane = &campaign->lanes.items[l];
        if ((lane->health.state == LANE_CHECKING || lane->health.state == LANE_SICK) &&
            (has_cases(campaign, lane) || lane_next_queued(campaign, lane)))
            return true;
    }
    return false;
}

// Drops the lock while the batch runs.
static void fuzz(struct campaign *campaign, struct lane *lane)
{
    const bool has_begun = lane->has_begun;
    lane->has_begun = true;
    lane->running_batches++;
    campaign->running_tasks++;
    pthread_mutex_unlock(&campaign->lock);
    const double start = clock_now();
    if (has_begun)
        fuzz_one_batch(campaign, lane);
    else
        retry_unconfirmed(campaign, lane);
    const double seconds = clock_now() - start;
    if (campaign->settings.after_batch)
        campaign->settings.after_batch(campaign->settings.context, campaign);
    pthread_mutex_lock(&campaign->lock);
    lane->fuzzing_seconds += seconds;
    lane->running_batches--;
    campaign->running_tasks--;
}

static bool is_fuzzing_behind(const struct campaign *campaign)
{
    double balance = 0;
    for (size_t l = 0; l < campaign->lanes.count; l++)
        balance +=
            campaign->lanes.items[l].fuzzing_seconds - campaign->lanes.items[l].minimising_seconds;
    return balance < 0;
}

bool campaign_yield(struct campaign *campaign, struct lane *lane, double seconds)
{
    pthread_mutex_lock(&campaign->lock);
    lane->minimising_seconds += seconds;
    lane->tally->seconds += seconds;
    struct lane *next = NULL;
    while (!campaign_is_over(campaign) && is_fuzzing_behind(campaign) &&
           (next = lane_to_fuzz(campaign)))
        fuzz(campaign, next);
    const bool goes_on = !campaign_is_over(campaign);
    pthread_mutex_unlock(&campaign->lock);
    return goes_on && lane_await_check(campaign, lane);
}

// Of a lane's share of the jobs, half may minimise.
static bool has_job_for_inquiry(const struct campaign *campaign, const struct lane *lane)
{
    const size_t share = campaign->settings.jobs / campaign->lanes.count;
    return lane->inquiries.count < MAX(campaign->settings.only_minimises ? share : share / 2, 1);
}

// False if no lane has anything to minimise. Drops the lock meanwhile.
static bool minimise(struct campaign *campaign)
{
    struct lane *best = NULL;
    struct finding *queued = NULL;
    for (size_t l = 0; l < campaign->lanes.count; l++) {
        struct lane *lane = &campaign->lanes.items[l];
        if (lane->health.state != LANE_WELL || !has_job_for_inquiry(campaign, lane) ||
            (best && lane->minimising_seconds >= best->minimising_seconds))
            continue;
        struct finding *next = lane_next_queued(campaign, lane);
        best = next ? lane : best;
        queued = next ? next : queued;
    }
    if (!best)
        return false;
    const char *signature = queued->signature;
    APPEND(&campaign->arena, best->inquiries, signature);
    campaign->running_tasks++;
    pthread_mutex_unlock(&campaign->lock);
    minimise_finding(campaign, best, queued);
    pthread_mutex_lock(&campaign->lock);
    size_t own = 0;
    while (best->inquiries.items[own] != signature)
        own++;
    REMOVE_AT(best->inquiries, own);
    campaign->running_tasks--;
    return true;
}

static void *work(void *user_data)
{
    struct campaign *campaign = user_data;
    pthread_mutex_lock(&campaign->lock);
    while (!campaign_is_over(campaign)) {
        if (minimise(campaign))
            continue;
        struct lane *lane = lane_to_fuzz(campaign);
        if (lane)
            fuzz(campaign, lane);
        else if (campaign->running_tasks > 0 || awaits_a_lane(campaign))
            campaign_sleep(campaign, 0.02);
        else
            break;
    }
    campaign->running_threads--;
    pthread_mutex_unlock(&campaign->lock);
    return NULL;
}

static void show_progress(const struct campaign *campaign)
{
    struct arena arena = {0};
    struct text line = text_new(&arena);
    size_t counts[2] = {0};
    for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
        const struct finding *finding = campaign->catalog->findings.items[i];
        counts[finding->is_minimised] += !finding->is_retired;
    }
    text_add(&line, "[%3.0fs] %zu minimised, %zu queued", clock_now() - campaign->start,
             counts[true], counts[false]);
    for (size_t l = 0; l < campaign->lanes.count && !campaign->settings.only_minimises; l++) {
        const struct tally *tally = campaign->lanes.items[l].tally;
        text_add(&line, "%s %s %" PRIu64 "/%" PRIu64,
                 l ? "," : "; failed/cases:", campaign->lanes.items[l].target->label,
                 tally->failures, tally->cases);
        if (*lane_sickness(campaign, &campaign->lanes.items[l]))
            text_add(&line,
                     campaign->lanes.items[l].health.reason ? " (unhealthy)" : " (no answer)");
    }
    console_status(line.data);
    arena_free(&arena);
}

// Learns what other runs on this corpus have learnt. Returns when to do so again.
static double reload(struct campaign *campaign)
{
    const double start = clock_now();
    struct catalog later;
    catalog_load_findings(&later, campaign->catalog->folder);
    pthread_mutex_lock(&campaign->lock);
    catalog_adopt(campaign->catalog, &later);

    pthread_mutex_unlock(&campaign->lock);
    catalog_free(&later);
    return clock_now() + MAX(least_reload_interval, 200 * (clock_now() - start));
}

static void supervise(struct campaign *campaign)
{
    double next_save = clock_now() + save_interval;
    double next_reload = clock_now() + least_reload_interval;
    for (bool is_running = true; is_running;) {
        clock_sleep(0.05);
        if (clock_now() >= next_reload) {
            next_reload = reload(campaign);
            // Else each job's heap would stay as large as its largest case ever was.
            malloc_trim(0);
        }
        pthread_mutex_lock(&campaign->lock);
        is_running = campaign->running_threads > 0;
        show_progress(campaign);
        if (clock_now() >= next_save) {
            campaign_save(campaign);
            next_save = clock_now() + save_interval;
        }
        pthread_mutex_unlock(&campaign->lock);
    }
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
                            .host = target->device.host ? target->device.host
                                                        : printable(&campaign->arena, host),
                            .started = time(NULL),
                            .error = "",
                            .sickness = target->problem ? target->problem : "",
                            .shard = campaign->settings.shard};
    tally->next_seed = tally->shard.count ? tallies_resume(&campaign->catalog->runs, tally->target,
                                                           tally->route, tally->shard)
                                          : tally->shard.base;
    tally->follows = tallies_last_moment(&campaign->catalog->runs, tally);
    return tally;
}

static void add_lanes(struct campaign *campaign)
{
    const struct targets *targets = campaign->targets;
    campaign->tallies.items = NEW(&campaign->arena, struct tally, targets->count + 1);
    for (size_t t = 0; t < targets->count; t++) {
        struct target *target = targets->items[t];
        if (target->problem)
            continue;
        struct tally *tally = add_tally(campaign, target);
        if (tally->next_seed != tally->shard.base + tally->shard.index)
            console_say("%s: resuming at seed %" PRIu64, target->label, tally->next_seed);
        APPEND(&campaign->arena, campaign->lanes,
               (struct lane){
                   .campaign = campaign,
                   .target = target,
                   .index = t,
                   .mask = mask_for_device(&target->device.limits, campaign->settings.profile),
                   .steering = steering_new(campaign->settings.batch),
                   .next_seed = tally->next_seed,
                   .tally = tally,
                   .health = {.state = LANE_CHECKING, .since = clock_now()}});
    }
    // A node that tests nothing must not look like one that finds nothing.
    for (size_t t = 0; t < targets->count; t++)
        if (targets->items[t]->problem &&
            (campaign->settings.names_targets || campaign->lanes.count == 0))
            add_tally(campaign, targets->items[t]);
    if (targets->count == 0)
        add_tally(campaign, &(struct target){
                                .name = "none", .driver_id = "", .problem = "there is no driver"});
}

// Wants the lock held.
static size_t start_threads(struct campaign *campaign, pthread_t *threads)
{
    size_t started = 0;
    int failure = 0;
    for (size_t t = 0; t < campaign->settings.jobs + campaign->lanes.count && !failure; t++) {
        const bool is_job = t < campaign->settings.jobs;
        failure = is_job ? pthread_create(&threads[t], NULL, work, campaign)
                         : pthread_create(&threads[t], NULL, watch_health,
                                          &campaign->lanes.items[t - campaign->settings.jobs]);
        started += !failure;
        campaign->running_threads += is_job && !failure;
    }
    if (failure) {
        error_set(&campaign->error, 0, "cannot start %zu jobs: %s", campaign->settings.jobs,
                  strerror(failure));
        campaign->has_failed = true;
    }
    return started;
}

bool campaign_run(struct campaign *campaign, struct campaign_settings settings,
                  const struct targets *targets, struct catalog *catalog)
{
    *campaign = (struct campaign){
        .settings = settings, .targets = targets, .catalog = catalog, .start = clock_now()};
    campaign->deadline = campaign->start + settings.seconds;
    pthread_mutex_init(&campaign->lock, NULL);
    add_lanes(campaign);

    if (!catalog_begin_run(catalog, &campaign->error))
        return false;

    if (!campaign_save(campaign))
        return false;

    pthread_t *threads = NEW(&campaign->arena, pthread_t, settings.jobs + campaign->lanes.count);
    pthread_mutex_lock(&campaign->lock);
    const size_t started = start_threads(campaign, threads);
    pthread_mutex_unlock(&campaign->lock);
    supervise(campaign);
    for (size_t t = 0; t < started; t++)
        pthread_join(threads[t], NULL);

    for (size_t t = 0; t < campaign->tallies.count; t++)
        campaign->tallies.items[t].has_ended = true;
    for (size_t l = 0; l < campaign->lanes.count; l++)
        campaign->lanes.items[l].tally->next_seed = campaign->lanes.items[l].next_seed;

    // If this save is the first thing to fail, another may still be able to say so.
    const bool had_failed = campaign->has_failed;
    if (campaign_save(campaign) || (!had_failed && campaign_save(campaign)))
        catalog_end_run(catalog);
    console_status("");
    return !campaign->has_failed;
}

void campaign_free(struct campaign *campaign)
{
    for (size_t l = 0; l < campaign->lanes.count; l++) {
        struct lane *lane = &campaign->lanes.items[l];
        steering_free(&lane->steering);
        arena_free(&lane->sickness_arena);
    }
    arena_free(&campaign->arena);
}
