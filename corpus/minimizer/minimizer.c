// Delta debugging over each pass's sites: try all at once, then halves, down to single sites. The
// passes repeat until a whole round changes nothing.
#include "corpus/minimizer/minimizer.h"

#include "case/edit/draft.h"
#include "case/features.h"
#include "case/file/case_file.h"
#include "case/legality/latitude.h"
#include "support/clock.h"
#include "support/stop.h"

#include <math.h>

enum manner {
    BY_HALVES,
    ONE_BY_ONE,     // its sites are alternatives, or seldom go together
    IF_IT_COMPUTES, // by halves; a case that only moves data needs every move, so is spared
    LAST_RESORT,    // one by one, in a thorough search
};

enum {
    SMALL_MODULE = 40, // instructions
    // While a large module shrinks fast, a pass yields after this many refusals in a row. What it
    // leaves is cheaper to search when the other passes have had their turn.
    PATIENCE = 8,
    // Some edits only simplify. They must not go on for ever.
    MOST_ROUNDS_WITHOUT_SHRINKING = 8,
    MOST_ENDLESS = 2, // candidates that use up the reference's steps, before loops are spared again
};

static const struct pass {
    void (*edit)(struct draft *draft);
    enum manner manner;
} passes[] = {
    // Whole parts of a module.
    {drop_kernels, BY_HALVES},
    {merge_programs, ONE_BY_ONE},
    {simplify_calls, BY_HALVES},
    {shrink_refused_sizes, BY_HALVES},
    {strip_debug_information, BY_HALVES},
    {run_one_item, BY_HALVES},
    {drop_functions, BY_HALVES},
    {drop_promises, IF_IT_COMPUTES},
    {empty_functions, BY_HALVES},
    {drop_unreachable_blocks, BY_HALVES},
    {straighten_functions, BY_HALVES},
    {open_loops, BY_HALVES},
    {cut_edges, BY_HALVES},
    {merge_blocks, BY_HALVES},
    {drop_calls, BY_HALVES},
    {inline_calls, BY_HALVES},
    // Instructions.
    {forward_stores, IF_IT_COMPUTES},
    {drop_statements, BY_HALVES},
    {drop_instructions, IF_IT_COMPUTES},
    {return_early, BY_HALVES},
    {skip_empty_blocks, BY_HALVES},
    {drop_parameters, BY_HALVES},
    {drop_results, BY_HALVES},
    {drop_optional_operands, BY_HALVES},
    // Types, and details.
    {drop_members, BY_HALVES},
    {unwrap_types, BY_HALVES},
    {drop_steps, BY_HALVES},
    {promote_variables, BY_HALVES},
    {fold_extracts, BY_HALVES},
    {bypass_instructions, BY_HALVES},
    {reuse_values, IF_IT_COMPUTES},
    {replace_operands, IF_IT_COMPUTES},
    {try_other_numbers, LAST_RESORT},
    {merge_chains, IF_IT_COMPUTES},
    {simplify_constants, BY_HALVES},
    {null_constants, IF_IT_COMPUTES},
    {defer_spec_operations, BY_HALVES},
    {drop_annotations, BY_HALVES},
    {trim_debug_instructions, BY_HALVES},
    {drop_zero_elements, IF_IT_COMPUTES},
    {lower_elements, BY_HALVES},
    {unwrap_by_value, ONE_BY_ONE},
    {shrink_work, ONE_BY_ONE},
    {shrink_buffers, ONE_BY_ONE},
    {simplify_contents, ONE_BY_ONE},
    {retype_scalars, ONE_BY_ONE},
    {merge_duplicates, ONE_BY_ONE},
    {drop_capabilities, BY_HALVES},
    {lower_version, ONE_BY_ONE},
};

