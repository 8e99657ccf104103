// What expectation files and JUnit call a file. A name does not depend on where the file lies.
#pragma once

#include "support/text.h"

// The file's own name less ".spvasm", and for a file in flaky/HASH/ "HASH/" before that.
const char *path_stem(struct arena *arena, const char *path);
// Spells as %NN the bytes that mean something in an expectation file, or are not printable.
const char *name_escape(struct arena *arena, const char *name);
// With its folder resolved, so that the folders above it can be read off.
const char *path_resolve(struct arena *arena, const char *path);

// As a corpus names its cases: the same name is the same case.
bool name_is_hash(const char *name);
// The folder flaky/HASH that holds the file, or NULL.
const char *sequence_folder(struct arena *arena, const char *path);
