// Repairs of the patterns that miscompiled computations have.
#include "corpus/triage/repair.h"
#include "tests/unit/sketch.h"

static bool matches(const struct pattern *pattern, const struct test_case *test)
{
    const struct sites sites = case_sites(&scratch, test);
    return pattern_matches(pattern, &sites);
}

static struct mask aimed_at(const char *tag)
{
    struct aim aim = {0};
    struct error error;
    assert_true(aim_set_profile(&aim, "compute", &error));
    assert_true(tags_add(&aim.with, tag, strlen(tag), &error));
    struct mask mask = mask_aimed(mask_default(), &aim);
    mask.group_features = HAS_ALL_GROUP_FEATURES;
    return mask;
}

// A repair may fail where no edit leaves the case defined, but most must not.
TEST(every_kind_of_computation_can_be_repaired)
{
    enum { CASES = 5, ENOUGH = 2, MOST_SEEDS = 300 };
    static const char *const rows[][2] = {
        {"u_mad_sat", "op=u_mad_sat"},
        {"frexp", "op=frexp"},
        {"vstore_half_r", "op=vstore_half_r rounding=RTZ"},
        {"OpConvertFToS", "op=OpConvertFToS SaturatedConversion"},
        {"OpAtomicSMax", "op=OpAtomicSMax"},
        {"OpAtomicCompareExchange", "op=OpAtomicCompareExchange"},
        {"OpControlBarrier", "op=OpControlBarrier"},
        {"OpGroupIAdd", "op=OpGroupIAdd"},
        {"OpSwitch", "op=OpSwitch"},
        {"OpUnreachable", "op=OpUnreachable"},
        {"OpLoopMerge", "op=OpLoopMerge"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        const struct mask mask = aimed_at(rows[r][0]);
        const struct pattern pattern = pattern_parse(&scratch, rows[r][1]);
        size_t matching = 0;
        size_t repairs = 0;
        for (uint64_t seed = 0; repairs < ENOUGH; seed++) {
            REQUIRE(matching < CASES && seed < MOST_SEEDS, "%s: %zu repairs of %zu cases",
                    rows[r][1], repairs, matching);
            const struct test_case *test = generated(seed, mask);
            struct candidate repaired;
            matching += matches(&pattern, test);
            if (!repair_case(&scratch, test, &pattern, &(const struct variation *){NULL},
                             &repaired))
                continue;
            repairs++;
            assert_false(matches(&pattern, repaired.test));
            assert_int_equal(reference_run(&scratch, repaired.test).status, REFERENCE_FINISHED);
        }
        free_scratch(NULL);
    }
}

TEST(a_wrong_rounding_mode_is_repaired_by_another)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                                    .decorations = "OpDecorate %x FPRoundingMode RTP",
                                    .globals = "%floats = OpTypePointer CrossWorkgroup %float",
                                    .parameters = "%floats",
                                    .body = "%x = OpConvertUToF %float %c3\nOpStore %p0 %x"});
    const struct pattern pattern = pattern_parse(&scratch, "op=OpConvertUToF rounding=RTP");
    const struct pattern rest = pattern_parse(&scratch, "op=OpConvertUToF FPRoundingMode");
    struct candidate repaired;
    assert_true(
        repair_case(&scratch, test, &pattern, &(const struct variation *){NULL}, &repaired));
    assert_false(matches(&pattern, repaired.test));
    assert_true(matches(&rest, repaired.test));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(every_kind_of_computation_can_be_repaired),
        RUN(a_wrong_rounding_mode_is_repaired_by_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
