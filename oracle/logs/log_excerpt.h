// The lines of a driver's log that a person needs.
#pragma once

#include "support/text.h"

// At most so many, and a line for each gap. Errors come first, with what stands around them, and
// then the top of the stack. Frames of spirvet and of signal handlers are left out.
const char *log_excerpt(struct arena *arena, const char *log, size_t most_lines);
