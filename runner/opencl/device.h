// A device as its driver describes it.
#pragma once

#include "case/legality/device_limits.h"
#include "runner/opencl/protocol.h"

struct device {
    const char *platform, *vendor, *name, *version, *driver_version;
    const char *library, *build_id; // of the driver
    const char *host;
    const char *unusable; // why no case can run on it, or ""
    bool is_gpu;
    struct device_limits limits;
};

void device_write(struct text *message, const struct device *device);
struct device device_read(struct arena *arena, struct message *message);
