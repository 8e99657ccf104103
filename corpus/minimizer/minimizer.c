// Delta debugging over each pass's sites: try all at once, then halves, down to single sites. The
// passes repeat until a whole round changes nothing.
#include "corpus/minimizer/minimizer.h"

#include "case/file/case_file.h"
#include "corpus/minimizer/cursor.h"
#include "support/clock.h"
#include "support/stop.h"

#include <math.h>

// Candidates that use up the reference's steps, before loops are spared again.
enum { MOST_ENDLESS = 2 };

struct offer {
    struct arena arena;
    uint64_t hash;
    const struct pass *pass;
    struct cursor before, after;
};

struct minimizer {
    struct arena own, best_arena;
    const struct test_case *best;
    const uint8_t **values; // of its run, if a pass can use them
    const struct pass_list *passes;
    struct rules rules;
    struct focus focus;
    LIST(uint64_t) tried;
    size_t proposals, endless;
    double deadline;

    struct cursor at;
    bool is_at_end;
    struct offer offers[MOST_OFFERS];
    struct candidate candidates[MOST_OFFERS];
    size_t offered;
};

static const struct pass *current_pass(const struct minimizer *minimizer)
{
    return &minimizer->passes->items[minimizer->at.pass];
}

static bool is_shortcut(const struct minimizer *minimizer)
{
    return minimizer->passes != &all_passes;
}

static void withdraw_offers(struct minimizer *minimizer)
{
    while (minimizer->offered > 0)
        arena_free(&minimizer->offers[--minimizer->offered].arena);
    minimizer->is_at_end = false;
}

// Takes over the arena, which holds `test`.
static void set_best(struct minimizer *minimizer, struct arena *arena, const struct test_case *test,
                     uint64_t hash)
{
    arena_free(&minimizer->best_arena);
    minimizer->best_arena = *arena;
    *arena = (struct arena){0};
    minimizer->best = test;
    minimizer->values = minimizer->rules.runs_reference && !is_shortcut(minimizer)
                            ? reference_values(&minimizer->best_arena, test)
                            : NULL;
    // After an edit the wrong value can be another, or elsewhere.
    minimizer->focus = (struct focus){0};
    minimizer->rules.allowed |= case_features(test);
    APPEND(&minimizer->own, minimizer->tried, hash);
    withdraw_offers(minimizer);
}

void minimizer_restart(struct minimizer *minimizer, const struct test_case *failing)
{
    struct arena arena = {0};
    const struct test_case *copy = case_copy(&arena, failing);
    minimizer->tried.count = 0;
    set_best(minimizer, &arena, copy, case_hash(copy));
    minimizer->at = cursor_new(copy->module.code.count);
}

static struct minimizer *create(const struct test_case *failing, const struct pass_list *passes,
                                struct rules rules)
{
    struct arena own = {0};
    struct minimizer *minimizer = NEW(&own, struct minimizer, 1);
    *minimizer =
        (struct minimizer){.own = own, .passes = passes, .rules = rules, .deadline = INFINITY};
    minimizer_restart(minimizer, failing);
    return minimizer;
}

struct minimizer *minimizer_new(const struct test_case *failing)
{
    return create(failing, &all_passes, rules_new(failing, true));
}

struct minimizer *minimizer_new_unjudged(const struct test_case *failing)
{
    return create(failing, &all_passes, rules_new(failing, false));
}

static struct draft edit(const struct minimizer *minimizer, struct arena *arena, size_t first_site,
                         size_t end_site)
{
    struct draft draft = draft_new(arena, minimizer->best, first_site, end_site);
    if (minimizer->at.is_thorough && minimizer->endless < MOST_ENDLESS)
        draft.steers_loop = NEW(arena, bool, draft.module.code.count);
    draft.values = minimizer->values;
    draft.slice = minimizer->focus.slice;
    current_pass(minimizer)->edit(&draft);
    return draft;
}

