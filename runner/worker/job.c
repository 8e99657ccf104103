// Carries out one launch. Every call is announced first, so that the supervisor knows where a
// crash or a hang happened. Each message wakes it, so calls of one function are made in a row and
// announced once.
#include "runner/worker/worker.h"

struct job {
    struct arena *arena;
    const struct session *session;
    struct message *fields;
    uint64_t step;
    cl_program program;
    const char *announced; // in this step
};

struct kernel_argument {
    size_t size;
    void *bytes;   // NULL for local memory
    cl_mem memory; // of a buffer
};

static void announce(struct job *job, const char *function)
{
    if (same_string(function, job->announced))
        return;
    job->announced = function;
    struct text message = message_new(job->arena, MESSAGE_CALL);
    message_add_number(&message, job->step);
    message_add_string(&message, function);
    send_message(&message);
}

static bool check_with_log(const struct job *job, cl_int status, const char *log)
{
    if (status == CL_SUCCESS)
        return true;
    struct text message = message_new(job->arena, MESSAGE_ERROR);
    message_add_number(&message, (uint64_t)(int64_t)status);
    message_add_string(&message, log);
    send_message(&message);
    return false;
}

static bool check(const struct job *job, cl_int status)
{
    return check_with_log(job, status, "");
}

#define CALL(job, function, ...) (announce(job, #function), check(job, function(__VA_ARGS__)))

static bool set_constant(struct job *job)
{
    const cl_uint id = (cl_uint)message_number(job->fields);
    const struct bytes value = message_bytes(job->fields);
    return CALL(job, clSetProgramSpecializationConstant, job->program, id, value.size,
                arena_copy(job->arena, value.data, value.size));
}

