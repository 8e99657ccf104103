// What a specification leaves to the driver is never a violation, and a pass says what it checked.
#include "oracle/comparison.h"
#include "oracle/explain.h"
#include "tests/unit/outputs.h"

static const struct device_limits least_3_0 = {
    .constant_arguments = 2,
    .constant_bytes = 64,
    .buffer_alignment = 64,
    .atomic_capabilities = ORDER_RELAXED | SCOPE_WORK_GROUP,
    .fence_capabilities = ORDER_RELAXED | ORDER_ACQUIRE_RELEASE | SCOPE_WORK_GROUP};

static struct execution failure(enum outcome outcome, const char *reason)
{
    struct execution execution = execution_new();
    execution.outcome = outcome;
    execution.reason = reason;
    execution.call = "clBuildProgram";
    execution.limits = &least_3_0;
    return execution;
}

// The class and the explanation.
static const char *judged(const struct test_case *test, struct execution execution)
{
    const struct reference reference = reference_run(&scratch, test);
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s", reference.reason);
    const struct result result = {"a", "A", judge(&scratch, test, &reference, execution),
                                  execution.route};
    return arena_format(&scratch, "%s\n%s", class_name(result.verdict.class),
                        explain(&scratch, test, &reference, &result, 1, 0, NULL));
}

static struct sketch with_buffer(const char *globals, const char *body)
{
    return (struct sketch){.launch = BUILD_AND_RUN "arg: buffer 4",
                           .globals = globals,
                           .parameters = "%out",
                           .body = body};
}

static void assert_crash_is(const struct test_case *test, const char *class, const char *why)
{
    const char *text = judged(test, failure(OUTCOME_CRASH, "SIGSEGV"));
    REQUIRE(starts_with(text, class), "not a %s: %s", class, text);
    ASSERT_CONTAINS(text, why);
}

static const struct test_case *loop_entered_at(const char *entries)
{
    return sketch_case(with_buffer("%no = OpConstantFalse %bool",
                                   arena_format(&scratch,
                                                "OpBranchConditional %%no %s\n"
                                                "%%a = OpLabel\nOpBranch %%b\n"
                                                "%%b = OpLabel\nOpBranchConditional %%no %%a %%z\n"
                                                "%%z = OpLabel",
                                                entries)));
}

TEST(irreducible_control_flow_accuses_nobody)
{
    assert_crash_is(loop_entered_at("%a %b"), "divergence", "irreducible");
    assert_crash_is(loop_entered_at("%a %z"), "violation", "");
}

TEST(an_initialised_workgroup_variable_accuses_nobody)
{
    const char *variable =
        "%local = OpTypePointer Workgroup %i32\n%v = OpVariable %local Workgroup";
    assert_crash_is(sketch_case(with_buffer(variable, "")), "violation", "");
    assert_crash_is(sketch_case(with_buffer(arena_format(&scratch, "%s %%c1", variable), "")),
                    "divergence", "Workgroup");
}

TEST(the_bytes_of_a_bool_accuse_nobody)
{
    assert_crash_is(sketch_case(with_buffer("%to_bool = OpTypePointer Function %bool\n"
                                            "%to_byte = OpTypePointer Function %i8",
                                            "%v = OpVariable %to_bool Function\n"
                                            "%bytes = OpBitcast %to_byte %v")),
                    "divergence", "bit pattern");
}

