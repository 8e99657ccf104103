// Single passes on small cases, and the ways in which the minimiser saves builds.
#include "case/edit/draft.h"
#include "corpus/minimizer/minimizer.h"
#include "tests/unit/sketch.h"

#include <math.h>

#define ONE_OUTPUT BUILD_AND_RUN "arg: buffer 1"

static const struct test_case *edit_sites(const struct test_case *test,
                                          void (*pass)(struct draft *), size_t first_site,
                                          size_t end_site)
{
    struct draft draft = draft_new(&scratch, test, first_site, end_site);
    draft.values = reference_values(&scratch, test);
    pass(&draft);
    REQUIRE(draft.sites > first_site, "the pass has only %zu sites", draft.sites);
    const struct test_case *edited = draft_finish(&draft);
    REQUIRE(edited, "the edit is not legal");
    return edited;
}

static const struct test_case *edit_all(struct sketch sketch, void (*pass)(struct draft *))
{
    return edit_sites(sketch_case(sketch), pass, 0, SIZE_MAX);
}

// An element of the first argument after the run.
static uint64_t output(const struct test_case *test, size_t element)
{
    const struct reference reference = reference_run(&scratch, test);
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s", reference.reason);
    const struct traced_argument *buffer = reference.arguments.items;
    return load_little_endian(buffer->bytes + element * buffer->type->size, buffer->type->size);
}

static const struct sketch from_struct = {
    .launch = ONE_OUTPUT "\narg: {0x5, 0x7}",
    .globals = "%pair = OpTypeStruct %i32 %i32",
    .parameters = "%out %pair",
    .body = "%x = OpCompositeExtract %i32 %p1 1\n%y = OpIMul %i32 %x %c3\nOpStore %p0 %y"};

static void cast_the_sum(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft)
        if (next->op == SpvOpBitcast && draft_takes(draft))
            draft_edit(draft, next)->operands[0] = next[-2].id;
}

TEST(no_edit_leaves_a_cast_to_the_same_type)
{
    const struct sketch sketch = {.launch = ONE_OUTPUT,
                                  .parameters = "%out",
                                  .body = "%a = OpIAdd %i32 %c1 %c2\n%b = OpConvertUToF %float %a\n"
                                          "%r = OpBitcast %i32 %b\nOpStore %p0 %r"};
    const struct test_case *edited = edit_all(sketch, cast_the_sum);
    assert_int_equal(count_opcode(edited, SpvOpBitcast), 0);
    assert_int_equal(output(edited, 0), 3);
}

TEST(a_value_is_folded_to_what_it_was)
{
    for (size_t site = 0; site < 3; site++) {
        const struct test_case *test =
            edit_sites(sketch_case(from_struct), fold_values, site, site + 1);
        assert_int_equal(output(test, 0), 21);
        assert_int_equal(count_opcode(test, SpvOpConstantComposite), site == 0);
        assert_int_equal(count_opcode(test, SpvOpCompositeExtract), site < 1);
        assert_int_equal(count_opcode(test, SpvOpIMul), site < 2);
    }
}

TEST(a_value_becomes_an_argument)
{
    const struct test_case *test = edit_sites(sketch_case(from_struct), pass_as_arguments, 0, 1);
    assert_int_equal(output(test, 0), 21);
    assert_int_equal(count_opcode(test, SpvOpCompositeExtract), 0);
    assert_int_equal(count_opcode(test, SpvOpIMul), 1);
    ASSERT_CONTAINS(case_write(&scratch, test), "arg: 0x00000007");
}

TEST(a_spec_operation_is_folded_with_the_value_that_was_set)
{
    const struct test_case *test =
        edit_all((struct sketch){.launch = "set: 9=06000000\n" ONE_OUTPUT,
                                 .decorations = "OpDecorate %s SpecId 9",
                                 .globals = "%s = OpSpecConstant %i32 1\n"
                                            "%q = OpSpecConstantOp %i32 IMul %s %c3",
                                 .parameters = "%out",
                                 .body = "OpStore %p0 %q"},
                 fold_spec_operations);
    assert_int_equal(output(test, 0), 18);
    assert_int_equal(count_opcode(test, SpvOpSpecConstant), 0);
}

TEST(the_last_work_item_runs_alone)
{
    const struct sketch sketch = {
        .launch = "build:\nrun: \"k\" global 4\narg: buffer 4",
        .decorations = "OpDecorate %ids BuiltIn GlobalInvocationId",
        .globals = "%v3 = OpTypeVector %i64 3\n%input = OpTypePointer Input %v3\n"
                   "%ids = OpVariable %input Input",
        .parameters = "%out",
        .body = "%all = OpLoad %v3 %ids\n%id = OpCompositeExtract %i64 %all 0\n"
                "%x = OpUConvert %i32 %id\n"
                "%slot = OpPtrAccessChain %out %p0 %id\nOpStore %slot %x"};
    const char *text = replaced(sketch_text(sketch), "%k \"k\"", "%k \"k\" %ids");
    const struct test_case *test = edit_sites(parsed(text), run_known_item, 0, 1);
    assert_int_equal(output(test, 3), 3);
    assert_int_equal(step_work_items(&test->launch.steps.items[1]), 1);
    assert_int_equal(count_opcode(test, SpvOpVariable), 0);
}

