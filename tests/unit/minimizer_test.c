// The minimiser with predicates in place of a driver. Each keeps one trait of a generated case,
// and all else must go.
#include "corpus/minimizer/minimizer.h"
#include "tests/unit/sketch.h"

#include <stdlib.h>

typedef bool predicate(const struct test_case *test, const struct reference *reference);

static bool is_misaligned_member(struct origin origin)
{
    if (!origin.argument || origin.argument->is_buffer || !origin.argument->type->packed)
        return false;
    for (size_t i = 0; i < origin.argument->type->leaves; i++) {
        const struct leaf leaf = type_leaf(origin.argument->type, i);
        if (leaf.offset == origin.offset && leaf.offset % leaf.type->size != 0)
            return true;
    }
    return false;
}

static bool observes_misaligned_member(const struct test_case *test,
                                       const struct reference *reference)
{
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at < buffer->size; at++)
            if (is_misaligned_member(reference_origin(test, reference, buffer->tags[at])))
                return true;
    }
    return false;
}

static bool sets_shared_spec_id(const struct test_case *test, const struct reference *reference)
{
    (void)reference;
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *step = &test->launch.steps.items[s];
        size_t sharers = 0;
        for (uint32_t id = 1; step->kind == STEP_SET && id < test->module.bound; id++) {
            const struct decoration *spec_id =
                module_decoration(&test->module, id, SpvDecorationSpecId);
            sharers += spec_id && spec_id->value == step->spec_id &&
                       is_scalar_spec_constant(module_definition(&test->module, id)->op);
        }
        if (sharers > 1)
            return true;
    }
    return false;
}

static bool extracts_deep_lane(const struct test_case *test, const struct reference *reference)
{
    (void)reference;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *extract = &test->module.code.items[i];
        if (extract->op != SpvOpCompositeExtract || extract->count < 3)
            continue;
        const struct type *type = case_type_of(test, extract->operands[0]);
        for (uint32_t o = 1; o + 1 < extract->count; o++)
            type = type_child(type, extract->operands[o]);
        if (type->kind == TYPE_VECTOR)
            return true;
    }
    return false;
}

static bool has_undef_in_composite(const struct test_case *test, const struct reference *reference)
{
    (void)reference;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *composite = &test->module.code.items[i];
        for (uint32_t o = 0; composite->op == SpvOpSpecConstantComposite && o < composite->count;
             o++)
            if (module_definition(&test->module, composite->operands[o])->op == SpvOpUndef)
                return true;
    }
    return false;
}

static bool always(const struct test_case *test, const struct reference *reference)
{
    (void)test, (void)reference;
    return true;
}

static bool never(const struct test_case *test, const struct reference *reference)
{
    return !always(test, reference);
}

struct effort {
    size_t instructions, proposals;
};

// The result is read back from its text, which also shows that it is legal.
static const struct test_case *minimise(const struct test_case *test, predicate *holds,
                                        size_t *proposals)
{
    const size_t endless = 20000;
    struct minimizer *minimizer = minimizer_new(test);
    for (const struct candidate *next = NULL; (next = minimizer_propose(minimizer));) {
        assert_int_equal(next->reference.status, REFERENCE_FINISHED);
        REQUIRE(minimizer_proposals(minimizer) < endless, "the minimiser does not end");
        if (holds(next->test, &next->reference))
            minimizer_accept(minimizer);
    }
    const char *text = case_write(&scratch, minimizer_best(minimizer));
    *proposals = minimizer_proposals(minimizer);
    minimizer_free(minimizer);
    return parsed(text);
}

static bool is_defined_and(predicate *holds, const struct test_case *test)
{
    const struct reference reference = reference_run(&scratch, test);
    return reference.status == REFERENCE_FINISHED && holds(test, &reference);
}

static int by_size(const void *a, const void *b)
{
    const size_t left = *(const size_t *)a;
    const size_t right = *(const size_t *)b;
    return (left > right) - (left < right);
}

static void print_spread(const char *what, size_t *values, size_t count)
{
    qsort(values, count, sizeof *values, by_size);
    print_message("%s: least %zu, median %zu, most %zu\n", what, values[0], values[count / 2],
                  values[count - 1]);
}

// The median case may take `usual`, and a rare one several times that.
static void assert_shrinks(predicate *holds, feature_set wanted, struct effort usual)
{
    enum { CASES = SEEDS(100), MOST_SEEDS = 5000 };
    size_t instructions[CASES];
    size_t proposals[CASES];
    size_t done = 0;
    for (uint64_t seed = 0; done < CASES; seed++) {
        REQUIRE(seed < MOST_SEEDS, "too few cases have the trait");
        arena_free(&scratch);
        struct mask mask = mask_default();
        mask.with.features = wanted;
        const struct test_case *test = generated(seed, mask);
        if (!is_defined_and(holds, test))
            continue;
        const struct test_case *small = minimise(test, holds, &proposals[done]);
        instructions[done] = small->module.code.count;
        const char *story =
            arena_format(&scratch, "seed %zu, after %zu proposals:\n%s", (size_t)seed,
                         proposals[done], case_write(&scratch, small));
        REQUIRE(is_defined_and(holds, small), "the trait is lost with %s", story);
        REQUIRE(instructions[done] <= 2 * usual.instructions &&
                    proposals[done] <= 5 * usual.proposals,
                "%zu instructions are left of %s", instructions[done], story);
        done++;
    }
    print_spread("instructions", instructions, CASES);
    print_spread("proposals", proposals, CASES);
    assert_in_range(instructions[CASES / 2], 1, usual.instructions);
    assert_in_range(proposals[CASES / 2], 1, usual.proposals);
}

