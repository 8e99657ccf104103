#include "cli/commands.h"
#include "corpus/store/json.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *target_to_json(const struct target *target)
{
    const struct device *device = &target->device;
    const struct device_limits *limits = &device->limits;
    json_t *row =
        json_pack("{s:s, s:s, s:b, s:s?}", "name", target->name, "route", route_name(target->route),
                  "usable", !target->problem, "reason", target->problem);
    json_object_set_new(row, "backend", json_string(backend_name(target->config->backend)));
    if (!device->name)
        return row;
    json_t *versions = json_array();
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        if (limits->il_versions >> minor & 1U)
            json_array_append_new(versions, json_sprintf("1.%u", minor));
    json_object_update_new(
        row,
        json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:b, s:o, s:i, s:b, s:b, s:I}",
                  "platform", device->platform, "vendor", device->vendor, "device", device->name,
                  "version", device->version, "driver_version", device->driver_version, "library",
                  device->library, "build_id", device->build_id, "driver_id", target->driver_id,
                  "host", device->host, "gpu", device->is_gpu, "il_versions", versions,
                  "address_bits", (int)limits->address_bits, "fp16", limits->has_half, "fp64",
                  limits->has_double, "max_parameter_size", (json_int_t)limits->parameter_bytes));
    json_object_update_new(row, json_pack("{s:b, s:b, s:b, s:b}", "non_uniform_work_groups",
                                          limits->has_partial_groups, "work_group_functions",
                                          limits->has_work_group_functions, "sub_groups",
                                          limits->has_subgroups, "int64_atomics",
                                          device_has_int64_atomics(limits)));
    return row;
}

static void print_target(struct arena *arena, const struct target *target)
{
    const struct device_limits *limits = &target->device.limits;
    printf("%s: %s\n", target->label, target_describe(arena, target));
    if (target->problem)
        printf("  cannot be used: %s\n", target->problem);
    else
        printf("  SPIR-V %s; %u-bit addresses%s%s; %" PRIu64 " bytes of arguments\n",
               il_versions_write(arena, limits->il_versions), limits->address_bits,
               limits->has_half ? "; fp16" : "", limits->has_double ? "; fp64" : "",
               limits->parameter_bytes);
    if (!target->problem && limits->lacking && *limits->lacking)
        printf("  not tested, since it is not declared or a trivial module with it fails:%s\n",
               limits->lacking);
    if (!target->problem && backend_notice(target->config->backend))
        printf("  %s\n", backend_notice(target->config->backend));
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct targets targets;
    struct error error;
    if (!options_open_targets(arena, options, &targets, &error))
        return bad_input(&error);
    if (options->json) {
        json_t *rows = json_array();
        for (size_t t = 0; t < targets.count; t++)
            json_array_append_new(rows, target_to_json(targets.items[t]));
        fputs(json_write(arena, json_pack("{s:o}", "targets", rows)), stdout);
    } else {
        for (size_t t = 0; t < targets.count; t++)
            print_target(arena, targets.items[t]);
    }
    fflush(stdout);
    return targets_any_usable(&targets) ? STATUS_OK : advise_no_device();
}

const struct command targets_command = {
    .name = "targets",
    .usage = "[--json]",
    .summary = "List the devices that would be tested.",
    .options = "targets target route gpus json",
    .run = run,
};