// Where the search stands. Several candidates are offered on the guess that each will be refused,
// so it goes back when one is accepted.
struct cursor {
    size_t pass;
    size_t chunk;    // 0 before a pass has begun
    size_t end;      // the sites below this are still to try at this chunk size
    size_t refusals; // in a row, in this pass
    size_t passes;   // the later ones have nothing new to try, unless this round changes the case

    bool is_thorough; // the cheap ways have left a large module, so nothing is spared
    bool is_hasty;
    bool round_is_inconclusive; // it accepted a candidate, or left some untried
    size_t last_inconclusive;   // the pass that did
    size_t round_start_size, least_size, rounds_without_shrinking;
};

struct offer {
    struct arena arena;
    uint64_t hash;
    struct cursor before, after;
};

struct minimizer {
    struct arena own, best_arena;
    const struct test_case *best;
    bool runs_reference;
    bool needs_verdict; // the reference judged the original, so it must judge every candidate
    bool may_overflow;  // since the original does
    bool computes;      // the original does more than move data
    feature_set allowed;
    uint32_t latitudes; // of the original; another would excuse the driver
    LIST(uint64_t) tried;
    size_t proposals, endless;
    double deadline;
    bool is_finished;

    struct cursor at;
    struct offer offers[MOST_OFFERS];
    struct candidate candidates[MOST_OFFERS];
    size_t offered;
};

static bool only_moves_data(SpvOp op)
{
    static const SpvOp moves[] = {SpvOpFunction,
                                  SpvOpFunctionParameter,
                                  SpvOpFunctionEnd,
                                  SpvOpLabel,
                                  SpvOpReturn,
                                  SpvOpVariable,
                                  SpvOpLoad,
                                  SpvOpStore,
                                  SpvOpAccessChain,
                                  SpvOpInBoundsAccessChain,
                                  SpvOpPtrAccessChain,
                                  SpvOpInBoundsPtrAccessChain,
                                  SpvOpCompositeExtract,
                                  SpvOpBitcast,
                                  SpvOpUConvert,
                                  SpvOpSConvert,
                                  SpvOpSelect};
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (op == moves[i])
            return true;
    return false;
}

static bool computes(const struct module *module)
{
    bool in_functions = false;
    for (size_t i = 0; i < module->code.count; i++) {
        in_functions |= module->code.items[i].op == SpvOpFunction;
        if ((in_functions && !only_moves_data(module->code.items[i].op)) ||
            module->code.items[i].op == SpvOpSpecConstantOp)
            return true;
    }
    return false;
}

static void withdraw_offers(struct minimizer *minimizer)
{
    while (minimizer->offered > 0)
        arena_free(&minimizer->offers[--minimizer->offered].arena);
    minimizer->is_finished = false;
}

void minimizer_restart(struct minimizer *minimizer, const struct test_case *failing)
{
    struct arena arena = {0};
    minimizer->best = case_copy(&arena, failing);
    arena_free(&minimizer->best_arena);
    minimizer->best_arena = arena;
    withdraw_offers(minimizer);
    minimizer->tried.count = 0;
    APPEND(&minimizer->own, minimizer->tried, case_hash(minimizer->best));
    const size_t size = minimizer->best->module.code.count;
    minimizer->at = (struct cursor){
        .passes = COUNT_OF(passes), .is_hasty = true, .round_start_size = size, .least_size = size};
}

struct minimizer *minimizer_new_unjudged(const struct test_case *failing)
{
    struct arena own = {0};
    struct minimizer *minimizer = NEW(&own, struct minimizer, 1);
    minimizer->own = own;
    minimizer->computes = computes(&failing->module);
    minimizer->allowed = ALL_FEATURES;
    minimizer->latitudes = case_latitudes(failing);
    minimizer->deadline = INFINITY;
    minimizer_restart(minimizer, failing);
    return minimizer;
}

