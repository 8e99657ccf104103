#include "runner/opencl/worker/queries.h"

#include "oracle/execution.h"
#include "support/scan.h"

#define NAMED(query) (query), #query

const char *device_string(struct arena *arena, cl_device_id device, cl_device_info query)
{
    size_t size = 0;
    if (clGetDeviceInfo(device, query, 0, NULL, &size) != CL_SUCCESS)
        return "";
    char *string = NEW(arena, char, size + 1);
    clGetDeviceInfo(device, query, size, string, NULL);
    return string;
}

uint64_t device_number(cl_device_id device, cl_device_info query, size_t size)
{
    uint64_t number = 0;
    return clGetDeviceInfo(device, query, size, &number, NULL) == CL_SUCCESS ? number : 0;
}

// "OpenCL 2.1 ..." and "OpenCL C 2.1 ..." give 21.
static uint64_t opencl_version(const char *version)
{
    uint64_t major = 0;
    uint64_t minor = 0;
    version += strcspn(version, "0123456789");
    if (scan_number(&version, 99, &major) && scan_literal(&version, "."))
        scan_number(&version, 9, &minor);
    return 10 * major + minor;
}

uint64_t device_version(struct arena *arena, cl_device_id device)
{
    return opencl_version(device_string(arena, device, CL_DEVICE_VERSION));
}

// OpenCL 1.2 has none of these, whatever its driver answers. OpenCL 2 has them, and no queries.
static void query_newer_features(cl_device_id device, uint64_t version,
                                 struct device_limits *limits)
{
    if (version < 20)
        return;
    limits->global_variable_bytes =
        device_number(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof(size_t));
    limits->has_subgroups |=
        version >= 21 && device_number(device, CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof(cl_uint));
    limits->has_svm =
        limits->address_bits == 8 * sizeof(void *) &&
        (device_number(device, CL_DEVICE_SVM_CAPABILITIES, sizeof(cl_device_svm_capabilities)) &
         CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    if (version < 30) {
        limits->has_generic_pointers = limits->has_work_group_functions = true;
        limits->has_partial_groups = true;
        limits->atomic_capabilities = limits->fence_capabilities = UINT64_MAX;
        return;
    }
    limits->has_generic_pointers =
        device_number(device, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, sizeof(cl_bool)) != 0;
    limits->has_work_group_functions =
        device_number(device, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, sizeof(cl_bool));
    limits->has_partial_groups =
        device_number(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, sizeof(cl_bool)) != 0;
    limits->atomic_capabilities = device_number(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
                                                sizeof(cl_device_atomic_capabilities));
    limits->fence_capabilities = device_number(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
                                               sizeof(cl_device_atomic_capabilities));
}

// The embedded profile may do without infinities, and round toward zero. In either profile halves
// may do without infinities.
static void query_floats(cl_device_id device, bool is_full_profile, struct device_limits *limits)
{
    const size_t size = sizeof(cl_device_fp_config);
    const cl_device_fp_config single = device_number(device, CL_DEVICE_SINGLE_FP_CONFIG, size);
    limits->has_double = device_number(device, CL_DEVICE_DOUBLE_FP_CONFIG, size) != 0;
    limits->can_round_division = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    if (limits->has_half &&
        !(device_number(device, CL_DEVICE_HALF_FP_CONFIG, size) & CL_FP_INF_NAN))
        limits->loose_arithmetic = 16;
    limits->is_embedded = !is_full_profile;
    if (limits->is_embedded && !(single & CL_FP_ROUND_TO_NEAREST))
        limits->loose_conversions = 32;
    if (limits->is_embedded && (limits->loose_conversions || !(single & CL_FP_INF_NAN)))
        limits->loose_arithmetic = 16 | 32 | 64;
}

// OpenCL SPIR-V Environment, "Required Capabilities": those that follow from a query.
static void add_capabilities(struct text *words, cl_device_id device, uint64_t version)
{
    if (device_number(device, CL_DEVICE_IMAGE_SUPPORT, sizeof(cl_bool)))
        text_add(words, " ImageBasic LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer");
    if (version < 20)
        return;
    if (device_number(device, CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, sizeof(cl_uint)))
        text_add(words, " ImageReadWrite");
    if (version < 30 || device_number(device, CL_DEVICE_PIPE_SUPPORT, sizeof(cl_bool)))
        text_add(words, " Pipes");
    if (version < 30 ||
        device_number(device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, sizeof(cl_bitfield)))
        text_add(words, " DeviceEnqueue");
}

// With cl_khr_spirv_queries, which is part of OpenCL 3.1, a device names what its modules may use.
static const char *query_extensions(struct arena *arena, cl_device_id device, uint64_t version)
{
    // Newer than Debian's headers.
    enum { SPIRV_EXTENDED_INSTRUCTION_SETS = 0x12b9, SPIRV_EXTENSIONS = 0x12ba };
    static const cl_device_info lists[] = {SPIRV_EXTENDED_INSTRUCTION_SETS, SPIRV_EXTENSIONS};
    struct text words = text_new(arena);
    text_add(&words, "%s", device_string(arena, device, CL_DEVICE_EXTENSIONS));
    add_capabilities(&words, device, version);
    if (version < 31 && !has_word(words.data, "cl_khr_spirv_queries"))
        return words.data;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        size_t size = 0;
        clGetDeviceInfo(device, lists[i], 0, NULL, &size);
        const size_t count = size / sizeof(const char *);
        const char **names = NEW(arena, const char *, count + 1);
        clGetDeviceInfo(device, lists[i], count * sizeof *names, (void *)names, NULL);
        for (; *names; names++)
            text_add(&words, " %s", *names);
    }
    return words.data;
}

