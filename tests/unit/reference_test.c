// Small modules whose results are worked out by hand.
#include "tests/unit/outputs.h"

#define RUN_WITH(buffer) "run: \"k\"\narg: " buffer "\n"

static const char *outputs(struct sketch sketch)
{
    return case_outputs(sketch_case(sketch));
}

static void assert_stops(struct sketch sketch, enum reference_status status, const char *cause)
{
    assert_case_stops(sketch_case(sketch), status, cause);
}

static const char *specialised(const char *launch)
{
    return outputs((struct sketch){.launch = launch,
                                   .decorations = "OpDecorate %spec SpecId 7",
                                   .globals = "%spec = OpSpecConstant %i32 0x11223344",
                                   .parameters = "%out",
                                   .body = "OpStore %p0 %spec"});
}

#define RUN_ONE RUN_WITH("buffer 1")

TEST(the_default_holds_until_it_is_set_and_the_last_set_wins)
{
    assert_string_equal(specialised("build:\n" RUN_ONE), "44332211");
    assert_string_equal(specialised("set: 7=01020304\nbuild:\n" RUN_ONE), "01020304");
    assert_string_equal(specialised("set: 7=01020304\nset: 7=0a0b0c0d\nbuild:\n" RUN_ONE),
                        "0a0b0c0d");
}

TEST(a_set_takes_effect_at_the_next_build_and_persists)
{
    assert_string_equal(specialised("build:\nset: 7=01020304\n" RUN_ONE "build:\n" RUN_ONE
                                    "build:\n" RUN_ONE "set: 7=0a0b0c0d\nbuild:\n" RUN_ONE),
                        "44332211 01020304 01020304 0a0b0c0d");
}

TEST(constants_on_one_id_keep_their_defaults_or_take_the_same_bits)
{
    struct sketch sketch = {.launch = "build:\n" RUN_ONE,
                            .decorations = "OpDecorate %a SpecId 1\nOpDecorate %b SpecId 1",
                            .globals = "%a = OpSpecConstant %i32 0\n"
                                       "%b = OpSpecConstant %float 1\n"
                                       "%null = OpConstantNull %i32\n"
                                       "%s = OpTypeStruct %i32 %float %i32\n"
                                       "%all = OpSpecConstantComposite %s %a %b %null\n"
                                       "%to = OpTypePointer CrossWorkgroup %s",
                            .parameters = "%to",
                            .body = "OpStore %p0 %all"};
    assert_string_equal(outputs(sketch), "000000000000803f00000000");
    sketch.launch = "set: 1=01020340\nbuild:\n" RUN_ONE;
    assert_string_equal(outputs(sketch), "010203400102034000000000");
}

// The byte, then 1 or 0 for a bool that is true by default and for one that is false.
static const char *byte_and_bools(const char *set)
{
    return outputs((struct sketch){.launch = arena_format(&scratch, "%s\nbuild:\n" RUN_ONE, set),
                                   .decorations =
                                       "OpDecorate %byte SpecId 1\nOpDecorate %yes SpecId 1\n"
                                       "OpDecorate %no SpecId 1",
                                   .globals = "%byte = OpSpecConstant %i8 9\n"
                                              "%yes = OpSpecConstantTrue %bool\n"
                                              "%no = OpSpecConstantFalse %bool\n"
                                              "%one = OpConstant %i8 1\n"
                                              "%zero = OpConstant %i8 0\n"
                                              "%s = OpTypeStruct %i8 %i8 %i8\n"
                                              "%to = OpTypePointer CrossWorkgroup %s",
                                   .parameters = "%to",
                                   .body = "%a = OpSelect %i8 %yes %one %zero\n"
                                           "%b = OpSelect %i8 %no %one %zero\n"
                                           "%all = OpCompositeConstruct %s %byte %a %b\n"
                                           "OpStore %p0 %all"});
}

TEST(any_byte_but_zero_is_true)
{
    assert_string_equal(byte_and_bools(""), "090100");
    assert_string_equal(byte_and_bools("set: 1=00"), "000000");
    assert_string_equal(byte_and_bools("set: 1=01"), "010101");
    assert_string_equal(byte_and_bools("set: 1=80"), "800101");
}

