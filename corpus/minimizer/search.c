#include "corpus/minimizer/search.h"

enum { WRONG_VALUE_BATCH = 12, REFUSALS_BEFORE_BATCH = 4 };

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

typedef bool question(struct probe *probe, const struct candidate *candidate);

static bool try_case(question *ask, struct probe *probe, const struct test_case *test)
{
    struct arena arena = {0};
    const bool fails = ask(probe, &(struct candidate){test, reference_run(&arena, test)});
    arena_free(&arena);
    return fails;
}

static bool fails_alone(struct probe *probe, const struct candidate *candidate)
{
    struct reply reply;
    probe_ask(probe, candidate, 1, &reply);
    return reply.answer == ANSWER_FAILS_ALIKE;
}

// Goes back to the last case that truly fails, if the best does not. Returns whether it did.
static bool go_back(struct search *search, struct probe *probe, question *fails)
{
    size_t good = 0;
    size_t bad = search->path.count;
    for (size_t next = bad - 1; next > good && !probe->was_cut_short; next = (good + bad) / 2)
        *(try_case(fails, probe, search->path.items[next]) ? &good : &bad) = next;
    if (probe->was_cut_short || bad == search->path.count)
        return false;
    search->path.count = bad;
    note_best(search);
    minimizer_restart(search->minimizer, search_best(search));
    return true;
}

// The search can be misled by a batch, by what a worker ran before, by a short time-out, or by
// another bug that comes and goes.
static void conclude(struct search *search, struct probe *probe)
{
    if (!go_back(search, probe, probe_verify)) {
        search->is_finished = !probe->was_cut_short;
        if (search->is_finished && search->has_batched_failures)
            probe->batching = BATCHING_IS_EXACT;
        return;
    }
    search->is_finished = probe->is_careful;
    probe->is_careful |= !search->has_batched_failures;
    probe->batching = BATCHING_OFF;
    search->has_batched_failures = false;
    // The original may only have seemed steady.
    if (probe->is_careful && !search->is_finished)
        search->is_finished =
            !try_case(probe_calibrate, probe, search->path.items[0]) && !probe->was_cut_short;
}

// Where one failure spoils a batch, it is only worth trying while most candidates pass.
static size_t batch_size(const struct search *search, struct probe *probe)
{
    const size_t wanted = probe_tells_apart(probe)                    ? WRONG_VALUE_BATCH
                          : search->refusals >= REFUSALS_BEFORE_BATCH ? search->refusals
                                                                      : 1;
    if (wanted == 1 || search->alone > 0 || !probe_can_batch(probe, &search->best))
        return 1;
    return MIN(wanted, MOST_BATCH_INSTRUCTIONS / search->best.test->module.code.count);
}

static void accept_smallest(struct search *search, const struct reply *replies, size_t count)
{
    bool fails[MOST_OFFERS];
    for (size_t i = 0; i < count; i++)
        fails[i] = replies[i].answer == ANSWER_FAILS_ALIKE;
    const size_t chosen = minimizer_choose(search->minimizer, fails, count);
    minimizer_focus(search->minimizer, replies[chosen].wrong);
    extend_path(search, minimizer_best(search->minimizer));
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
    if (probe->batching == BATCHING_OFF && search->has_batched_failures) {
        go_back(search, probe, fails_alone);
        search->has_batched_failures = probe->was_cut_short;
        return;
    }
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
        accept_smallest(search, replies + refused, answered - refused);
    }
}

bool search_step(struct search *search, struct probe *probe)
{
    probe->was_cut_short = false;
    if (search->is_finished)
        return false;
    if (minimizer_proposals(search->minimizer) == 0)
        minimizer_focus(search->minimizer, probe->wrong);
    minimizer_set_deadline(search->minimizer, probe->options.limits.deadline);
    const struct candidate *candidates = NULL;
    const size_t count = minimizer_offer(search->minimizer, batch_size(search, probe), &candidates);
    if (count > 0)
        try_candidates(search, probe, candidates, count);
    else if (minimizer_is_finished(search->minimizer))
        conclude(search, probe);
    else
        probe->was_cut_short = true;
    return !search->is_finished && !probe->was_cut_short;
}

void search_reopen(struct search *search)
{
    search->is_finished = false;
}

void search_free(struct search *search)
{
    arena_free(&search->best_arena);
    minimizer_free(search->minimizer);
    struct arena arena = search->arena;
    arena_free(&arena);
}
