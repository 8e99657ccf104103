// Finds the instruction that makes a value wrong, by experiment. Each one that the value comes from
// runs in a kernel of its own. One is blamed only if that kernel fails again and again, and passes
// when it only copies the operands and the result.
#pragma once

#include "corpus/triage/trial.h"

// For the first wrong value of each of the first few signatures.
void find_culprits(const struct trial *trial, struct target *target, struct verdict *verdict);
