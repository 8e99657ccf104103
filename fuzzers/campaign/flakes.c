// Failures that fresh workers do not repeat, and the search for the cases that led up to them.
#include "corpus/triage/history.h"
#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"
#include "support/clock.h"

enum { FLAKES_UNTIL_FAMILIAR = 4 };
// Damaged memory fails with ever new signatures, so the limits are for a target as a whole.
enum { MOST_HISTORIES = 20 };
static const double searching_share = 0.02;
static const double free_searching_seconds = 60;

// The folder of the earlier cases that bring the failure about, or NULL.
static const char *find_history(struct arena *arena, struct campaign *campaign, struct lane *lane,
                                const struct test_case *test, const struct verdict *first)
{
    struct sequence sequence = {0};
    for (size_t h = 0; h < first->execution.history.count; h++) {
        const struct test_case *earlier =
            labelled_case(arena, lane, first->execution.history.items[h]);
        if (earlier)
            APPEND(arena, sequence, earlier);
    }
    APPEND(arena, sequence, test);
    const struct signature *signature = &first->signatures.items[0];
    if (sequence.count == 1 ||
        !history_reduce(arena, lane->target, &sequence, signature, campaign_run_options(campaign)))
        return NULL;
    struct error error;
    const char *folder =
        history_write(arena, campaign->catalog->folder, lane->target, &sequence, signature, &error);
    if (!folder) {
        pthread_mutex_lock(&campaign->lock);
        campaign_fail(campaign, &error);
        pthread_mutex_unlock(&campaign->lock);
    }
    return folder;
}

static struct flake flake_like(struct arena *arena, const struct lane *lane,
                               const struct verdict *first)
{
    return (struct flake){.target = lane->target->name,
                          .driver_id = lane->target->driver_id,
                          .route = route_name(lane->target->route),
                          .signature = signature_text(arena, &first->signatures.items[0])};
}

bool is_familiar_flake(struct arena *arena, struct campaign *campaign, const struct lane *lane,
                       const struct test_case *test, const struct verdict *first)
{
    const struct flake like = flake_like(arena, lane, first);
    pthread_mutex_lock(&campaign->lock);
    uint64_t hits = 0;
    for (size_t i = 0; i < campaign->catalog->flakes.count; i++) {
        const struct flake *flake = &campaign->catalog->flakes.items[i];
        if (same_string(flake->driver_id, like.driver_id) &&
            same_string(flake->signature, like.signature))
            hits += flake->hits;
    }
    pthread_mutex_unlock(&campaign->lock);
    if (hits < FLAKES_UNTIL_FAMILIAR)
        return false;
    const struct reference reference = reference_run(arena, test);
    const struct trial trial = {arena, test, &reference, campaign_run_options(campaign)};
    return trial_afresh(&trial, lane->target).outcome == OUTCOME_PASS;
}

// Wants the lock held.
static bool can_search(const struct campaign *campaign, const struct lane *lane)
{
    size_t histories = 0;
    for (size_t i = 0; i < campaign->catalog->flakes.count; i++) {
        const struct flake *flake = &campaign->catalog->flakes.items[i];
        histories += *flake->history && same_string(flake->driver_id, lane->target->driver_id);
    }
    return histories < MOST_HISTORIES &&
           lane->searching_seconds <
               free_searching_seconds + searching_share * lane->tally->seconds;
}

void record_flake(struct arena *arena, struct campaign *campaign, struct lane *lane,
                  const struct test_case *test, const struct verdict *first, const char *why)
{
    const struct flake like = flake_like(arena, lane, first);
    pthread_mutex_lock(&campaign->lock);
    struct flake *flake = catalog_flake(campaign->catalog, &like);
    flake->hits++;
    const uint64_t times = ++flake->own_hits;
    // The search is costly, so it comes ever more seldom.
    const bool searches = !*flake->history && is_power_of_two(times) && can_search(campaign, lane);
    pthread_mutex_unlock(&campaign->lock);
    if (!searches)
        return;
    console_say("%s: flaky, since %s: %s", lane->target->label, why, like.signature);
    const double start = clock_now();
    const char *folder = find_history(arena, campaign, lane, test, first);
    pthread_mutex_lock(&campaign->lock);
    lane->searching_seconds += clock_now() - start;
    if (folder) {
        console_say("%s: these cases bring it about: %s", lane->target->label, folder);
        catalog_flake(campaign->catalog, &like)->history =
            arena_strdup(&campaign->catalog->arena, folder);
        campaign->has_accusation = true;
        campaign_save(campaign);
    }
    pthread_mutex_unlock(&campaign->lock);
}