TEST(a_value_that_was_only_moved_gives_way_to_its_source)
{
    const struct test_case *test =
        edit_all((struct sketch){.launch = ONE_OUTPUT,
                                 .globals = "%pair = OpTypeStruct %i32 %i32",
                                 .parameters = "%out",
                                 .body = "%x = OpIMul %i32 %c3 %c3\n%other = OpIAdd %i32 %c1 %c1\n"
                                         "%both = OpCompositeConstruct %pair %other %x\n"
                                         "%y = OpCompositeExtract %i32 %both 1\nOpStore %p0 %y"},
                 reuse_equal_values);
    assert_int_equal(output(test, 0), 9);
    assert_int_equal(count_opcode(test, SpvOpIMul), 1);
    assert_int_equal(count_opcode(test, SpvOpCompositeConstruct), 0);
}

TEST(an_earlier_value_is_stored_in_its_own_type)
{
    const struct sketch sketch = {.launch = BUILD_AND_RUN "arg: buffer 3",
                                  .globals = "%short = OpConstant %i16 300",
                                  .parameters = "%out",
                                  .body =
                                      "%x = OpIAdd %i16 %short %short\n%y = OpUConvert %i32 %x\n"
                                      "%slot = OpPtrAccessChain %out %p0 %c2\n"
                                      "OpStore %slot %y Aligned 4"};
    const struct test_case *test = edit_sites(sketch_case(sketch), observe_earlier, 0, 1);
    assert_int_equal(output(test, 0), 600);
    assert_int_equal(count_opcode(test, SpvOpUConvert) + count_opcode(test, SpvOpPtrAccessChain),
                     0);
    assert_int_equal(case_argument_type(test, &test->launch.steps.items[1], 0)->bits, 16);
}

static const struct sketch through_local_memory = {
    .launch = ONE_OUTPUT "\narg: local 1",
    .globals = "%pair = OpTypeStruct %i32 %i32\n%shared = OpTypePointer Workgroup %pair\n"
               "%member = OpTypePointer Workgroup %i32",
    .parameters = "%out %shared",
    .body = "%at = OpAccessChain %member %p1 %c1\nOpStore %at %c4\nOpCopyMemory %p0 %at"};

TEST(a_copy_becomes_a_load_and_a_store)
{
    const struct test_case *test = edit_all(through_local_memory, split_copies);
    assert_int_equal(output(test, 0), 4);
    assert_int_equal(count_opcode(test, SpvOpCopyMemory), 0);
}

TEST(local_memory_becomes_private)
{
    const struct test_case *test =
        edit_sites(sketch_case(through_local_memory), make_private, 1, 2);
    assert_int_equal(output(test, 0), 4);
    ASSERT_CONTAINS(case_write(&scratch, test), "OpAccessChain %_ptr_Function_uint");
}

static const struct sketch grouped_bool = {
    .launch = "set: 4000000000=02\n" ONE_OUTPUT,
    .decorations = "OpDecorate %group SpecId 4000000000\n%group = OpDecorationGroup\n"
                   "OpGroupDecorate %group %flag",
    .globals = "%flag = OpSpecConstantFalse %bool",
    .parameters = "%out",
    .body = "%x = OpSelect %i32 %flag %c4 %c2\nOpStore %p0 %x"};

TEST(a_decoration_leaves_its_group)
{
    const struct test_case *test = edit_all(grouped_bool, ungroup_decorations);
    assert_int_equal(output(test, 0), 4);
    assert_int_equal(count_opcode(test, SpvOpDecorationGroup), 0);
}

TEST(a_group_goes_with_its_last_target)
{
    const struct test_case *test = edit_all(grouped_bool, drop_annotations);
    assert_int_equal(count_opcode(test, SpvOpDecorationGroup), 0);
}

TEST(spec_ids_count_from_0)
{
    const struct test_case *test = edit_all(grouped_bool, lower_spec_ids);
    assert_int_equal(output(test, 0), 4);
    ASSERT_CONTAINS(case_write(&scratch, test), "set: 0=02");
}

TEST(a_bool_that_chooses_an_integer_becomes_one)
{
    const struct test_case *test = edit_all(grouped_bool, widen_spec_bools);
    assert_int_equal(output(test, 0), 4);
    assert_int_equal(count_opcode(test, SpvOpSelect), 0);
    ASSERT_CONTAINS(case_write(&scratch, test), "OpSpecConstant %uint 2");
}

TEST(declarations_outlast_the_code_that_used_them)
{
    const struct test_case *test = edit_all(grouped_bool, keep_only_declarations);
    assert_int_equal(count_opcode(test, SpvOpSelect) + count_opcode(test, SpvOpStore), 0);
    assert_int_equal(count_opcode(test, SpvOpSpecConstantFalse), 1);
}

