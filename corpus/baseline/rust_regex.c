// PCRE2 does the work. It shares most of Rust's syntax. The rest is read as POSIX does, as lists
// from the first release need, unless Rust gives it another meaning.
#include "corpus/baseline/rust_regex.h"

#include "support/text.h"

#include <assert.h>
#include <ctype.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <regex.h>

#define DIGITS "0123456789"

struct rust_regex {
    pcre2_code *code;
    regex_t *posix; // if there is no code
};

struct token {
    size_t length;
    const char *for_pcre; // NULL if it is spelled the same
    const char *refusal;  // or NULL
    bool is_posix;        // though refused, it means nothing else in Rust
};

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static struct token read_escape(const char *at)
{
    if (at[1] == '<' || at[1] == '>')
        return (struct token){2, .for_pcre = at[1] == '<' ? "(?:\\b(?=\\w))" : "(?:\\b(?<=\\w))"};
    if (isalnum((unsigned char)at[1]) && !is_one_of(at[1], "aftnrvxdDsSwWpPAzbB"))
        return (struct token){2, .refusal = "this escape is not supported",
                              .is_posix = isdigit((unsigned char)at[1])};
    if (is_one_of(at[1], "xpP") && at[2] == '{' && strchr(at, '}'))
        return (struct token){.length = strcspn(at, "}") + 1};
    return (struct token){.length = at[1] ? 2 : 1};
}

static struct token read_class(const char *at)
{
    size_t end = 1 + (at[1] == '^');
    end += at[end] == ']';
    while (at[end] && at[end] != ']') {
        const char *next = at + end;
        const size_t name =
            starts_with(next, "[:") ? strspn(next + 2, "^abcdefghijklmnopqrstuvwxyz") : 0;
        if (name > 0 && starts_with(next + 2 + name, ":]"))
            end += name + 4;
        else if (*next == '[' || (is_one_of(*next, "&-~") && next[1] == *next))
            return (struct token){end + 1 + (*next != '['),
                                  .refusal = "classes cannot be nested or combined",
                                  .is_posix = *next == '[' && is_one_of(next[1], "].=")};
        else if (*next != '\\')
            end++;
        else if (read_escape(next).refusal)
            return (struct token){end + 2, .refusal = read_escape(next).refusal};
        else
            end += read_escape(next).length;
    }
    return (struct token){.length = end + (at[end] == ']')};
}

static struct token read_repeat(const char *at)
{
    size_t length = 1;
    if (*at == '{') {
        length += strspn(at + length, DIGITS);
        length += at[length] == ',';
        length += strspn(at + length, DIGITS);
        if (length == 1 || at[length++] != '}')
            return (struct token){1,
                                  .refusal = "write a count as {2} or {2,5}, and a brace as \\{"};
    }
    if (at[length] == '+')
        return (struct token){length + 1, .refusal = "put the first repeat in parentheses",
                              .is_posix = true};
    // Older releases of PCRE2 take {,5} for text.
    if (starts_with(at, "{,"))
        return (struct token){2, .for_pcre = "{0,"};
    return (struct token){.length = length};
}

static struct token read_group(const char *at)
{
    if (at[1] != '?' && at[1] != '*')
        return (struct token){.length = 1};
    const size_t flags = strspn(at + 2, "imsU-");
    const bool has_name = starts_with(at + 2, "P<") || (at[2] == '<' && !is_one_of(at[3], "=!*"));
    if (at[1] == '?' && (has_name || is_one_of(at[2 + flags], ":)")))
        return (struct token){.length = 2};
    return (struct token){
        MIN(strlen(at), 3 + flags),
        .refusal = "only plain and named groups and the flags i, m, s and U are supported"};
}

static struct token read_token(const char *at)
{
    return *at == '\\'              ? read_escape(at)
           : *at == '['             ? read_class(at)
           : *at == '('             ? read_group(at)
           : is_one_of(*at, "*+?{") ? read_repeat(at)
                                    : (struct token){.length = 1};
}

// POSIX would take \d for the letter, and a backslash in a class for itself.
static bool reads_alike_in_posix(const char *pattern)
{
    for (const char *at = pattern; *at;) {
        const struct token token = read_token(at);
        if ((token.refusal && !token.is_posix) ||
            (*at == '\\' && isalpha((unsigned char)at[1]) && !is_one_of(at[1], "sSwWbB")) ||
            (*at == '[' && memchr(at, '\\', token.length)))
            return false;
        at += token.length;
    }
    return true;
}

static struct rust_regex *compile_as_posix(struct arena *arena, const char *pattern)
{
    const struct rust_regex regex = {.posix = NEW(arena, regex_t, 1)};
    return reads_alike_in_posix(pattern) &&
                   regcomp(regex.posix, pattern, REG_EXTENDED | REG_NOSUB) == 0
               ? arena_copy(arena, &regex, sizeof regex)
               : NULL;
}

static struct rust_regex *compile_as_pcre(struct arena *arena, const char *pattern,
                                          struct error *error)
{
    struct text text = text_new(arena);
    for (const char *at = pattern; *at;) {
        const struct token token = read_token(at);
        if (token.refusal) {
            error_set(error, 0, "'%.200s' has '%.*s': %s", pattern, (int)MIN(token.length, 200), at,
                      token.refusal);
            return NULL;
        }
        if (token.for_pcre)
            text_add(&text, "%s", token.for_pcre);
        else
            text_append(&text, at, token.length);
        at += token.length;
    }
    int failure = 0;
    size_t offset = 0;
    const struct rust_regex regex = {.code = pcre2_compile((PCRE2_SPTR)text.data, text.length,
                                                           PCRE2_UTF | PCRE2_UCP, &failure, &offset,
                                                           NULL)};
    if (regex.code)
        return arena_copy(arena, &regex, sizeof regex);
    if (failure == PCRE2_ERROR_HEAP_FAILED)
        out_of_memory();
    PCRE2_UCHAR cause[256];
    pcre2_get_error_message(failure, cause, sizeof cause);
    error_set(error, 0, "'%.200s' is no regular expression: %s", pattern, (const char *)cause);
    return NULL;
}

struct rust_regex *rust_regex_compile(struct arena *arena, const char *pattern, struct error *error)
{
    struct rust_regex *regex = compile_as_pcre(arena, pattern, error);
    return regex ? regex : compile_as_posix(arena, pattern);
}

// Like Rust's, this matcher does not backtrack, so no pattern makes it give up.
bool rust_regex_matches(const struct rust_regex *regex, const char *text)
{
    if (regex->posix)
        return regexec(regex->posix, text, 0, NULL, 0) == 0;
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    if (!match)
        out_of_memory();
    int result = PCRE2_ERROR_DFA_WSSIZE;
    for (size_t room = 1024; result == PCRE2_ERROR_DFA_WSSIZE; room *= 4) {
        struct arena scratch = {0};
        result = pcre2_dfa_match(regex->code, (PCRE2_SPTR)text, strlen(text), 0, PCRE2_DFA_SHORTEST,
                                 match, NULL, NEW(&scratch, int, room), room);
        arena_free(&scratch);
    }
    pcre2_match_data_free(match);
    if (result == PCRE2_ERROR_NOMEMORY)
        out_of_memory();
    assert(result >= PCRE2_ERROR_NOMATCH);
    return result >= 0;
}

void rust_regex_free(struct rust_regex *regex)
{
    if (regex->posix)
        regfree(regex->posix);
    pcre2_code_free(regex->code);
}
