// Takes out of a compiled module what would keep drivers from running it.
#pragma once

#include "case/case.h"

// Clang tells the reference that signed arithmetic does not overflow, and when each variable lives.
// Few drivers take the extension for the first, and llvm-spirv writes the second with sizes that
// SPIR-V forbids. Ids keep their numbers, so what the reference said of `test` still holds.
struct test_case *without_promises(struct arena *arena, struct test_case *test);
// Newer clangs give a HIP module variables that only its host code uses.
struct module without_unused_globals(struct arena *arena, const struct module *module);
