// Generated barriers, atomics and group functions hold whatever sub-groups a driver forms.
#include "case/batch/batch.h"
#include "case/collectives.h"
#include "oracle/comparison.h"
#include "tests/unit/fixture.h"

static bool synchronises(SpvOp op)
{
    return involves_group(op) || is_atomic(op) || op == SpvOpMemoryBarrier;
}

static const struct test_case *case_with(SpvOp op, uint64_t seed, feature_set features)
{
    const struct aim aim = {
        .subjects = ONLY_COMPUTATION,
        .with = {.features = features, .operations = {(uint16_t)op}, .count = 1}};
    const struct test_case *test = generated(seed, mask_aimed(mask_default(), &aim));
    const struct tags found = tags_found(&aim.with, test, false);
    REQUIRE(found.count == 1, "no case has opcode %d", op);
    return test;
}

// The work-items of a full work-group take their places in reverse.
static struct reference follow_size(const struct test_case *test, size_t size)
{
    struct sub_groups *choices = NEW(&scratch, struct sub_groups, test->launch.steps.count);
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *run = &test->launch.steps.items[s];
        const size_t items = step_group_items(run);
        uint32_t *places = NEW(&scratch, uint32_t, items);
        for (size_t i = 0; i < items; i++)
            places[i] = (uint32_t)(items - 1 - i);
        struct sub_groups *by_shape = NEW(&scratch, struct sub_groups, GROUP_SHAPES);
        for (size_t shape = 0; shape < GROUP_SHAPES; shape++)
            by_shape[shape] = (struct sub_groups){.size = size, .places = shape ? NULL : places};
        choices[s].by_shape = by_shape;
    }
    return reference_follow(&scratch, test, (struct device_ways){.choices = choices});
}

TEST(every_instruction_is_generated_defined_and_compared)
{
    struct comparison all = {0};
    size_t cases = 0;
    size_t batched = 0;
    for (SpvOp op = 0; op <= SpvOpGroupNonUniformLogicalXor; op++) {
        if (!synchronises(op))
            continue;
        const struct test_case *test = case_with(op, cases++, 0);
        batched += case_can_batch(test);
        const struct reference reference = follow_size(test, 4U << cases % 4);
        REQUIRE(reference.status == REFERENCE_FINISHED, "%s: %s",
                notes_find(&test->notes, "origin"), reference.reason);
        const struct comparison own = comparison_by_reference(&reference);
        all.compared += own.compared;
        all.not_compared += own.not_compared;
        arena_free(&scratch);
    }
    assert_in_range(100 * all.not_compared / all.compared, 0, 4);
    assert_in_range(100 * batched / cases, 60, 100);
}

TEST(every_instruction_is_defined_in_partial_work_groups_behind_an_offset)
{
    const feature_set both =
        FEATURE_BIT(FEATURE_PARTIAL_GROUP) | FEATURE_BIT(FEATURE_GLOBAL_OFFSET);
    size_t cases = 0;
    size_t with_language = 0;
    for (SpvOp op = 0; op <= SpvOpGroupNonUniformLogicalXor; op++) {
        if (!synchronises(op))
            continue;
        const struct test_case *test = case_with(op, op, both);
        const char *origin = notes_find(&test->notes, "origin");
        REQUIRE(has_all_features(case_features(test), both), "%s lacks one", origin);
        const struct reference reference = follow_size(test, 4U << op % 4);
        REQUIRE(reference.status == REFERENCE_FINISHED, "%s: %s", origin, reference.reason);
        cases++;
        with_language += count_opcode(test, SpvOpSource);
        arena_free(&scratch);
    }
    assert_in_range(100 * with_language / cases, 55, 95);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(every_instruction_is_generated_defined_and_compared),
        RUN(every_instruction_is_defined_in_partial_work_groups_behind_an_offset)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
