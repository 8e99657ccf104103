// Delta debugging over each pass's sites: try all at once, then halves, down to single sites. The
// passes repeat until a whole round changes nothing.
#include "corpus/minimizer.h"

#include "case/case_file.h"
#include "corpus/minimizer/draft.h"

static const struct pass {
    void (*edit)(struct draft *draft);
    bool is_one_by_one; // its sites are alternatives, or seldom go together
} passes[] = {
    // Whole parts of a module.
    {drop_kernels, false},
    {strip_debug_information, false},
    {run_one_item, false},
    {drop_functions, false},
    {empty_functions, false},
    {drop_unreachable_blocks, false},
    {straighten_functions, false},
    {open_loops, false},
    {cut_edges, false},
    {merge_blocks, false},
    {drop_calls, false},
    {inline_calls, false},
    // Instructions.
    {forward_stores, false},
    {drop_statements, false},
    {drop_instructions, false},
    {return_early, false},
    {skip_empty_blocks, false},
    {drop_parameters, false},
    {drop_results, false},
    {drop_optional_operands, false},
    // Types, and details.
    {drop_members, false},
    {unwrap_types, false},
    {drop_steps, false},
    {promote_variables, false},
    {fold_extracts, false},
    {bypass_instructions, false},
    {reuse_values, false},
    {replace_operands, false},
    {merge_chains, false},
    {simplify_constants, false},
    {null_constants, false},
    {drop_annotations, false},
    {trim_debug_instructions, false},
    {drop_zero_elements, false},
    {lower_elements, false},
    {unwrap_by_value, true},
    {shrink_work, true},
    {shrink_buffers, true},
    {simplify_contents, true},
    {retype_scalars, true},
    {merge_duplicates, true},
    {drop_capabilities, false},
    {lower_version, true},
};

struct minimizer {
    struct arena own, best_arena, candidate_arena;
    const struct test_case *best;
    struct candidate candidate;
    bool runs_reference;
    bool needs_verdict; // the reference judged the original, so it must judge every candidate
    LIST(uint64_t) tried;
    size_t proposals;

    size_t pass;
    size_t chunk; // 0 before a pass has begun
    size_t end;   // the sites below this are still to try at this chunk size
    bool round_has_progress;
};

struct minimizer *minimizer_new_unjudged(const struct test_case *failing)
{
    struct arena own = {0};
    struct minimizer *minimizer = NEW(&own, struct minimizer, 1);
    minimizer->own = own;
    minimizer->best = case_copy(&minimizer->best_arena, failing);
    APPEND(&minimizer->own, minimizer->tried, case_hash(failing));
    return minimizer;
}

struct minimizer *minimizer_new(const struct test_case *failing)
{
    struct minimizer *minimizer = minimizer_new_unjudged(failing);
    minimizer->runs_reference = true;
    minimizer->needs_verdict =
        reference_run(&minimizer->candidate_arena, failing).status == REFERENCE_FINISHED;
    return minimizer;
}

static size_t count_sites(const struct minimizer *minimizer)
{
    struct arena arena = {0};
    struct draft draft = draft_new(&arena, minimizer->best, 0, 0);
    passes[minimizer->pass].edit(&draft);
    arena_free(&arena);
    return draft.sites;
}

// False when a whole round has brought nothing.
static bool advance(struct minimizer *minimizer)
{
    while (minimizer->end == 0) {
        if (minimizer->chunk == 1) {
            minimizer->chunk = 0;
            minimizer->pass++;
        }
        if (minimizer->pass == COUNT_OF(passes)) {
            if (!minimizer->round_has_progress)
                return false;
            minimizer->round_has_progress = false;
            minimizer->pass = 0;
        }
        const size_t sites = count_sites(minimizer);
        const size_t chunk = passes[minimizer->pass].is_one_by_one ? 1
                             : minimizer->chunk                    ? (minimizer->chunk + 1) / 2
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
        struct draft draft = draft_new(arena, minimizer->best, minimizer->end, end);
        passes[minimizer->pass].edit(&draft);
        // An accepted edit can take earlier sites with it.
        if (draft.sites <= minimizer->end) {
            minimizer->end = draft.sites;
            continue;
        }
        const struct test_case *test = draft_finish(&draft);
        if (!test || !is_new(minimizer, test))
            continue;
        minimizer->candidate = (struct candidate){test, {.status = REFERENCE_UNSUPPORTED}};
        if (minimizer->runs_reference)
            minimizer->candidate.reference = reference_run(arena, test);
        const enum reference_status status = minimizer->candidate.reference.status;
        if (status == REFERENCE_FINISHED ||
            (status == REFERENCE_UNSUPPORTED && !minimizer->needs_verdict)) {
            minimizer->proposals++;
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
    minimizer->round_has_progress = true;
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
