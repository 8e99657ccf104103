// How an ICD loader finds the driver's functions.
#include "tests/driver/driver.h"

#include <assert.h>

typedef void (*any_function)(void);

static void *function_named(const char *name)
{
    static const struct {
        const char *name;
        any_function function;
    } functions[] = {
        {"clIcdGetPlatformIDsKHR", (any_function)get_platform_ids},
        {"clGetPlatformInfo", (any_function)get_platform_info}, // ocl-icd asks for it by name
        {"clCreateProgramWithILKHR", (any_function)create_program},
    };
    void *address = NULL;
    for (size_t f = 0; f < COUNT_OF(functions); f++)
        if (same_string(name, functions[f].name))
            memcpy((void *)&address, (const void *)&functions[f].function, sizeof address);
    return address;
}

static void *function_for_platform(cl_platform_id platform, const char *name)
{
    (void)platform;
    return function_named(name);
}

// NOLINTNEXTLINE(readability-identifier-naming): OpenCL's name
__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name)
{
    return function_named(func_name);
}

// An older driver has nothing in this slot of its table.
static cl_program create_program_in_core(cl_context context, const void *il, size_t size,
                                         cl_int *status)
{
    assert(!is_older_than("2.1"));
    return create_program(context, il, size, status);
}

const cl_icd_dispatch dispatch_table = {
    .clGetPlatformIDs = get_platform_ids,
    .clGetPlatformInfo = get_platform_info,
    .clGetDeviceIDs = get_device_ids,
    .clGetDeviceInfo = get_device_info,
    .clGetExtensionFunctionAddress = function_named,
    .clGetExtensionFunctionAddressForPlatform = function_for_platform,
    .clCreateContext = create_context,
    .clCreateCommandQueue = create_queue,
    .clCreateProgramWithIL = create_program_in_core,
    .clSetProgramSpecializationConstant = set_constant,
    .clBuildProgram = build_program,
    .clCompileProgram = compile_program,
    .clLinkProgram = link_program,
    .clGetProgramBuildInfo = get_build_info,
    .clGetProgramInfo = get_program_info,
    .clReleaseProgram = release_program,
    .clCreateBuffer = create_buffer,
    .clEnqueueReadBuffer = read_buffer,
    .clEnqueueWriteBuffer = write_buffer,
    .clReleaseMemObject = release_buffer,
    .clSVMAlloc = allocate_svm,
    .clSVMFree = free_svm,
    .clEnqueueSVMMemcpy = copy_svm,
    .clSetKernelExecInfo = set_exec_info,
    .clCreateKernel = create_kernel,
    .clGetKernelWorkGroupInfo = get_work_group_info,
    .clSetKernelArg = set_argument,
    .clEnqueueNDRangeKernel = enqueue_kernel,
    .clReleaseKernel = release_kernel,
    .clFinish = finish,
    .clWaitForEvents = wait_for_events,
    .clReleaseEvent = release_event,
};
