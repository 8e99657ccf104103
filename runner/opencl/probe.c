// Asks a driver for its devices.
#include "runner/backend.h"

#include <math.h>

static const char *no_platform_reason(struct arena *arena, const struct target_config *config,
                                      const struct worker *worker)
{
    if (worker->empty_platforms.count > 0)
        return arena_format(arena, "the platform %s has no device",
                            worker->empty_platforms.items[0]);
    if (*config->icd)
        return arena_format(arena, "the ICD loader finds no platform in %s", config->icd);
    return "the ICD loader finds no platform";
}

struct survey opencl_probe(struct arena *arena, const struct target_config *config)
{
    struct error error;
    struct worker *worker = worker_start(config, NO_DEVICE, INFINITY, &error);
    if (!worker)
        return (struct survey){.config = config, .problem = arena_strdup(arena, error.message)};
    struct survey survey = {.config = config, .problem = no_platform_reason(arena, config, worker)};
    for (size_t d = 0; d < worker->devices.count; d++) {
        // A round trip through a message is a deep copy.
        struct text copy = text_new(arena);
        device_write(&copy, &worker->devices.items[d]);
        struct message message = {.rest = {(const uint8_t *)copy.data, copy.length}};
        APPEND(arena, survey.devices, device_read(arena, &message));
    }
    worker_stop(worker);
    if (survey.devices.count > 0 || !config->fallback_variable)
        return survey;
    struct target_config *fallback = arena_copy(arena, config, sizeof *config);
    APPEND(arena, fallback->variables, config->fallback_variable);
    fallback->fallback_variable = NULL;
    return opencl_probe(arena, fallback);
}
