#include "fuzzers/campaign/inquiry.h"

#include "case/file/case_file.h"
#include "corpus/minimizer/minimizer.h"
#include "corpus/triage/control.h"
#include "fuzzers/campaign/experiments.h"
#include "support/clock.h"

enum {
    CALIBRATING_RUNS = 4,
    INSISTING_RUNS = 6,
    MOST_ATTEMPTS = 8,
    SAMPLES = 12,
    SAMPLES_OF_HANG = 3,
    PEELING_PROPOSALS = 200,
    PEELING_RUNS = 4,
};

static const struct sampling patiently = {.is_patient = true};

struct inquiry inquiry_new(struct campaign *campaign, struct lane *lane,
                           const struct finding *queued)
{
    struct inquiry inquiry = {.campaign = campaign,
                              .lane = lane,
                              .queued = queued,
                              .signature = queued->signature,
                              .outcome = queued->outcome,
                              .attempts = 1,
                              .pauses = lane->tally->pauses,
                              .resumed = clock_now()};
    for (size_t g = 1; g < lane->steering.groups.count; g++)
        APPEND(&inquiry.arena, inquiry.known, lane->steering.groups.items[g].trigger);
    for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
        const struct finding *known = campaign->catalog->findings.items[i];
        if (!known->is_minimised || !finding_is_for(known, lane->target))
            continue;
        if (signature_is_precise(known->signature) && !trigger_is_scattered(&known->trigger) &&
            !same_string(known->signature, queued->signature))
            APPEND(&inquiry.arena, inquiry.other_places, known->signature);
        if (signatures_are_akin(known->signature, queued->signature) &&
            trigger_is_sharp(&known->trigger))
            APPEND(&inquiry.arena, inquiry.lookalikes, known->trigger.needs);
    }
    return inquiry;
}

void inquiry_pause(struct inquiry *inquiry)
{
    const double seconds = clock_now() - inquiry->resumed;
    inquiry->seconds += seconds;
    inquiry->has_ended |= !campaign_yield(inquiry->campaign, inquiry->lane, seconds);
    inquiry->resumed = clock_now();
}

bool inquiry_can_be_trusted(struct inquiry *inquiry)
{
    struct campaign *campaign = inquiry->campaign;
    struct lane *lane = inquiry->lane;
    if (!lane_await_check(campaign, lane))
        return false;
    const struct run_limits limits =
        campaign_recording_options(campaign, lane, OUTCOME_PASS).limits;
    const bool passes =
        control_check(&inquiry->arena, lane->target, limits).outcome == OUTCOME_PASS;
    pthread_mutex_lock(&campaign->lock);
    if (!passes)
        lane_request_check(lane);
    const bool was_paused = lane->tally->pauses != inquiry->pauses;
    pthread_mutex_unlock(&campaign->lock);
    return passes && !was_paused;
}

static struct verdict run_once(struct arena *arena, struct inquiry *inquiry,
                               const struct test_case *test, const struct reference *reference,
                               bool is_fresh)
{
    struct trial trial = {arena, test, reference, campaign_run_options(inquiry->campaign)};
    trial.options.is_fresh = is_fresh || inquiry->is_careful;
    if (inquiry->outcome == OUTCOME_HANG && !inquiry->is_careful)
        trial.options.limits.timeout = inquiry->campaign->settings.hasty_timeout;
    const struct verdict verdict = trial_once(&trial, inquiry->lane->target);
    inquiry->builds++;
    pthread_mutex_lock(&inquiry->campaign->lock);
    lane_note_run(inquiry->lane, &verdict);
    pthread_mutex_unlock(&inquiry->campaign->lock);
    inquiry_pause(inquiry);
    return verdict;
}

static struct verdict run(struct arena *arena, struct inquiry *inquiry,
                          const struct test_case *test, const struct reference *reference,
                          struct sampling sampling)
{
    const uint32_t attempts = sampling.is_patient ? inquiry->attempts : 1;
    struct verdict verdict = run_once(arena, inquiry, test, reference, sampling.is_fresh);
    for (uint32_t attempt = 1;
         attempt < attempts && verdict.outcome == OUTCOME_PASS && !inquiry->has_ended; attempt++)
        verdict = run_once(arena, inquiry, test, reference, sampling.is_fresh);
    const uint32_t failures = inquiry->insists && inquiry->attempts == 1 ? INSISTING_RUNS : 1;
    for (uint32_t runs = 1; runs < failures && outcome_is_failure(verdict.outcome); runs++)
        verdict = run_once(arena, inquiry, test, reference, sampling.is_fresh);
    return verdict;
}

