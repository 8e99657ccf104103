// Which failure is worked on next. None is dropped: each stays open until it is shown to be a known
// bug, is stored, or does not repeat.
#include "fuzzers/campaign/coordinator.h"

enum { MOST_OPEN_FAILURES = 48, LONG_SEARCH_BUILDS = 100 };
// For new symptoms ahead of their turn. One bug can have dozens, which its pattern then explains.
static const double confirming_share = 0.05;
static const double free_confirming_seconds = 1;

struct failure *failure_new(struct arena *arena, const struct test_case *test,
                            struct verdict verdict)
{
    struct failure *failure = NEW(arena, struct failure, 1);
    *failure = (struct failure){
        .stage = test ? STAGE_WAITING : STAGE_UNREAD, .test = test, .verdict = verdict};
    arena_adopt(&failure->arena, arena);
    return failure;
}

void failure_free(struct failure *failure)
{
    if (failure->search)
        search_free(failure->search);
    struct arena arena = failure->arena;
    arena_free(&arena);
}

void open_failure(struct campaign *campaign, struct target_state *state, struct failure *failure)
{
    APPEND(
        &campaign->arena, state->failures,
        (struct open_failure){
            .failure = failure,
            .symptom = failure->test ? signature_symptom(&failure->verdict.signatures.items[0]) : 0,
            .is_confirmed = failure->finding != NULL,
            .is_being_minimised = failure->stage > STAGE_WAITING,
            .is_inherited = failure->is_inherited});
}

bool has_backlog(const struct target_state *state)
{
    return state->failures.count >= MOST_OPEN_FAILURES;
}

struct symptom_counts {
    size_t open, confirmed, being_minimised;
};

static struct symptom_counts count_symptom(const struct target_state *state, uint64_t symptom)
{
    struct symptom_counts counts = {0};
    for (size_t f = 0; f < state->failures.count; f++) {
        const struct open_failure *open = &state->failures.items[f];
        if (open->symptom != symptom)
            continue;
        counts.open++;
        counts.confirmed += open->is_confirmed;
        counts.being_minimised += open->is_being_minimised;
    }
    return counts;
}

static struct symptom_record *symptom_record(struct campaign *campaign, struct target_state *state,
                                             uint64_t symptom)
{
    for (size_t s = 0; s < state->symptoms.count; s++)
        if (state->symptoms.items[s].symptom == symptom)
            return &state->symptoms.items[s];
    APPEND(&campaign->arena, state->symptoms, (struct symptom_record){.symptom = symptom});
    return &state->symptoms.items[state->symptoms.count - 1];
}

static bool is_waiting(const struct open_failure *open)
{
    return !open->is_busy && open->failure->stage == STAGE_WAITING;
}

static bool is_unexplained(const struct target_state *state, const struct open_failure *open)
{
    return is_waiting(open) && open->failure->attributed_at == state->known_version;
}

static struct job *confirm(struct campaign *campaign, struct target_state *state,
                           struct open_failure *open)
{
    open->is_confirmed = true;
    return confirm_job(campaign, state, open->failure);
}

// The others of its symptom wait for what minimising it will teach.
static struct job *confirm_new_symptom(struct campaign *campaign, struct target_state *state,
                                       bool is_last_chance)
{
    for (size_t f = 0; f < state->failures.count; f++) {
        struct open_failure *open = &state->failures.items[f];
        if (is_waiting(open) && !open->is_confirmed &&
            count_symptom(state, open->symptom).confirmed == 0 &&
            (is_unexplained(state, open) ||
             (is_last_chance &&
              symptom_record(campaign, state, open->symptom)->times_minimised == 0 &&
              !campaign->has_accusation)))
            return confirm(campaign, state, open);
    }
    return NULL;
}

struct job *last_confirmation(struct campaign *campaign, struct target_state *state)
{
    return state->has_missed_confirmation ? NULL : confirm_new_symptom(campaign, state, true);
}

// The symptom that wastes most, for the times that it has had its turn; and of that, what is queued
// already, or else the smallest case.
static struct job *start_minimising(struct campaign *campaign, struct target_state *state)
{
    const size_t most_alike = MAX(campaign->settings.jobs / campaign->states.count / 4, 1);
    struct open_failure *best = NULL;
    double best_need = 0;
    for (size_t f = 0; f < state->failures.count; f++) {
        struct open_failure *open = &state->failures.items[f];
        const struct symptom_counts counts = count_symptom(state, open->symptom);
        if (!is_unexplained(state, open) || counts.being_minimised >= most_alike)
            continue;
        const double need =
            (double)counts.open /
            (double)(1 + symptom_record(campaign, state, open->symptom)->times_minimised);
        if (!best || need > best_need ||
            (best->symptom == open->symptom && !best->is_confirmed &&
             (open->is_confirmed ||
              open->failure->test->module.code.count < best->failure->test->module.code.count))) {
            best = open;
            best_need = need;
        }
    }
    if (!best || !best->is_confirmed)
        return best ? confirm(campaign, state, best) : NULL;
    best->is_being_minimised = true;
    symptom_record(campaign, state, best->symptom)->times_minimised++;
    return minimise_job(campaign, state, best->failure);
}

static bool is_minimised(const struct failure *failure)
{
    return failure->finding && failure->finding->is_minimised;
}

// It must not hold up the many that are soon done.
static bool is_slow(const struct failure *failure)
{
    return failure->probe.is_careful || failure->probe.builds > LONG_SEARCH_BUILDS;
}

struct job *triage_next(struct campaign *campaign, struct target_state *state, bool may_minimise)
{
    adopt_findings(campaign, state);
    carry_over(campaign, state);
    for (size_t f = 0; f < state->failures.count && state->deferred.count > 0; f++) {
        const struct open_failure *open = &state->failures.items[f];
        if (open->is_being_minimised || is_unexplained(state, open))
            recall_deferred(campaign, state, open);
    }
    // A gate's known cases must not fill the backlog, which would keep it from fuzzing.
    const bool has_room = campaign->settings.known && has_fuzzing_left(state)
                              ? state->failures.count < MOST_OPEN_FAILURES / 4
                              : !has_backlog(state);
    // Known bugs are replayed before all else, so that none is found again.
    if (state->unread.count > 0 && (is_minimised(state->unread.items[state->unread.count - 1]) ||
                                    (may_minimise && has_room))) {
        struct failure *failure = state->unread.items[--state->unread.count];
        open_failure(campaign, state, failure);
        return read_job(campaign, state, failure);
    }
    struct failure *shrinking = NULL;
    for (size_t f = 0; f < state->failures.count; f++) {
        const struct open_failure *open = &state->failures.items[f];
        if (open->is_busy)
            continue;
        if (!state->is_known_lent && open->failure->stage == STAGE_STUDIED)
            return store_job(campaign, state, open->failure);
        if (!state->is_known_lent && is_waiting(open) && !is_unexplained(state, open))
            return attribute_job(campaign, state, open->failure);
        if (open->failure->stage == STAGE_SHRINKING &&
            (!shrinking || (is_slow(shrinking) && !is_slow(open->failure))))
            shrinking = open->failure;
    }
    if (state->unreplayed > 0)
        return NULL;
    const bool may_confirm = state->confirming_seconds <=
                             free_confirming_seconds + confirming_share * state->tally->seconds;
    struct job *job = may_confirm ? confirm_new_symptom(campaign, state, false) : NULL;
    if (job || !may_minimise)
        return job;
    job = shrinking && !is_slow(shrinking) ? NULL : start_minimising(campaign, state);
    return job || !shrinking ? job : minimise_job(campaign, state, shrinking);
}