struct minimizer *minimizer_new(const struct test_case *failing)
{
    struct minimizer *minimizer = minimizer_new_unjudged(failing);
    minimizer->runs_reference = true;
    // A feature that the original lacks could bring in another bug. Code that computes cannot do
    // without stand-ins.
    minimizer->allowed = case_features(failing);
    if (minimizer->computes)
        minimizer->allowed |=
            FEATURE_BIT(FEATURE_NULL) | FEATURE_BIT(FEATURE_UNDEF) | FEATURE_BIT(FEATURE_VARIABLE);
    static const enum feature plain_forms[][2] = {{FEATURE_SPEC_SHUFFLE, FEATURE_SHUFFLE},
                                                  {FEATURE_SPEC_SELECT, FEATURE_SELECT},
                                                  {FEATURE_SPEC_INSERT, FEATURE_INSERT}};
    for (size_t i = 0; i < COUNT_OF(plain_forms); i++)
        if (HAS_FEATURE(minimizer->allowed, plain_forms[i][0]))
            minimizer->allowed |= FEATURE_BIT(plain_forms[i][1]);
    struct arena arena = {0};
    const struct reference reference = reference_run(&arena, failing);
    minimizer->needs_verdict = reference.status == REFERENCE_FINISHED;
    minimizer->may_overflow = reference.has_overflow;
    arena_free(&arena);
    return minimizer;
}

static struct draft edit(const struct minimizer *minimizer, struct arena *arena, size_t first_site,
                         size_t end_site)
{
    struct draft draft = draft_new(arena, minimizer->best, first_site, end_site);
    if (minimizer->at.is_thorough && minimizer->endless < MOST_ENDLESS)
        draft.steers_loop = NEW(arena, bool, draft.module.code.count);
    passes[minimizer->at.pass].edit(&draft);
    return draft;
}

static size_t count_sites(const struct minimizer *minimizer)
{
    const enum manner manner = passes[minimizer->at.pass].manner;
    if (!minimizer->at.is_thorough &&
        (manner == LAST_RESORT || (manner == IF_IT_COMPUTES && !minimizer->computes)))
        return 0;
    struct arena arena = {0};
    const size_t sites = edit(minimizer, &arena, 0, 0).sites;
    arena_free(&arena);
    return sites;
}

static void note_inconclusive(struct cursor *at)
{
    at->round_is_inconclusive = true;
    at->last_inconclusive = at->pass;
    at->passes = COUNT_OF(passes);
}

static bool start_round(struct cursor *at, size_t size)
{
    at->passes = at->last_inconclusive + 1;
    if (!at->round_is_inconclusive ||
        at->rounds_without_shrinking >= MOST_ROUNDS_WITHOUT_SHRINKING) {
        if (at->is_thorough || size <= SMALL_MODULE)
            return false;
        at->is_thorough = true;
        at->passes = COUNT_OF(passes);
    } else if (size < at->least_size) {
        at->is_thorough &= size > SMALL_MODULE;
    }
    at->rounds_without_shrinking = size < at->least_size ? 0 : at->rounds_without_shrinking + 1;
    at->least_size = MIN(at->least_size, size);
    at->is_hasty = size < at->round_start_size - at->round_start_size / 4;
    at->round_start_size = size;
    at->round_is_inconclusive = false;
    at->pass = 0;
    return true;
}