static const char *build_log(const struct job *job)
{
    cl_device_id device = job->session->device;
    size_t size = 0;
    if (clGetProgramBuildInfo(job->program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS)
        return "";
    char *log = NEW(job->arena, char, size + 1);
    clGetProgramBuildInfo(job->program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

static bool build(struct job *job)
{
    const char *options = message_string(job->arena, job->fields);
    announce(job, "clBuildProgram");
    const cl_int status =
        clBuildProgram(job->program, 1, &job->session->device, options, NULL, NULL);
    return check_with_log(job, status, status == CL_SUCCESS ? "" : build_log(job));
}

static bool release_program(struct job *job)
{
    cl_program program = job->program;
    job->program = NULL;
    return !program || CALL(job, clReleaseProgram, program);
}

static bool build_source(struct job *job)
{
    const char *source = message_string(job->arena, job->fields);
    if (!release_program(job))
        return false;
    cl_int status = CL_SUCCESS;
    announce(job, "clCreateProgramWithSource");
    job->program = clCreateProgramWithSource(job->session->context, 1, &source, NULL, &status);
    return check(job, status) && build(job);
}

// A host's struct is aligned as its type demands, and a driver may count on that.
static void *aligned_copy(struct arena *arena, struct bytes bytes)
{
    const size_t alignment = 128;
    uint8_t *copy = NEW(arena, uint8_t, bytes.size + alignment);
    return memcpy(copy + (alignment - (uintptr_t)copy % alignment) % alignment, bytes.data,
                  bytes.size);
}

static bool prepare_argument(struct job *job, struct kernel_argument *argument)
{
    const uint64_t kind = message_number(job->fields);
    if (kind == JOB_LOCAL) {
        argument->size = message_number(job->fields);
        return true;
    }
    const struct bytes bytes = message_bytes(job->fields);
    argument->size = bytes.size;
    argument->bytes = aligned_copy(job->arena, bytes);
    if (kind == JOB_VALUE)
        return true;
    cl_int status = CL_SUCCESS;
    announce(job, "clCreateBuffer");
    argument->memory =
        clCreateBuffer(job->session->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                       argument->size, argument->bytes, &status);
    return check(job, status);
}

static bool set_argument(struct job *job, cl_kernel kernel, cl_uint index,
                         const struct kernel_argument *argument)
{
    if (argument->memory)
        return CALL(job, clSetKernelArg, kernel, index, sizeof(cl_mem),
                    (const void *)&argument->memory);
    return CALL(job, clSetKernelArg, kernel, index, argument->size, argument->bytes);
}

static bool read_back(struct job *job, const struct kernel_argument *arguments, size_t count)
{
    struct text messages = text_new(job->arena);
    for (size_t a = 0; a < count; a++) {
        const struct kernel_argument *buffer = &arguments[a];
        if (!buffer->memory)
            continue;
        uint8_t *bytes = NEW(job->arena, uint8_t, buffer->size);
        if (!CALL(job, clEnqueueReadBuffer, job->session->queue, buffer->memory, CL_TRUE, 0,
                  buffer->size, bytes, 0, NULL, NULL))
            return false;
        struct text message = message_new(job->arena, MESSAGE_BUFFER);
        message_add_number(&message, job->step);
        message_add_number(&message, a);
        message_add_bytes(&message, (struct bytes){bytes, buffer->size});
        const struct bytes finished = message_finish(&message);
        text_append(&messages, finished.data, finished.size);
    }
    send_bytes((struct bytes){(const uint8_t *)messages.data, messages.length});
    return true;
}

// A kernel's own limit can be below the device's, and only the built kernel knows it.
static bool is_group_too_large(const struct job *job, cl_kernel kernel, cl_uint dimensions,
                               const size_t *local)
{
    size_t items = 1;
    for (cl_uint d = 0; d < dimensions; d++)
        items *= local[d];
    size_t most = 0;
    return items > 1 &&
           clGetKernelWorkGroupInfo(kernel, job->session->device, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof most, &most, NULL) == CL_SUCCESS &&
           items > most;
}

// clFinish succeeds even when a command failed; only the command's event tells.
static bool execute(struct job *job, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                    const size_t *local)
{
    // One name for both calls: which of them a driver's own thread dies in is a matter of timing.
    announce(job, "clEnqueueNDRangeKernel");
    cl_event event = NULL;
    cl_int status = clEnqueueNDRangeKernel(job->session->queue, kernel, dimensions, NULL, global,
                                           local[0] ? local : NULL, 0, NULL, &event);
    if (status != CL_SUCCESS && is_group_too_large(job, kernel, dimensions, local)) {
        send_string(job->arena, MESSAGE_REFUSAL, "the work-group is larger than the kernel takes");
        return false;
    }
    if (status == CL_SUCCESS)
        status = clFinish(job->session->queue);
    if (event) {
        if (status == CL_SUCCESS)
            status = clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    return check(job, status);
}

static bool run(struct job *job)
{
    const char *name = message_string(job->arena, job->fields);
    const uint64_t dimensions = message_number(job->fields);
    size_t global[3] = {0};
    size_t local[3] = {0};
    for (size_t d = 0; d < dimensions && d < 3; d++) {
        global[d] = message_number(job->fields);
        local[d] = message_number(job->fields);
    }
    const uint64_t count = message_number(job->fields);
    struct kernel_argument *arguments = NEW(job->arena, struct kernel_argument, count);

    cl_int status = CL_SUCCESS;
    announce(job, "clCreateKernel");
    cl_kernel kernel = clCreateKernel(job->program, name, &status);
    bool is_well = check(job, status);
    for (size_t a = 0; a < count && is_well; a++)
        is_well = prepare_argument(job, &arguments[a]);
    for (cl_uint a = 0; a < count && is_well; a++)
        is_well = set_argument(job, kernel, a, &arguments[a]);
    is_well = is_well && execute(job, kernel, (cl_uint)dimensions, global, local);
    is_well = is_well && read_back(job, arguments, count);

    // A program cannot be built again while it has kernels.
    if (kernel)
        is_well &= CALL(job, clReleaseKernel, kernel);
    for (size_t a = 0; a < count; a++)
        if (arguments[a].memory)
            is_well &= CALL(job, clReleaseMemObject, arguments[a].memory);
    return is_well;
}

static bool create_program(struct job *job, struct bytes module)
{
    const struct session *session = job->session;
    cl_int status = CL_INVALID_OPERATION;
    announce(job, "clCreateProgramWithIL");
    if (session->create_program)
        job->program = session->create_program(session->context, aligned_copy(job->arena, module),
                                               module.size, &status);
    return check(job, status);
}

static bool take_step(struct job *job)
{
    switch (message_number(job->fields)) {
    case JOB_SET:
        return set_constant(job);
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
    const struct bytes module = message_bytes(fields);
    bool is_well = module.size == 0 || create_program(&job, module);
    const uint64_t count = message_number(fields);
    for (uint64_t step = 0; step < count && is_well; step++) {
        job.step = step;
        job.announced = "";
        is_well = take_step(&job);
    }
    release_program(&job);
}
