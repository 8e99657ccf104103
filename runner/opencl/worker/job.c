// Carries out one launch. Every call is announced first, so that the supervisor knows where a
// crash or a hang happened. Each message wakes it, so calls of one function are made in a row and
// announced once.
#include "runner/opencl/worker/job.h"

static void send_call(const struct job *job, uint64_t refusal, const char *function)
{
    note_memory_shortage();
    struct text message = message_new(job->arena, MESSAGE_CALL);
    message_add_number(&message, job->step);
    message_add_number(&message, refusal);
    message_add_string(&message, function);
    send_message(&message);
}

void announce(struct job *job, const char *function)
{
    if (!same_string(function, job->announced))
        send_call(job, 0, function);
    job->announced = function;
}

bool check_code(const struct job *job, cl_int status, cl_int right, const char *log)
{
    if (status == right)
        return true;
    note_memory_shortage();
    struct text message = message_new(job->arena, MESSAGE_ERROR);
    message_add_number(&message, (uint64_t)(int64_t)status);
    message_add_string(&message, log);
    send_message(&message);
    return false;
}

bool check(const struct job *job, cl_int status)
{
    return check_code(job, status, CL_SUCCESS, "");
}

void *aligned_copy(struct arena *arena, struct bytes bytes)
{
    const size_t alignment = 128;
    uint8_t *copy = NEW(arena, uint8_t, bytes.size + alignment);
    return memcpy(copy + (alignment - (uintptr_t)copy % alignment) % alignment, bytes.data,
                  bytes.size);
}

struct refused_call read_refusal(struct job *job, const char *function)
{
    struct refused_call call;
    call.target = (cl_uint)message_number(job->fields);
    call.size = message_number(job->fields);
    const size_t room = call.size + REFUSAL_SPARE_BYTES;
    uint8_t *value = memset(NEW(job->arena, uint8_t, room), POISON_STALE, room);
    call.value =
        message_number(job->fields) ? NULL : aligned_copy(job->arena, (struct bytes){value, room});
    call.code = (cl_int)(int64_t)message_number(job->fields);
    send_call(job, ++job->refusals, function);
    job->announced = "";
    return call;
}

static bool take_step(struct job *job)
{
    job->program = &job->programs[message_number(job->fields) % MAX_PROGRAMS];
    if (!create_program(job))
        return false;
    switch (message_number(job->fields)) {
    case JOB_SET:
        return set_constant(job);
    case JOB_REFUSED_SET:
        return set_constant_wrongly(job);
    case JOB_BUILD:
        return build(job);
    case JOB_BUILD_SOURCE:
        return build_source(job);
    case JOB_RUN:
        return run(job);
    default:
        return true;
    }
}

void run_job(struct arena *arena, const struct session *session, struct message *fields)
{
    struct job job = {.arena = arena, .session = session, .fields = fields, .announced = ""};
    job.module = message_bytes(fields);
    job.prints = message_number(fields) != 0;
    job.program = &job.programs[0];
    bool is_well = create_program(&job);
    const uint64_t count = message_number(fields);
    job.kernels = NEW(arena, struct kernel_object, count);
    for (uint64_t step = 0; step < count && is_well; step++) {
        job.step = step;
        job.announced = "";
        job.refusals = 0;
        is_well = take_step(&job);
    }
    // Kernels are left only after a failure.
    for (uint64_t step = 0; step < count; step++)
        release_kernel(&job, &job.kernels[step]);
    for (size_t p = 0; p < MAX_PROGRAMS; p++)
        release_program(&job, &job.programs[p]);
}
