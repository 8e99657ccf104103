// Source text as the preprocessor sees it: lines without comments, joined where they continue.
#pragma once

#include "support/text.h"

#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

struct source_line {
    const char *start;     // in the text
    size_t length;         // with its line end
    size_t next_number;    // of the line after it, from 1
    const char *directive; // such as "ifdef", or "" for a line of code
    const char *rest;      // what follows the directive's name, or the code
};

struct source_lines {
    struct source_line *items;
    size_t count, capacity;
};

struct source_lines source_lines_of(struct arena *arena, const char *text);
// A `#line` directive, with its line end.
void add_line_directive(struct text *text, size_t number, const char *path);
