// A driver chooses how work-items form sub-groups, so the verdict has to follow it. A kernel that
// stores its ids tells the choice. For any other kernel the usual choices are tried, which can
// clear a driver but never accuse it.
#include "oracle/verdict.h"

#include "oracle/printf/text_check.h"

enum { NOT_STORED = -1, MOST_SIZES_TRIED = 128 };

// Of a work-group of that shape, in one dimension; 0 if the run has no such work-group.
static size_t group_side(const struct step *run, size_t shape, size_t d)
{
    const size_t global = d < run->dimensions ? run->global[d] : 1;
    const size_t local = d < run->dimensions ? MAX(run->local[d], 1) : 1;
    return shape >> d & 1U ? global % local : global < local ? 0 : local;
}

static size_t group_items(const struct step *run, size_t shape)
{
    return group_side(run, shape, 0) * group_side(run, shape, 1) * group_side(run, shape, 2);
}

// By linear local id; NULL unless every work-item has stored it. The choice is the same in every
// work-group of a shape, so the first word will do: the others are compared like any value.
static const int64_t *read_ids(struct arena *arena, const struct reference *reference,
                               const struct execution *execution, size_t step, size_t shape,
                               size_t items, SpvBuiltIn built_in)
{
    int64_t *ids = NEW(arena, int64_t, items);
    for (size_t i = 0; i < items; i++)
        ids[i] = NOT_STORED;
    size_t found = 0;
    for (size_t i = 0; i < reference->stored_ids.count; i++) {
        const struct stored_id *word = &reference->stored_ids.items[i];
        if (word->step != step || word->shape != shape || word->built_in != built_in ||
            word->is_overwritten || ids[word->item] != NOT_STORED)
            continue;
        const struct readback *buffer = execution_buffer(execution, step, word->argument);
        ids[word->item] =
            (int64_t)load_little_endian(buffer->bytes.data + word->offset, sizeof(uint32_t));
        found++;
    }
    return found == items ? ids : NULL;
}

// OpenCL API, "Mapping Work-items Onto an ND-range": all sub-groups have one size, but the last may
// be smaller. An illegal choice gives consecutive sub-groups, which cannot match what was stored.
static bool make_choice(struct arena *arena, const int64_t *groups, const int64_t *lanes,
                        size_t items, struct sub_groups *choice)
{
    size_t size = 0;
    for (size_t i = 0; i < items; i++)
        size += groups[i] == 0;
    *choice = (struct sub_groups){.size = size ? size : items};
    uint32_t *places = NEW(arena, uint32_t, items);
    bool *is_taken = NEW(arena, bool, items);
    for (size_t i = 0; i < items; i++) {
        const uint64_t place = (uint64_t)groups[i] * size + (uint64_t)lanes[i];
        if ((uint64_t)lanes[i] >= size || place >= items || is_taken[place])
            return false;
        is_taken[place] = true;
        places[i] = (uint32_t)place;
    }
    choice->places = places;
    return true;
}

// By step; NULL unless every run that depends on the choice has stored it.
static const struct sub_groups *stored_choices(struct arena *arena, const struct test_case *test,
                                               const struct reference *reference,
                                               const struct execution *execution, bool *is_legal)
{
    struct sub_groups *choices = NEW(arena, struct sub_groups, test->launch.steps.count);
    for (size_t r = 0; r < reference->sub_group_runs.count; r++) {
        const size_t step = reference->sub_group_runs.items[r];
        struct sub_groups *by_shape = NEW(arena, struct sub_groups, GROUP_SHAPES);
        choices[step].by_shape = by_shape;
        for (size_t shape = 0; shape < GROUP_SHAPES; shape++) {
            const size_t items = group_items(&test->launch.steps.items[step], shape);
            by_shape[shape].size = items;
            if (items <= 1)
                continue;
            const int64_t *groups =
                read_ids(arena, reference, execution, step, shape, items, SpvBuiltInSubgroupId);
            const int64_t *lanes = read_ids(arena, reference, execution, step, shape, items,
                                            SpvBuiltInSubgroupLocalInvocationId);
            if (!groups || !lanes)
                return NULL;
            *is_legal &= make_choice(arena, groups, lanes, items, &by_shape[shape]);
        }
    }
    return choices;
}

static const struct reference *follow(struct arena *arena, const struct test_case *test,
                                      const struct reference *plain,
                                      const struct sub_groups *choices)
{
    const struct reference reference = reference_follow(
        arena, test, (struct device_ways){.choices = choices, .is_embedded = plain->is_embedded});
    return reference.status == REFERENCE_FINISHED ? arena_copy(arena, &reference, sizeof reference)
                                                  : NULL;
}

// Consecutive sub-groups of one size; with 0, a row of the work-group each.
static const struct reference *follow_size(struct arena *arena, const struct test_case *test,
                                           const struct reference *plain, size_t size)
{
    struct sub_groups *choices = NEW(arena, struct sub_groups, test->launch.steps.count);
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *run = &test->launch.steps.items[s];
        struct sub_groups *by_shape = NEW(arena, struct sub_groups, GROUP_SHAPES);
        for (size_t shape = 0; shape < GROUP_SHAPES; shape++)
            by_shape[shape].size = size ? size : group_side(run, shape, 0);
        choices[s].by_shape = by_shape;
    }
    return follow(arena, test, plain, choices);
}

