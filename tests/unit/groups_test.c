// Atomics, collectives and sub-groups: in the reference, the verdict, legality and OpenCL C.
#include "oracle/verdict.h"
#include "runner/source/lower.h"
#include "tests/unit/outputs.h"

static const char globals[] =
    "%input = OpTypePointer Input %i32\n%sizes = OpTypePointer Input %i64\n"
    "%linear = OpVariable %sizes Input\n%group = OpVariable %input Input\n"
    "%lane = OpVariable %input Input\n%size = OpVariable %input Input\n"
    "%global = OpConstant %i32 0x208\n%long2 = OpConstant %i64 2\n"
    "%tenth = OpConstant %float 0.1\n%v2 = OpTypeVector %i32 2\n%zeros = OpConstantNull %v2\n"
    "%v4 = OpTypeVector %i32 4\n%long1 = OpConstant %i64 1\n%both = OpConstant %i32 0x308\n"
    "%event = OpTypeEvent\n%none = OpConstantNull %event\n%events = OpTypePointer Function %event\n"
    "%array = OpTypeArray %i32 %c2\n%tiles = OpTypePointer Workgroup %array\n"
    "%local = OpTypePointer Workgroup %i32\n%tile = OpVariable %tiles Workgroup";

// Four work-items with the buffers %p0 and %p1. Each has its id %i, %n = %i + 1, and the pointers
// %mine and %second to its words in them. It stores %r to the first.
static const struct test_case *kernel(size_t local, const char *body)
{
    const struct sketch sketch = {
        .launch = arena_format(&scratch,
                               "build:\nrun: \"k\" global 4 local %zu\n"
                               "arg: buffer 4\narg: buffer 8 {1}",
                               local),
        .decorations = "OpDecorate %linear BuiltIn GlobalLinearId\n"
                       "OpDecorate %group BuiltIn SubgroupId\n"
                       "OpDecorate %lane BuiltIn SubgroupLocalInvocationId\n"
                       "OpDecorate %size BuiltIn SubgroupSize",
        .globals = globals,
        .parameters = "%out %out",
        .body = arena_format(&scratch,
                             "%%list = OpVariable %%events Function\n"
                             "%%wide = OpLoad %%i64 %%linear\n%%i = OpUConvert %%i32 %%wide\n"
                             "%%n = OpIAdd %%i32 %%i %%c1\n"
                             "%%mine = OpPtrAccessChain %%out %%p0 %%i\n"
                             "%%second = OpPtrAccessChain %%out %%p1 %%i\n%s\nOpStore %%mine %%r",
                             body)};
    const char *text = replaced(
        sketch_text(sketch), "OpMemoryModel",
        strstr(body, "NonUniform")
            ? "OpCapability GroupNonUniformVote\nOpCapability GroupNonUniformBallot\n"
              "OpCapability GroupNonUniformArithmetic\nOpCapability GroupNonUniformClustered\n"
              "OpCapability GroupNonUniformShuffle\nOpCapability GroupNonUniformShuffleRelative\n"
              "OpMemoryModel"
            : "OpCapability Groups\nOpMemoryModel");
    return parsed(replaced(replaced(text, "Version: 1.2", "Version: 1.3"), "%k \"k\"",
                           "%k \"k\" %linear %group %lane %size"));
}

static void assert_gives(size_t local, const char *body, const char *start)
{
    const char *words = case_output_words(kernel(local, body));
    REQUIRE(starts_with(words, start), "%s\ngives %s, not %s", body, words, start);
}

