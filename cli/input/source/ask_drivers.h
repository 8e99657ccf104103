// Learns from the drivers what clang would have told of a source file.
#pragma once

#include "case/original_source.h"
#include "cli/input/input.h"

// Gives the module that stands in, and sets whether the source needs a newer language. False if
// there is no driver, or all refuse the source.
bool ask_drivers(struct arena *arena, const char *path, const struct drivers *drivers,
                 const char *build_options, struct original_source *source, struct module *module,
                 struct error *error);
