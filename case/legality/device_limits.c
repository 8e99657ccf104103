#include "case/legality/device_limits.h"

#include "case/collectives.h"
#include "case/debug_info.h"
#include "case/grammar/grammar.h"
#include "case/legality/instruction_limits.h"
#include "case/original_source.h"
#include "case/printf_call.h"
#include "case/spirv_tools.h"
#include "case/svm.h"

#include <inttypes.h>

const char *il_versions_write(struct arena *arena, uint32_t il_versions)
{
    struct text text = text_new(arena);
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        if (il_versions >> minor & 1U)
            text_add(&text, "%s1.%u", text.length ? " " : "", minor);
    return text.length ? text.data : "none";
}

bool device_names(const struct device_limits *limits, const char *extension)
{
    return *extension && limits->extensions && has_word(limits->extensions, extension);
}

bool device_lacks(const struct device_limits *limits, const char *capability)
{
    return limits->lacking && has_word(limits->lacking, capability);
}

bool device_has_int64_atomics(const struct device_limits *limits)
{
    return device_names(limits, "cl_khr_int64_base_atomics") &&
           device_names(limits, "cl_khr_int64_extended_atomics");
}

bool device_has_more_sub_group_types(const struct device_limits *limits)
{
    return limits->has_subgroups && device_names(limits, "cl_khr_subgroup_extended_types");
}

bool device_has_non_uniform(const struct device_limits *limits, uint32_t capability)
{
    return limits->has_subgroups && device_names(limits, non_uniform_extension(capability));
}

// The capabilities of all families imply GroupNonUniform.
static bool has_any_non_uniform(const struct device_limits *limits)
{
    bool has_any = false;
    for (uint32_t family = SpvCapabilityGroupNonUniform; non_uniform_extension(family); family++)
        has_any |= device_has_non_uniform(limits, family);
    return has_any;
}

static const char *lacks(struct arena *arena, const struct device_limits *limits,
                         const char *extension)
{
    return device_names(limits, extension) ? NULL
                                           : arena_format(arena, "the device has no %s", extension);
}

// OpenCL SPIR-V Environment, "OpenCL Extensions".
static const char *extension_reason(struct arena *arena, const char *name,
                                    const struct device_limits *limits)
{
    static const char *const extensions[][2] = {
        {"SPV_KHR_no_integer_wrap_decoration", "cl_khr_spirv_no_integer_wrap_decoration"},
        {"SPV_KHR_linkonce_odr", "cl_khr_spirv_linkonce_odr"},
        {"SPV_KHR_expect_assume", "cl_khr_expect_assume"},
        {"SPV_KHR_bit_instructions", "cl_khr_extended_bit_ops"},
    };
    if (device_names(limits, name))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (same_string(name, extensions[i][0]))
            return lacks(arena, limits, extensions[i][1]);
    return arena_format(arena, "spirvet cannot tell whether the device has %s", name);
}

// OpenCL SPIR-V Environment, "Extended Instruction Sets". A non-semantic set may be ignored, and
// before SPIR-V 1.6 needs an OpExtension, which is checked.
static const char *instruction_set_reason(struct arena *arena, const char *name,
                                          const struct device_limits *limits)
{
    if (same_string(name, "OpenCL.std") || starts_with(name, "NonSemantic.") ||
        device_names(limits, name))
        return NULL;
    return same_string(name, "OpenCL.DebugInfo.100")
               ? lacks(arena, limits, "cl_khr_spirv_extended_debug_info")
               : arena_format(arena,
                              "spirvet cannot tell whether the device has the instructions %s",
                              printable(arena, name));
}

// Built-ins are imported too, but the driver provides those.
const char *import_name(const struct module *module, const struct instruction *definition)
{
    if ((definition->op != SpvOpFunction && definition->op != SpvOpVariable) ||
        !module_is_imported(module, definition->id) ||
        module_decoration(module, definition->id, SpvDecorationBuiltIn))
        return NULL;
    const char *name = instruction_string(
        module_decoration(module, definition->id, SpvDecorationLinkageAttributes)->source, 2);
    return strstr(name, "__spirv_BuiltIn") ? NULL : name;
}

const char *module_first_import(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++) {
        const char *name = import_name(module, &module->code.items[i]);
        if (name)
            return name;
    }
    return NULL;
}

