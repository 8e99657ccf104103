// What becomes of a failure: a hit, a new case in the queue, or a flake.
#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"

// Of one target. A driver whose messages never repeat must not fill the disk.
enum { MOST_QUEUED = 200 };

void lane_count_run(struct campaign *campaign, struct lane *lane, const struct verdict *verdict)
{
    lane_note_run(lane, verdict);
    lane->tally->flaky += verdict->outcome == OUTCOME_FLAKY;
    if (verdict->outcome != OUTCOME_FLAKY && verdict_accuses(verdict)) {
        lane->tally->failures++;
        campaign->has_accusation = true;
    }
}

// Likely forms of known bugs wait long, so they have a limit apart and cannot crowd out a new one.
static bool is_queue_full(const struct campaign *campaign, const struct lane *lane, bool is_form)
{
    size_t count = 0;
    for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
        const struct finding *finding = campaign->catalog->findings.items[i];
        count += !finding->is_minimised && finding_is_for(finding, lane->target) &&
                 is_form == (catalog_explain(campaign->catalog, finding).finding != NULL);
    }
    return count >= MOST_QUEUED;
}

// Counts a failure that finds no room. Wants the lock held.
static bool is_turned_away(const struct campaign *campaign, struct lane *lane,
                           const char *signature, feature_set features)
{
    const struct finding failure = finding_of_failure(lane->target, signature, features);
    struct finding *general = catalog_explain(campaign->catalog, &failure).finding;
    if (!is_queue_full(campaign, lane, general != NULL))
        return false;
    if (general)
        finding_count_hits(general, 1);
    else if (is_power_of_two(++lane->turned_away))
        console_say("%s: not stored, since the queue is full; `spirvet minimize --corpus` empties "
                    "it: %s",
                    lane->target->label, signature);
    return true;
}

// The row that a failure counts for, or NULL if it should be queued. Wants the lock held.
static struct finding *row_for(const struct campaign *campaign, const struct lane *lane,
                               const char *signature, feature_set features)
{
    const struct finding failure = finding_of_failure(lane->target, signature, features);
    const struct match match = catalog_explain(campaign->catalog, &failure);
    if (match.kinship == KINSHIP_SAME)
        return match.finding;
    struct finding *waiting = catalog_waiting(campaign->catalog, &failure);
    if (waiting || !match.finding)
        return waiting;
    // A new symptom is always kept. A known one gets a second look when there is time.
    return signatures_are_akin(signature, match.finding->signature) &&
                   !lane_can_audit(campaign, lane)
               ? match.finding
               : NULL;
}

// Wants the lock held.
static void find_rows(const struct campaign *campaign, const struct lane *lane,
                      feature_set features, const struct verdict *verdict, struct finding **rows)
{
    for (size_t s = 0; s < verdict->signatures.count; s++)
        rows[s] = row_for(campaign, lane, verdict->signatures.items[s], features);
}

static void note_doubt(struct campaign *campaign, struct lane *lane, const struct finding *queued,
                       const struct test_case *test)
{
    struct doubt doubt = {.queued = queued, .features = case_features(test)};
    feature_set common = queued->features;
    for (size_t d = 0; d < lane->doubts.count; d++)
        if (lane->doubts.items[d].queued == queued)
            common &= lane->doubts.items[d].features;
    if (has_all_features(doubt.features, common))
        return;
    doubt.test = case_copy(&doubt.arena, test);
    APPEND(&campaign->arena, lane->doubts, doubt);
}

bool take_doubt(struct campaign *campaign, struct lane *lane, const struct finding *queued,
                struct doubt *doubt)
{
    pthread_mutex_lock(&campaign->lock);
    size_t d = 0;
    while (d < lane->doubts.count && lane->doubts.items[d].queued != queued)
        d++;
    const bool has_one = d < lane->doubts.count;
    if (has_one) {
        *doubt = lane->doubts.items[d];
        REMOVE_AT(lane->doubts, d);
    }
    pthread_mutex_unlock(&campaign->lock);
    return has_one;
}

// A case is one hit, however many of its values are wrong.
static void count_hits(struct campaign *campaign, struct lane *lane, const struct test_case *test,
                       struct finding *const *rows, size_t count)
{
    for (size_t s = 0; s < count; s++) {
        size_t first = 0;
        while (rows[first] != rows[s])
            first++;
        if (!rows[s] || first < s)
            continue;
        finding_count_hits(rows[s], 1);
        if (!rows[s]->is_minimised)
            note_doubt(campaign, lane, rows[s], test);
    }
}

bool is_known_failure(struct campaign *campaign, const struct lane *lane,
                      const struct test_case *test, const struct verdict *verdict)
{
    const feature_set features = case_features(test);
    bool is_known = true;
    pthread_mutex_lock(&campaign->lock);
    for (size_t s = 0; s < verdict->signatures.count && is_known; s++) {
        const struct finding *row = row_for(campaign, lane, verdict->signatures.items[s], features);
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
    const feature_set features = case_features(test);
    pthread_mutex_lock(&campaign->lock);
    find_rows(campaign, lane, features, verdict, rows);
    bool is_known = true;
    // In a batch a case can suffer for another, and only a trigger tells the two apart.
    for (size_t s = 0; s < verdict->signatures.count; s++)
        is_known &= rows[s] && (ran_alone || rows[s]->is_minimised);
    if (is_known)
        count_hits(campaign, lane, test, rows, verdict->signatures.count);
    pthread_mutex_unlock(&campaign->lock);
    arena_free(&arena);
    return is_known;
}

static enum novelty enqueue(struct arena *arena, struct campaign *campaign, struct lane *lane,
                            const struct evidence *evidence)
{
    const struct strings *signatures = &evidence->verdict.signatures;
    struct finding **rows = NEW(arena, struct finding *, signatures->count);
    const feature_set features = case_features(evidence->test);
    enum novelty novelty = FAILURE_KNOWN;
    pthread_mutex_lock(&campaign->lock);
    find_rows(campaign, lane, features, &evidence->verdict, rows);
    count_hits(campaign, lane, evidence->test, rows, signatures->count);
    for (size_t s = 0; s < signatures->count; s++) {
        if (rows[s] || is_turned_away(campaign, lane, signatures->items[s], features))
            continue;
        struct error error;
        const struct finding *queued =
            catalog_enqueue(campaign->catalog, evidence, signatures->items[s], &error);
        if (!queued) {
            campaign_fail(campaign, &error);
        } else if (!catalog_explain(campaign->catalog, queued).finding) {
            console_say("%s: found: %s", lane->target->label, signatures->items[s]);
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
                    first.signatures.items[0]);
        is_well = keep_unconfirmed(arena, campaign, lane, test, &error);
    }
    if (!is_well) {
        pthread_mutex_lock(&campaign->lock);
        campaign_fail(campaign, &error);
        pthread_mutex_unlock(&campaign->lock);
    }
    return FAILURE_UNPROVEN;
}
