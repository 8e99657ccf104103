// The minimiser on what clang and llvm-spirv make of kernels/haystack.cl, with predicates in place
// of a driver.
#include "case/file/case_file.h"
#include "case/spirv_tools.h"
#include "cli/input/mend.h"
#include "corpus/minimizer/minimizer.h"
#include "tests/unit/compiler.h"
#include "tests/unit/sketch.h"

enum { LEAST_BEFORE = 2000, MOST_AFTER = 60 };

static const char launch_text[] =
    "; spirvet-case: 1\n; Version: 1.%u\n; build:\n; run: \"haystack\" global 8 local 4\n"
    ";   arg: buffer 8\n"
    ";   arg: buffer 16 {0x11, 0x2468, 0x35, 0x9abd, 0x7, 0x1234567, 0x53}\n"
    ";   arg: local 4\n;   arg: {0x89ab, {0x2, 0x3}}\n;   arg: 0x5\n%s";

static const struct test_case *compiled(const char *folder, const char *options)
{
    const char *path = arena_format(&scratch, "%s/haystack.spv", folder);
    compile_kernel("haystack", arena_format(&scratch, "-cl-std=CL1.2 -target spir64 %s", options),
                   "", path);
    struct error error = {0};
    struct case_source source;
    REQUIRE(case_source_load(&scratch, path, &source, &error), "%s", error.message);
    source.module = mend_module(&scratch, path, &source.module);
    assert_true(source.module.code.count > LEAST_BEFORE);
    return parsed(arena_format(&scratch, launch_text, SPIRV_MINOR(source.module.version),
                               spirv_disassemble(&scratch, &source.module)));
}

typedef bool matcher(const struct test_case *test, const struct instruction *instruction);

static bool is_remainder(const struct test_case *test, const struct instruction *instruction)
{
    (void)test;
    return instruction->op == SpvOpSRem;
}

static bool is_bit_count(const struct test_case *test, const struct instruction *instruction)
{
    // Translators differ in which they emit.
    const uint32_t opencl_popcount = 166;
    (void)test;
    return instruction->op == SpvOpBitCount ||
           (instruction->op == SpvOpExtInst && instruction->operands[1] == opencl_popcount);
}

static bool multiplies_short_vectors(const struct test_case *test,
                                     const struct instruction *instruction)
{
    const struct type *type = test->types[instruction->type];
    return instruction->op == SpvOpIMul && type->kind == TYPE_VECTOR && type->element->bits == 16;
}

static bool adds_the_constant(const struct test_case *test, const struct instruction *instruction)
{
    uint64_t value = 0;
    return instruction->op == SpvOpIAdd &&
           module_integer_constant(&test->module, instruction->operands[1], &value) &&
           value == 0x5eed1234;
}

static bool divides_an_xor(const struct test_case *test, const struct instruction *instruction)
{
    return instruction->op == SpvOpUDiv &&
           module_definition(&test->module, instruction->operands[0])->op == SpvOpBitwiseXor;
}

static bool stores_misaligned(const struct test_case *test, const struct instruction *instruction)
{
    if (instruction->op != SpvOpStore)
        return false;
    const struct instruction *chain = module_definition(&test->module, instruction->operands[0]);
    uint32_t base = 0;
    uint32_t first = 0;
    uint64_t member = 0;
    if (!instruction_indices(chain, &base, &first) || chain->count != first + 1 ||
        !module_integer_constant(&test->module, chain->operands[first], &member))
        return false;
    const struct type *whole = case_type_of(test, chain->operands[base])->element;
    return whole->packed && whole->offsets[member] % whole->members[member]->size != 0;
}

static const struct bug {
    const char *name;
    matcher *matches;
    SpvOp wrong_op; // what a faulty driver could do in its place
} bugs[] = {
    {"an opcode, three calls deep", is_remainder, SpvOpISub},
    {"a pair, in three loops", divides_an_xor, SpvOpISub},
    {"a constant, behind a switch", adds_the_constant, SpvOpISub},
    {"a built-in, behind a switch", is_bit_count, SpvOpNop},
    {"an opcode on a type", multiplies_short_vectors, SpvOpISub},
    {"a shape of struct", stores_misaligned, SpvOpNop},
};

typedef bool predicate(const struct bug *bug, const struct candidate *candidate);

static bool is_present(const struct bug *bug, const struct candidate *candidate)
{
    for (size_t i = 0; i < candidate->test->module.code.count; i++)
        if (bug->matches(candidate->test, &candidate->test->module.code.items[i]))
            return true;
    return false;
}

