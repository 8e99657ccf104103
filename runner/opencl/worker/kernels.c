// The step of a launch that runs a kernel.
#include "runner/opencl/worker/job.h"
#include "runner/opencl/worker/queries.h"

static bool refuse(const struct job *job, const char *reason)
{
    send_string(job->arena, MESSAGE_REFUSAL, reason);
    return false;
}

// A kept buffer moves over from the kernel object's last run, and gets its first contents again.
static bool prepare_argument(struct job *job, struct kernel_argument *arguments, size_t index,
                             struct kernel_argument *earlier)
{
    struct kernel_argument *argument = &arguments[index];
    argument->is_kept = message_number(job->fields) && earlier;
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
    if (kind == JOB_SVM)
        return prepare_svm_buffer(job, arguments, argument, earlier);
    if (argument->is_kept) {
        argument->memory = earlier->memory;
        earlier->memory = NULL;
        return CALL(job, clEnqueueWriteBuffer, job->session->queue, argument->memory, CL_TRUE, 0,
                    argument->size, argument->bytes, 0, NULL, NULL);
    }
    cl_int status = CL_SUCCESS;
    announce(job, "clCreateBuffer");
    argument->memory =
        clCreateBuffer(job->session->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                       argument->size, argument->bytes, &status);
    if (status != CL_SUCCESS &&
        argument->size >
            device_number(job->session->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong)))
        return refuse(job, "a buffer is larger than the device takes");
    return check(job, status);
}

static bool set_argument(struct job *job, cl_kernel kernel, cl_uint index,
                         const struct kernel_argument *argument)
{
    if (argument->is_kept || argument->svm)
        return true;
    if (argument->memory)
        return CALL(job, clSetKernelArg, kernel, index, sizeof(cl_mem),
                    (const void *)&argument->memory);
    const bool is_well = CALL(job, clSetKernelArg, kernel, index, argument->size, argument->bytes);
    // The driver must have made its own copy.
    if (argument->bytes)
        memset(argument->bytes, POISON_STALE, argument->size);
    return is_well;
}

static bool set_argument_wrongly(struct job *job, const struct kernel_object *object)
{
    const struct refused_call call = read_refusal(job, "clSetKernelArg");
    // The size must be the only mistake.
    if (call.value && call.target < object->count && object->arguments[call.target].memory)
        memcpy(call.value, (const void *)&object->arguments[call.target].memory, sizeof(cl_mem));
    return check_code(job, clSetKernelArg(object->kernel, call.target, call.size, call.value),
                      call.code, "");
}

static bool read_back(struct job *job, const struct kernel_argument *arguments, size_t count)
{
    struct text messages = text_new(job->arena);
    for (size_t a = 0; a < count; a++) {
        const struct kernel_argument *buffer = &arguments[a];
        if (!buffer->memory && !buffer->svm)
            continue;
        uint8_t *bytes = NEW(job->arena, uint8_t, buffer->size);
        if (buffer->svm ? !read_svm_buffer(job, buffer, bytes)
                        : !CALL(job, clEnqueueReadBuffer, job->session->queue, buffer->memory,
                                CL_TRUE, 0, buffer->size, bytes, 0, NULL, NULL))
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

// A kernel's own limits can be below the device's, and only the built kernel knows them.
static bool is_group_too_large(cl_kernel kernel, cl_device_id device, cl_uint dimensions,
                               const size_t *local)
{
    // A device may have more than three dimensions, and the query needs room for them all.
    size_t sides[64] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    size_t items = 1;
    for (cl_uint d = 0; d < dimensions; d++) {
        if (local[d] > sides[d])
            return true;
        items *= local[d];
    }
    size_t most = SIZE_MAX;
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    return items > 1 && items > most;
}

// A driver may add local memory of its own to the module's.
static bool lacks_local_memory(cl_kernel kernel, cl_device_id device)
{
    cl_ulong needed = 0;
    cl_ulong available = CL_ULONG_MAX;
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof needed, &needed,
                             NULL);
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof available, &available, NULL);
    return needed > available;
}

