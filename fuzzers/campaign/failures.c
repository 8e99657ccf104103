// What becomes of a failure: a hit, a new case in the queue, or a flake.
#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"

void lane_count_run(struct campaign *campaign, struct lane *lane, const struct verdict *verdict)
{
    lane_note_run(lane, verdict);
    lane->tally->flaky += verdict->outcome == OUTCOME_FLAKY;
    if (verdict->outcome != OUTCOME_FLAKY && verdict_accuses(verdict)) {
        lane->tally->failures++;
        campaign->has_accusation = true;
    }
}

// The row that a failure counts for, or NULL if it should be queued. Wants the lock held.
static struct finding *row_for(const struct campaign *campaign, const struct lane *lane,
                               const struct signature *signature)
{
    struct arena arena = {0};
    const char *text = signature_text(&arena, signature);
    struct finding *row = NULL;
    for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
        struct finding *finding = campaign->catalog->findings.items[i];
        if (!finding->is_retired && finding_is_for(finding, lane->target) &&
            (finding->symptom == signature_symptom(signature) ||
             same_string(finding->signature, text)))
            row = finding;
    }
    arena_free(&arena);
    return row;
}

// Wants the lock held.
static void find_rows(const struct campaign *campaign, const struct lane *lane,
                      const struct verdict *verdict, struct finding **rows)
{
    for (size_t s = 0; s < verdict->signatures.count; s++)
        rows[s] = row_for(campaign, lane, &verdict->signatures.items[s]);
}

// A case is one hit, however many of its values are wrong.
static void count_hits(struct campaign *campaign, const struct lane *lane,
                       struct finding *const *rows, size_t count)
{
    for (size_t s = 0; s < count; s++) {
        size_t first = 0;
        while (rows[first] != rows[s])
            first++;
        if (!rows[s] || first < s)
            continue;
        catalog_count_hits(campaign->catalog, rows[s], lane->target, 1);
    }
}

bool is_known_failure(struct campaign *campaign, const struct lane *lane,
                      const struct test_case *test, const struct verdict *verdict)
{
    (void)test;
    bool is_known = true;
    pthread_mutex_lock(&campaign->lock);
    for (size_t s = 0; s < verdict->signatures.count && is_known; s++) {
        const struct finding *row = row_for(campaign, lane, &verdict->signatures.items[s]);
        is_known = row && row->is_minimised;
    }
    pthread_mutex_unlock(&campaign->lock);
    return is_known;
}

bool count_known_failure(struct campaign *campaign, struct lane *lane, const struct test_case *test,
                         const struct verdict *verdict, bool ran_alone)
{
    struct arena arena = {0};
    struct finding **rows = NEW(&arena, struct finding *, verdict->signatures.count);
    (void)test;
    pthread_mutex_lock(&campaign->lock);
    find_rows(campaign, lane, verdict, rows);
    bool is_known = true;
    // In a batch a case can suffer for another, and only a trigger tells the two apart.
    for (size_t s = 0; s < verdict->signatures.count; s++)
        is_known &= rows[s] && (ran_alone || rows[s]->is_minimised);
    if (is_known)
        count_hits(campaign, lane, rows, verdict->signatures.count);
    pthread_mutex_unlock(&campaign->lock);
    arena_free(&arena);
    return is_known;
}

static enum novelty enqueue(struct arena *arena, struct campaign *campaign, struct lane *lane,
                            const struct evidence *evidence)
{
    const struct signatures *signatures = &evidence->verdict.signatures;
    struct finding **rows = NEW(arena, struct finding *, signatures->count);

    enum novelty novelty = FAILURE_KNOWN;
    pthread_mutex_lock(&campaign->lock);
    find_rows(campaign, lane, &evidence->verdict, rows);
    count_hits(campaign, lane, rows, signatures->count);
    for (size_t s = 0; s < signatures->count; s++) {
        if (row_for(campaign, lane, &signatures->items[s]))
            continue;
        struct error error;
        const struct finding *queued = finding_store(arena, campaign->catalog->folder, evidence,
                                                     &signatures->items[s], false, &error);
        if (!queued) {
            campaign_fail(campaign, &error);
        } else {
            console_say("%s: found: %s", lane->target->label, queued->signature);
            catalog_count_hits(campaign->catalog, catalog_add(campaign->catalog, queued),
                               lane->target, 1);
            novelty = FAILURE_NEW;
        }
    }
    campaign_save(campaign);
    pthread_mutex_unlock(&campaign->lock);
    return novelty;
}

enum novelty record_failure(struct arena *arena, struct campaign *campaign, struct lane *lane,
                            const struct test_case *test, struct verdict *verdict)
{
    if (count_known_failure(campaign, lane, test, verdict, true))
        return FAILURE_KNOWN;
    const struct verdict first = *verdict;
    if (is_familiar_flake(arena, campaign, lane, test, &first)) {
        verdict->outcome = OUTCOME_FLAKY;
        record_flake(arena, campaign, lane, test, &first, "a fresh worker passes");
        return FAILURE_KNOWN;
    }
    const struct evidence evidence =
        evidence_confirm(arena, campaign->targets, lane->index, test, &first,
                         campaign_recording_options(campaign, lane, first.outcome));
    *verdict = evidence.verdict;
    if (evidence.results)
        return enqueue(arena, campaign, lane, &evidence);

    const char *origin = notes_find(&test->notes, "origin");
    struct error error;
    bool is_well = evidence.test || FAIL(&error, "a bug in spirvet, with %s: %s",
                                         origin ? origin : "a batch", verdict->execution.reason);
    if (verdict->outcome == OUTCOME_FLAKY) {
        record_flake(arena, campaign, lane, test, &first, verdict->remark);
    } else if (verdict->execution.was_cut_short) {
        console_say("%s: left for the next run to confirm: %s", lane->target->label,
                    signature_text(arena, &first.signatures.items[0]));
        is_well = keep_unconfirmed(arena, campaign, lane, test, &error);
    }
    if (!is_well) {
        pthread_mutex_lock(&campaign->lock);
        campaign_fail(campaign, &error);
        pthread_mutex_unlock(&campaign->lock);
    }
    return FAILURE_UNPROVEN;
}
