// A function's name as a person would say it: qualified, but without arguments, template arguments
// or the suffixes that compilers add to its pieces and copies.
#pragma once

#include "support/text.h"

// The symbol is of C, C++ or Rust, mangled or not.
const char *function_name(struct arena *arena, const char *symbol);
