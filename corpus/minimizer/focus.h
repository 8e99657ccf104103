// One value that a driver got wrong. The reference can say whether a smaller case still gives it,
// so much of a case can be cut away without asking the driver.
#pragma once

#include "oracle/reference.h"

// A leaf of a buffer after a run. With a size of 0 there is none.
struct wrong_value {
    size_t step, argument, offset, size;
};

struct focus {
    // These outlast the removal of other steps. NULL if the case has no such value.
    const char *kernel;
    size_t earlier_runs; // of that kernel
    struct wrong_value place;
    uint64_t expected;
    bool is_written; // by the kernel; if not, the driver has spoilt what the host put there
    const struct slice *slice; // NULL if the run cannot be traced
};

struct focus focus_new(struct arena *arena, const struct test_case *test, struct wrong_value wrong);
bool focus_is_kept(const struct focus *focus, const struct test_case *test,
                   const struct reference *reference);
// Puts in, by id, the values that the wrong work-item had on its way to the wrong value.
void focus_prefer_values(const struct focus *focus, const uint8_t **values);
// Whether a run leaves a known value of its own in any buffer.
bool writes_any_value(const struct reference *reference);