bool case_only_compiles(const struct test_case *test)
{
    return launch_only_builds(&test->launch) && module_first_import(&test->module);
}

// OpenCL SPIR-V Environment, "Required Capabilities".
static const char *capability_reason(struct arena *arena, const struct instruction *capability,
                                     const struct device_limits *limits)
{
    const struct grammar_entry *known =
        grammar_find(&grammar_capabilities, capability->operands[0]);
    if (known && device_lacks(limits, known->name))
        return arena_format(arena, "the target lacks the capability %s", known->name);
    if (capability->operands[0] == SpvCapabilityGroupNonUniform && has_any_non_uniform(limits))
        return NULL;
    if (non_uniform_extension(capability->operands[0]))
        return lacks(arena, limits, non_uniform_extension(capability->operands[0]));
    switch (capability->operands[0]) {
    case SpvCapabilityAddresses:
    case SpvCapabilityFloat16Buffer:
    case SpvCapabilityInt8:
    case SpvCapabilityInt16:
    case SpvCapabilityKernel:
    case SpvCapabilityLinkage:
    case SpvCapabilityVector16:
    // These two need an OpExtension, which is checked.
    case SpvCapabilityExpectAssumeKHR:
    case SpvCapabilityBitInstructions:
        return NULL;
    case SpvCapabilityInt64Atomics:
        return device_has_int64_atomics(limits)
                   ? NULL
                   : "the device lacks the capability Int64Atomics (cl_khr_int64_base_atomics and "
                     "cl_khr_int64_extended_atomics)";
    case SpvCapabilityGroups:
        return limits->has_subgroups || limits->has_work_group_functions
                   ? NULL
                   : "the device lacks the capability Groups: it has neither work-group collective "
                     "functions nor sub-groups";
    case SpvCapabilityImageBasic:
    case SpvCapabilityLiteralSampler:
    case SpvCapabilitySampled1D:
    case SpvCapabilityImage1D:
    case SpvCapabilitySampledBuffer:
    case SpvCapabilityImageBuffer:
    case SpvCapabilityImageReadWrite:
    case SpvCapabilityPipes:
    case SpvCapabilityDeviceEnqueue:
        return limits->is_lowered || device_names(limits, known->name)
                   ? NULL
                   : arena_format(arena, "the device lacks the capability %s", known->name);
    case SpvCapabilityImageMipmap:
        return lacks(arena, limits, "cl_khr_mipmap_image");
    case SpvCapabilityInt64:
        return limits->has_int64 ? NULL : "the device has no 64-bit integers";
    case SpvCapabilityFloat16:
        return limits->has_half ? NULL : "the device has no cl_khr_fp16";
    case SpvCapabilityFloat64:
        return limits->has_double ? NULL : "the device has no double precision";
    case SpvCapabilityGenericPointer:
        return limits->has_generic_pointers || limits->is_lowered
                   ? NULL
                   : "the device has no generic address space";
    default:
        // The lowering refuses by instruction.
        return limits->is_lowered || (known && device_names(limits, known->name))
                   ? NULL
                   : arena_format(arena,
                                  "spirvet cannot tell whether the device has the capability %s",
                                  grammar_name(&grammar_capabilities, capability->operands[0]));
    }
}

// OpenCL SPIR-V Environment, "OpenCL Extensions": images that need one, but no capability.
static const char *image_reason(struct arena *arena, const struct instruction *image,
                                const struct device_limits *limits)
{
    enum { DIM = 1, DEPTH = 2, IS_MULTISAMPLED = 4, ACCESS = 7 };
    const uint32_t *operands = image->operands;
    if (operands[IS_MULTISAMPLED])
        return lacks(arena, limits, "cl_khr_gl_msaa_sharing");
    if (operands[DEPTH] == 1)
        return lacks(arena, limits, "cl_khr_depth_images");
    const bool is_written = image->count > ACCESS && operands[ACCESS] != SpvAccessQualifierReadOnly;
    return operands[DIM] == SpvDim3D && is_written ? lacks(arena, limits, "cl_khr_3d_image_writes")
                                                   : NULL;
}