static size_t count_sites(const struct minimizer *minimizer)
{
    const struct pass *pass = current_pass(minimizer);
    const unsigned holding = (minimizer->rules.computes ? IF_IT_COMPUTES : 0) |
                             (minimizer->rules.needs_output ? IF_WRONG_VALUE : UNLESS_WRONG_VALUE) |
                             (minimizer->focus.kernel ? IF_FOCUSED : 0);
    if (!cursor_is_due(&minimizer->at, pass, minimizer->best->module.code.count, holding))
        return 0;
    if (pass->manner == SHORTCUT)
        return 1;
    struct arena arena = {0};
    const size_t sites = edit(minimizer, &arena, 0, 0).sites;
    arena_free(&arena);
    return sites;
}

// False when a whole round has brought nothing. A shortcut has one round.
static bool advance(struct minimizer *minimizer)
{
    struct cursor *at = &minimizer->at;
    const size_t size = minimizer->best->module.code.count;
    if (!is_shortcut(minimizer))
        cursor_lose_patience(at, size);
    while (at->end == 0) {
        if (at->chunk == 1) {
            at->chunk = at->refusals = 0;
            at->pass++;
        }
        if (at->pass == minimizer->passes->count &&
            (is_shortcut(minimizer) || !cursor_start_round(at, size)))
            return false;
        const size_t sites = count_sites(minimizer);
        const size_t chunk = current_pass(minimizer)->manner != BY_HALVES ? 1
                             : at->chunk                                  ? (at->chunk + 1) / 2
                                                                          : sites;
        at->chunk = MAX(MIN(chunk, sites), 1);
        at->end = sites;
    }
    return true;
}

static const struct test_case *take_shortcut(const struct minimizer *minimizer, struct arena *arena)
{
    const struct pass *pass = current_pass(minimizer);
    struct minimizer *inner = create(minimizer->best, pass->shortcut, minimizer->rules);
    inner->deadline = minimizer->deadline;
    for (const struct candidate *next = NULL; (next = minimizer_propose(inner));)
        if (!(pass->when & IF_FOCUSED) ||
            focus_is_kept(&minimizer->focus, next->test, &next->reference))
            minimizer_accept(inner);
    const struct test_case *result = case_copy(arena, inner->best);
    minimizer_free(inner);
    return result;
}

// From the last site to the first, so that an accepted edit does not renumber those to come. NULL
// if the result is not legal.
static const struct test_case *make_next_edit(struct minimizer *minimizer, struct arena *arena)
{
    struct cursor *at = &minimizer->at;
    const size_t end = at->end;
    at->end -= MIN(at->chunk, end);
    if (current_pass(minimizer)->manner == SHORTCUT)
        return take_shortcut(minimizer, arena);
    struct draft draft = edit(minimizer, arena, at->end, end);
    if (draft.sites > at->end)
        return draft_finish(&draft);
    // An accepted edit can take earlier sites with it.
    at->end = draft.sites;
    return NULL;
}

static bool is_new(const struct minimizer *minimizer, uint64_t hash)
{
    for (size_t i = 0; i < minimizer->offered; i++)
        if (minimizer->offers[i].hash == hash)
            return false;
    for (size_t i = 0; i < minimizer->tried.count; i++)
        if (minimizer->tried.items[i] == hash)
            return false;
    return true;
}

static void offer_next_edit(struct minimizer *minimizer)
{
    struct offer offer = {.pass = current_pass(minimizer), .before = minimizer->at};
    const struct test_case *test = make_next_edit(minimizer, &offer.arena);
    struct candidate candidate = {.test = test};
    offer.hash = test ? case_hash(test) : 0;
    const bool is_untried = test && is_new(minimizer, offer.hash);
    struct rules rules = minimizer->rules;
    const bool adds_inputs = offer.pass->when & ADDS_INPUTS;
    rules.allowed = adds_inputs ? ALL_FEATURES : rules.allowed;
    const bool is_admitted =
        is_untried &&
        !(adds_inputs && test->module.code.count > minimizer->best->module.code.count) &&
        rules_admit(&rules, &offer.arena, &candidate);
    minimizer->endless +=
        candidate.reference.status == REFERENCE_UNSUPPORTED && candidate.reference.may_be_launch;
    if (!is_admitted) {
        if (is_untried)
            APPEND(&minimizer->own, minimizer->tried, offer.hash);
        arena_free(&offer.arena);
        return;
    }
    minimizer->at.refusals += offer.pass->manner != AFRESH; // unless it is accepted
    offer.after = minimizer->at;
    minimizer->proposals++;
    minimizer->candidates[minimizer->offered] = candidate;
    minimizer->offers[minimizer->offered++] = offer;
}

