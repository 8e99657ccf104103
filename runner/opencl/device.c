#include "runner/opencl/device.h"

void device_write(struct text *message, const struct device *device)
{
    const struct device_limits *limits = &device->limits;
    const char *const strings[] = {
        device->platform,       device->vendor,
        device->name,           device->version,
        device->driver_version, device->library,
        device->build_id,       device->host,
        device->unusable,       limits->extensions ? limits->extensions : ""};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        message_add_string(message, strings[i]);
    message_add_number(message, limits->il_versions);
    message_add_number(message, limits->address_bits);
    message_add_number(message, limits->has_int64);
    message_add_number(message, limits->has_half);
    message_add_number(message, limits->has_double);
    message_add_number(message, limits->has_generic_pointers);
    message_add_number(message, limits->can_specialize);
    message_add_number(message, limits->parameter_bytes);
    message_add_number(message, limits->work_group_items);
    message_add_number(message, limits->local_bytes);
    message_add_number(message, limits->constant_bytes);
    message_add_number(message, limits->constant_arguments);
    message_add_number(message, limits->has_opencl_c);
    message_add_number(message, limits->global_variable_bytes);
    message_add_number(message, limits->atomic_capabilities);
    message_add_number(message, limits->fence_capabilities);
    message_add_number(message, limits->printf_bytes);
    message_add_number(message, limits->lacks_linker);
    message_add_number(message, limits->has_subgroups);
    message_add_number(message, limits->has_work_group_functions);
    message_add_number(message, limits->has_partial_groups);
    message_add_number(message, limits->can_round_division);
    message_add_number(message, limits->is_embedded);
    message_add_number(message, limits->loose_arithmetic);
    message_add_number(message, limits->loose_conversions);
    message_add_number(message, limits->buffer_alignment);
    message_add_number(message, limits->has_svm);
    message_add_number(message, device->is_gpu);
}

struct device device_read(struct arena *arena, struct message *message)
{
    struct device device = {0};
    const char **const strings[] = {
        &device.platform,       &device.vendor,           &device.name,     &device.version,
        &device.driver_version, &device.library,          &device.build_id, &device.host,
        &device.unusable,       &device.limits.extensions};
    // Made printable once here, since they end up in terminals and in case files.
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = printable(arena, message_string(arena, message));
    struct device_limits *limits = &device.limits;
    limits->il_versions = (uint32_t)message_number(message) & ((2U << NEWEST_SPIRV_MINOR) - 1);
    limits->address_bits = (uint32_t)message_number(message);
    limits->has_int64 = message_number(message) != 0;
    limits->has_half = message_number(message) != 0;
    limits->has_double = message_number(message) != 0;
    limits->has_generic_pointers = message_number(message) != 0;
    limits->can_specialize = message_number(message) != 0;
    limits->parameter_bytes = message_number(message);
    limits->work_group_items = message_number(message);
    limits->local_bytes = message_number(message);
    limits->constant_bytes = message_number(message);
    limits->constant_arguments = message_number(message);
    limits->has_opencl_c = message_number(message) != 0;
    limits->global_variable_bytes = message_number(message);
    limits->atomic_capabilities = message_number(message);
    limits->fence_capabilities = message_number(message);
    limits->printf_bytes = message_number(message);
    limits->lacks_linker = message_number(message) != 0;
    limits->has_subgroups = message_number(message) != 0;
    limits->has_work_group_functions = message_number(message) != 0;
    limits->has_partial_groups = message_number(message) != 0;
    limits->can_round_division = message_number(message) != 0;
    limits->is_embedded = message_number(message) != 0;
    limits->loose_arithmetic = (uint32_t)message_number(message);
    limits->loose_conversions = (uint32_t)message_number(message);
    limits->buffer_alignment = message_number(message);
    limits->has_svm = message_number(message) != 0;
    device.is_gpu = message_number(message) != 0;
    return device;
}