TEST(a_float_that_came_from_an_integer_becomes_one)
{
    const struct test_case *test = sketch_case(
        (struct sketch){.launch = ONE_OUTPUT,
                        .parameters = "%out",
                        .body = "%x = OpConvertUToF %half %c3\n%y = OpConvertFToU %i32 %x\n"
                                "OpStore %p0 %y"});
    struct minimizer *minimizer = minimizer_new(test);
    size_t found = 0;
    for (const struct candidate *next = NULL; (next = minimizer_propose(minimizer));)
        found += count_opcode(next->test, SpvOpUConvert) == 2 && output(next->test, 0) == 3;
    minimizer_free(minimizer);
    assert_true(found > 0);
}

TEST(a_function_with_two_calls_is_inlined)
{
    const char *text =
        sketch_text((struct sketch){.launch = ONE_OUTPUT,
                                    .globals = "%unary = OpTypeFunction %i32 %i32",
                                    .parameters = "%out",
                                    .body = "%x = OpFunctionCall %i32 %square %c2\n"
                                            "%y = OpFunctionCall %i32 %square %x\nOpStore %p0 %y"});
    const struct test_case *test = edit_sites(
        parsed(arena_format(&scratch,
                            "%s\n%%square = OpFunction %%i32 None %%unary\n"
                            "%%n = OpFunctionParameter %%i32\n%%start = OpLabel\n"
                            "%%nn = OpIMul %%i32 %%n %%n\nOpReturnValue %%nn\nOpFunctionEnd\n",
                            text)),
        copy_callees, 0, 1);
    assert_int_equal(output(test, 0), 16);
    assert_int_equal(count_opcode(test, SpvOpFunction), 1);
}

static const struct sketch three_outputs = {
    .launch = BUILD_AND_RUN "arg: buffer 3",
    .globals = "%private = OpTypePointer Function %i32",
    .parameters = "%out",
    .body = "%v = OpVariable %private Function\n%w = OpVariable %private Function\n"
            "OpStore %v %c4\nOpStore %w %c1\nOpStore %p0 %c1\n"
            "%x = OpLoad %i32 %v\n%second = OpPtrAccessChain %out %p0 %c1\nOpStore %second %x\n"
            "%third = OpPtrAccessChain %out %p0 %c2\nOpStore %third %c4"};

TEST(the_first_candidates_are_cut_to_the_wrong_value)
{
    struct minimizer *minimizer = minimizer_new(sketch_case(three_outputs));
    minimizer_focus(minimizer, (struct wrong_value){.step = 1, .offset = 4, .size = 4});
    // The store that it comes from, and then also the one that could have spoilt it.
    for (size_t stores = 2; stores <= 3; stores++) {
        const struct test_case *test = minimizer_propose(minimizer)->test;
        assert_int_equal(output(test, 1), 4);
        assert_int_equal(count_opcode(test, SpvOpStore), stores);
    }
    for (const struct candidate *next = NULL; (next = minimizer_propose(minimizer));)
        assert_true(writes_any_value(&next->reference));
    minimizer_free(minimizer);
}

TEST(offers_are_the_proposals_that_would_follow_refusals)
{
    const struct test_case *test = sketch_case(three_outputs);
    struct minimizer *single = minimizer_new(test);
    struct minimizer *several = minimizer_new(test);
    const struct candidate *offers = NULL;
    while (minimizer_offer(several, 5, &offers) > 0) {
        assert_int_equal(case_hash(offers->test), case_hash(minimizer_propose(single)->test));
        minimizer_refuse(several, 1);
    }
    assert_true(minimizer_proposals(several) > 5);
    assert_null(minimizer_propose(single));
    minimizer_free(single);
    minimizer_free(several);
}

TEST(nothing_is_tried_after_the_deadline)
{
    struct minimizer *minimizer = minimizer_new(sketch_case(three_outputs));
    minimizer_set_deadline(minimizer, 0);
    assert_null(minimizer_propose(minimizer));
    assert_false(minimizer_is_finished(minimizer));
    minimizer_set_deadline(minimizer, INFINITY);
    assert_non_null(minimizer_propose(minimizer));
    minimizer_free(minimizer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(no_edit_leaves_a_cast_to_the_same_type),
        RUN(a_value_is_folded_to_what_it_was),
        RUN(a_value_becomes_an_argument),
        RUN(a_spec_operation_is_folded_with_the_value_that_was_set),
        RUN(the_last_work_item_runs_alone),
        RUN(a_value_that_was_only_moved_gives_way_to_its_source),
        RUN(an_earlier_value_is_stored_in_its_own_type),
        RUN(a_copy_becomes_a_load_and_a_store),
        RUN(local_memory_becomes_private),
        RUN(a_decoration_leaves_its_group),
        RUN(a_group_goes_with_its_last_target),
        RUN(spec_ids_count_from_0),
        RUN(a_bool_that_chooses_an_integer_becomes_one),
        RUN(declarations_outlast_the_code_that_used_them),
        RUN(a_float_that_came_from_an_integer_becomes_one),
        RUN(a_function_with_two_calls_is_inlined),
        RUN(the_first_candidates_are_cut_to_the_wrong_value),
        RUN(offers_are_the_proposals_that_would_follow_refusals),
        RUN(nothing_is_tried_after_the_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
