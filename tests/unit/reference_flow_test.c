// Control flow, pointers and definedness, in modules that no compiler would write.
#include "tests/unit/outputs.h"

// The kernel has a buffer %p0 of one word.
static struct sketch with_body(const char *body)
{
    return (struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                           .globals = "%word = OpTypePointer Function %i32\n"
                                      "%any = OpTypePointer Generic %i32\n"
                                      "%byte = OpTypePointer Function %i8\n"
                                      "%v2 = OpTypeVector %i32 2\n"
                                      "%pair = OpTypeStruct %i32 %i32\n"
                                      "%undef = OpUndef %i32\n"
                                      "%c8 = OpConstant %i32 8\n"
                                      "%c32 = OpConstant %i32 32\n"
                                      "%ff = OpConstant %i32 0xff\n"
                                      "%minus = OpConstant %i32 0xffffffff\n"
                                      "%seven = OpConstant %i8 7\n"
                                      "%long4 = OpConstant %i64 4\n"
                                      "%tenth = OpConstant %float 0.1\n"
                                      "%three = OpConstant %float 3\n"
                                      "%lanes = OpConstantComposite %v2 %c3 %c4\n",
                           .parameters = "%out",
                           .body = body};
}

// What the body computes as %r.
static struct sketch computing(const char *body)
{
    return with_body(arena_format(&scratch, "%s\nOpStore %%p0 %%r", body));
}

static const char *result(const char *body)
{
    return case_outputs(extended_sketch_case(computing(body)));
}

static void assert_undefined(const char *body, const char *cause)
{
    assert_false(
        assert_case_stops(extended_sketch_case(with_body(body)), REFERENCE_UNDEFINED, cause)
            .may_be_launch);
}

TEST(phis_read_before_any_of_them_writes)
{
    assert_string_equal(result("OpBranch %loop\n"
                               "%loop = OpLabel\n"
                               "%a = OpPhi %i32 %c1 %entry %r %loop\n"
                               "%r = OpPhi %i32 %c2 %entry %a %loop\n"
                               "%again = OpIEqual %bool %a %c1\n"
                               "OpBranchConditional %again %loop %end\n"
                               "%end = OpLabel\n"),
                        "01000000");
}

TEST(a_switch_compares_all_64_bits)
{
    assert_string_equal(result("OpSwitch %long4 %wrong 0x100000004 %wrong 4 %right\n"
                               "%wrong = OpLabel\n"
                               "OpUnreachable\n"
                               "%right = OpLabel\n"
                               "%r = OpCopyObject %i32 %c3\n"),
                        "03000000");
}

// %x has one known byte, 7, below three undefined ones.
static const char *from_one_byte(const char *body)
{
    return result(arena_format(&scratch, "%s%s",
                               "%v = OpVariable %word Function\n"
                               "%low = OpBitcast %byte %v\n"
                               "OpStore %low %seven\n"
                               "%x = OpLoad %i32 %v\n",
                               body));
}

TEST(masks_shifts_and_truncation_keep_track_of_bytes)
{
    assert_string_equal(from_one_byte("%r = OpBitwiseAnd %i32 %x %ff"), "07000000");
    assert_string_equal(from_one_byte("%r = OpBitwiseOr %i32 %x %c8"), "0f......");
    assert_string_equal(from_one_byte("%r = OpShiftLeftLogical %i32 %x %c8"), "0007....");
    assert_string_equal(from_one_byte("%r = OpShiftRightLogical %i32 %x %c8"), "......00");
    assert_string_equal(from_one_byte("%r = OpShiftRightLogical %i32 %x %c1"), "........");
    assert_string_equal(from_one_byte("%n = OpUConvert %i8 %x\n%r = OpSConvert %i32 %n"),
                        "07000000");
    assert_string_equal(from_one_byte("%r = OpIAdd %i32 %x %c1"), "........");
}

