// The minimiser on the rarer parts of a module, and under verdicts that make no sense.
#include "corpus/minimizer/minimizer.h"
#include "tests/unit/sketch.h"

#include <spirv/unified1/OpenCLDebugInfo100.h>

static const char declarations[] =
    "; spirvet-case: 1\n; Version: 1.2\n; build:\n; run: \"k\" global 4,2 local 2,2\n"
    ";   arg: buffer 1000 {0x1, 0x2, 0x3}\n;   arg: 0x2\n"
    "OpCapability Addresses\nOpCapability Kernel\nOpCapability Linkage\nOpCapability Int64\n"
    "OpCapability ImageBasic\n"
    "OpExtension \"SPV_KHR_no_integer_wrap_decoration\"\n"
    "%debug = OpExtInstImport \"OpenCL.DebugInfo.100\"\n"
    "OpMemoryModel Physical64 OpenCL\n"
    "OpEntryPoint Kernel %k \"k\" %ids\n"
    "%file = OpString \"k.cl\"\n%name = OpString \"twice\"\n"
    "OpSource OpenCL_C 102000 %file\n"
    "OpName %k \"k\"\nOpMemberName %node 0 \"next\"\n"
    "OpDecorate %ids BuiltIn GlobalInvocationId\n"
    "OpDecorate %foreign LinkageAttributes \"foreign\" Import\n"
    "OpDecorate %reads LinkageAttributes \"reads\" Export\n"
    "OpDecorate %spec SpecId 1\nOpDecorate %sum NoSignedWrap\n"
    "OpDecorate %group Alignment 4\n%group = OpDecorationGroup\n"
    "OpGroupDecorate %group %out %slot %local\n"
    "OpTypeForwardPointer %link CrossWorkgroup\n"
    "%void = OpTypeVoid\n%bool = OpTypeBool\n%i32 = OpTypeInt 32 0\n%i64 = OpTypeInt 64 0\n"
    "%node = OpTypeStruct %link %i32\n%link = OpTypePointer CrossWorkgroup %node\n"
    "%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly\n"
    "%v2 = OpTypeVector %i32 2\n%v3 = OpTypeVector %i64 3\n%input = OpTypePointer Input %v3\n"
    "%global = OpTypePointer CrossWorkgroup %i32\n%private = OpTypePointer Function %i32\n"
    "%k_type = OpTypeFunction %void %global %i32\n%unary = OpTypeFunction %i32 %i32\n"
    "%reads_type = OpTypeFunction %v2 %image %link\n"
    "%c0 = OpConstant %i32 0\n%c1 = OpConstant %i32 1\n%c32 = OpConstant %i32 32\n"
    "%spec = OpSpecConstant %i32 3\n%limit = OpSpecConstantOp %i32 IAdd %spec %c1\n"
    "%ids = OpVariable %input Input\n"
    "%source = OpExtInst %void %debug DebugSource %file\n"
    "%unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source OpenCL_C\n"
    "%basic = OpExtInst %void %debug DebugTypeBasic %name %c32 Unsigned\n"
    "%signature = OpExtInst %void %debug DebugTypeFunction None %basic %basic\n"
    "%scope = OpExtInst %void %debug DebugFunction %name %signature %source 1 0 %unit %name "
    "FlagIsDefinition 1 %twice\n"
    "%named = OpExtInst %void %debug DebugLocalVariable %name %basic %source 1 0 %scope None\n"
    "%expression = OpExtInst %void %debug DebugExpression\n";

static const char functions[] =
    "%foreign = OpFunction %i32 None %unary\n%unnamed = OpFunctionParameter %i32\nOpFunctionEnd\n"
    "%reads = OpFunction %v2 None %reads_type\n"
    "%picture = OpFunctionParameter %image\n%list = OpFunctionParameter %link\n%r0 = OpLabel\n"
    "%head = OpLoad %node %list\n%key = OpCompositeExtract %i32 %head 1\n"
    "%far = OpFunctionCall %i32 %foreign %key\n"
    "%size = OpImageQuerySizeLod %v2 %picture %far\nOpReturnValue %size\nOpFunctionEnd\n"
    "%twice = OpFunction %i32 Pure %unary\nOpLine %file 1 0\n%x = OpFunctionParameter %i32\n"
    "%t0 = OpLabel\n%local = OpVariable %private Function\n"
    "%entered = OpExtInst %void %debug DebugScope %scope\n"
    "%declared = OpExtInst %void %debug DebugDeclare %named %local %expression\n"
    "OpStore %local %x\n%wide = OpUConvert %i64 %x\nOpSelectionMerge %t3 None\n"
    "OpSwitch %wide %t3 0 %t1 0x100000000 %t2 2 %t1\n"
    "%t1 = OpLabel\nOpReturnValue %c1\n%t2 = OpLabel\nOpUnreachable\n"
    "%dead = OpLabel\nOpBranch %t3\n"
    "%t3 = OpLabel\n%y = OpPhi %i32 %x %t0 %c0 %dead\nOpLine %file 2 0\n%z = OpLoad %i32 %local\n"
    "%sum = OpIAdd %i32 %y %z\nOpNoLine\nOpReturnValue %sum\nOpFunctionEnd\n"
    "%k = OpFunction %void None %k_type\n"
    "%out = OpFunctionParameter %global\n%n = OpFunctionParameter %i32\n%k0 = OpLabel\n"
    "%all = OpLoad %v3 %ids\n%id = OpCompositeExtract %i64 %all 0\n"
    "%slot = OpInBoundsPtrAccessChain %global %out %id\nOpBranch %header\n"
    "%header = OpLabel\n%i = OpPhi %i32 %n %k0 %step %latch\n%more = OpULessThan %bool %i %limit\n"
    "OpLoopMerge %done %latch None\nOpBranchConditional %more %body %done 3 1\n"
    "%body = OpLabel\n%value = OpFunctionCall %i32 %twice %i\nOpStore %slot %value Aligned 4\n"
    "OpBranch %latch\n%latch = OpLabel\n%step = OpIAdd %i32 %i %c1\nOpBranch %header\n"
    "%done = OpLabel\nOpReturn\nOpFunctionEnd\n";

