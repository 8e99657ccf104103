// Edits a pattern out of a case, changing as little as it can.
#pragma once

#include "case/edit/variations.h"
#include "case/tags/pattern.h"
#include "corpus/minimizer/minimizer.h"

// Edits only the pattern's key sites, and what they are made of. False if that will not do.
// `usual` is the kind of edit that last served for this bug, or NULL; it is tried first.
bool repair_case(struct arena *arena, const struct test_case *test, const struct pattern *pattern,
                 const struct variation **usual, struct candidate *repaired);
