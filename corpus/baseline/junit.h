// Replayed results as JUnit XML, with the elements that GitLab and Jenkins read.
#pragma once

#include "corpus/baseline/changes.h"

// A suite for each target. A failure is what makes replay exit with 1: with `has_expectations` an
// unexpected result, and otherwise any that is held against a driver.
const char *junit_write(struct arena *arena, const struct test_results *results,
                        bool has_expectations);
