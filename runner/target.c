#include "runner/target.h"

#include "runner/backend.h"

#include <inttypes.h>
#include <xxhash.h>

static const char *driver_id(struct arena *arena, const struct target *target)
{
    const struct device *device = &target->device;
    struct text text = text_new(arena);
    text_add(&text, "%s\n%s\n%s\n%s", device->platform, device->name, device->driver_version,
             device->build_id);
    for (size_t i = 0; i < target->config->variables.count; i++)
        text_add(&text, "\n%s", target->config->variables.items[i]);
    return arena_format(arena, "%016" PRIx64, (uint64_t)XXH64(text.data, text.length, 0));
}

static struct target *add_target(struct arena *arena, struct targets *targets,
                                 const struct target_config *config)
{
    struct target *target = NEW(arena, struct target, 1);
    *target = (struct target){.name = config->name,
                              .config = config,
                              .driver_id = "",
                              .pool = NEW(arena, struct pool, 1)};
    pthread_mutex_init(&target->pool->lock, NULL);
    APPEND(arena, *targets, target);
    return target;
}

struct probe {
    struct arena arena;
    struct survey survey;
    pthread_t thread;
    bool has_thread;
};

static void *run_probe(void *user_data)
{
    struct probe *probe = user_data;
    const struct target_config *config = probe->survey.config;
    probe->survey = backend_of(config).probe(&probe->arena, config);
    return NULL;
}

static const char *no_device_reason(struct arena *arena, const struct survey *survey)
{
    const uint64_t picked = survey->config->device;
    if (survey->devices.count == 0)
        return printable(arena, survey->problem);
    if (picked == NO_DEVICE)
        return "the driver shows no GPU";
    return picked < survey->devices.count
               ? arena_format(arena, "device %" PRIu64 " is not a GPU", picked)
               : arena_format(arena, "there is no device %" PRIu64 ": the last is %zu", picked,
                              survey->devices.count - 1);
}

static void add_surveyed(struct arena *arena, struct targets *targets, const struct survey *survey,
                         bool only_gpus)
{
    const struct target_config *config = survey->config;
    const size_t before = targets->count;
    for (size_t d = 0; d < survey->devices.count; d++) {
        const struct device *device = &survey->devices.items[d];
        if ((config->device != NO_DEVICE && config->device != d) || (only_gpus && !device->is_gpu))
            continue;
        struct target *target = add_target(arena, targets, config);
        target->device = *device;
        target->device_index = d;
        target->driver_id = driver_id(arena, target);
        target->problem = *device->unusable ? device->unusable : NULL;
    }
    const size_t added = targets->count - before;
    for (size_t n = 0; added > 1 && n < added; n++)
        targets->items[before + n]->name = arena_format(arena, "%s.%zu", config->name, n);
    if (added == 0)
        add_target(arena, targets, config)->problem = no_device_reason(arena, survey);
}

// Counted for each driver, since two of them can show the same GPU.
static bool check_confinement(const struct survey *survey, size_t most_gpus, struct error *error)
{
    const size_t count = survey->devices.count;
    for (size_t d = 0; d < count; d++) {
        const struct device *devices = survey->devices.items;
        size_t gpus = 0;
        for (size_t other = 0; other < count; other++)
            gpus +=
                devices[other].is_gpu && same_string(devices[other].library, devices[d].library);
        if (gpus > most_gpus)
            return FAIL(error,
                        "%s shows %zu GPUs, but this task was given %zu, so some may be another "
                        "task's. Have the scheduler hide them (in Slurm, ConstrainDevices=yes).",
                        survey->config->name, gpus, most_gpus);
    }
    return true;
}

// "gpu" picks a configuration with all its devices, and "gpu.1" one of them.
static bool may_provide(const struct target_config *config, const struct strings *wanted)
{
    for (size_t w = 0; w < wanted->count; w++)
        if (starts_with(wanted->items[w], config->name) &&
            strchr(".", wanted->items[w][strlen(config->name)]))
            return true;
    return wanted->count == 0;
}

static bool is_named(const struct target *target, const char *name)
{
    return same_string(target->name, name) || same_string(target->config->name, name);
}

