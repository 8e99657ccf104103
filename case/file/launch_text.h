// The parts of a launch as people type them, in a header or on the command line.
#pragma once

#include "case/case.h"

// "ID=HEX"
bool parse_set_step(struct arena *arena, const char *text, struct step *set, struct error *error);
// "8,4". Returns how many sizes there were, or 0 if they are not one to three numbers above 0.
size_t scan_sizes(const char **cursor, size_t sizes[3]);
// Likewise, but any number will do.
size_t scan_offsets(const char **cursor, size_t offsets[3]);
// What follows "arg:". Its numbers mean nothing yet: that needs the parameter's type.
bool parse_argument(struct arena *arena, const char *text, struct argument *argument,
                    struct error *error);
// Turns decimal numbers and raw bytes into the bits of each parameter's type. What does not fit the
// kernel at all is left for check_launch() to name.
bool resolve_arguments(struct arena *arena, const struct test_case *test, struct step *run,
                       struct error *error);
