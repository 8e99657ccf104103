// Takes one queued failure to a finding: shrinks it, learns its trigger, stores it, and looks for
// a second cause in the original.
#include "case/file/case_file.h"
#include "fuzzers/campaign/inquiry.h"
#include "fuzzers/console.h"

#include <xxhash.h>

// Inquiries into failures that turn out to be of known bugs get this share of a target's time,
// after the first few quick ones.
static const double auditing_share = 0.02;
static const double free_auditing_seconds = 20;
enum { FREE_AUDITS = 2, MOST_INTERRUPTIONS = 3 };

bool lane_can_audit(const struct campaign *campaign, const struct lane *lane)
{
    if (campaign->settings.only_minimises ||
        (lane->idle_inquiries < FREE_AUDITS && lane->idle_seconds < free_auditing_seconds))
        return true;
    const double next = lane->idle_seconds / (double)lane->idle_inquiries;
    return lane->idle_seconds + next < auditing_share * lane->tally->seconds;
}

// Two inquiries into failures that look alike would often be into one bug.
static bool is_like_an_inquiry(const struct lane *lane, const struct finding *finding)
{
    for (size_t i = 0; i < lane->inquiries.count; i++)
        if (signatures_are_akin(lane->inquiries.items[i], finding->signature))
            return true;
    return false;
}

// After a requeue all shards load the same queue, so each starts on a share of its own.
static bool is_for_this_shard(const struct campaign *campaign, const struct finding *finding)
{
    const struct shard shard = campaign->settings.shard;
    return shard.count == 0 || finding->own_hits > 0 ||
           XXH64(finding->file, strlen(finding->file), 0) % shard.count == shard.index;
}

static bool goes_before(const struct campaign *campaign, const struct finding *a,
                        const struct finding *b)
{
    const bool is_ours = is_for_this_shard(campaign, a);
    return is_ours != is_for_this_shard(campaign, b) ? is_ours : a->hits > b->hits;
}

// What is likely to be new goes first, and of that the most frequent, which costs the most.
struct finding *lane_next_queued(const struct campaign *campaign, const struct lane *lane)
{
    struct finding *next[KINSHIP_SAME + 1] = {0};
    for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
        struct finding *finding = campaign->catalog->findings.items[i];
        if (finding->is_minimised || finding->is_set_aside ||
            !finding_is_for(finding, lane->target) || is_like_an_inquiry(lane, finding))
            continue;
        struct finding **best = &next[catalog_explain(campaign->catalog, finding).kinship];
        if (!*best || goes_before(campaign, finding, *best))
            *best = finding;
    }
    if (next[KINSHIP_NONE] || next[KINSHIP_SAME])
        return next[KINSHIP_NONE] ? next[KINSHIP_NONE] : next[KINSHIP_SAME];
    return lane_can_audit(campaign, lane) ? next[KINSHIP_LIKELY] : NULL;
}

static void set_aside(const struct inquiry *inquiry, struct finding *queued, const char *why)
{
    pthread_mutex_lock(&inquiry->campaign->lock);
    console_say("%s: leaving %s: %s", inquiry->lane->target->label, queued->file, why);
    queued->is_set_aside = true;
    pthread_mutex_unlock(&inquiry->campaign->lock);
}

static struct evidence reproduce(struct inquiry *inquiry, const struct test_case *test)
{
    struct campaign *campaign = inquiry->campaign;
    return evidence_reproduce(
        &inquiry->arena, healthy_targets(&inquiry->arena, campaign), inquiry->lane->index, test,
        inquiry->signature, campaign_recording_options(campaign, inquiry->lane, inquiry->outcome));
}

static void checkpoint(struct inquiry *inquiry, struct finding *queued,
                       const struct test_case *smaller)
{
    struct campaign *campaign = inquiry->campaign;
    const struct evidence evidence = reproduce(inquiry, smaller);
    struct error error;
    pthread_mutex_lock(&campaign->lock);
    if (evidence.results && !catalog_checkpoint(campaign->catalog, queued, &evidence, &error))
        campaign_fail(campaign, &error);
    campaign_save(campaign);
    pthread_mutex_unlock(&campaign->lock);
}

// Returns whether it was a known bug after all.
static bool promote(struct inquiry *inquiry, struct finding *queued,
                    const struct evidence *evidence)
{
    struct campaign *campaign = inquiry->campaign;
    struct error error;
    pthread_mutex_lock(&campaign->lock);
    queued->signature = arena_strdup(&campaign->catalog->arena, inquiry->signature);
    const struct finding *finding = catalog_promote(campaign->catalog, queued, evidence, &error);
    const struct finding *general =
        finding == queued ? catalog_explain(campaign->catalog, finding).finding : finding;
    if (!finding)
        campaign_fail(campaign, &error);
    else
        console_say("%s: minimised to %zu instructions in %zu builds: %s%s, which needs: %s",
                    inquiry->lane->target->label, evidence->test->module.code.count,
                    inquiry->builds, general ? "another form of " : "",
                    general ? general->file : finding->file,
                    features_write(&inquiry->arena, evidence->trigger->needs));
    campaign_steer(campaign);
    campaign_save(campaign);
    pthread_mutex_unlock(&campaign->lock);
    return general != NULL;
}