TEST(work_groups_reduce_scan_vote_and_broadcast)
{
    assert_gives(4, "%r = OpGroupIAdd %i32 %c2 Reduce %n", "10 10 10 10 |");
    assert_gives(2, "%r = OpGroupIAdd %i32 %c2 InclusiveScan %n", "1 3 3 7 |");
    assert_gives(4, "%r = OpGroupSMin %i32 %c2 ExclusiveScan %n", "2147483647 1 1 1 |");
    assert_gives(4, "%r = OpGroupSMax %i32 %c2 ExclusiveScan %n", "-2147483648 1 2 3 |");
    assert_gives(4, "%x = OpISub %i32 %i %c1\n%r = OpGroupUMin %i32 %c2 InclusiveScan %x",
                 "-1 0 0 0 |");
    assert_gives(4, "%r = OpGroupBroadcast %i32 %c2 %n %long2", "3 3 3 3 |");
    const char *vote = "%b = OpULessThan %bool %i %c3\n%v = OpGroupAll %bool %c2 %b\n"
                       "%r = OpSelect %i32 %v %c1 %c0";
    assert_gives(2, vote, "1 1 0 0 |");
    assert_gives(2, replaced(vote, "All", "Any"), "1 1 1 1 |");
}

TEST(a_float_sum_is_known_only_if_every_order_agrees)
{
    const char *sum = "%f = OpConvertUToF %float %n\n%s = OpGroupFAdd %float %c2 InclusiveScan %f\n"
                      "%r = OpConvertFToU %i32 %s";
    assert_gives(4, sum, "1 3 6 10 |");
    assert_gives(4, replaced(sum, "Scan %f", "Scan %tenth"), "0 ? ? ? |");
}

TEST(a_collective_needs_the_whole_group_and_one_id)
{
    assert_case_stops(kernel(4, "%r = OpGroupBroadcast %i32 %c2 %n %wide"), REFERENCE_UNDEFINED,
                      "the id differs");
    assert_case_stops(kernel(2, "%r = OpGroupBroadcast %i32 %c2 %n %long2"), REFERENCE_UNDEFINED,
                      "outside the group");
    const char *some = "%b = OpULessThan %bool %i %c2\nOpBranchConditional %b %in %end\n"
                       "%in = OpLabel\n%s = OpGroupIAdd %i32 %c2 Reduce %n\nOpBranch %end\n"
                       "%end = OpLabel\n%r = OpCopyObject %i32 %n";
    assert_gives(2, some, "1 2 3 4 |");
    assert_case_stops(kernel(4, some), REFERENCE_UNDEFINED, "divergent group instruction");
    assert_case_stops(kernel(4, replaced(some, "%c2 Reduce", "%c3 Reduce")), REFERENCE_UNDEFINED,
                      "if the work-group is one sub-group");
}

TEST(an_atomic_returns_a_known_value_only_where_no_other_updates)
{
    assert_gives(2, "%r = OpAtomicIAdd %i32 %second %c1 %c0 %n", "1 1 1 1 | 2 3 4 5 1");
    assert_gives(2, "%r = OpAtomicIAdd %i32 %p1 %c1 %c0 %n", "? ? ? ? | 11 1");
    assert_gives(2, "%r = OpAtomicExchange %i32 %p1 %c1 %c0 %c4", "? ? ? ? | 4 1");
    assert_gives(2, "%r = OpAtomicExchange %i32 %p1 %c1 %c0 %n", "? ? ? ? | ? 1");
    const char *then_load = "%x = OpAtomicIAdd %i32 %p1 %c1 %c0 %n\n"
                            "OpControlBarrier %c2 %c2 %global\n%r = OpAtomicLoad %i32 %p1 %c1 %c0";
    assert_gives(4, then_load, "11 11 11 11 | 11");
    assert_gives(2, then_load, "? ? ? ? | 11");
}

TEST(a_flag_has_a_state_once_it_is_cleared)
{
    const char *twice = "OpAtomicFlagClear %second %c1 %c0\n"
                        "%a = OpAtomicFlagTestAndSet %bool %second %c1 %c0\n"
                        "%b = OpAtomicFlagTestAndSet %bool %second %c1 %c0\n"
                        "%x = OpSelect %i32 %a %c1 %c2\n%r = OpSelect %i32 %b %x %c0";
    assert_gives(2, twice, "2 2 2 2 | ? ? ? ? 1");
    assert_gives(2, replaced(twice, "OpAtomicFlagClear %second %c1 %c0", ""), "? ? ? ? |");
}

