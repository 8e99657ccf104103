// Pastes a program's headers into it, so that a driver needs no file: it may run in a sandbox or on
// another machine, and drivers differ in where they search.
#pragma once

#include "support/text.h"

// `folders` are those of -I. An #include that names no header there stays, as does one that a
// macro computes; `has_includes` tells if any did.
const char *paste_includes(struct arena *arena, const char *path, const char *text,
                           const struct strings *folders, bool *has_includes);
