// A merged case is legal, fits the device that its parts fit, and computes what they compute.
#include "runner/batch_execution.h"
#include "runner/source/lower.h"
#include "tests/unit/outputs.h"

static const struct device_limits usual_device = {.il_versions = 0x7f,
                                                  .address_bits = 64,
                                                  .has_int64 = true,
                                                  .has_half = true,
                                                  .has_double = true,
                                                  .can_specialize = true,
                                                  .parameter_bytes = 1024,
                                                  .work_group_items = 4,
                                                  .global_variable_bytes = 64};

// With a helper function, a loop, a built-in, a decoration group, names, and two kernels that talk
// through a program-scope variable.
static const char elaborate[] = "; spirvet-case: 1\n"
                                "; Version: 1.4\n"
                                "; set: 7=03000000\n"
                                "; build:\n"
                                "; run: \"write\"\n"
                                "; arg: 100\n"
                                "; run: \"read\" global 2\n"
                                "; arg: buffer 2\n"
                                "OpCapability Addresses\n"
                                "OpCapability Kernel\n"
                                "OpCapability Int64\n"
                                "OpCapability Linkage\n"
                                "%std = OpExtInstImport \"OpenCL.std\"\n"
                                "OpMemoryModel Physical64 OpenCL\n"
                                "OpEntryPoint Kernel %write \"write\" %stored\n"
                                "OpEntryPoint Kernel %read \"read\" %stored %ids\n"
                                "OpName %read \"read\"\n"
                                "OpName %start \"start\"\n"
                                "OpName %i32 \"int\"\n"
                                "OpDecorate %ids BuiltIn GlobalInvocationId\n"
                                "OpDecorate %ids LinkageAttributes \"ids\" Import\n"
                                "OpDecorate %rounds SpecId 7\n"
                                "OpDecorate %group Alignment 32\n"
                                "%group = OpDecorationGroup\n"
                                "OpGroupDecorate %group %stored %out %ids\n"
                                "%void = OpTypeVoid\n"
                                "%bool = OpTypeBool\n"
                                "%i32 = OpTypeInt 32 0\n"
                                "%i64 = OpTypeInt 64 0\n"
                                "%v3 = OpTypeVector %i64 3\n"
                                "%input = OpTypePointer Input %v3\n"
                                "%global = OpTypePointer CrossWorkgroup %i32\n"
                                "%private = OpTypePointer Function %i32\n"
                                "%writer = OpTypeFunction %void %i32\n"
                                "%reader = OpTypeFunction %void %global\n"
                                "%unary = OpTypeFunction %i32 %i32\n"
                                "%c0 = OpConstant %i32 0\n"
                                "%c1 = OpConstant %i32 1\n"
                                "%rounds = OpSpecConstant %i32 1\n"
                                "%ids = OpVariable %input Input\n"
                                "%stored = OpVariable %global CrossWorkgroup %c0\n"
                                "%next = OpFunction %i32 None %unary\n"
                                "%x = OpFunctionParameter %i32\n"
                                "%l0 = OpLabel\n"
                                "%y = OpIAdd %i32 %x %c1\n"
                                "OpReturnValue %y\n"
                                "OpFunctionEnd\n"
                                "%write = OpFunction %void None %writer\n"
                                "%given = OpFunctionParameter %i32\n"
                                "%l1 = OpLabel\n"
                                "OpStore %stored %given\n"
                                "OpReturn\n"
                                "OpFunctionEnd\n"
                                "%read = OpFunction %void None %reader\n"
                                "%out = OpFunctionParameter %global\n"
                                "%start = OpLabel\n"
                                "%kept = OpVariable %private Function\n"
                                "OpCopyMemory %kept %stored\n"
                                "OpBranch %loop\n"
                                "%loop = OpLabel\n"
                                "%i = OpPhi %i32 %c0 %start %j %loop\n"
                                "%j = OpFunctionCall %i32 %next %i\n"
                                "%more = OpULessThan %bool %j %rounds\n"
                                "OpBranchConditional %more %loop %end\n"
                                "%end = OpLabel\n"
                                "%id3 = OpLoad %v3 %ids\n"
                                "%id = OpCompositeExtract %i64 %id3 0\n"
                                "%slot = OpPtrAccessChain %global %out %id\n"
                                "%base = OpLoad %i32 %kept\n"
                                "%sum = OpExtInst %i32 %std u_add_sat %base %j\n"
                                "OpStore %slot %sum\n"
                                "OpReturn\n"
                                "OpFunctionEnd\n";

