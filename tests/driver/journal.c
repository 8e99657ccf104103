// Tells a test which processes are its own, and how far they have come.
#include "tests/driver/driver.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

// A counter is the length of a file, since appending is atomic.
uint64_t journal_count(const char *counter)
{
    const char *path = setting("TEST_DRIVER_JOURNAL", NULL);
    if (!path) {
        fputs("TEST_DRIVER_FAULTS has a condition that needs TEST_DRIVER_JOURNAL\n", stderr);
        _exit(2);
    }
    struct arena arena = {0};
    const char *folder = arena_format(&arena, "%s.counts", path);
    mkdir(folder, 0777);
    const int file = open(arena_format(&arena, "%s/%s", folder, counter),
                          O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0 || write(file, ".", 1) != 1)
        abort();
    const off_t length = lseek(file, 0, SEEK_CUR);
    close(file);
    arena_free(&arena);
    return (uint64_t)length - 1;
}
