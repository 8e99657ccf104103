// The folders of --known.
#pragma once

#include "cli/options.h"
#include "fuzzers/gate/known.h"

// Only reads them. Free the list even after a failure.
bool known_list_load(struct known_list *known, const struct options *options, struct error *error);