// Undefined bytes are zeros.
static struct execution as_execution(const struct test_case *test)
{
    const struct reference reference = reference_run(&scratch, test);
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s", reference.reason);
    struct execution execution = execution_new();
    for (size_t a = 0; a < reference.arguments.count; a++) {
        const struct traced_argument *traced = &reference.arguments.items[a];
        for (size_t at = 0; at < traced->size; at++)
            if (!tag_is_known(traced->tags[at]))
                traced->bytes[at] = 0;
        if (traced->is_buffer)
            APPEND(&scratch, execution.buffers,
                   (struct readback){
                       traced->step, traced->argument, {traced->bytes, traced->size}, NULL});
    }
    return execution;
}

static const char *describe(struct execution execution)
{
    struct text text = text_new(&scratch);
    for (size_t b = 0; b < execution.buffers.count; b++) {
        const struct readback *buffer = &execution.buffers.items[b];
        text_add(&text, "%zu.%zu=%s ", buffer->step, buffer->argument, hex(buffer->bytes));
    }
    return text.data;
}

static const struct test_case *checked_merge(const struct test_case *const *cases, size_t count,
                                             const struct device_limits *device)
{
    const struct batch batch = batch_merge(&scratch, cases, count, device->parameter_bytes);
    const struct test_case *merged = batch.merged;
    struct error error = {0};
    REQUIRE(case_create(&scratch, &merged->module, &merged->launch, &error), "%s", error.message);
    const char *unfit = case_unfit_reason(&scratch, merged, device);
    REQUIRE(!unfit, "%s", unfit);
    const struct execution whole = as_execution(merged);
    for (size_t p = 0; p < count; p++) {
        assert_true(case_can_batch(cases[p]));
        assert_string_equal(describe(execution_of_part(&scratch, &batch, p, &whole)),
                            describe(as_execution(cases[p])));
    }
    return merged;
}

static const struct test_case *merge_seeds(uint64_t seed, size_t count, enum subjects subjects,
                                           const struct device_limits *device)
{
    const struct mask mask =
        mask_aimed(mask_for_device(device, ALL_FEATURES), &(struct aim){.subjects = subjects});
    const struct test_case **cases = NEW(&scratch, const struct test_case *, count);
    feature_set features = 0;
    for (size_t p = 0; p < count; seed++) {
        size_t checks = 0;
        cases[p] = generate_unchecked(&scratch, seed, &mask, &checks);
        if (case_can_batch(cases[p]) && batch_kind(cases[p]) == batch_kind(cases[0]))
            features |= case_features(cases[p++]);
    }
    const struct test_case *merged = checked_merge(cases, count, device);
    // Counts add up.
    const feature_set changed =
        (case_features(merged) ^ features) & ~(features_parse("many-spec-ids") & ~features);
    REQUIRE(!changed, "merging changes: %s", features_write(&scratch, changed));
    return merged;
}

TEST(generated_cases_merge)
{
    static const size_t counts[] = {1, 2, 3, 8, 16, 40, 100};
    static const uint64_t limits[] = {256, 1024, 4096};
    for (uint32_t i = 0; i < SEEDS(105); i++) {
        struct device_limits device = usual_device;
        device.il_versions = 1U << i % 5;
        device.address_bits = i % 4 ? 64 : 32;
        device.parameter_bytes = limits[i % COUNT_OF(limits)];
        merge_seeds(1000ULL * i, counts[i % COUNT_OF(counts)], ALL_SUBJECTS, &device);
        arena_free(&scratch);
    }
}

