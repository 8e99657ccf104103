// Writing and reading case files, and what a user is told about a bad one.
#include "oracle/reference.h"
#include "support/files.h"
#include "tests/unit/sketch.h"

static const char *example(void)
{
    return sketch_text((struct sketch){.launch = "note: an example\n"
                                                 "set: 7=2a00c0de\n"
                                                 "build: \"-cl-opt-disable\"\n"
                                                 "run: \"k\" global 4,2 local 2,1\n"
                                                 "arg: {0xab, 0x12345678}\n"
                                                 "arg: buffer 2 {0x5}\n"
                                                 "expect: {0xdec0002a, 0x5}\n"
                                                 "arg: local 3",
                                       .decorations = "OpDecorate %spec SpecId 7",
                                       .globals = "%spec = OpSpecConstant %i32 1\n"
                                                  "%pair = OpTypeStruct %i8 %i32\n"
                                                  "%local = OpTypePointer Workgroup %i32",
                                       .parameters = "%pair %out %local",
                                       .body = "OpStore %p1 %spec"});
}

// Field by field, so that it does not rest on the writer that is under test.
static void assert_same_step(const struct test_case *test, const struct step *a,
                             const struct step *b)
{
    assert_int_equal(a->kind, b->kind);
    assert_int_equal(a->spec_id, b->spec_id);
    assert_string_equal(hex(a->spec_value), hex(b->spec_value));
    if (a->kind == STEP_BUILD)
        assert_string_equal(a->options, b->options);
    if (a->kind != STEP_RUN)
        return;
    assert_string_equal(a->kernel, b->kernel);
    assert_memory_equal(a->global, b->global, sizeof a->global);
    assert_memory_equal(a->local, b->local, sizeof a->local);
    assert_memory_equal(a->offset, b->offset, sizeof a->offset);
    assert_int_equal(a->arguments.count, b->arguments.count);
    for (size_t i = 0; i < a->arguments.count; i++) {
        const struct type *type = case_argument_type(test, a, i);
        assert_int_equal(a->arguments.items[i].kind, b->arguments.items[i].kind);
        assert_string_equal(hex(argument_bytes(&scratch, &a->arguments.items[i], type)),
                            hex(argument_bytes(&scratch, &b->arguments.items[i], type)));
    }
}

static void assert_same_case(const struct test_case *a, const struct test_case *b)
{
    const struct words a_words = module_encode(&scratch, &a->module);
    const struct words b_words = module_encode(&scratch, &b->module);
    assert_int_equal(a_words.count, b_words.count);
    assert_memory_equal(a_words.items, b_words.items, a_words.count * sizeof(uint32_t));
    assert_int_equal(a->launch.steps.count, b->launch.steps.count);
    for (size_t s = 0; s < a->launch.steps.count; s++)
        assert_same_step(a, &a->launch.steps.items[s], &b->launch.steps.items[s]);
}

TEST(generated_cases_read_back_the_same)
{
    struct mask mask = mask_default();
    mask.il_versions = 0x7f;
    for (uint64_t seed = 0; seed < SEEDS(250); seed++) {
        mask.address_bits = seed % 4 ? 64 : 32;
        struct test_case *test = generated(seed, mask);
        const struct reference reference = reference_run(&scratch, test);
        reference_annotate(&scratch, &reference, test);
        const char *text = case_write(&scratch, test);
        const struct test_case *read = parsed(text);
        assert_same_case(test, read);
        assert_string_equal(case_write(&scratch, read), text);
        arena_free(&scratch);
    }
}

TEST(the_header_is_written_in_one_form)
{
    const struct test_case *test = parsed(example());
    const char *text = case_write(&scratch, test);
    ASSERT_CONTAINS(text, "; spirvet-case: 1\n"
                          "; Version: 1.2\n"
                          "; note: an example\n"
                          ";\n"
                          "; set: 7=2a00c0de\n"
                          "; build: \"-cl-opt-disable\"\n"
                          "; run: \"k\" global 4,2 local 2,1\n"
                          ";   arg: {0xab, 0x12345678}\n"
                          ";   arg: buffer 2 {0x00000005}\n"
                          ";     expect: {0xdec0002a, 0x5}\n"
                          ";   arg: local 3\n");
    assert_same_case(test, parsed(text));
}