enum ending { ENDED_NEW, ENDED_KNOWN, ENDED_EARLY, ENDED_UNREPEATED, ENDED_ADRIFT };

static enum ending investigate(struct inquiry *inquiry, struct finding *queued,
                               const struct test_case *original)
{
    inquiry_calibrate(inquiry, original);
    const struct test_case *minimal = inquiry_shrink(inquiry, original);
    if (inquiry->has_ended) {
        if (!inquiry->is_overtaken && minimal->module.code.count < original->module.code.count &&
            inquiry_can_be_trusted(inquiry))
            checkpoint(inquiry, queued, minimal);
        return ENDED_EARLY;
    }
    struct evidence evidence = reproduce(inquiry, minimal);
    if (!evidence.results)
        return !evidence.verdict.execution.was_cut_short && inquiry_can_be_trusted(inquiry)
                   ? ENDED_UNREPEATED
                   : ENDED_EARLY;

    if (inquiry->attempts == 1 && !inquiry->insists && inquiry->outcome != OUTCOME_HANG &&
        !signature_is_precise(inquiry->signature) &&
        evidence.repeats.failures < evidence.repeats.runs)
        return ENDED_ADRIFT;

    struct trigger trigger = inquiry_learn(inquiry, minimal);
    const char *signature = inquiry->signature;
    const struct test_case *stronger = inquiry_strengthen(inquiry, minimal, trigger.needs);
    const struct evidence better = stronger ? reproduce(inquiry, stronger) : (struct evidence){0};
    if (better.results)
        evidence = better;
    else
        inquiry->signature = signature;
    if (!inquiry_can_be_trusted(inquiry))
        trigger = (struct trigger){.needs = case_features(evidence.test)};
    evidence.trigger = &trigger;
    evidence.builds = inquiry->builds;
    const bool is_known = promote(inquiry, queued, &evidence);
    inquiry_seek_others(inquiry, queued, original, trigger.needs);
    return is_known ? ENDED_KNOWN : ENDED_NEW;
}

static void resolve(struct inquiry *inquiry, struct finding *queued,
                    const struct test_case *original)
{
    enum ending ending = investigate(inquiry, queued, original);
    while (ending == ENDED_ADRIFT || (ending == ENDED_UNREPEATED && !inquiry->is_careful)) {
        // The worker's earlier cases have misled the search, or a bug that comes and goes has.
        inquiry->is_careful |= ending == ENDED_UNREPEATED;
        inquiry->insists |= ending == ENDED_ADRIFT;
        ending = investigate(inquiry, queued, original);
    }
    if (ending == ENDED_UNREPEATED)
        set_aside(inquiry, queued, "its smallest form does not fail that way in a fresh worker");
    pthread_mutex_lock(&inquiry->campaign->lock);
    queued->interruptions += ending == ENDED_EARLY && !campaign_is_over(inquiry->campaign);
    const bool gives_up = queued->interruptions >= MOST_INTERRUPTIONS && ending == ENDED_EARLY;
    pthread_mutex_unlock(&inquiry->campaign->lock);
    if (gives_up)
        set_aside(inquiry, queued, "the target keeps falling ill");
    inquiry_pause(inquiry);
    if (ending != ENDED_KNOWN)
        return;
    pthread_mutex_lock(&inquiry->campaign->lock);
    inquiry->lane->idle_inquiries++;
    inquiry->lane->idle_seconds += inquiry->seconds;
    inquiry->lane->tally->known_seconds += inquiry->seconds;
    pthread_mutex_unlock(&inquiry->campaign->lock);
}

void minimise_finding(struct campaign *campaign, struct lane *lane, struct finding *queued)
{
    pthread_mutex_lock(&campaign->lock);
    struct inquiry inquiry = inquiry_new(campaign, lane, queued);
    const char *path = catalog_path(&inquiry.arena, campaign->catalog, queued->file);
    const struct match match = catalog_explain(campaign->catalog, queued);
    const feature_set needs = match.finding ? match.finding->trigger.needs : 0;
    pthread_mutex_unlock(&campaign->lock);

    struct error error;
    const struct test_case *original = case_load(&inquiry.arena, path, &error);
    if (match.kinship == KINSHIP_SAME) {
        pthread_mutex_lock(&campaign->lock);
        catalog_absorb(campaign->catalog, queued, match.finding);
        campaign_save(campaign);
        pthread_mutex_unlock(&campaign->lock);
        if (original)
            inquiry_seek_others(&inquiry, queued, original, needs);
        inquiry_pause(&inquiry);
    } else if (original) {
        resolve(&inquiry, queued, original);
    } else {
        // Most likely another run on this corpus has finished it.
        set_aside(&inquiry, queued, error.message);
    }
    arena_free(&inquiry.arena);
}