TEST(a_merged_case_is_a_case_like_any_other)
{
    struct device_limits device = usual_device;
    device.il_versions = 1;
    const struct test_case *merged = merge_seeds(0, 32, NO_COMPUTATION, &device);
    assert_in_range(count_opcode(merged, SpvOpEntryPoint), 2, 16);
    assert_true(case_hash(parsed(case_write(&scratch, merged))) == case_hash(merged));
    assert_true(case_hash(case_copy(&scratch, merged)) == case_hash(merged));
    struct error error = {0};
    size_t build = 0;
    while (merged->launch.steps.items[build].kind != STEP_BUILD)
        build++;
    REQUIRE(lower_to_source(&scratch, merged, build, &error), "%s", error.message);
}

TEST(one_case_stays_as_it_is)
{
    const struct test_case *test = parsed(elaborate);
    assert_true(case_hash(checked_merge(&test, 1, &usual_device)) == case_hash(test));
}

TEST(kernels_with_blocks_calls_and_variables_are_fused)
{
    const struct test_case *cases[] = {parsed(elaborate),
                                       parsed(replaced(elaborate, "7=03", "7=05")),
                                       parsed(replaced(elaborate, "arg: 100", "arg: 200"))};
    const struct test_case *merged = checked_merge(cases, COUNT_OF(cases), &usual_device);
    assert_string_equal(case_output_words(merged), "103 103 | 105 105 | 203 203");
    assert_int_equal(count_opcode(merged, SpvOpEntryPoint), 2);
    assert_int_equal(count_opcode(merged, SpvOpExtInstImport), 1);
    assert_int_equal(count_opcode(merged, SpvOpConstant), 2);
    // The built-in, and two for each part.
    assert_int_equal(count_opcode(merged, SpvOpVariable), 7);
}

TEST(kernels_that_differ_or_cannot_be_fused_stay_apart)
{
    static const char *const changes[][2] = {
        {"global 2", "global 1"},
        {"global 2", "global 2 local 2"},
        {"OpName %read", "OpExecutionMode %read ContractionOff\nOpName %read"},
        {"%read = OpFunction %void None", "%read = OpFunction %void DontInline"},
        {"OpStore %slot %sum\n", "OpStore %slot %sum\nOpReturn\n%dead = OpLabel\n"},
        {"; arg: buffer 2\n", "; arg: buffer 2\n; run: \"read\"\n; arg: buffer 1\n"},
    };
    for (size_t c = 0; c < COUNT_OF(changes); c++) {
        const struct test_case *changed = parsed(replaced(elaborate, changes[c][0], changes[c][1]));
        const struct test_case *cases[] = {parsed(elaborate), changed};
        assert_int_equal(count_opcode(checked_merge(cases, 2, &usual_device), SpvOpEntryPoint), 3);
        cases[0] = changed;
        checked_merge(cases, 2, &usual_device);
    }
}

TEST(some_cases_need_a_build_of_their_own)
{
    static const char *const changes[][2] = {
        {"; run: \"read\"", "; build:\n; run: \"read\""},
        {"; run: \"read\"", "; set: 7=01000000\n; run: \"read\""},
        {"OpDecorate %rounds",
         "OpDecorate %next LinkageAttributes \"next\" Export\nOpDecorate %rounds"},
    };
    for (size_t c = 0; c < COUNT_OF(changes); c++)
        assert_false(case_can_batch(parsed(replaced(elaborate, changes[c][0], changes[c][1]))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(generated_cases_merge),
        RUN(a_merged_case_is_a_case_like_any_other),
        RUN(one_case_stays_as_it_is),
        RUN(kernels_with_blocks_calls_and_variables_are_fused),
        RUN(kernels_that_differ_or_cannot_be_fused_stay_apart),
        RUN(some_cases_need_a_build_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
