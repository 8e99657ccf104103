#include "case/device_limits.h"

#include "case/spirv_tools.h"

#include <inttypes.h>

const char *il_versions_write(struct arena *arena, uint32_t il_versions)
{
    struct text text = text_new(arena);
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        if (il_versions >> minor & 1U)
            text_add(&text, "%s1.%u", text.length ? " " : "", minor);
    return text.length ? text.data : "none";
}

// OpenCL SPIR-V Environment, "Required Capabilities".
static const char *capability_reason(struct arena *arena, const struct instruction *capability,
                                     const struct device_limits *limits)
{
    switch (capability->operands[0]) {
    case SpvCapabilityAddresses:
    case SpvCapabilityFloat16Buffer:
    case SpvCapabilityInt8:
    case SpvCapabilityInt16:
    case SpvCapabilityKernel:
    case SpvCapabilityLinkage:
    case SpvCapabilityVector16:
        return NULL;
    case SpvCapabilityInt64:
        return limits->has_int64 ? NULL : "the device has no 64-bit integers";
    case SpvCapabilityFloat16:
        return limits->has_half ? NULL : "the device has no cl_khr_fp16";
    case SpvCapabilityFloat64:
        return limits->has_double ? NULL : "the device has no double precision";
    case SpvCapabilityGenericPointer:
        return limits->has_generic_pointers ? NULL : "the device has no generic address space";
    default:
        return arena_format(arena, "spirvet cannot tell whether the device has capability %u (%s)",
                            capability->operands[0], instruction_describe(arena, capability));
    }
}

// CL_DEVICE_MAX_PARAMETER_SIZE. It is not stated whether padding between arguments counts, so it
// does here.
static const char *signature_reason(struct arena *arena, const struct test_case *test,
                                    const struct instruction *entry,
                                    const struct device_limits *limits)
{
    const struct instruction *kernel = module_definition(&test->module, entry->operands[1]);
    const size_t count = function_parameter_count(kernel);
    size_t bytes = 0;
    size_t constant_arguments = 0;
    for (size_t p = 0; p < count; p++) {
        const struct instruction *parameter = function_parameter(kernel, p);
        const struct type *type = parameter_kind(test, parameter) == ARGUMENT_VALUE
                                      ? parameter_type(test, parameter)
                                      : test->types[parameter->type];
        bytes = align_up(bytes, MAX(type->alignment, 1)) + type->size;
        constant_arguments +=
            type->kind == TYPE_POINTER && type->storage == SpvStorageClassUniformConstant;
    }
    if (bytes > limits->parameter_bytes)
        return arena_format(arena,
                            "the arguments take %zu bytes, and the device's limit is %" PRIu64,
                            bytes, limits->parameter_bytes);
    if (count > (limits->parameter_bytes <= 1024 ? 128U : 255U))
        return arena_format(arena, "%zu arguments are more than the device must take", count);
    if (constant_arguments > limits->constant_arguments)
        return "there are more constant buffers than the device takes";
    return NULL;
}

static const char *run_reason(const struct test_case *test, const struct step *run,
                              const struct device_limits *limits)
{
    size_t group_items = 1;
    for (size_t d = 0; d < run->dimensions; d++)
        group_items *= run->local[d];
    if (group_items > limits->work_group_items)
        return "the work-group is larger than the device takes";
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    size_t local_bytes = 0;
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct argument *argument = &run->arguments.items[a];
        const struct type *pointer = test->types[function_parameter(kernel, a)->type];
        if (argument->kind == ARGUMENT_LOCAL)
            local_bytes += argument_size(argument, pointer->element);
        if (argument->kind == ARGUMENT_BUFFER &&
            pointer->storage == SpvStorageClassUniformConstant &&
            argument_size(argument, pointer->element) > limits->constant_bytes)
            return "a constant buffer is larger than the device takes";
    }
    return local_bytes > limits->local_bytes ? "the device has too little local memory" : NULL;
}

const char *case_unfit_reason(struct arena *arena, const struct test_case *test,
                              const struct device_limits *limits)
{
    const struct module *module = &test->module;
    if (limits->il_versions == 0)
        return "the device takes no SPIR-V";
    if (!(limits->il_versions >> SPIRV_MINOR(module->version) & 1U))
        return arena_format(arena, "the module is SPIR-V 1.%u, and the device takes %s",
                            SPIRV_MINOR(module->version),
                            il_versions_write(arena, limits->il_versions));
    if (module->address_bits != limits->address_bits)
        return arena_format(arena, "the module has %u-bit addresses, and the device %u-bit ones",
                            module->address_bits, limits->address_bits);
    const char *reason = NULL;
    for (size_t i = 0; i < module->code.count && !reason; i++) {
        const struct instruction *instruction = &module->code.items[i];
        if (instruction->op == SpvOpCapability)
            reason = capability_reason(arena, instruction, limits);
        else if (instruction->op == SpvOpEntryPoint)
            reason = signature_reason(arena, test, instruction, limits);
        else if (instruction->op == SpvOpExtension)
            reason = arena_format(arena, "spirvet cannot tell whether the device has %s",
                                  instruction_string(instruction, 0));
    }
    for (size_t s = 0; s < test->launch.steps.count && !reason; s++) {
        const struct step *step = &test->launch.steps.items[s];
        if (step->kind == STEP_SET && !limits->can_specialize)
            reason = "setting a specialization constant needs OpenCL 2.2";
        else if (step->kind == STEP_RUN)
            reason = run_reason(test, step, limits);
    }
    return reason;
}