TEST(a_retry_loop_is_one_update)
{
    const char *loop = "OpBranch %loop\n%loop = OpLabel\n%old = OpPhi %i32 %c1 %entry %seen %loop\n"
                       "%new = OpIMul %i32 %old %n\n"
                       "%seen = OpAtomicCompareExchange %i32 %p1 %c1 %c0 %c0 %new %old\n"
                       "%done = OpIEqual %bool %seen %old\nOpBranchConditional %done %end %loop\n"
                       "%end = OpLabel\n%r = OpCopyObject %i32 %old";
    assert_gives(2, loop, "? ? ? ? | 24 1");
    assert_gives(2, replaced(loop, "%p1", "%second"), "1 1 1 1 | 1 2 3 4 1");
    assert_gives(2, replaced(loop, "OpIMul %i32 %old %n", "OpISub %i32 %n %old"), "? ? ? ? | ? 1");
    // What a minimiser might make of it.
    loop = replaced(loop, "OpIMul", "OpIAdd");
    static const char *const edits[][2] = {{"%seen %loop", "%c1 %loop"},
                                           {"%new %old", "%new %c1"},
                                           {"%seen %old", "%seen %new"},
                                           {"%end %loop", "%loop %end"},
                                           {"%new = ", "OpStore %mine %n\n%new = "}};
    for (size_t e = 0; e < COUNT_OF(edits); e++)
        assert_case_stops(kernel(2, replaced(loop, edits[e][0], edits[e][1])),
                          REFERENCE_UNSUPPORTED, "the condition");
}

static struct verdict verdict_on(const struct test_case *test, const uint32_t words[12])
{
    struct execution execution = execution_new();
    for (size_t a = 0; a < 2; a++) {
        const size_t size = (a + 1) * 4 * sizeof *words;
        uint8_t *bytes = NEW(&scratch, uint8_t, size + GUARD_BYTES);
        memset(bytes + size, POISON_GUARD, GUARD_BYTES);
        memcpy(bytes, words + 4 * a, size);
        APPEND(&scratch, execution.buffers,
               (struct readback){1, a, {bytes, size + GUARD_BYTES}, NULL});
    }
    const struct reference reference = reference_run(&scratch, test);
    return judge(&scratch, test, arena_copy(&scratch, &reference, sizeof reference), execution);
}

#define VERDICT(test, ...) verdict_on(test, (const uint32_t[12]){__VA_ARGS__})

static const char sub_group_scan[] = "%r = OpGroupIAdd %i32 %c3 InclusiveScan %n";
static const char store_ids[] = "%g = OpLoad %i32 %group\n%l = OpLoad %i32 %lane\n"
                                "%third = OpPtrAccessChain %out %second %c4\n"
                                "OpStore %second %g\nOpStore %third %l\n";

TEST(the_verdict_follows_the_sub_groups_that_a_kernel_stores)
{
    const char *body = arena_format(&scratch, "%s%s", store_ids, sub_group_scan);
    assert_gives(4, body, "? ? ? ? | ? ? ? ? ? ? ? ?");
    const struct test_case *test = kernel(4, body);
    assert_int_equal(VERDICT(test, 1, 3, 6, 4, 0, 0, 0, 1, 0, 1, 2, 0).outcome, OUTCOME_PASS);
    assert_int_equal(VERDICT(test, 4, 6, 3, 4, 0, 1, 0, 1, 1, 1, 0, 0).outcome, OUTCOME_PASS);
    struct verdict wrong = VERDICT(test, 1, 3, 3, 7, 0, 0, 0, 1, 0, 1, 2, 0);
    assert_true(verdict_accuses(&wrong));
    assert_int_equal(wrong.mismatches.items[0].expected, 6);
    wrong = VERDICT(test, 1, 2, 5, 9, 0, 1, 1, 1, 0, 0, 1, 2);
    assert_true(verdict_accuses(&wrong));
    ASSERT_CONTAINS(wrong.mismatches.items[0].signature.reason, "illegal division");
}

