// The coordinator's choices, by a made-up clock. Draws, saves and checks run here; batches and
// triage only take time.
#include "fuzzers/campaign/coordinator.h"

#include "support/files.h"
#include "tests/driver/test_target.h"

#include <unistd.h>

enum { FIRST_SEED = 1000 };

static struct campaign campaign;
static struct catalog catalog;
static struct targets targets;
static double now;
static const char *outage; // the driver crashes while this file exists

static struct campaign_settings endless(size_t jobs)
{
    return (struct campaign_settings){.seconds = INFINITY,
                                      .cases = UINT64_MAX,
                                      .shard.base = FIRST_SEED,
                                      .jobs = jobs,
                                      .batch = 1,
                                      .timeout = 60};
}

static struct target_state *start(const char *folder, size_t count,
                                  struct campaign_settings settings)
{
    outage = arena_format(&scratch, "%s/outage", folder);
    const struct target *target =
        open_test_target(folder, arena_format(&scratch, "segfault+while=%s", outage));
    targets = (struct targets){0};
    for (size_t t = 0; t < count; t++) {
        struct target *copy = arena_copy(&scratch, target, sizeof *target);
        copy->name = copy->label = arena_format(&scratch, "target%zu", t);
        APPEND(&scratch, targets, copy);
    }
    catalog_load(&catalog, arena_format(&scratch, "%s/corpus", folder));
    struct error error;
    REQUIRE(catalog_begin_run(&catalog, &error), "%s", error.message);
    now = 0;
    coordinator_start(&campaign, settings, &targets, &catalog, now);
    // The workers go by the real clock.
    for (size_t t = 0; t < count; t++)
        campaign.states.items[t].subject.options = PATIENT;
    return campaign.states.items;
}

static int stop(void **state)
{
    campaign_free(&campaign);
    catalog_end_run(&catalog);
    catalog_free(&catalog);
    return close_test_target(state);
}

static bool is(const struct job *job, const char *name)
{
    return job && same_string(job->kind->name, name);
}

static void finish(struct job *job, double seconds)
{
    REQUIRE(job, "there is no job");
    if (job->kind->account == FOR_UPKEEP || is(job, "draw"))
        job->kind->run(job);
    else
        job->seconds = seconds;
    now += job->seconds;
    coordinator_finish(&campaign, job, now);
    REQUIRE(!campaign.has_failed, "%s", campaign.error.message);
}

// Finishes at once whatever comes before a batch or triage.
static struct job *next_work(void)
{
    struct job *job = NULL;
    while ((job = coordinator_next(&campaign, now)) &&
           (job->kind->account == FOR_UPKEEP || is(job, "draw")))
        finish(job, 0);
    return job;
}

static struct job *expect_work(const char *name)
{
    struct job *job = next_work();
    REQUIRE(is(job, name), "the job is %s, not %s", job ? job->kind->name : "none", name);
    return job;
}

static void add_failure(struct target_state *target, const char *call, bool is_queued)
{
    static struct finding queued;
    struct verdict verdict = {.outcome = OUTCOME_CRASH};
    APPEND(&scratch, verdict.signatures,
           (struct signature){OUTCOME_CRASH, call, "", DETAIL_NONE, "", PHASE_NONE});
    struct failure *failure = failure_new(&(struct arena){0}, sample_case("spec"), verdict);
    failure->finding = is_queued ? &queued : NULL;
    open_failure(&campaign, target, failure);
}

static void resolve(struct job *job)
{
    ((struct triage_job *)job)->failure->stage = STAGE_DONE;
    finish(job, 0);
}

static void set_outage(void)
{
    struct error error;
    assert_true(file_write(outage, "", 0, &error));
}

static void targets_get_equal_time(void **state)
{
    const struct target_state *fast = start(*state, 2, endless(1));
    const struct target_state *slow = fast + 1;
    while (now < 20) {
        struct job *job = expect_work("batch");
        finish(job, job->state == slow ? 1 : 0.125);
        assert_true(fabs(fast->tally->seconds - slow->tally->seconds) <= 1);
    }
    assert_true(fast->next_seed - FIRST_SEED > 6 * (slow->next_seed - FIRST_SEED));
}

