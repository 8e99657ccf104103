// The rules that spirv-val does not check. case_create() applies them to every case.
#pragma once

#include "case/case.h"

// The OpenCL SPIR-V Environment's rules, and those that older validators miss.
bool check_module(struct arena *arena, const struct test_case *test, struct error *error);
// That the launch fits the module.
bool check_launch(const struct test_case *test, struct error *error);
