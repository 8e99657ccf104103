// spirvet-worker: the only program that loads a driver. It needs libc and the ICD loader, and
// speaks runner/opencl/protocol.h over its standard streams, so any launcher can stand in front of
// it.
#pragma once

#include "runner/child/child.h"
#include "runner/opencl/device.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_ext.h>

struct session {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    clCreateProgramWithILKHR_fn create_program;
};

// main.c
// Finished messages, in one write.
void send_bytes(struct bytes left);
void send_message(struct text *message);
void send_string(struct arena *arena, enum message_kind kind, const char *string);

// lifetime.c
// When the supervisor is gone, removes the scratch folder and kills the process group.
void die_with_supervisor(int requests, const char *scratch);
// Starts that watch again in a fork, which has no other threads.
void start_watchdog(void);

// heap.c
// Moves a little of the heap above `start` to huge pages, if that will pay. No address or byte
// changes. Returns where to go on.
char *collapse_heap(char *start);

// devices.c
// Describes every device, and opens the one at `wanted` unless that is NO_DEVICE.
void open_devices(struct arena *arena, uint64_t wanted, struct session *session);

// instrumentation.c
// The edges that were reached since the last call, as in runner/edges.h.
struct bytes take_edges(struct arena *arena);

// job.c
void run_job(struct arena *arena, const struct session *session, struct message *fields);
