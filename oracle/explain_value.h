// The part of an explanation that is about wrong values in buffers.
#pragma once

#include "oracle/explain.h"

// The parameters are those of explain().
void explain_wrong_values(struct text *text, const struct test_case *test,
                          const struct reference *reference, const struct result *results,
                          size_t count, size_t index, const struct signature *signature);
