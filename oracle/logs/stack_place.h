// Where in a driver a stack is: "TOP < CALLER", its top two distinct functions, each a name or else
// "LIBRARY+0xOFFSET". After an overflow, two functions of the recursion, wherever in it the stack
// ran out.
#pragma once

#include "support/text.h"

// The place of a stack whose top is in a compiled kernel.
#define GENERATED_CODE "generated code"

// Both return NULL if there is no frame of the driver's. `report` begins at CRASH_MARKER.
const char *worker_stack_place(struct arena *arena, const char *report);
// LLVM prints its own stack, which is all there is when a driver's helper program crashes.
const char *llvm_stack_place(struct arena *arena, const struct strings *lines);
// Of the stack in a sanitizer's report.
const char *sanitizer_stack_place(struct arena *arena, const struct strings *stack);

bool is_llvm_stack_line(const char *line);
