// The platform and its devices, as the environment describes them.
#include "tests/driver/faults.h"

#include <stdlib.h>

static struct _cl_platform_id all_platforms[] = {{&dispatch_table}, {&dispatch_table}};
// The CPUs, and then the GPUs.
static struct _cl_device_id devices[] = {{&dispatch_table, 0}, {&dispatch_table, 1},
                                         {&dispatch_table, 2}, {&dispatch_table, 3},
                                         {&dispatch_table, 4}, {&dispatch_table, 5}};
enum { MOST_CPUS = 2 };
// cl_khr_spirv_queries
enum { SPIRV_EXTENDED_INSTRUCTION_SETS = 0x12b9, SPIRV_EXTENSIONS = 0x12ba };

const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

uint64_t number_setting(const char *name, const char *otherwise)
{
    return strtoull(setting(name, otherwise), NULL, 0);
}

size_t sub_group_size(void)
{
    return number_setting("TEST_DRIVER_SUB_GROUP_SIZE", "8");
}

bool has_partial_groups(void)
{
    return !is_older_than("2.0") && number_setting("TEST_DRIVER_PARTIAL_GROUPS", "1");
}

bool is_older_than(const char *version)
{
    return strcmp(setting("TEST_DRIVER_VERSION", "3.0"), version) < 0;
}

cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out)
{
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

bool report_status(cl_int status, cl_int *status_out)
{
    if (status_out)
        *status_out = status;
    return status == CL_SUCCESS;
}

// Either a string, or a number of the given size.
struct property {
    cl_uint query;
    const char *string;
    uint64_t number;
    size_t size;
};

static cl_int look_up(const struct property *properties, size_t count, cl_uint query, size_t room,
                      void *out, size_t *size_out)
{
    for (const struct property *next = properties; next < properties + count; next++)
        if (next->query == query)
            return next->string
                       ? answer(next->string, strlen(next->string) + 1, room, out, size_out)
                       : answer(&next->number, next->size, room, out, size_out);
    return CL_INVALID_VALUE;
}

static size_t platform_count(void)
{
    return MIN(number_setting("TEST_DRIVER_PLATFORMS", "1"), COUNT_OF(all_platforms));
}

cl_int get_platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    const cl_uint present = (cl_uint)platform_count();
    if (platforms && room > 0)
        journal("start");
    for (cl_uint p = 0; platforms && p < MIN(room, present); p++)
        platforms[p] = &all_platforms[p];
    if (count)
        *count = present;
    return platforms ? faults_at("clIcdGetPlatformIDsKHR", NULL) : CL_SUCCESS;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t room, void *out,
                         size_t *size_out)
{
    (void)platform;
    const struct property properties[] = {
        {CL_PLATFORM_NAME, .string = "Test Platform"},
        {CL_PLATFORM_VENDOR, .string = setting("TEST_DRIVER_VENDOR", "Test Vendor")},
        {CL_PLATFORM_VERSION, .string = "OpenCL 3.0 test"},
        {CL_PLATFORM_PROFILE, .string = "FULL_PROFILE"},
        {CL_PLATFORM_EXTENSIONS, .string = "cl_khr_icd"},
        {CL_PLATFORM_ICD_SUFFIX_KHR, .string = "TEST"},
    };
    return look_up(properties, COUNT_OF(properties), query, room, out, size_out);
}

static uint64_t cpu_count(void)
{
    return MIN(number_setting("TEST_DRIVER_DEVICES", "1"), MOST_CPUS);
}

static cl_device_type device_type(cl_device_id device)
{
    if (device->index >= cpu_count())
        return CL_DEVICE_TYPE_GPU;
    return number_setting("TEST_DRIVER_CUSTOM", "0") ? CL_DEVICE_TYPE_CUSTOM : CL_DEVICE_TYPE_CPU;
}

