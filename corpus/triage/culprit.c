#include "corpus/triage/culprit.h"

#include "case/collectives.h"
#include "case/edit/excerpt.h"
#include "corpus/triage/probe.h"
#include "oracle/computed_values.h"

enum { MOST_SIGNATURES = 3, MOST_SUSPECTS = 96, MOST_PROOFS = 3 };

struct experiment {
    struct arena arena;
    const struct trial *trial;
    struct target *target;
    const struct trace *trace;
    struct excerpts excerpts;
    LIST(struct candidate) candidates; // parallel to those
    struct reply *replies;             // likewise
    bool has_gaps;                     // some instruction cannot be tried
};

static bool make_candidate(struct experiment *experiment, const struct excerpt *excerpt,
                           struct candidate *candidate)
{
    candidate->test =
        excerpt_case(&experiment->arena, experiment->trial->test, experiment->trace, excerpt);
    if (candidate->test)
        candidate->reference = reference_run(&experiment->arena, candidate->test);
    return candidate->test && candidate->reference.status == REFERENCE_FINISHED &&
           !candidate->reference.has_overflow;
}

static void list_suspects(struct experiment *experiment, const struct slice *slice)
{
    const struct excerpts all = excerpts_of(&experiment->arena, experiment->trial->test, slice);
    for (size_t e = 0; e < all.count; e++) {
        const SpvOp op =
            experiment->trace->events.items[all.items[e].events.items[0]].instruction->op;
        struct candidate candidate;
        // The operands of one work-item do not explain the result of a collective.
        if (e >= MOST_SUSPECTS || is_collective(op) ||
            !make_candidate(experiment, &all.items[e], &candidate)) {
            experiment->has_gaps = true;
            continue;
        }
        APPEND(&experiment->arena, experiment->excerpts, all.items[e]);
        APPEND(&experiment->arena, experiment->candidates, candidate);
    }
}

static void ask_all(struct experiment *experiment)
{
    struct probe probe = {.target = experiment->target,
                          .options = experiment->trial->options,
                          .signature = mismatch_signature(""),
                          .batching = BATCHING_IS_EXACT};
    probe.options.own_worker = NULL;
    experiment->replies = NEW(&experiment->arena, struct reply, experiment->candidates.count);
    probe_ask(&probe, experiment->candidates.items, experiment->candidates.count,
              experiment->replies);
}

// The execution that a wrong byte of an excerpt's output belongs to.
static uint32_t event_of(const struct experiment *experiment, size_t suspect, size_t offset)
{
    const struct reference *reference = &experiment->candidates.items[suspect].reference;
    const size_t size = reference->arguments.items[reference->arguments.count - 1].type->size;
    const struct words *events = &experiment->excerpts.items[suspect].events;
    return events->items[offset / size % events->count];
}

static struct verdict run(struct experiment *experiment, const struct candidate *candidate,
                          bool is_fresh)
{
    struct trial trial = {&experiment->arena, candidate->test, &candidate->reference,
                          experiment->trial->options};
    trial.options.own_worker = NULL;
    trial.options.cases = 1;
    return is_fresh ? trial_afresh(&trial, experiment->target)
                    : trial_once(&trial, experiment->target);
}

// The first wrong value, if it is a result.
static const struct mismatch *wrong_result(const struct candidate *candidate,
                                           const struct verdict *verdict)
{
    const struct reference *reference = &candidate->reference;
    const struct mismatch *first = verdict->mismatches.items;
    return verdict_accuses(verdict) && first && first->leaf.type &&
                   first->buffer->argument + 1 == reference->arguments.count
               ? first
               : NULL;
}