TEST(a_spec_id_is_a_violation_only_in_its_plain_form)
{
    struct sketch sketch =
        with_buffer("%a = OpSpecConstant %i32 5\n%b = OpSpecConstant %i32 5", "OpStore %p0 %a");
    sketch.decorations = "OpDecorate %a SpecId 1";
    assert_crash_is(sketch_case(sketch), "violation", "");
    const struct test_case *old =
        parsed(replaced(sketch_text(sketch), "Version: 1.2", "Version: 1.0"));
    assert_crash_is(old, "convention", "SPIR-V 1.0");
    struct execution as_source = failure(OUTCOME_CRASH, "SIGSEGV");
    as_source.route = ROUTE_SOURCE;
    assert_true(starts_with(judged(old, as_source), "violation"));

    sketch.decorations = "OpDecorate %g SpecId 1\n%g = OpDecorationGroup\nOpDecorate %a SpecId 1";
    assert_crash_is(sketch_case(sketch), "convention", "decoration group");
    sketch.decorations = "OpDecorate %g SpecId 1\n%g = OpDecorationGroup\nOpGroupDecorate %g %a";
    assert_crash_is(sketch_case(sketch), "convention", "decoration group");
    sketch.decorations = arena_format(&scratch, "%s %%b", sketch.decorations);
    assert_crash_is(sketch_case(sketch), "divergence", "several targets");
}

static const struct test_case *with_constants(const char *variables)
{
    return sketch_case(with_buffer(arena_format(&scratch,
                                                "%%v16 = OpTypeVector %%i32 16\n"
                                                "%%zero = OpConstantNull %%v16\n"
                                                "%%wide = OpTypePointer UniformConstant %%v16\n"
                                                "%%one = OpTypePointer UniformConstant %%i32\n"
                                                "%%x = OpVariable %%one UniformConstant %%c1\n%s",
                                                variables),
                                   ""));
}

TEST(constants_past_the_devices_limits_accuse_nobody)
{
    assert_crash_is(with_constants("%y = OpVariable %one UniformConstant %c2"), "violation", "");
    assert_crash_is(with_constants("%y = OpVariable %one UniformConstant %c2\n"
                                   "%z = OpVariable %one UniformConstant %c3"),
                    "divergence", "CL_DEVICE_MAX_CONSTANT_ARGS is 2");
    assert_crash_is(with_constants("%y = OpVariable %wide UniformConstant %zero"), "divergence",
                    "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE");
}

