// The patterns in a corpus's files.
#include "tests/fuzz/harness.h"

#include "case/tags/pattern.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const struct pattern pattern =
        pattern_parse(&arena, arena_format(&arena, "%.*s", (int)size, (const char *)data));
    const char *text = pattern_write(&arena, &pattern);
    const struct pattern read = pattern_parse(&arena, text);
    if (!pattern_covers(&pattern, &read) || !pattern_covers(&read, &pattern))
        harness_fail("a pattern survives writing and reading", text);
    arena_free(&arena);
    return 0;
}