static const char *prove(struct experiment *experiment, size_t suspect)
{
    const struct candidate *alone = &experiment->candidates.items[suspect];
    struct excerpt copying = experiment->excerpts.items[suspect];
    copying.is_control = true;
    struct candidate control;
    if (!make_candidate(experiment, &copying, &control))
        return NULL;
    const struct mismatch *wrong = NULL;
    for (int round = 0; round < 2; round++) {
        const struct verdict verdict = run(experiment, alone, round == 1);
        const struct mismatch *again = wrong_result(alone, &verdict);
        if (!again || (wrong && again->leaf.offset != wrong->leaf.offset) ||
            run(experiment, &control, false).outcome != OUTCOME_PASS)
            return NULL;
        wrong = again;
    }
    const struct test_case *test = experiment->trial->test;
    const uint32_t event = event_of(experiment, suspect, wrong->leaf.offset);
    const struct type *result =
        test->types[experiment->trace->events.items[event].instruction->type];
    const struct type *part = result->kind == TYPE_STRUCT ? result->members[0] : result;
    const size_t offset = wrong->leaf.offset % wrong->buffer->type->size;
    const size_t lane = (result == part ? offset : offset % part->size) / wrong->leaf.type->size;
    struct text text = text_new(experiment->trial->arena);
    event_describe(&text, test, experiment->trace, event, lane);
    text_add(&text, " gave ");
    // A bool is stored as 0 or 1, so any other number is not the instruction's doing.
    if (type_lane(part)->kind == TYPE_BOOL && wrong->seen > 1)
        return NULL;
    number_describe(&text, type_lane(part), wrong->seen);
    if (result != part)
        text_add(&text, " in member %zu", offset / part->size);
    const struct float_range *range = leaf_range(wrong->buffer, wrong->leaf);
    text_add(&text, range ? ", which is too far from " : ", not ");
    number_describe(&text, type_lane(part), wrong->expected);
    return text.data;
}

// The suspect whose wrong execution came first, which is then taken off the list; or SIZE_MAX.
static size_t take_earliest(struct experiment *experiment)
{
    size_t first = SIZE_MAX;
    uint32_t earliest = UINT32_MAX;
    for (size_t s = 0; s < experiment->candidates.count; s++) {
        const struct reply *reply = &experiment->replies[s];
        if (reply->answer == ANSWER_FAILS_ALIKE &&
            event_of(experiment, s, reply->wrong.offset) < earliest) {
            earliest = event_of(experiment, s, reply->wrong.offset);
            first = s;
        }
    }
    if (first != SIZE_MAX)
        experiment->replies[first].answer = ANSWER_UNKNOWN;
    return first;
}

static void examine(struct experiment *experiment, struct mismatch *mismatch)
{
    const struct test_case *test = experiment->trial->test;
    experiment->trace = reference_trace(&experiment->arena, test, mismatch->buffer->step);
    if (!experiment->trace)
        return;
    const struct slice slice =
        slice_of(&experiment->arena, test, experiment->trace, mismatch->buffer->argument,
                 mismatch->leaf.offset, BY_ADDRESSES_TOO);
    if (slice_computations(&experiment->arena, test, &slice).count == 0)
        return;
    list_suspects(experiment, &slice);
    ask_all(experiment);
    mismatch->is_right_alone = !experiment->has_gaps && experiment->candidates.count > 0;
    for (size_t s = 0; s < experiment->candidates.count; s++)
        mismatch->is_right_alone &= experiment->replies[s].answer == ANSWER_PASSES;
    for (int tries = 0; tries < MOST_PROOFS && !mismatch->culprit; tries++) {
        const size_t suspect = take_earliest(experiment);
        mismatch->culprit = suspect != SIZE_MAX ? prove(experiment, suspect) : NULL;
    }
}

void find_culprits(const struct trial *trial, struct target *target, struct verdict *verdict)
{
    for (size_t s = 0; s < MIN(verdict->signatures.count, MOST_SIGNATURES); s++) {
        for (size_t m = 0; m < verdict->mismatches.count; m++) {
            struct mismatch *mismatch = &verdict->mismatches.items[m];
            if (!mismatch->leaf.type ||
                !signature_covers(&verdict->signatures.items[s], &mismatch->signature))
                continue;
            struct experiment experiment = {.trial = trial, .target = target};
            examine(&experiment, mismatch);
            arena_free(&experiment.arena);
            break;
        }
    }
}