TEST(a_file_gets_the_oldest_format_that_can_say_it)
{
    const struct {
        const char *from, *to, *first_line;
    } edits[] = {
        {"spirvet-case: 1", "spirvet-case: 2", "; spirvet-case: 1\n"},
        {"local 2,1", "local 2,1 offset 0,0", "; spirvet-case: 1\n"},
        {"local 2,1", "local 2,1 offset 0,0x100000000", "; spirvet-case: 2\n"},
        {"local 2,1", "local 3,1", "; spirvet-case: 2\n"},
        {"note:", "log:", "; spirvet-case: 1\n"},
        {"note:", "pattern:", "; spirvet-case: 2\n"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const struct test_case *test = parsed(replaced(example(), edits[i].from, edits[i].to));
        const char *text = case_write(&scratch, test);
        assert_true(starts_with(text, edits[i].first_line));
        assert_same_case(test, parsed(text));
    }
}

TEST(what_editors_do_to_a_file_changes_nothing)
{
    const char *text = example();
    const char *const variants[] = {
        replaced(text, "\n", "\r\n"),
        replaced(text, " ", "\t"),
        replaced(text, "\n", " \t\n\n"),
        replaced(text, "OpFunctionEnd\n", "OpFunctionEnd"),
        replaced(replaced(text, "0xab", "0XAB"), "2a00c0de", "2A00C0DE"),
        replaced(text, "; set", "; Seen on: Tuesday\n; https://example.org\n;; set"),
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        assert_same_case(parsed(text), parsed(variants[i]));
}

TEST(the_hash_is_of_the_module_and_the_launch_alone)
{
    const char *text = example();
    const uint64_t hash = case_hash(parsed(text));
    assert_int_equal(case_hash(parsed(replaced(text, "an example", "other"))), hash);
    assert_int_equal(case_hash(parsed(replaced(text, "0xdec0002a", "?"))), hash);
    assert_int_equal(case_hash(parsed(replaced(text, "%pair", "%900"))), hash);
    assert_int_not_equal(case_hash(parsed(replaced(text, "0xab", "0xac"))), hash);
    assert_int_not_equal(case_hash(parsed(replaced(text, "%p1 %spec", "%p1 %c1"))), hash);
    assert_int_not_equal(case_hash(parsed(replaced(text, "Version: 1.2", "Version: 1.1"))), hash);
}

TEST(each_error_names_its_cause_and_line)
{
    const struct {
        const char *from, *to, *cause;
    } errors[] = {
        {"spirvet-case: 1", "spirvet-case: 99", "needs a newer spirvet"},
        {"spirvet-case: 1", "spirvet-case: one", "expected a format version"},
        {"Version: 1.2", "Version: 1.9", "from 1.0 to 1.6"},
        {"note:", "nite:", "unknown key 'nite'"},
        {"set:", "Set:", "write the key 'Set' in lower case"},
        {"7=2a00c0de", "7=0x2a", "expected ID=HEX"},
        {"7=2a00c0de", "7=2a00c0d", "expected ID=HEX"},
        {"7=2a00c0de", "4294967303=2a00c0de", "expected ID=HEX"},
        {"\"-cl-opt-disable\"", "-O0", "options in double quotes"},
        {"run: \"k\"", "run: k", "kernel name in double quotes"},
        {"global 4,2", "global 0", "one to three sizes"},
        {"global 4,2", "global 1,1,1,1", "one to three sizes"},
        {"local 2,1", "local 2", "as many sizes"},
        {"local 2,1", "local 2,1 stride", "unexpected 'stride'"},
        {"local 2,1", "local 2,1 offset 5", "as many numbers"},
        {"local 2,1", "local 2,1 offset -1,0", "as many numbers"},
        {"note: an example", "arg: 0x1", "must follow a 'run:' line"},
        {"note: an example", "expect: {0x1}", "must follow an 'arg:' line"},
        {"0xab", "#ab", "a number such as 42, 1.5 or 0x2a"},
        {"0xab", "256", "256 is no whole number of 8 bits"},
        {"0x12345678}", "0x87654321", "expected ',' or '}'"},
        {"buffer 2", "buffer -2", "the number of elements"},
        {"OpStore", "OpStash", "not SPIR-V assembly"},
        {"OpStore %p1 %spec", "OpStore %p1 %p0", "invalid SPIR-V"},
    };
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        const char *text = replaced(example(), errors[i].from, errors[i].to);
        assert_refused(text, errors[i].to, errors[i].cause);
        assert_refused(replaced(text, "\n", "\r\n"), errors[i].to, errors[i].cause);
    }
}

TEST(an_unknown_key_is_found_before_the_format_line_too)
{
    assert_refused(arena_format(&scratch, "; frob: 1\n%s", example()), "frob", "unknown key");
}

TEST(missing_parts_are_named)
{
    assert_refused("", NULL, "lacks a module");
    assert_refused(replaced(example(), "; spirvet-case: 1\n", ""), NULL, "spirvet-case: 1");
    assert_refused(replaced(example(), "; Version: 1.2\n", ""), NULL, "Version:");
}

TEST(endless_braces_are_refused)
{
    char *braces = memset(NEW(&scratch, char, 100001), '{', 100000);
    assert_refused(replaced(example(), "0xab", braces), "{{", "nest deeper");
}

TEST(loading_names_the_file_and_the_line)
{
    const char *path = arena_format(&scratch, "%s/a.spvasm", (const char *)*state);
    struct error error = {0};
    assert_null(case_load(&scratch, path, &error));
    ASSERT_CONTAINS(error.message, "a.spvasm: No such file");
    const char *text = replaced(example(), "note:", "nite:");
    assert_true(file_write(path, text, strlen(text), &error));
    assert_null(case_load(&scratch, path, &error));
    ASSERT_CONTAINS(error.message, "a.spvasm:3: unknown key");
}

TEST(odd_kernel_names_read_back)
{
    const struct {
        const char *name, *in_header, *in_assembly;
    } names[] = {
        {"a \"b\" \\", "a \\\"b\\\" \\\\", "a \\\"b\\\" \\\\"},
        {"\\x41", "\\\\x41", "\\\\x41"},
        {"a\n; run: OpNop\r\x1b", "a\\x0a; run: OpNop\\x0d\\x1b", "a\n; run: OpNop\r\x1b"},
        {"gr\xc3\xbcn", "gr\xc3\xbcn", "gr\xc3\xbcn"},
        {"\xff", "\\xff", "\xff"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *run = arena_format(&scratch, "; run: \"%s\" global", names[i].in_header);
        const char *entry = arena_format(&scratch, "%%k \"%s\"", names[i].in_assembly);
        const struct test_case *test =
            parsed(replaced(replaced(example(), "; run: \"k\" global", run), "%k \"k\"", entry));
        assert_string_equal(test->launch.steps.items[2].kernel, names[i].name);
        const char *text = case_write(&scratch, test);
        ASSERT_CONTAINS(text, run);
        assert_same_case(test, parsed(text));
    }
}

TEST(names_that_look_like_ids_read_back)
{
    const struct test_case *test = sketch_case((struct sketch){
        .decorations = "OpName %c0 \"7\"\nOpName %c1 \"007\"\nOpName %c2 \"4000000\""});
    assert_same_case(test, parsed(case_write(&scratch, test)));
}

TEST(a_no_break_space_is_a_space_except_in_a_string)
{
    const char *path = arena_format(&scratch, "%s/a.spvasm", (const char *)*state);
    const char *text = replaced(replaced(example(), "\"k\"", "\"k\\\" k\""), " ", "\xc2\xa0");
    struct error error = {0};
    assert_true(file_write(path, text, strlen(text), &error));
    const struct test_case *test = case_load(&scratch, path, &error);
    REQUIRE(test, "%s", error.message);
    assert_string_equal(test->launch.steps.items[2].kernel, "k\"\xc2\xa0k");
}

// A driver's log goes into notes, and may hold anything.
TEST(notes_cannot_add_keys_or_instructions)
{
    struct test_case *test = parsed(example());
    APPEND(&scratch, test->notes,
           (struct note){"log", "first\n; set: 7=00000000\nset: 7=11111111\r\n\nOpCapability "
                                "Linkage\rOpNop\x1b[0m \"\\"});
    const char *text = case_write(&scratch, test);
    const struct test_case *read = parsed(text);
    assert_same_case(test, read);
    assert_null(strpbrk(text, "\r\x1b"));
    assert_string_equal(notes_find(&read->notes, "log"), "first");
    for (size_t i = 1; i < read->notes.count; i++)
        assert_string_equal(read->notes.items[i].key, "log");
}

TEST(every_id_that_the_assembler_takes_is_an_id_of_its_own)
{
    static const char *const ids[] = {
        "0",   "_0",  "__0", "00", "0x0",     "7",          "07",
        "007", "0x7", "7_",  "7a", "1048576", "4294967295", "99999999999999999999999"};
    struct text globals = text_new(&scratch);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        text_add(&globals, "%%%s = OpConstant %%i32 %zu\n", ids[i], 1000 + i);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        const char *text = sketch_text(
            (struct sketch){.launch = "build:\nrun: \"k\"\narg: buffer 1",
                            .decorations = "OpName %0 \"a %0\" ; %0",
                            .globals = globals.data,
                            .parameters = "%out",
                            .body = arena_format(&scratch, "OpStore %%p0 %%%s", ids[i])});
        struct error error = {0};
        const struct test_case *test = case_parse(&scratch, text, &error);
        REQUIRE(test, "%%%s: %s", ids[i], error.message);
        const struct instruction *next = test->module.code.items;
        while (next->op != SpvOpName)
            next++;
        assert_string_equal(instruction_string(next, 1), "a %0");
        while (next->op != SpvOpStore)
            next++;
        assert_int_equal(module_definition(&test->module, next->operands[1])->operands[0],
                         1000 + i);
        assert_int_equal(next->operands[1] == 7, same_string(ids[i], "7"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(generated_cases_read_back_the_same),
        RUN(the_header_is_written_in_one_form),
        RUN(a_file_gets_the_oldest_format_that_can_say_it),
        RUN(what_editors_do_to_a_file_changes_nothing),
        RUN(the_hash_is_of_the_module_and_the_launch_alone),
        RUN(each_error_names_its_cause_and_line),
        RUN(an_unknown_key_is_found_before_the_format_line_too),
        RUN(missing_parts_are_named),
        RUN(endless_braces_are_refused),
        RUN_IN_FOLDER(loading_names_the_file_and_the_line),
        RUN(odd_kernel_names_read_back),
        RUN(names_that_look_like_ids_read_back),
        RUN(every_id_that_the_assembler_takes_is_an_id_of_its_own),
        RUN_IN_FOLDER(a_no_break_space_is_a_space_except_in_a_string),
        RUN(notes_cannot_add_keys_or_instructions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
