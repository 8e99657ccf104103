// The tests that the conformance suite lacks: a fixed list of small cases, one for each shape.
// corpus/regressions/suite/ holds them as files.
#pragma once

#include "case/case.h"

size_t suite_size(void);
// NULL means a bug in the list.
struct test_case *suite_case(struct arena *arena, size_t index, const char **name,
                             struct error *error);