TEST(poison_survives_a_mask_but_not_a_select)
{
    assert_string_equal(
        result("%x = OpShiftLeftLogical %i32 %c1 %c32\n%r = OpBitwiseAnd %i32 %x %c0"), "........");
    assert_string_equal(result("%x = OpShiftLeftLogical %i32 %c1 %c32\n"
                               "%no = OpIEqual %bool %c0 %c1\n"
                               "%r = OpSelect %i32 %no %x %c2\n"),
                        "02000000");
}

TEST(vectors_take_computed_indices_and_carries_are_kept)
{
    assert_string_equal(result("%v = OpVectorInsertDynamic %v2 %lanes %c8 %c1\n%r = "
                               "OpVectorExtractDynamic %i32 %v %c1"),
                        "08000000");
    assert_undefined("%r = OpVectorExtractDynamic %i32 %lanes %c2", "past the vector's end");
    assert_undefined("%v = OpVectorInsertDynamic %v2 %lanes %c8 %c2", "past the vector's end");
    assert_undefined("%r = OpVectorExtractDynamic %i32 %lanes %undef", "the index");
    assert_string_equal(
        result("%s = OpIAddCarry %pair %minus %c2\n%r = OpCompositeExtract %i32 %s 1"), "01000000");
    assert_string_equal(
        result("%s = OpSMulExtended %pair %minus %c2\n%r = OpCompositeExtract %i32 %s 1"),
        "ffffffff");
}

TEST(addresses_are_known_only_relative_to_each_other)
{
    assert_string_equal(result("%r = OpConvertPtrToU %i32 %p0"), "........");
    assert_string_equal(result("%end = OpPtrAccessChain %out %p0 %c1\n"
                               "%a = OpConvertPtrToU %i64 %p0\n"
                               "%b = OpConvertPtrToU %i64 %end\n"
                               "%d = OpISub %i64 %b %a\n"
                               "%back = OpISub %i64 %b %long4\n"
                               "%p = OpConvertUToPtr %out %back\n"
                               "OpStore %p %c1\n"
                               "%one = OpLoad %i32 %p0\n"
                               "%four = OpUConvert %i32 %d\n"
                               "%r = OpIAdd %i32 %one %four\n"),
                        "05000000");
}

TEST(an_address_out_of_bounds_is_harmless_until_it_is_used)
{
    assert_string_equal(
        result("%far = OpInBoundsPtrAccessChain %out %p0 %c8\n%r = OpCopyObject %i32 %c1"),
        "01000000");
    const struct sketch overrun =
        with_body("%far = OpInBoundsPtrAccessChain %out %p0 %c8\nOpStore %far %c0");
    assert_true(
        assert_case_stops(extended_sketch_case(overrun), REFERENCE_UNDEFINED, "overrun argument 0")
            .may_be_launch);
    assert_undefined(
        "%v = OpVariable %word Function\n%far = OpPtrAccessChain %word %v %c1\nOpStore %far %c0",
        "overrun a variable");
}

TEST(rounded_results_are_contractible_unless_that_is_off)
{
    struct sketch sketch = computing(
        "%x = OpFMul %float %tenth %three\n%y = OpFSub %float %x %x\n%r = OpBitcast %i32 %y");
    assert_string_equal(case_outputs(extended_sketch_case(sketch)), "........");
    sketch.decorations = "OpExecutionMode %k ContractionOff";
    assert_string_equal(case_outputs(extended_sketch_case(sketch)), "00000000");
    sketch.launch = "build: \"-cl-fast-relaxed-math\"\nrun: \"k\"\narg: buffer 1";
    assert_string_equal(case_outputs(extended_sketch_case(sketch)), "........");
    assert_string_equal(result("%x = OpFMul %float %three %three\n%y = OpFSub %float %x %three\n%r "
                               "= OpBitcast %i32 %y"),
                        "0000c040");
}

