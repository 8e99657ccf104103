// Buffers, kernels and commands. A command has finished by the time it is enqueued.
#include "tests/driver/faults.h"

#include "case/svm.h"

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                     cl_int *status)
{
    (void)context;
    if (!report_status(flags & CL_MEM_COPY_HOST_PTR ? faults_at("clCreateBuffer", NULL)
                                                    : CL_INVALID_VALUE,
                       status))
        return NULL;
    struct arena arena = {0};
    cl_mem buffer = NEW(&arena, struct _cl_mem, 1);
    uint8_t *bytes = arena_copy(&arena, host, size);
    *buffer = (struct _cl_mem){&dispatch_table, arena, bytes, size};
    return buffer;
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                   size_t size, void *out, cl_uint wait_count, const cl_event *waits,
                   cl_event *event)
{
    (void)queue, (void)blocks, (void)wait_count, (void)waits, (void)event;
    if (offset + size > buffer->size)
        return CL_INVALID_VALUE;
    memcpy(out, buffer->bytes + offset, size);
    return faults_at("clEnqueueReadBuffer", NULL);
}

cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                    size_t size, const void *in, cl_uint wait_count, const cl_event *waits,
                    cl_event *event)
{
    (void)queue, (void)blocks, (void)wait_count, (void)waits, (void)event;
    if (offset + size > buffer->size)
        return CL_INVALID_VALUE;
    memcpy(buffer->bytes + offset, in, size);
    return faults_at("clEnqueueWriteBuffer", NULL);
}

cl_int release_buffer(cl_mem buffer)
{
    struct arena arena = buffer->arena;
    arena_free(&arena);
    return faults_at("clReleaseMemObject", NULL);
}

cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    const struct instruction *function = module_kernel(&program->test.module, name);
    if (!report_status(!program->is_built ? CL_INVALID_PROGRAM_EXECUTABLE
                       : !function        ? CL_INVALID_KERNEL_NAME
                                          : faults_at("clCreateKernel", program),
                       status))
        return NULL;
    struct arena *arena = &program->arena;
    const size_t count = function_parameter_count(function);
    cl_kernel kernel = NEW(arena, struct _cl_kernel, 1);
    *kernel = (struct _cl_kernel){
        .dispatch = &dispatch_table,
        .program = program,
        .function = function,
        .run = {.kind = STEP_RUN,
                .kernel = arena_strdup(arena, name),
                .dimensions = 1,
                .global = {1},
                .arguments = {NEW(arena, struct argument, count), count, count}},
        .buffers = NEW(arena, cl_mem, count + MAX_SVM_BUFFERS),
        .is_fresh = NEW(arena, bool, count),
        .older = program->kernels};
    program->kernels = kernel;
    return kernel;
}

static cl_int store_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const struct test_case *test = program_as_built(kernel->program);
    if (!test)
        return CL_INVALID_KERNEL;
    const struct instruction *parameter = function_parameter(kernel->function, index);
    if (!parameter)
        return CL_INVALID_ARG_INDEX;
    const struct type *type = parameter_type(test, parameter);
    struct argument argument = {.kind = parameter_kind(test, parameter)};
    if ((argument.kind == ARGUMENT_LOCAL) != (value == NULL))
        return CL_INVALID_ARG_VALUE;
    if (argument.kind == ARGUMENT_LOCAL)
        argument.count = size / type->size;
    else if (size != (argument.kind == ARGUMENT_BUFFER ? sizeof(cl_mem) : type->size))
        return CL_INVALID_ARG_SIZE;
    else if (argument.kind == ARGUMENT_BUFFER)
        kernel->buffers[index] = *(const cl_mem *)value;
    else
        argument.value = tree_from_bytes(&kernel->program->arena, type, value);
    kernel->run.arguments.items[index] = argument;
    kernel->is_fresh[index] = true;
    return CL_SUCCESS;
}

// A fault sees the right status, and may change it.
cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return faults_strike(&(struct call){.name = "clSetKernelArg",
                                        .program = kernel->program,
                                        .status = store_argument(kernel, index, size, value),
                                        .kernel = kernel,
                                        .target = index,
                                        .size = size});
}

static void remember_launch(cl_kernel kernel)
{
    const size_t count = kernel->run.arguments.count;
    kernel->launched = arena_copy(&kernel->program->arena, kernel->run.arguments.items,
                                  count * sizeof(struct argument));
    memset(kernel->is_fresh, 0, count * sizeof(bool));
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const size_t *offset, const size_t *global, const size_t *local,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)wait_count, (void)waits;
    if (dimensions < 1 || dimensions > COUNT_OF(kernel->run.global))
        return CL_INVALID_WORK_DIMENSION;
    kernel->run.dimensions = dimensions;
    for (cl_uint d = 0; d < dimensions; d++) {
        kernel->run.global[d] = global[d];
        kernel->run.local[d] = local ? local[d] : 0;
        kernel->run.offset[d] = offset ? offset[d] : 0;
    }
    if (step_has_partial_groups(&kernel->run) && !has_partial_groups())
        return CL_INVALID_WORK_GROUP_SIZE;
    static struct _cl_event completed = {&dispatch_table};
    journal("run %u", queue->device->index);
    const cl_int status =
        number_setting("TEST_DRIVER_COMPUTES", "1") ? compute(kernel) : CL_SUCCESS;
    remember_launch(kernel);
    if (event && status == CL_SUCCESS)
        *event = &completed;
    return status;
}

cl_int release_kernel(cl_kernel kernel)
{
    cl_kernel *link = &kernel->program->kernels;
    while (*link != kernel)
        link = &(*link)->older;
    *link = kernel->older;
    return faults_at("clReleaseKernel", kernel->program);
}

cl_int finish(cl_command_queue queue)
{
    (void)queue;
    return faults_at("clFinish", NULL);
}

cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    (void)count, (void)events;
    return faults_at("clWaitForEvents", NULL);
}

cl_int release_event(cl_event event)
{
    (void)event;
    return CL_SUCCESS;
}
