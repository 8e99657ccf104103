// The `source` route: a specialised module as OpenCL C 1.2, for devices that take no SPIR-V and to
// tell whether a bug needs SPIR-V at all.
#pragma once

#include "case/case.h"

// The program as it is after the build at `build_step` of the launch. Its kernels take the same
// argument bytes as the module's. NULL, with the instruction named, if it cannot be lowered.
const char *lower_to_source(struct arena *arena, const struct test_case *test, size_t build_step,
                            struct error *error);
// What an entry point is called in that program: its own name, unless C does not allow that.
const char *source_kernel_name(struct arena *arena, const struct test_case *test,
                               const char *entry_point);
// How that program spells the type of a value that one of its kernels takes.
const char *source_type_name(struct arena *arena, const struct test_case *test,
                             const struct type *type);
