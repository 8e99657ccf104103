// One instruction at a time, with results worked out by hand.
#include "tests/unit/outputs.h"

#include "runner/target_config.h"
#include "support/shell.h"

struct example {
    const char *type;
    const char *operation; // a core instruction, or one of OpenCL.std
    const char *operands;  // constants, each as TYPE:VALUE
    const char *decoration;
    const char *result; // from its highest byte, with ".." for those that are not to be compared
};

static struct test_case *example_case(const struct example *example)
{
    const bool is_bool = same_string(example->type, "bool");
    struct text globals = text_new(&scratch);
    struct text body = text_new(&scratch);
    text_add(&globals,
             "%%to = OpTypePointer CrossWorkgroup %%%s\n%%yes = OpConstant %%i8 1\n%%no = "
             "OpConstant %%i8 0\n",
             is_bool ? "i8" : example->type);
    if (starts_with(example->operation, "Op"))
        text_add(&body, "%%result = %s %%%s", example->operation, example->type);
    else
        text_add(&body, "%%result = OpExtInst %%%s %%std %s", example->type, example->operation);
    struct strings operands = {0};
    struct error error;
    assert_true(split_words(&scratch, example->operands, &operands, &error));
    for (size_t i = 0; i < operands.count; i++) {
        text_add(&globals, "%%x%zu = OpConstant %%%s\n", i, replaced(operands.items[i], ":", " "));
        text_add(&body, " %%x%zu", i);
    }
    text_add(&body, "\n%s",
             is_bool ? "%byte = OpSelect %i8 %result %yes %no\nOpStore %p0 %byte"
                     : "OpStore %p0 %result");
    return extended_sketch_case((struct sketch){
        .launch = BUILD_AND_RUN "arg: buffer 1",
        .decorations = example->decoration
                           ? arena_format(&scratch, "OpDecorate %%result %s", example->decoration)
                           : NULL,
        .globals = globals.data,
        .parameters = "%to",
        .body = body.data});
}

static void check(const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        const char *bytes = case_outputs(example_case(example));
        struct text result = text_new(&scratch);
        for (size_t end = strlen(bytes); end > 0; end -= 2)
            text_append(&result, bytes + end - 2, 2);
        REQUIRE(same_string(result.data, example->result), "%s %s gives %s, not %s",
                example->operation, example->operands, result.data, example->result);
    }
}

TEST(integer_arithmetic)
{
    static const struct example examples[] = {
        {"i32", "OpIAdd", "i32:0xffffffff i32:2", NULL, "00000001"},
        {"i8", "OpISub", "i8:1 i8:2", NULL, "ff"},
        {"i16", "OpIMul", "i16:0x101 i16:0x101", NULL, "0201"},
        {"i64", "OpSNegate", "i64:2", NULL, "fffffffffffffffe"},
        {"i32", "OpUDiv", "i32:0xfffffff9 i32:2", NULL, "7ffffffc"},
        {"i8", "OpSDiv", "i8:0xf9 i8:2", NULL, "fd"},
        {"i8", "OpSRem", "i8:0xf9 i8:3", NULL, "ff"},
        {"i8", "OpSMod", "i8:0xf9 i8:3", NULL, "02"},
        {"i8", "OpUMod", "i8:0xf9 i8:7", NULL, "04"},
        {"i8", "OpIAdd", "i8:127 i8:1", "NoSignedWrap", ".."},
        {"i8", "OpIAdd", "i8:127 i8:1", "NoUnsignedWrap", "80"},
        {"i8", "OpISub", "i8:0 i8:1", "NoUnsignedWrap", ".."},
        {"i8", "OpIMul", "i8:0xf0 i8:8", "NoSignedWrap", "80"},
        {"i64", "OpIMul", "i64:0xffffffffffffffff i64:0xffffffffffffffff", "NoUnsignedWrap",
         "................"},
        {"bool", "OpSLessThan", "i8:0x80 i8:1", NULL, "01"},
        {"bool", "OpULessThan", "i8:0x80 i8:1", NULL, "00"},
        {"bool", "OpSGreaterThanEqual", "i64:1 i64:1", NULL, "01"},
        {"bool", "OpINotEqual", "i16:0x100 i16:0", NULL, "01"},
    };
    check(examples, COUNT_OF(examples));
}

