// Workers' lives and histories, time-outs, and how often a failure repeats.
#include "corpus/triage/trial.h"
#include "tests/driver/test_target.h"

static void a_worker_remembers_its_last_labels(void **state)
{
    struct target *target = open_test_target(*state, "segfault+direct-struct");
    const struct test_case *sound = sample_case("spec");
    struct run_options options = PATIENT;
    for (uint8_t label = 0; label < 40; label++) {
        options.label = (struct bytes){&label, 1};
        const struct execution labelled = target_run(&scratch, target, sound, options);
        assert_int_equal(labelled.history.count, MIN(label, HISTORY_LENGTH));
        assert_true(target_run(&scratch, target, sound, PATIENT).restart_seconds == 0);
    }
    const struct execution crash = target_run(&scratch, target, sample_case("struct"), PATIENT);
    assert_true(crash.restart_seconds > 0);
    assert_int_equal(crash.history.count, HISTORY_LENGTH);
    for (size_t i = 0; i < crash.history.count; i++)
        assert_int_equal(crash.history.items[i].data[0], 40 - HISTORY_LENGTH + i);
    assert_int_equal(target_run(&scratch, target, sound, PATIENT).history.count, 0);
}

static void an_own_worker_is_apart_from_the_pool(void **state)
{
    struct target *target = open_test_target(*state, "segfault+build=2");
    const struct test_case *test = sample_case("spec");
    struct worker *worker = NULL;
    struct run_options own = PATIENT;
    own.own_worker = &worker;
    assert_int_equal(target_run(&scratch, target, test, PATIENT).outcome, OUTCOME_PASS);
    assert_int_equal(target_run(&scratch, target, test, own).outcome, OUTCOME_PASS);
    assert_int_equal(target->pool->idle.count, 1);
    assert_int_equal(target_run(&scratch, target, test, own).outcome, OUTCOME_CRASH);
    assert_null(worker);
    assert_int_equal(target_run(&scratch, target, test, own).outcome, OUTCOME_PASS);
    worker_stop(worker);
    assert_int_equal(target_run(&scratch, target, test, PATIENT).outcome, OUTCOME_CRASH);
}

static size_t runs_of_one_worker(struct target *target, size_t cases)
{
    const struct test_case *test = sample_case("spec");
    struct run_options options = PATIENT;
    options.cases = cases;
    size_t runs = 0;
    do
        assert_true(target_run(&scratch, target, test, options).restart_seconds == 0);
    while (++runs < 1000 && target->pool->idle.count > 0);
    return runs;
}

static void a_worker_is_recycled_by_builds_or_by_cases(void **state)
{
    struct target *target = open_test_target(*state, "");
    assert_int_equal(runs_of_one_worker(target, 0), 500);
    assert_int_equal(runs_of_one_worker(target, 50), 80);
}

TEST(the_timeout_follows_the_pace_and_the_batch_size)
{
    struct pace pace = {0};
    assert_float_equal(pace_timeout(pace, 10, 0), 10, 1e-3);
    assert_float_equal(pace_timeout(pace, 10, 5), 10, 1e-3);
    pace_observe(&pace, 4, 5);
    assert_float_equal(pace_timeout(pace, 10, 1), 40, 1e-3);
    assert_float_equal(pace_timeout(pace, 10, 5), 80, 1e-3);
    pace_observe(&pace, 0.01, 1);
    assert_in_range((unsigned)pace_timeout(pace, 10, 1), 30, 39);
    for (int run = 0; run < 100; run++)
        pace_observe(&pace, 0.01, 1);
    assert_float_equal(pace_timeout(pace, 10, 1), 10, 1e-3);
    pace_observe(&pace, 1e6, 1);
    assert_float_equal(pace_timeout(pace, 10, 1), 300, 1e-3);
    assert_float_equal(pace_timeout(pace, 3600, 1), 3600, 1e-3);
}

static const struct signature in_build = {OUTCOME_CRASH, "clBuildProgram", "", DETAIL_NONE, "",
                                          PHASE_NONE};
static const struct signature in_finish = {OUTCOME_CRASH, "clFinish", "",
                                           DETAIL_NONE,   "",         PHASE_NONE};

static void repeats_are_counted(void **state)
{
    struct target *target = open_test_target(*state, "assert+chance=50");
    const struct test_case *test = sample_case("spec");
    const struct reference reference = reference_run(&scratch, test);
    struct trial trial = {&scratch, test, &reference, PATIENT};
    // The trial of a fork would take one of the chances.
    target->pool->forking.builds = FORKS_FAIL;
    const struct repeats some = trial_count_repeats(&trial, target, &in_build, 40);
    assert_int_equal(some.runs, 40);
    assert_int_equal(some.failures, 20);
    assert_int_equal(trial_count_repeats(&trial, target, &in_finish, 8).failures, 0);
    trial.options.limits.deadline = 0;
    assert_int_equal(trial_count_repeats(&trial, target, &in_build, 8).runs, 0);
}

// It comes in every fourth build, so fewer than four attempts would miss it.
static void an_intermittent_failure_is_reproduced(void **state)
{
    struct target *target = open_test_target(*state, "assert+chance=25");
    const struct test_case *test = sample_case("spec");
    const struct reference reference = reference_run(&scratch, test);
    const struct trial trial = {&scratch, test, &reference, PATIENT};
    for (int round = 0; round < 4; round++)
        assert_int_equal(trial_reproduce(&trial, target, &in_build).outcome, OUTCOME_CRASH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_ON_DRIVER(a_worker_remembers_its_last_labels),
        RUN_ON_DRIVER(an_own_worker_is_apart_from_the_pool),
        RUN_ON_DRIVER(a_worker_is_recycled_by_builds_or_by_cases),
        RUN(the_timeout_follows_the_pace_and_the_batch_size),
        RUN_ON_DRIVER(repeats_are_counted),
        RUN_ON_DRIVER(an_intermittent_failure_is_reproduced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
