// An OpenCL layer, which plants TEST_LAYER_FAULTS in front of any driver.
#include "case/spirv_tools.h"
#include "tests/driver/layer/faults.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

// A live program whose builds go wrong.
struct doomed {
    cl_program program;
    enum effect effect;
};

static const cl_icd_dispatch *driver;
static struct arena lasting;
static LIST(const struct layer_fault *) planted;
static LIST(struct doomed) doomed;
// Every strike only fails its call, which shows cheaply what cases a fault touches.
static bool is_tracing;

static bool strikes_instruction(const struct layer_fault *fault, struct rewrite *rewrite,
                                struct instruction *instruction)
{
    if (instruction->op != SpvOpSpecConstantOp)
        return fault->on_instruction(rewrite, instruction);
    struct instruction operation = instruction_operation(instruction);
    const bool strikes = fault->on_instruction(rewrite, &operation);
    instruction->operands[0] = operation.op;
    return strikes;
}

static struct words encode(const struct rewrite *rewrite, const struct module *changed)
{
    struct module whole = {.version = changed->version,
                           .bound = changed->bound + (uint32_t)rewrite->constants.count};
    size_t added = 0;
    for (size_t i = 0; i < changed->code.count; i++) {
        while (changed->code.items[i].op == SpvOpFunction && added < rewrite->constants.count)
            APPEND(rewrite->arena, whole.code, rewrite->constants.items[added++]);
        APPEND(rewrite->arena, whole.code, changed->code.items[i]);
    }
    return module_encode(rewrite->arena, &whole);
}

// Each fault judges an instruction as it came, so that none sets off or hides another. Of two that
// rewrite one instruction, the later wins.
static enum effect plant(struct arena *arena, struct words *words)
{
    struct module module;
    struct error error;
    if (!spirv_parse(arena, *words, &module, &error))
        return EFFECT_REWRITE;
    struct rewrite rewrite = {
        .arena = arena, .module = &module, .types = types_of_module(arena, &module, NULL, &error)};
    if (!rewrite.types)
        return EFFECT_REWRITE;
    struct module changed = module_copy(arena, &module);
    enum effect effect = EFFECT_REWRITE;
    for (size_t i = 0; i < module.code.count; i++) {
        struct instruction copy = instruction_copy(arena, &module.code.items[i]);
        for (size_t f = 0; f < planted.count; f++) {
            const struct layer_fault *fault = planted.items[f];
            if (!fault->on_instruction || !strikes_instruction(fault, &rewrite, &copy))
                continue;
            if (effect == EFFECT_REWRITE)
                effect = is_tracing ? EFFECT_BUILD_FAILURE : fault->effect;
            if (fault->effect == EFFECT_REWRITE) {
                changed.code.items[i] = copy;
                copy = instruction_copy(arena, &module.code.items[i]);
            }
        }
    }
    if (!is_tracing)
        *words = encode(&rewrite, &changed);
    return effect;
}

static cl_program create_program(cl_context context, const void *il, size_t size, cl_int *status)
{
    struct arena arena = {0};
    struct words words = {arena_copy(&arena, il, size), size / sizeof(uint32_t), 0};
    const enum effect effect = plant(&arena, &words);
    cl_program program =
        driver->clCreateProgramWithIL(context, words.items, words.count * sizeof(uint32_t), status);
    if (program && effect != EFFECT_REWRITE)
        APPEND(&lasting, doomed, (struct doomed){program, effect});
    arena_free(&arena);
    return program;
}

static cl_int release_program(cl_program program)
{
    for (size_t d = doomed.count; d-- > 0;)
        if (doomed.items[d].program == program)
            REMOVE_AT(doomed, d);
    return driver->clReleaseProgram(program);
}

static enum effect effect_on(cl_program program)
{
    for (size_t d = 0; d < doomed.count; d++)
        if (doomed.items[d].program == program)
            return doomed.items[d].effect;
    return EFFECT_REWRITE;
}

