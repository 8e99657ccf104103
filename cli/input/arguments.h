// Applies --arg to a run, and gives the pointers in its struct arguments their buffers.
#pragma once

#include "cli/input/input.h"

// The run has an argument for each parameter, which may be ARGUMENT_DERIVED.
bool override_arguments(struct arena *arena, const struct test_case *test,
                        const struct launch_overrides *overrides, struct step *run,
                        struct error *error);