TEST(an_id_of_several_sizes_has_a_result_only_while_unset)
{
    struct sketch sketch = {.launch = "build:\n" RUN_ONE,
                            .decorations = "OpDecorate %a SpecId 1\nOpDecorate %b SpecId 1",
                            .globals = "%a = OpSpecConstant %i32 5\n%b = OpSpecConstant %i16 6",
                            .parameters = "%out",
                            .body = "OpStore %p0 %a"};
    assert_string_equal(outputs(sketch), "05000000");
    sketch.launch = "set: 1=01000000\nbuild:\n" RUN_ONE;
    assert_stops(sketch, REFERENCE_UNSUPPORTED, "different sizes share SpecId 1");
}

TEST(padding_and_a_fourth_lane_are_masked)
{
    assert_string_equal(
        outputs((struct sketch){.launch = "build:\n" RUN_ONE "arg: {0x1, {0x2, 0x3, 0x4}, 0x5}",
                                .globals = "%v = OpTypeVector %i8 3\n"
                                           "%s = OpTypeStruct %i8 %v %i16\n"
                                           "%to = OpTypePointer CrossWorkgroup %s",
                                .parameters = "%to %s",
                                .body = "OpStore %p0 %p1"}),
        "01......020304..0500....");
}

TEST(undef_is_masked_and_null_is_not)
{
    assert_string_equal(
        outputs((struct sketch){.launch = "build:\n" RUN_ONE,
                                .decorations = "OpDecorate %s CPacked",
                                .globals = "%gap = OpTypeArray %i8 %c3\n"
                                           "%s = OpTypeStruct %gap %i32 %gap\n"
                                           "%undef = OpUndef %gap\n"
                                           "%null = OpConstantNull %gap\n"
                                           "%all = OpSpecConstantComposite %s %undef %c2 %null\n"
                                           "%to = OpTypePointer CrossWorkgroup %s",
                                .parameters = "%to",
                                .body = "OpStore %p0 %all"}),
        "......02000000000000");
}

// The kernel has a buffer %p0 of two words, and a ByVal %p1 of <{i8, i32}>.
static struct sketch with_body(const char *body)
{
    return (struct sketch){.launch = "build:\n" RUN_WITH("buffer 2") "arg: {0x81, 0x05040302}",
                           .decorations = "OpDecorate %s CPacked\n"
                                          "OpDecorate %p1 FuncParamAttr ByVal",
                           .globals = "%s = OpTypeStruct %i8 %i32\n"
                                      "%byval = OpTypePointer Function %s\n"
                                      "%word = OpTypePointer Function %i32\n"
                                      "%minus = OpConstant %i32 0xffffffff\n"
                                      "%undef = OpUndef %i32\n"
                                      "%null = OpConstantNull %out",
                           .parameters = "%out %byval",
                           .body = body};
}

TEST(a_packed_member_is_read_at_its_offset)
{
    assert_string_equal(outputs(with_body("%at = OpInBoundsAccessChain %word %p1 %c1\n"
                                          "%value = OpLoad %i32 %at Aligned 1\n"
                                          "%second = OpInBoundsPtrAccessChain %out %p0 %c1\n"
                                          "OpStore %second %value")),
                        "eeeeeeee02030405");
}

TEST(conversions_extend_as_they_say)
{
    assert_string_equal(outputs(with_body("%all = OpLoad %s %p1\n"
                                          "%byte = OpCompositeExtract %i8 %all 0\n"
                                          "%unsigned = OpUConvert %i32 %byte\n"
                                          "%signed = OpSConvert %i32 %byte\n"
                                          "%second = OpPtrAccessChain %out %p0 %c1\n"
                                          "OpStore %p0 %unsigned\n"
                                          "OpStore %second %signed")),
                        "8100000081ffffff");
}

TEST(what_derives_from_an_undefined_value_is_masked)
{
    assert_string_equal(outputs(with_body("%narrow = OpUConvert %i8 %undef\n"
                                          "%wide = OpSConvert %i32 %narrow\n"
                                          "OpStore %p0 %wide")),
                        "........eeeeeeee");
    assert_string_equal(outputs(with_body("%unwritten = OpVariable %word Function\n"
                                          "%value = OpLoad %i32 %unwritten\n"
                                          "OpStore %p0 %value")),
                        "........eeeeeeee");
}

