// What every triage job is given, and how its result reaches the catalog and the steering.
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"

#include <assert.h>
#include <inttypes.h>
#include <unistd.h>

static const double recording_grace = 5;

struct run_options recording_options(const struct subject *subject, enum outcome outcome)
{
    struct run_options options = subject->options;
    options.limits.deadline += recording_grace;
    if (outcome == OUTCOME_HANG)
        options.limits.deadline +=
            confirming_timeout_factor * target_timeout(subject->target, options);
    return options;
}

bool store_evidence(struct triage_job *triage, const struct evidence *evidence,
                    const struct signature *signature, bool is_minimised)
{
    struct job *job = &triage->job;
    triage->stored = finding_store(&job->arena, job->subject->folder, evidence, signature,
                                   is_minimised, &job->error);
    job->has_failed |= !triage->stored;
    return triage->stored != NULL;
}

static const struct targets *healthy_targets(struct arena *arena, const struct campaign *campaign)
{
    struct targets *targets = NEW(arena, struct targets, 1);
    for (size_t t = 0; t < campaign->targets->count; t++)
        APPEND(arena, *targets, campaign->targets->items[t]);
    for (size_t s = 0; s < campaign->states.count; s++) {
        const struct target_state *state = &campaign->states.items[s];
        if (state->health.state == TARGET_HEALTHY)
            continue;
        struct target **target = &targets->items[state->subject.index];
        *target = arena_copy(arena, *target, sizeof **target);
        (*target)->problem = "it is paused as unhealthy";
    }
    return targets;
}

static size_t place_of(const struct target_state *state, const struct failure *failure)
{
    size_t place = 0;
    while (state->failures.items[place].failure != failure)
        place++;
    return place;
}

void *triage_job_new(const struct job_kind *kind, size_t size, struct campaign *campaign,
                     struct target_state *state, struct failure *failure)
{
    struct triage_job *triage = job_new(kind, size, state);
    triage->failure = failure;
    triage->targets = healthy_targets(&triage->job.arena, campaign);
    state->failures.items[place_of(state, failure)].is_busy = true;
    return triage;
}

void lend_known_bugs(struct target_state *state, struct triage_job *job)
{
    for (size_t c = 0; c < state->unsampled.cases.count; c++)
        sample_add(&state->known.sample, &state->unsampled.cases.items[c].sites,
                   state->unsampled.cases.items[c].symptom);
    arena_free(&state->unsampled.arena);
    state->unsampled = (struct sample){0};
    state->is_known_lent = true;
    job->known = &state->known;
}

void avoid_bug(struct campaign *campaign, struct target_state *state, struct finding *finding)
{
    const struct known_bug *bug = state->known.bugs.items[state->avoided.count];
    APPEND(&campaign->arena, state->avoided,
           (struct avoided_bug){
               .finding = finding, .pattern = bug->study.pattern, .since = state->tally->seconds});
    state->known_version = state->known.version;
}

static void learn_from_known_bugs(struct campaign *campaign, struct job *job)
{
    struct target_state *state = job->state;
    state->is_known_lent = false;
    state->known_version = state->known.version;
    for (size_t b = 0; b < state->avoided.count; b++) {
        const struct known_bug *bug = state->known.bugs.items[b];
        struct avoided_bug *avoided = &state->avoided.items[b];
        if (bug->original && avoided->pattern.count > 0) {
            struct avoided_bug *original = &state->avoided.items[bug->original->index];
            catalog_note_duplicate(campaign->catalog, avoided->finding, original->finding);
            original->spoils_batches |= avoided->spoils_batches;
            *avoided = (struct avoided_bug){.finding = avoided->finding};
        } else if (!bug->original && (avoided->pattern.items != bug->study.pattern.items ||
                                      !*avoided->finding->pattern)) {
            avoided->pattern = bug->study.pattern;
            catalog_note_pattern(campaign->catalog, avoided->finding,
                                 pattern_write(&job->arena, &avoided->pattern), bug->study.needs);
        }
    }
}

