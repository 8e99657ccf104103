// The text that the source route makes of small cases, and what it refuses.
#include "runner/source/lower.h"
#include "tests/unit/sketch.h"

static const char *lowered(const struct test_case *test, size_t build_step)
{
    struct error error = {0};
    const char *source = lower_to_source(&scratch, test, build_step, &error);
    REQUIRE(source, "%s", error.message);
    return source;
}

static const char *generic_text(struct sketch sketch)
{
    return replaced(sketch_text(sketch), "OpCapability Kernel\n",
                    "OpCapability Kernel\nOpCapability GenericPointer\n");
}

static void assert_not_lowered(const char *text, const char *instruction, const char *reason)
{
    struct error error = {0};
    const char *source = lower_to_source(&scratch, parsed(text), 0, &error);
    REQUIRE(!source, "not refused for \"%s\":\n%s", reason, source);
    ASSERT_CONTAINS(error.message, instruction);
    ASSERT_CONTAINS(error.message, reason);
}

TEST(a_packed_struct_is_read_as_a_person_would)
{
    const struct test_case *test =
        parsed("; spirvet-case: 1\n; Version: 1.0\n; build:\n; run: \"k\" global 1\n"
               ";   arg: buffer 2\n;   arg: {0x01, 0x02}\n"
               "OpCapability Addresses\nOpCapability Kernel\nOpCapability Int8\n"
               "OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %1 \"k\"\n"
               "OpName %2 \"out\"\nOpDecorate %3 CPacked\nOpDecorate %4 FuncParamAttr ByVal\n"
               "%5 = OpTypeVoid\n%6 = OpTypeInt 8 0\n%7 = OpTypeInt 32 0\n"
               "%3 = OpTypeStruct %6 %7\n%8 = OpTypePointer CrossWorkgroup %7\n"
               "%9 = OpTypePointer Function %3\n%10 = OpTypePointer Function %7\n"
               "%11 = OpTypeFunction %5 %8 %9\n%12 = OpConstant %7 1\n"
               "%1 = OpFunction %5 None %11\n%2 = OpFunctionParameter %8\n"
               "%4 = OpFunctionParameter %9\n%13 = OpLabel\n"
               "%14 = OpAccessChain %10 %4 %12\n%15 = OpLoad %7 %14 Aligned 1\n"
               "%16 = OpPtrAccessChain %8 %2 %12\nOpStore %16 %15\nOpReturn\nOpFunctionEnd\n");
    assert_string_equal(lowered(test, 0), "#pragma OPENCL FP_CONTRACT OFF\n"
                                          "\n"
                                          "struct s3 {\n"
                                          "    uchar m0;\n"
                                          "    uint m1;\n"
                                          "} __attribute__((packed));\n"
                                          "\n"
                                          "kernel void k(global uint *v2_out, struct s3 v4)\n"
                                          "{\n"
                                          "    uint v15 = v4.m1;\n"
                                          "    v2_out[1] = v15;\n"
                                          "}\n");
}

TEST(each_build_has_the_specialization_in_force)
{
    const struct test_case *test = sketch_case((struct sketch){
        .launch = "build:\nset: 7=78563412\nset: 8=02\nbuild:\nrun: \"k\"\narg: buffer 1\n",
        .decorations = "OpDecorate %number SpecId 7\nOpDecorate %flag SpecId 8",
        .globals = "%number = OpSpecConstant %i32 0x1111\n%flag = OpSpecConstantFalse %bool",
        .parameters = "%out",
        .body = "%chosen = OpSelect %i32 %flag %number %c0\nOpStore %p0 %chosen"});
    ASSERT_CONTAINS(lowered(test, 0), " = 0x1111u;");
    ASSERT_CONTAINS(lowered(test, 0), " = false;");
    ASSERT_CONTAINS(lowered(test, 3), " = 0x12345678u;");
    ASSERT_CONTAINS(lowered(test, 3), " = true;");
}

static const char *lowered_body(const char *globals, const char *body)
{
    return lowered(parsed(generic_text((struct sketch){.globals = globals, .body = body})), 0);
}

TEST(the_source_has_no_undefined_behaviour_of_its_own)
{
    ASSERT_CONTAINS(lowered_body("%n = OpConstant %i16 0xffff", "%r = OpIMul %i16 %n %n"),
                    "(ushort)((uint)(ushort)0xffff * (uint)(ushort)0xffff)");
    ASSERT_CONTAINS(lowered_body("%u = OpUndef %i32", "%r = OpIAdd %i32 %u %c1"), " = 0u + 1u;");
    const char *punned =
        lowered_body("%pi = OpTypePointer Function %i32\n%pf = OpTypePointer Function %float",
                     "%v = OpVariable %pi Function\n%f = OpBitcast %pf %v\n%r = OpLoad %float %f");
    ASSERT_CONTAINS(punned, " = 0u;");
    ASSERT_CONTAINS(punned, "    copy_bytes_private_private(");
    assert_null(strstr(punned, "float *"));
}

