// The files that come with spirvet: regressions/ and spirvet.sbatch.
#pragma once

#include "support/arena.h"
#include "support/error.h"

// Their folder, as an absolute path, or NULL if it is missing.
const char *data_folder(struct arena *arena, struct error *error);
