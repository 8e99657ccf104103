// Tells a test which processes are its own, and how far they have come.
#include "tests/driver/driver.h"

#include <stdio.h>
#include <unistd.h>

void journal(const char *format, ...)
{
    // Buffered until it is closed, so lines of several processes do not mix.
    FILE *file = fopen(setting("TEST_DRIVER_JOURNAL", "/dev/null"), "ae");
    if (!file)
        return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(file, "%ld ", (long)getpid());
    vfprintf(file, format, arguments);
    fputc('\n', file);
    va_end(arguments);
    fclose(file);
}
