// The lengths of a module's arrays, which specialization can decide.
#pragma once

#include "case/launch.h"

// By the id of the array type. A length is 0 if it cannot be computed, or if the launch's builds
// differ in it. With no build, or no launch, the defaults hold.
const uint64_t *array_lengths(struct arena *arena, const struct module *module,
                              const struct launch *launch);
