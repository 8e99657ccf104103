// Generated barriers, atomics and group functions hold whatever sub-groups a driver forms.
#include "case/batch/batch.h"
#include "case/collectives.h"
#include "oracle/comparison.h"
#include "tests/unit/fixture.h"

static bool synchronises(SpvOp op)
{
    return involves_group(op) || is_atomic(op) || op == SpvOpMemoryBarrier;
}

static const struct test_case *case_with(SpvOp op, uint64_t seed)
{
    const struct aim aim = {.subjects = ONLY_COMPUTATION,
                            .with = {.operations = {(uint16_t)op}, .count = 1}};
    const struct test_case *test = generated(seed, mask_aimed(mask_default(), &aim));
    const struct tags found = tags_found(&aim.with, test, false);
    REQUIRE(found.count == 1, "no case has opcode %d", op);
    return test;
}

// The work-items take their places in reverse.
static struct reference follow_size(const struct test_case *test, size_t size)
{
    struct sub_groups *choices = NEW(&scratch, struct sub_groups, test->launch.steps.count);
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *run = &test->launch.steps.items[s];
        size_t items = 1;
        for (size_t d = 0; d < run->dimensions; d++)
            items *= MAX(run->local[d], 1);
        uint32_t *places = NEW(&scratch, uint32_t, items);
        for (size_t i = 0; i < items; i++)
            places[i] = (uint32_t)(items - 1 - i);
        choices[s] = (struct sub_groups){size, places};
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
        const struct test_case *test = case_with(op, cases++);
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

int main(void)
{
    const struct CMUnitTest tests[] = {RUN(every_instruction_is_generated_defined_and_compared)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