// A signature that names no place fits the crashes of other bugs too.
static bool is_on_course(const struct inquiry *inquiry, const struct verdict *verdict)
{
    if (!verdict_shows(verdict, inquiry->signature))
        return false;
    for (size_t k = 0; k < inquiry->other_places.count; k++)
        if (same_string(verdict->signatures.items[0], inquiry->other_places.items[k]))
            return false;
    return true;
}

void inquiry_calibrate(struct inquiry *inquiry, const struct test_case *test)
{
    struct arena arena = {0};
    const struct reference reference = reference_run(&arena, test);
    const uint32_t usual = inquiry->insists ? 3 * CALIBRATING_RUNS : CALIBRATING_RUNS;
    const uint32_t runs = inquiry->outcome == OUTCOME_HANG ? 1 : usual;
    uint32_t passes = 0;
    for (uint32_t r = 0; r < runs && !inquiry->has_ended; r++)
        passes += run_once(&arena, inquiry, test, &reference, false).outcome == OUTCOME_PASS;
    inquiry->attempts = passes == 0 ? 1 : MIN(2 + 2 * passes, MOST_ATTEMPTS);

    arena_free(&arena);
}

// An edit can add features, such as a null that stands in for a value, and with them a known bug.
static bool gains_a_lookalike(const struct inquiry *inquiry, feature_set before,
                              const struct test_case *candidate)
{
    const feature_set after = case_features(candidate);
    for (size_t k = 0; k < inquiry->lookalikes.count; k++)
        if (has_all_features(after, inquiry->lookalikes.items[k]) &&
            !has_all_features(before, inquiry->lookalikes.items[k]))
            return true;
    return false;
}

static void end_if_overtaken(struct inquiry *inquiry)
{
    struct campaign *campaign = inquiry->campaign;
    pthread_mutex_lock(&campaign->lock);
    inquiry->is_overtaken =
        catalog_explain(campaign->catalog, inquiry->queued).kinship == KINSHIP_SAME;
    pthread_mutex_unlock(&campaign->lock);
    inquiry->has_ended |= inquiry->is_overtaken;
}

const struct test_case *inquiry_shrink(struct inquiry *inquiry, const struct test_case *test)
{
    const feature_set features = case_features(test);
    struct minimizer *minimizer = minimizer_new(test);
    const struct candidate *candidate = NULL;
    while (!inquiry->has_ended && (candidate = minimizer_propose(minimizer))) {
        if (gains_a_lookalike(inquiry, features, candidate->test))
            continue;
        struct arena arena = {0};
        const struct verdict verdict =
            run(&arena, inquiry, candidate->test, &candidate->reference, patiently);
        if (is_on_course(inquiry, &verdict))
            minimizer_accept(minimizer);
        arena_free(&arena);
        end_if_overtaken(inquiry);
    }
    const struct test_case *smallest = case_copy(&inquiry->arena, minimizer_best(minimizer));
    minimizer_free(minimizer);
    return smallest;
}

static const char *run_sample(void *context, struct arena *arena, const struct test_case *test,
                              struct sampling sampling)
{
    struct inquiry *inquiry = context;
    if (inquiry->has_ended)
        return NULL;
    const struct reference reference = reference_run(arena, test);
    const struct verdict verdict = run(arena, inquiry, test, &reference, sampling);
    if (verdict.outcome == OUTCOME_SKIP)
        return inquiry->has_ended ? NULL : "";
    if (verdict_shows(&verdict, inquiry->signature))
        return inquiry->signature;
    for (size_t s = 0; s < verdict.signatures.count; s++)
        if (signatures_are_akin(verdict.signatures.items[s], inquiry->signature))
            return verdict.signatures.items[s];
    return verdict.signatures.count ? verdict.signatures.items[0] : "";
}

static struct laboratory laboratory_of(struct inquiry *inquiry, const struct test_case *minimal)
{
    return (struct laboratory){
        // Not the profile's mask: what is learnt holds for every campaign on this corpus.
        .mask = mask_for_device(&inquiry->lane->target->device.limits, ALL_FEATURES),
        .signature = inquiry->signature,
        .samples = inquiry->outcome == OUTCOME_HANG ? SAMPLES_OF_HANG : SAMPLES,
        .known = inquiry->known.items,
        .known_count = inquiry->known.count,
        .run = run_sample,
        .context = inquiry,
        .seed = case_hash(minimal) >> 24};
}

struct trigger inquiry_learn(struct inquiry *inquiry, const struct test_case *minimal)
{
    struct laboratory laboratory = laboratory_of(inquiry, minimal);
    return learn_trigger(&laboratory, case_features(minimal));
}

