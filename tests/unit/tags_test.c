#include "case/grammar/grammar.h"
#include "case/tags/pattern.h"
#include "tests/unit/sketch.h"

static bool has(const struct test_case *test, const char *text)
{
    const struct pattern pattern = pattern_parse(&scratch, text);
    REQUIRE(pattern.count > 0, "not a pattern: %s", text);
    const struct sites sites = case_sites(&scratch, test);
    return pattern_matches(&pattern, &sites);
}

TEST(the_grammar_finds_every_entry_by_value_and_name)
{
    const struct grammar_table *const tables[] = {
        &grammar_instructions,    &grammar_opencl_std,  &grammar_classes,
        &grammar_storage_classes, &grammar_decorations, &grammar_parameter_attributes};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        assert_true(tables[t]->count > 0);
        for (size_t e = 0; e < tables[t]->count; e++) {
            const struct grammar_entry *entry = &tables[t]->entries[e];
            assert_int_equal(grammar_find(tables[t], entry->value)->value, entry->value);
            assert_ptr_equal(grammar_named(tables[t], entry->name), entry);
        }
        assert_null(grammar_find(tables[t], UINT32_MAX));
        assert_null(grammar_named(tables[t], ""));
    }
}

TEST(the_grammar_knows_classes_and_shapes)
{
    const struct grammar_entry *divide = grammar_find(&grammar_instructions, SpvOpSDiv);
    assert_string_equal(divide->name, "OpSDiv");
    assert_string_equal(grammar_find(&grammar_classes, divide->class)->name, "Arithmetic");
    assert_int_equal(divide->shape, grammar_find(&grammar_instructions, SpvOpIAdd)->shape);
    assert_int_not_equal(divide->shape, grammar_find(&grammar_instructions, SpvOpSNegate)->shape);
    assert_string_equal(grammar_find(&grammar_opencl_std, 0)->name, "acos");
}

TEST(tags_must_meet_in_one_site)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                                    .globals = "%wide = OpTypePointer CrossWorkgroup %i64",
                                    .parameters = "%wide",
                                    .body = "%x = OpLoad %i64 %p0\n%q = OpSDiv %i32 %c4 %c2"});
    assert_true(has(test, "op=OpSDiv bits=32; op=OpLoad bits=64"));
    assert_false(has(test, "op=OpSDiv bits=64"));
    assert_false(has(test, "op=OpSDiv bits=32; op=OpLoad bits=32"));
}

TEST(operands_are_constant_uniform_or_per_work_item)
{
    const char *text = sketch_text((struct sketch){
        .launch = BUILD_AND_RUN "arg: buffer 1 {1}",
        .decorations =
            "OpDecorate %id BuiltIn GlobalInvocationId\nOpDecorate %f FPRoundingMode RTN",
        .globals = "%ids = OpTypeVector %i64 3\n%input = OpTypePointer Input %ids\n"
                   "%id = OpVariable %input Input",
        .parameters = "%out",
        .body = "%a = OpIAdd %i32 %c1 %c2\n%x = OpLoad %i32 %p0 Volatile\n%b = OpISub %i32 %x %c2\n"
                "%all = OpLoad %ids %id\n%c = OpNot %ids %all\n%f = OpConvertUToF %float %x\n"
                "%old = OpAtomicIIncrement %i32 %p0 %c1 %c0\n%d = OpIMul %i32 %old %c2"});
    const struct test_case *test = parsed(replaced(text, "%k \"k\"", "%k \"k\" %id"));
    assert_true(
        has(test, "op=OpIAdd uniform only-constants; op=OpISub uniform; op=OpNot per-work-item"));
    assert_false(has(test, "op=OpISub only-constants"));
    assert_false(has(test, "op=OpNot uniform"));
    assert_false(has(test, "op=OpIMul uniform"));
    assert_true(has(test, "op=OpConvertUToF rounding=RTN; op=OpAtomicIIncrement scope=Device; "
                          "op=OpLoad volatile-access"));
    assert_false(has(test, "op=OpConvertUToF rounding=RTE"));
}

