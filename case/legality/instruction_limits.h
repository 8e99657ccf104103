// The part of a device's limits that concerns single instructions: memory order, and floats.
#pragma once

#include "case/legality/device_limits.h"

// Why the device need not run the instruction as the reference does, or NULL if it must.
const char *instruction_unfit_reason(const struct test_case *test,
                                     const struct instruction *instruction,
                                     const struct device_limits *limits);
// False for an atomic or a fence whose scope or order the device's queries do not name.
bool has_reported_ordering(const struct module *module, const struct instruction *instruction,
                           const struct device_limits *limits);
