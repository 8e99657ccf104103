// Makes API calls go wrong as TEST_DRIVER_FAULTS asks.
#pragma once

#include "oracle/reference.h"
#include "tests/driver/driver.h"

// An API call in progress, and what a fault can change about it.
struct call {
    const char *name;
    cl_program program; // NULL if the call has none
    const char *text;   // what follows the colon in the kind at hand, or NULL
    cl_int status;
    bool is_ignored;

    // Only after a kernel has run:
    const struct reference *reference;
    const cl_mem *buffers; // by argument
};

struct fault_kind {
    const char *name;
    const char *default_call;
    void (*strike)(struct call *call);
};

// NULL if there is none of that name.
const struct fault_kind *fault_kind_named(const char *name);

void faults_count_build(void);
// At the end of its life, for the condition after=FEATURE.
void faults_remember(cl_program program);
// Returns the call's status, if it returns.
cl_int faults_strike(struct call *call);
cl_int faults_at(const char *name, cl_program program);

// Whether the kernel put a defined value there.
bool byte_was_written(const struct traced_argument *buffer, size_t offset);
