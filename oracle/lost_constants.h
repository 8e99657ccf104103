// Specialization constants whose SpecId a transform has dropped. That is right only if no result
// depends on them.
#pragma once

#include "case/case.h"

// The first id that the launch sets and the output lacks, or NULL.
const struct step *lost_set(const struct test_case *original, const struct module *output);
// Whether other values for the ids that the output lacks would change the original's results.
bool lost_ids_matter(const struct test_case *original, const struct module *output);
