#include "corpus/minimizer/c_tokens.h"

#include "support/scan.h"

#include <ctype.h>

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character < 0;
}

static size_t line_length(const char *text)
{
    size_t length = strcspn(text, "\n");
    while (text[length] && text[length - 1] == '\\')
        length += 1 + strcspn(text + length + 1, "\n");
    return length;
}

static size_t comment_length(const char *text)
{
    if (starts_with(text, "//"))
        return line_length(text);
    if (!starts_with(text, "/*"))
        return 0;
    const char *end = strstr(text + 2, "*/");
    return end ? (size_t)(end + 2 - text) : strlen(text);
}

// A comment in it can go on past its first line.
static size_t directive_length(const char *text)
{
    size_t length = 1;
    while (text[length] && (text[length] != '\n' || text[length - 1] == '\\'))
        length += MAX(comment_length(text + length), 1);
    return length;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    if (strchr("'\"", *text)) {
        for (length = 1; text[length] && text[length] != *text; length++)
            length += text[length] == '\\' && text[length + 1];
        return length + (text[length] != '\0');
    }
    const bool is_number = isdigit((unsigned char)text[*text == '.']);
    while (
        is_word_character(text[length]) ||
        (is_number && text[length] &&
         (text[length] == '.' || (strchr("+-", text[length]) && strchr("eEpP", text[length - 1])))))
        length++;
    return length;
}

static size_t mark_length(const char *text)
{
    static const char *const marks[] = {
        "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
        "--",  "->",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (starts_with(text, marks[i]))
            return strlen(marks[i]);
    return 1;
}

bool c_token_is(const struct c_token *token, const char *texts)
{
    return token->kind != C_LINE && has_word(texts, token->text);
}

static void pair_brackets(struct arena *arena, struct c_tokens *tokens)
{
    LIST(size_t) open = {0};
    for (size_t i = 0; i < tokens->count; i++) {
        struct c_token *token = &tokens->items[i];
        token->partner = i;
        if (c_token_is(token, "( [ {")) {
            APPEND(arena, open, i);
        } else if (c_token_is(token, ") ] }") && open.count > 0) {
            token->partner = open.items[--open.count];
            tokens->items[token->partner].partner = i;
        }
    }
}

static bool is_line_marker(const char *directive)
{
    return scan_literal(&directive, "#") && scan_literal(&directive, "line");
}

struct c_tokens c_tokens_read(struct arena *arena, const char *text,
                              bool (*keeps)(const char *line))
{
    struct c_tokens tokens = {0};
    struct c_token next = {.starts_line = true};
    while (*text) {
        const size_t comment = comment_length(text);
        const size_t word = word_length(text);
        const bool is_directive = *text == '#' && next.starts_line;
        const bool is_blank = isspace((unsigned char)*text) || starts_with(text, "\\\n");
        const size_t length = comment        ? comment
                              : is_directive ? directive_length(text)
                              : word         ? word
                                             : mark_length(text);
        next.text = is_blank ? "" : arena_string(arena, text, length);
        next.kind = comment || is_directive ? C_LINE : word ? C_WORD : C_MARK;
        next.starts_line |= *text == '\n';
        text += length;
        if (is_blank || (comment && !(next.starts_line && keeps(next.text))) ||
            (is_directive && is_line_marker(next.text))) {
            next.follows_blank = true;
        } else {
            APPEND(arena, tokens, next);
            next = (struct c_token){0};
        }
    }
    pair_brackets(arena, &tokens);
    return tokens;
}

// Tokens that an edit has brought together must not become one.
static bool would_join(const struct c_token *left, const struct c_token *right)
{
    if (left->kind != right->kind)
        return false;
    const char pair[] = {left->text[strlen(left->text) - 1], *right->text, '\0'};
    return left->kind == C_WORD || mark_length(pair) > 1 || comment_length(pair) > 0;
}

const char *c_tokens_write(struct arena *arena, struct c_tokens tokens)
{
    enum { INDENT = 4 };
    struct text text = text_new(arena);
    int depth = 0;
    for (size_t i = 0; i < tokens.count; i++) {
        const struct c_token *token = &tokens.items[i];
        depth -= depth > 0 && c_token_is(token, "}");
        if (i > 0 && (token->starts_line || token->kind == C_LINE || token[-1].kind == C_LINE))
            text_add(&text, "\n%*s", token->kind == C_LINE ? 0 : INDENT * depth, "");
        else if (i > 0 && (token->follows_blank || would_join(&token[-1], token)))
            text_add(&text, " ");
        text_add(&text, "%s", token->text);
        depth += c_token_is(token, "{");
    }
    text_add(&text, "\n");
    return text.data;
}
