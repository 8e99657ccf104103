// A program is a case in the making: the module, and the sets and builds so far.
#include "case/spirv_tools.h"
#include "tests/driver/faults.h"

#include <inttypes.h>
#include <xxhash.h>

cl_program live_programs;

static cl_program new_program(uint64_t hash)
{
    struct arena arena = {0};
    cl_program program = NEW(&arena, struct _cl_program, 1);
    *program = (struct _cl_program){.dispatch = &dispatch_table,
                                    .arena = arena,
                                    .hash = hash,
                                    .older = live_programs,
                                    .build_log = ""};
    live_programs = program;
    return program;
}

static void free_program(cl_program program)
{
    cl_program *link = &live_programs;
    while (*link != program)
        link = &(*link)->older;
    *link = program->older;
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
    cl_program program = new_program(XXH64(il, size, 0));
    if (report_status(load_module(program, il, size) ? faults_at("clCreateProgramWithIL", program)
                                                     : CL_INVALID_VALUE,
                      status))
        return program;
    free_program(program);
    return NULL;
}

static cl_int set_status(cl_program program, cl_uint id, size_t size, const void *value)
{
    const struct test_case *test = &program->test;
    cl_int status = CL_INVALID_SPEC_ID;
    for (size_t i = 0; i < test->module.code.count && status != CL_SUCCESS; i++) {
        const struct instruction *constant = &test->module.code.items[i];
        const struct decoration *spec_id =
            module_decoration(&test->module, constant->id, SpvDecorationSpecId);
        if (is_scalar_spec_constant(constant->op) && spec_id && spec_id->value == id)
            status =
                value && test->types[constant->type]->size == size ? CL_SUCCESS : CL_INVALID_VALUE;
    }
    return status;
}

// A fault sees the right status, and may change it.
cl_int set_constant(cl_program program, cl_uint id, size_t size, const void *value)
{
    const cl_int status = set_status(program, id, size, value);
    struct call call = {.name = "clSetProgramSpecializationConstant",
                        .program = program,
                        .status = status,
                        .target = id,
                        .size = size};
    if (faults_strike(&call) != CL_SUCCESS || call.is_ignored || status != CL_SUCCESS)
        return call.status;
    const struct step set = {.kind = STEP_SET,
                             .spec_id = id,
                             .spec_value = {arena_copy(&program->arena, value, size), size}};
    add_step(program, set);
    return CL_SUCCESS;
}

void lay_out_types(struct arena *arena, struct test_case *test, const struct launch *launch)
{
    struct error error;
    const struct type **types = types_of_module(arena, &test->module, launch, &error);
    if (types)
        test->types = types;
}

static cl_int translate(cl_program program, const char *options, bool links)
{
    if (program->kernels)
        return CL_INVALID_OPERATION;
    journal("build %016" PRIx64, program->hash);
    faults_count_build();
    add_step(program,
             (struct step){.kind = STEP_BUILD,
                           .options = arena_strdup(&program->arena, options ? options : ""),
                           .links = links});
    lay_out_types(&program->arena, &program->test, &program->test.launch);
    const cl_int status = faults_at(links ? "clCompileProgram" : "clBuildProgram", program);
    program->is_built = status == CL_SUCCESS && !links;
    program->is_compiled = status == CL_SUCCESS && links;
    return status;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                     const char *options, void (*notify)(cl_program, void *), void *user_data)
{
    (void)count, (void)devices, (void)notify, (void)user_data;
    return translate(program, options, false);
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                       const char *options, cl_uint header_count, const cl_program *headers,
                       const char **header_names, void (*notify)(cl_program, void *),
                       void *user_data)
{
    (void)count, (void)devices, (void)header_count, (void)headers, (void)header_names;
    (void)notify, (void)user_data;
    return translate(program, options, true);
}

// It takes one input, and copies it.
cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                        const char *options, cl_uint input_count, const cl_program *inputs,
                        void (*notify)(cl_program, void *), void *user_data, cl_int *status)
{
    (void)context, (void)count, (void)devices, (void)options, (void)notify, (void)user_data;
    if (input_count != 1 || !inputs[0]->is_compiled) {
        report_status(CL_INVALID_OPERATION, status);
        return NULL;
    }
    cl_program program = new_program(inputs[0]->hash);
    program->test = *case_copy(&program->arena, &inputs[0]->test);
    program->is_built = report_status(faults_at("clLinkProgram", program), status);
    return program;
}

cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info query,
                      size_t room, void *out, size_t *size_out)
{
    (void)device;
    if (query != CL_PROGRAM_BUILD_LOG)
        return CL_INVALID_VALUE;
    return answer(program->build_log, strlen(program->build_log) + 1, room, out, size_out);
}

cl_int get_program_info(cl_program program, cl_program_info query, size_t room, void *out,
                        size_t *size_out)
{
    const cl_int status = query == CL_PROGRAM_BINARY_SIZES ? faults_at("clGetProgramInfo", program)
                                                           : CL_INVALID_VALUE;
    const size_t size = 0;
    return status == CL_SUCCESS ? answer(&size, sizeof size, room, out, size_out) : status;
}

cl_int release_program(cl_program program)
{
    const cl_int status = faults_at("clReleaseProgram", program);
    faults_remember(program);
    free_program(program);
    return status;
}
