// Mends the ways in which a common compiler's output is invalid but plain in its meaning, and says
// so. A driver may refuse an invalid module, so it gets the mended one.
#pragma once

#include "case/file/case_file.h"

// Both are indexed, and neither need be valid.
struct module mend_module(struct arena *arena, const char *path, const struct module *module);
// The same for a file's module, which reading may have mended already.
struct module mend_file(struct arena *arena, const char *path, const struct case_source *source);
