// Puts a case into the protocol's terms.
#include "runner/opencl/conversation.h"

#include "case/legality/device_limits.h"
#include "case/legality/language.h"
#include "case/original_source.h"
#include "case/printf_call.h"
#include "case/refusals.h"
#include "case/svm.h"
#include "runner/source/lower.h"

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
