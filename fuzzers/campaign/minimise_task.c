// Takes one queued failure to a finding.
#include "case/file/case_file.h"
#include "corpus/minimizer/minimizer.h"
#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"
#include "support/clock.h"

static bool was_taken(const struct lane *lane, const struct finding *queued)
{
    for (size_t i = 0; i < lane->taken.count; i++)
        if (lane->taken.items[i] == queued)
            return true;
    return false;
}

struct finding *lane_next_queued(const struct campaign *campaign, const struct lane *lane)
{
    for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
        struct finding *finding = campaign->catalog->findings.items[i];
        if (!finding->is_minimised && !was_taken(lane, finding) &&
            finding_is_for(finding, lane->target))
            return finding;
    }
    return NULL;
}

static struct evidence shrink(struct arena *arena, struct campaign *campaign, struct lane *lane,
                              const struct test_case *test, const struct signature *signature)
{
    struct minimizer *minimizer = minimizer_new(test);
    bool goes_on = true;
    for (const struct candidate *next; goes_on && (next = minimizer_propose(minimizer));) {
        const double start = clock_now();
        struct arena scratch = {0};
        const struct trial trial = {&scratch, next->test, &next->reference,
                                    campaign_run_options(campaign)};
        const struct verdict verdict = trial_once(&trial, lane->target);
        if (verdict_shows(&verdict, signature))
            minimizer_accept(minimizer);
        arena_free(&scratch);
        goes_on = campaign_yield(campaign, lane, clock_now() - start);
    }
    struct evidence evidence = {0};
    if (goes_on)
        evidence = evidence_reproduce(
            arena, healthy_targets(arena, campaign), lane->index, minimizer_best(minimizer),
            signature, campaign_recording_options(campaign, lane, signature->outcome));
    evidence.builds = minimizer_proposals(minimizer);
    minimizer_free(minimizer);
    return evidence;
}

void minimise_finding(struct campaign *campaign, struct lane *lane, struct finding *queued)
{
    struct arena arena = {0};
    pthread_mutex_lock(&campaign->lock);
    const bool is_taken = was_taken(lane, queued);
    APPEND(&campaign->arena, lane->taken, queued);
    pthread_mutex_unlock(&campaign->lock);
    struct error error;
    const struct test_case *test =
        is_taken ? NULL
                 : case_load(&arena, catalog_path(&arena, campaign->catalog, queued->file), &error);
    if (!test) {
        arena_free(&arena);
        return;
    }
    const struct reference reference = reference_run(&arena, test);
    const struct trial trial = {&arena, test, &reference, campaign_run_options(campaign)};
    const struct verdict verdict = trial_afresh(&trial, lane->target);
    struct signature signature;
    struct evidence evidence = {0};
    if (verdict_find_signature(&verdict, queued->signature, &signature))
        evidence = shrink(&arena, campaign, lane, test, &signature);
    pthread_mutex_lock(&campaign->lock);
    if (evidence.results) {
        evidence.needs = case_features(evidence.test);
        const struct finding *stored =
            finding_store(&arena, campaign->catalog->folder, &evidence, &signature, true, &error);
        if (stored)
            catalog_retire(campaign->catalog, queued, catalog_add(campaign->catalog, stored));
        else
            campaign_fail(campaign, &error);
        console_say("%s: minimised to %zu instructions in %zu builds", lane->target->label,
                    evidence.test->module.code.count, evidence.builds);
        campaign_save(campaign);
    }
    pthread_mutex_unlock(&campaign->lock);
    arena_free(&arena);
}