static void minimising_gets_more_time_as_failures_pile_up(void **state)
{
    struct target_state *target = start(*state, 1, endless(1));
    add_failure(target, "clBuildProgram", true);
    while (now < 20) {
        struct job *job = next_work();
        finish(job, is(job, "minimise") ? 1 : 0.25);
        assert_true(fabs(target->triage_seconds - 1.125 * target->fuzzing_seconds) <= 1);
    }
    while (target->failures.count < 16)
        add_failure(target, "clBuildProgram", true);
    while (now < 60) {
        struct job *job = next_work();
        finish(job, is(job, "minimise") ? 1 : 0.25);
    }
    assert_true(fabs(target->triage_seconds - 3 * target->fuzzing_seconds) <= 1);
    while (!has_backlog(target)) {
        assert_true(target->failures.count < 1000);
        add_failure(target, "clBuildProgram", true);
    }
    for (int turn = 0; turn < 10; turn++)
        finish(expect_work("minimise"), 1);
    resolve(expect_work("minimise"));
    for (bool has_fuzzed = false; !has_fuzzed;) {
        struct job *job = next_work();
        has_fuzzed = is(job, "batch");
        finish(job, 1);
        assert_true(now < 1000);
    }
}

static void a_stuck_target_cannot_hold_all_jobs(void **state)
{
    const struct target_state *stuck = start(*state, 2, endless(4));
    LIST(struct job *) held = {0};
    for (int turn = 0; turn < 40; turn++) {
        struct job *running = NULL;
        for (struct job *job = NULL; !running && (job = next_work());) {
            if (job->state == stuck)
                APPEND(&scratch, held, job);
            else
                running = job;
        }
        REQUIRE(running, "the stuck target has %zu jobs", held.count);
        finish(running, 1);
    }
    assert_in_range(held.count, 1, 2);
    for (size_t h = 0; h < held.count; h++)
        finish(held.items[h], 1);
}

static void no_more_jobs_run_than_were_asked_for(void **state)
{
    start(*state, 2, endless(3));
    struct job *jobs[3];
    for (size_t j = 0; j < COUNT_OF(jobs); j++)
        jobs[j] = expect_work("batch");
    assert_null(next_work());
    for (size_t j = 0; j < COUNT_OF(jobs); j++)
        finish(jobs[j], 1);
}

static void a_paused_target_is_tried_ever_more_seldom(void **state)
{
    const struct target_state *target = start(*state, 1, endless(1));
    struct job *batch = expect_work("batch");
    set_outage();
    batch->needs_check = true;
    finish(batch, 1);
    assert_null(next_work());
    int last_wait = 0;
    for (uint32_t checks = 1; checks < 5; checks++) {
        int wait = 0;
        for (; target->health.failed_checks == checks; wait++) {
            assert_true(wait < 100);
            now++;
            assert_null(next_work());
        }
        assert_true(wait > last_wait);
        last_wait = wait;
    }
    assert_false(coordinator_is_done(&campaign, now));
    assert_int_equal(target->tally->pauses, 1);
    ASSERT_CONTAINS(target_ailment(&campaign, target, now), "trivial case");
    unlink(outage);
    now += 1000;
    finish(expect_work("batch"), 1);
    assert_string_equal(target_ailment(&campaign, target, now), "");
}

static void a_count_of_cases_ends_though_the_target_is_broken(void **state)
{
    struct campaign_settings settings = endless(1);
    settings.cases = 10;
    const struct target_state *target = start(*state, 1, settings);
    set_outage();
    for (int second = 0; !coordinator_is_done(&campaign, now); second++) {
        assert_true(second < 100);
        assert_null(next_work());
        now++;
    }
    assert_int_equal(target->health.state, TARGET_DROPPED);
    assert_true(target->health.failed_checks > 1);
}

static void a_count_of_cases_ends_after_the_last_failure(void **state)
{
    struct campaign_settings settings = endless(1);
    settings.cases = 5;
    struct target_state *target = start(*state, 1, settings);
    for (uint64_t c = 0; c < settings.cases; c++)
        finish(expect_work("batch"), 1);
    add_failure(target, "clBuildProgram", false);
    assert_false(coordinator_is_done(&campaign, now));
    resolve(expect_work("confirm"));
    assert_null(next_work());
    assert_true(coordinator_is_done(&campaign, now));
}

static void a_shard_uses_only_seeds_that_are_saved(void **state)
{
    struct campaign_settings settings = endless(100000);
    settings.shard = (struct shard){.base = FIRST_SEED, .index = 1, .count = 3};
    const struct target_state *target = start(*state, 1, settings);
    finish(coordinator_next(&campaign, now), 0);
    assert_int_equal(target->health.state, TARGET_HEALTHY);
    struct job *save = coordinator_next(&campaign, now);
    LIST(struct job *) draws = {0};
    for (int lease = 0; lease < 2; lease++) {
        assert_true(is(save, "save"));
        assert_null(coordinator_next(&campaign, now));
        finish(save, 0);
        struct catalog saved;
        catalog_load(&saved, catalog.folder);
        const uint64_t resumed = tallies_resume(&saved.runs, "target0", "il", settings.shard);
        catalog_free(&saved);
        save = NULL;
        for (struct job *job = NULL; (job = coordinator_next(&campaign, now));) {
            if (is(job, "save"))
                save = job;
            else
                APPEND(&scratch, draws, job);
        }
        assert_int_equal(target->next_seed, resumed);
        assert_int_equal(target->next_seed, FIRST_SEED + 1 + 3 * draws.count);
    }
    finish(save, 0);
    for (size_t d = 0; d < draws.count; d++)
        coordinator_finish(&campaign, draws.items[d], now);
}

