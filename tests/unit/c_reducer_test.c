// The reducer of source text, with a judge that only looks for words.
#include "corpus/minimizer/c_reducer.h"
#include "corpus/minimizer/c_tokens.h"
#include "tests/unit/fixture.h"

static bool is_note(const char *line)
{
    return starts_with(line, "// note");
}

struct wish {
    const char *const *words;
    size_t questions, patience;
};

static enum c_answer has_words(void *context, const char *text)
{
    struct wish *wish = context;
    if (++wish->questions > wish->patience)
        return C_STOP;
    for (const char *const *word = wish->words; *word; word++)
        if (!strstr(text, *word))
            return C_REFUSED;
    return C_STILL_FAILS;
}

#define REDUCE(text, ...)                                                                          \
    c_reduce(&scratch, text,                                                                       \
             (struct c_judge){has_words,                                                           \
                              &(struct wish){(const char *const[]){__VA_ARGS__, NULL}, 0, 9999},   \
                              is_note})

static const char *rewritten(const char *text)
{
    return c_tokens_write(&scratch, c_tokens_read(&scratch, text, is_note));
}

TEST(tokens_keep_their_meaning)
{
    assert_string_equal(
        rewritten("#line 7\n// note\n// prose\na/**/b = 1e-3f+ +x; /* {\n*/ p(\"/*\\\"\");"),
        "// note\na b = 1e-3f+ +x; p(\"/*\\\"\");\n");
    assert_string_equal(rewritten("#define A \\\n  1 /* x\n y */\nint a;"),
                        "#define A \\\n  1 /* x\n y */\nint a;\n");
    assert_int_equal(c_token_count("a >>= b->c[0x1p+2] // d"), 8);
}

TEST(takes_a_statement_out_of_its_loops_and_branches)
{
    assert_string_equal(REDUCE("struct s { int a; };\nint f(void) { return 1; }\nvoid k(void) {\n"
                               "for (int i = 0; i < 3; i++) {\nif (i) {\ng();\n} else {\n"
                               "x = bad(i);\nh();\n}\n}\n}\n",
                               "void k(void) {", "x = bad("),
                        "void k(void) {\n    x = bad(1);\n}\n");
}

TEST(takes_an_operation_out_of_its_expression)
{
    assert_string_equal(REDUCE("x = c ? a + max(b[2] / d.y, 3) * 4 : 5;", "x = ", "/"),
                        "x = 1 / 1;\n");
}

TEST(keeps_one_side_of_a_conditional_directive)
{
    assert_string_equal(REDUCE("#if A\na;\n#else\nbad;\n#endif\n", "bad"), "bad;\n");
}

TEST(stops_when_told_and_survives_broken_text)
{
    struct wish wish = {(const char *const[]){"never", NULL}, 0, 2};
    const char *text = "a; b; c; d;";
    assert_ptr_equal(c_reduce(&scratch, text, (struct c_judge){has_words, &wish, is_note}), text);
    assert_int_equal(wish.questions, 3);
    static const char *const broken[] = {"",      "}",           ") bad (",  "bad { ( [",
                                         "if",    "else",        "bad = a.", "\"bad",
                                         "#if\n", "x = ( bad ,", "{ bad"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_int_equal(strstr(REDUCE(broken[i], "bad"), "bad") != NULL,
                         strstr(broken[i], "bad") != NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(tokens_keep_their_meaning),
        RUN(takes_a_statement_out_of_its_loops_and_branches),
        RUN(takes_an_operation_out_of_its_expression),
        RUN(keeps_one_side_of_a_conditional_directive),
        RUN(stops_when_told_and_survives_broken_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
