// One generated case on one target, and what follows if it fails.
#include "fuzzers/campaign.h"
#include "fuzzers/console.h"
#include "generators/generate.h"

// Counts a hit for each signature, but only if all are known. Wants the lock held.
static bool count_if_known(struct campaign *campaign, const struct lane *lane,
                           const struct verdict *verdict, feature_set features)
{
    for (int counts = 0; counts < 2; counts++) {
        for (size_t s = 0; s < verdict->signatures.count; s++) {
            struct finding *known = catalog_match(campaign->catalog, lane->target,
                                                  verdict->signatures.items[s], features);
            if (!known)
                return false;
            if (counts)
                finding_count_hits(known, 1);
        }
    }
    return true;
}

// Wants the lock held.
static void record(struct campaign *campaign, struct lane *lane, const struct evidence *evidence)
{
    const feature_set features = case_features(evidence->test);
    for (size_t s = 0; s < evidence->verdict.signatures.count; s++) {
        const char *signature = evidence->verdict.signatures.items[s];
        struct finding *known = catalog_match(campaign->catalog, lane->target, signature, features);
        struct error error;
        if (known)
            finding_count_hits(known, 1);
        else if (catalog_enqueue(campaign->catalog, evidence, signature, &error))
            console_say("%s: found: %s", lane->target->label, signature);
        else
            campaign_fail(campaign, &error);
    }
}

static void count(struct campaign *campaign, struct lane *lane, const struct verdict *verdict)
{
    struct tally *tally = lane->tally;
    if (verdict->execution.was_cut_short)
        return;
    lane_note_start(lane, &verdict->execution);
    if (verdict->outcome == OUTCOME_SKIP) {
        tally->skipped++;
        return;
    }
    tally->cases++;
    tally->flaky += verdict->outcome == OUTCOME_FLAKY;
    if (verdict->outcome != OUTCOME_FLAKY && verdict_accuses(verdict)) {
        tally->failures++;
        campaign->has_accusation = true;
    }
}

static void run_case(struct arena *arena, struct campaign *campaign, struct lane *lane,
                     const struct test_case *test, const struct reference *reference)
{
    const struct trial trial = {arena, test, reference, campaign_run_options(campaign)};
    const struct verdict first = trial_once(&trial, lane->target);
    const feature_set features = outcome_is_failure(first.outcome) ? case_features(test) : 0;
    pthread_mutex_lock(&campaign->lock);
    const bool is_settled = count_if_known(campaign, lane, &first, features);
    if (is_settled)
        count(campaign, lane, &first);
    pthread_mutex_unlock(&campaign->lock);
    if (is_settled)
        return;

    const struct evidence evidence =
        evidence_confirm(arena, campaign->targets, lane->index, test, &first,
                         campaign_recording_options(campaign, first.outcome));
    pthread_mutex_lock(&campaign->lock);
    count(campaign, lane, &evidence.verdict);
    if (evidence.results) {
        record(campaign, lane, &evidence);
        campaign_save(campaign);
    } else if (evidence.verdict.outcome == OUTCOME_FLAKY ||
               evidence.verdict.execution.was_cut_short) {
        console_say("%s: not believed, since %s: %s (%s)", lane->target->label,
                    evidence.verdict.remark ? evidence.verdict.remark : "the run ended first",
                    first.signatures.items[0], notes_find(&test->notes, "origin"));
    }
    pthread_mutex_unlock(&campaign->lock);
}

void fuzz_one_case(struct campaign *campaign, struct lane *lane, uint64_t seed)
{
    struct arena arena = {0};
    struct error error;
    struct reference reference;
    const struct test_case *test = generate_from_seed(&arena, seed, &lane->mask, &error);
    if (test && reference_of_generated(&arena, test, &reference, &error)) {
        run_case(&arena, campaign, lane, test, &reference);
    } else {
        pthread_mutex_lock(&campaign->lock);
        campaign_fail(campaign, &error);
        pthread_mutex_unlock(&campaign->lock);
    }
    arena_free(&arena);
}
