// The control of an experiment: a case that any working driver passes. A target that fails it is
// broken or badly set up, and its other failures say nothing about their cases.
#pragma once

#include "case/device_limits.h"

const struct test_case *control_case(struct arena *arena, const struct device_limits *limits);
