// How two versions of a case differ, whatever numbers their ids have.
#pragma once

#include "case/case.h"

// The launch and the module, without notes and expected values.
const char *case_listing(struct arena *arena, const struct test_case *test);
// Of two such listings: lines "- OLD" and "+ NEW", with the ids of `before`. NULL if either is too
// long to compare.
const char *listing_diff(struct arena *arena, const char *before, const char *after);