TEST(a_large_variable_is_cleared_by_a_loop)
{
    const char *globals = "%n = OpConstant %i32 8000\n%a = OpTypeArray %i8 %n\n"
                          "%b = OpTypeArray %i8 %n\n%pa = OpTypePointer Function %a\n"
                          "%pb = OpTypePointer Function %b\n%null = OpConstantNull %a";
    const char *const bodies[] = {
        "%v = OpVariable %pa Function\n%r = OpLoad %a %v",
        "%v = OpVariable %pa Function\n%p = OpBitcast %pb %v\n%r = OpLoad %b %p",
        "%v = OpVariable %pa Function\n%r = OpLoad %a %v\n%s = OpCopyLogical %b %r",
        "%r = OpUndef %a",
        "%r = OpCopyObject %a %null",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const char *text = replaced(
            sketch_text((struct sketch){.globals = globals, .body = bodies[i]}), "1.2", "1.4");
        const char *large = lowered(parsed(text), 0);
        ASSERT_CONTAINS(large, ")[i] = 0;");
        REQUIRE(!strstr(large, " = {"), "%s", large);
        ASSERT_CONTAINS(lowered(parsed(replaced(text, "8000", "8")), 0), " = {");
    }
}

TEST(null_pointers_are_never_made_of_zero_bytes)
{
    const char *source =
        lowered_body("%n = OpConstant %i32 100\n%p = OpTypePointer Workgroup %i32\n"
                     "%a = OpTypeArray %p %n\n%null = OpConstantNull %a",
                     "%r = OpCompositeExtract %p %null 3");
    ASSERT_CONTAINS(source, " = {{0}};");
}

TEST(a_misaligned_pointer_is_followed_through_a_select)
{
    const char *text = sketch_text(
        (struct sketch){.decorations = "OpDecorate %s CPacked",
                        .globals = "%s = OpTypeStruct %i8 %i32\n%ps = OpTypePointer Function %s\n"
                                   "%pi = OpTypePointer Function %i32\n%yes = OpConstantTrue %bool",
                        .body = "%v = OpVariable %ps Function\n%w = OpVariable %pi Function\n"
                                "%m = OpAccessChain %pi %v %c1\n%p = OpSelect %pi %yes %m %w\n"
                                "%r = OpLoad %i32 %p Aligned 1"});
    ASSERT_CONTAINS(lowered(parsed(text), 0), "copy_bytes");
    assert_null(
        strstr(lowered(parsed(replaced(text, "OpDecorate %s CPacked", "")), 0), "copy_bytes"));
}

TEST(floats_keep_their_bits)
{
    const char *source = lowered_body(
        "%a = OpConstant %float -0.0\n%b = OpConstant %float 0.1\n"
        "%c = OpConstant %half 0x1.8p+16\n%d = OpConstant %double 0x1p-1074",
        "%w = OpFAdd %float %a %b\n%x = OpFNegate %half %c\n%y = OpFNegate %double %d");
    ASSERT_CONTAINS(source, "(-0.0f) + 0x1.99999ap-4f;");
    ASSERT_CONTAINS(source, "-as_half((ushort)0x7e00);");
    ASSERT_CONTAINS(source, "-as_double(1ul);");
}

static const struct test_case *with_kernel_name(const char *quoted)
{
    return parsed(replaced(sketch_text((struct sketch){0}), "\"k\"", quoted));
}

TEST(a_kernel_keeps_its_name_only_if_c_allows)
{
    const char *const kept[] = {"k0", "add", "vector_sum", "myKernel", "test"};
    const char *const changed[] = {"int",  "float4", "kernel", "dot",   "log2",     "get_global_id",
                                   "main", "NULL",   "9lives", "a.b",   "a b",      "__x",
                                   "v12",  "as_int", "size_t", "f3_xy", "kernel_0", "a(){}//"};
    for (size_t i = 0; i < COUNT_OF(kept) + COUNT_OF(changed); i++) {
        const bool is_kept = i < COUNT_OF(kept);
        const char *name = is_kept ? kept[i] : changed[i - COUNT_OF(kept)];
        const struct test_case *test = with_kernel_name(arena_format(&scratch, "\"%s\"", name));
        const char *expected = is_kept ? name : "kernel_0";
        assert_string_equal(source_kernel_name(&scratch, test, name), expected);
        ASSERT_CONTAINS(lowered(test, 0),
                        arena_format(&scratch, "\nkernel void %s(void)\n{\n}\n", expected));
    }
}

