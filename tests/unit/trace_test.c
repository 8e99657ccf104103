// The trace of a run, and the edits that follow it. In the case, work-item N sums up
// max((x[N] + i) / 3, 1) over eight iterations, and x[5] is 5.
#include "case/edit/draft.h"
#include "case/edit/excerpt.h"
#include "corpus/minimizer/focus.h"
#include "tests/unit/sketch.h"

enum { WRONG_ITEM = 5, RUN_STEP = 1 };

struct subject {
    const struct test_case *test;
    struct focus focus;
};

static struct subject focused(const struct test_case *test)
{
    const struct wrong_value wrong = {
        .step = RUN_STEP, .offset = WRONG_ITEM * sizeof(uint32_t), .size = sizeof(uint32_t)};
    const struct subject subject = {test, focus_new(&scratch, test, wrong)};
    REQUIRE(subject.focus.slice, "the run has no trace");
    return subject;
}

static struct subject loop_case(void)
{
    struct error error;
    const struct test_case *test = case_load(&scratch, CASES_FOLDER "/loop.spvasm", &error);
    REQUIRE(test, "%s", error.message);
    return focused(test);
}

static struct draft run_pass(struct subject subject, void (*pass)(struct draft *),
                             size_t first_site, size_t end_site)
{
    struct draft draft = draft_new(&scratch, subject.test, first_site, end_site);
    const uint8_t **values = reference_values(&scratch, subject.test);
    focus_prefer_values(&subject.focus, values);
    draft.values = values;
    draft.slice = subject.focus.slice;
    pass(&draft);
    return draft;
}

// The edit must leave the wrong value as it should have been.
static struct subject edited(struct subject subject, void (*pass)(struct draft *),
                             size_t first_site, size_t end_site)
{
    struct draft draft = run_pass(subject, pass, first_site, end_site);
    const struct test_case *test = draft_finish(&draft);
    REQUIRE(test && draft.sites > first_site, "there is no such edit");
    const struct subject result = focused(test);
    assert_int_equal(result.focus.expected, subject.focus.expected);
    return result;
}

static struct excerpt excerpt_of(struct subject subject, SpvOp op)
{
    const struct event *events = subject.focus.slice->trace->events.items;
    const struct excerpts all = excerpts_of(&scratch, subject.test, subject.focus.slice);
    for (size_t e = 0; e < all.count; e++)
        if (events[all.items[e].events.items[0]].instruction->op == op)
            return all.items[e];
    return (struct excerpt){0};
}

static const char *text_of(struct subject subject, struct excerpt excerpt)
{
    struct test_case *test =
        excerpt_case(&scratch, subject.test, subject.focus.slice->trace, &excerpt);
    REQUIRE(test, "the excerpt is not legal");
    const struct reference reference = reference_run(&scratch, test);
    reference_annotate(&scratch, &reference, test);
    return case_write(&scratch, test);
}

TEST(a_slice_has_what_one_value_comes_from)
{
    const struct subject subject = loop_case();
    const struct slice *slice = subject.focus.slice;
    for (size_t e = 1; e < slice->trace->events.count; e++) {
        const uint32_t item = slice->trace->events.items[e].item;
        assert_true(!slice->holds[e] || item == 0 || item == WRONG_ITEM + 1);
    }
    assert_int_equal(excerpt_of(subject, SpvOpUDiv).events.count, 8);
    assert_int_equal(excerpt_of(subject, SpvOpULessThan).events.count, 8);
    assert_int_equal(excerpt_of(subject, SpvOpShiftRightLogical).events.count, 0);
}

TEST(an_excerpt_has_a_work_item_for_each_iteration)
{
    const struct subject subject = loop_case();
    struct excerpt excerpt = excerpt_of(subject, SpvOpUDiv);
    const char *text = text_of(subject, excerpt);
    ASSERT_CONTAINS(text, "buffer 16 {0x00000005, 0x00000006, 0x00000007,");
    ASSERT_CONTAINS(text, "expect: {0x00000001, 0x00000002, 0x00000002,");
    ASSERT_CONTAINS(text, "OpConstant %uint 3");
    assert_null(strstr(text, "OpBranch"));
    excerpt.is_control = true;
    assert_null(strstr(text_of(subject, excerpt), "OpUDiv"));

    excerpt = excerpt_of(subject, SpvOpBitwiseXor);
    assert_null(strstr(text_of(subject, excerpt), "OpIMul"));
    excerpt.depth = 2;
    ASSERT_CONTAINS(text_of(subject, excerpt), "OpIMul");
}

TEST(the_wrong_work_item_runs_alone)
{
    const struct subject subject = edited(loop_case(), run_known_item, 0, 1);
    assert_int_equal(step_work_items(&subject.test->launch.steps.items[RUN_STEP]), 1);
}

TEST(untaken_paths_and_spent_loops_go)
{
    struct subject subject = edited(loop_case(), drop_untaken_paths, 0, SIZE_MAX);
    assert_int_equal(count_opcode(subject.test, SpvOpShiftRightLogical), 0);
    assert_int_equal(count_opcode(subject.test, SpvOpBranchConditional), 1);

    assert_int_equal(excerpt_of(edited(subject, skip_iterations, 1, 2), SpvOpUDiv).events.count, 6);
    const size_t sites = run_pass(subject, skip_iterations, 0, 0).sites;
    subject = edited(subject, skip_iterations, sites - 1, sites);
    subject = edited(subject, drop_untaken_paths, 0, SIZE_MAX);
    assert_int_equal(count_opcode(subject.test, SpvOpLabel), 2);
    assert_int_equal(count_opcode(subject.test, SpvOpUDiv), 1);
}

TEST(a_computed_value_becomes_an_input_of_each_work_item)
{
    struct subject subject = loop_case();
    const size_t sites = run_pass(subject, skip_iterations, 0, 0).sites;
    subject =
        edited(edited(subject, skip_iterations, sites - 1, sites), drop_untaken_paths, 0, SIZE_MAX);
    const struct reference before = reference_run(&scratch, subject.test);
    subject = edited(subject, load_values, 0, SIZE_MAX);
    assert_int_equal(count_opcode(subject.test, SpvOpUDiv), 0);
    const struct reference after = reference_run(&scratch, subject.test);
    assert_memory_equal(after.arguments.items->bytes, before.arguments.items->bytes,
                        before.arguments.items->size);
}

TEST(an_edit_that_never_ends_is_given_up_early)
{
    const struct test_case *test = sketch_case((struct sketch){
        .launch = BUILD_AND_RUN,
        .body = "OpBranch %loop\n%loop = OpLabel\nOpBranch %loop\n%never = OpLabel"});
    const struct reference reference = reference_run_edited(&scratch, test, 1000);
    assert_int_equal(reference.status, REFERENCE_UNSUPPORTED);
    assert_in_range(reference.steps, 1000, 1000 * 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_slice_has_what_one_value_comes_from),
        RUN(an_excerpt_has_a_work_item_for_each_iteration),
        RUN(the_wrong_work_item_runs_alone),
        RUN(untaken_paths_and_spent_loops_go),
        RUN(a_computed_value_becomes_an_input_of_each_work_item),
        RUN(an_edit_that_never_ends_is_given_up_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
