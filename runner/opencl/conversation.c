#include "runner/opencl/conversation.h"

#include "case/legality/device_limits.h"
#include "case/legality/language.h"
#include "case/original_source.h"
#include "case/printf_call.h"
#include "case/refusals.h"
#include "case/svm.h"
#include "runner/process.h"
#include "runner/source/lower.h"

enum { INVALID_BUILD_OPTIONS = -43, INVALID_COMPILER_OPTIONS = -66 };

static void encode_argument(struct text *job, const struct argument *argument,
                            const struct type *type)
{
    message_add_number(job, argument->is_kept);
    if (argument->kind == ARGUMENT_LOCAL) {
        message_add_number(job, JOB_LOCAL);
        message_add_number(job, argument_size(argument, type));
        return;
    }
    const struct bytes bytes = argument_bytes(job->arena, argument, type);
    const size_t guard_size = argument->kind == ARGUMENT_BUFFER ? GUARD_BYTES : 0;
    uint8_t guard[GUARD_BYTES];
    memset(guard, POISON_GUARD, sizeof guard);
    message_add_number(job, argument->is_svm                    ? JOB_SVM
                            : argument->kind == ARGUMENT_BUFFER ? JOB_BUFFER
                                                                : JOB_VALUE);
    message_add_number(job, bytes.size + guard_size);
    text_append(job, bytes.data, bytes.size);
    text_append(job, guard, guard_size);
}

static void encode_pointers(struct text *job, const struct svm_pointers *pointers, size_t buffer)
{
    size_t count = 0;
    for (size_t p = 0; p < pointers->count; p++)
        count += pointers->items[p].leaf->target == buffer;
    message_add_number(job, count);
    for (size_t p = 0; p < pointers->count; p++) {
        if (pointers->items[p].leaf->target != buffer)
            continue;
        message_add_number(job, pointers->items[p].argument);
        message_add_number(job, pointers->items[p].offset);
    }
}

static void encode_refusal(struct text *job, const struct refusal *refusal)
{
    message_add_number(job, refusal->target);
    message_add_number(job, refusal->size);
    message_add_number(job, refusal->mistake == MISTAKE_SPEC_NULL);
    message_add_number(job, (uint64_t)(int64_t)mistake_rules[refusal->mistake].code);
}

static void encode_run(struct text *job, const struct test_case *test, enum route route,
                       size_t index)
{
    const struct step *run = &test->launch.steps.items[index];
    const struct step *earlier = launch_earlier_use(&test->launch, index);
    message_add_number(job, JOB_RUN);
    message_add_string(job, route == ROUTE_IL ? run->kernel
                                              : source_kernel_name(job->arena, test, run->kernel));
    message_add_number(job, earlier ? (size_t)(earlier - test->launch.steps.items) : index);
    message_add_number(job, launch_later_use(&test->launch, index) != NULL);
    message_add_number(job, run->dimensions);
    for (size_t d = 0; d < run->dimensions; d++) {
        message_add_number(job, run->global[d]);
        message_add_number(job, run->local[d]);
        message_add_number(job, run->offset[d]);
    }
    message_add_number(job, run->arguments.count);
    const struct svm_pointers pointers = svm_pointers(job->arena, test, run);
    for (size_t a = 0; a < run->arguments.count; a++) {
        encode_argument(job, &run->arguments.items[a], case_argument_type(test, run, a));
        if (run->arguments.items[a].is_svm)
            encode_pointers(job, &pointers, a);
    }
    message_add_number(job, run->refusals.count);
    for (size_t r = 0; r < run->refusals.count; r++)
        encode_refusal(job, &run->refusals.items[r]);
}

static void encode_kernels(struct text *job, const struct test_case *test, enum route route,
                           const struct step *build)
{
    struct strings names = {0};
    const bool has_kernels = build->compiles_kernels && !case_only_compiles(test);
    for (size_t i = 0; has_kernels && i < test->module.code.count; i++)
        if (test->module.code.items[i].op == SpvOpEntryPoint)
            APPEND(job->arena, names, instruction_string(&test->module.code.items[i], 2));
    message_add_number(job, names.count);
    for (size_t n = 0; n < names.count; n++)
        message_add_string(job, route == ROUTE_IL
                                    ? names.items[n]
                                    : source_kernel_name(job->arena, test, names.items[n]));
}

static bool encode_step(struct text *job, const struct test_case *test, enum route route,
                        size_t index, struct error *error)
{
    const struct step *step = &test->launch.steps.items[index];
    if (step->kind == STEP_RUN) {
        encode_run(job, test, route, index);
    } else if (step->kind != STEP_BUILD && route == ROUTE_SOURCE) {
        message_add_number(job, JOB_NOTHING);
    } else if (step->kind == STEP_REFUSED_SET) {
        message_add_number(job, JOB_REFUSED_SET);
        encode_refusal(job, &step->refusals.items[0]);
    } else if (step->kind == STEP_SET) {
        message_add_number(job, JOB_SET);
        message_add_number(job, step->spec_id);
        message_add_bytes(job, step->spec_value);
    } else if (route == ROUTE_SOURCE) {
        const char *source = lower_to_source(job->arena, test, index, error);
        if (!source)
            return FAIL(error, "it has no form in OpenCL C 1.2: %s", error->message);
        message_add_number(job, JOB_BUILD_SOURCE);
        message_add_string(job, source);
        message_add_number(job, case_needs_opencl_c_2(test));
        message_add_number(job, test->source && test->source->asks_signatures);
    } else {
        message_add_number(job, JOB_BUILD);
    }
    if (step->kind == STEP_BUILD) {
        message_add_number(job, case_only_compiles(test) ? JOB_COMPILE_ALONE
                                : step->links            ? JOB_COMPILE_AND_LINK
                                                         : JOB_AT_ONCE);
        message_add_string(job, source_build_options(job->arena,
                                                     route == ROUTE_SOURCE ? test->source : NULL,
                                                     step->options));
        encode_kernels(job, test, route, step);
    }
    return true;
}

// Without a compiler there is no module to ask.
static bool may_print(const struct test_case *test)
{
    return module_prints(&test->module) ||
           (test->source && test->source->no_module && strstr(test->source->text, "printf"));
}

bool job_encode(struct arena *arena, const struct test_case *test, enum route route,
                bool builds_only, struct request *request, struct error *error)
{
    struct text message = message_new(arena, MESSAGE_JOB);
    const struct words words =
        route == ROUTE_IL ? module_encode(arena, &test->module) : (struct words){0};
    message_add_bytes(&message,
                      (struct bytes){(const uint8_t *)words.items, words.count * sizeof(uint32_t)});
    message_add_number(&message, may_print(test));
    message_add_number(&message, test->launch.steps.count);
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *step = &test->launch.steps.items[s];
        message_add_number(&message, step->program);
        if (builds_only && step->kind == STEP_RUN)
            message_add_number(&message, JOB_NOTHING);
        else if (!encode_step(&message, test, route, s, error))
            return false;
    }
    *request = (struct request){message_finish(&message), builds_only};
    return true;
}

struct request request_in_fork(struct arena *arena, struct request request)
{
    struct message job;
    message_open(request.message, &job);
    struct text message = message_new(arena, MESSAGE_FORKED_JOB);
    text_append(&message, job.rest.data, job.rest.size);
    return (struct request){message_finish(&message), request.builds_only};
}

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
    const char *why_inexact = message_number(reply) ? "there is too much of it to keep" : NULL;
    APPEND(arena, execution->printed,
           (struct printed_text){execution->step, message_string(arena, reply), why_inexact});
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
