// How much of what a kernel wrote a result has checked.
#pragma once

#include "oracle/verdict.h"

// Counts scalars. A value that the kernel leaves as the host passed it is in neither number.
struct comparison {
    size_t compared, not_compared;
};

// Of a run that passes.
struct comparison comparison_by_reference(const struct reference *reference);
struct comparison comparison_of(const struct test_case *test, const struct reference *reference,
                                const struct verdict *verdict);
// One line, which begins with "warning: " if most values were not compared.
const char *comparison_describe(struct arena *arena, const struct reference *reference,
                                struct comparison comparison);
