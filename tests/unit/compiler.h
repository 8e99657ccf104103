// Makes modules from the OpenCL C in kernels/, with clang and llvm-spirv.
#pragma once

#include "tests/unit/fixture.h"

// Compiles kernels/NAME.cl to the file `path`, or fails the test. Options are words for a shell.
void compile_kernel(const char *name, const char *clang_options, const char *translator_options,
                    const char *path);
