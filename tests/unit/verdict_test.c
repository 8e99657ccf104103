// Judges made-up executions: outcomes, classes, suspects and explanations.
#include "oracle/byte_map.h"
#include "oracle/explain.h"
#include "support/scan.h"
#include "tests/unit/sketch.h"

struct subject {
    const struct test_case *test;
    struct reference reference;
};

// The kernel's first parameter must be its only buffer, and the run the last step.
static const struct subject *subject_of(struct sketch sketch)
{
    struct subject *subject = NEW(&scratch, struct subject, 1);
    subject->test = sketch_case(sketch);
    subject->reference = reference_run(&scratch, subject->test);
    return subject;
}

// A kernel that copies a struct parameter %s to a buffer.
static struct sketch copying(const char *types, const char *value)
{
    return (struct sketch){
        .launch = arena_format(&scratch, BUILD_AND_RUN "arg: buffer 1\narg: %s", value),
        .globals = arena_format(&scratch, "%s\n%%to = OpTypePointer CrossWorkgroup %%s", types),
        .parameters = "%to %s",
        .body = "OpStore %p0 %p1"};
}

static const struct subject *padded_copy(void)
{
    return subject_of(copying("%s = OpTypeStruct %i8 %i16 %i16", "{0x11, 0x3322, 0x5544}"));
}

// A kernel that stores the %i32 constant %a.
static struct sketch storing(const char *set, const char *decorations, const char *constants)
{
    return (struct sketch){.launch =
                               arena_format(&scratch, "%s\n" BUILD_AND_RUN "arg: buffer 1", set),
                           .decorations = decorations,
                           .globals = constants,
                           .parameters = "%out",
                           .body = "OpStore %p0 %a"};
}

static const struct subject *set_of_mixed_sizes(void)
{
    return subject_of(storing("set: 1=07000000", "OpDecorate %a SpecId 1\nOpDecorate %b SpecId 1",
                              "%a = OpSpecConstant %i32 5\n%b = OpSpecConstant %i8 6"));
}

// Bytes that go past the buffer land in its guard.
static struct verdict returned(const struct subject *subject, const char *hex_bytes)
{
    const size_t step = subject->test->launch.steps.count - 1;
    const struct step *run = &subject->test->launch.steps.items[step];
    const size_t size = GUARD_BYTES + argument_size(&run->arguments.items[0],
                                                    case_argument_type(subject->test, run, 0));
    struct bytes given;
    assert_true(scan_hex_bytes(&scratch, &hex_bytes, &given));
    assert_in_range(given.size, size - GUARD_BYTES, size);
    uint8_t *bytes = memset(NEW(&scratch, uint8_t, size), POISON_GUARD, size);
    memcpy(bytes, given.data, given.size);
    struct execution execution = execution_new();
    execution.step = step;
    APPEND(&scratch, execution.buffers, (struct readback){.step = step, .bytes = {bytes, size}});
    return judge(&scratch, subject->test, &subject->reference, execution);
}

static struct verdict crashed(const struct subject *subject, const char *call)
{
    struct execution execution = execution_new();
    execution.outcome = OUTCOME_CRASH;
    execution.reason = "SIGSEGV";
    execution.call = call;
    execution.step =
        subject->test->launch.steps.count - (same_string(call, "clBuildProgram") ? 2 : 1);
    return judge(&scratch, subject->test, &subject->reference, execution);
}

static const char *summary(struct verdict verdict)
{
    return verdict_summary(&scratch, &verdict);
}

static const char *explanation(const struct subject *subject, struct verdict verdict)
{
    const struct result alone = {"a", "A", verdict, ROUTE_IL};
    return explain(&scratch, subject->test, &subject->reference, &alone, 1, 0, NULL);
}

TEST(padding_may_hold_anything_and_members_may_not)
{
    const struct subject *copy = padded_copy();
    assert_string_equal(summary(returned(copy, "11f522334455")), "pass");
    assert_string_equal(summary(returned(copy, "110022334455")), "pass");
    assert_string_equal(summary(returned(copy, "11f522334456")),
                        "mismatch (convention): wrong member of a struct parameter");
    assert_int_equal(returned(copy, "000000000000").mismatch_count, 3);
}

TEST(nans_compare_by_class)
{
    const struct subject *nan = subject_of(copying("%s = OpTypeStruct %float", "{0x7fc00001}"));
    assert_int_equal(returned(nan, "ffffffff").outcome, OUTCOME_PASS);
    assert_int_equal(returned(nan, "0000807f").outcome, OUTCOME_MISMATCH);
    const struct subject *integer = subject_of(copying("%s = OpTypeStruct %i32", "{0x7fc00001}"));
    assert_int_equal(returned(integer, "ffffffff").outcome, OUTCOME_MISMATCH);
}

