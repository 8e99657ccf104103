// The test driver's objects and entry points. README.md says how to use it.
#pragma once

#include "case/features.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

// cl_khr_icd: every object begins with this table's address.
extern const cl_icd_dispatch dispatch_table;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): OpenCL's names
struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
};

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
    unsigned index;
};

struct _cl_context {
    const cl_icd_dispatch *dispatch;
};

struct _cl_command_queue {
    const cl_icd_dispatch *dispatch;
    cl_device_id device;
};

struct _cl_event {
    const cl_icd_dispatch *dispatch;
};

struct _cl_mem {
    const cl_icd_dispatch *dispatch;
    struct arena arena;
    uint8_t *bytes;
    size_t size;
};

struct _cl_program {
    const cl_icd_dispatch *dispatch;
    struct arena arena;
    struct test_case test; // its launch holds the sets and builds so far
    uint64_t hash;
    bool is_built, is_compiled;
    cl_program older;  // the next in live_programs
    cl_kernel kernels; // the newest that is not yet released
    const char *build_log;
    struct executable *executable; // compute.c makes it, from the last build
    // Worked out when first needed, and forgotten when the launch grows:
    feature_set features;
    bool has_features;
};

// It lives in its program's arena.
struct _cl_kernel {
    const cl_icd_dispatch *dispatch;
    cl_program program;
    const struct instruction *function;
    struct step run;
    cl_mem *buffers;           // by argument
    bool *is_fresh;            // by argument: set since the last run
    struct argument *launched; // the arguments of the last run, or NULL
    LIST(uintptr_t) svm_list;  // from clSetKernelExecInfo
    cl_kernel older;           // the next in its program's kernels
};
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

// platform.c
const char *setting(const char *name, const char *otherwise);
uint64_t number_setting(const char *name, const char *otherwise);
size_t sub_group_size(void); // 0 if it has none
bool has_partial_groups(void);
bool is_older_than(const char *version);
cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out);
// Passes a status through the last parameter of a function that returns an object.
bool report_status(cl_int status, cl_int *status_out);
cl_int get_platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count);
cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t room, void *out,
                         size_t *size_out);
cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out,
                      cl_uint *count);
cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void *out,
                       size_t *size_out);
cl_context create_context(const cl_context_properties *properties, cl_uint count,
                          const cl_device_id *chosen,
                          void (*notify)(const char *, const void *, size_t, void *),
                          void *user_data, cl_int *status);
cl_int get_work_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                           size_t room, void *out, size_t *size_out);
cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int *status);

// program.c
extern cl_program live_programs; // the newest
feature_set program_features(cl_program program);
// A constant that the launch sets can be an array's length.
void lay_out_types(struct arena *arena, struct test_case *test, const struct launch *launch);
cl_program create_program(cl_context context, const void *il, size_t size, cl_int *status);
cl_int set_constant(cl_program program, cl_uint id, size_t size, const void *value);
cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                     const char *options, void (*notify)(cl_program, void *), void *user_data);
cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices,
                       const char *options, cl_uint header_count, const cl_program *headers,
                       const char **header_names, void (*notify)(cl_program, void *),
                       void *user_data);
cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                        const char *options, cl_uint input_count, const cl_program *inputs,
                        void (*notify)(cl_program, void *), void *user_data, cl_int *status);
cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info query,
                      size_t room, void *out, size_t *size_out);
cl_int get_program_info(cl_program program, cl_program_info query, size_t room, void *out,
                        size_t *size_out);
cl_int release_program(cl_program program);

// kernel.c
cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                     cl_int *status);
cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                   size_t size, void *out, cl_uint wait_count, const cl_event *waits,
                   cl_event *event);
cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                    size_t size, const void *in, cl_uint wait_count, const cl_event *waits,
                    cl_event *event);
cl_int release_buffer(cl_mem buffer);
cl_kernel create_kernel(cl_program program, const char *name, cl_int *status);
cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value);
cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const size_t *offset, const size_t *global, const size_t *local,
                      cl_uint wait_count, const cl_event *waits, cl_event *event);
cl_int release_kernel(cl_kernel kernel);
cl_int finish(cl_command_queue queue);
cl_int wait_for_events(cl_uint count, const cl_event *events);
cl_int release_event(cl_event event);

// svm.c
void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, unsigned alignment);
void free_svm(cl_context context, void *address);
cl_int copy_svm(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                cl_uint wait_count, const cl_event *waits, cl_event *event);
cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value);
// Adds to a run the listed buffers that its structs point into. Other pointers stay numbers.
void bind_svm_buffers(struct arena *arena, cl_kernel kernel, const struct test_case *test,
                      struct step *run);

// compute.c
void load_buffer(struct arena *arena, const struct _cl_mem *buffer, const struct type *type,
                 struct argument *argument);
// The module with the types of its last build. NULL if it is illegal.
const struct test_case *program_as_built(cl_program program);
cl_int compute(cl_kernel kernel);

// journal.c
void journal(const char *format, ...) __attribute__((format(printf, 1, 2)));
// How often any process has asked for this counter before.
uint64_t journal_count(const char *counter);
