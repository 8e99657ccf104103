// The reference on what clang and llvm-spirv make of kernels/ordinary.cl, at -O0 and at -O2.
#include "case/spirv_tools.h"
#include "tests/unit/compiler.h"
#include "tests/unit/outputs.h"

static const char *const levels[] = {"-O0", "-O2"};
static const char *folder;

// In SPIR-V 1.4, llvm-spirv 14 leaves variables out of the interfaces of its entry points.
static int compile_kernels(void **state)
{
    make_folder(state);
    folder = *state;
    for (size_t l = 0; l < COUNT_OF(levels); l++)
        compile_kernel(
            "ordinary", arena_format(&scratch, "-cl-std=CL2.0 -target spir64 %s", levels[l]),
            "--spirv-max-version=1.2", arena_format(&scratch, "%s/k%s.spv", folder, levels[l]));
    return 0;
}

// `run` is the launch from the first kernel's name on.
static const struct test_case *launched(const char *level, const char *run)
{
    struct case_source source;
    struct error error = {0};
    REQUIRE(case_source_load(&scratch, arena_format(&scratch, "%s/k%s.spv", folder, level), &source,
                             &error),
            "%s", error.message);
    struct text text = text_new(&scratch);
    text_add(&text, "; spirvet-case: 1\n; Version: 1.%u\n", SPIRV_MINOR(source.module.version));
    text_add_lines(&text, "; ", arena_format(&scratch, "build:\nrun: %s", run));
    text_add(&text, "%s", spirv_disassemble(&scratch, &source.module));
    return parsed(text.data);
}

static void assert_gives(const char *run, const char *words)
{
    for (size_t l = 0; l < COUNT_OF(levels); l++)
        assert_string_equal(case_output_words(launched(levels[l], run)), words);
}

static void assert_stops(const char *run, enum reference_status status, const char *cause)
{
    for (size_t l = 0; l < COUNT_OF(levels); l++)
        assert_case_stops(launched(levels[l], run), status, cause);
}

TEST(loops_switches_and_calls)
{
    assert_gives("\"collatz\" global 4\narg: buffer 4 {1, 6, 7, 27}", "0 8 16 111");
    assert_gives("\"choose\" global 4\narg: buffer 4 {0, 1, 50, 9}", "11 3 -50 9");
    assert_gives("\"by_value\" global 2\narg: buffer 2\narg: {2, 30, {4, 5}}", "142 143");
}

TEST(an_array_is_cleared_by_a_copy)
{
    assert_gives("\"cleared\"\narg: buffer 3 {5, 5, 15}", "1 0 15");
}

TEST(built_in_ids)
{
    assert_gives("\"ids\" global 4,2 local 2,2\narg: buffer 8",
                 "22000 22001 22100 22101 22010 22011 22110 22111");
    assert_gives("\"ids\" global 2\narg: buffer 2", "? ?");
}

TEST(program_scope_variables_last_until_a_rebuild)
{
    assert_gives("\"count\"\narg: buffer 1\nrun: \"count\"\narg: buffer 1\nbuild:\nrun: "
                 "\"count\"\narg: buffer 1",
                 "12 | 19 | ?");
}

TEST(generic_pointers_and_vectors)
{
    assert_gives("\"spaces\"\narg: buffer 3 {5}\narg: local 1", "6 28 1");
    assert_gives("\"vectors\"\narg: buffer 8 {1, 2, 3, 4, 0, 0, 0, 0}", "1 2 3 4 255 200 2 15872");
}

TEST(barriers_order_the_memory_that_they_name)
{
    assert_gives("\"sum\" global 8 local 4\narg: buffer 2\narg: buffer 8 {1, 2, 3, 4, 5, 6, 7, 8}",
                 "10 26 | 1 2 3 4 5 6 7 8");
    assert_gives("\"reverse\" global 4 local 4\narg: buffer 4 {1, 2, 3, 4}", "4 3 2 1");
    assert_stops("\"reverse\" global 4 local 2\narg: buffer 4", REFERENCE_UNDEFINED, "data race");
    assert_stops("\"wrong_fence\" global 4 local 4\narg: buffer 4", REFERENCE_UNDEFINED,
                 "data race");
    assert_stops("\"reverse\" global 4\narg: buffer 4", REFERENCE_UNSUPPORTED,
                 "needs a local size");
}

TEST(races_are_found_by_the_byte)
{
    assert_gives("\"own_bytes\" global 4\narg: buffer 4\narg: 1", "50462976");
    assert_stops("\"own_bytes\" global 4\narg: buffer 4\narg: 2", REFERENCE_UNDEFINED, "data race");
}

TEST(accesses_of_different_widths_race_only_where_they_overlap)
{
    for (int writer = 0; writer < 2; writer++) {
        const char *run = arena_format(
            &scratch, "\"word_and_byte\" global 2\narg: buffer 12 {0}\narg: %d\narg: ", writer);
        assert_gives(arena_format(&scratch, "%s3", run), "33554432 1 0");
        assert_gives(arena_format(&scratch, "%s8", run), "0 1 2");
        assert_stops(arena_format(&scratch, "%s4", run), REFERENCE_UNDEFINED, "race on offset 4");
        assert_stops(arena_format(&scratch, "%s7", run), REFERENCE_UNDEFINED, "race on offset 7");
    }
}

TEST(barriers_may_not_diverge)
{
    assert_gives("\"some_wait\" global 4 local 2\narg: buffer 4\narg: 2", "1 1 1 1");
    assert_stops("\"some_wait\" global 4 local 4\narg: buffer 4\narg: 2", REFERENCE_UNDEFINED,
                 "divergent barrier");
    assert_stops("\"wait_in_turn\" global 2 local 2\narg: buffer 2\narg: 2", REFERENCE_UNDEFINED,
                 "different calls or iterations");
}

TEST(atomics_are_known_where_their_order_does_not_matter)
{
    assert_gives("\"tally\" global 3 local 3\narg: buffer 7 {0}", "6 2 ? ? ? ? ?");
    assert_gives("\"tally\" global 1\narg: buffer 5 {0}", "1 0 0 1 0");
}

TEST(a_variable_ends_with_its_function)
{
    assert_case_stops(launched("-O0", "\"dangle\"\narg: buffer 1"), REFERENCE_UNDEFINED,
                      "after its function returned");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(loops_switches_and_calls),
        RUN(an_array_is_cleared_by_a_copy),
        RUN(built_in_ids),
        RUN(program_scope_variables_last_until_a_rebuild),
        RUN(generic_pointers_and_vectors),
        RUN(barriers_order_the_memory_that_they_name),
        RUN(races_are_found_by_the_byte),
        RUN(accesses_of_different_widths_race_only_where_they_overlap),
        RUN(barriers_may_not_diverge),
        RUN(atomics_are_known_where_their_order_does_not_matter),
        RUN(a_variable_ends_with_its_function),
    };
    return cmocka_run_group_tests(tests, compile_kernels, remove_folder);
}
