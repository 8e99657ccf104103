// Makes an execution of the worker's replies.
#include "runner/opencl/conversation.h"

#include "case/legality/device_limits.h"
#include "case/refusals.h"
#include "runner/process.h"

enum { INVALID_BUILD_OPTIONS = -43, INVALID_COMPILER_OPTIONS = -66 };

// The codes of CL/cl.h, which has no function that names them.
static const char *error_name(struct arena *arena, int64_t code)
{
    static const char *const names[] = {
        [0] = "SUCCESS",
        [2] = "DEVICE_NOT_AVAILABLE",
        [3] = "COMPILER_NOT_AVAILABLE",
        [4] = "MEM_OBJECT_ALLOCATION_FAILURE",
        [5] = "OUT_OF_RESOURCES",
        [6] = "OUT_OF_HOST_MEMORY",
        [11] = "BUILD_PROGRAM_FAILURE",
        [14] = "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
        [15] = "COMPILE_PROGRAM_FAILURE",
        [16] = "LINKER_NOT_AVAILABLE",
        [17] = "LINK_PROGRAM_FAILURE",
        [30] = "INVALID_VALUE",
        [33] = "INVALID_DEVICE",
        [34] = "INVALID_CONTEXT",
        [36] = "INVALID_COMMAND_QUEUE",
        [38] = "INVALID_MEM_OBJECT",
        [42] = "INVALID_BINARY",
        [43] = "INVALID_BUILD_OPTIONS",
        [44] = "INVALID_PROGRAM",
        [45] = "INVALID_PROGRAM_EXECUTABLE",
        [46] = "INVALID_KERNEL_NAME",
        [47] = "INVALID_KERNEL_DEFINITION",
        [48] = "INVALID_KERNEL",
        [49] = "INVALID_ARG_INDEX",
        [50] = "INVALID_ARG_VALUE",
        [51] = "INVALID_ARG_SIZE",
        [52] = "INVALID_KERNEL_ARGS",
        [54] = "INVALID_WORK_GROUP_SIZE",
        [55] = "INVALID_WORK_ITEM_SIZE",
        [59] = "INVALID_OPERATION",
        [61] = "INVALID_BUFFER_SIZE",
        [66] = "INVALID_COMPILER_OPTIONS",
        [67] = "INVALID_LINKER_OPTIONS",
        [71] = "INVALID_SPEC_ID",
        [72] = "MAX_SIZE_RESTRICTION_EXCEEDED",
    };
    if (code <= 0 && code > -(int64_t)COUNT_OF(names) && names[-code])
        return arena_format(arena, "CL_%s", names[-code]);
    return arena_format(arena, "error %lld", (long long)code);
}

static enum phase phase_of(const char *call)
{
    if (starts_with(call, "clCreateProgramWith"))
        return PHASE_LOAD;
    if (same_string(call, "clSetProgramSpecializationConstant"))
        return PHASE_SPECIALISE;
    if (has_word("clBuildProgram clCompileProgram clLinkProgram clGetProgramInfo", call))
        return PHASE_BUILD;
    if (starts_with(call, "clRelease") || same_string(call, "clSVMFree"))
        return PHASE_NONE;
    return same_string(call, "clEnqueueReadBuffer") ? PHASE_READ : PHASE_LAUNCH;
}

static void take_error(struct arena *arena, const struct test_case *test,
                       struct execution *execution, struct message *reply)
{
    const int64_t code = (int64_t)message_number(reply);
    const bool is_build = phase_builds(execution->phase);
    execution->build_log = message_string(arena, reply);
    const struct step *step = &test->launch.steps.items[execution->step];
    if (execution->refusal) {
        const struct mistake_rule *rule =
            &mistake_rules[step->refusals.items[execution->refusal - 1].mistake];
        execution_fail(execution, OUTCOME_API_ERROR,
                       arena_format(arena, "%s instead of %s for %s", error_name(arena, code),
                                    rule->code_name, rule->description));
    }
    if (code == (step->links || case_only_compiles(test) ? INVALID_COMPILER_OPTIONS
                                                         : INVALID_BUILD_OPTIONS) &&
        step->kind == STEP_BUILD && (*step->options || test->source))
        execution_fail(execution, OUTCOME_SKIP, "the driver does not take these build options");
    execution_fail(execution, is_build ? OUTCOME_BUILD_FAILURE : OUTCOME_API_ERROR,
                   error_name(arena, code));
}

