// The state of one launch in the worker. Each function that returns false has reported why.
#pragma once

#include "runner/opencl/worker/worker.h"

struct program_object {
    cl_program own;
    cl_program linked; // the executable, if the last build was a compile and a link
};

struct kernel_argument {
    size_t size;
    void *bytes;   // NULL for local memory
    cl_mem memory; // of a buffer
    void *svm;     // of a buffer that is no parameter's
    bool is_kept;
};

struct kernel_object {
    cl_kernel kernel;
    struct kernel_argument *arguments;
    size_t count;
};

struct job {
    struct arena *arena;
    const struct session *session;
    struct message *fields;
    struct bytes module; // empty on the source route
    bool prints;
    struct program_object programs[MAX_PROGRAMS];
    struct kernel_object *kernels; // by the step that used each last

    uint64_t step;
    struct program_object *program;
    const char *announced;
    uint64_t refusals; // so far in this step
};

struct refused_call {
    cl_uint target;
    size_t size;
    void *value;
    cl_int code;
};

// job.c
void announce(struct job *job, const char *function);
bool check_code(const struct job *job, cl_int status, cl_int right, const char *log);
bool check(const struct job *job, cl_int status);
#define CALL(job, function, ...) (announce(job, #function), check(job, function(__VA_ARGS__)))
// A host's struct is aligned as its type demands, and a driver may count on that.
void *aligned_copy(struct arena *arena, struct bytes bytes);
// Also announces the call.
struct refused_call read_refusal(struct job *job, const char *function);

// programs.c
// Makes the step's program of the module, unless there is one already.
bool create_program(struct job *job);
bool set_constant(struct job *job);
bool set_constant_wrongly(struct job *job);
bool build(struct job *job);
bool build_source(struct job *job);
bool release_program(struct job *job, struct program_object *program);

// signatures.c
bool send_signatures(struct job *job, cl_program program);

// capture.c
// NULL if standard output cannot be captured.
struct capture *capture_start(struct job *job);
// Sends what was written since.
void capture_finish(struct job *job, struct capture *capture);

// svm.c
// Fills an SVM buffer, and puts its address in the structs among `arguments` that point to it.
bool prepare_svm_buffer(struct job *job, struct kernel_argument *arguments,
                        struct kernel_argument *buffer, struct kernel_argument *earlier);
bool declare_svm_buffers(struct job *job, const struct kernel_object *object);
bool read_svm_buffer(struct job *job, const struct kernel_argument *buffer, void *bytes);
void free_svm_buffers(struct job *job, const struct kernel_object *object);

// kernels.c
bool run(struct job *job);
bool release_kernel(struct job *job, struct kernel_object *object);
