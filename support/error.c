#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *error, size_t line, const char *format, ...)
{
    // A copy, so that a message can quote the one it replaces.
    struct error next = {.line = line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}

void error_locate(struct error *error, const char *file)
{
    if (error->line)
        error_set(error, 0, "%s:%zu: %s", file, error->line, error->message);
    else
        error_set(error, 0, "%s: %s", file, error->message);
}