TEST(undefined_behaviour_stops_it)
{
    const struct {
        const char *body, *cause;
    } faults[] = {
        {"%at = OpPtrAccessChain %out %p0 %c2\nOpStore %at %c0", "offset 8 overrun argument 0"},
        {"%at = OpPtrAccessChain %out %p0 %minus\n%x = OpLoad %i32 %at", "offset -4 overrun"},
        {"%at = OpInBoundsPtrAccessChain %out %p0 %c3\n%back = OpPtrAccessChain %out %at %minus\n"
         "%in = OpPtrAccessChain %out %back %minus\nOpStore %in %c0",
         "an index is out of range"},
        {"%at = OpAccessChain %word %p1 %c1\n%x = OpLoad %i32 %at", "not be aligned to 4"},
        {"%x = OpLoad %s %p1 Aligned 2", "not be aligned to 2"},
        {"%at = OpPtrAccessChain %out %p0 %c1\nOpStore %at %c0 Aligned 8", "not be aligned to 8"},
        {"%at = OpPtrAccessChain %out %p0 %undef\nOpStore %at %c0", "the pointer is undefined"},
        {"OpStore %null %c0", "the pointer is null"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_stops(with_body(faults[i].body), REFERENCE_UNDEFINED, faults[i].cause);
}

TEST(promises_about_memory_are_held_to)
{
    struct sketch sketch = with_body("OpStore %p0 %c0");
    const char *usual = sketch.decorations;
    sketch.decorations = arena_format(&scratch, "%s\nOpDecorate %%p0 FuncParamAttr NoWrite", usual);
    assert_stops(sketch, REFERENCE_UNDEFINED, "argument 0 is read-only");
    sketch.decorations = replaced(sketch.decorations, "NoWrite", "NoReadWrite");
    sketch.body = "%x = OpLoad %i32 %p0";
    assert_stops(sketch, REFERENCE_UNDEFINED, "argument 0 is NoReadWrite");
}

TEST(an_index_may_not_leave_its_array_for_the_next_member)
{
    assert_stops((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                                 .globals = "%one = OpTypeArray %i32 %c1\n"
                                            "%s = OpTypeStruct %one %i32\n"
                                            "%to = OpTypePointer CrossWorkgroup %s",
                                 .parameters = "%to",
                                 .body = "%at = OpAccessChain %out %p0 %c0 %c1\nOpStore %at %c0"},
                 REFERENCE_UNDEFINED, "an index is out of range");
}

TEST(an_unknown_instruction_is_named_with_its_line)
{
    const struct sketch sketch = with_body("%x = OpSizeOf %i32 %p0");
    assert_stops(
        sketch, REFERENCE_UNSUPPORTED,
        arena_format(&scratch, "OpSizeOf on line %zu", line_of(sketch_text(sketch), "OpSizeOf")));
}

TEST(annotating_reports_a_stale_expectation)
{
    struct sketch sketch = with_body("OpStore %p0 %undef");
    sketch.launch = "build:\n" RUN_WITH("buffer 2") "expect: {0x1, 0x2}\narg: {0x1, 0x2}";
    struct test_case *test = sketch_case(sketch);
    const struct reference reference = reference_run(&scratch, test);
    assert_int_equal(reference_annotate(&scratch, &reference, test),
                     line_of(sketch_text(sketch), "buffer 2"));
    assert_string_equal(test->launch.steps.items[1].arguments.items[0].expected, "{?, 0xeeeeeeee}");
    assert_int_equal(reference_annotate(&scratch, &reference, test), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(the_default_holds_until_it_is_set_and_the_last_set_wins),
        RUN(a_set_takes_effect_at_the_next_build_and_persists),
        RUN(constants_on_one_id_keep_their_defaults_or_take_the_same_bits),
        RUN(any_byte_but_zero_is_true),
        RUN(an_id_of_several_sizes_has_a_result_only_while_unset),
        RUN(padding_and_a_fourth_lane_are_masked),
        RUN(undef_is_masked_and_null_is_not),
        RUN(a_packed_member_is_read_at_its_offset),
        RUN(conversions_extend_as_they_say),
        RUN(what_derives_from_an_undefined_value_is_masked),
        RUN(undefined_behaviour_stops_it),
        RUN(promises_about_memory_are_held_to),
        RUN(an_index_may_not_leave_its_array_for_the_next_member),
        RUN(an_unknown_instruction_is_named_with_its_line),
        RUN(annotating_reports_a_stale_expectation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
