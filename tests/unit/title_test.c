#include "corpus/store/title.h"
#include "tests/unit/fixture.h"

#define SCAFFOLD "; op=OpTypeInt type=int; op=build; op=run; op=OpFunction kernel"
#define BUILD_CRASH "crash in clBuildProgram: SIGSEGV, at a::b < c"

static const char *titled(enum outcome outcome, const char *signature, enum backend backend,
                          const char *pattern)
{
    REQUIRE(pattern_parse(&scratch, pattern).count > 0, "not a pattern: %s", pattern);
    return finding_title(&scratch, &(struct finding){.outcome = outcome,
                                                     .signature = signature,
                                                     .backend = backend,
                                                     .pattern = pattern,
                                                     .is_minimised = true});
}

TEST(a_title_names_the_site_that_says_most)
{
    static const char *const rows[][2] = {
        {"op=OpLoad type=struct aggregate-access; op=OpCompositeExtract operand-type=struct "
         "deep-extract deep-lane-extract" SCAFFOLD,
         "`OpCompositeExtract` through a struct into a vector's lane"},
        {"op=OpSDiv operand-type=int operand:int64 in-loop; op=build unoptimised",
         "`OpSDiv` of 64-bit integers in a loop, with `-cl-opt-disable`"},
        {"op=OpFMod spec-op" SCAFFOLD, "`OpFMod` in `OpSpecConstantOp`"},
        {"class=Conversion rounding=RTZ" SCAFFOLD, "a conversion with rounding mode RTZ"},
        {"op=OpSwitch; op=OpUnreachable" SCAFFOLD, "`OpSwitch` and `OpUnreachable`"},
        {"op=OpFunctionParameter type=struct packed direct-struct" SCAFFOLD,
         "a packed struct passed directly to the kernel"},
        {"op=printf operand-type=int operand:int8" SCAFFOLD, "`printf`"},
        {"op=OpStore type=int int64; op=run partial-group; "
         "op=OpVariable storage=Input built-in=WorkgroupSize",
         "a partial work-group and the built-in `WorkgroupSize`"},
        {"op=OpFunctionParameter type=struct direct-struct pointer-member" SCAFFOLD,
         "a pointer in a struct parameter"},
        {"op=build" SCAFFOLD, "a small kernel, in `a::b`"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        assert_string_equal(titled(OUTCOME_CRASH, BUILD_CRASH, BACKEND_DEVICE, rows[r][0]),
                            arena_format(&scratch, "Build crashes on %s", rows[r][1]));
}

TEST(a_title_opens_with_what_goes_wrong)
{
    static const struct {
        struct signature signature;
        enum backend backend;
        const char *opening;
    } rows[] = {
        {{OUTCOME_HANG, "clBuildProgram", "", DETAIL_NONE, "", 0}, 0, "Build hangs on"},
        {{OUTCOME_CRASH, "clEnqueueNDRangeKernel", "SIGBUS", DETAIL_GENERATED_CODE,
          "generated code", 0},
         0,
         "Kernel crashes on"},
        {{OUTCOME_API_ERROR, "clCreateKernel", "CL_INVALID_VALUE", DETAIL_LOG, "x, y: z", 0},
         0,
         "`clCreateKernel` returns `CL_INVALID_VALUE` for"},
        {{OUTCOME_BUILD_FAILURE, "opt", "invalid output", DETAIL_LOG, "x", 0},
         BACKEND_TRANSFORM,
         "`opt` writes invalid SPIR-V for"},
        {{OUTCOME_CRASH, "a`<b> @c", "SIGSEGV", DETAIL_NONE, "", 0},
         BACKEND_COMPILE,
         "Tool crashes on"},
        {{OUTCOME_MISMATCH, "", "wrong computed value", DETAIL_OPERATION, "tan", 0},
         0,
         "Wrong result from"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        assert_string_equal(titled(rows[r].signature.outcome,
                                   signature_text(&scratch, &rows[r].signature), rows[r].backend,
                                   "op=tan" SCAFFOLD),
                            arena_format(&scratch, "%s `tan`", rows[r].opening));
}

TEST(with_only_a_kernel_to_name_the_signature_says_what_is_wrong)
{
    const struct symptom_words symptom = {OUTCOME_MISMATCH, "wrong constant", BACKEND_DEVICE};
    assert_string_equal(
        title_of(&scratch, symptom,
                 (struct bug_subject){.words = "kernel `k`", .is_only_a_place = true}),
        "Wrong constant in kernel `k`");
}

TEST(without_a_pattern_only_a_minimised_finding_names_a_feature)
{
    struct finding finding = {.outcome = OUTCOME_CRASH,
                              .signature = BUILD_CRASH,
                              .pattern = "",
                              .needs = features_parse("vector null construct joined-vectors")};
    assert_string_equal(finding_title(&scratch, &finding),
                        "Build crashes on a case that is not yet minimised, in `a::b`");
    finding.is_minimised = true;
    assert_string_equal(finding_title(&scratch, &finding),
                        "Build crashes on `OpCompositeConstruct` of a vector from shorter vectors");
    finding.pattern = "op=build";
    finding.needs = features_parse("half");
    finding.signature = "crash in clBuildProgram: SIGABRT, fatal: a.h:9: Assertion `x' failed in "
                        "llvm::Type* llvm::check(Type*)";
    assert_string_equal(finding_title(&scratch, &finding),
                        "Build crashes on a kernel with `half`, in `llvm::check`");
    finding.signature = "crash in clBuildProgram: SIGSEGV, at lib`.so+0x10 < main";
    assert_string_equal(finding_title(&scratch, &finding), "Build crashes on a kernel with `half`");
}

TEST(a_pattern_that_has_widened_to_scaffolding_gives_its_case_as_an_example)
{
    struct finding finding = {.outcome = OUTCOME_MISMATCH,
                              .signature = "wrong constant",
                              .first_pattern = "op=OpPtrCastToGeneric" SCAFFOLD,
                              .pattern = "op=OpTypePointer storage=Generic" SCAFFOLD,
                              .is_minimised = true};
    assert_string_equal(finding_title(&scratch, &finding),
                        "Wrong result from `OpPtrCastToGeneric`, among others");
    finding.pattern = "class=Conversion" SCAFFOLD;
    assert_string_equal(finding_title(&scratch, &finding), "Wrong result from a conversion");
}

TEST(every_site_of_a_generated_case_has_whole_words)
{
    for (uint64_t seed = 0; seed < SEEDS(60); seed++) {
        const struct pattern pattern =
            pattern_of_case(&scratch, generated(seed, mask_default()), ALL_FEATURES);
        for (size_t p = 0; p < pattern.count; p++) {
            const struct site_words said = site_words(&scratch, &pattern.items[p]);
            REQUIRE(said.weight == SCAFFOLDING ||
                        (*said.words && *said.words != ' ' && !strpbrk(said.words, "{|}(") &&
                         !strstr(said.words, "  ") && !ends_with(said.words, " ")),
                    "seed %d: '%s'", (int)seed, said.words);
        }
        arena_free(&scratch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_title_names_the_site_that_says_most),
        RUN(a_title_opens_with_what_goes_wrong),
        RUN(with_only_a_kernel_to_name_the_signature_says_what_is_wrong),
        RUN(without_a_pattern_only_a_minimised_finding_names_a_feature),
        RUN(a_pattern_that_has_widened_to_scaffolding_gives_its_case_as_an_example),
        RUN(every_site_of_a_generated_case_has_whole_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
