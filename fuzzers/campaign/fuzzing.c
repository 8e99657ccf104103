// Draws new cases, and steers round those that would only show a known bug again.
#include "case/batch/batch.h"
#include "fuzzers/campaign/coordinator.h"

// Of a target's time, for the failures of all its known bugs together. Cases that pass cost none of
// it, so once a bug is fixed they come at their natural rate again.
static const double probing_share = 0.01;

enum { MOST_DRAWS = 64, FREE_AVOIDED = 200, FREE_AVOIDED_PER_CASE = 100 };

struct offer {
    uint64_t seed, kind;
    LIST(size_t) bugs; // whose patterns it has
};

struct draw_job {
    struct job job;
    const struct avoided_bug *avoided;
    size_t avoided_count, wanted;
    struct offer *offers;
    size_t drawn; // fewer than wanted if the supply has run out
};

static void run_draw(struct job *job)
{
    struct draw_job *draw = (struct draw_job *)job;
    const struct case_supply *supply = job->subject->settings->supply;
    for (; draw->drawn < draw->wanted; draw->drawn++) {
        struct offer *offer = &draw->offers[draw->drawn];
        if (supply && !supply->draw(job->subject, offer->seed))
            return;
        struct arena arena = {0};
        const struct test_case *test =
            subject_case(&arena, job->subject, offer->seed, &(size_t){0});
        const struct sites sites =
            draw->avoided_count ? case_sites(&arena, test) : (struct sites){0};
        for (size_t b = 0; b < draw->avoided_count; b++)
            if (pattern_matches(&draw->avoided[b].pattern, &sites))
                APPEND(&job->arena, offer->bugs, b);
        // A case that is likely to fail would take its whole batch with it, and one with very many
        // arguments costs more than the batch does.
        offer->kind = offer->bugs.count || HAS_FEATURE(case_features(test), FEATURE_MANY_ARGUMENTS)
                          ? 0
                          : batch_kind(test);
        const struct mask *mask = &job->subject->mask;
        if (offer->kind && test->is_generated_computation && mask->compute_percent < 100 &&
            mask->with.count == 0)
            offer->kind |= KIND_COMPUTES;
        arena_free(&arena);
    }
}

static bool can_afford(const struct target_state *state, const struct offer *offer)
{
    for (size_t i = 0; i < offer->bugs.count; i++) {
        const struct avoided_bug *bug = &state->avoided.items[offer->bugs.items[i]];
        if (bug->seconds * (double)state->avoided.count >
            probing_share * (state->tally->seconds - bug->since))
            return false;
    }
    // Its cost is not known until it has been attributed.
    return offer->bugs.count == 0 || state->failures.count == 0;
}

// Where nearly every case has a known bug, the avoided ones count too, so that --cases ends.
static bool is_starved(const struct target_state *state)
{
    return state->tally->avoided > FREE_AVOIDED + FREE_AVOIDED_PER_CASE * state->tally->cases;
}

static void finish_draw(struct campaign *campaign, struct job *job, double now)
{
    (void)campaign, (void)now;
    const struct draw_job *draw = (struct draw_job *)job;
    struct target_state *state = job->state;
    state->running_draws--;
    for (size_t o = 0; o < draw->drawn; o++) {
        const struct offer *offer = &draw->offers[o];
        const bool is_affordable = can_afford(state, offer);
        const bool is_wanted = is_affordable && batches_have_time_for(&state->batches, offer->kind);
        if (batches_offer(&state->batches, offer->seed, offer->kind, is_wanted))
            continue;
        state->cases_left += !state->has_run_out && (is_affordable || !is_starved(state));
        state->tally->avoided += !is_affordable;
    }
    state->has_run_out |= draw->drawn < draw->wanted;
    state->cases_left *= !state->has_run_out;
}

bool has_fuzzing_left(const struct target_state *state)
{
    return state->cases_left > 0 || state->running_draws > 0 || state->batches.bins.count > 0;
}

struct job *fuzzing_next(struct campaign *campaign, struct target_state *state)
{
    static const struct job_kind kind = {"draw", FOR_FUZZING, run_draw, finish_draw};
    struct bin bin;
    if (batches_take(&state->batches, state->cases_left == 0 && state->running_draws == 0, &bin))
        return batch_job(state, &bin);
    const uint64_t shards = campaign->settings.shard.count;
    const uint64_t leased = shards ? (state->saved_seed - state->next_seed) / shards : UINT64_MAX;
    const size_t wanted = MIN(MIN(state->batches.size, MOST_DRAWS), MIN(state->cases_left, leased));
    if (wanted == 0)
        return NULL;
    struct draw_job *draw = NEW_JOB(struct draw_job, &kind, state);
    draw->avoided_count = state->avoided.count;
    draw->avoided = arena_copy(&draw->job.arena, state->avoided.items,
                               state->avoided.count * sizeof *draw->avoided);
    draw->wanted = wanted;
    draw->offers = NEW(&draw->job.arena, struct offer, wanted);
    for (size_t o = 0; o < wanted; o++, state->next_seed += MAX(shards, 1))
        draw->offers[o].seed = state->next_seed;
    state->cases_left -= wanted;
    state->running_draws++;
    return &draw->job;
}
