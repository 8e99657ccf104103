#include "oracle/verdict.h"
#include "tests/driver/test_target.h"

static struct verdict judge_run(struct target *target, bool builds_only)
{
    const struct test_case *test = sample_case("spec");
    const struct reference reference = reference_run(&scratch, test);
    struct run_options options = PATIENT;
    options.builds_only = builds_only;
    return judge(&scratch, test, &reference, target_run(&scratch, target, test, options));
}

static void builds_alone_run_no_kernel(void **state)
{
    struct target *target = open_test_target(*state, "segfault@clEnqueueNDRangeKernel");
    const struct verdict verdict = judge_run(target, true);
    assert_int_equal(verdict.outcome, OUTCOME_PASS);
    assert_true(verdict.execution.builds_only);
    assert_int_equal(verdict.execution.buffers.count, 0);
    assert_int_equal(judge_run(target, false).outcome, OUTCOME_CRASH);
}

static void builds_alone_show_a_failure_of_the_build(void **state)
{
    const struct verdict verdict =
        judge_run(open_test_target(*state, "segfault@clBuildProgram"), true);
    assert_int_equal(verdict.outcome, OUTCOME_CRASH);
    assert_string_equal(verdict.execution.call, "clBuildProgram");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_ON_DRIVER(builds_alone_run_no_kernel),
        RUN_ON_DRIVER(builds_alone_show_a_failure_of_the_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