TEST(orders_and_scopes_that_the_device_does_not_report_accuse_nobody)
{
    static const char *const rows[][2] = {
        {"OpControlBarrier %c2 %c2 %acquire_release", "violation"},
        {"OpControlBarrier %c2 %c2 %sequential", "divergence"},
        {"%old = OpAtomicIIncrement %i32 %p0 %c2 %c0", "violation"},
        {"%old = OpAtomicIIncrement %i32 %p0 %c1 %c0", "divergence"},
        {"%cast = OpBitcast %to_float %p0\n%old = OpAtomicLoad %float %cast %c2 %c0", "convention"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        struct sketch sketch = with_buffer("%acquire_release = OpConstant %i32 0x108\n"
                                           "%sequential = OpConstant %i32 0x110\n"
                                           "%to_float = OpTypePointer CrossWorkgroup %float",
                                           rows[r][0]);
        sketch.launch = "build:\nrun: \"k\" global 1 local 1\narg: buffer 1";
        assert_crash_is(sketch_case(sketch), rows[r][1], "");
    }
}

TEST(a_buffer_is_as_aligned_as_the_device_says)
{
    assert_crash_is(sketch_case(with_buffer("", "OpStore %p0 %c1 Aligned 64")), "violation", "");
    assert_crash_is(sketch_case(with_buffer("", "OpStore %p0 %c1 Aligned 128")), "divergence",
                    "promises 64");
    assert_crash_is(sketch_case(with_buffer("%mask = OpConstant %i64 127",
                                            "%address = OpConvertPtrToU %i64 %p0\n"
                                            "%low = OpBitwiseAnd %i64 %address %mask")),
                    "divergence", "promises 64");
}

TEST(time_and_memory_are_the_drivers_to_spend)
{
    const struct test_case *test = sketch_case(with_buffer("", ""));
    ASSERT_CONTAINS(judged(test, failure(OUTCOME_HANG, "did not return in 9 s")),
                    "convention\nclBuildProgram did not return in 9 s");
    assert_true(
        starts_with(judged(test, failure(OUTCOME_API_ERROR, "CL_OUT_OF_RESOURCES")), "convention"));
    assert_true(
        starts_with(judged(test, failure(OUTCOME_API_ERROR, "CL_INVALID_VALUE")), "violation"));
    struct execution abort = failure(OUTCOME_CRASH, "SIGABRT");
    abort.output = "LLVM ERROR: out of memory\n";
    assert_true(starts_with(judged(test, abort), "convention"));
}

TEST(a_driver_may_warn_of_anything)
{
    const struct execution refusal = failure(OUTCOME_BUILD_FAILURE, "CL_BUILD_PROGRAM_FAILURE");
    struct sketch sketch = {.launch = "build: \"-Werror\"\nrun: \"k\""};
    assert_true(starts_with(judged(sketch_case(sketch), refusal), "divergence"));
    assert_crash_is(sketch_case(sketch), "violation", "");
}

#define RUN_TWO "run: \"k\"\narg: buffer 2\n"

TEST(a_rebuild_need_not_start_a_variable_afresh)
{
    struct sketch sketch = {.launch = "build:\n" RUN_TWO RUN_TWO "build:\n" RUN_TWO RUN_TWO,
                            .decorations = "OpDecorate %spec SpecId 1",
                            .globals = "%spec = OpSpecConstant %i32 2\n"
                                       "%written = OpVariable %out CrossWorkgroup %c4\n"
                                       "%kept = OpVariable %out CrossWorkgroup %spec",
                            .parameters = "%out",
                            .body = "OpCopyMemory %p0 %written\nOpStore %written %c1\n"
                                    "%next = OpPtrAccessChain %out %p0 %c1\n"
                                    "OpCopyMemory %next %kept"};
    assert_string_equal(case_output_words(sketch_case(sketch)), "4 2 | 1 2 | ? 2 | 1 2");
    sketch.launch = "build:\nset: 1=03000000\nbuild:\n" RUN_TWO;
    assert_string_equal(case_output_words(sketch_case(sketch)), "4 ?");
}

static const char *comparison_text(struct sketch sketch)
{
    const struct test_case *test = extended_sketch_case(sketch);
    const struct reference reference = reference_run(&scratch, test);
    const struct verdict pass = {.execution = execution_new()};
    return comparison_describe(&scratch, &reference, comparison_of(test, &reference, &pass));
}

TEST(a_pass_counts_the_written_values_that_it_compared)
{
    assert_string_equal(comparison_text(with_buffer("", "OpStore %p0 %c1")),
                        "1 of 1 written value compared");
    ASSERT_CONTAINS(comparison_text(with_buffer("", "")), "warning: no value was compared");
    ASSERT_CONTAINS(comparison_text(with_buffer("", "%address = OpConvertPtrToU %i32 %p0\n"
                                                    "OpStore %p0 %address")),
                    "warning: 0 of 1 written");
    ASSERT_CONTAINS(comparison_text(with_buffer("%x = OpConstant %float 1",
                                                "%y = OpExtInst %float %std native_sin %x\n"
                                                "%bits = OpBitcast %i32 %y\nOpStore %p0 %bits")),
                    "warning: 0 of 1 written");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(irreducible_control_flow_accuses_nobody),
        RUN(an_initialised_workgroup_variable_accuses_nobody),
        RUN(the_bytes_of_a_bool_accuse_nobody),
        RUN(a_spec_id_is_a_violation_only_in_its_plain_form),
        RUN(constants_past_the_devices_limits_accuse_nobody),
        RUN(orders_and_scopes_that_the_device_does_not_report_accuse_nobody),
        RUN(a_buffer_is_as_aligned_as_the_device_says),
        RUN(time_and_memory_are_the_drivers_to_spend),
        RUN(a_driver_may_warn_of_anything),
        RUN(a_rebuild_need_not_start_a_variable_afresh),
        RUN(a_pass_counts_the_written_values_that_it_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
