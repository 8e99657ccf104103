// What a wrong value is computed from, and how to say so. The trace shows which instructions the
// value comes from, but not which of them is at fault.
#pragma once

#include "oracle/verdict.h"

// Keeps what it has found out for the next wrong value. The caller fills in the first three fields.
struct tracer {
    struct arena *arena;
    const struct test_case *test;
    const struct reference *reference;
    const struct trace *trace;
    size_t traced_steps;        // the step of `trace`, plus 1
    struct derivation **stores; // by position
};

// Whether the value is the result of a computation, and was not merely moved. Then `operation` is
// the name of the only one that it comes from, or "".
bool tracer_finds_computation(struct tracer *tracer, const struct mismatch *mismatch,
                              const char **operation);
// Lists the instructions, and blames none.
void tracer_describe(struct tracer *tracer, struct text *text, const struct mismatch *mismatch);

// "`u_mad_sat(1, 1, 0xffffffff)` on `<2 x i32>`". Where lanes do not mix, it has only one.
void event_describe(struct text *text, const struct test_case *test, const struct trace *trace,
                    uint32_t event, size_t lane);
// As in that text.
void number_describe(struct text *text, const struct type *scalar, uint64_t bits);
