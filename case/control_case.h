// A case that any working driver passes.
#pragma once

#include "case/legality/device_limits.h"

// What stands for it in a worker's history.
extern const struct bytes control_label;

const struct test_case *control_case(struct arena *arena, const struct device_limits *limits);