// CL_DEVICE_MAX_PARAMETER_SIZE. It is not stated whether padding between arguments counts, so it
// does here.
static const char *signature_reason(struct arena *arena, const struct test_case *test,
                                    const struct instruction *entry,
                                    const struct device_limits *limits)
{
    const struct instruction *kernel = module_definition(&test->module, entry->operands[1]);
    const size_t count = function_parameter_count(kernel);
    const size_t bytes = kernel_parameter_bytes(test, kernel, 0);
    size_t constant_arguments = 0;
    for (size_t p = 0; p < count; p++) {
        const struct type *type = test->types[function_parameter(kernel, p)->type];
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

static const char *variable_reason(const struct test_case *test, const struct instruction *variable,
                                   const struct device_limits *limits, size_t *private_bytes)
{
    // No query tells, and no specification promises any; CPU drivers overflow their stack.
    const size_t most_private_bytes = 128 << 10;
    const size_t size = test->types[variable->type]->element->size;
    const uint32_t storage = variable->operands[0];
    *private_bytes += storage == SpvStorageClassFunction ? size : 0;
    if (*private_bytes > most_private_bytes)
        return "no device need have this much private memory";
    if (storage == SpvStorageClassUniformConstant && size > limits->constant_bytes)
        return "a constant is larger than the device takes";
    if (storage == SpvStorageClassCrossWorkgroup && size > limits->global_variable_bytes)
        return "the device has no program-scope variables, or none so large";
    return NULL;
}

// OpenCL API, "Compiler Options": for these a driver may fail the build, not only refuse the
// option.
static const char *build_reason(const struct step *build, const struct device_limits *limits)
{
    if (build->links && limits->lacks_linker)
        return "the device has no linker";
    if (has_word(build->options, "-cl-fp32-correctly-rounded-divide-sqrt") &&
        !limits->can_round_division)
        return "the device has no correctly rounded division";
    if (limits->is_lowered && strstr(build->options, "-cl-std=") &&
        !has_word(build->options, "-cl-std=CL1.2"))
        return "the build options ask for another language than OpenCL C 1.2";
    return NULL;
}

// OpenCL API, clEnqueueNDRangeKernel. A program that is made from a module has them whatever its
// source was, and whatever -cl-std says.
static const char *partial_reason(const struct test_case *test, const struct step *run,
                                  const struct device_limits *limits)
{
    if (!limits->has_partial_groups)
        return "the local size does not divide the global size, and the device has no non-uniform "
               "work-groups";
    const struct step *build =
        launch_build(&test->launch, (size_t)(run - test->launch.steps.items));
    const char *options = test->source ? test->source->options : build->options;
    return limits->is_lowered && strstr(options, "-cl-std=CL1.")
               ? "the local size does not divide the global size, which needs OpenCL C 2.0 or later"
               : NULL;
}

static const char *run_reason(const struct test_case *test, const struct step *run,
                              const struct device_limits *limits)
{
    if (run->local[0] && step_group_items(run) > limits->work_group_items)
        return "the work-group is larger than the device takes";
    const char *reason = step_has_partial_groups(run) ? partial_reason(test, run, limits) : NULL;
    if (reason)
        return reason;
    if (step_has_svm(run) && !limits->has_svm)
        return "a struct argument holds a pointer, and the device has no shared virtual memory";
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    // All the module's variables, which is at least what this kernel uses.
    size_t local_bytes = 0;
    for (const struct instruction *next = test->module.code.items; next->op != SpvOpFunction;
         next++)
        if (next->op == SpvOpVariable && next->operands[0] == SpvStorageClassWorkgroup)
            local_bytes = align_up(local_bytes, test->types[next->type]->element->alignment) +
                          test->types[next->type]->element->size;
    for (size_t a = 0; a < step_parameter_count(run); a++) {
        const struct argument *argument = &run->arguments.items[a];
        const struct type *pointer = test->types[function_parameter(kernel, a)->type];
        if (argument->kind == ARGUMENT_LOCAL)
            local_bytes = align_up(local_bytes, pointer->element->alignment) +
                          argument_size(argument, pointer->element);
        if (argument->kind == ARGUMENT_BUFFER &&
            pointer->storage == SpvStorageClassUniformConstant &&
            argument_size(argument, pointer->element) > limits->constant_bytes)
            return "a constant buffer is larger than the device takes";
    }
    return local_bytes > limits->local_bytes ? "the device has too little local memory" : NULL;
}

bool device_refuses_debug_info(const struct module *module, const struct device_limits *limits)
{
    bool refuses = false;
    for (size_t i = 0; !limits->is_lowered && i < module->code.count &&
                       module->code.items[i].op != SpvOpMemoryModel;
         i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op != SpvOpExtInstImport)
            continue;
        const char *name = instruction_string(next, 0);
        // OpenCL SPIR-V Environment, "Extended Instruction Sets".
        const bool is_taken = device_names(limits, name) ||
                              (starts_with(name, "NonSemantic.")
                                   ? SPIRV_MINOR(module->version) >= 6 ||
                                         device_names(limits, "SPV_KHR_non_semantic_info")
                                   : same_string(name, "OpenCL.DebugInfo.100") &&
                                         device_names(limits, "cl_khr_spirv_extended_debug_info"));
        refuses |= set_is_debug_info(name) && !is_taken;
    }
    return refuses;
}

const struct test_case *case_for_device(struct arena *arena, const struct test_case *test,
                                        const struct device_limits *limits)
{
    if (!device_refuses_debug_info(&test->module, limits))
        return test;
    struct test_case *stripped = arena_copy(arena, test, sizeof *test);
    stripped->module = module_without_debug_info(arena, &test->module);
    return stripped;
}

// OpenCL C, "printf": a compiler promotes a float only if the device has doubles.
static bool is_needless_for_source(const struct test_case *test, const struct instruction *next,
                                   const struct device_limits *limits)
{
    return limits->is_lowered && test->source && !test->source->no_module &&
           next->op == SpvOpCapability && next->operands[0] == SpvCapabilityFloat64 &&
           only_prints_doubles(test);
}

const char *case_unfit_reason(struct arena *arena, const struct test_case *test,
                              const struct device_limits *limits)
{
    const struct module *module = &test->module;
    if (!limits->is_lowered && limits->il_versions == 0)
        return "the device takes no SPIR-V";
    if (!limits->is_lowered && !(limits->il_versions >> SPIRV_MINOR(module->version) & 1U))
        return arena_format(arena, "the module is SPIR-V 1.%u, and the device takes %s",
                            SPIRV_MINOR(module->version),
                            il_versions_write(arena, limits->il_versions));
    if (module->address_bits != limits->address_bits)
        return arena_format(arena, "the module has %u-bit addresses, and the device %u-bit ones",
                            module->address_bits, limits->address_bits);
    // A tool has no way to compile without linking.
    const char *import = module_first_import(module);
    if (import && (limits->lacking || !case_only_compiles(test)))
        return arena_format(arena, "the module imports %s, so it must be linked with another",
                            import);
    const char *reason = NULL;
    size_t private_bytes = 0;
    for (size_t i = 0; i < module->code.count && !reason; i++) {
        const struct instruction *instruction = &module->code.items[i];
        if (is_needless_for_source(test, instruction, limits))
            continue;
        if (instruction->op == SpvOpCapability)
            reason = capability_reason(arena, instruction, limits);
        else if (instruction->op == SpvOpEntryPoint)
            reason = signature_reason(arena, test, instruction, limits);
        else if (instruction->op == SpvOpExtension && !limits->is_lowered)
            reason = extension_reason(arena, instruction_string(instruction, 0), limits);
        else if (instruction->op == SpvOpExtInstImport && !limits->is_lowered)
            reason = instruction_set_reason(arena, instruction_string(instruction, 0), limits);
        else if (instruction->op == SpvOpTypeImage && !limits->is_lowered)
            reason = image_reason(arena, instruction, limits);
        const char *lack = reason ? NULL : instruction_unfit_reason(test, instruction, limits);
        if (lack)
            reason = arena_format(arena, "%s (%s)", lack,
                                  instruction_describe(arena, module, instruction));
        if (!reason && instruction->op == SpvOpVariable)
            reason = variable_reason(test, instruction, limits, &private_bytes);
    }
    for (size_t s = 0; s < test->launch.steps.count && !reason; s++) {
        const struct step *step = &test->launch.steps.items[s];
        if ((step->kind == STEP_SET || step->kind == STEP_REFUSED_SET) && !limits->can_specialize &&
            !limits->is_lowered)
            reason = "setting a specialization constant needs OpenCL 2.2";
        else if (step->kind == STEP_BUILD)
            reason = build_reason(step, limits);
        else if (step->kind == STEP_RUN)
            reason = run_reason(test, step, limits);
    }
    return reason;
}
