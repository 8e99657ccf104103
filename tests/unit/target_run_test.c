#include "oracle/verdict.h"
#include "tests/driver/test_target.h"

static struct verdict judge_run(struct target *target, const char *name, bool builds_only)
{
    const struct test_case *test = sample_case(name);
    const struct reference reference = reference_run(&scratch, test);
    struct run_options options = PATIENT;
    options.builds_only = builds_only;
    return judge(&scratch, test, &reference, target_run(&scratch, target, test, options));
}

static void builds_alone_run_no_kernel(void **state)
{
    struct target *target = open_test_target(*state, "segfault@clEnqueueNDRangeKernel");
    const struct verdict verdict = judge_run(target, "spec", true);
    assert_int_equal(verdict.outcome, OUTCOME_PASS);
    assert_true(verdict.execution.builds_only);
    assert_int_equal(verdict.execution.buffers.count, 0);
    assert_int_equal(judge_run(target, "spec", false).outcome, OUTCOME_CRASH);
}

static void builds_alone_show_a_failure_of_the_build(void **state)
{
    const struct verdict verdict =
        judge_run(open_test_target(*state, "segfault@clBuildProgram"), "spec", true);
    assert_int_equal(verdict.outcome, OUTCOME_CRASH);
    assert_string_equal(verdict.execution.call, "clBuildProgram");
}

static const char *const crash_in_build = "segfault@clBuildProgram+spec-constant";

static void a_crash_in_a_fork_is_the_same_and_spares_the_worker(void **state)
{
    struct target *target = open_test_target(*state, crash_in_build);
    const struct verdict plain = judge_run(target, "spec", true);
    assert_true(plain.execution.restart_seconds > 0);
    // As if tried: a trial has little time, and the machine may be busy.
    target->pool->forking.builds = FORKS_WORK;
    for (int i = 0; i < 2; i++) {
        const struct verdict forked = judge_run(target, "spec", true);
        assert_true(forked.execution.was_forked);
        assert_true(forked.execution.restart_seconds == 0);
        assert_string_equal(signature_text(&scratch, &forked.signatures.items[0]),
                            signature_text(&scratch, &plain.signatures.items[0]));
    }
    assert_int_equal(judge_run(target, "struct", true).outcome, OUTCOME_PASS);
    const struct verdict whole = judge_run(target, "struct", false);
    assert_int_equal(whole.outcome, OUTCOME_PASS);
    assert_false(whole.execution.was_forked);
}

static void a_driver_that_fails_its_trial_is_not_forked(void **state)
{
    struct target *target = open_test_target(
        *state, arena_format(&scratch, "%s segfault@clBuildProgram+build=2", crash_in_build));
    judge_run(target, "spec", true);
    assert_int_equal(judge_run(target, "struct", true).outcome, OUTCOME_PASS);
    assert_int_equal(target->pool->forking.builds, FORKS_FAIL);
    assert_false(judge_run(target, "spec", true).execution.was_forked);
}

static void forks_follow_a_crash_and_a_trial_and_then_stop(void **state)
{
    (void)state;
    const struct execution pass = {.outcome = OUTCOME_PASS, .builds_only = true};
    struct forking forking = {0};
    assert_int_equal(forking_plan(forking, true), FORK_NOT);
    forking_observe(&forking, &(struct execution){.outcome = OUTCOME_CRASH});
    assert_int_equal(forking_plan(forking, true), FORK_TRY);
    forking_observe_trial(&forking, &pass);
    assert_int_equal(forking_plan(forking, true), FORK_NOW);
    for (int i = 0; i < FORKING_RUNS; i++)
        forking_observe(&forking, &pass);
    assert_int_equal(forking_plan(forking, true), FORK_NOT);
}

static void whole_runs_are_forked_once_many_have_crashed(void **state)
{
    struct target *target = open_test_target(*state, crash_in_build);
    target->pool->forking.whole_runs = FORKS_WORK;
    for (int i = 0; i < CRASHES_BEFORE_FORKED_LAUNCH; i++) {
        assert_false(judge_run(target, "struct", false).execution.was_forked);
        assert_int_equal(judge_run(target, "spec", false).outcome, OUTCOME_CRASH);
    }
    assert_true(judge_run(target, "spec", false).execution.restart_seconds == 0);
    const struct verdict forked = judge_run(target, "struct", false);
    assert_true(forked.execution.was_forked);
    assert_int_equal(forked.outcome, OUTCOME_PASS);
    assert_true(forked.execution.buffers.count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_ON_DRIVER(builds_alone_run_no_kernel),
        RUN_ON_DRIVER(builds_alone_show_a_failure_of_the_build),
        RUN_ON_DRIVER(a_crash_in_a_fork_is_the_same_and_spares_the_worker),
        RUN_ON_DRIVER(a_driver_that_fails_its_trial_is_not_forked),
        RUN_ON_DRIVER(whole_runs_are_forked_once_many_have_crashed),
        cmocka_unit_test(forks_follow_a_crash_and_a_trial_and_then_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