struct device_limits query_limits(struct arena *arena, cl_device_id device)
{
    const uint64_t version = device_version(arena, device);
    const char *extensions = query_extensions(arena, device, version);
    const bool is_full_profile =
        same_string(device_string(arena, device, CL_DEVICE_PROFILE), "FULL_PROFILE");
    struct device_limits limits = {
        .address_bits = (uint32_t)device_number(device, CL_DEVICE_ADDRESS_BITS, sizeof(cl_uint)),
        .has_int64 = is_full_profile || has_word(extensions, "cles_khr_int64"),
        .has_half = has_word(extensions, "cl_khr_fp16"),
        .has_subgroups = has_word(extensions, "cl_khr_subgroups"),
        .can_specialize = version >= 22,
        .lacks_linker = !device_number(device, CL_DEVICE_LINKER_AVAILABLE, sizeof(cl_bool)),
        .has_opencl_c =
            opencl_version(device_string(arena, device, CL_DEVICE_OPENCL_C_VERSION)) >= 12,
        .extensions = extensions,
        .parameter_bytes = device_number(device, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof(size_t)),
        .work_group_items = device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t)),
        .local_bytes = device_number(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong)),
        .constant_bytes =
            device_number(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof(cl_ulong)),
        .printf_bytes = device_number(device, CL_DEVICE_PRINTF_BUFFER_SIZE, sizeof(size_t)),
        .constant_arguments = device_number(device, CL_DEVICE_MAX_CONSTANT_ARGS, sizeof(cl_uint)),
        .buffer_alignment =
            device_number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(cl_uint)) / 8,
    };
    query_newer_features(device, version, &limits);
    query_floats(device, is_full_profile, &limits);
    limits.constant_bytes -= MIN(limits.constant_bytes, GUARD_BYTES);
    const char *languages = version >= 21 || has_word(extensions, "cl_khr_il_program")
                                ? device_string(arena, device, CL_DEVICE_IL_VERSION)
                                : "";
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        if (has_word(languages, arena_format(arena, "SPIR-V_1.%u", minor)))
            limits.il_versions |= 1U << minor;
    return limits;
}

const char *unusable_reason(struct arena *arena, cl_device_id device)
{
    // Read as 0, each of these would say something untrue, or have every case skipped.
    static const struct {
        cl_device_info query;
        const char *name;
    } needed[] = {
        {NAMED(CL_DEVICE_VERSION)},
        {NAMED(CL_DEVICE_PROFILE)},
        {NAMED(CL_DEVICE_AVAILABLE)},
        {NAMED(CL_DEVICE_COMPILER_AVAILABLE)},
        {NAMED(CL_DEVICE_ENDIAN_LITTLE)},
        {NAMED(CL_DEVICE_ADDRESS_BITS)},
        {NAMED(CL_DEVICE_MAX_PARAMETER_SIZE)},
        {NAMED(CL_DEVICE_MAX_WORK_GROUP_SIZE)},
    };
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (clGetDeviceInfo(device, needed[i].query, 0, NULL, &(size_t){0}) != CL_SUCCESS)
            return arena_format(arena, "the device does not answer %s", needed[i].name);
    if (device_number(device, CL_DEVICE_TYPE, sizeof(cl_device_type)) == CL_DEVICE_TYPE_CUSTOM)
        return "it is a custom device, which need not conform to OpenCL";
    if (device_version(arena, device) < 12)
        return "the device does not claim OpenCL 1.2 or later";
    if (!device_number(device, CL_DEVICE_AVAILABLE, sizeof(cl_bool)))
        return "the device is not available";
    if (!device_number(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof(cl_bool)))
        return "the device has no compiler";
    if (!device_number(device, CL_DEVICE_ENDIAN_LITTLE, sizeof(cl_bool)))
        return "the device is big-endian";
    const uint64_t bits = device_number(device, CL_DEVICE_ADDRESS_BITS, sizeof(cl_uint));
    return bits == 32 || bits == 64 ? "" : "the device's addresses have neither 32 bits nor 64";
}
