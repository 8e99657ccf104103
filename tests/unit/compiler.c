#include "tests/unit/compiler.h"

#include "runner/process.h"
#include "support/clock.h"

// Translators are named after the LLVM that they go with. They lack LLVM's vector reductions.
static const char script[] =
    "set -e; translator=llvm-spirv-$(\"$1\" -dumpversion | cut -d. -f1)\n"
    "command -v \"$translator\" || translator=llvm-spirv\n"
    "\"$1\" $3 -fno-vectorize -fno-slp-vectorize -emit-llvm -c \"$2\" -o \"$5.bc\"\n"
    "\"$translator\" $4 \"$5.bc\" -o \"$5\"";

void compile_kernel(const char *name, const char *clang_options, const char *translator_options,
                    const char *path)
{
    const char *source = arena_format(&scratch, KERNELS_FOLDER "/%s.cl", name);
    const char *words[] = {
        "sh", "-c", script, "sh", CLANG_PROGRAM, source, clang_options, translator_options, path};
    const struct strings command = {.items = words, .count = COUNT_OF(words)};
    struct error error = {0};
    bool has_succeeded = false;
    const char *ending =
        process_run_quietly(&scratch, &command, clock_now() + 300, &has_succeeded, &error);
    REQUIRE(has_succeeded, "%s with %s: %s", name, clang_options, ending ? ending : error.message);
}
