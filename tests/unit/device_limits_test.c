// A case that a device cannot take is skipped, with the reason.
#include "tests/unit/sketch.h"

static const struct device_limits just_enough = {.il_versions = 1U << 2,
                                                 .address_bits = 64,
                                                 .has_int64 = true,
                                                 .has_half = true,
                                                 .has_double = true,
                                                 .can_specialize = true,
                                                 .parameter_bytes = 24,
                                                 .work_group_items = 4,
                                                 .local_bytes = 12};

static const char *reason(const struct device_limits *limits)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = "set: 1=01\nbuild:\nrun: \"k\" global 8 local 4\n"
                                              "arg: 0x1\narg: 0x2\narg: local 3",
                                    .decorations = "OpDecorate %spec SpecId 1",
                                    .globals = "%spec = OpSpecConstantTrue %bool\n"
                                               "%local = OpTypePointer Workgroup %i32",
                                    .parameters = "%i8 %i64 %local"});
    return case_unfit_reason(&scratch, test, limits);
}

#define ASSERT_UNFIT(field, value, cause)                                                          \
    do {                                                                                           \
        struct device_limits limits = just_enough;                                                 \
        limits.field = (value);                                                                    \
        ASSERT_CONTAINS(reason(&limits), cause);                                                   \
    } while (0)

TEST(a_case_at_every_limit_fits)
{
    assert_null(reason(&just_enough));
}

TEST(each_limit_gives_its_reason)
{
    ASSERT_UNFIT(il_versions, 0, "takes no SPIR-V");
    ASSERT_UNFIT(il_versions, 3, "SPIR-V 1.2, and the device takes 1.0 1.1");
    ASSERT_UNFIT(address_bits, 32, "64-bit addresses");
    ASSERT_UNFIT(has_int64, false, "no 64-bit integers");
    ASSERT_UNFIT(has_half, false, "cl_khr_fp16");
    ASSERT_UNFIT(has_double, false, "no double precision");
    ASSERT_UNFIT(can_specialize, false, "OpenCL 2.2");
    ASSERT_UNFIT(parameter_bytes, 23, "the arguments take 24 bytes");
    ASSERT_UNFIT(work_group_items, 3, "work-group");
    ASSERT_UNFIT(local_bytes, 11, "local memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_case_at_every_limit_fits),
        RUN(each_limit_gives_its_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
