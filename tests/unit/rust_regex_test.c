// The patterns of --skips and --flakes.
#include "corpus/baseline/rust_regex.h"
#include "tests/unit/fixture.h"

TEST(patterns_match_as_in_rust_or_else_in_posix)
{
    static const struct {
        const char *pattern, *matched, *unmatched;
    } rows[] = {
        {"^[\\w]+$", "spec_1", "spec-1"},
        {"^[\\w.-]+$", "a-b.spv", "a/b"},
        {"\\Aspec", "spec_1", "a_spec"},
        {"spec\\z", "a_spec", "spec_1"},
        {"id_\\d{2}$", "id_12", "id_123"},
        {"^a{,2}$", "aa", "aaa"},
        {"^[^\\d\\]]$", "d", "]"},
        {"^[]a]$", "]", "b"},
        {"^[[:digit:]x]+$", "1x", "1y"},
        {"\\<int\\>", "a-int-b", "a-int8"},
        {"\\bint", "a-int", "uint"},
        {"(?i)^HALF", "half", "a_half"},
        {"^(?:a|b)(?P<x>c)(?<y>d)$", "bcd", "cd"},
        {"^a.*?b$", "abab", "aba"},
        {"^\\x{61}\\p{Lu}\\{", "aB{", "ab{"},
        {"^.\\w$", "\xc3\xa9\xc3\xa9", "\xc3\xa9"},
        {"^(a|aa)*(a+)+$", "aaa",
         "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"},
        {"^(a?){400}b", "aaab", "aaac"},
        // The first release took these as POSIX does.
        {"^.*+a", "ba", "b"},
        {"^a{2}+$", "aaaa", "aaa"},
        {"^spec_.**x", "spec_1x", "spec_1"},
        {"^a[[]1]$", "a[1]", "a1"},
        {"^[[=a=]]$", "a", "b"},
        {"^a)$", "a)", "a"},
        {"^(a|b)\\1$", "aa", "ab"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        struct error error = {0};
        struct rust_regex *regex = rust_regex_compile(&scratch, rows[r].pattern, &error);
        REQUIRE(regex, "%s", error.message);
        REQUIRE(rust_regex_matches(regex, rows[r].matched), "%s misses", rows[r].pattern);
        REQUIRE(!rust_regex_matches(regex, rows[r].unmatched), "%s matches", rows[r].pattern);
        rust_regex_free(regex);
    }
}

TEST(what_would_match_differently_is_refused)
{
    static const char *const rows[][2] = {
        {"[a-z&&b]", "nested or combined"},
        {"[a-z--b]", "nested or combined"},
        {"[a~~b]", "nested or combined"},
        {"[a[bc]]", "nested or combined"},
        {"\\d*+a", "has '*+'"},
        {"[\\w]{2}+", "has '{2}+'"},
        {"a{1, 2}", "write a count"},
        {"\\b{start}a", "write a count"},
        {"a{", "write a count"},
        {"\\A(a)\\1", "has '\\1'"},
        {"a\\Z", "has '\\Z'"},
        {"[\\h]", "this escape"},
        {"(?R)a", "has '(?R'"},
        {"(?ix)a b", "has '(?ix'"},
        {"(?!a)", "has '(?!'"},
        {"(?<=a)", "has '(?<'"},
        {"(*FAIL)", "has '(*F'"},
        {"(?", "has '(?'"},
        {"a\\", "no regular expression"},
        {"[a\\", "no regular expression"},
        {"*a", "no regular expression"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        struct error error = {0};
        REQUIRE(!rust_regex_compile(&scratch, rows[r][0], &error), "%s is taken", rows[r][0]);
        ASSERT_CONTAINS(error.message, rows[r][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(patterns_match_as_in_rust_or_else_in_posix),
        RUN(what_would_match_differently_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