TEST(only_float_and_half_denormals_may_flush)
{
    const struct type half = {.kind = TYPE_FLOAT, .bits = 16};
    const struct type single = {.kind = TYPE_FLOAT, .bits = 32};
    const struct type twice = {.kind = TYPE_FLOAT, .bits = 64};
    assert_true(leaf_matches(&half, 0x03ff, 0));
    assert_false(leaf_matches(&half, 0x0400, 0));
    assert_true(leaf_matches(&single, 0x80000001, 0x80000000));
    assert_false(leaf_matches(&single, 0, 1));
    assert_false(leaf_matches(&single, 0, 0x80000000));
    assert_false(leaf_matches(&twice, 1, 0));
}

TEST(a_changed_guard_is_a_mismatch)
{
    const struct subject *copy = padded_copy();
    const struct verdict verdict = returned(copy, "11f522334455fafa07");
    const struct signature past_the_end = mismatch_signature("write past the end of a buffer");
    assert_true(verdict_shows(&verdict, &past_the_end));
    ASSERT_CONTAINS(explanation(copy, verdict),
                    "kernel \"k\" wrote 0x07 at offset 8 of argument 0, which has only 6 bytes\n");
}

TEST(a_stray_write_inside_a_buffer_is_a_mismatch)
{
    const struct subject *subject = subject_of((struct sketch){
        .launch = BUILD_AND_RUN "arg: buffer 2", .parameters = "%out", .body = "OpStore %p0 %c1"});
    assert_string_equal(summary(returned(subject, "01000000eeeeeeee")), "pass");
    assert_string_equal(summary(returned(subject, "0100000001000000")),
                        "mismatch (violation): write to memory that should be untouched");
}

static const char *class_of_zeros(struct sketch sketch, const char *zeros)
{
    const struct verdict verdict = returned(subject_of(sketch), zeros);
    assert_true(verdict_accuses(&verdict));
    return class_name(verdict.class);
}

TEST(struct_parameters_are_a_violation_only_where_no_choice_exists)
{
    assert_string_equal(class_of_zeros(copying("%s = OpTypeStruct %i8 %i8", "{0x1, 0x2}"), "0000"),
                        "violation");
    struct sketch mixed = copying("%s = OpTypeStruct %i8 %i16", "{0x1, 0x2}");
    assert_string_equal(class_of_zeros(mixed, "00000000"), "convention");
    mixed.decorations = "OpDecorate %s CPacked";
    assert_string_equal(class_of_zeros(mixed, "000000"), "convention");
    mixed = copying("%s = OpTypeStruct %i16 %i8", "{0x1, 0x2}");
    mixed.decorations = "OpDecorate %s CPacked";
    assert_string_equal(class_of_zeros(mixed, "000000"), "violation");
    assert_string_equal(
        class_of_zeros(copying("%a = OpTypeArray %i8 %c1\n%s = OpTypeStruct %a", "{{0x1}}"), "00"),
        "convention");

    struct sketch by_value =
        copying("%s = OpTypeStruct %i8\n%from = OpTypePointer Function %s", "{0x1}");
    by_value.decorations = "OpDecorate %p1 FuncParamAttr ByVal";
    by_value.parameters = "%to %from";
    by_value.body = "%value = OpLoad %s %p1\nOpStore %p0 %value";
    assert_string_equal(summary(returned(subject_of(by_value), "00")),
                        "mismatch (convention): wrong member of a ByVal struct");
}

TEST(spec_constants_are_a_violation_only_with_unique_ids_and_no_aggregates)
{
    struct sketch sketch = storing("set: 1=07000000", "OpDecorate %a SpecId 1",
                                   "%a = OpSpecConstant %i32 5\n%b = OpSpecConstant %i32 6");
    assert_string_equal(class_of_zeros(sketch, "00000000"), "violation");
    sketch.decorations = "OpDecorate %a SpecId 1\nOpDecorate %b SpecId 1";
    assert_string_equal(class_of_zeros(sketch, "00000000"), "convention");
    sketch.decorations = "OpDecorate %a SpecId 1";
    sketch.globals = "%a = OpSpecConstant %i32 5\n%s = OpTypeStruct %i32\n"
                     "%all = OpSpecConstantComposite %s %a";
    assert_string_equal(class_of_zeros(sketch, "00000000"), "convention");
    sketch.globals = "%a = OpSpecConstant %i32 5\n%v = OpTypeVector %i32 2\n"
                     "%all = OpSpecConstantComposite %v %a %a";
    assert_string_equal(class_of_zeros(sketch, "00000000"), "violation");
}