TEST(without_stored_ids_a_driver_is_cleared_but_never_accused)
{
    const char *overwritten = arena_format(
        &scratch, "%sOpStore %%second %%c1\nOpStore %%third %%c1\n%s", store_ids, sub_group_scan);
    const struct test_case *tests[] = {kernel(4, sub_group_scan), kernel(4, overwritten)};
    for (size_t t = 0; t < COUNT_OF(tests); t++) {
        const struct verdict usual = VERDICT(tests[t], 1, 3, 3, 7, 1, 1, 1, 1, 1, 1, 1, 1);
        assert_true(usual.outcome == OUTCOME_PASS && usual.followed);
        const struct verdict odd = VERDICT(tests[t], 4, 6, 3, 4, 1, 1, 1, 1, 1, 1, 1, 1);
        assert_true(odd.outcome == OUTCOME_MISMATCH && !verdict_accuses(&odd));
    }
}

TEST(a_broadcast_from_beyond_the_drivers_sub_group_accuses_nobody)
{
    const struct test_case *test = kernel(
        4, arena_format(&scratch, "%s%%r = OpGroupBroadcast %%i32 %%c3 %%n %%c2", store_ids));
    struct verdict verdict = VERDICT(test, 9, 9, 9, 9, 0, 0, 1, 1, 0, 1, 0, 1);
    assert_false(verdict_accuses(&verdict));
    verdict = VERDICT(test, 9, 9, 9, 9, 0, 0, 0, 0, 0, 1, 2, 3);
    assert_true(verdict_accuses(&verdict));
}

TEST(a_sub_group_barrier_orders_only_its_own_work_items)
{
    const struct test_case *test =
        kernel(4, "OpStore %second %n\nOpControlBarrier %c3 %c3 %global\n%l = OpLoad %i32 %lane\n"
                  "%x = OpBitwiseXor %i32 %i %c1\n%other = OpPtrAccessChain %out %p1 %x\n"
                  "%r = OpLoad %i32 %other");
    for (size_t size = 1; size <= 4; size++)
        assert_int_equal(
            reference_follow(
                &scratch, test,
                (struct device_ways){.choices = (const struct sub_groups[]){{0}, {.size = size}}})
                .status,
            size % 2 ? REFERENCE_UNDEFINED : REFERENCE_FINISHED);
}

// The first buffer, in one work-group with sub-groups of a size.
static void assert_sub_groups_give(size_t size, const char *body, const char *expected)
{
    const struct reference reference = reference_follow(
        &scratch, kernel(4, body),
        (struct device_ways){.choices = (const struct sub_groups[]){{0}, {.size = size}}});
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s\nstops: %s", body, reference.reason);
    const struct traced_argument *buffer = reference.arguments.items;
    struct text words = text_new(&scratch);
    for (size_t at = 0; at < buffer->size; at += 4)
        if (tag_is_known(buffer->tags[at]))
            text_add(&words, "%d ", (int)load_little_endian(buffer->bytes + at, 4));
        else
            text_add(&words, "? ");
    REQUIRE(starts_with(words.data, expected), "%s\ngives %s", body, words.data);
}

