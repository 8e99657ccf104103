// Targets files.
#include "tests/fuzz/harness.h"

#include "runner/target_config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error;
    struct target_configs configs = {0};
    const char *path = harness_file(&arena, (struct bytes){data, size});
    if (!target_configs_read(&arena, path, &configs, &error))
        harness_require_located(&error, path);
    arena_free(&arena);
    return 0;
}
