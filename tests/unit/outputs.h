// What the reference makes of a case.
#pragma once

#include "oracle/reference.h"
#include "tests/unit/sketch.h"

// The bytes of every buffer of every run, with ".." for those that are not to be compared.
const char *case_outputs(const struct test_case *test);
// The same as signed 32-bit numbers, like "1 -2 ? | 3".
const char *case_output_words(const struct test_case *test);
struct reference assert_case_stops(const struct test_case *test, enum reference_status status,
                                   const char *cause);
// As sketch_case(), with OpenCL.std as %std, generic pointers, bit fields and wrap decorations.
struct test_case *extended_sketch_case(struct sketch sketch);
