// Scanning, quoting and splitting of strings.
#include "runner/target_config.h"
#include "support/scan.h"
#include "support/shell.h"
#include "tests/unit/fixture.h"

TEST(numbers_are_decimal_or_hexadecimal)
{
    const struct {
        const char *text;
        uint64_t number;
    } good[] = {
        {"0", 0}, {" 42\t", 42}, {"010", 10}, {"0XfF", 255}, {"18446744073709551615", UINT64_MAX}};
    uint64_t number = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_number(good[i].text, UINT64_MAX, &number));
        assert_int_equal(number, good[i].number);
    }
    const char *const bad[] = {"", "-1", "+1", "0x", "0x-1", "1.5", "1 2", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        REQUIRE(!parse_number(bad[i], UINT64_MAX, &number), "'%s' is taken for a number", bad[i]);
    assert_true(parse_number("255", 255, &number));
    assert_false(parse_number("256", 255, &number));
}

TEST(the_cursor_moves_only_past_what_was_read)
{
    const char *cursor = "300 = 0aFFc";
    uint64_t number = 0;
    struct bytes bytes;
    assert_false(scan_number(&cursor, 255, &number));
    assert_false(scan_literal(&cursor, "301"));
    assert_true(scan_number(&cursor, 300, &number));
    assert_true(scan_literal(&cursor, "="));
    assert_true(scan_hex_bytes(&scratch, &cursor, &bytes));
    assert_string_equal(hex(bytes), "0aff");
    assert_string_equal(cursor, "c");
}

TEST(every_byte_survives_quoting)
{
    char all[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < UINT8_MAX; i++)
        all[i] = (char)(i + 1);
    struct text quoted = text_new(&scratch);
    text_add_quoted(&quoted, all);
    assert_null(strpbrk(quoted.data, "\n\r\x1b"));
    const char *cursor = quoted.data;
    const char *read = NULL;
    assert_true(scan_quoted(&scratch, &cursor, &read));
    assert_string_equal(read, all);
    assert_string_equal(cursor, "");
}

TEST(broken_quotes_are_refused)
{
    const char *const bad[] = {"a", "\"a", "\"a\\", "\"a\\\"", "\"\\x4\"", "\"\\x00\""};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        const char *cursor = bad[i];
        const char *read = NULL;
        REQUIRE(!scan_quoted(&scratch, &cursor, &read), "%s is taken for a string", bad[i]);
        assert_ptr_equal(cursor, bad[i]);
    }
}

TEST(printable_keeps_text_and_spells_out_the_rest)
{
    assert_string_equal(printable(&scratch, "a\tb \xe2\x82\xac"), "a\tb \xe2\x82\xac");
    assert_string_equal(printable(&scratch, "\x1b[2J\r\n\x7f"), "\\x1b[2J\\x0d\\x0a\\x7f");
    assert_string_equal(printable(&scratch, "\xc2\x9b"), "\\xc2\\x9b");
    assert_string_equal(printable(&scratch, "\xff \xe2\x82"), "\\xff \\xe2\\x82");
}

static const char *bracketed(struct strings strings)
{
    struct text text = text_new(&scratch);
    for (size_t i = 0; i < strings.count; i++)
        text_add(&text, "[%s]", strings.items[i]);
    return text.data;
}

TEST(lines_end_in_lf_crlf_or_nothing)
{
    assert_string_equal(bracketed(split_lines(&scratch, "a\r\n\nb\nc")), "[a][][b][c]");
    assert_string_equal(bracketed(split_lines(&scratch, "")), "");
}

static const char *words_or_error(const char *line)
{
    struct strings words = {0};
    struct error error = {0};
    return split_words(&scratch, line, &words, &error) ? bracketed(words)
                                                       : arena_strdup(&scratch, error.message);
}

TEST(words_split_as_in_a_shell)
{
    assert_string_equal(words_or_error(" \t"), "");
    assert_string_equal(words_or_error(" a\tb  c "), "[a][b][c]");
    assert_string_equal(words_or_error("'a b' \"c'd\" e\\ f g'h i'"), "[a b][c'd][e f][gh i]");
    assert_string_equal(words_or_error("'' '\\' \"\\\"\" $HOME"), "[][\\][\"][$HOME]");
    assert_string_equal(words_or_error("a 'b"), "a ' quote is not closed");
}

TEST(a_list_has_only_whole_words)
{
    assert_true(has_word("abc ab", "ab"));
    assert_false(has_word("abc cab", "ab"));
    assert_false(has_word("abc", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(numbers_are_decimal_or_hexadecimal),
        RUN(the_cursor_moves_only_past_what_was_read),
        RUN(every_byte_survives_quoting),
        RUN(broken_quotes_are_refused),
        RUN(printable_keeps_text_and_spells_out_the_rest),
        RUN(lines_end_in_lf_crlf_or_nothing),
        RUN(words_split_as_in_a_shell),
        RUN(a_list_has_only_whole_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
