// Floats with an error bound: their ranges, and how those travel and are judged.
#include "case/floats.h"
#include "case/legality/device_limits.h"
#include "oracle/explain.h"
#include "tests/unit/trials.h"

#include <math.h>

// `body` makes the float %r. It has the float constants %x and %y.
static struct test_case *computing(const char *x, const char *y, const char *body)
{
    return extended_sketch_case((struct sketch){
        .launch = BUILD_AND_RUN "arg: buffer 1",
        .globals = arena_format(
            &scratch,
            "%%to = OpTypePointer CrossWorkgroup %%float\n%%own = OpTypePointer Function %%float\n"
            "%%pair = OpTypeVector %%float 2\n%%bytes = OpTypeVector %%i8 4\n"
            "%%x = OpConstant %%float %s\n%%y = OpConstant %%float %s\n%%v = OpConstantComposite "
            "%%pair %%x %%y",
            x, y),
        .parameters = "%to",
        .body = arena_format(&scratch, "%%cell = OpVariable %%own Function\n%s\nOpStore %%p0 %%r",
                             body)});
}

static const char *expectation(struct test_case *test)
{
    const struct reference reference = reference_run(&scratch, test);
    assert_int_equal(reference_annotate(&scratch, &reference, test), 0);
    return test->launch.steps.items[1].arguments.items[0].expected;
}

static void expect_ranges(const char *const examples[][4], size_t count)
{
    for (size_t e = 0; e < count; e++) {
        const char *given = expectation(computing(examples[e][0], examples[e][1], examples[e][2]));
        REQUIRE(same_string(given, examples[e][3]), "%s\ngives %s, not %s", examples[e][2], given,
                examples[e][3]);
    }
}

#define STD "%r = OpExtInst %float %std "
#define CUBE_ROOT "%a = OpExtInst %float %std cbrt %x\n"
#define LESSER "%b = OpFOrdLessThan %bool %a %y\n%r = OpSelect %float %b %x %y"
#define WHOLE "%b = OpConvertFToS %i32 %a\n%r = OpBitcast %float %b"

TEST(ranges_worked_out_by_hand)
{
    static const char *const examples[][4] = {
        {"27", "0", STD "cbrt %x", "{0x403ffffe..0x40400002}"},
        {"9", "3", "%r = OpFDiv %float %x %y", "{0x403ffffe..0x40400002}"},
        {"9", "0", STD "half_sqrt %x", "{0x403fe000..0x40402000}"},
        {"3", "4", STD "length %v", "{0x409ffffc..0x40a00004}"},
        {"-1", "0", STD "log %x", "{nan}"},
        {"-0.0", "0", STD "rsqrt %x", "{0xff800000..0xff800000}"},
        {"1", "0x1.8p128", STD "powr %x %y", "{nan}"},
        {"200", "0", STD "exp2 %x", "{0x7f800000..0x7f800000}"},
        {"128", "0", STD "exp2 %x", "{0x7f7ffffa..0x7f800000}"},
        // A denormal result or operand may be flushed.
        {"-140", "0", STD "exp2 %x", "{0x00000000..0x00000203}"},
        {"-0x1p-140", "0", STD "log %x", "{0xff800000..0xff800000|nan}"},
        {"-0x1p-140", "0", STD "floor %x", "{0xbf800000..0x00000000}"},
        {"1", "0", STD "fmod %x %y", "{nan}"},
        {"-0.0", "0", STD "fmin %x %y", "{0x00000000..0x00000000}"},
        {"0x1.8p128", "2", STD "fmin %x %y", "{0x40000000}"},
        {"1e6", "0", STD "half_sin %x", "{?}"},
        {"1", "0", STD "native_sin %x", "{?}"},
        {"3", "0", STD "lgamma %x", "{?}"},
        {"-7", "4", "%r = OpFRem %float %x %y", "{0xc0400004..0xc03ffffc}"},
        {"8", "4", "%r = OpFRem %float %x %y", "{?}"},
        {"-7", "4", "%r = OpFMod %float %x %y", "{?}"},
        // Moves keep a range, unless they take it apart.
        {"27", "0",
         CUBE_ROOT "OpStore %cell %a\n%b = OpLoad %float %cell\n%c = OpCompositeInsert %pair %b %v "
                   "1\n%r = OpCompositeExtract %float %c 1",
         "{0x403ffffe..0x40400002}"},
        {"27", "0",
         CUBE_ROOT "%b = OpBitcast %bytes %a\n%c = OpVectorShuffle %bytes %b %b 1 0 2 3\n%r = "
                   "OpBitcast %float %c",
         "{?}"},
        {"27", "0",
         CUBE_ROOT "%b = OpBitcast %bytes %a\n%c = OpSNegate %bytes %b\n%r = OpBitcast %float %c",
         "{?}"},
        // Toward zero, this would be the largest float.
        {"200", "0",
         "%a = OpFConvert %double %x\n%b = OpExtInst %double %std exp %a\n%r = OpFConvert %float "
         "%b",
         "{0x7f7fffff..0x7f800000}"},
        // One place more for excess precision, and two for the rounding.
        {"27", "2", CUBE_ROOT "%r = OpFMul %float %a %y", "{0x40bffffb..0x40c00005}"},
        {"27", "3", CUBE_ROOT "%b = OpFSub %float %a %y\n%r = OpFDiv %float %y %b", "{?}"},
        {"1", "0", CUBE_ROOT STD "acos %a", "{?}"},
        {"27", "0", CUBE_ROOT STD "tan %a", "{?}"},
        // A decision is known if the whole range gives one answer.
        {"27", "4", CUBE_ROOT LESSER, "{0x41d80000}"},
        {"27", "2", CUBE_ROOT LESSER, "{0x40000000}"},
        {"27", "3", CUBE_ROOT LESSER, "{?}"},
        {"27", "0x1.800006p1", CUBE_ROOT LESSER, "{?}"},
        {"30", "0", CUBE_ROOT WHOLE, "{0x00000003}"},
        {"27", "0", CUBE_ROOT WHOLE, "{?}"},
    };
    expect_ranges(examples, COUNT_OF(examples));
}

