// One step in minimising a target's oldest queued case. Only one thread at a time does this for a
// lane, so its minimiser needs no lock.
#include "case/case_file.h"
#include "fuzzers/campaign.h"
#include "fuzzers/console.h"
#include "support/clock.h"

static bool has_minimised_twin(const struct campaign *campaign, const struct lane *lane,
                               const struct finding *queued)
{
    const struct finding *twin =
        catalog_match(campaign->catalog, lane->target, queued->signature, ALL_FEATURES);
    return twin && twin->is_minimised;
}

// A signature that has no finding yet goes first.
struct finding *lane_next_queued(const struct campaign *campaign, const struct lane *lane)
{
    struct finding *next = NULL;
    for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
        struct finding *finding = campaign->catalog->findings.items[i];
        const bool is_waiting = !finding->is_minimised && !finding->is_set_aside &&
                                finding_is_for(finding, lane->target);
        if (is_waiting && !has_minimised_twin(campaign, lane, finding))
            return finding;
        if (is_waiting && !next)
            next = finding;
    }
    return next;
}

static void put_down(struct campaign *campaign, struct lane *lane)
{
    if (lane->minimizer)
        minimizer_free(lane->minimizer);
    lane->minimizer = NULL;
    lane->is_careful = false;
    pthread_mutex_lock(&campaign->lock);
    lane->queued = NULL;
    pthread_mutex_unlock(&campaign->lock);
}

static void give_up(struct campaign *campaign, struct lane *lane, const char *why)
{
    pthread_mutex_lock(&campaign->lock);
    console_say("%s: leaving %s in the queue: %s", lane->target->label, lane->queued->file, why);
    lane->queued->is_set_aside = true;
    pthread_mutex_unlock(&campaign->lock);
    put_down(campaign, lane);
}

static void pick_up(struct arena *arena, struct campaign *campaign, struct lane *lane)
{
    pthread_mutex_lock(&campaign->lock);
    if (!lane->queued)
        lane->queued = lane_next_queued(campaign, lane);
    const char *path = catalog_path(arena, campaign->catalog, lane->queued->file);
    pthread_mutex_unlock(&campaign->lock);
    struct error error;
    const struct test_case *test = case_load(arena, path, &error);
    if (test) {
        lane->minimizer = minimizer_new(test);
        return;
    }
    // Most likely another run on this corpus has finished it.
    pthread_mutex_lock(&campaign->lock);
    console_say("%s: %s", lane->target->label, error.message);
    catalog_forget(campaign->catalog, lane->queued);
    pthread_mutex_unlock(&campaign->lock);
    put_down(campaign, lane);
}

static struct evidence replay_best(struct arena *arena, const struct campaign *campaign,
                                   const struct lane *lane)
{
    return evidence_reproduce(arena, campaign->targets, lane->index,
                              minimizer_best(lane->minimizer), lane->queued->signature,
                              campaign_recording_options(campaign, lane->queued->outcome));
}

static void finish(struct arena *arena, struct campaign *campaign, struct lane *lane)
{
    const struct evidence evidence = replay_best(arena, campaign, lane);
    if (evidence.verdict.execution.was_cut_short)
        return;
    // A worker's earlier cases have misled the search, so it starts again without them.
    if (!evidence.results && !lane->is_careful) {
        minimizer_free(lane->minimizer);
        lane->minimizer = NULL;
        lane->is_careful = true;
        return;
    }
    if (!evidence.results) {
        give_up(campaign, lane, "its smallest form does not fail that way in a fresh worker");
        return;
    }
    pthread_mutex_lock(&campaign->lock);
    struct error error;
    const struct finding *finding =
        catalog_promote(campaign->catalog, lane->queued, &evidence, &error);
    if (finding)
        console_say("%s: minimised to %zu instructions in %zu builds: %s%s", lane->target->label,
                    evidence.test->module.code.count, minimizer_proposals(lane->minimizer),
                    finding == lane->queued ? "" : "another form of ", finding->file);
    else
        campaign_fail(campaign, &error);
    campaign_save(campaign);
    pthread_mutex_unlock(&campaign->lock);
    put_down(campaign, lane);
}

static void try_candidate(struct arena *arena, struct campaign *campaign, struct lane *lane,
                          const struct candidate *candidate)
{
    struct trial trial = {arena, candidate->test, &candidate->reference,
                          campaign_run_options(campaign)};
    trial.options.is_fresh = lane->is_careful;
    const struct verdict verdict = trial_once(&trial, lane->target);
    if (verdict_shows(&verdict, lane->queued->signature))
        minimizer_accept(lane->minimizer);
    pthread_mutex_lock(&campaign->lock);
    lane_note_start(lane, &verdict.execution);
    pthread_mutex_unlock(&campaign->lock);
}

void minimise_one_step(struct campaign *campaign, struct lane *lane)
{
    struct arena arena = {0};
    const struct candidate *candidate = NULL;
    if (!lane->minimizer)
        pick_up(&arena, campaign, lane);
    else if ((candidate = minimizer_propose(lane->minimizer)))
        try_candidate(&arena, campaign, lane, candidate);
    else
        finish(&arena, campaign, lane);
    arena_free(&arena);
}

void checkpoint_minimiser(struct campaign *campaign, struct lane *lane)
{
    if (!lane->minimizer)
        return;
    struct arena arena = {0};
    if (!stop_requested() && !campaign->has_failed &&
        minimizer_best(lane->minimizer)->module.code.count < lane->queued->instructions) {
        const struct evidence evidence = replay_best(&arena, campaign, lane);
        struct error error;
        if (evidence.results &&
            !catalog_checkpoint(campaign->catalog, lane->queued, &evidence, &error))
            campaign_fail(campaign, &error);
    }
    arena_free(&arena);
    put_down(campaign, lane);
}
