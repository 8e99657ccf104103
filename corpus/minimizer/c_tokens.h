// Source text in the pieces that a reducer moves: tokens, with their brackets paired.
#pragma once

#include "support/text.h"

enum c_token_kind {
    C_WORD, // a name, a number or a string
    C_MARK,
    C_LINE, // a directive, or a comment that is kept
};

struct c_token {
    enum c_token_kind kind;
    const char *text;
    bool starts_line, follows_blank;
    size_t partner; // of a bracket that is paired: the other's index; otherwise its own
};

struct c_tokens {
    struct c_token *items;
    size_t count, capacity;
};

// Drops #line, and every comment but a whole line for which `keeps` is true.
struct c_tokens c_tokens_read(struct arena *arena, const char *text,
                              bool (*keeps)(const char *line));
// With the lines that they had, indented by their braces.
const char *c_tokens_write(struct arena *arena, struct c_tokens tokens);
// Whether the token is one of these, which have spaces between them.
bool c_token_is(const struct c_token *token, const char *texts);
