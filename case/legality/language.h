// Which instructions have no counterpart in OpenCL C 1.2. It has no group functions, it orders
// memory only within a work-group, its atomics are relaxed, and its struct arguments hold no
// pointers.
#pragma once

#include "case/case.h"

bool is_sub_group_variable(const struct module *module, const struct instruction *instruction);
// OpenCL C 3.0 will do too, with the right optional features.
bool needs_opencl_c_2(const struct module *module, const struct instruction *instruction);
// Partial work-groups need it too.
bool case_needs_opencl_c_2(const struct test_case *test);
