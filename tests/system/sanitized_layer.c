// Stands in front of a driver by LD_PRELOAD, and does what $LAYER_BUG names when a specialization
// constant is set. sanitizers.sh builds it with clang's instrumentation.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;

static void copy_value(const void *value, size_t size)
{
    char *copy = malloc(size);
    // Where it lands changes from case to case.
    memcpy(copy + size / 2 + 1, value, size);
    free(copy);
}

// NOLINTNEXTLINE(readability-identifier-naming)
cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size,
                                          const void *spec_value)
{
    const char *bug = getenv("LAYER_BUG");
    if (bug && strcmp(bug, "copy") == 0)
        copy_value(spec_value, spec_size);
    if (bug && strcmp(bug, "overflow") == 0)
        sink = INT_MAX + (int)spec_size;
    cl_int (*next)(cl_program, cl_uint, size_t, const void *) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "clSetProgramSpecializationConstant");
    return next(program, spec_id, spec_size, spec_value);
}