static const char *excuse(cl_kernel kernel, cl_device_id device, cl_uint dimensions,
                          const size_t *local)
{
    if (is_group_too_large(kernel, device, dimensions, local))
        return "the work-group is larger than the kernel takes";
    return lacks_local_memory(kernel, device)
               ? "the built kernel needs more local memory than the device has"
               : NULL;
}

// clFinish succeeds even when a command failed; only the command's event tells.
static bool execute(struct job *job, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                    const size_t *global, const size_t *local)
{
    const bool has_offset = offset[0] || offset[1] || offset[2];
    // One name for both calls: which of them a driver's own thread dies in is a matter of timing.
    announce(job, "clEnqueueNDRangeKernel");
    struct capture *capture = job->prints ? capture_start(job) : NULL;
    cl_event event = NULL;
    cl_int status =
        clEnqueueNDRangeKernel(job->session->queue, kernel, dimensions, has_offset ? offset : NULL,
                               global, local[0] ? local : NULL, 0, NULL, &event);
    if (status == CL_SUCCESS)
        status = clFinish(job->session->queue);
    if (event) {
        if (status == CL_SUCCESS)
            status = clWaitForEvents(1, &event);
        clReleaseEvent(event);
    }
    if (capture)
        capture_finish(job, capture);
    // A driver may notice a lack of resources only when the command starts.
    const char *refusal =
        status == CL_SUCCESS ? NULL : excuse(kernel, job->session->device, dimensions, local);
    return refusal ? refuse(job, refusal) : check(job, status);
}

bool release_kernel(struct job *job, struct kernel_object *object)
{
    bool is_well = !object->kernel || CALL(job, clReleaseKernel, object->kernel);
    for (size_t a = 0; a < object->count; a++)
        if (object->arguments[a].memory)
            is_well &= CALL(job, clReleaseMemObject, object->arguments[a].memory);
    free_svm_buffers(job, object);
    *object = (struct kernel_object){0};
    return is_well;
}

static bool create_kernel(struct job *job, const char *name, struct kernel_object *object)
{
    const struct program_object *program = job->program;
    cl_int status = CL_SUCCESS;
    announce(job, "clCreateKernel");
    object->kernel =
        clCreateKernel(program->linked ? program->linked : program->own, name, &status);
    return check(job, status);
}

bool run(struct job *job)
{
    const char *name = message_string(job->arena, job->fields);
    const uint64_t earlier_step = message_number(job->fields);
    const bool is_used_later = message_number(job->fields) != 0;
    const uint64_t dimensions = message_number(job->fields);
    size_t global[3] = {0};
    size_t local[3] = {0};
    size_t offset[3] = {0};
    for (size_t d = 0; d < dimensions && d < 3; d++) {
        global[d] = message_number(job->fields);
        local[d] = message_number(job->fields);
        offset[d] = message_number(job->fields);
    }
    struct kernel_object *earlier = earlier_step < job->step ? &job->kernels[earlier_step] : NULL;
    struct kernel_object *object = &job->kernels[job->step];
    object->count = message_number(job->fields);
    object->arguments = NEW(job->arena, struct kernel_argument, object->count);
    if (earlier) {
        object->kernel = earlier->kernel;
        earlier->kernel = NULL;
    }

    bool is_well = earlier || create_kernel(job, name, object);
    for (size_t a = 0; a < object->count && is_well; a++)
        is_well =
            prepare_argument(job, object->arguments, a, earlier ? &earlier->arguments[a] : NULL);
    for (cl_uint a = 0; a < object->count && is_well; a++)
        is_well = set_argument(job, object->kernel, a, &object->arguments[a]);
    is_well = is_well && declare_svm_buffers(job, object);
    for (uint64_t left = message_number(job->fields); left > 0 && is_well; left--)
        is_well = set_argument_wrongly(job, object);
    is_well = is_well && execute(job, object->kernel, (cl_uint)dimensions, offset, global, local);
    is_well = is_well && read_back(job, object->arguments, object->count);

    // All that is left of the earlier run is the buffers that were replaced.
    if (earlier)
        is_well &= release_kernel(job, earlier);
    // A program cannot be built again while it has kernels.
    if (!is_used_later)
        is_well &= release_kernel(job, object);
    return is_well;
}
