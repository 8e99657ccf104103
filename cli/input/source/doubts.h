// Where a driver may read the source in another way than clang did, and be right.
#pragma once

#include "case/case.h"
#include "case/original_source.h"
#include "cli/input/source/compile.h"
#include "cli/input/source/lines.h"

// Whether a pragma turns contraction off for the whole program.
bool forbids_contraction(struct source_lines lines);
// Fills in the probe, its branches, the extensions, and the doubts that the text shows.
void find_doubts(const struct compilation *compilation, struct source_lines lines,
                 struct original_source *source);
// The warning that tells of undefined behaviour which the module no longer has, or NULL.
const char *undefined_by_warning(const struct compilation *compilation);
// Why C's rules on the order of calls or on aliasing may leave the values open, or NULL.
const char *module_doubt(const struct test_case *test);