TEST(an_understated_alignment_is_a_convention_only_where_the_address_can_be_unaligned)
{
    struct sketch sketch = storing("", "", "%a = OpConstant %i32 5");
    sketch.body = "OpStore %p0 %a Aligned 1";
    assert_string_equal(class_of_zeros(sketch, "00000000"), "violation");
    sketch.body = "%n = OpConvertPtrToU %i64 %p0\n%p = OpConvertUToPtr %out %n\n"
                  "OpStore %p %a Aligned 1";
    assert_string_equal(class_of_zeros(sketch, "00000000"), "convention");
    sketch.body = replaced(sketch.body, "Aligned 1", "Aligned 4");
    assert_string_equal(class_of_zeros(sketch, "00000000"), "violation");

    sketch = copying("%s = OpTypeStruct %i32", "{0x1}");
    sketch.body = "%p = OpAccessChain %out %p0 %c0\nOpStore %p %c1 Aligned 1";
    assert_string_equal(class_of_zeros(sketch, "00000000"), "violation");
    sketch.decorations = "OpDecorate %s CPacked";
    assert_string_equal(class_of_zeros(sketch, "00000000"), "convention");
}

TEST(a_member_that_is_misaligned_only_in_a_later_element_is_a_convention)
{
    struct sketch sketch = copying("%s = OpTypeStruct %i16 %i8", "{0x1, 0x2}");
    sketch.decorations = "OpDecorate %s CPacked";
    sketch.launch = replaced(sketch.launch, "buffer 1", "buffer 2");
    assert_string_equal(class_of_zeros(sketch, "000000000000"), "violation");
    struct sketch in_array = sketch;
    in_array.globals = arena_format(&scratch, "%s\n%%a = OpTypeArray %%s %%c2", sketch.globals);
    assert_string_equal(class_of_zeros(in_array, "000000000000"), "convention");
    sketch.body = "%p = OpPtrAccessChain %to %p0 %c1\nOpStore %p %p1";
    assert_string_equal(class_of_zeros(sketch, "000000000000"), "convention");
}

TEST(layout_excuses_nothing_before_bytes_are_passed)
{
    const struct subject *copy = padded_copy();
    assert_string_equal(summary(crashed(copy, "clBuildProgram")),
                        "crash (violation) in clBuildProgram: SIGSEGV");
    assert_int_equal(crashed(copy, "clCreateKernel").class, CLASS_VIOLATION);
    assert_int_equal(crashed(copy, "clSetKernelArg").class, CLASS_CONVENTION);
}

TEST(without_a_reference_nobody_is_accused)
{
    const struct subject *mixed = set_of_mixed_sizes();
    const struct verdict crash = crashed(mixed, "clBuildProgram");
    assert_int_equal(crash.class, CLASS_DIVERGENCE);
    assert_false(verdict_accuses(&crash));

    struct result agree[] = {{"a", "A", returned(mixed, "07000000"), ROUTE_IL},
                             {"b", "B", returned(mixed, "07000000"), ROUTE_IL}};
    compare_targets(&scratch, mixed->test, &mixed->reference, agree, 2);
    assert_string_equal(summary(agree[0].verdict), "pass");

    struct result differ[] = {{"a", "A", returned(mixed, "07000000"), ROUTE_IL},
                              {"b", "B", returned(mixed, "05000000"), ROUTE_IL}};
    compare_targets(&scratch, mixed->test, &mixed->reference, differ, 2);
    assert_string_equal(summary(differ[0].verdict), "mismatch (divergence): targets disagree");
    assert_false(verdict_accuses(&differ[0].verdict));
    ASSERT_CONTAINS(explanation(mixed, differ[0].verdict), "is 0x00000007, but 0x00000005 on b");
}

static bool first_is_suspect(const struct subject *subject, struct result *results, size_t count)
{
    compare_targets(&scratch, subject->test, &subject->reference, results, count);
    return results[0].verdict.is_suspect;
}

TEST(suspect_means_two_vendors_alike_and_none_right)
{
    const struct subject *copy = padded_copy();
    const struct result wrong = {"a", "A", returned(copy, "11f500004455"), ROUTE_IL};
    const struct result same_vendor = {"a2", "A", wrong.verdict, ROUTE_IL};
    const struct result alike = {"b", "B", wrong.verdict, ROUTE_IL};
    const struct result otherwise = {"b", "B", returned(copy, "11f599994455"), ROUTE_IL};
    const struct result crash = {"b", "B", crashed(copy, "clBuildProgram"), ROUTE_IL};
    const struct result right = {"c", "C", returned(copy, "11f522334455"), ROUTE_IL};
    assert_true(first_is_suspect(copy, (struct result[]){wrong, alike}, 2));
    assert_false(first_is_suspect(copy, (struct result[]){wrong, same_vendor}, 2));
    assert_false(first_is_suspect(copy, (struct result[]){wrong, otherwise}, 2));
    assert_false(first_is_suspect(copy, (struct result[]){wrong, crash}, 2));
    assert_false(first_is_suspect(copy, (struct result[]){wrong, alike, right}, 3));
}