TEST(undefined_behaviour_is_named)
{
    assert_undefined("OpUnreachable\n%end = OpLabel", "OpUnreachable on line");
    assert_undefined("OpSwitch %undef %end\n%end = OpLabel", "the selector is undefined");
    assert_undefined("%c = OpIEqual %bool %undef %c0\nOpBranchConditional %c %a %b\n%a = "
                     "OpLabel\nOpReturn\n%b = OpLabel",
                     "the condition is undefined");
    assert_undefined("%x = OpUDiv %i32 %c1 %undef", "the divisor is undefined");
    assert_undefined("%v = OpVariable %word Function\nOpLifetimeStop %v 0\nOpStore %v %c0",
                     "after its lifetime ended");
    assert_undefined(
        "%g = OpPtrCastToGeneric %any %p0\n%f = OpGenericCastToPtr %word %g\nOpStore %f %c0",
        "the pointer is undefined");
}

TEST(a_branch_on_an_inexact_value_is_unsupported)
{
    assert_case_stops(
        extended_sketch_case(with_body("%x = OpFDiv %float %three %three\n%n = OpConvertFToU "
                                       "%i32 %x\nOpSwitch %n %end\n%end = OpLabel")),
        REFERENCE_UNSUPPORTED, "drivers may differ");
}

TEST(a_kernel_with_two_names_is_unsupported)
{
    struct sketch sketch = with_body(
        "OpStore %p0 %c2\nOpReturn\nOpFunctionEnd\n%other = OpFunction %void None %signature\n"
        "%q = OpFunctionParameter %out\n%start = OpLabel");
    sketch.decorations = "OpEntryPoint Kernel %other \"a\"\nOpEntryPoint Kernel %other \"b\"";
    assert_string_equal(case_outputs(extended_sketch_case(sketch)), "02000000");
    sketch.decorations = "OpEntryPoint Kernel %other \"a\"\nOpEntryPoint Kernel %k \"b\"";
    assert_case_stops(extended_sketch_case(sketch), REFERENCE_UNSUPPORTED, "two kernel names");
}

TEST(an_endless_loop_meets_the_step_limit)
{
    const struct sketch sketch =
        with_body("OpBranch %loop\n%loop = OpLabel\nOpBranch %loop\n%end = OpLabel");
    assert_true(assert_case_stops(extended_sketch_case(sketch), REFERENCE_UNSUPPORTED, "steps")
                    .may_be_launch);
}

TEST(a_callee_may_not_write_through_a_no_write_parameter)
{
    struct sketch sketch =
        with_body("%v = OpFunctionCall %void %callee %p0\nOpReturn\nOpFunctionEnd\n"
                  "%callee = OpFunction %void None %signature\n%q = OpFunctionParameter "
                  "%out\n%start = OpLabel\nOpStore %q %c2");
    assert_string_equal(case_outputs(extended_sketch_case(sketch)), "02000000");
    sketch.decorations = "OpDecorate %q FuncParamAttr NoWrite";
    assert_case_stops(extended_sketch_case(sketch), REFERENCE_UNDEFINED, "NoWrite");
}

TEST(a_callee_may_assume_that_a_pointer_is_aligned)
{
    struct sketch sketch = with_body(
        "%bytes = OpBitcast %global_byte %p0\n%next = OpPtrAccessChain %global_byte %bytes %c1\n"
        "%odd = OpBitcast %out %next\n%v = OpFunctionCall %void %callee %odd\nOpReturn\n"
        "OpFunctionEnd\n%callee = OpFunction %void None %signature\n"
        "%q = OpFunctionParameter %out\n%start = OpLabel\nOpStore %q %c2 Aligned 1");
    sketch.launch = BUILD_AND_RUN "arg: buffer 2";
    sketch.globals = "%global_byte = OpTypePointer CrossWorkgroup %i8";
    assert_case_stops(sketch_case(sketch), REFERENCE_UNDEFINED, "a broken promise");
    sketch.decorations = "OpDecorate %q Alignment 1";
    ASSERT_CONTAINS(case_outputs(sketch_case(sketch)), "02000000");
}

TEST(a_no_alias_parameter_beside_an_alias_is_unsupported)
{
    struct sketch sketch = with_body(
        "%v = OpFunctionCall %void %callee %p0 %p0\nOpReturn\nOpFunctionEnd\n"
        "%callee = OpFunction %void None %two\n%a = OpFunctionParameter %out\n"
        "%b = OpFunctionParameter %out\n%start = OpLabel\nOpStore %a %c1\nOpStore %b %c2");
    sketch.globals = "%two = OpTypeFunction %void %out %out";
    assert_string_equal(case_outputs(sketch_case(sketch)), "02000000");
    sketch.decorations = "OpDecorate %a FuncParamAttr NoAlias";
    assert_case_stops(sketch_case(sketch), REFERENCE_UNSUPPORTED, "NoAlias");
}