// False when a whole round has brought nothing.
static bool advance(struct minimizer *minimizer)
{
    struct cursor *at = &minimizer->at;
    const size_t size = minimizer->best->module.code.count;
    if (at->is_hasty && at->refusals >= PATIENCE && size > SMALL_MODULE) {
        note_inconclusive(at);
        at->end = 0;
        at->chunk = 1;
    }
    while (at->end == 0) {
        if (at->chunk == 1) {
            at->chunk = at->refusals = 0;
            at->pass++;
        }
        if (at->pass >= at->passes && !start_round(at, size))
            return false;
        const size_t sites = count_sites(minimizer);
        const enum manner manner = passes[at->pass].manner;
        const size_t chunk = manner == ONE_BY_ONE || manner == LAST_RESORT ? 1
                             : at->chunk                                   ? (at->chunk + 1) / 2
                                                                           : sites;
        at->chunk = MAX(MIN(chunk, sites), 1);
        at->end = sites;
    }
    return true;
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

// Whether a failure of it would be as good as the original's. Runs the reference.
static bool is_admissible(struct minimizer *minimizer, struct arena *arena,
                          struct candidate *candidate)
{
    if (!has_all_features(minimizer->allowed, case_features(candidate->test)) ||
        (case_latitudes(candidate->test) & ~minimizer->latitudes))
        return false;
    candidate->reference = minimizer->runs_reference
                               ? reference_run(arena, candidate->test)
                               : (struct reference){.status = REFERENCE_UNSUPPORTED};
    const enum reference_status status = candidate->reference.status;
    minimizer->endless += status == REFERENCE_UNSUPPORTED && candidate->reference.may_be_launch;
    return (!candidate->reference.has_overflow || minimizer->may_overflow) &&
           (status == REFERENCE_FINISHED ||
            (status == REFERENCE_UNSUPPORTED && !minimizer->needs_verdict));
}

// From the last site to the first, so that an accepted edit does not renumber those to come.
static void offer_next_edit(struct minimizer *minimizer)
{
    struct cursor *at = &minimizer->at;
    struct offer offer = {.before = *at};
    const size_t end = at->end;
    at->end -= MIN(at->chunk, end);
    struct draft draft = edit(minimizer, &offer.arena, at->end, end);
    // An accepted edit can take earlier sites with it.
    struct candidate candidate = {.test = draft.sites > at->end ? draft_finish(&draft) : NULL};
    at->end = MIN(at->end, draft.sites);
    offer.hash = candidate.test ? case_hash(candidate.test) : 0;
    if (candidate.test && is_new(minimizer, offer.hash)) {
        if (is_admissible(minimizer, &offer.arena, &candidate)) {
            at->refusals++; // unless it is accepted
            offer.after = *at;
            minimizer->proposals++;
            minimizer->candidates[minimizer->offered] = candidate;
            minimizer->offers[minimizer->offered++] = offer;
            return;
        }
        APPEND(&minimizer->own, minimizer->tried, offer.hash);
    }
    arena_free(&offer.arena);
}

size_t minimizer_offer(struct minimizer *minimizer, size_t most,
                       const struct candidate **candidates)
{
    while (minimizer->offered < MIN(most, MOST_OFFERS) && !minimizer->is_finished &&
           !stop_requested() && clock_now() < minimizer->deadline) {
        minimizer->is_finished = !advance(minimizer);
        if (!minimizer->is_finished)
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

void minimizer_choose(struct minimizer *minimizer, size_t chosen)
{
    struct offer *offer = &minimizer->offers[chosen];
    arena_free(&minimizer->best_arena);
    minimizer->best_arena = offer->arena;
    offer->arena = (struct arena){0};
    minimizer->best = minimizer->candidates[chosen].test;
    APPEND(&minimizer->own, minimizer->tried, offer->hash);
    minimizer->at = chosen == 0 ? offer->after : minimizer->offers[0].before;
    minimizer->at.refusals = 0;
    note_inconclusive(&minimizer->at);
    withdraw_offers(minimizer);
}

const struct candidate *minimizer_propose(struct minimizer *minimizer)
{
    const struct candidate *candidate = NULL;
    minimizer_refuse(minimizer, minimizer->offered);
    return minimizer_offer(minimizer, 1, &candidate) ? candidate : NULL;
}

void minimizer_accept(struct minimizer *minimizer)
{
    minimizer_choose(minimizer, 0);
}

void minimizer_set_deadline(struct minimizer *minimizer, double deadline)
{
    minimizer->deadline = deadline;
}

bool minimizer_is_finished(const struct minimizer *minimizer)
{
    return minimizer->is_finished && minimizer->offered == 0;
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
