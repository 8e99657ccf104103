#pragma once

#include "case/module.h"

// With opaque pointers, llvm-spirv gives printf a pointer to a whole array of characters.
// OpenCL.std asks for a pointer to the first, so this casts it. The module need not be valid.
struct module with_string_operands_cast(struct arena *arena, const struct module *module);