TEST(non_uniform_instructions_see_their_sub_group)
{
    assert_sub_groups_give(3, "%r = OpGroupNonUniformIMul %i32 %c3 Reduce %n", "6 6 6 4");
    assert_sub_groups_give(4, "%r = OpGroupNonUniformBitwiseAnd %i32 %c3 ExclusiveScan %n",
                           "-1 1 0 0");
    assert_sub_groups_give(4, "%r = OpGroupNonUniformIAdd %i32 %c3 ClusteredReduce %n %c2",
                           "3 3 7 7");
    assert_sub_groups_give(3, "%r = OpGroupNonUniformShuffleXor %i32 %c3 %n %c1", "2 1 ? ?");
    assert_sub_groups_give(4, "%r = OpGroupNonUniformShuffleUp %i32 %c3 %n %c1", "? 1 2 3");
    assert_sub_groups_give(2, "%r = OpGroupNonUniformShuffleDown %i32 %c3 %n %c1", "2 ? 4 ?");
    const char *count = "%b = OpINotEqual %bool %i %c1\n%v = OpGroupNonUniformBallot %v4 %c3 %b\n"
                        "%r = OpGroupNonUniformBallotBitCount %i32 %c3 InclusiveScan %v";
    assert_sub_groups_give(4, count, "1 1 2 3");
    assert_sub_groups_give(
        2, replaced(count, "BitCount %i32 %c3 InclusiveScan", "FindMSB %i32 %c3"), "0 0 1 1");
    assert_gives(4, count, "? ? ? ? |");
}

TEST(only_work_items_on_one_path_are_active_together)
{
    const char *some = "%b = OpUGreaterThan %bool %i %c1\nOpBranchConditional %b %in %end\n"
                       "%in = OpLabel\n%s = OpGroupNonUniformIAdd %i32 %c3 Reduce %n\n"
                       "OpBranch %end\n%end = OpLabel\n%r = OpPhi %i32 %s %in %c0 %entry";
    assert_sub_groups_give(4, some, "0 0 7 7");
    const char *joined = replaced(some, "%r = OpPhi %i32 %s %in %c0 %entry",
                                  "%r = OpGroupNonUniformBroadcastFirst %i32 %c3 %n");
    assert_case_stops(kernel(4, joined), REFERENCE_UNSUPPORTED, "by different paths");
    assert_sub_groups_give(4, replaced(joined, "%r = ", "OpControlBarrier %c3 %c3 %global\n%r = "),
                           "1 1 1 1");
}

// Words 0 and 2 of the second buffer go to local memory, and each work-item reads the last.
static const char group_copy[] = "OpStore %second %n\nOpControlBarrier %c2 %c2 %both\n"
                                 "%first = OpAccessChain %local %tile %c0\n"
                                 "%last = OpAccessChain %local %tile %c1\n"
                                 "%e = OpGroupAsyncCopy %event %c2 %first %p1 %long2 %long2 %none\n"
                                 "OpStore %list %e\nOpGroupWaitEvents %c2 %c1 %list\n"
                                 "%r = OpLoad %i32 %last";

TEST(an_asynchronous_copy_has_its_bytes_until_the_wait)
{
    assert_gives(4, group_copy, "3 3 3 3 |");
    assert_gives(4, replaced(group_copy, "%long2 %none", "%long1 %none"), "2 2 2 2 |");
    static const char *const edits[][3] = {
        {"OpControlBarrier %c2 %c2 %both", "", "a data race"},
        {"OpStore %list", "%x = OpLoad %i32 %last\nOpStore %list", "with an asynchronous copy"},
        {"OpStore %list", "OpStore %second %i\nOpStore %list", "with an asynchronous copy"},
        {"OpGroupWaitEvents %c2 %c1 %list\n%r = OpLoad %i32 %last", "%r = OpCopyObject %i32 %n",
         "without waiting"},
        {"%p1 %long2", "%second %long2", "a pointer differs"},
        {"%p1 %long2", "%p1 %wide", "the count differs"},
    };
    for (size_t e = 0; e < COUNT_OF(edits); e++)
        assert_case_stops(kernel(4, replaced(group_copy, edits[e][0], edits[e][1])),
                          REFERENCE_UNDEFINED, edits[e][2]);
    // The first group's copy reads what the second group then writes.
    assert_case_stops(kernel(2, group_copy), REFERENCE_UNDEFINED, "in another work-group");
}