TEST(a_debug_name_stays_inside_an_identifier)
{
    const char *source = lowered(
        sketch_case((struct sketch){.decorations = "OpName %r \"*/\n#error \\\"%s$0\xc3\xa9\\\\\"",
                                    .body = "%r = OpIAdd %i32 %c1 %c2"}),
        0);
    ASSERT_CONTAINS(source, "_____error___s_0___ = 1u + 2u;\n");
    assert_null(strstr(source, "#error"));
}

static const char generic_globals[] =
    "%pp = OpTypePointer Function %i32\n%pl = OpTypePointer Workgroup %i32\n"
    "%pg = OpTypePointer Generic %i32\n%shared = OpVariable %pl Workgroup\n"
    "%yes = OpConstantTrue %bool\n%null = OpConstantNull %pg";
static const char generic_body[] =
    "%own = OpVariable %pp Function\n%a = OpPtrCastToGeneric %pg %own\n"
    "%b = OpPtrCastToGeneric %pg %shared\n%p = OpSelect %pg %yes %b %null\nOpStore %p %c1";

TEST(a_generic_pointer_gets_its_real_address_space)
{
    ASSERT_CONTAINS(lowered_body(generic_globals, generic_body), "    local uint *v");
    const struct sketch mixed = {.globals = generic_globals,
                                 .body = replaced(generic_body, "%null", "%a")};
    assert_not_lowered(generic_text(mixed), "OpPtrCastToGeneric", "one known address space");
}

TEST(what_c_cannot_say_is_refused_with_the_instruction)
{
    const struct {
        struct sketch sketch;
        const char *instruction, *reason;
    } refusals[] = {
        {{.globals = "%g = OpVariable %out CrossWorkgroup", .body = "OpStore %g %c1"},
         "OpVariable",
         "must be constant"},
        {{.globals = "%pl = OpTypePointer Workgroup %i32\n%l = OpVariable %pl Workgroup %c1",
          .body = "OpStore %l %c1"},
         "OpVariable",
         "cannot have an initialiser"},
        {{.body = "%r = OpSizeOf %i32 %c1"}, "OpSizeOf", "does not have this instruction"},
        {{.globals = "%s = OpTypeStruct\n%u = OpUndef %s", .body = "%r = OpCopyObject %s %u"},
         "OpUndef",
         "empty"},
        {{.body = "OpControlBarrier %c1 %c2 %c0"}, "OpControlBarrier", "for the work-group"},
        {{.globals = "%ordered = OpConstant %i32 0x210\n%p = OpConstantNull %out",
          .body = "%r = OpAtomicIIncrement %i32 %p %c4 %ordered"},
         "OpAtomicIIncrement",
         "this scope"},
        {{.globals = "%yes = OpConstantTrue %bool",
          .body = "OpBranchConditional %yes %a %b\n%a = OpLabel\nOpBranch %b\n"
                  "%b = OpLabel\nOpBranchConditional %yes %a %end\n%end = OpLabel"},
         "OpBranchConditional",
         "two entries"},
        {{.launch = BUILD_AND_RUN "arg: buffer 1\n",
          .globals = "%table = OpTypePointer CrossWorkgroup %out",
          .parameters = "%table"},
         "OpFunctionParameter",
         "cannot point to a pointer"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        assert_not_lowered(sketch_text(refusals[i].sketch), refusals[i].instruction,
                           refusals[i].reason);
}

TEST(a_kernel_that_is_not_run_may_be_left_out)
{
    const char *text = arena_format(
        &scratch, "%s%s",
        sketch_text((struct sketch){.decorations = "OpEntryPoint Kernel %other \"other\""}),
        "%other = OpFunction %void None %signature\n%start = OpLabel\n"
        "OpControlBarrier %c1 %c2 %c0\nOpReturn\nOpFunctionEnd\n");
    assert_null(strstr(lowered(parsed(text), 0), "other"));
    ASSERT_CONTAINS(lowered(parsed(replaced(text, "%c1 %c2", "%c2 %c2")), 0), "void other(");
    assert_not_lowered(replaced(text, "run: \"k\"", "run: \"other\""), "OpControlBarrier",
                       "work-group");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_packed_struct_is_read_as_a_person_would),
        RUN(each_build_has_the_specialization_in_force),
        RUN(the_source_has_no_undefined_behaviour_of_its_own),
        RUN(a_large_variable_is_cleared_by_a_loop),
        RUN(null_pointers_are_never_made_of_zero_bytes),
        RUN(a_misaligned_pointer_is_followed_through_a_select),
        RUN(floats_keep_their_bits),
        RUN(a_kernel_keeps_its_name_only_if_c_allows),
        RUN(a_debug_name_stays_inside_an_identifier),
        RUN(a_generic_pointer_gets_its_real_address_space),
        RUN(what_c_cannot_say_is_refused_with_the_instruction),
        RUN(a_kernel_that_is_not_run_may_be_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