TEST(a_wrong_member_is_explained_with_its_source_and_the_other_targets)
{
    const struct subject *copy = padded_copy();
    const struct result results[] = {{"a", "A", returned(copy, "11f544554455"), ROUTE_IL},
                                     {"b", "B", returned(copy, "11f522334455"), ROUTE_IL},
                                     {"c", "C", crashed(copy, "clBuildProgram"), ROUTE_IL}};
    assert_string_equal(
        explain(&scratch, copy->test, &copy->reference, results, COUNT_OF(results), 0, NULL),
        "kernel \"k\", element [0].1 of argument 0: expected 0x3322, seen 0x5544\n"
        "  it should come from member .1 of argument 1, at offset 2 of {i8, i16, i16}\n"
        "  what was seen matches the bytes at offset 4, in member .2 of argument 1\n"
        "  other targets: b 0x3322, c (crash)\n"
        "a matter of convention, because of: natural-layout\n");
    ASSERT_CONTAINS(explanation(copy, returned(copy, "f5f522334455")), "put in padding");
    ASSERT_CONTAINS(explanation(copy, returned(copy, "eeeeeeeeeeee")), "nothing was written");
}

TEST(a_wrong_constant_is_explained_with_its_spec_id)
{
    const struct subject *subject = subject_of(
        storing("set: 3=07000000", "OpDecorate %a SpecId 3", "%a = OpSpecConstant %i32 5"));
    const char *text = explanation(subject, returned(subject, "05000000"));
    ASSERT_CONTAINS(text, "expected 0x00000007, seen 0x00000005");
    ASSERT_CONTAINS(text, "(SpecId 3, default 0x00000005, set to 0x00000007)");
    ASSERT_CONTAINS(text, "what was seen matches its default");
}

// The `bytes` note of a kernel that converts the first member of {%i32, %i32} and stores it.
static const char *bytes_of_converted(const char *op, const char *type, const char *value,
                                      const char *seen)
{
    const struct subject *subject = subject_of((struct sketch){
        .launch = arena_format(&scratch, BUILD_AND_RUN "arg: buffer 1\narg: {%s, 0}", value),
        .globals = arena_format(
            &scratch, "%%s = OpTypeStruct %%i32 %%i32\n%%to = OpTypePointer CrossWorkgroup %s",
            type),
        .parameters = "%to %s",
        .body = arena_format(
            &scratch, "%%a = OpCompositeExtract %%i32 %%p1 0\n%%b = %s %s %%a\nOpStore %%p0 %%b",
            op, type)});
    const struct verdict verdict = returned(subject, seen);
    return byte_map(&scratch, subject->test, &subject->reference, &verdict.execution);
}

TEST(a_converted_member_has_each_wrong_byte_marked)
{
    ASSERT_CONTAINS(bytes_of_converted("OpUConvert", "%i64", "0x04030201", "a1a2a3a400000000"),
                    "expected 01020304 00000000\nseen     a1a2a3a4 ........\n");
    ASSERT_CONTAINS(bytes_of_converted("OpSConvert", "%i64", "0xffffffff", "ffa2ffa400000000"),
                    "expected ffffffff 00000000\nseen     ffa2ffa4 ........\n");
    ASSERT_CONTAINS(bytes_of_converted("OpUConvert", "%i16", "0x04030201", "01a2"),
                    "expected 01020304 00000000\nseen     01a2.... ........\n");
}

TEST(a_wrong_extension_is_no_byte_of_the_struct)
{
    const char *note = bytes_of_converted("OpUConvert", "%i64", "0x84030200", "00020384ffffffff");
    ASSERT_CONTAINS(note, "seen     00020384ffffffff\n");
    assert_null(strstr(note, "argument 1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(padding_may_hold_anything_and_members_may_not),
        RUN(nans_compare_by_class),
        RUN(only_float_and_half_denormals_may_flush),
        RUN(a_changed_guard_is_a_mismatch),
        RUN(a_stray_write_inside_a_buffer_is_a_mismatch),
        RUN(struct_parameters_are_a_violation_only_where_no_choice_exists),
        RUN(spec_constants_are_a_violation_only_with_unique_ids_and_no_aggregates),
        RUN(an_understated_alignment_is_a_convention_only_where_the_address_can_be_unaligned),
        RUN(a_member_that_is_misaligned_only_in_a_later_element_is_a_convention),
        RUN(layout_excuses_nothing_before_bytes_are_passed),
        RUN(without_a_reference_nobody_is_accused),
        RUN(suspect_means_two_vendors_alike_and_none_right),
        RUN(a_wrong_member_is_explained_with_its_source_and_the_other_targets),
        RUN(a_wrong_constant_is_explained_with_its_spec_id),
        RUN(a_converted_member_has_each_wrong_byte_marked),
        RUN(a_wrong_extension_is_no_byte_of_the_struct),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