TEST(a_device_must_report_what_a_collective_needs)
{
    struct device_limits limits = {.il_versions = UINT32_MAX,
                                   .address_bits = 64,
                                   .has_int64 = true,
                                   .has_half = true,
                                   .has_double = true,
                                   .parameter_bytes = 256,
                                   .local_bytes = 1024,
                                   .work_group_items = 4};
    const struct test_case *wide = kernel(4, "%r = OpGroupIAdd %i32 %c2 Reduce %n");
    const struct test_case *vector =
        kernel(4, "%v = OpGroupBroadcast %v2 %c3 %zeros %c0\n%r = OpCompositeExtract %i32 %v 0");
    ASSERT_CONTAINS(case_unfit_reason(&scratch, wide, &limits), "capability Groups");
    limits.has_subgroups = true;
    ASSERT_CONTAINS(case_unfit_reason(&scratch, wide, &limits), "no work-group collective");
    ASSERT_CONTAINS(case_unfit_reason(&scratch, vector, &limits), "subgroup_extended_types");
    limits.has_work_group_functions = true;
    limits.extensions = "cl_khr_subgroup_extended_types";
    assert_null(case_unfit_reason(&scratch, wide, &limits));
    assert_null(case_unfit_reason(&scratch, vector, &limits));
    limits.is_lowered = true;
    ASSERT_CONTAINS(case_unfit_reason(&scratch, wide, &limits), "no OpenCL C 2.0");
    limits.is_lowered = limits.has_subgroups = false;
    ASSERT_CONTAINS(case_unfit_reason(&scratch, wide, &limits), "no sub-groups");
    ASSERT_CONTAINS(
        case_unfit_reason(&scratch,
                          parsed(replaced(sketch_text((struct sketch){0}), "OpMemoryModel",
                                          "OpCapability Pipes\nOpMemoryModel")),
                          &limits),
        "capability Pipes");
}

TEST(newer_functions_are_lowered_to_opencl_c_2)
{
    static const char *const rows[][2] = {
        {"%r = OpGroupSMax %i32 %c3 ExclusiveScan %n", "sub_group_scan_exclusive_max(as_int("},
        {"%r = OpGroupNonUniformSMin %i32 %c3 ClusteredReduce %n %c2",
         "sub_group_clustered_reduce_min(as_int("},
        {group_copy, "= async_work_group_strided_copy("},
        {"%r = OpGroupBroadcast %i32 %c2 %n %long2", "work_group_broadcast("},
        {"%r = OpAtomicIAdd %i32 %p1 %c1 %global %n", "memory_order_acq_rel, memory_scope_device)"},
        {"%r = OpAtomicIAdd %i32 %p1 %c1 %c0 %n", "atomic_add((volatile global uint *)"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        struct error error = {0};
        const char *source = lower_to_source(&scratch, kernel(4, rows[r][0]), 0, &error);
        REQUIRE(source, "%s", error.message);
        ASSERT_CONTAINS(source, rows[r][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(work_groups_reduce_scan_vote_and_broadcast),
        RUN(a_float_sum_is_known_only_if_every_order_agrees),
        RUN(a_collective_needs_the_whole_group_and_one_id),
        RUN(an_atomic_returns_a_known_value_only_where_no_other_updates),
        RUN(a_flag_has_a_state_once_it_is_cleared),
        RUN(a_retry_loop_is_one_update),
        RUN(the_verdict_follows_the_sub_groups_that_a_kernel_stores),
        RUN(without_stored_ids_a_driver_is_cleared_but_never_accused),
        RUN(a_broadcast_from_beyond_the_drivers_sub_group_accuses_nobody),
        RUN(a_sub_group_barrier_orders_only_its_own_work_items),
        RUN(non_uniform_instructions_see_their_sub_group),
        RUN(only_work_items_on_one_path_are_active_together),
        RUN(an_asynchronous_copy_has_its_bytes_until_the_wait),
        RUN(a_device_must_report_what_a_collective_needs),
        RUN(newer_functions_are_lowered_to_opencl_c_2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
