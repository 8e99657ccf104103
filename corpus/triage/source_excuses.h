// The reference judges what clang made of a user's source. A driver compiles that source itself,
// with its own macros, versions and extensions, and so may rightly do something else.
#pragma once

#include "corpus/triage/trial.h"

// Turns a failure that proves nothing for that reason into a skip or a divergence.
void excuse_source(const struct trial *trial, struct target *target, struct verdict *verdict);