static bool keep_wanted(struct arena *arena, const struct target_configs *configs,
                        const struct strings *wanted, struct targets *targets, struct error *error)
{
    bool *is_kept = NEW(arena, bool, targets->count);
    for (size_t w = 0; w < wanted->count; w++) {
        bool is_known = false;
        for (size_t t = 0; t < targets->count; t++)
            if (is_named(targets->items[t], wanted->items[w]))
                is_known = is_kept[t] = true;
        if (is_known)
            continue;
        struct text names = text_new(arena);
        for (size_t c = 0; c < configs->count; c++)
            text_add(&names, "%s%s", c ? ", " : "", configs->items[c].name);
        return FAIL(error, "there is no target '%s'; the targets are %s", wanted->items[w],
                    names.data);
    }
    for (size_t t = targets->count; wanted->count > 0 && t-- > 0;)
        if (!is_kept[t])
            REMOVE_AT(*targets, t);
    return true;
}

static struct target *source_twin(struct arena *arena, const struct target *target)
{
    struct target *twin = arena_copy(arena, target, sizeof *target);
    twin->route = ROUTE_SOURCE;
    twin->label = arena_format(arena, "%s (source)", target->name);
    twin->device.limits.is_lowered = true;
    if (!twin->problem && !twin->device.limits.has_opencl_c)
        twin->problem = backend_is_command(twin->config->backend)
                            ? "a command is given only SPIR-V"
                            : "the device takes no OpenCL C 1.2";
    return twin;
}

static void choose_routes(struct arena *arena, enum routes routes, struct targets *targets)
{
    struct targets routed = {0};
    for (size_t t = 0; t < targets->count; t++) {
        struct target *il = targets->items[t];
        il->label = il->name;
        struct target *source = source_twin(arena, il);
        if (!il->problem && il->device.limits.il_versions == 0)
            il->problem = "the device takes no SPIR-V";
        il->source_twin = source->problem ? NULL : source;
        source->il_twin = il->problem ? NULL : il;
        const bool falls_back = routes == ROUTES_AUTOMATIC && il->problem && !source->problem;
        if (routes != ROUTES_SOURCE && !falls_back)
            APPEND(arena, routed, il);
        if (routes == ROUTES_SOURCE || falls_back ||
            (routes == ROUTES_BOTH && !backend_is_command(il->config->backend)))
            APPEND(arena, routed, source);
    }
    *targets = routed;
}

bool targets_open(struct arena *arena, const struct target_configs *configs,
                  const struct strings *wanted, enum routes routes, size_t most_gpus,
                  struct targets *targets, struct error *error)
{
    struct probe *probes = NEW(arena, struct probe, configs->count);
    size_t count = 0;
    for (size_t c = 0; c < configs->count; c++) {
        if (!may_provide(&configs->items[c], wanted))
            continue;
        struct probe *probe = &probes[count++];
        probe->survey.config = &configs->items[c];
        probe->has_thread = pthread_create(&probe->thread, NULL, run_probe, probe) == 0;
    }
    *targets = (struct targets){0};
    bool is_confined = true;
    for (size_t p = 0; p < count; p++) {
        if (probes[p].has_thread)
            pthread_join(probes[p].thread, NULL);
        else
            run_probe(&probes[p]);
        arena_adopt(arena, &probes[p].arena);
        const struct survey *survey = &probes[p].survey;
        // The others need none of the GPUs that are shared out.
        const bool only_gpus = most_gpus > 0 && survey->config->backend == BACKEND_DEVICE;
        add_surveyed(arena, targets, survey, only_gpus);
        if (is_confined && only_gpus)
            is_confined = check_confinement(survey, most_gpus, error);
    }
    choose_routes(arena, routes, targets);
    return is_confined && keep_wanted(arena, configs, wanted, targets, error);
}

void targets_close(struct targets *targets)
{
    for (size_t t = 0; t < targets->count; t++) {
        struct pool *pool = targets->items[t]->pool;
        while (pool->idle.count > 0)
            worker_stop(pool->idle.items[--pool->idle.count]);
        arena_free(&pool->arena);
    }
    targets->count = 0;
}

bool targets_any_usable(const struct targets *targets)
{
    for (size_t t = 0; t < targets->count; t++)
        if (!targets->items[t]->problem)
            return true;
    return false;
}

const char *target_describe(struct arena *arena, const struct target *target)
{
    const struct device *device = &target->device;
    return device->name ? arena_format(arena, "%s %s, %s", device->platform, device->driver_version,
                                       device->name)
                        : "no device";
}
