// Modules and launches that must never reach a driver, since it would not be at fault.
#include "tests/unit/sketch.h"

static void refuse(struct sketch sketch, const char *culprit, const char *cause)
{
    assert_refused(sketch_text(sketch), culprit, cause);
}

static void refuse_parameter(const char *type, const char *cause)
{
    const bool is_by_value = starts_with(type, "%byval");
    refuse((struct sketch){.decorations = is_by_value ? "OpDecorate %p0 FuncParamAttr ByVal" : "",
                           .globals = "%array = OpTypeArray %i32 %c2\n"
                                      "%flag = OpTypeStruct %i32 %bool\n"
                                      "%nested_flag = OpTypeStruct %flag\n"
                                      "%plain = OpTypeStruct %i32\n"
                                      "%byval_array = OpTypePointer Function %array\n"
                                      "%byval_flag = OpTypePointer Function %flag\n"
                                      "%private = OpTypePointer Function %plain",
                           .parameters = type},
           "%p0 = ", cause);
}

TEST(a_rounding_mode_on_arithmetic)
{
    refuse((struct sketch){.decorations = "OpDecorate %sum FPRoundingMode RTZ",
                           .globals = "%x = OpConstant %float 1",
                           .body = "%sum = OpFAdd %float %x %x"},
           "FPRoundingMode", "belongs on a conversion");
}

TEST(bool_parameters_and_members)
{
    refuse_parameter("%bool", "cannot be or hold a bool");
    refuse_parameter("%flag", "cannot be or hold a bool");
    refuse_parameter("%nested_flag", "cannot be or hold a bool");
    refuse_parameter("%byval_flag", "cannot be or hold a bool");
}

TEST(array_parameters_also_behind_byval)
{
    refuse_parameter("%array", "cannot be an array");
    refuse_parameter("%byval_array", "must point to a struct");
}

TEST(a_function_pointer_without_byval)
{
    refuse_parameter("%private", "CrossWorkgroup, Workgroup, UniformConstant or ByVal");
}

TEST(sret_on_anything_but_a_first_pointer_to_a_struct)
{
    struct sketch sketch = {.decorations = "OpDecorate %p0 FuncParamAttr Sret",
                            .globals = "%s = OpTypeStruct %i32\n"
                                       "%to_s = OpTypePointer CrossWorkgroup %s",
                            .parameters = "%out %to_s"};
    refuse(sketch, "%p0 = ", "Sret belongs");
    sketch.decorations = "OpDecorate %p1 FuncParamAttr Sret";
    refuse(sketch, "%p1 = ", "Sret belongs");
}

// From here on, some releases of spirv-val refuse first and in their own words.
TEST(signed_integers)
{
    refuse((struct sketch){.globals = "%signed = OpTypeInt 32 1"}, "%signed", "ignedness");
}

TEST(decorations_for_shaders)
{
    refuse((struct sketch){.decorations = "OpMemberDecorate %s 0 Offset 0",
                           .globals = "%s = OpTypeStruct %i32"},
           "Offset", "Offset");
    refuse((struct sketch){.decorations = "OpDecorate %a ArrayStride 4",
                           .globals = "%a = OpTypeArray %i32 %c2"},
           "ArrayStride", "ArrayStride");
    refuse((struct sketch){.decorations = "OpDecorate %sum NoContraction",
                           .globals = "%one = OpConstant %float 1",
                           .body = "%sum = OpFAdd %float %one %one"},
           "NoContraction", "NoContraction");
}

// For rules on which validators differ in words and line: the edit alone makes the case illegal.
static void refuse_edit(struct sketch legal, const char *from, const char *to)
{
    const char *text = sketch_text(legal);
    parsed(text);
    struct error error = {0};
    REQUIRE(!case_parse(&scratch, replaced(text, from, to), &error), "not refused: %s", to);
    REQUIRE(starts_with(error.message, "invalid SPIR-V") ||
                starts_with(error.message, "illegal in OpenCL"),
            "%s is refused for: %s", to, error.message);
    REQUIRE(error.line > 0, "no line for: %s", error.message);
}

