// What happened when a target was given a case. The oracle needs no more of the runner than this.
#pragma once

#include "support/text.h"

enum outcome {
    OUTCOME_PASS,
    OUTCOME_MISMATCH,
    OUTCOME_CRASH,
    OUTCOME_HANG,
    OUTCOME_BUILD_FAILURE,
    OUTCOME_API_ERROR,
    OUTCOME_FLAKY,
    OUTCOME_SKIP,
    OUTCOME_COUNT,
};

// How a module reaches the driver: as it is, or specialised and lowered to OpenCL C.
enum route { ROUTE_IL, ROUTE_SOURCE };

// What a target does with a module. Only a device computes.
enum backend {
    BACKEND_DEVICE,
    BACKEND_NO_RESULTS, // a driver that builds and launches, on a shim or a simulator
    BACKEND_COMPILE,    // a command that reads the module
    BACKEND_TRANSFORM,  // a command that writes another, which the reference runs
    BACKEND_COUNT,
};

// How far a run has come. PHASE_NONE is before the first, and cleaning up.
enum phase { PHASE_NONE, PHASE_LOAD, PHASE_SPECIALISE, PHASE_BUILD, PHASE_LAUNCH, PHASE_READ };

// Every buffer ends in this many bytes that no kernel may touch.
enum { GUARD_BYTES = 256 };

// A buffer after a run, guard included.
struct readback {
    size_t step, argument;
    struct bytes bytes;
    // If the reference computed it from a transform's output: what it knows of each byte.
    const struct traced_argument *traced;
};

// What came on standard output during one run of a module that calls printf.
struct printed_text {
    size_t step;
    const char *text;           // with a space for each NUL
    const char *why_may_differ; // from the right text, through no fault; or NULL
};

struct execution {
    // OUTCOME_PASS only says that all steps ran: mismatch and flaky are the oracle's to give.
    enum outcome outcome;
    enum route route;
    enum backend backend;
    enum phase phase;
    const struct device_limits *limits; // or NULL
    bool builds_only;                   // no kernel ran, so a pass says nothing about values
    bool was_forked;                    // it ran in a fork of its worker, as in runner/forking.h
    bool was_cut_short;                 // a skip, because time was up or the user asked to stop
    bool was_unavailable;   // a skip, because no worker would start, one was killed, or memory ran
                            // short
    const char *reason;     // for a skip; otherwise the signal, the error code or the like
    const char *call;       // the OpenCL function or the program that failed
    size_t step;            // of the launch
    size_t refusal;         // which of the step's refused calls that was, from 1; or 0
    const char *build_log;  // after a build failure
    const char *output;     // what the driver printed, and a crash's stack
    const char *chatter;    // lines that a command prints when all is well too; or NULL
    const char *signatures; // of a program's kernels, as the driver tells them, if it was asked
    double slowest_call;    // in seconds
    double slowest_launch;  // likewise, of the calls that run a kernel
    double timeout;         // what its last call was allowed
    // What starting a worker last cost, if this run has left its worker spent; otherwise 0.
    double restart_seconds;
    struct bytes edges; // of an instrumented driver, as in edges.h
    LIST(struct readback) buffers;
    LIST(struct printed_text) printed;
    LIST(struct bytes) history; // the labels of its worker's last runs before it, oldest first
};

const char *route_name(enum route route);
const char *outcome_name(enum outcome outcome);
bool outcome_parse(const char *name, enum outcome *outcome);
// Neither a pass nor a skip.
bool outcome_is_failure(enum outcome outcome);
// Whether it is a part of making and building a program.
bool phase_builds(enum phase phase);

const char *backend_name(enum backend backend);
bool backend_parse(const char *name, enum backend *backend);
bool backend_is_command(enum backend backend);
// The sentence that goes with each of its results, or NULL for a device.
const char *backend_notice(enum backend backend);

struct execution execution_new(void);
struct execution execution_skipped(const char *reason);
struct execution execution_cut_short(void);
struct execution execution_unavailable(const char *reason);
// The first failure stands: a driver that has given an error often crashes while cleaning up.
void execution_fail(struct execution *execution, enum outcome outcome, const char *reason);
// Whether it ran to its end, and has buffers that say something.
bool execution_has_values(const struct execution *execution);
// NULL if the run did not get that far.
const struct readback *execution_buffer(const struct execution *execution, size_t step,
                                        size_t argument);

// The worker prints this, a signal's number and a stack to the driver's output when it crashes.
#define CRASH_MARKER "spirvet-worker: caught signal "