TEST(keeps_a_misaligned_member)
{
    assert_shrinks(observes_misaligned_member,
                   FEATURE_BIT(FEATURE_STRUCT_PARAMETER) | FEATURE_BIT(FEATURE_PACKED),
                   (struct effort){25, 45});
}

TEST(keeps_a_shared_spec_id_that_is_set)
{
    assert_shrinks(sets_shared_spec_id, 0, (struct effort){22, 40});
}

TEST(keeps_a_deep_extract_of_a_lane)
{
    assert_shrinks(extracts_deep_lane, 0, (struct effort){20, 40});
}

TEST(keeps_undef_in_a_spec_composite)
{
    assert_shrinks(has_undef_in_composite, FEATURE_BIT(FEATURE_SPEC_AGGREGATE),
                   (struct effort){20, 40});
}

TEST(leaves_an_empty_kernel_when_all_fails)
{
    assert_shrinks(always, 0, (struct effort){10, 10});
}

static bool divides(const struct test_case *test, const struct reference *reference)
{
    (void)reference;
    for (size_t i = 0; i < test->module.code.count; i++)
        if (instruction_operation(&test->module.code.items[i]).op == SpvOpUDiv)
            return true;
    return false;
}

TEST(a_spec_operation_that_need_not_be_one_becomes_a_plain_instruction)
{
    const struct test_case *test =
        sketch_case((struct sketch){.launch = BUILD_AND_RUN "arg: buffer 1",
                                    .parameters = "%out",
                                    .globals = "%q = OpSpecConstantOp %i32 UDiv %c3 %c2",
                                    .body = "OpStore %p0 %q"});
    size_t proposals = 0;
    const char *text = case_write(&scratch, minimise(test, divides, &proposals));
    ASSERT_CONTAINS(text, "OpUDiv");
    assert_null(strstr(text, "OpSpecConstantOp"));
}

static bool overflows(const struct test_case *test, const struct reference *reference)
{
    (void)test;
    return reference->has_overflow;
}

TEST(a_broken_promise_to_stay_in_bounds_counts_as_an_overflow)
{
    struct sketch sketch = {.launch = BUILD_AND_RUN "arg: buffer 1",
                            .parameters = "%out",
                            .body = "%end = OpInBoundsPtrAccessChain %out %p0 %c1"};
    assert_false(reference_run(&scratch, sketch_case(sketch)).has_overflow);
    sketch.body = "%far = OpInBoundsPtrAccessChain %out %p0 %c2";
    assert_true(reference_run(&scratch, sketch_case(sketch)).has_overflow);
}

// Without the multiplication, the conversion is out of range.
TEST(no_candidate_gains_an_overflow)
{
    struct sketch sketch = {
        .launch = BUILD_AND_RUN "arg: buffer 1",
        .parameters = "%out",
        .globals = "%huge = OpConstant %float 1e30\n%tiny = OpConstant %float 1e-28",
        .body = "%x = OpFMul %float %huge %tiny\n%r = OpConvertFToS %i32 %x\nOpStore %p0 %r"};
    const struct test_case *test = sketch_case(sketch);
    size_t proposals = 0;
    assert_int_equal(case_hash(minimise(test, overflows, &proposals)), case_hash(test));

    sketch.body = "%x = OpFMul %float %huge %huge\n%r = OpConvertFToS %i32 %x\nOpStore %p0 %r";
    test = sketch_case(sketch);
    assert_true(minimise(test, overflows, &proposals)->module.code.count < test->module.code.count);
}

TEST(changes_nothing_when_no_candidate_fails)
{
    const struct test_case *test = sketch_case((struct sketch){
        .launch = BUILD_AND_RUN "arg: buffer 2", .parameters = "%out", .body = "OpStore %p0 %c3"});
    size_t proposals = 0;
    assert_int_equal(case_hash(minimise(test, never, &proposals)), case_hash(test));
    assert_true(proposals > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(keeps_a_misaligned_member),
        RUN(keeps_a_shared_spec_id_that_is_set),
        RUN(keeps_a_deep_extract_of_a_lane),
        RUN(keeps_undef_in_a_spec_composite),
        RUN(leaves_an_empty_kernel_when_all_fails),
        RUN(a_spec_operation_that_need_not_be_one_becomes_a_plain_instruction),
        RUN(no_candidate_gains_an_overflow),
        RUN(a_broken_promise_to_stay_in_bounds_counts_as_an_overflow),
        RUN(changes_nothing_when_no_candidate_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
