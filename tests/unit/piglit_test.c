// A Piglit test allows what the verdict allows, and no more.
#include "case/floats.h"
#include "corpus/export/piglit.h"
#include "tests/unit/fixture.h"

// As spirvet_allow() and then program-tester do.
static bool is_accepted(const struct piglit_run *run, size_t argument, struct leaf leaf,
                        uint64_t seen)
{
    for (size_t l = 0; l < run->leeways.count; l++) {
        const struct leeway *row = &run->leeways.items[l];
        if (row->argument == argument && row->offset == leaf.offset && seen >= row->low &&
            seen <= row->high)
            seen = row->expected;
    }
    return seen == load_little_endian(run->expected[argument].data + leaf.offset, leaf.type->size);
}

static void check_around(const struct piglit_run *run, const struct traced_argument *buffer,
                         struct leaf leaf, uint64_t middle)
{
    const uint32_t width = leaf.type->bits;
    for (uint64_t i = 0; i < 6; i++) {
        const uint64_t seen = truncate_bits((middle + i / 2 - 1) ^ (i % 2) << (width - 1), width);
        REQUIRE(is_accepted(run, buffer->argument, leaf, seen) != leaf_is_wrong(buffer, leaf, seen),
                "they differ on 0x%llx at offset %zu", (unsigned long long)seen, leaf.offset);
    }
}

static void check_buffer(const struct piglit_run *run, const struct traced_argument *buffer)
{
    for (size_t l = 0; l < argument_leaf_count(buffer); l++) {
        const struct leaf leaf = type_leaf(buffer->type, l);
        // What nothing writes must stay as it is, also if that is a NaN.
        if (buffer->tags[leaf.offset] == buffer->first_tag + leaf.offset)
            continue;
        check_around(run, buffer, leaf, 0);
        check_around(run, buffer, leaf,
                     load_little_endian(buffer->bytes + leaf.offset, leaf.type->size));
        const struct float_range *range = leaf_range(buffer, leaf);
        if (range) {
            check_around(run, buffer, leaf, float_nearest(range->low, range->width));
            check_around(run, buffer, leaf, float_nearest(range->high, range->width));
        }
    }
}

TEST(the_table_agrees_with_the_verdict)
{
    size_t rows = 0;
    size_t ranges = 0;
    for (uint64_t seed = 0; seed < SEEDS(300); seed++) {
        struct exported exported = {.test = generated(seed, mask_default())};
        exported.reference = reference_run(&scratch, exported.test);
        const size_t step = exported.reference.arguments.items[0].step;
        struct piglit_run run;
        if (step_work_items(&exported.test->launch.steps.items[step]) > 100 ||
            !piglit_plan_run(&scratch, &exported, step, &run, &(struct error){0}))
            continue;
        for (size_t a = 0; a < exported.reference.arguments.count; a++) {
            const struct traced_argument *buffer = &exported.reference.arguments.items[a];
            if (buffer->step == step && run.expected[buffer->argument].size > 0)
                check_buffer(&run, buffer);
        }
        rows += run.leeways.count;
        ranges += exported.reference.ranges.count;
        arena_free(&scratch);
    }
    assert_true(rows > 0 && ranges > 0);
}

// Each work-item of a generated computation stores to the elements that have its own number.
TEST(a_row_names_the_work_item_that_wrote_the_value)
{
    const struct aim aim = {
        .subjects = ONLY_COMPUTATION,
        .with = {.features = FEATURE_BIT(FEATURE_PARTIAL_GROUP) | FEATURE_BIT(FEATURE_FLOAT)},
        .without = {.operations = {SpvOpControlBarrier}, .count = 1}};
    size_t rows = 0;
    for (uint64_t seed = 0; rows < 200; seed++) {
        assert_true(seed < 1000);
        struct exported exported = {.test = generated(seed, mask_aimed(mask_default(), &aim))};
        exported.reference = reference_run(&scratch, exported.test);
        const size_t step = exported.reference.arguments.items[0].step;
        const struct step *launch = &exported.test->launch.steps.items[step];
        struct piglit_run run;
        if (launch->dimensions == 1 ||
            !piglit_plan_run(&scratch, &exported, step, &run, &(struct error){0}))
            continue;
        for (size_t l = 0; l < run.leeways.count; l++, rows++) {
            const struct leeway *row = &run.leeways.items[l];
            const struct type *type = case_argument_type(exported.test, launch, row->argument);
            assert_int_equal(row->item, row->offset / type->size % step_work_items(launch));
        }
        arena_free(&scratch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {RUN(the_table_agrees_with_the_verdict),
                                       RUN(a_row_names_the_work_item_that_wrote_the_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
