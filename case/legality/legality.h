// The rules that spirv-val does not check.
#pragma once

#include "case/case.h"

// The limits that keep indexing and validation cheap. spirv_parse() applies them.
bool check_size(const struct module *module, struct error *error);
// case_create() applies these two to every case.
// The OpenCL SPIR-V Environment's rules, and those that older validators miss.
bool check_module(struct arena *arena, const struct test_case *test, struct error *error);
// That the launch fits the module.
// A part of the next, for a run whose arguments fit their types.
bool check_svm(const struct test_case *test, size_t step, struct error *error);
bool check_launch(const struct test_case *test, struct error *error);
// That a launch from a file, which may be a stranger's, has only harmless build options.
bool check_file_options(const struct launch *launch, struct error *error);
