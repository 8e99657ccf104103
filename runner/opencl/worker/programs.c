// The steps of a launch that make, specialise and build programs.
#include "runner/opencl/worker/job.h"
#include "runner/opencl/worker/queries.h"

bool create_program(struct job *job)
{
    if (job->program->own || job->module.size == 0)
        return true;
    const struct session *session = job->session;
    cl_int status = CL_INVALID_OPERATION;
    announce(job, "clCreateProgramWithIL");
    if (session->create_program)
        job->program->own = session->create_program(
            session->context, aligned_copy(job->arena, job->module), job->module.size, &status);
    return check(job, status);
}

bool set_constant(struct job *job)
{
    const cl_uint id = (cl_uint)message_number(job->fields);
    const struct bytes value = message_bytes(job->fields);
    void *copy = arena_copy(job->arena, value.data, value.size);
    const bool is_well =
        CALL(job, clSetProgramSpecializationConstant, job->program->own, id, value.size, copy);
    // The driver must have made its own copy.
    memset(copy, POISON_STALE, value.size);
    return is_well;
}

bool set_constant_wrongly(struct job *job)
{
    const struct refused_call call = read_refusal(job, "clSetProgramSpecializationConstant");
    const cl_int status =
        clSetProgramSpecializationConstant(job->program->own, call.target, call.size, call.value);
    return check_code(job, status, call.code, "");
}

static const char *build_log(const struct job *job, cl_program program)
{
    cl_device_id device = job->session->device;
    size_t size = 0;
    if (!program ||
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return "";
    char *log = NEW(job->arena, char, size + 1);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

static bool check_build(const struct job *job, cl_int status, cl_program program)
{
    return status == CL_SUCCESS || check_code(job, status, CL_SUCCESS, build_log(job, program));
}

static bool release(struct job *job, cl_program *handle)
{
    cl_program program = *handle;
    *handle = NULL;
    return !program || CALL(job, clReleaseProgram, program);
}

bool release_program(struct job *job, struct program_object *program)
{
    const bool is_well = release(job, &program->linked);
    return release(job, &program->own) && is_well;
}

static bool compile_and_link(struct job *job, const char *options, bool links)
{
    const struct session *session = job->session;
    struct program_object *program = job->program;
    announce(job, "clCompileProgram");
    cl_int status =
        clCompileProgram(program->own, 1, &session->device, options, 0, NULL, NULL, NULL, NULL);
    if (!check_build(job, status, program->own))
        return false;
    if (!links)
        return true;
    announce(job, "clLinkProgram");
    program->linked = clLinkProgram(session->context, 1, &session->device, "", 1, &program->own,
                                    NULL, NULL, &status);
    return check_build(job, status, program->linked);
}

// Some drivers compile a kernel when it is created. Others wait for its first launch, unless the
// host asks for the program's binary.
static bool compile_kernels(struct job *job, cl_program program)
{
    const uint64_t count = message_number(job->fields);
    for (uint64_t k = 0; k < count; k++) {
        const char *name = message_string(job->arena, job->fields);
        cl_int status = CL_SUCCESS;
        announce(job, "clCreateKernel");
        cl_kernel kernel = clCreateKernel(program, name, &status);
        // A function's second name need not be known, nor a kernel that has no form in OpenCL C.
        if (status != CL_INVALID_KERNEL_NAME &&
            !(check(job, status) && CALL(job, clReleaseKernel, kernel)))
            return false;
    }
    size_t size = 0;
    return count == 0 ||
           CALL(job, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
}

static bool build_with(struct job *job, const char *more_options)
{
    const uint64_t kind = message_number(job->fields);
    const char *options =
        arena_format(job->arena, "%s%s", message_string(job->arena, job->fields), more_options);
    if (!release(job, &job->program->linked))
        return false;
    if (kind != JOB_AT_ONCE)
        return compile_and_link(job, options, kind == JOB_COMPILE_AND_LINK) &&
               compile_kernels(job, job->program->linked);
    announce(job, "clBuildProgram");
    cl_program program = job->program->own;
    return check_build(job, clBuildProgram(program, 1, &job->session->device, options, NULL, NULL),
                       program) &&
           compile_kernels(job, program);
}

bool build(struct job *job)
{
    return build_with(job, "");
}

bool build_source(struct job *job)
{
    const char *source = message_string(job->arena, job->fields);
    // An OpenCL 3.0 device need not take OpenCL C 2.0.
    const char *language = message_number(job->fields) == 0 ? ""
                           : device_version(job->arena, job->session->device) < 30
                               ? " -cl-std=CL2.0"
                               : " -cl-std=CL3.0";
    const bool describes = message_number(job->fields) != 0;
    if (!release_program(job, job->program))
        return false;
    cl_int status = CL_SUCCESS;
    announce(job, "clCreateProgramWithSource");
    job->program->own = clCreateProgramWithSource(job->session->context, 1, &source, NULL, &status);
    return check(job, status) &&
           build_with(job, arena_format(job->arena, "%s%s", language,
                                        describes ? " -cl-kernel-arg-info" : "")) &&
           (!describes || send_signatures(job, job->program->own));
}
