// Verdicts in the user's terms.
#pragma once

#include "oracle/verdict.h"

// Lines that say what went wrong on results[index], and what the others gave in its place. With a
// signature, only the wrong values that have it.
const char *explain(struct arena *arena, const struct test_case *test,
                    const struct reference *reference, const struct result *results, size_t count,
                    size_t index, const struct signature *signature);
// The telling part of the build log and of the driver's output.
const char *explain_logs(struct arena *arena, const struct execution *execution, size_t most_lines);
const char *whole_log(struct arena *arena, const struct execution *execution);
// One line: "mismatch (violation): wrong constant", or "skip: REASON".
const char *verdict_summary(struct arena *arena, const struct verdict *verdict);
// What a byte of an output buffer is: "element [0] of argument 1, from member .2 of argument 0".
const char *explain_leaf(struct arena *arena, const struct test_case *test,
                         const struct reference *reference, const struct traced_argument *buffer,
                         size_t offset);
