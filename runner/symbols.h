// Names the frames of a crashed worker's stack, from the libraries' symbol tables.
#pragma once

#include "support/text.h"

// Returns the worker's output with a space and the function's name after each frame that has one
// here. A frame in a file below `scratch` is of a compiled kernel, and begins with its
// "[0xADDRESS]" as those in no file do. Any thread may call this.
const char *symbols_name_stack(struct arena *arena, const char *output, const char *scratch);