static feature_set weak_features(const struct inquiry *inquiry, const struct test_case *test)
{
    struct execution execution = execution_new();
    execution.route = inquiry->lane->target->route;
    return conventional_features(test, &execution, inquiry->outcome);
}

const struct test_case *inquiry_strengthen(struct inquiry *inquiry, const struct test_case *minimal,
                                           feature_set needs)
{
    const feature_set weak = weak_features(inquiry, minimal);
    if (weak == 0 || (weak & needs) != 0)
        return NULL;
    struct arena *arena = &inquiry->arena;
    struct laboratory laboratory = laboratory_of(inquiry, minimal);
    const struct test_case *witness = find_witness(arena, &laboratory, needs, weak);
    const char *signature = witness ? run_sample(inquiry, arena, witness, patiently) : NULL;
    if (!signature || !signatures_are_akin(signature, inquiry->signature))
        return NULL;
    const char *own_signature = inquiry->signature;
    inquiry->signature = signature;
    const struct test_case *stronger = inquiry_shrink(inquiry, witness);
    if (!inquiry->has_ended && weak_features(inquiry, stronger) == 0 &&
        has_all_features(case_features(stronger), needs))
        return stronger;
    inquiry->signature = own_signature;
    return NULL;
}

static bool has_trigger(const struct inquiry *inquiry, feature_set features, feature_set needs)
{
    for (size_t k = 0; k < inquiry->known.count; k++)
        if (has_all_features(features, inquiry->known.items[k]))
            return true;
    return has_all_features(features, needs);
}

static bool has_less(const struct test_case *a, const struct test_case *b)
{
    const int more = count_features(case_features(b)) - count_features(case_features(a));
    return more ? more > 0 : a->module.code.count < b->module.code.count;
}

// Of the minimiser's edits, keeps the richest that have no trigger. Where no single edit gets rid
// of it, `descends` helps: it accepts those that lose no feature.
static void find_remainders(struct arena *arena, const struct inquiry *inquiry,
                            const struct test_case *test, feature_set needs, bool descends,
                            const struct test_case *remainders[PEELING_RUNS])
{
    const feature_set all = case_features(test);
    struct minimizer *minimizer = minimizer_new(test);
    const struct candidate *candidate = NULL;
    while (minimizer_proposals(minimizer) < PEELING_PROPOSALS &&
           (candidate = minimizer_propose(minimizer))) {
        const feature_set features = case_features(candidate->test);
        if (descends && features == all)
            minimizer_accept(minimizer);
        if (has_trigger(inquiry, features, needs))
            continue;
        size_t least = 0;
        for (size_t r = 1; r < PEELING_RUNS && remainders[least]; r++)
            if (!remainders[r] || has_less(remainders[r], remainders[least]))
                least = r;
        if (!remainders[least] || has_less(remainders[least], candidate->test))
            remainders[least] = case_copy(arena, candidate->test);
    }
    minimizer_free(minimizer);
}

static bool shows_new_failure(struct inquiry *inquiry, const struct test_case *test)
{
    struct arena arena = {0};
    const struct reference reference = reference_run(&arena, test);
    struct verdict verdict = run_once(&arena, inquiry, test, &reference, false);
    const bool is_new =
        outcome_is_failure(verdict.outcome) &&
        !is_known_failure(inquiry->campaign, inquiry->lane, test, &verdict) &&
        record_failure(&arena, inquiry->campaign, inquiry->lane, test, &verdict) == FAILURE_NEW;
    arena_free(&arena);
    return is_new;
}

void inquiry_seek_others(struct inquiry *inquiry, const struct finding *queued,
                         const struct test_case *original, feature_set needs)
{
    // The minimiser may have added stand-ins. The original lacks those, and so would every edit of
    // it, which would then lead to the same finding over and over.
    needs &= case_features(original);
    const struct test_case *remainders[PEELING_RUNS] = {0};
    if (needs != 0 && !inquiry->has_ended) {
        find_remainders(&inquiry->arena, inquiry, original, needs, false, remainders);
        find_remainders(&inquiry->arena, inquiry, original, needs, true, remainders);
    }
    for (size_t r = 0; r < PEELING_RUNS && remainders[r] && !inquiry->has_ended; r++)
        if (shows_new_failure(inquiry, remainders[r]))
            break;

    struct doubt doubt;
    while (take_doubt(inquiry->campaign, inquiry->lane, queued, &doubt)) {
        if (!inquiry->has_ended && !has_trigger(inquiry, doubt.features, needs))
            shows_new_failure(inquiry, doubt.test);
        arena_free(&doubt.arena);
    }
}
