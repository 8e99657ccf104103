// The part of a device's limits that concerns single instructions: memory order, and floats.
#pragma once

#include "case/device_limits.h"

// Why the device need not run the instruction as the reference does, or NULL if it must.
const char *instruction_unfit_reason(const struct test_case *test,
                                     const struct instruction *instruction,
                                     const struct device_limits *limits);