TEST(edge_cases_have_one_right_result)
{
    static const char infinity[] = "0x1p128";
    static const char *const examples[][4] = {
        {"-0.0", "0", STD "sin %x", "{0x80000000}"},
        {"-0.0", "0", STD "sqrt %x", "{0x80000000}"},
        {"0", "0", STD "cos %x", "{0x3f800000}"},
        {"1", "0", STD "log %x", "{0x00000000}"},
        {"-3", "0", STD "sinpi %x", "{0x80000000}"},
        {"-1.5", "0", STD "cospi %x", "{0x00000000}"},
        {"3", "0", STD "tanpi %x", "{0x80000000}"},
        {"-3", "0", STD "tanpi %x", "{0x00000000}"},
        {"0", "-0.0", STD "atan2pi %x %y", "{0x3f800000}"},
        {"1", "0x1.8p128", STD "pow %x %y", "{0x3f800000}"},
        {"-0.0", "3", STD "pow %x %y", "{0x80000000}"},
        {"-0.0", "3", STD "powr %x %y", "{0x00000000}"},
        {infinity, "0", STD "tanh %x", "{0x3f800000}"},
        // No specification lists these, or their true value is no float.
        {"0", "0", STD "erfc %x", "{0x3f7fffe0..0x3f800010}"},
        {"0", "0", STD "half_cos %x", "{0x3f7fc000..0x3f802000}"},
        {"-1e30", "0", STD "exp %x", "{0x80000003..0x00000003}"},
        {infinity, "0", STD "atan %x", "{0x3fc90fd6..0x3fc90fdf}"},
    };
    expect_ranges(examples, COUNT_OF(examples));
}

static struct verdict verdict_on(const struct test_case *test, const struct reference *reference,
                                 uint32_t seen, const struct device_limits *limits)
{
    uint8_t bytes[4 + GUARD_BYTES];
    memset(bytes, POISON_GUARD, sizeof bytes);
    store_little_endian(bytes, 4, seen);
    struct execution execution = execution_new();
    execution.limits = limits;
    APPEND(
        &scratch, execution.buffers,
        (struct readback){1, 0, {arena_copy(&scratch, bytes, sizeof bytes), sizeof bytes}, NULL});
    return judge(&scratch, test, reference, execution);
}

TEST(the_embedded_profile_has_its_own_bounds)
{
    static const struct {
        const char *x, *y, *body;
        uint32_t seen;
        enum outcome embedded;
    } examples[] = {
        {"27", "0", STD "cbrt %x", 0x40400004, OUTCOME_PASS},
        {"27", "0", STD "cbrt %x", 0x40400005, OUTCOME_MISMATCH},
        {"-0.0", "1", "%r = OpFMul %float %x %y", 0, OUTCOME_PASS},
        {"3", "1", "%r = OpFMul %float %x %y", 0x40400001, OUTCOME_MISMATCH},
        {"3", "4", STD "length %v", 0, OUTCOME_PASS},
        {"3", "4", STD "mad %x %y %y", 0, OUTCOME_PASS},
    };
    for (size_t e = 0; e < COUNT_OF(examples); e++) {
        const struct test_case *test = computing(examples[e].x, examples[e].y, examples[e].body);
        const struct reference reference = reference_run(&scratch, test);
        const struct device_limits limits = {.is_embedded = true};
        assert_int_equal(verdict_on(test, &reference, examples[e].seen, NULL).outcome,
                         OUTCOME_MISMATCH);
        assert_int_equal(verdict_on(test, &reference, examples[e].seen, &limits).outcome,
                         examples[e].embedded);
    }
}

