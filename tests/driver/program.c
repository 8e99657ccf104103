// A program is a case in the making: the module, and the sets and builds so far.
#include "case/spirv_tools.h"
#include "tests/driver/faults.h"

#include <inttypes.h>
#include <xxhash.h>

static void free_program(cl_program program)
{
    struct arena arena = program->arena;
    arena_free(&arena);
}

static void add_step(cl_program program, struct step step)
{
    APPEND(&program->arena, program->test.launch.steps, step);
    program->has_features = false;
}

feature_set program_features(cl_program program)
{
    if (!program->has_features)
        program->features = case_features(&program->test);
    program->has_features = true;
    return program->features;
}

static bool load_module(cl_program program, const void *il, size_t size)
{
    struct arena *arena = &program->arena;
    struct test_case *test = &program->test;
    const struct words words = {arena_copy(arena, il, size), size / sizeof(uint32_t), 0};
    struct error error;
    if (!spirv_parse(arena, words, &test->module, &error))
        return false;
    test->types = types_of_module(arena, &test->module, &test->launch, &error);
    return test->types != NULL;
}

cl_program create_program(cl_context context, const void *il, size_t size, cl_int *status)
{
    (void)context;
    struct arena arena = {0};
    cl_program program = NEW(&arena, struct _cl_program, 1);
    *program = (struct _cl_program){
        .dispatch = &dispatch_table, .arena = arena, .hash = XXH64(il, size, 0), .build_log = ""};
    if (report_status(load_module(program, il, size) ? faults_at("clCreateProgramWithIL", program)
                                                     : CL_INVALID_VALUE,
                      status))
        return program;
    free_program(program);
    return NULL;
}

cl_int set_constant(cl_program program, cl_uint id, size_t size, const void *value)
{
    struct call call = {.name = "clSetProgramSpecializationConstant", .program = program};
    if (faults_strike(&call) != CL_SUCCESS || call.is_ignored)
        return call.status;
    const struct step set = {.kind = STEP_SET,
                             .spec_id = id,
                             .spec_value = {arena_copy(&program->arena, value, size), size}};
    add_step(program, set);
    return CL_SUCCESS;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                     const char *options, void (*notify)(cl_program, void *), void *user_data)
{
    (void)count, (void)devices, (void)notify, (void)user_data;
    journal("build %016" PRIx64, program->hash);
    faults_count_build();
    add_step(program,
             (struct step){.kind = STEP_BUILD,
                           .options = arena_strdup(&program->arena, options ? options : "")});
    const cl_int status = faults_at("clBuildProgram", program);
    program->is_built = status == CL_SUCCESS;
    return status;
}

cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info query,
                      size_t room, void *out, size_t *size_out)
{
    (void)device;
    if (query != CL_PROGRAM_BUILD_LOG)
        return CL_INVALID_VALUE;
    return answer(program->build_log, strlen(program->build_log) + 1, room, out, size_out);
}

cl_int release_program(cl_program program)
{
    const cl_int status = faults_at("clReleaseProgram", program);
    faults_remember(program);
    free_program(program);
    return status;
}