TEST(bits)
{
    static const struct example examples[] = {
        {"i8", "OpBitwiseXor", "i8:0x0f i8:0x3c", NULL, "33"},
        {"i8", "OpNot", "i8:0x0f", NULL, "f0"},
        {"i16", "OpShiftLeftLogical", "i16:0x8181 i8:1", NULL, "0302"},
        {"i16", "OpShiftRightLogical", "i16:0x8000 i32:15", NULL, "0001"},
        {"i16", "OpShiftRightArithmetic", "i16:0x8000 i32:4", NULL, "f800"},
        {"i16", "OpShiftLeftLogical", "i16:1 i32:16", NULL, "...."},
        {"i8", "OpShiftLeftLogical", "i8:0x40 i8:1", "NoSignedWrap", ".."},
        {"i8", "OpShiftLeftLogical", "i8:0x40 i8:1", "NoUnsignedWrap", "80"},
        {"i16", "OpBitCount", "i16:0xf00f", NULL, "0008"},
        {"i32", "OpBitReverse", "i32:3", NULL, "c0000000"},
        {"i32", "OpBitFieldInsert", "i32:0xffff i32:0x12 i32:4 i32:8", NULL, "0000f12f"},
        {"i32", "OpBitFieldSExtract", "i32:0xa50 i32:4 i32:8", NULL, "ffffffa5"},
        {"i32", "OpBitFieldUExtract", "i32:1 i32:30 i32:3", NULL, "........"},
        {"i16", "clz", "i16:0x100", NULL, "0007"},
        {"i8", "ctz", "i8:0", NULL, "08"},
        {"i8", "rotate", "i8:0x81 i8:9", NULL, "03"},
        {"i8", "bitselect", "i8:0xaa i8:0x55 i8:0x0f", NULL, "a5"},
    };
    check(examples, COUNT_OF(examples));
}

TEST(opencl_integers)
{
    static const struct example examples[] = {
        {"i8", "s_abs", "i8:0x80", NULL, "80"},
        {"i8", "s_abs_diff", "i8:0x80 i8:0x7f", NULL, "ff"},
        {"i8", "s_add_sat", "i8:100 i8:100", NULL, "7f"},
        {"i8", "u_sub_sat", "i8:1 i8:2", NULL, "00"},
        {"i8", "s_hadd", "i8:0xff i8:0xfe", NULL, "fe"},
        {"i8", "u_rhadd", "i8:0xff i8:0xfe", NULL, "ff"},
        {"i8", "s_max", "i8:0xff i8:1", NULL, "01"},
        {"i8", "u_clamp", "i8:9 i8:2 i8:5", NULL, "05"},
        {"i8", "u_clamp", "i8:9 i8:5 i8:2", NULL, ".."},
        {"i64", "u_mul_hi", "i64:0xffffffffffffffff i64:0xffffffffffffffff", NULL,
         "fffffffffffffffe"},
        {"i8", "s_mad_hi", "i8:0x80 i8:4 i8:1", NULL, "ff"},
        {"i64", "u_mad_sat", "i64:0xffffffffffffffff i64:0xffffffffffffffff i64:1", NULL,
         "ffffffffffffffff"},
        {"i8", "s_mad_sat", "i8:0x80 i8:2 i8:1", NULL, "80"},
        {"i16", "s_upsample", "i8:0x80 i8:0xff", NULL, "80ff"},
        {"i32", "s_mad24", "i32:0xffffffff i32:3 i32:1", NULL, "fffffffe"},
        {"i32", "s_mad_hi", "i32:1 i32:0xffffffff i32:0x80000000", NULL, "........"},
        {"i32", "u_mad_hi", "i32:2 i32:0xffffffff i32:0xffffffff", NULL, "00000000"},
        {"i32", "s_mul24", "i32:0x7fffff i32:0x7fffff", NULL, "........"},
        {"i32", "s_mad24", "i32:1 i32:1 i32:0x7fffffff", NULL, "........"},
        {"i32", "u_mul24", "i32:0x1000000 i32:1", NULL, "........"},
        {"i32", "select", "i32:1 i32:2 i32:4", NULL, "00000002"},
    };
    check(examples, COUNT_OF(examples));
}

TEST(conversions)
{
    static const struct example examples[] = {
        {"i8", "OpSConvert", "i32:300", "SaturatedConversion", "7f"},
        {"i8", "OpUConvert", "i32:300", "SaturatedConversion", "ff"},
        {"i8", "OpSatConvertSToU", "i32:0xffffffff", NULL, "00"},
        {"i32", "OpSatConvertUToS", "i32:0xffffffff", NULL, "7fffffff"},
        {"i8", "OpConvertFToS", "float:-2.75", NULL, "fe"},
        {"i8", "OpConvertFToS", "float:2.5", "FPRoundingMode RTE", "02"},
        {"i8", "OpConvertFToS", "float:-2.25", "FPRoundingMode RTN", "fd"},
        {"i8", "OpConvertFToU", "float:2.25", "FPRoundingMode RTP", "03"},
        {"i8", "OpConvertFToU", "float:-0.5", NULL, "00"},
        {"i8", "OpConvertFToS", "float:128", NULL, ".."},
        {"i64", "OpConvertFToU", "double:1e30", "SaturatedConversion", "ffffffffffffffff"},
        {"i8", "OpConvertFToS", "float:0x1.8p128", "SaturatedConversion", "00"},
        {"float", "OpConvertUToF", "i32:0x1000001", NULL, "4b800000"},
        {"float", "OpConvertUToF", "i32:0x1000003", NULL, "4b800002"},
        {"float", "OpConvertUToF", "i32:0x1000001", "FPRoundingMode RTP", "4b800001"},
        {"float", "OpConvertSToF", "i32:0xfeffffff", "FPRoundingMode RTN", "cb800001"},
        {"float", "OpConvertUToF", "i64:0xffffffffffffffff", "FPRoundingMode RTZ", "5f7fffff"},
        {"double", "OpConvertSToF", "i64:0x8000000000000000", NULL, "c3e0000000000000"},
        {"half", "OpConvertUToF", "i32:2049", NULL, "...."},
        {"half", "OpFConvert", "float:65520", "FPRoundingMode RTE", "7c00"},
        {"half", "OpFConvert", "float:1e9", "FPRoundingMode RTZ", "7bff"},
        {"float", "OpFConvert", "half:-1.5", NULL, "bfc00000"},
        {"float", "OpFConvert", "double:0.1", NULL, "3dcccccd"},
        {"float", "OpFConvert", "double:1e-40", NULL, "........"},
    };
    check(examples, COUNT_OF(examples));
}