static const struct test_case *assorted(void)
{
    return parsed(arena_format(&scratch, "%s%s", declarations, functions));
}

typedef bool predicate(const struct test_case *test, uint64_t wanted);

static const struct test_case *minimise(const struct test_case *test, predicate *holds,
                                        uint64_t wanted)
{
    const size_t endless = 5000;
    struct minimizer *minimizer = minimizer_new_unjudged(test);
    for (const struct candidate *next = NULL; (next = minimizer_propose(minimizer));) {
        REQUIRE(minimizer_proposals(minimizer) < endless, "the minimiser does not end");
        if (holds(next->test, wanted))
            minimizer_accept(minimizer);
    }
    const char *text = case_write(&scratch, minimizer_best(minimizer));
    minimizer_free(minimizer);
    return parsed(text);
}

static bool has_opcode(const struct test_case *test, uint64_t op)
{
    return count_opcode(test, (SpvOp)op) > 0;
}

TEST(every_opcode_can_be_what_fails)
{
    const struct test_case *test = assorted();
    bool is_done[SpvOpNoLine + 1] = {false};
    for (size_t i = 0; i < test->module.code.count; i++) {
        const SpvOp op = test->module.code.items[i].op;
        REQUIRE(op < COUNT_OF(is_done), "opcode %u", op);
        if (is_done[op])
            continue;
        is_done[op] = true;
        const struct test_case *small = minimise(test, has_opcode, op);
        REQUIRE(count_opcode(small, op) > 0 && small->module.code.count <= 30, "opcode %u:\n%s", op,
                case_write(&scratch, small));
    }
}

static bool has_spec_id(const struct test_case *test, uint64_t unused __attribute__((unused)))
{
    return strstr(case_write(&scratch, test), " SpecId ") != NULL;
}

TEST(a_spec_id_ends_up_in_the_first_version_that_gives_it_to_kernels)
{
    const char *text = case_write(&scratch, minimise(assorted(), has_spec_id, 0));
    ASSERT_CONTAINS(text, "Version: 1.1");
    const struct test_case *too_old = parsed(replaced(text, "Version: 1.1", "Version: 1.0"));
    assert_int_equal(minimise(too_old, has_spec_id, 0)->module.version, SPIRV_VERSION(1));
    assert_int_equal(minimise(assorted(), has_opcode, SpvOpUConvert)->module.version,
                     SPIRV_VERSION(0));
}

TEST(what_fails_in_a_callee_ends_up_in_the_kernel)
{
    const struct test_case *small = minimise(assorted(), has_opcode, SpvOpUConvert);
    assert_int_equal(count_opcode(small, SpvOpFunction), 1);
    assert_int_equal(count_opcode(small, SpvOpLabel), 1);
    assert_int_equal(count_opcode(small, SpvOpUConvert), 1);
}

static bool has_extended_opcode(const struct test_case *test, uint64_t opcode)
{
    for (size_t i = 0; i < test->module.code.count; i++)
        if (test->module.code.items[i].op == SpvOpExtInst &&
            test->module.code.items[i].operands[1] == opcode)
            return true;
    return false;
}

TEST(debug_information_can_be_what_fails)
{
    const struct test_case *small =
        minimise(assorted(), has_extended_opcode, OpenCLDebugInfo100DebugDeclare);
    REQUIRE(small->module.code.count <= 40, "%s", case_write(&scratch, small));
}

static bool needs_a_launch(const struct test_case *test, uint64_t elements)
{
    const struct step *run = &test->launch.steps.items[1];
    return run->global[0] >= 2 && run->arguments.count > 0 &&
           run->arguments.items[0].count >= elements;
}

TEST(the_launch_shrinks_to_what_is_needed)
{
    const struct test_case *small = minimise(assorted(), needs_a_launch, 617);
    const struct step *run = &small->launch.steps.items[1];
    assert_int_equal(run->dimensions, 1);
    assert_int_equal(run->global[0], 2);
    assert_int_equal(run->arguments.count, 1);
    assert_int_equal(run->arguments.items[0].count, 617);
    assert_int_equal(run->arguments.items[0].value.children.count, 1);
    assert_int_equal(run->arguments.items[0].value.children.items[0].bits, 0);
}

static bool is_lucky(const struct test_case *test, uint64_t seed)
{
    return case_hash(test) * (2 * seed + 1) >> 60 == 0;
}

// A flaky test leads the passes into states that no sensible one does.
TEST(it_ends_whatever_is_accepted)
{
    for (uint64_t seed = 0; seed < SEEDS(40); seed++) {
        arena_free(&scratch);
        const struct test_case *test = assorted();
        assert_true(minimise(test, is_lucky, seed)->module.code.count < test->module.code.count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(every_opcode_can_be_what_fails),
        RUN(a_spec_id_ends_up_in_the_first_version_that_gives_it_to_kernels),
        RUN(what_fails_in_a_callee_ends_up_in_the_kernel),
        RUN(debug_information_can_be_what_fails),
        RUN(the_launch_shrinks_to_what_is_needed),
        RUN(it_ends_whatever_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
