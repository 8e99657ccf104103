#include "runner/endings.h"

#include "oracle/logs/crash_report.h"
#include "oracle/logs/sanitizer_report.h"

// OpenCL API: any call may fail so.
static bool is_allocation_failure(const char *reason)
{
    return starts_with(reason, "CL_OUT_OF_HOST_MEMORY") ||
           starts_with(reason, "CL_MEM_OBJECT_ALLOCATION_FAILURE");
}

void settle_blame(struct arena *arena, struct execution *execution)
{
    if (execution->outcome == OUTCOME_PASS || execution->was_cut_short)
        return;
    if (strstr(execution->output, SHORTAGE_MARKER) || is_allocation_failure(execution->reason))
        execution->reason = arena_format(arena, "memory ran short: %s%s%s", execution->reason,
                                         *execution->call ? " in " : "", execution->call);
    else if (!*execution->call)
        execution->reason =
            arena_format(arena, "the worker was lost before the case began: %s", execution->reason);
    else if (execution->outcome == OUTCOME_CRASH &&
             has_word("SIGKILL SIGTERM SIGXCPU SIGXFSZ", execution->reason))
        execution->reason = arena_format(
            arena, "the %s was ended from outside, by %s",
            backend_is_command(execution->backend) ? "command" : "worker", execution->reason);
    else
        return;
    execution->outcome = OUTCOME_SKIP;
    execution->was_unavailable = true;
}

bool heed_sanitizer(struct arena *arena, struct execution *execution)
{
    struct sanitizer_report report;
    if (execution->was_cut_short || !sanitizer_report_find(arena, execution->output, &report))
        return false;
    if (execution->outcome == OUTCOME_PASS) {
        execution->outcome = OUTCOME_CRASH;
        execution->call = "some call";
        execution->phase = PHASE_NONE;
    }
    if (execution->outcome == OUTCOME_CRASH)
        execution->reason = "sanitizer report";
    return true;
}