// A cut to the one wrong value is mostly accepted, so all that followed it would be wasted.
static bool awaits_answer(const struct minimizer *minimizer)
{
    const struct pass *pass = minimizer->offers[0].pass;
    return minimizer->offered > 0 && pass->manner == SHORTCUT && (pass->when & IF_FOCUSED);
}

size_t minimizer_offer(struct minimizer *minimizer, size_t most,
                       const struct candidate **candidates)
{
    while (minimizer->offered < MIN(most, MOST_OFFERS) && !minimizer->is_at_end &&
           !awaits_answer(minimizer) && !stop_requested() && clock_now() < minimizer->deadline) {
        minimizer->is_at_end = !advance(minimizer);
        if (!minimizer->is_at_end)
            offer_next_edit(minimizer);
    }
    *candidates = minimizer->candidates;
    return MIN(minimizer->offered, most);
}

void minimizer_refuse(struct minimizer *minimizer, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        APPEND(&minimizer->own, minimizer->tried, minimizer->offers[i].hash);
        arena_free(&minimizer->offers[i].arena);
    }
    minimizer->offered -= count;
    for (size_t i = 0; i < minimizer->offered; i++) {
        minimizer->offers[i] = minimizer->offers[count + i];
        minimizer->candidates[i] = minimizer->candidates[count + i];
    }
}

size_t minimizer_choose(struct minimizer *minimizer, const bool *fails, size_t count)
{
    const struct candidate *candidates = minimizer->candidates;
    size_t chosen = 0;
    // An edit that is meant for when no other will do does not jump the queue.
    for (size_t i = 1; i < count; i++)
        if (fails[i] && !(minimizer->offers[i].pass->when & IF_STUCK) &&
            candidates[i].test->module.code.count < candidates[chosen].test->module.code.count)
            chosen = i;
    struct offer *offer = &minimizer->offers[chosen];
    minimizer->at = chosen == 0 ? offer->after : minimizer->offers[0].before;
    minimizer->at.refusals = 0;
    if (offer->pass->manner == AFRESH) {
        minimizer->at = offer->after;
        minimizer->at.chunk = minimizer->at.end = 0;
    }
    if (!(offer->pass->when & IS_FINAL))
        cursor_note_inconclusive(&minimizer->at);
    set_best(minimizer, &offer->arena, candidates[chosen].test, offer->hash);
    return chosen;
}

const struct candidate *minimizer_propose(struct minimizer *minimizer)
{
    const struct candidate *candidate = NULL;
    minimizer_refuse(minimizer, minimizer->offered);
    return minimizer_offer(minimizer, 1, &candidate) ? candidate : NULL;
}

void minimizer_accept(struct minimizer *minimizer)
{
    minimizer_choose(minimizer, &(bool){true}, 1);
}

void minimizer_focus(struct minimizer *minimizer, struct wrong_value wrong)
{
    minimizer->focus = focus_new(&minimizer->best_arena, minimizer->best, wrong);
    minimizer->rules.needs_output |= minimizer->focus.is_written;
    if (minimizer->values)
        focus_prefer_values(&minimizer->focus, minimizer->values);
}

void minimizer_set_deadline(struct minimizer *minimizer, double deadline)
{
    minimizer->deadline = deadline;
}

bool minimizer_is_finished(const struct minimizer *minimizer)
{
    return minimizer->is_at_end && minimizer->offered == 0;
}

const struct test_case *minimizer_best(const struct minimizer *minimizer)
{
    return minimizer->best;
}

size_t minimizer_proposals(const struct minimizer *minimizer)
{
    return minimizer->proposals;
}

void minimizer_free(struct minimizer *minimizer)
{
    arena_free(&minimizer->best_arena);
    withdraw_offers(minimizer);
    struct arena own = minimizer->own;
    arena_free(&own);
}