// It sets the buffer's first word to 2, and then copies `size` bytes from there to the second.
static struct sketch copying(const char *size)
{
    struct sketch sketch = with_body(arena_format(&scratch,
                                                  "OpStore %%p0 %%c2\n%%to = OpPtrAccessChain "
                                                  "%%out %%p0 %%c1\nOpCopyMemorySized %%to %%p0 %s",
                                                  size));
    sketch.launch = BUILD_AND_RUN "arg: buffer 3";
    return sketch;
}

TEST(a_sized_copy_takes_just_its_bytes_and_may_not_overlap)
{
    assert_string_equal(case_outputs(extended_sketch_case(copying("%c3"))),
                        "02000000020000eeeeeeeeee");
    assert_case_stops(extended_sketch_case(copying("%c8")), REFERENCE_UNSUPPORTED, "overlap");
}

TEST(some_instructions_return_a_second_result_through_a_pointer)
{
    assert_string_equal(result("%e = OpVariable %word Function\n%m = OpExtInst %float %std frexp "
                               "%three %e\n%r = OpLoad %i32 %e"),
                        "02000000");
    assert_string_equal(result("%e = OpVariable %word Function %c0\n%m = OpExtInst %float %std "
                               "lgamma_r %three %e\n%r = OpLoad %i32 %e"),
                        "01000000");
}

// The length of an array of 2 * SpecId 1 + 1 words.
static size_t array_length(const char *steps)
{
    const struct test_case *test = extended_sketch_case(
        (struct sketch){.launch = arena_format(&scratch, "%s\nrun: \"k\"", steps),
                        .decorations = "OpDecorate %n SpecId 1",
                        .globals = "%n = OpSpecConstant %i32 3\n"
                                   "%twice = OpSpecConstantOp %i32 IMul %n %c2\n"
                                   "%length = OpSpecConstantOp %i32 IAdd %twice %c1\n"
                                   "%array = OpTypeArray %i32 %length\n"});
    const struct instruction *array = test->module.code.items;
    while (array->op != SpvOpTypeArray)
        array++;
    return test->types[array->id]->has_layout ? test->types[array->id]->count : 0;
}

TEST(array_lengths_follow_the_specialization)
{
    assert_int_equal(array_length("build:"), 7);
    assert_int_equal(array_length("set: 1=05000000\nbuild:"), 11);
    assert_int_equal(array_length("build:\nset: 1=03000000\nbuild:"), 7);
    assert_int_equal(array_length("build:\nset: 1=05000000\nbuild:"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(phis_read_before_any_of_them_writes),
        RUN(a_switch_compares_all_64_bits),
        RUN(masks_shifts_and_truncation_keep_track_of_bytes),
        RUN(poison_survives_a_mask_but_not_a_select),
        RUN(vectors_take_computed_indices_and_carries_are_kept),
        RUN(addresses_are_known_only_relative_to_each_other),
        RUN(an_address_out_of_bounds_is_harmless_until_it_is_used),
        RUN(rounded_results_are_contractible_unless_that_is_off),
        RUN(undefined_behaviour_is_named),
        RUN(a_branch_on_an_inexact_value_is_unsupported),
        RUN(a_kernel_with_two_names_is_unsupported),
        RUN(an_endless_loop_meets_the_step_limit),
        RUN(a_callee_may_not_write_through_a_no_write_parameter),
        RUN(a_callee_may_assume_that_a_pointer_is_aligned),
        RUN(a_no_alias_parameter_beside_an_alias_is_unsupported),
        RUN(a_sized_copy_takes_just_its_bytes_and_may_not_overlap),
        RUN(some_instructions_return_a_second_result_through_a_pointer),
        RUN(array_lengths_follow_the_specialization),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