TEST(relaxed_options_remove_the_bound)
{
    struct test_case *test = computing("27", "0", STD "cbrt %x");
    test->launch.steps.items[0].options = "-cl-fast-relaxed-math";
    assert_string_equal(expectation(test), "{?}");
}

TEST(an_older_expect_line_is_not_stale)
{
    struct test_case *test = computing("27", "0", STD "cbrt %x");
    test->launch.steps.items[1].arguments.items[0].expected = "{?}";
    test->launch.steps.items[1].arguments.items[0].line = 5;
    assert_string_equal(expectation(test), "{0x403ffffe..0x40400002}");
}

TEST(the_verdict_follows_the_range)
{
    const struct test_case *test = computing("27", "0", STD "cbrt %x");
    const struct reference reference = reference_run(&scratch, test);
    struct result result = {.target = "a"};
    for (int ulps = -3; ulps <= 3; ulps++) {
        result.verdict = verdict_on(test, &reference, (uint32_t)(0x40400000 + ulps), NULL);
        assert_int_equal(result.verdict.outcome, ulps * ulps > 4 ? OUTCOME_MISMATCH : OUTCOME_PASS);
    }
    const char *text = explain(&scratch, test, &reference, &result, 1, 0, NULL);
    ASSERT_CONTAINS(text, "expected 2.9999995..3.0000005, seen 3.0000007");
    ASSERT_CONTAINS(text, "cbrt on 27 has the true value 3; 3.0000007 was seen,");
    ASSERT_CONTAINS(text, "an error of 3 ULP; the bound is 2 ULP");
}

TEST(a_wrong_edge_case_is_explained_as_one)
{
    const struct test_case *test = computing("0", "0", STD "cos %x");
    const struct reference reference = reference_run(&scratch, test);
    const struct result result = {.target = "a",
                                  .verdict = verdict_on(test, &reference, 0x3f7fffff, NULL)};
    ASSERT_CONTAINS(explain(&scratch, test, &reference, &result, 1, 0, NULL), "allows no error");
}

// The C library is another implementation, and in long double it is well within every bound.
TEST(the_c_library_is_within_every_range)
{
    static const struct {
        const char *name;
        long double (*unary)(long double), (*binary)(long double, long double);
    } functions[] = {{"acos", acosl, NULL},   {"acosh", acoshl, NULL}, {"asin", asinl, NULL},
                     {"asinh", asinhl, NULL}, {"atan", atanl, NULL},   {"atanh", atanhl, NULL},
                     {"atan2", NULL, atan2l}, {"cbrt", cbrtl, NULL},   {"cos", cosl, NULL},
                     {"cosh", coshl, NULL},   {"erf", erfl, NULL},     {"erfc", erfcl, NULL},
                     {"exp", expl, NULL},     {"exp2", exp2l, NULL},   {"exp10", exp10l, NULL},
                     {"expm1", expm1l, NULL}, {"hypot", NULL, hypotl}, {"log", logl, NULL},
                     {"log2", log2l, NULL},   {"log10", log10l, NULL}, {"log1p", log1pl, NULL},
                     {"pow", NULL, powl},     {"sin", sinl, NULL},     {"sinh", sinhl, NULL},
                     {"tan", tanl, NULL},     {"tanh", tanhl, NULL},   {"tgamma", tgammal, NULL}};
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        for (uint32_t width = 16; width <= 64; width *= 2) {
            struct trial trial = {
                functions[f].name, .result = {true, width},
                .operands = {{true, width}, {true, functions[f].binary ? width : 0}}};
            trial_fill(&trial);
            trial_run(&trial);
            size_t narrow = 0;
            for (size_t r = 0; r < trial.rows.count; r++) {
                const long double x = float_to_double(trial.rows.items[r].bits[0], width);
                const long double y = float_to_double(trial.rows.items[r].bits[1], width);
                const uint64_t bits = float_nearest(
                    functions[f].unary ? functions[f].unary(x) : functions[f].binary(x, y), width);
                REQUIRE(!leaf_is_wrong(&trial.output, trial_leaf(&trial, r), bits),
                        "%s, far from 0x%llx", trial_describe(&trial, r), (unsigned long long)bits);
                narrow += leaf_is_wrong(&trial.output, trial_leaf(&trial, r),
                                        bits ^ UINT64_C(1) << (width - 2));
            }
            REQUIRE(4 * narrow > 3 * trial.rows.count, "%s has only %zu ranges", trial.operation,
                    narrow);
            arena_free(&scratch);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {RUN(ranges_worked_out_by_hand),
                                       RUN(edge_cases_have_one_right_result),
                                       RUN(the_embedded_profile_has_its_own_bounds),
                                       RUN(relaxed_options_remove_the_bound),
                                       RUN(an_older_expect_line_is_not_stale),
                                       RUN(the_verdict_follows_the_range),
                                       RUN(a_wrong_edge_case_is_explained_as_one),
                                       RUN(the_c_library_is_within_every_range)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