static const struct sketch constants = {.decorations = "OpDecorate %spec SpecId 1",
                                        .globals =
                                            "%spec = OpSpecConstant %i32 5\n"
                                            "%real = OpSpecConstant %float 5\n"
                                            "%null = OpConstantNull %i32\n"
                                            "%v = OpTypeVector %i32 2\n"
                                            "%pair = OpSpecConstantComposite %v %spec %c1\n"
                                            "%minus = OpSpecConstantOp %float FNegate %real"};

TEST(a_spec_id_on_anything_but_a_scalar_spec_constant)
{
    const char *const targets[] = {"%c1", "%null", "%pair", "%minus", "%i32"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        refuse_edit(constants, "%spec SpecId", arena_format(&scratch, "%s SpecId", targets[i]));
}

TEST(two_spec_ids_on_one_constant)
{
    refuse_edit(constants, "SpecId 1", "SpecId 1\nOpDecorate %spec SpecId 2");
}

TEST(a_float_negation_of_an_integer_spec_constant)
{
    refuse_edit(constants, "FNegate %real", "FNegate %spec");
    refuse_edit(constants, "%float FNegate %real", "%i32 FNegate %spec");
}

TEST(a_plain_composite_of_spec_constants)
{
    refuse_edit(constants, "OpSpecConstantComposite", "OpConstantComposite");
}

TEST(an_instruction_that_is_newer_than_the_module)
{
    const char *const launch = BUILD_AND_RUN "arg: buffer 1";
    const struct sketch size = {
        .launch = launch, .parameters = "%out", .body = "%r = OpSizeOf %i32 %p0"};
    refuse_edit(size, "Version: 1.2", "Version: 1.0");
    const struct sketch difference = {
        .launch = launch, .parameters = "%out", .body = "%r = OpPtrDiff %i64 %p0 %p0"};
    parsed(replaced(sketch_text(difference), "Version: 1.2", "Version: 1.4"));
    refuse(difference, "OpPtrDiff", "1.4");
}

TEST(built_in_ids_of_the_wrong_width)
{
    const struct sketch sketch = {.is_32_bit = true,
                                  .decorations = "OpDecorate %id BuiltIn GlobalInvocationId",
                                  .globals = "%v = OpTypeVector %i32 3\n"
                                             "%input = OpTypePointer Input %v\n"
                                             "%id = OpVariable %input Input"};
    refuse_edit(sketch, "Physical32", "Physical64");
    refuse_edit(sketch, "OpTypeVector %i32", "OpTypeVector %i64");
}

TEST(recursion)
{
    refuse_edit((struct sketch){.body = "OpNop"}, "OpNop", "%call = OpFunctionCall %void %k");
}

TEST(launches_that_do_not_fit_the_module)
{
    const char *text = sketch_text((struct sketch){.launch = "set: 1=05000000\n"
                                                             "build:\n"
                                                             "run: \"k\" global 6\n"
                                                             "arg: {0x1, 0x2}\n"
                                                             "arg: buffer 1",
                                                   .decorations = "OpDecorate %spec SpecId 1",
                                                   .globals = "%spec = OpSpecConstant %i32 5\n"
                                                              "%s = OpTypeStruct %i32 %i8",
                                                   .parameters = "%s %out"});
    parsed(text);
    const struct {
        const char *from, *to, *culprit, *cause;
    } errors[] = {
        {"set: 1", "set: 2", "set:", "has no SpecId 2"},
        {"05000000", "05", "set:", "SpecId 1 takes 4 bytes, not 1"},
        {"; build:\n", "", "run:", "needs a 'build:' before it"},
        {"run: \"k\"", "run: \"q\"", "run:", "has no kernel \"q\""},
        {"; arg: buffer 1\n", "", "run:", "takes 2 arguments, not 1"},
        {"global 6", "global 6 offset 0xfffffffffffffffa", "run:", "must fit in 64 bits"},
        {"global 6", "global 6 local 4000000", "run:", "a work-group takes"},
        {"global 6", "global 65536,65536", "run:", "limit"},
        {"{0x1, 0x2}", "{0x1}", "{0x1", "argument 0: {i32, i8} takes 2 values in braces, not 1"},
        {"0x2}", "{0x2}}", "{0x1", "argument 0: i8 takes one number"},
        {"0x2}", "0x100}", "{0x1", "argument 0: 0x100 does not fit in 8 bits"},
        {"{0x1, 0x2}", "buffer 9", "buffer 9", "argument 0: the kernel takes a value"},
        {"buffer 1", "local 1", "local 1", "argument 1: the kernel takes 'buffer COUNT'"},
        {"buffer 1", "buffer 0", "buffer", "from one element"},
        {"buffer 1", "buffer 0x4000000000000001", "buffer", "limit"},
        {"buffer 1", "buffer 1 {0x1, 0x2}", "buffer", "2 values are too many"},
    };
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        assert_refused(replaced(text, errors[i].from, errors[i].to), errors[i].culprit,
                       errors[i].cause);
    refuse((struct sketch){.launch = "build:"}, NULL, "no 'run:' line");
}

TEST(a_spec_operation_may_use_a_variable_of_any_kernel)
{
    assert_non_null(
        parsed("; spirvet-case: 1\n; Version: 1.4\n; build:\n; run: \"b\"\n"
               "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL\n"
               "OpEntryPoint Kernel %a \"a\"\nOpEntryPoint Kernel %b \"b\" %variable\n"
               "%void = OpTypeVoid\n%i32 = OpTypeInt 32 0\n%kernel = OpTypeFunction %void\n"
               "%pointer = OpTypePointer UniformConstant %i32\n%zero = OpConstant %i32 0\n"
               "%variable = OpVariable %pointer UniformConstant %zero\n"
               "%same = OpSpecConstantOp %pointer PtrAccessChain %variable %zero\n"
               "%a = OpFunction %void None %kernel\n%in_a = OpLabel\nOpReturn\nOpFunctionEnd\n"
               "%b = OpFunction %void None %kernel\n%in_b = OpLabel\n%x = OpLoad %i32 %same\n"
               "OpReturn\nOpFunctionEnd\n"));
}

TEST(an_element_that_is_no_integer)
{
    refuse((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                           .globals = "%s = OpTypeStruct %i32\n%null = OpConstantNull %s",
                           .parameters = "%out",
                           .body = "%p = OpPtrAccessChain %out %p0 %null"},
           "%p = ", "must be an integer");
}

TEST(literals_with_stray_bits)
{
    refuse((struct sketch){.globals = "%x = OpConstant %i8 !0x101"}, NULL, "unused bits");
    refuse((struct sketch){.decorations = "OpName %k !0x41000041"}, NULL, "unused bits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_spec_operation_may_use_a_variable_of_any_kernel),
        RUN(a_rounding_mode_on_arithmetic),
        RUN(bool_parameters_and_members),
        RUN(array_parameters_also_behind_byval),
        RUN(a_function_pointer_without_byval),
        RUN(sret_on_anything_but_a_first_pointer_to_a_struct),
        RUN(signed_integers),
        RUN(decorations_for_shaders),
        RUN(a_spec_id_on_anything_but_a_scalar_spec_constant),
        RUN(two_spec_ids_on_one_constant),
        RUN(a_float_negation_of_an_integer_spec_constant),
        RUN(a_plain_composite_of_spec_constants),
        RUN(an_instruction_that_is_newer_than_the_module),
        RUN(built_in_ids_of_the_wrong_width),
        RUN(recursion),
        RUN(an_element_that_is_no_integer),
        RUN(literals_with_stray_bits),
        RUN(launches_that_do_not_fit_the_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