TEST(floats)
{
    static const struct example examples[] = {
        {"float", "OpFAdd", "float:0.1 float:0.2", NULL, "3e99999a"},
        {"double", "OpFSub", "double:1 double:1", NULL, "0000000000000000"},
        {"half", "OpFMul", "half:1.5 half:2", NULL, "4200"},
        {"float", "OpFNegate", "float:0", NULL, "80000000"},
        {"double", "OpFDiv", "double:1 double:3", NULL, "3fd5555555555555"},
        {"float", "fma", "float:0x1.000002p0 float:0x1.000002p0 float:-0x1.000004p0", NULL,
         "28800000"},
        {"float", "floor", "float:-0.5", NULL, "bf800000"},
        {"float", "rint", "float:2.5", NULL, "40000000"},
        {"float", "round", "float:2.5", NULL, "40400000"},
        {"float", "copysign", "float:2 float:-0.0", NULL, "c0000000"},
        {"float", "fmin", "float:2 float:-1", NULL, "bf800000"},
        {"float", "maxmag", "float:2 float:-3", NULL, "c0400000"},
        {"float", "fmod", "float:-7 float:4", NULL, "c0400000"},
        {"float", "nextafter", "float:1 float:0", NULL, "3f7fffff"},
        {"float", "ldexp", "float:3 i32:0xffffffff", NULL, "3fc00000"},
        {"i32", "ilogb", "float:0.25", NULL, "fffffffe"},
        {"bool", "OpFOrdLessThan", "float:1 float:0x1.8p128", NULL, "00"},
        {"bool", "OpFUnordLessThan", "float:1 float:0x1.8p128", NULL, "01"},
        {"bool", "OpFOrdEqual", "float:0 float:-0.0", NULL, "01"},
        {"bool", "OpIsInf", "half:0x1p16", NULL, "01"},
        {"bool", "OpSignBitSet", "double:-0.0", NULL, "01"},
    };
    check(examples, COUNT_OF(examples));
}

TEST(floats_that_drivers_may_differ_on)
{
    static const struct example examples[] = {
        {"float", "OpFDiv", "float:4 float:2", NULL, "........"},
        {"float", "sin", "float:1", NULL, "........"},
        {"float", "sqrt", "float:4", NULL, "........"},
        {"float", "mad", "float:1 float:1 float:1", NULL, "........"},
        {"float", "OpFAdd", "float:0x1p-130 float:1", NULL, "........"},
        {"float", "OpFMul", "float:0x1p-100 float:0x1p-100", NULL, "........"},
        {"half", "OpFAdd", "half:2048 half:1", NULL, "...."},
        {"float", "OpFSub", "float:0x1p128 float:0x1p128", NULL, "........"},
        {"float", "OpFAdd", "float:1 float:1", "FPFastMathMode NotNaN", "........"},
        {"float", "fmax", "float:0 float:-0.0", NULL, "........"},
        {"bool", "OpSignBitSet", "float:0x1.8p128", NULL, ".."},
    };
    check(examples, COUNT_OF(examples));
}

TEST(a_bad_division_is_undefined_behaviour)
{
    assert_case_stops(example_case(&(struct example){"i32", "OpUMod", "i32:1 i32:0", NULL, NULL}),
                      REFERENCE_UNDEFINED, "division by zero");
    assert_case_stops(
        example_case(&(struct example){"i8", "OpSRem", "i8:0x80 i8:0xff", NULL, NULL}),
        REFERENCE_UNDEFINED, "least integer by -1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(integer_arithmetic),
        RUN(bits),
        RUN(opencl_integers),
        RUN(conversions),
        RUN(floats),
        RUN(floats_that_drivers_may_differ_on),
        RUN(a_bad_division_is_undefined_behaviour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
