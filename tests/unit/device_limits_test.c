// A case that a device cannot take is skipped, with the reason.
#include "cli/input/source/source_input.h"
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

// The constants %c0 to %c4 are also the scopes, from CrossDevice to Invocation.
static bool fits(const char *instruction, const struct device_limits *limits)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                                    .globals = "%acquire_release = OpConstant %i32 0x108\n"
                                               "%sequential = OpConstant %i32 0x110",
                                    .parameters = "%out",
                                    .body = instruction});
    return !case_unfit_reason(&scratch, test, limits);
}

TEST(scopes_and_orders_follow_the_version_and_the_queries)
{
    struct device_limits devices[] = {just_enough, just_enough, just_enough, just_enough};
    devices[1].atomic_capabilities = ORDER_RELAXED | SCOPE_WORK_GROUP;
    devices[1].fence_capabilities = ORDER_RELAXED | ORDER_ACQUIRE_RELEASE | SCOPE_WORK_GROUP;
    devices[2].atomic_capabilities = devices[2].fence_capabilities = UINT64_MAX;
    devices[3] = devices[2];
    devices[3].has_subgroups = true;
    // OpenCL 1.2, the least of 3.0, 2.0, and that with subgroups.
    static const struct {
        const char *instruction;
        bool fits[COUNT_OF(devices)];
    } rows[] = {
        {"OpControlBarrier %c2 %c2 %sequential", {true, true, true, true}},
        {"OpControlBarrier %c2 %c2 %acquire_release", {false, true, true, true}},
        {"OpControlBarrier %c2 %c1 %sequential", {false, false, true, true}},
        {"OpControlBarrier %c3 %c2 %sequential", {false, false, false, true}},
        {"OpControlBarrier %c1 %c2 %sequential", {false, false, false, false}},
        {"OpMemoryBarrier %c3 %sequential", {false, false, false, true}},
        {"OpMemoryBarrier %c4 %sequential", {false, false, true, true}},
        {"%old = OpAtomicIIncrement %i32 %p0 %c1 %c0", {true, true, true, true}},
        {"%old = OpAtomicIIncrement %i32 %p0 %c2 %c0", {false, true, true, true}},
        {"%old = OpAtomicIIncrement %i32 %p0 %c2 %sequential", {false, false, true, true}},
        {"%old = OpAtomicIIncrement %i32 %p0 %c4 %c0", {false, false, false, false}},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        for (size_t d = 0; d < COUNT_OF(devices); d++)
            REQUIRE(fits(rows[r].instruction, &devices[d]) == rows[r].fits[d], "%s on device %zu",
                    rows[r].instruction, d);
}

TEST(padding_between_local_objects_counts)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: local 1\narg: local 1",
                                    .globals = "%narrow = OpTypePointer Workgroup %i8\n"
                                               "%wide = OpTypePointer Workgroup %i64",
                                    .parameters = "%narrow %wide"});
    ASSERT_CONTAINS(case_unfit_reason(&scratch, test, &just_enough), "local memory");
}

TEST(another_language_version_matters_only_to_source)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = "build: \"-cl-std=CL2.0\"\nrun: \"k\""});
    struct device_limits limits = just_enough;
    assert_null(case_unfit_reason(&scratch, test, &limits));
    limits.is_lowered = true;
    ASSERT_CONTAINS(case_unfit_reason(&scratch, test, &limits), "OpenCL C 1.2");
}

static const char *reason_without_doubles(const char *arguments, bool is_lowered)
{
    struct input input;
    const char *text =
        arena_format(&scratch, "kernel void k(float x) { printf(\"%%f %%f\", %s); }", arguments);
    assert_int_equal(input_compile(&scratch, "k.cl", text, false, &(struct launch_overrides){0},
                                   &input, &(struct error){0}),
                     INPUT_READY);
    struct device_limits limits = just_enough;
    limits.il_versions = UINT32_MAX;
    limits.constant_bytes = 64;
    limits.has_double = false;
    limits.is_lowered = is_lowered;
    return case_unfit_reason(&scratch, input.test, &limits);
}

TEST(source_that_prints_floats_needs_no_doubles)
{
    assert_null(reason_without_doubles("x, 0.1f", true));
    ASSERT_CONTAINS(reason_without_doubles("x, 0.1f", false), "double");
    ASSERT_CONTAINS(reason_without_doubles("x, 0.1", true), "double");
    ASSERT_CONTAINS(reason_without_doubles("x, (float)(x * 0.5)", true), "double");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_case_at_every_limit_fits),
        RUN(each_limit_gives_its_reason),
        RUN(scopes_and_orders_follow_the_version_and_the_queries),
        RUN(padding_between_local_objects_counts),
        RUN(another_language_version_matters_only_to_source),
        RUN(source_that_prints_floats_needs_no_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
