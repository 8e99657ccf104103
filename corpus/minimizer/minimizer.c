// Delta debugging over each pass's sites: try all at once, then halves, down to single sites. The
// passes repeat until a whole round changes nothing.
#include "corpus/minimizer/minimizer.h"

#include "case/edit/draft.h"
#include "case/features.h"
#include "case/file/case_file.h"
#include "case/legality/latitude.h"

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

struct minimizer {
    struct arena own, best_arena, candidate_arena;
    const struct test_case *best;
    struct candidate candidate;
    bool runs_reference;
    bool needs_verdict; // the reference judged the original, so it must judge every candidate
    bool may_overflow;  // since the original does
    feature_set allowed;
    uint32_t latitudes; // of the original; another would excuse the driver
    LIST(uint64_t) tried;
    size_t proposals, endless;

    size_t pass;
    size_t chunk;    // 0 before a pass has begun
    size_t end;      // the sites below this are still to try at this chunk size
    size_t refusals; // in a row, in this pass

    bool computes;    // the original does more than move data
    bool is_thorough; // the cheap ways have left a large module, so nothing is spared
    bool is_hasty;
    bool round_is_inconclusive; // it accepted a candidate, or left some untried
    size_t round_start_size, least_size, rounds_without_shrinking;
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

struct minimizer *minimizer_new_unjudged(const struct test_case *failing)
{
    struct arena own = {0};
    struct minimizer *minimizer = NEW(&own, struct minimizer, 1);
    minimizer->own = own;
    minimizer->best = case_copy(&minimizer->best_arena, failing);
    APPEND(&minimizer->own, minimizer->tried, case_hash(failing));
    minimizer->computes = computes(&failing->module);
    minimizer->allowed = ALL_FEATURES;
    minimizer->latitudes = case_latitudes(failing);
    minimizer->is_hasty = true;
    minimizer->round_start_size = minimizer->least_size = failing->module.code.count;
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
    const struct reference reference = reference_run(&minimizer->candidate_arena, failing);
    minimizer->needs_verdict = reference.status == REFERENCE_FINISHED;
    minimizer->may_overflow = reference.has_overflow;
    return minimizer;
}

static struct draft edit(const struct minimizer *minimizer, struct arena *arena, size_t first_site,
                         size_t end_site)
{
    struct draft draft = draft_new(arena, minimizer->best, first_site, end_site);
    if (minimizer->is_thorough && minimizer->endless < MOST_ENDLESS)
        draft.steers_loop = NEW(arena, bool, draft.module.code.count);
    passes[minimizer->pass].edit(&draft);
    return draft;
}

static size_t count_sites(const struct minimizer *minimizer)
{
    const enum manner manner = passes[minimizer->pass].manner;
    if (!minimizer->is_thorough &&
        (manner == LAST_RESORT || (manner == IF_IT_COMPUTES && !minimizer->computes)))
        return 0;
    struct arena arena = {0};
    const size_t sites = edit(minimizer, &arena, 0, 0).sites;
    arena_free(&arena);
    return sites;
}

static bool start_round(struct minimizer *minimizer)
{
    const size_t size = minimizer->best->module.code.count;
    if (!minimizer->round_is_inconclusive ||
        minimizer->rounds_without_shrinking >= MOST_ROUNDS_WITHOUT_SHRINKING) {
        if (minimizer->is_thorough || size <= SMALL_MODULE)
            return false;
        minimizer->is_thorough = true;
    } else if (size < minimizer->least_size) {
        minimizer->is_thorough &= size > SMALL_MODULE;
    }
    minimizer->rounds_without_shrinking =
        size < minimizer->least_size ? 0 : minimizer->rounds_without_shrinking + 1;
    minimizer->least_size = MIN(minimizer->least_size, size);
    minimizer->is_hasty = size < minimizer->round_start_size - minimizer->round_start_size / 4;
    minimizer->round_start_size = size;
    minimizer->round_is_inconclusive = false;
    minimizer->pass = 0;
    return true;
}

// False when a whole round has brought nothing.
static bool advance(struct minimizer *minimizer)
{
    if (minimizer->is_hasty && minimizer->refusals >= PATIENCE &&
        minimizer->best->module.code.count > SMALL_MODULE) {
        minimizer->round_is_inconclusive = true;
        minimizer->end = 0;
        minimizer->chunk = 1;
    }
    while (minimizer->end == 0) {
        if (minimizer->chunk == 1) {
            minimizer->chunk = minimizer->refusals = 0;
            minimizer->pass++;
        }
        if (minimizer->pass == COUNT_OF(passes) && !start_round(minimizer))
            return false;
        const size_t sites = count_sites(minimizer);
        const enum manner manner = passes[minimizer->pass].manner;
        const size_t chunk = manner == ONE_BY_ONE || manner == LAST_RESORT ? 1
                             : minimizer->chunk ? (minimizer->chunk + 1) / 2
                                                : sites;
        minimizer->chunk = MAX(MIN(chunk, sites), 1);
        minimizer->end = sites;
    }
    return true;
}

static bool is_new(struct minimizer *minimizer, const struct test_case *test)
{
    const uint64_t hash = case_hash(test);
    for (size_t i = 0; i < minimizer->tried.count; i++)
        if (minimizer->tried.items[i] == hash)
            return false;
    APPEND(&minimizer->own, minimizer->tried, hash);
    return true;
}

const struct candidate *minimizer_propose(struct minimizer *minimizer)
{
    struct arena *arena = &minimizer->candidate_arena;
    // From the last site to the first, so that an accepted edit does not renumber those to come.
    while (advance(minimizer)) {
        arena_free(arena);
        const size_t end = minimizer->end;
        minimizer->end -= MIN(minimizer->chunk, end);
        struct draft draft = edit(minimizer, arena, minimizer->end, end);
        // An accepted edit can take earlier sites with it.
        if (draft.sites <= minimizer->end) {
            minimizer->end = draft.sites;
            continue;
        }
        const struct test_case *test = draft_finish(&draft);
        if (!test || !is_new(minimizer, test) ||
            !has_all_features(minimizer->allowed, case_features(test)) ||
            (case_latitudes(test) & ~minimizer->latitudes))
            continue;
        minimizer->candidate = (struct candidate){test, {.status = REFERENCE_UNSUPPORTED}};
        if (minimizer->runs_reference)
            minimizer->candidate.reference = reference_run(arena, test);
        const enum reference_status status = minimizer->candidate.reference.status;
        minimizer->endless +=
            status == REFERENCE_UNSUPPORTED && minimizer->candidate.reference.may_be_launch;
        if (minimizer->candidate.reference.has_overflow && !minimizer->may_overflow)
            continue;
        if (status == REFERENCE_FINISHED ||
            (status == REFERENCE_UNSUPPORTED && !minimizer->needs_verdict)) {
            minimizer->proposals++;
            minimizer->refusals++; // unless minimizer_accept() follows
            return &minimizer->candidate;
        }
    }
    return NULL;
}

void minimizer_accept(struct minimizer *minimizer)
{
    arena_free(&minimizer->best_arena);
    minimizer->best_arena = minimizer->candidate_arena;
    minimizer->candidate_arena = (struct arena){0};
    minimizer->best = minimizer->candidate.test;
    minimizer->round_is_inconclusive = true;
    minimizer->refusals = 0;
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
    arena_free(&minimizer->candidate_arena);
    struct arena own = minimizer->own;
    arena_free(&own);
}