// Each stores its own value, so that the compiler cannot fold them into one.
#define CRASH_SITE(name, value)                                                                    \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        *(volatile uint8_t *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = value; \
    }

CRASH_SITE(crash_in_lowering, 1)
CRASH_SITE(crash_in_selection, 2)

__attribute__((noinline)) static bool translate(cl_program program)
{
    const enum effect effect = effect_on(program);
    if (effect == EFFECT_CRASH_IN_LOWERING)
        crash_in_lowering();
    if (effect == EFFECT_CRASH_IN_SELECTION)
        crash_in_selection();
    return effect == EFFECT_REWRITE;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *),
                            void *user_data)
{
    return translate(program)
               ? driver->clBuildProgram(program, count, devices, options, notify, user_data)
               : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **header_names, void (*notify)(cl_program, void *),
                              void *user_data)
{
    return translate(program)
               ? driver->clCompileProgram(program, count, devices, options, header_count, headers,
                                          header_names, notify, user_data)
               : CL_COMPILE_PROGRAM_FAILURE;
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info query,
                             size_t room, void *out, size_t *size_out)
{
    static const char log[] = "error: cannot lower an instruction\n";
    if (query != CL_PROGRAM_BUILD_LOG || effect_on(program) != EFFECT_BUILD_FAILURE)
        return driver->clGetProgramBuildInfo(program, device, query, room, out, size_out);
    if (out && room < sizeof log)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, log, sizeof log);
    if (size_out)
        *size_out = sizeof log;
    return CL_SUCCESS;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    struct arena arena = {0};
    uint8_t *bytes = value ? arena_copy(&arena, value, size) : NULL;
    bool strikes = false;
    for (size_t f = 0; bytes && f < planted.count; f++)
        strikes |= planted.items[f]->on_argument && planted.items[f]->on_argument(bytes, size);
    const cl_int status = strikes && is_tracing ? CL_INVALID_OPERATION
                                                : driver->clSetKernelArg(kernel, index, size,
                                                                         strikes ? bytes : value);
    arena_free(&arena);
    return status;
}

static cl_int set_constant(cl_program program, cl_uint id, size_t size, const void *value)
{
    struct arena arena = {0};
    uint8_t *bytes = value ? arena_copy(&arena, value, size) : NULL;
    bool strikes = false;
    for (size_t f = 0; bytes && f < planted.count; f++)
        strikes |= planted.items[f]->on_constant && planted.items[f]->on_constant(bytes, size);
    const cl_int status = strikes && is_tracing ? CL_INVALID_OPERATION
                                                : driver->clSetProgramSpecializationConstant(
                                                      program, id, size, strikes ? bytes : value);
    arena_free(&arena);
    return status;
}

static void read_settings(void)
{
    is_tracing = getenv("TEST_LAYER_TRACE") != NULL;
    const char *setting = getenv("TEST_LAYER_FAULTS");
    char *names = arena_strdup(&lasting, setting ? setting : "");
    while (names && *names) {
        const char *name = strsep(&names, " ");
        const struct layer_fault *fault = layer_fault_named(name);
        if (!fault) {
            fprintf(stderr, "TEST_LAYER_FAULTS has the unknown word '%s'\n", name);
            _exit(2);
        }
        APPEND(&lasting, planted, fault);
    }
}

// NOLINTBEGIN(readability-identifier-naming): OpenCL's names
EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    // The loader forwards the calls that have no entry.
    static const cl_icd_dispatch layer = {.clCreateProgramWithIL = create_program,
                                          .clSetProgramSpecializationConstant = set_constant,
                                          .clBuildProgram = build_program,
                                          .clCompileProgram = compile_program,
                                          .clGetProgramBuildInfo = get_build_info,
                                          .clReleaseProgram = release_program,
                                          .clSetKernelArg = set_argument};
    read_settings();
    driver = target_dispatch;
    *layer_dispatch_ret = &layer;
    *num_entries_ret = MIN(num_entries, sizeof layer / sizeof(void *));
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
