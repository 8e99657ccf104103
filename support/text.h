// Growing strings and byte runs.
#pragma once

#include "support/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

// Always ends in a NUL that `length` does not count, but may hold any bytes.
struct text {
    struct arena *arena;
    char *data;
    size_t length, capacity;
};

struct text text_new(struct arena *arena);
void text_append(struct text *text, const void *data, size_t size);
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_va(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void text_add_hex(struct text *text, struct bytes bytes);
// Adds every line of `lines` behind `prefix`, made printable.
void text_add_lines(struct text *text, const char *prefix, const char *lines);
// Adds a string in double quotes, in the form that scan_quoted() reads.
void text_add_quoted(struct text *text, const char *string);
void text_drop_front(struct text *text, size_t length);

// One line of valid UTF-8, with control codes and stray bytes spelled \xNN.
const char *printable(struct arena *arena, const char *string);
// The lines of a string, without their LF or CRLF.
struct strings split_lines(struct arena *arena, const char *string);
void strings_add_all(struct arena *arena, struct strings *to, const struct strings *from);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
// Whether a list with spaces between its words has this one.
bool has_word(const char *list, const char *word);
bool same_string(const char *a, const char *b);

uint64_t load_little_endian(const uint8_t *bytes, size_t size);
void store_little_endian(uint8_t *bytes, size_t size, uint64_t value);
