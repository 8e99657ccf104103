// A stack as a person wants it, whoever printed it: the worker, LLVM, a sanitizer or Rust.
#pragma once

#include "support/text.h"

struct shown_stack {
    size_t lines;          // that it takes in the log; 0 if none begins there
    struct strings frames; // from the fault down, without spirvet's and those that report it
};

struct shown_stack stack_for_reader(struct arena *arena, const struct strings *log, size_t first);
