// What spirvet and its worker say to each other. A message is a kind, a length and fields; a field
// is a 64-bit little-endian number, or a length and that many bytes.
#pragma once

#include "support/text.h"

enum { PROTOCOL_VERSION = 8, MAX_MESSAGE_BYTES = 128 << 20, NO_DEVICE = 0xffff };

enum message_kind {
    // To the worker.
    // version, scratch folder, start-up cache, driver library or "", device or NO_DEVICE,
    // count, NAME=VALUE...
    MESSAGE_HELLO = 0x53505601,
    // module or nothing, whether it prints, count, steps...; a step is its program, a job_step and
    // its fields
    MESSAGE_JOB,
    MESSAGE_FORKED_JOB, // the same, for a fork of the worker to carry out

    // From the worker. Each request is answered by some of these and then MESSAGE_DONE.
    MESSAGE_DEVICE,         // the fields of device_write()
    MESSAGE_EMPTY_PLATFORM, // name
    MESSAGE_CALL,           // step, which refusal from 1 or 0, function: it is about to be called
    MESSAGE_BUFFER,         // step, argument, bytes
    MESSAGE_PRINTED,        // whether it is cut off, text: standard output during this step
    MESSAGE_ERROR,          // code, build log: the last call gave a wrong code
    MESSAGE_REFUSAL,        // reason: the worker cannot start, or the device cannot take the job
    MESSAGE_EDGES,          // as in edges.h: what the job reached in an instrumented driver
    MESSAGE_FORK_ENDED, // signal or 0, exit status: it did not finish its job. Also of a command.
    MESSAGE_SIGNATURES, // lines: "kernel X Y Z NAME", and "SPACE TYPE" for each parameter
    MESSAGE_DONE,
};

// A refusal is a SpecId or an index, a size, whether the value is NULL, and the right code.
enum job_step {
    JOB_SET,         // id, bytes
    JOB_REFUSED_SET, // refusal
    JOB_BUILD,       // job_build, options, count, kernel to compile...
    // OpenCL C, whether it needs 2.0 or later, whether to send MESSAGE_SIGNATURES, and as
    // JOB_BUILD: in place of the program so far
    JOB_BUILD_SOURCE,
    JOB_NOTHING,
    // kernel, the step that used the kernel object last (or this one), whether a later step does,
    // dimensions, (global, local, offset)..., count, (whether it is kept, job_argument, field)...,
    // count, refusal...
    JOB_RUN,
};

enum job_build { JOB_AT_ONCE, JOB_COMPILE_AND_LINK, JOB_COMPILE_ALONE };

enum job_argument {
    JOB_VALUE,  // bytes
    JOB_BUFFER, // bytes
    JOB_LOCAL,  // size
    JOB_SVM,    // bytes, count, (argument, offset)... of the pointers to it
};

struct text message_new(struct arena *arena, enum message_kind kind);
void message_add_number(struct text *message, uint64_t number);
void message_add_bytes(struct text *message, struct bytes bytes);
void message_add_string(struct text *message, const char *string);
struct bytes message_finish(struct text *message);

// Reading past the end gives zeros and sets `is_broken`, so a caller checks once.
struct message {
    enum message_kind kind;
    struct bytes rest;
    bool is_broken;
};

// The length of the first message in `received`, or 0 if it has not all arrived.
size_t message_open(struct bytes received, struct message *message);
uint64_t message_number(struct message *message);
struct bytes message_bytes(struct message *message);
const char *message_string(struct arena *arena, struct message *message);
