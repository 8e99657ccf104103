#include "tests/fuzz/harness.h"

#include "cli/input/input.h"

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void harness_fail(const char *promise, const char *detail)
{
    // Standard error is closed, because spirvet's warnings would flood it.
    struct arena arena = {0};
    __sanitizer_report_error_summary(arena_format(&arena, "not so: %s: %s", promise, detail));
    abort();
}

const char *harness_file(struct arena *arena, struct bytes contents)
{
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 ||
        pwrite(file, contents.data, contents.size, 0) != (ssize_t)contents.size)
        harness_fail("the input can be put in a file", "");
    return arena_format(arena, "/proc/self/fd/%d", file);
}

void harness_require_located(const struct error *error, const char *path)
{
    if (!starts_with(error->message, path))
        harness_fail("a message names its file", error->message);
}

void harness_require_printable(struct arena *arena, const char *line)
{
    if (!same_string(line, printable(arena, line)))
        harness_fail("a line for the terminal is printable", printable(arena, line));
}

static void require_round_trip(struct arena *arena, const struct test_case *test)
{
    struct error error;
    const char *text = case_write(arena, test);
    const char *path = harness_file(arena, (struct bytes){(const uint8_t *)text, strlen(text)});
    const struct test_case *read = case_load(arena, path, &error);
    if (!read)
        harness_fail("a saved case can be read", error.message);
    if (case_hash(read) != case_hash(test))
        harness_fail("a saved case reads back the same", text);
}

void harness_replay(struct bytes contents)
{
    struct arena arena = {0};
    struct error error;
    struct input input;
    const char *path = harness_file(&arena, contents);
    // Not input_load(), which would run clang on what looks like source.
    struct case_source source;
    const enum input_status status =
        case_source_load(&arena, path, &source, &error)
            ? input_complete(&arena, path, &source, &(struct launch_overrides){0}, &input, &error)
            : INPUT_BAD;
    if (status == INPUT_READY) {
        reference_annotate(&arena, &input.reference, input.test);
        require_round_trip(&arena, input.test);
    } else {
        harness_require_located(&error, path);
    }
    arena_free(&arena);
}
