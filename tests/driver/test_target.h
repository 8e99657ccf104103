// For unit tests: a target on the test driver, and cases for it.
#pragma once

#include "runner/target.h"
#include "tests/unit/fixture.h"

#include <math.h>

#define PATIENT ((struct run_options){.limits = {.timeout = 60, .deadline = INFINITY}})

// It is called "faulty" in FOLDER/targets.ini, and lasts until the end of the test.
struct target *open_test_target(const char *folder, const char *faults);
int close_test_target(void **state);
#define RUN_ON_DRIVER(name) cmocka_unit_test_setup_teardown(name, make_folder, close_test_target)

// A file of tests/system/cases, without its suffix.
const struct test_case *sample_case(const char *name);
