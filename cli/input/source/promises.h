// What clang tells the reference, and drivers need not hear: that signed arithmetic does not
// overflow, and when each variable lives. Few drivers take the extension for the first, and
// llvm-spirv writes the second with sizes that SPIR-V forbids.
#pragma once

#include "case/case.h"

// Ids keep their numbers, so what the reference said of `test` holds for the result.
struct test_case *without_promises(struct arena *arena, struct test_case *test);
