#include "oracle/execution.h"

static const char *const names[OUTCOME_COUNT] = {
    [OUTCOME_PASS] = "pass",
    [OUTCOME_MISMATCH] = "mismatch",
    [OUTCOME_CRASH] = "crash",
    [OUTCOME_HANG] = "hang",
    [OUTCOME_BUILD_FAILURE] = "build-failure",
    [OUTCOME_API_ERROR] = "api-error",
    [OUTCOME_FLAKY] = "flaky",
    [OUTCOME_SKIP] = "skip",
};

const char *route_name(enum route route)
{
    return route == ROUTE_IL ? "il" : "source";
}

const char *outcome_name(enum outcome outcome)
{
    return names[outcome];
}

bool outcome_parse(const char *name, enum outcome *outcome)
{
    for (size_t i = 0; i < OUTCOME_COUNT; i++) {
        if (same_string(name, names[i])) {
            *outcome = (enum outcome)i;
            return true;
        }
    }
    return false;
}

bool outcome_is_failure(enum outcome outcome)
{
    return outcome != OUTCOME_PASS && outcome != OUTCOME_SKIP;
}

bool phase_builds(enum phase phase)
{
    return phase == PHASE_LOAD || phase == PHASE_BUILD;
}

static const struct {
    const char *name, *notice;
} backends[BACKEND_COUNT] = {
    [BACKEND_DEVICE] = {"device", NULL},
    [BACKEND_NO_RESULTS] = {"no-results", "nothing ran on hardware: the device computes nothing"},
    [BACKEND_COMPILE] = {"compile", "nothing ran on hardware: the module was only compiled"},
    [BACKEND_TRANSFORM] = {"transform",
                           "nothing ran on hardware: the reference judged the tool's output"},
};

const char *backend_name(enum backend backend)
{
    return backends[backend].name;
}

bool backend_parse(const char *name, enum backend *backend)
{
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        if (same_string(name, backends[i].name)) {
            *backend = (enum backend)i;
            return true;
        }
    }
    return false;
}

bool backend_is_command(enum backend backend)
{
    return backend == BACKEND_COMPILE || backend == BACKEND_TRANSFORM;
}

const char *backend_notice(enum backend backend)
{
    return backends[backend].notice;
}

struct execution execution_new(void)
{
    return (struct execution){
        .outcome = OUTCOME_PASS, .reason = "", .call = "", .build_log = "", .output = ""};
}

struct execution execution_skipped(const char *reason)
{
    struct execution execution = execution_new();
    execution.outcome = OUTCOME_SKIP;
    execution.reason = reason;
    return execution;
}

struct execution execution_cut_short(void)
{
    struct execution execution = execution_skipped("stopped before the end");
    execution.was_cut_short = true;
    return execution;
}

struct execution execution_unavailable(const char *reason)
{
    struct execution execution = execution_skipped(reason);
    execution.was_unavailable = true;
    return execution;
}

void execution_fail(struct execution *execution, enum outcome outcome, const char *reason)
{
    if (execution->outcome == OUTCOME_PASS) {
        execution->outcome = outcome;
        execution->reason = reason;
    }
}

bool execution_has_values(const struct execution *execution)
{
    return execution->outcome == OUTCOME_PASS && !execution->builds_only &&
           (execution->backend == BACKEND_DEVICE || execution->backend == BACKEND_TRANSFORM);
}

const struct readback *execution_buffer(const struct execution *execution, size_t step,
                                        size_t argument)
{
    for (size_t i = 0; i < execution->buffers.count; i++) {
        const struct readback *buffer = &execution->buffers.items[i];
        if (buffer->step == step && buffer->argument == argument)
            return buffer;
    }
    return NULL;
}