static bool is_visible(cl_device_id device)
{
    if (device_type(device) != CL_DEVICE_TYPE_GPU)
        return true;
    const uint64_t gpu = device->index - cpu_count();
    return gpu < number_setting("TEST_DRIVER_GPUS", "0") &&
           strchr(setting("CUDA_VISIBLE_DEVICES", "0,1,2,3"), '0' + (int)gpu);
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out,
                      cl_uint *count)
{
    cl_uint present = 0;
    for (cl_device_id device = devices; device < devices + COUNT_OF(devices); device++) {
        // Dealt from the last platform back, so that a lone device leaves the first one empty.
        const size_t owner = platform_count() - 1 - device->index % platform_count();
        if (platform != &all_platforms[owner] || !(type & device_type(device)) ||
            !is_visible(device))
            continue;
        if (out && present < room)
            out[present] = device;
        present++;
    }
    if (count)
        *count = present;
    return present > 0 ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_sides(size_t room, void *out, size_t *size_out)
{
    const size_t side = number_setting("TEST_DRIVER_SIDE_ITEMS", "256");
    const size_t sides[] = {side, side, side, side};
    const size_t count = MIN(number_setting("TEST_DRIVER_DIMENSIONS", "3"), COUNT_OF(sides));
    return answer(sides, count * sizeof side, room, out, size_out);
}

// It answers the queries of OpenCL 3.0 whatever its version, as drivers do.
cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void *out,
                       size_t *size_out)
{
    if (query == number_setting("TEST_DRIVER_UNANSWERED", "0"))
        return CL_INVALID_VALUE;
    if (query == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        return get_sides(room, out, size_out);
    static const char *const instruction_sets[] = {"OpenCL.std", "OpenCL.DebugInfo.100"};
    static const char *const spirv_extensions[] = {"SPV_KHR_linkonce_odr"};
    if (query == SPIRV_EXTENDED_INSTRUCTION_SETS)
        return answer((const void *)instruction_sets, sizeof instruction_sets, room, out, size_out);
    if (query == SPIRV_EXTENSIONS)
        return answer((const void *)spirv_extensions, sizeof spirv_extensions, room, out, size_out);
    struct arena arena = {0};
    const char *version = setting("TEST_DRIVER_VERSION", "3.0");
    const char *extensions = arena_format(
        &arena, "%s%s%s%s", setting("TEST_DRIVER_EXTENSIONS", "cl_khr_il_program"),
        number_setting("TEST_DRIVER_FP16", "1") ? " cl_khr_fp16" : "",
        number_setting("TEST_DRIVER_INT64_ATOMICS", "1")
            ? " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"
            : "",
        sub_group_size() ? " cl_khr_subgroup_extended_types cl_khr_subgroup_ballot "
                           "cl_khr_subgroup_non_uniform_vote "
                           "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle "
                           "cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce"
                         : "");
    const char *languages =
        setting("TEST_DRIVER_IL", "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4");
    const struct property properties[] = {
        {CL_DEVICE_NAME, .string = setting("TEST_DRIVER_NAME", "Test Device")},
        {CL_DEVICE_VERSION, .string = arena_format(&arena, "OpenCL %s test", version)},
        {CL_DRIVER_VERSION, .string = "1.0"},
        {CL_DEVICE_PROFILE, .string = setting("TEST_DRIVER_PROFILE", "FULL_PROFILE")},
        {CL_DEVICE_EXTENSIONS, .string = extensions},
        {CL_DEVICE_IL_VERSION, .string = languages},
        {CL_DEVICE_TYPE, NULL, device_type(device), sizeof(cl_device_type)},
        {CL_DEVICE_AVAILABLE, NULL, number_setting("TEST_DRIVER_AVAILABLE", "1"), sizeof(cl_bool)},
        {CL_DEVICE_COMPILER_AVAILABLE, NULL, number_setting("TEST_DRIVER_COMPILER", "1"),
         sizeof(cl_bool)},
        {CL_DEVICE_IMAGE_SUPPORT, NULL, number_setting("TEST_DRIVER_IMAGES", "0"), sizeof(cl_bool)},
        {CL_DEVICE_LINKER_AVAILABLE, NULL, number_setting("TEST_DRIVER_LINKER", "1"),
         sizeof(cl_bool)},
        {CL_DEVICE_ENDIAN_LITTLE, NULL, number_setting("TEST_DRIVER_LITTLE_ENDIAN", "1"),
         sizeof(cl_bool)},
        {CL_DEVICE_ADDRESS_BITS, NULL, number_setting("TEST_DRIVER_ADDRESS_BITS", "64"),
         sizeof(cl_uint)},
        {CL_DEVICE_HALF_FP_CONFIG, NULL, number_setting("TEST_DRIVER_HALF_CONFIG", "6"),
         sizeof(cl_device_fp_config)},
        {CL_DEVICE_SINGLE_FP_CONFIG, NULL, number_setting("TEST_DRIVER_FLOAT_CONFIG", "6"),
         sizeof(cl_device_fp_config)},
        {CL_DEVICE_DOUBLE_FP_CONFIG, NULL, number_setting("TEST_DRIVER_FP64", "1") ? CL_FP_FMA : 0,
         sizeof(cl_device_fp_config)},
        {CL_DEVICE_MAX_PARAMETER_SIZE, NULL, number_setting("TEST_DRIVER_PARAMETER_BYTES", "1024"),
         sizeof(size_t)},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, NULL, 256, sizeof(size_t)},
        {CL_DEVICE_LOCAL_MEM_SIZE, NULL, number_setting("TEST_DRIVER_LOCAL_BYTES", "32768"),
         sizeof(cl_ulong)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, NULL,
         number_setting("TEST_DRIVER_BUFFER_BYTES", "0x8000000"), sizeof(cl_ulong)},
        {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, NULL, number_setting("TEST_DRIVER_FENCES", "0x13"),
         sizeof(cl_device_atomic_capabilities)},
        {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, NULL, number_setting("TEST_DRIVER_ATOMICS", "0x37"),
         sizeof(cl_device_atomic_capabilities)},
        {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, NULL, has_partial_groups(), sizeof(cl_bool)},
        {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, NULL,
         number_setting("TEST_DRIVER_COLLECTIVES", "1"), sizeof(cl_bool)},
        {CL_DEVICE_MAX_NUM_SUB_GROUPS, NULL, sub_group_size() ? 256 : 0, sizeof(cl_uint)},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, NULL,
         number_setting("TEST_DRIVER_CONSTANT_BYTES", "65536"), sizeof(cl_ulong)},
        {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, NULL,
         number_setting("TEST_DRIVER_VARIABLE_BYTES", "65536"), sizeof(size_t)},
        {CL_DEVICE_SVM_CAPABILITIES, NULL, number_setting("TEST_DRIVER_SVM", "1"),
         sizeof(cl_device_svm_capabilities)},
        {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, NULL, CL_TRUE, sizeof(cl_bool)},
        {CL_DEVICE_MEM_BASE_ADDR_ALIGN, NULL,
         8 * number_setting("TEST_DRIVER_BUFFER_ALIGNMENT", "128"), sizeof(cl_uint)},
        {CL_DEVICE_MAX_CONSTANT_ARGS, NULL, 8, sizeof(cl_uint)},
    };
    const cl_int status = look_up(properties, COUNT_OF(properties), query, room, out, size_out);
    arena_free(&arena);
    return status;
}

