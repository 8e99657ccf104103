// Decides which inputs are kept. A batch has one set of edges for all its cases. Mostly none is new
// and that is the end of it; otherwise its halves are built, down to the cases that reach them.
#include "case/batch/batch.h"
#include "fuzzers/guided/guide.h"

// Wants the lock held.
static bool keep(struct guide *guide, const struct draw *draw, struct feedback feedback,
                 bool has_new_pair, struct error *error)
{
    const struct bytes choices = {draw->choices, draw->size};
    if (draw->kind != DRAW_KEPT) {
        if (!inputs_keep(guide->folder, choices, error))
            return false;
        guide->kept++;
        guide->kept_mutants += draw->kind == DRAW_MUTANT;
        guide->kept_for_edges += !has_new_pair;
    }
    return mutator_teach(&guide->mutator, choices, feedback, error);
}

static void credit_case(struct guide *guide, const struct subject *subject, uint64_t seed,
                        struct feedback feedback)
{
    pthread_mutex_lock(&guide->lock);
    const struct draw *draw = guide_recall(guide, subject, seed);
    if (draw && !guide->has_failed) {
        const bool has_new_pair = coverage_add_features(&guide->coverage, feedback.features);
        const bool has_new_edge = coverage_add_edges(&guide->coverage, feedback.edges);
        struct error error;
        bool is_well = true;
        if (has_new_pair || has_new_edge) {
            is_well = keep(guide, draw, feedback, has_new_pair, &error);
        } else if (guide->only_shrinks) {
            is_well = inputs_remove(draw->path, &error);
            guide->removed += is_well;
        }
        if (!is_well)
            guide_fail(guide, &error);
    }
    pthread_mutex_unlock(&guide->lock);
}

static bool has_new_edges(struct guide *guide, struct bytes edges)
{
    pthread_mutex_lock(&guide->lock);
    const bool has_some = coverage_lacks_edges(&guide->coverage, edges);
    pthread_mutex_unlock(&guide->lock);
    return has_some;
}

// False if the cases do not run to their end this time.
static bool measure(struct arena *arena, struct guide *guide, const struct subject *subject,
                    struct passed_cases *part)
{
    struct run_options options = subject->options;
    options.cases = part->count;
    const struct batch batch =
        batch_merge(arena, part->cases, part->count, subject->mask.parameter_bytes);
    const struct execution execution = target_run(arena, subject->target, batch.merged, options);
    part->edges = execution.edges;
    part->are_edges_shared = part->count > 1;
    pthread_mutex_lock(&guide->lock);
    guide->extra_builds++;
    pthread_mutex_unlock(&guide->lock);
    return execution.outcome == OUTCOME_PASS;
}

bool guide_learn(struct guide *guide, const struct subject *subject, struct passed_cases passed)
{
    if (!passed.are_edges_shared || !has_new_edges(guide, passed.edges)) {
        for (size_t c = 0; c < passed.count; c++)
            credit_case(guide, subject, passed.seeds[c],
                        (struct feedback){case_features(passed.cases[c]), passed.are_edges_shared
                                                                              ? (struct bytes){0}
                                                                              : passed.edges});
        return false;
    }
    const size_t half = (passed.count + 1) / 2;
    bool is_complete = true;
    for (size_t first = 0; first < passed.count; first += half) {
        struct arena arena = {0};
        struct passed_cases part = {passed.seeds + first, passed.cases + first,
                                    MIN(half, passed.count - first), passed.edges, true};
        if (!has_new_edges(guide, passed.edges) || measure(&arena, guide, subject, &part))
            guide_learn(guide, subject, part);
        else
            is_complete = false;
        arena_free(&arena);
    }
    // What no case reaches alone must not be looked for again.
    pthread_mutex_lock(&guide->lock);
    if (is_complete)
        coverage_add_edges(&guide->coverage, passed.edges);
    pthread_mutex_unlock(&guide->lock);
    return true;
}
