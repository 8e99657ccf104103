#include "corpus/minimizer/search.h"

enum { WRONG_VALUE_BATCH = 12 };

struct search {
    struct arena arena;
    struct minimizer *minimizer;
    LIST(const struct test_case *) path; // the original, and each case that was accepted since
    struct arena best_arena;
    struct candidate best;     // the last of those
    size_t refusals;           // in a row
    size_t alone;              // candidates to ask one by one, since their batch gave no answers
    bool has_batched_failures; // a case on the path has failed only in a batch
    bool is_finished;
};

static void note_best(struct search *search)
{
    arena_free(&search->best_arena);
    const struct test_case *test = search->path.items[search->path.count - 1];
    search->best = (struct candidate){test, reference_run(&search->best_arena, test)};
}

static void extend_path(struct search *search, const struct test_case *test)
{
    const struct test_case *copy = case_copy(&search->arena, test);
    APPEND(&search->arena, search->path, copy);
    note_best(search);
}

struct search *search_new(const struct test_case *failing)
{
    struct arena arena = {0};
    struct search *search = NEW(&arena, struct search, 1);
    *search = (struct search){.arena = arena, .minimizer = minimizer_new(failing)};
    extend_path(search, failing);
    return search;
}

const struct test_case *search_best(const struct search *search)
{
    return search->best.test;
}

static bool verify(struct probe *probe, const struct test_case *test)
{
    struct arena arena = {0};
    const bool fails = probe_verify(probe, &(struct candidate){test, reference_run(&arena, test)});
    arena_free(&arena);
    return fails;
}

// The search can be misled by a batch, by what a worker ran before, by a short time-out, or by
// another bug that comes and goes. Then it goes on from the last case that truly fails.
static void check_path(struct search *search, struct probe *probe)
{
    size_t good = 0;
    size_t bad = search->path.count;
    for (size_t next = bad - 1; next > good; next = (good + bad) / 2) {
        const bool fails = verify(probe, search->path.items[next]);
        if (probe->was_cut_short)
            return;
        *(fails ? &good : &bad) = next;
    }
    const bool was_misled = bad < search->path.count;
    search->path.count = bad;
    search->is_finished = !was_misled || probe->is_careful;
    if (was_misled) {
        probe->is_careful = !search->has_batched_failures;
        probe->batching = BATCHING_OFF;
        search->has_batched_failures = false;
        note_best(search);
        minimizer_restart(search->minimizer, search_best(search));
    } else if (search->has_batched_failures && probe->batching != BATCHING_OFF) {
        probe->batching = BATCHING_IS_EXACT;
    }
}

// Where one failure spoils a batch, it is only worth trying while most candidates pass.
static size_t batch_size(const struct search *search, struct probe *probe)
{
    if (search->alone > 0 || !probe_can_batch(probe, &search->best))
        return 1;
    return probe_tells_apart(probe) ? WRONG_VALUE_BATCH : MAX(search->refusals, 1);
}

static void accept_smallest(struct search *search, const struct candidate *candidates,
                            const struct reply *replies, size_t count)
{
    size_t chosen = 0;
    for (size_t i = 1; i < count; i++)
        if (replies[i].answer == ANSWER_FAILS_ALIKE &&
            candidates[i].test->module.code.count < candidates[chosen].test->module.code.count)
            chosen = i;
    extend_path(search, candidates[chosen].test);
    minimizer_choose(search->minimizer, chosen);
    search->refusals = search->alone = 0;
}

static void refuse_avoided(const struct probe *probe, const struct candidate *candidates,
                           struct reply *replies, size_t count)
{
    struct arena arena = {0};
    for (size_t i = 0; i < count && probe->avoided.count > 0; i++) {
        const struct sites sites = case_sites(&arena, candidates[i].test);
        if (pattern_matches(&probe->avoided, &sites))
            replies[i].answer = ANSWER_FAILS_OTHERWISE;
    }
    arena_free(&arena);
}

static void try_candidates(struct search *search, struct probe *probe,
                           const struct candidate *candidates, size_t count)
{
    struct reply replies[MOST_OFFERS];
    const size_t builds = probe->builds;
    size_t answered =
        count > 1 ? probe_screen(probe, &search->best, candidates, count, replies) : 0;
    if (answered == 0) {
        search->alone = probe->builds > builds ? count : search->alone;
        search->alone -= search->alone > 0;
        probe_ask(probe, candidates, 1, replies);
        answered = !probe->was_cut_short;
    }
    refuse_avoided(probe, candidates, replies, answered);
    size_t refused = 0;
    while (refused < answered && replies[refused].answer != ANSWER_FAILS_ALIKE)
        refused++;
    search->refusals += refused;
    minimizer_refuse(search->minimizer, refused);
    if (refused < answered) {
        search->has_batched_failures |= answered > 1;
        accept_smallest(search, candidates, replies + refused, answered - refused);
    }
}

bool search_step(struct search *search, struct probe *probe)
{
    probe->was_cut_short = false;
    if (search->is_finished)
        return false;
    minimizer_set_deadline(search->minimizer, probe->options.limits.deadline);
    const struct candidate *candidates = NULL;
    const size_t count = minimizer_offer(search->minimizer, batch_size(search, probe), &candidates);
    if (count > 0)
        try_candidates(search, probe, candidates, count);
    else if (minimizer_is_finished(search->minimizer))
        check_path(search, probe);
    else
        probe->was_cut_short = true;
    return !search->is_finished && !probe->was_cut_short;
}

void search_free(struct search *search)
{
    arena_free(&search->best_arena);
    minimizer_free(search->minimizer);
    struct arena arena = search->arena;
    arena_free(&arena);
}
