// Baselines, and lists of flaky or skipped tests.
#include "tests/fuzz/harness.h"

#include "corpus/baseline/expectations.h"

static void read_as_baseline(struct arena *arena, const char *path)
{
    struct error error;
    struct baseline baseline = {0};
    if (!baseline_read(arena, path, &baseline, &error))
        harness_require_located(&error, path);
    for (size_t i = 0; i < baseline.lines.count; i++) {
        const struct baseline_line *line = &baseline.lines.items[i];
        if (line->name && baseline_line(&baseline, line->name) != line)
            harness_fail("a line is found by its name", line->text);
    }
}

static void read_as_patterns(struct arena *arena, const char *path)
{
    struct error error;
    struct name_patterns patterns = {0};
    if (name_patterns_read(arena, path, &patterns, &error))
        name_patterns_match(&patterns, test_id(arena, "struct", "pocl", ROUTE_IL));
    else
        harness_require_located(&error, path);
    name_patterns_free(&patterns);
}

// glibc's regcomp() takes exponential time for nested repeats, and is not what is being tested.
static bool is_cheap_to_compile(struct bytes text)
{
    size_t repeats = 0;
    for (size_t i = 0; i < text.size; i++)
        repeats += text.data[i] && strchr("{+*\\", text.data[i]);
    return repeats <= 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const char *path = harness_file(&arena, (struct bytes){data, size});
    read_as_baseline(&arena, path);
    if (is_cheap_to_compile((struct bytes){data, size}))
        read_as_patterns(&arena, path);
    arena_free(&arena);
    return 0;
}
