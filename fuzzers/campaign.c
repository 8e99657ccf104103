// The scheduler. Each target gets an equal share of the fuzzing time, so a fast driver sees more
// seeds than a slow one. Minimising gets at most as much time as fuzzing has had.
#include "fuzzers/campaign.h"

#include "fuzzers/console.h"
#include "support/clock.h"

#include <inttypes.h>

static const double recording_grace = 5;
static const double save_interval = 5;
enum { MOST_FAILED_STARTS = 3 };

struct run_options campaign_run_options(const struct campaign *campaign)
{
    return (struct run_options){.limits = {campaign->settings.timeout, campaign->deadline}};
}

struct run_options campaign_recording_options(const struct campaign *campaign, enum outcome outcome)
{
    struct run_options options = campaign_run_options(campaign);
    options.limits.deadline += recording_grace;
    if (outcome == OUTCOME_HANG)
        options.limits.deadline += CONFIRMING_TIMEOUT_FACTOR * options.limits.timeout;
    return options;
}

void campaign_fail(struct campaign *campaign, const struct error *error)
{
    if (!campaign->has_failed)
        campaign->error = *error;
    campaign->has_failed = true;
}

void campaign_save(struct campaign *campaign)
{
    struct error error;
    if (!catalog_save_run(campaign->catalog, campaign->tallies, campaign->lanes.count, &error))
        campaign_fail(campaign, &error);
}

void lane_note_start(struct lane *lane, const struct execution *execution)
{
    lane->failed_starts = execution->was_unavailable ? lane->failed_starts + 1 : 0;
    if (lane->failed_starts == MOST_FAILED_STARTS) {
        lane->is_dead = true;
        console_say("%s: giving up on this target: %s", lane->target->label, execution->reason);
    }
}

static struct lane *lane_to_minimise(struct campaign *campaign)
{
    double balance = 0;
    struct lane *best = NULL;
    for (size_t l = 0; l < campaign->lanes.count; l++) {
        struct lane *lane = &campaign->lanes.items[l];
        balance += lane->fuzzing.seconds - lane->minimising.seconds;
        if (!lane->is_dead && !lane->is_minimising_now &&
            (!best || lane->minimising.seconds < best->minimising.seconds) &&
            (lane->queued || lane_next_queued(campaign, lane)))
            best = lane;
    }
    const bool can_afford = best && balance > best->minimising.last_task;
    return can_afford || campaign->settings.only_minimises ? best : NULL;
}

static struct lane *lane_to_fuzz(struct campaign *campaign)
{
    struct lane *best = NULL;
    for (size_t l = 0; l < campaign->lanes.count; l++) {
        struct lane *lane = &campaign->lanes.items[l];
        if (!lane->is_dead && lane->started_cases < campaign->settings.cases &&
            (!best || lane->fuzzing.seconds < best->fuzzing.seconds))
            best = lane;
    }
    return best;
}

// Drops the lock while the task runs.
static void run_task(struct campaign *campaign, struct lane *lane, bool minimises)
{
    struct account *account = minimises ? &lane->minimising : &lane->fuzzing;
    const double estimate = account->last_task;
    const uint64_t seed =
        campaign->settings.first_seed + lane->started_cases * campaign->settings.seed_stride;
    account->seconds += estimate;
    if (minimises)
        lane->is_minimising_now = true;
    else
        lane->started_cases++;
    campaign->running_tasks++;
    pthread_mutex_unlock(&campaign->lock);

    const double start = clock_now();
    if (minimises)
        minimise_one_step(campaign, lane);
    else
        fuzz_one_case(campaign, lane, seed);

    pthread_mutex_lock(&campaign->lock);
    account->last_task = clock_now() - start;
    account->seconds += account->last_task - estimate;
    if (minimises)
        lane->is_minimising_now = false;
    campaign->running_tasks--;
}

static void *work(void *user_data)
{
    struct campaign *campaign = user_data;
    pthread_mutex_lock(&campaign->lock);
    while (!campaign->has_failed && !stop_requested() && clock_now() < campaign->deadline) {
        struct lane *to_minimise = lane_to_minimise(campaign);
        struct lane *lane = to_minimise ? to_minimise : lane_to_fuzz(campaign);
        if (lane) {
            run_task(campaign, lane, to_minimise != NULL);
        } else if (campaign->running_tasks > 0) {
            pthread_mutex_unlock(&campaign->lock);
            clock_sleep(0.02);
            pthread_mutex_lock(&campaign->lock);
        } else {
            break;
        }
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
        counts[finding->is_minimised] += finding->is_primary;
    }
    text_add(&line, "[%3.0fs] %zu minimised, %zu queued", clock_now() - campaign->start,
             counts[true], counts[false]);
    for (size_t l = 0; l < campaign->lanes.count && !campaign->settings.only_minimises; l++) {
        const struct tally *tally = &campaign->tallies[l];
        text_add(&line, "%s %s %" PRIu64 "/%" PRIu64,
                 l ? "," : "; failed/cases:", campaign->lanes.items[l].target->label,
                 tally->failures, tally->cases);
    }
    console_status(line.data);
    arena_free(&arena);
}

static void supervise(struct campaign *campaign)
{
    double next_save = clock_now() + save_interval;
    for (bool is_running = true; is_running;) {
        clock_sleep(0.05);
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

static void add_lanes(struct campaign *campaign)
{
    // Until measured. Above 0, so that threads that start together pick different targets.
    const struct account unmeasured = {.last_task = 0.01};
    campaign->tallies = NEW(&campaign->arena, struct tally, campaign->targets->count);
    for (size_t t = 0; t < campaign->targets->count; t++) {
        struct target *target = campaign->targets->items[t];
        if (target->problem)
            continue;
        struct tally *tally = &campaign->tallies[campaign->lanes.count];
        *tally = (struct tally){.target = target->name,
                                .route = route_name(target->route),
                                .driver = target_describe(&campaign->arena, target),
                                .host = target->device.host};
        APPEND(&campaign->arena, campaign->lanes,
               (struct lane){
                   .target = target,
                   .index = t,
                   .mask = mask_for_device(&target->device.limits, campaign->settings.profile),
                   .tally = tally,
                   .fuzzing = unmeasured,
                   .minimising = unmeasured});
    }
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

    pthread_t *threads = NEW(&campaign->arena, pthread_t, settings.jobs);
    pthread_mutex_lock(&campaign->lock);
    size_t started = 0;
    while (started < settings.jobs && pthread_create(&threads[started], NULL, work, campaign) == 0)
        started++;
    campaign->running_threads = started;
    pthread_mutex_unlock(&campaign->lock);
    supervise(campaign);
    for (size_t t = 0; t < started; t++)
        pthread_join(threads[t], NULL);

    for (size_t l = 0; l < campaign->lanes.count; l++)
        checkpoint_minimiser(campaign, &campaign->lanes.items[l]);
    campaign_save(campaign);
    console_status("");
    return !campaign->has_failed;
}

void campaign_free(struct campaign *campaign)
{
    arena_free(&campaign->arena);
}
