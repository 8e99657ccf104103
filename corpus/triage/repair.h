// Edits a pattern out of a case, changing as little as it can.
#pragma once

#include "case/tags/pattern.h"
#include "corpus/minimizer/minimizer.h"

// Edits only the pattern's key sites, and what they are made of. False if that will not do.
bool repair_case(struct arena *arena, const struct test_case *test, const struct pattern *pattern,
                 struct candidate *repaired);