static bool has_other_output(const struct reference *right, const struct reference *wrong)
{
    for (size_t a = 0; wrong->status == REFERENCE_FINISHED && a < right->arguments.count; a++) {
        const struct traced_argument *buffer = &right->arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at < buffer->size; at++)
            if (tag_is_known(buffer->tags[at]) &&
                buffer->bytes[at] != wrong->arguments.items[a].bytes[at])
                return true;
    }
    return false;
}

// The harder task: the bug has to run, and its wrong result has to reach a buffer.
static bool is_miscompiled(const struct bug *bug, const struct candidate *candidate)
{
    if (!is_present(bug, candidate))
        return false;
    struct arena arena = {0};
    struct test_case *faulty = case_copy(&arena, candidate->test);
    for (size_t i = 0; i < faulty->module.code.count; i++)
        if (bug->matches(candidate->test, &candidate->test->module.code.items[i]))
            faulty->module.code.items[i].op = bug->wrong_op;
    const struct reference wrong = reference_run(&arena, faulty);
    const bool differs = has_other_output(&candidate->reference, &wrong);
    arena_free(&arena);
    return differs;
}

struct task {
    bool is_judged;
    predicate *holds;
    size_t most_proposals;
};

static void assert_shrinks(const struct test_case *test, const struct bug *bug, struct task task)
{
    struct candidate start = {.test = test};
    if (task.is_judged) {
        start.reference = reference_run(&scratch, test);
        REQUIRE(start.reference.status == REFERENCE_FINISHED, "%s", start.reference.reason);
    }
    REQUIRE(task.holds(bug, &start), "the module does not have %s", bug->name);
    struct minimizer *minimizer =
        task.is_judged ? minimizer_new(test) : minimizer_new_unjudged(test);
    for (const struct candidate *next = NULL; (next = minimizer_propose(minimizer));) {
        assert_true(!task.is_judged || next->reference.status == REFERENCE_FINISHED);
        if (task.holds(bug, next))
            minimizer_accept(minimizer);
    }
    const struct test_case *small = case_copy(&scratch, minimizer_best(minimizer));
    const size_t proposals = minimizer_proposals(minimizer);
    minimizer_free(minimizer);
    print_message("%s: %zu to %zu instructions in %zu proposals\n", bug->name,
                  test->module.code.count, small->module.code.count, proposals);
    REQUIRE(small->module.code.count <= MOST_AFTER && proposals <= task.most_proposals, "%s",
            case_write(&scratch, small));
    for (size_t s = 0; s < small->launch.steps.count; s++)
        assert_true(small->launch.steps.items[s].kind != STEP_RUN || task.holds == is_miscompiled ||
                    step_work_items(&small->launch.steps.items[s]) == 1);
}

static void assert_all_shrink(const char *folder, const char *options, struct task task)
{
    struct test_case test = *compiled(folder, options);
    if (!task.is_judged)
        test.launch = (struct launch){0};
    for (size_t t = 0; t < SEEDS(COUNT_OF(bugs)); t++)
        if (task.holds != is_miscompiled || bugs[t].wrong_op != SpvOpNop)
            assert_shrinks(&test, &bugs[t], task);
}

static const struct task unjudged = {false, is_present, 120};
static const struct task judged = {true, is_present, 120};
static const struct task miscompiled = {true, is_miscompiled, 400};

TEST(unjudged_at_o0)
{
    assert_all_shrink(*state, "-O0", unjudged);
}

TEST(unjudged_at_o2)
{
    assert_all_shrink(*state, "-O2", unjudged);
}

TEST(judged_at_o0)
{
    assert_all_shrink(*state, "-O0", judged);
}

TEST(judged_at_o2)
{
    assert_all_shrink(*state, "-O2", judged);
}

TEST(miscompiled_at_o0)
{
    assert_all_shrink(*state, "-O0", miscompiled);
}

TEST(miscompiled_at_o2)
{
    assert_all_shrink(*state, "-O2", miscompiled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_IN_FOLDER(unjudged_at_o0),    RUN_IN_FOLDER(unjudged_at_o2),
        RUN_IN_FOLDER(judged_at_o0),      RUN_IN_FOLDER(judged_at_o2),
        RUN_IN_FOLDER(miscompiled_at_o0), RUN_IN_FOLDER(miscompiled_at_o2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