static struct avoided_bug *avoided_of(struct target_state *state, const struct known_bug *bug)
{
    while (bug->original)
        bug = bug->original;
    return &state->avoided.items[bug->index];
}

static void announce(struct triage_job *triage, const struct finding *stored)
{
    const char *label = triage->job.subject->target->label;
    const char *title = finding_title(&triage->job.arena, stored);
    if (!stored->is_minimised) {
        if (!triage->failure->finding)
            console_say("%s: found: %s", label, title);
        return;
    }
    assert(triage->added);
    const struct finding *original = avoided_of(triage->job.state, triage->added)->finding;
    if (original == stored)
        console_say("%s: minimised to %" PRIu64 " instructions: %s", label, stored->instructions,
                    title);
    else
        console_say("%s: minimised to a duplicate of: %s", label,
                    finding_title(&triage->job.arena, original));
}

// The failure's hits, and its place in the queue, go to what it has become.
static void pass_on(struct campaign *campaign, struct triage_job *triage, struct finding *heir)
{
    struct target_state *state = triage->job.state;
    struct failure *failure = triage->failure;
    if (failure->finding && failure->finding->is_minimised)
        return;
    // What is left of a case after a repair can lead to the same bug again, which is no second hit.
    const struct known_bug *bug = triage->hit ? triage->hit : triage->added;
    const bool is_repeat = bug && failure->counted_for &&
                           avoided_of(state, bug) == avoided_of(state, failure->counted_for);
    failure->counted_for = bug ? bug : failure->counted_for;
    if (failure->finding && failure->finding != heir)
        catalog_retire(campaign->catalog, failure->finding, is_repeat ? NULL : heir);
    else if (!failure->finding && (!failure->is_counted || triage->stored))
        catalog_count_hits(campaign->catalog, heir, state->subject.target, 1);
    state->tally->failures += !failure->is_counted;
    failure->is_counted = campaign->has_accusation = true;
    failure->finding = heir->is_minimised ? NULL : heir;
}

void triage_job_finish(struct campaign *campaign, struct job *job, double now)
{
    struct triage_job *triage = (struct triage_job *)job;
    struct target_state *state = job->state;
    struct failure *failure = triage->failure;
    failure->seconds += job->seconds;
    struct finding *stored = triage->stored ? catalog_add(campaign->catalog, triage->stored) : NULL;
    if (triage->added)
        avoid_bug(campaign, state, stored ? stored : failure->finding);
    if (triage->known)
        learn_from_known_bugs(campaign, job);
    const struct known_bug *bug = triage->hit ? triage->hit : triage->added;
    struct avoided_bug *avoided = bug ? avoided_of(state, bug) : NULL;
    if (stored) {
        announce(triage, stored);
        APPEND(&campaign->arena, campaign->stored, stored);
        campaign->next_save = now;
    }
    if (stored || triage->hit)
        pass_on(campaign, triage, stored ? stored : avoided->finding);
    if (avoided) {
        avoided->spoils_batches |= failure->is_batch;
        avoided->seconds += triage->hit && !stored ? failure->seconds : 0;
        state->tally->known_seconds += triage->hit ? failure->seconds : 0;
        failure->seconds = 0;
    }
    const size_t place = place_of(state, failure);
    struct open_failure *open = &state->failures.items[place];
    open->is_busy = false;
    if (failure->unconfirmed && (stored || failure->stage == STAGE_DONE) && !triage->is_set_aside &&
        !campaign->has_failed) {
        unlink(failure->unconfirmed);
        failure->unconfirmed = NULL;
    }
    if (failure->stage == STAGE_DONE) {
        REMOVE_AT(state->failures, place);
        failure_free(failure);
        return;
    }
    open->symptom = signature_symptom(&failure->verdict.signatures.items[0]);
    open->is_confirmed = failure->finding != NULL;
    open->is_being_minimised = failure->stage != STAGE_WAITING;
}
