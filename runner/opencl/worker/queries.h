// Asks a device about itself. A query that fails reads as 0 or "".
#pragma once

#include "runner/opencl/worker/worker.h"

const char *device_string(struct arena *arena, cl_device_id device, cl_device_info query);
uint64_t device_number(cl_device_id device, cl_device_info query, size_t size);
// 21 for OpenCL 2.1.
uint64_t device_version(struct arena *arena, cl_device_id device);
struct device_limits query_limits(struct arena *arena, cl_device_id device);
// Why no case can run on it, or "".
const char *unusable_reason(struct arena *arena, cl_device_id device);