TEST(sites_know_their_context)
{
    const char *text = sketch_text((struct sketch){
        .decorations = "OpDecorate %id BuiltIn GlobalInvocationId",
        .globals = "%ids = OpTypeVector %i64 3\n%input = OpTypePointer Input %ids\n"
                   "%id = OpVariable %input Input\n%order = OpConstant %i32 272",
        .body = "%a = OpIAdd %i32 %c1 %c2\nOpControlBarrier %c2 %c2 %order\nOpBranch %loop\n"
                "%loop = OpLabel\n%b = OpISub %i32 %c1 %c2\n%again = OpIEqual %bool %b %c0\n"
                "OpBranchConditional %again %loop %after\n"
                "%after = OpLabel\n%c = OpIMul %i32 %c1 %c2\n%all = OpLoad %ids %id\n"
                "%x = OpCompositeExtract %i64 %all 0\n%low = OpUConvert %i32 %x\n"
                "%first = OpIEqual %bool %low %c0\nOpBranchConditional %first %then %end\n"
                "%then = OpLabel\n%d = OpUDiv %i32 %c1 %c2\n%call = OpFunctionCall %void %f\n"
                "OpBranch %end\n%end = OpLabel"});
    const struct test_case *test = parsed(
        replaced(arena_format(&scratch,
                              "%s%%f = OpFunction %%void None %%signature\n%%start = OpLabel\n"
                              "%%e = OpSDiv %%i32 %%c1 %%c2\nOpReturn\nOpFunctionEnd\n",
                              text),
                 "%k \"k\"", "%k \"k\" %id"));
    static const char *const operations[] = {"OpIAdd", "OpISub", "OpIMul", "OpUDiv", "OpSDiv"};
    static const char *const marks[][2] = {{"after-barrier", ".xxx."},
                                           {"in-loop", ".x..."},
                                           {"after-branch", "..xx."},
                                           {"after-divergent-branch", "...x."},
                                           {"in-helper", "....x"}};
    for (size_t m = 0; m < COUNT_OF(marks); m++) {
        for (size_t o = 0; o < COUNT_OF(operations); o++) {
            const char *pattern = arena_format(&scratch, "op=%s %s", operations[o], marks[m][0]);
            REQUIRE(has(test, pattern) == (marks[m][1][o] == 'x'), "wrong: %s", pattern);
        }
    }
}

static void assert_survives_text(const struct pattern *pattern)
{
    const char *text = pattern_write(&scratch, pattern);
    const struct pattern read = pattern_parse(&scratch, text);
    REQUIRE(read.count == pattern->count, "not read: %s", text);
    for (size_t p = 0; p < read.count; p++) {
        const struct pattern before = {&pattern->items[p], 1, 1};
        const struct pattern after = {&read.items[p], 1, 1};
        REQUIRE(pattern_covers(&before, &after) && pattern_covers(&after, &before), "changed: %s",
                pattern_write(&scratch, &before));
    }
}

TEST(a_site_widens_to_the_one_that_has_its_feature)
{
    const struct pattern bug = pattern_parse(
        &scratch, "op=OpCompositeExtract type=int bits=8 operand-type=struct deep-lane-extract");
    const struct pattern large_case = pattern_parse(
        &scratch, "op=OpCompositeExtract type=int bits=8 operand-type=struct; "
                  "op=OpCompositeExtract type=float bits=64 operand-type=array deep-lane-extract");
    const struct pattern wider = pattern_widen(&scratch, &bug, &large_case, SAME_OPERATION);
    assert_string_equal(pattern_write(&scratch, &wider), "op=OpCompositeExtract deep-lane-extract");
}

TEST(a_widened_pattern_covers_both_and_survives_text)
{
    for (uint64_t seed = 0; seed < SEEDS(60); seed++) {
        struct sites sites[2];
        struct pattern own[2];
        for (size_t i = 0; i < 2; i++) {
            sites[i] = case_sites(&scratch, generated(2 * seed + i, mask_default()));
            own[i] = pattern_of(&scratch, &sites[i]);
            const struct sites distinct = sites_distinct(&scratch, &sites[i]);
            assert_true(pattern_matches(&own[i], &distinct));
        }
        assert_survives_text(&own[0]);
        for (enum pairing pairing = SAME_OPERATION; pairing <= ANY_OPERATION; pairing++) {
            const struct pattern wide = pattern_widen(&scratch, &own[0], &own[1], pairing);
            for (size_t i = 0; i < 2; i++) {
                assert_true(pattern_covers(&wide, &own[i]));
                assert_true(pattern_matches(&wide, &sites[i]));
            }
            assert_survives_text(&wide);
        }
        const struct pattern same = pattern_widen(&scratch, &own[0], &own[0], SAME_OPERATION);
        assert_true(pattern_covers(&own[0], &same));
        arena_free(&scratch);
    }
}

TEST(garbage_is_an_empty_pattern_which_matches_nothing)
{
    static const char *const texts[] = {"",
                                        ";",
                                        "op",
                                        "op=",
                                        "op=OpNone",
                                        "bits=64",
                                        "op=OpSDiv;",
                                        "op=OpSDiv unheard-of",
                                        "op=OpSDiv bits=64x",
                                        "op=OpSDiv bits=99999",
                                        "op=OpSDiv in-loop=1",
                                        "\xff=\n",
                                        "op=OpSDiv bits=64..8",
                                        "op=OpSDiv bits=0..8",
                                        "op=OpSDiv type=1..3",
                                        "op=OpSDiv bits=8..99999"};
    const struct sites sites = case_sites(&scratch, generated(1, mask_default()));
    for (size_t t = 0; t < COUNT_OF(texts); t++) {
        const struct pattern pattern = pattern_parse(&scratch, texts[t]);
        REQUIRE(pattern.count == 0, "accepted: %s", texts[t]);
        assert_false(pattern_matches(&pattern, &sites));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(the_grammar_finds_every_entry_by_value_and_name),
        RUN(the_grammar_knows_classes_and_shapes),
        RUN(tags_must_meet_in_one_site),
        RUN(operands_are_constant_uniform_or_per_work_item),
        RUN(sites_know_their_context),
        RUN(a_site_widens_to_the_one_that_has_its_feature),
        RUN(a_widened_pattern_covers_both_and_survives_text),
        RUN(garbage_is_an_empty_pattern_which_matches_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