static bool take_buffer(struct arena *arena, const struct test_case *test,
                        struct execution *execution, struct message *reply)
{
    struct readback buffer = {0};
    buffer.step = message_number(reply);
    buffer.argument = message_number(reply);
    buffer.bytes = message_bytes(reply);
    const struct step *run = &test->launch.steps.items[execution->step];
    if (buffer.step != execution->step || buffer.argument >= run->arguments.count)
        return false;
    const struct argument *argument = &run->arguments.items[buffer.argument];
    const size_t size = argument_size(argument, case_argument_type(test, run, buffer.argument));
    if (argument->kind != ARGUMENT_BUFFER || buffer.bytes.size != size + GUARD_BYTES)
        return false;
    buffer.bytes.data = arena_copy(arena, buffer.bytes.data, buffer.bytes.size);
    APPEND(arena, execution->buffers, buffer);
    return true;
}

static void take_text(struct arena *arena, struct execution *execution, struct message *reply)
{
    const char *why_may_differ = message_number(reply) ? "there is too much of it to keep" : NULL;
    APPEND(arena, execution->printed,
           (struct printed_text){execution->step, message_string(arena, reply), why_may_differ});
}

static void take_ending(struct arena *arena, struct execution *execution, struct message *reply)
{
    const uint8_t signal_number = (uint8_t)message_number(reply);
    const uint8_t status = (uint8_t)message_number(reply);
    execution_fail(execution, OUTCOME_CRASH, process_ending(arena, signal_number, status));
}

static bool has_all_buffers(const struct test_case *test, const struct execution *execution)
{
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *step = &test->launch.steps.items[s];
        for (size_t a = 0; a < step->arguments.count; a++)
            if (step->arguments.items[a].kind == ARGUMENT_BUFFER &&
                !execution_buffer(execution, s, a))
                return false;
    }
    return true;
}

bool execution_take_reply(struct arena *arena, const struct test_case *test,
                          struct execution *execution, struct message *reply)
{
    if (reply->is_broken || execution->outcome != OUTCOME_PASS)
        return !reply->is_broken;
    uint64_t step = 0;
    uint64_t refusal = 0;
    switch (reply->kind) {
    case MESSAGE_CALL:
        step = message_number(reply);
        refusal = message_number(reply);
        if (step >= test->launch.steps.count ||
            refusal > test->launch.steps.items[step].refusals.count)
            return false;
        execution->refusal = refusal;
        execution->step = step;
        execution->call = printable(arena, message_string(arena, reply));
        execution->phase = phase_of(execution->call);
        return !reply->is_broken;
    case MESSAGE_BUFFER:
        return take_buffer(arena, test, execution, reply);
    case MESSAGE_PRINTED:
        take_text(arena, execution, reply);
        return !reply->is_broken;
    case MESSAGE_ERROR:
        take_error(arena, test, execution, reply);
        return !reply->is_broken;
    case MESSAGE_REFUSAL:
        execution_fail(execution, OUTCOME_SKIP, message_string(arena, reply));
        return !reply->is_broken;
    case MESSAGE_SIGNATURES:
        execution->signatures = message_string(arena, reply);
        return !reply->is_broken;
    case MESSAGE_EDGES:
        execution->edges = message_bytes(reply);
        execution->edges.data = arena_copy(arena, execution->edges.data, execution->edges.size);
        return !reply->is_broken;
    case MESSAGE_FORK_ENDED:
        take_ending(arena, execution, reply);
        return !reply->is_broken;
    case MESSAGE_DONE:
        return execution->builds_only || has_all_buffers(test, execution);
    default:
        return false;
    }
}
