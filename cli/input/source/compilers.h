// Finds clang and llvm-spirv.
#pragma once

#include "support/error.h"

struct compilers {
    const char *clang, *llvm_spirv;
};

// Each may be NULL, and then the environment or the PATH decides. Call it before any thread starts.
void compilers_name(const char *clang_program, const char *translator_program);

enum compilers_status {
    COMPILERS_FOUND,
    COMPILERS_MISSING, // the error says what to install
    COMPILERS_MISNAMED,
};

// It searches once. Any thread may call it.
enum compilers_status compilers_find(struct compilers *compilers, struct error *error);