static void saves_are_one_at_a_time(void **state)
{
    start(*state, 1, endless(1));
    struct job *batch = expect_work("batch");
    now += 100;
    struct job *save = coordinator_next(&campaign, now);
    assert_true(is(save, "save"));
    now += 100;
    for (struct job *job = NULL; (job = coordinator_next(&campaign, now)); finish(job, 0))
        assert_false(is(job, "save"));
    finish(save, 0);
    save = coordinator_next(&campaign, now);
    assert_true(is(save, "save"));
    finish(save, 0);
    assert_null(coordinator_next(&campaign, now));
    finish(batch, 1);
}

static void after_the_deadline_only_new_symptoms_are_confirmed(void **state)
{
    struct campaign_settings settings = endless(8);
    settings.seconds = 10;
    struct target_state *target = start(*state, 1, settings);
    finish(expect_work("batch"), settings.seconds);
    add_failure(target, "clFinish", true);
    for (int twice = 0; twice < 2; twice++) {
        add_failure(target, "clFinish", false);
        add_failure(target, "clBuildProgram", false);
    }
    const uint64_t next_seed = target->next_seed;
    struct job *confirm = expect_work("confirm");
    assert_string_equal(((struct triage_job *)confirm)->failure->verdict.signatures.items[0].call,
                        "clBuildProgram");
    assert_null(next_work());
    assert_int_equal(target->next_seed, next_seed);
    resolve(confirm);
    assert_true(coordinator_is_done(&campaign, now));
}

static void the_end_of_a_run_finishes_what_it_has(void **state)
{
    struct campaign_settings settings = endless(1);
    settings.seconds = 1000;
    struct target_state *faulty = start(*state, 2, settings);
    const struct target_state *sound = faulty + 1;
    add_failure(faulty, "clBuildProgram", true);
    double last_fuzzed[2] = {0};
    while (now < 990) {
        struct job *job = next_work();
        if (is(job, "batch"))
            last_fuzzed[job->state == sound] = now;
        finish(job, 1);
    }
    assert_in_range(last_fuzzed[0], 500, 900);
    assert_in_range(last_fuzzed[1], 985, 990);
    // With nothing left to finish, the time is not thrown away.
    struct job *job = NULL;
    while ((job = next_work())->state == sound)
        finish(job, 1);
    resolve(job);
    assert_ptr_equal((job = expect_work("batch"))->state, faulty);
    finish(job, 1);
}

static void an_old_queue_does_not_keep_a_short_run_from_fuzzing(void **state)
{
    struct campaign_settings settings = endless(1);
    settings.seconds = 10;
    struct target_state *target = start(*state, 1, settings);
    add_failure(target, "clBuildProgram", true);
    target->failures.items[0].is_inherited = true;
    finish(expect_work("minimise"), 1);
    finish(expect_work("batch"), 2);
    add_failure(target, "clFinish", true);
    while (now < settings.seconds)
        finish(expect_work("minimise"), 1);
}

#define RUN_CAMPAIGN(name) cmocka_unit_test_setup_teardown(name, make_folder, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_CAMPAIGN(targets_get_equal_time),
        RUN_CAMPAIGN(minimising_gets_more_time_as_failures_pile_up),
        RUN_CAMPAIGN(a_stuck_target_cannot_hold_all_jobs),
        RUN_CAMPAIGN(no_more_jobs_run_than_were_asked_for),
        RUN_CAMPAIGN(a_paused_target_is_tried_ever_more_seldom),
        RUN_CAMPAIGN(a_count_of_cases_ends_though_the_target_is_broken),
        RUN_CAMPAIGN(a_count_of_cases_ends_after_the_last_failure),
        RUN_CAMPAIGN(a_shard_uses_only_seeds_that_are_saved),
        RUN_CAMPAIGN(saves_are_one_at_a_time),
        RUN_CAMPAIGN(after_the_deadline_only_new_symptoms_are_confirmed),
        RUN_CAMPAIGN(the_end_of_a_run_finishes_what_it_has),
        RUN_CAMPAIGN(an_old_queue_does_not_keep_a_short_run_from_fuzzing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
