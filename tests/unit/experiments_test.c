// A list of triggers stands in for a driver.
#include "fuzzers/campaign/experiments.h"
#include "tests/unit/fixture.h"

struct bugs {
    const char *triggers[3];
    size_t runs_left;
    bool spoils_workers;
};

static const char *run(void *context, struct arena *arena, const struct test_case *test,
                       struct sampling sampling)
{
    (void)arena;
    struct bugs *bugs = context;
    if (bugs->runs_left-- == 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(bugs->triggers) && bugs->triggers[i]; i++)
        if (has_all_features(case_features(test), features_parse(bugs->triggers[i])))
            return "wrong constant";
    return bugs->spoils_workers && !sampling.is_fresh ? "wrong constant" : "";
}

static struct trigger learn(struct bugs bugs, const char *features, uint64_t seed)
{
    struct laboratory laboratory = {.mask = mask_default(),
                                    .signature = "wrong computed value",
                                    .samples = 12,
                                    .run = run,
                                    .context = &bugs,
                                    .seed = seed << 32};
    return learn_trigger(&laboratory, features_parse(features));
}

TEST(what_the_bug_does_not_need_is_dropped)
{
    const struct trigger trigger =
        learn((struct bugs){.triggers = {"packed"}, 150},
              "int8 packed byval-struct struct-parameter unaligned-access", 1);
    assert_true(trigger.needs == features_parse("packed"));
    assert_int_equal(trigger.alike, 16);
    assert_int_equal(trigger.samples, 16);
    assert_int_equal(trigger.symptoms, 1);
}

TEST(a_spoilt_worker_does_not_widen_a_trigger)
{
    const struct trigger trigger =
        learn((struct bugs){.triggers = {"packed"}, 200, .spoils_workers = true},
              "int8 packed byval-struct struct-parameter unaligned-access", 1);
    assert_true(trigger.needs == features_parse("packed"));
}

TEST(other_bugs_that_look_alike_do_not_widen_a_trigger)
{
    const struct bugs bugs = {
        .triggers = {"half direct-struct", "double direct-struct", "int16 direct-struct"},
        .runs_left = 150};
    const char *features = "half direct-struct struct-parameter";
    for (uint64_t seed = 0; seed < 10; seed++)
        assert_true(learn(bugs, features, seed).needs == features_parse(features));
}

TEST(unfinished_experiments_claim_nothing)
{
    const struct trigger trigger =
        learn((struct bugs){.triggers = {"packed"}, 13}, "int8 packed", 1);
    assert_true(trigger.needs == features_parse("int8 packed"));
    assert_int_equal(trigger.samples, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(what_the_bug_does_not_need_is_dropped),
        RUN(a_spoilt_worker_does_not_widen_a_trigger),
        RUN(other_bugs_that_look_alike_do_not_widen_a_trigger),
        RUN(unfinished_experiments_claim_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
