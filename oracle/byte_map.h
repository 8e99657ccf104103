// A failed case's arguments, member by member: the `bytes` note of docs/reference/case-file.md.
#pragma once

#include "oracle/verdict.h"

// Lines for the arguments that have wrong bytes or, where none has, for those that are structs.
const char *byte_map(struct arena *arena, const struct test_case *test,
                     const struct reference *reference, const struct execution *execution);
