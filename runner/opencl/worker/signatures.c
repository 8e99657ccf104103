// Tells what a built program's kernels take, for source that spirvet cannot compile itself.
#include "runner/opencl/worker/job.h"

enum { LONGEST_NAME = 1024 };

static const char *space_name(cl_kernel_arg_address_qualifier space)
{
    return space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? "global"
           : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant"
           : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? "local"
                                                     : "private";
}

static bool describe_parameter(struct job *job, cl_kernel kernel, cl_uint index, struct text *text)
{
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier access = 0;
    char type[LONGEST_NAME + 1] = "";
    if (!CALL(job, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
              &space, NULL) ||
        !CALL(job, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access,
              &access, NULL) ||
        !CALL(job, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME, LONGEST_NAME, type,
              NULL))
        return false;
    text_add(text, "%s %s\n", access == CL_KERNEL_ARG_ACCESS_NONE ? space_name(space) : "opaque",
             type);
    return true;
}

static bool describe_kernel(struct job *job, cl_kernel kernel, const char *name, struct text *text)
{
    size_t required[3] = {0};
    cl_uint count = 0;
    bool is_well =
        CALL(job, clGetKernelWorkGroupInfo, kernel, job->session->device,
             CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL) &&
        CALL(job, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    text_add(text, "kernel %zu %zu %zu %s\n", required[0], required[1], required[2], name);
    for (cl_uint p = 0; p < count && is_well; p++)
        is_well = describe_parameter(job, kernel, p, text);
    return is_well;
}

bool send_signatures(struct job *job, cl_program program)
{
    size_t size = 0;
    if (!CALL(job, clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size))
        return false;
    char *names = NEW(job->arena, char, size + 1);
    bool is_well = CALL(job, clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL);
    struct text text = text_new(job->arena);
    for (const char *name = NULL; is_well && (name = strsep(&names, ";")) && *name;) {
        cl_int status = CL_SUCCESS;
        announce(job, "clCreateKernel");
        cl_kernel kernel = clCreateKernel(program, name, &status);
        if (!check(job, status))
            return false;
        is_well = describe_kernel(job, kernel, name, &text);
        clReleaseKernel(kernel);
    }
    if (!is_well)
        return false;
    struct text message = message_new(job->arena, MESSAGE_SIGNATURES);
    message_add_string(&message, text.data);
    send_message(&message);
    return true;
}