static size_t largest_group(const struct test_case *test)
{
    size_t most = 1;
    for (size_t s = 0; s < test->launch.steps.count; s++)
        most = MAX(most, step_group_items(&test->launch.steps.items[s]));
    return most;
}

static struct verdict judge_following(struct arena *arena, const struct test_case *test,
                                      const struct reference *followed, struct execution execution)
{
    struct verdict verdict = judge_by(arena, test, followed, execution);
    verdict.followed = followed;
    return verdict;
}

static void name_mismatches(struct arena *arena, struct verdict *verdict, const char *reason)
{
    for (size_t i = 0; i < verdict->mismatches.count; i++)
        verdict->mismatches.items[i].signature = mismatch_signature(reason);
    verdict->signatures.count = 0;
    APPEND(arena, verdict->signatures, mismatch_signature(reason));
}

static void excuse(struct arena *arena, struct verdict *verdict, const char *why)
{
    verdict->class = CLASS_DIVERGENCE;
    APPEND(arena, verdict->caveats, (struct caveat){CLASS_DIVERGENCE, why});
}

// `plain` is the verdict on the values that no choice changes, which have passed.
static struct verdict try_usual_choices(struct arena *arena, const struct test_case *test,
                                        const struct reference *reference, struct verdict plain)
{
    size_t best = 0;
    size_t fewest = SIZE_MAX;
    for (size_t size = 0; size < 2 * largest_group(test) && fewest > 0; size = MAX(2 * size, 1)) {
        struct arena scratch = {0};
        const struct reference *followed = follow_size(&scratch, test, reference, size);
        const size_t wrong =
            followed ? count_wrong_values(followed, &plain.execution) +
                           text_is_wrong(check_text(&scratch, test, followed, &plain.execution))
                     : SIZE_MAX;
        arena_free(&scratch);
        best = wrong < fewest ? size : best;
        fewest = MIN(fewest, wrong);
    }
    if (fewest == SIZE_MAX)
        return plain;
    struct verdict verdict =
        judge_following(arena, test, follow_size(arena, test, reference, best), plain.execution);
    if (fewest > 0) {
        name_mismatches(arena, &verdict, "values that no usual sub-groups explain");
        excuse(arena, &verdict,
               "the kernel does not store its sub-group ids, so the driver may have chosen others");
    }
    return verdict;
}

static bool is_defined_for_all_sizes(const struct test_case *test,
                                     const struct reference *reference)
{
    bool is_defined = true;
    for (size_t size = 1; size <= MIN(largest_group(test), MOST_SIZES_TRIED) && is_defined;
         size++) {
        struct arena scratch = {0};
        is_defined = follow_size(&scratch, test, reference, size) != NULL;
        arena_free(&scratch);
    }
    return is_defined;
}

struct verdict judge_sub_groups(struct arena *arena, const struct test_case *test,
                                const struct reference *reference, struct execution execution)
{
    static const char undefined[] = "the case is not defined for every choice of sub-groups";
    struct verdict plain = judge_by(arena, test, reference, execution);
    if (reference->sub_group_runs.count == 0 || reference->status == REFERENCE_UNDEFINED ||
        execution.builds_only || phase_builds(execution.phase))
        return plain;
    const bool has_outputs = execution_has_values(&execution);
    bool is_legal = true;
    const struct sub_groups *choices =
        has_outputs && reference->status == REFERENCE_FINISHED
            ? stored_choices(arena, test, reference, &execution, &is_legal)
            : NULL;
    const struct reference *followed = choices ? follow(arena, test, reference, choices) : NULL;
    if (followed) {
        struct verdict verdict = judge_following(arena, test, followed, execution);
        if (!is_legal && plain.outcome == OUTCOME_PASS)
            name_mismatches(arena, &verdict, "illegal division into sub-groups");
        return is_legal || plain.outcome == OUTCOME_PASS ? verdict : plain;
    }
    if (!choices && has_outputs && plain.outcome == OUTCOME_PASS)
        return try_usual_choices(arena, test, reference, plain);
    if (verdict_accuses(&plain) && (choices || (reference->may_overrun_sub_group &&
                                                !is_defined_for_all_sizes(test, reference))))
        excuse(arena, &plain, undefined);
    return plain;
}

bool verdict_accepts_sub_groups(const struct verdict *verdict)
{
    const struct reference *reference = verdict->followed;
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        for (size_t i = 0; i < reference->stored_ids.count; i++) {
            const struct stored_id *id = &reference->stored_ids.items[i];
            if (id->step != buffer->step || id->argument != buffer->argument || id->is_overwritten)
                continue;
            const uint8_t *seen =
                execution_buffer(&verdict->execution, id->step, id->argument)->bytes.data;
            if (memcmp(seen + id->offset, buffer->bytes + id->offset, sizeof(uint32_t)) != 0)
                return false;
        }
    }
    return true;
}
