// A function that can fail returns false or NULL, and explains itself in a `struct error`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct error {
    size_t line; // of the input that caused it, or 0
    char message[1024];
};

void error_set(struct error *error, size_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Puts "FILE:LINE: " before the message.
void error_locate(struct error *error, const char *file);

// For `return FAIL(...)`. Macros, so that the analyser sees the result.
#define FAIL_AT(error, line, ...) (error_set(error, line, __VA_ARGS__), false)
#define FAIL(error, ...) FAIL_AT(error, 0, __VA_ARGS__)
