#include "cli/input/launch_search.h"

#include "case/legality/legality.h"
#include "case/svm.h"
#include "generators/derive.h"
#include "oracle/comparison.h"

// The case with only this of its runs.
static struct test_case with_only(struct arena *arena, const struct test_case *test, size_t index,
                                  struct step run)
{
    struct test_case single = *test;
    single.launch = (struct launch){0};
    for (size_t s = 0; s < index; s++)
        if (test->launch.steps.items[s].kind != STEP_RUN)
            APPEND(arena, single.launch.steps, test->launch.steps.items[s]);
    APPEND(arena, single.launch.steps, run);
    single.launch = launch_copy(arena, &single.launch);
    launch_settle_kept(arena, &single.launch);
    return single;
}

// How much a launch tells about a module, from least to most.
enum rank {
    RANK_NONE,
    RANK_MISFIT,    // it overruns a buffer, or never ends
    RANK_RISKY,     // it stops, perhaps only because of the first recipe's large values
    RANK_IDLE,      // it finishes without a result
    RANK_UNDEFINED, // even with harmless values
    RANK_UNJUDGED,
    RANK_VAGUE, // it finishes, but drivers may differ on all its results
    RANK_FINISHED,
};

static enum rank rank_results(const struct reference *reference)
{
    enum rank rank = RANK_IDLE;
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        for (size_t i = 0; buffer->is_buffer && i < buffer->size; i++) {
            if (buffer->tags[i] == TAG_UNDEFINED || buffer->tags[i] == buffer->first_tag + i)
                continue;
            // What depends on sub-groups becomes known with the driver's choice.
            if (tag_is_predicted(buffer->tags[i]) || reference->sub_group_runs.count > 0)
                return RANK_FINISHED;
            rank = RANK_VAGUE;
        }
    }
    return rank;
}

static enum rank rank_recipe(const struct reference *reference, size_t recipe)
{
    if (reference->status == REFERENCE_FINISHED)
        return rank_results(reference);
    if (reference->may_be_launch)
        return RANK_MISFIT;
    if (recipe == 0)
        return RANK_RISKY;
    return reference->status == REFERENCE_UNDEFINED ? RANK_UNDEFINED : RANK_UNJUDGED;
}

static size_t given_bytes(const struct test_case *test, const struct step *run)
{
    size_t bytes = 0;
    for (size_t a = 0; a < run->arguments.count; a++)
        if (run->arguments.items[a].kind == ARGUMENT_BUFFER)
            bytes += argument_size(&run->arguments.items[a], case_argument_type(test, run, a));
    return bytes;
}

// Puts the best variation in the place of the run at `index`, if any has a result to compare. One
// with few results has mostly switched the kernel off, so the search then goes on for a while.
static bool search_variations(struct arena *arena, struct test_case *test, size_t index,
                              const struct launch *given)
{
    // Steps, not time, so that every machine finds the same launch.
    enum { STEPS_OF_ONE = 500 * 1000, STEPS_OF_ALL = 20 * 1000 * 1000 };
    enum { MOST_VARIATIONS = 96, MORE_FOR_BETTER = 16, ENOUGH_VALUES = 8 };
    size_t best = 0;
    size_t steps = 0;
    size_t end = MOST_VARIATIONS;
    for (size_t v = 0; v < end && steps < STEPS_OF_ALL && best < ENOUGH_VALUES; v++) {
        struct arena scratch = {0};
        struct launch varied;
        struct reference reference;
        // Large buffers cost more than most runs do.
        bool is_large = false;
        do {
            varied = launch_copy(&scratch, given);
            derive_variation(&scratch, test, v, is_large, varied.steps.items);
            const struct test_case single = with_only(&scratch, test, index, varied.steps.items[0]);
            struct error error;
            reference = check_launch(&single, &error)
                            ? reference_run_edited(&scratch, &single, STEPS_OF_ONE)
                            : (struct reference){.status = REFERENCE_UNSUPPORTED};
            // A huge buffer costs as much as a long run.
            steps += reference.steps + given_bytes(test, given->steps.items);
            is_large =
                !is_large && reference.status == REFERENCE_UNDEFINED && reference.may_be_launch;
        } while (is_large);
        const size_t values = rank_recipe(&reference, 0) == RANK_FINISHED
                                  ? MAX(comparison_by_reference(&reference).compared, 1)
                                  : 0;
        if (values > best) {
            end = best ? end : v + 1 + MORE_FOR_BETTER;
            best = values;
            test->launch.steps.items[index] = launch_copy(arena, &varied).steps.items[0];
        }
        arena_free(&scratch);
    }
    return best > 0;
}