cl_int get_work_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                           size_t room, void *out, size_t *size_out)
{
    (void)kernel, (void)device;
    const struct property properties[] = {
        {CL_KERNEL_WORK_GROUP_SIZE, NULL, number_setting("TEST_DRIVER_KERNEL_ITEMS", "256"),
         sizeof(size_t)},
        {CL_KERNEL_LOCAL_MEM_SIZE, NULL, number_setting("TEST_DRIVER_KERNEL_LOCAL_BYTES", "0"),
         sizeof(cl_ulong)},
    };
    return look_up(properties, COUNT_OF(properties), query, room, out, size_out);
}

cl_context create_context(const cl_context_properties *properties, cl_uint count,
                          const cl_device_id *chosen,
                          void (*notify)(const char *, const void *, size_t, void *),
                          void *user_data, cl_int *status)
{
    (void)properties, (void)count, (void)chosen, (void)notify, (void)user_data;
    static struct _cl_context context = {&dispatch_table};
    return report_status(faults_at("clCreateContext", NULL), status) ? &context : NULL;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int *status)
{
    (void)context, (void)properties;
    static struct _cl_command_queue queue;
    queue = (struct _cl_command_queue){&dispatch_table, device};
    return report_status(faults_at("clCreateCommandQueue", NULL), status) ? &queue : NULL;
}
