// From OpenCL C or HIP to a whole case. docs/reference/input.md says what a user may count on.
#pragma once

#include "cli/input/input.h"

// `text` need not be what `path` holds: the path is for messages and for finding headers. The
// case's `source` has the text for drivers. Source that clang refuses is INPUT_BAD.
enum input_status input_compile(struct arena *arena, const char *path, const char *text,
                                bool is_hip, const struct launch_overrides *overrides,
                                struct input *input, struct error *error);
// The same, but where the compilers are missing or break down, `drivers` tell the kernels'
// parameters. The case then has no module to judge: see `no_module`.
enum input_status input_compile_for(struct arena *arena, const char *path, const char *text,
                                    bool is_hip, const struct launch_overrides *overrides,
                                    const struct drivers *drivers, struct input *input,
                                    struct error *error);