static bool derives_all_svm(const struct step *given)
{
    bool is_derived = step_has_svm(given);
    for (size_t a = 0; a < given->arguments.count; a++) {
        const struct argument *argument = &given->arguments.items[a];
        if (argument->is_svm || tree_points_to(&argument->value, 1, SIZE_MAX))
            is_derived &= argument->kind == ARGUMENT_DERIVED;
    }
    return is_derived;
}

static void make_null(struct tree *value)
{
    value->target = 0;
    for (size_t i = 0; i < value->children.count; i++)
        make_null(&value->children.items[i]);
}

// A kernel that does as much with null pointers does not use them. It then runs on any device.
static void drop_needless_svm(struct arena *arena, struct test_case *test, size_t index)
{
    struct step *run = &test->launch.steps.items[index];
    struct arena scratch = {0};
    struct test_case single = with_only(&scratch, test, index, *run);
    const struct reference with = reference_run(&scratch, &single);
    struct step *plain = &single.launch.steps.items[single.launch.steps.count - 1];
    for (size_t a = 0; a < plain->arguments.count; a++)
        make_null(&plain->arguments.items[a].value);
    step_drop_unused_svm(plain);
    const struct reference without = reference_run(&scratch, &single);
    if (without.status == REFERENCE_FINISHED && without.steps == with.steps)
        *run = launch_copy(arena, &single.launch).steps.items[single.launch.steps.count - 1];
    arena_free(&scratch);
}

bool search_launch(struct arena *arena, struct test_case *test, size_t index,
                   struct reference *stop, struct error *error)
{
    struct launch given = {0};
    APPEND(arena, given.steps, test->launch.steps.items[index]);
    enum rank best_rank = RANK_NONE;
    for (size_t recipe = 0; recipe < DERIVATION_RECIPES; recipe++) {
        struct step run = launch_copy(arena, &given).steps.items[0];
        derive_run(arena, test, recipe, &run);
        // One work-item would hide a race, not show that there is none.
        if (best_rank != RANK_NONE && stop->is_between_work_items && step_work_items(&run) == 1)
            break;
        struct arena scratch = {0};
        const struct test_case single = with_only(&scratch, test, index, run);
        if (!check_launch(&single, error)) {
            arena_free(&scratch);
            return best_rank != RANK_NONE;
        }
        const struct reference reference = reference_run(&scratch, &single);
        const enum rank rank = rank_recipe(&reference, recipe);
        if (rank > best_rank) {
            best_rank = rank;
            test->launch.steps.items[index] = run;
            *stop = (struct reference){.status = reference.status,
                                       .reason = arena_strdup(arena, reference.reason),
                                       .may_be_launch = reference.may_be_launch,
                                       .is_between_work_items = reference.is_between_work_items};
        }
        arena_free(&scratch);
        if (rank >= RANK_UNJUDGED)
            break;
        // Each such run costs seconds, and only the last recipe has fewer steps.
        if (recipe > 0 && reference.status == REFERENCE_UNSUPPORTED && reference.may_be_launch)
            recipe = MAX(recipe, DERIVATION_RECIPES - 2);
    }
    if (best_rank != RANK_FINISHED && run_needs_deriving(given.steps.items) &&
        search_variations(arena, test, index, &given))
        *stop = (struct reference){.reason = stop->reason,
                                   .is_between_work_items = stop->is_between_work_items};
    if (stop->status == REFERENCE_FINISHED && !given.steps.items->object &&
        derives_all_svm(given.steps.items))
        drop_needless_svm(arena, test, index);
    return true;
}
