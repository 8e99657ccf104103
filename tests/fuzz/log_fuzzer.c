// What a driver or a tool prints when it fails, and what a driver tells of its kernels.
#include "tests/fuzz/harness.h"

#include "cli/input/source/stand_ins.h"
#include "oracle/explain.h"
#include "oracle/logs/function_name.h"
#include "runner/endings.h"

enum { EXCERPT_LINES = 12 };

static void read_as_log(struct arena *arena, const char *log, enum outcome outcome)
{
    struct execution execution = execution_new();
    execution.backend = BACKEND_COMPILE;
    execution.phase = PHASE_BUILD;
    execution.call = "tool";
    execution.output = log;
    execution.chatter = "built with assertions";
    execution_fail(&execution, outcome, outcome == OUTCOME_CRASH ? "SIGSEGV" : "exit status 1");
    heed_sanitizer(arena, &execution);
    const struct signature signature = failure_signature(arena, &execution);
    harness_require_printable(arena, signature_text(arena, &signature));
    explain_logs(arena, &execution, EXCERPT_LINES);
}

static void read_as_kernels(struct arena *arena, const char *text)
{
    const struct kernel_signatures kernels = signatures_parse(arena, text);
    // In place of the sizes that a driver is asked for.
    for (size_t k = 0; k < kernels.count; k++) {
        for (size_t p = 0; p < kernels.items[k].parameters.count; p++) {
            struct parameter *parameter = &kernels.items[k].parameters.items[p];
            parameter->size = is_built_in_type(parameter->type) ? 0 : 1 + strlen(parameter->type);
        }
    }
    struct module module;
    struct error error;
    stand_in_module(arena, kernels, 1, &module, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const char *text = arena_string(&arena, (const char *)data, size);
    read_as_log(&arena, text, size % 2 ? OUTCOME_CRASH : OUTCOME_BUILD_FAILURE);
    function_name(&arena, arena_string(&arena, text, strcspn(text, "\n")));
    if (starts_with(text, "kernel "))
        read_as_kernels(&arena, text);
    arena_free(&arena);
    return 0;
}
