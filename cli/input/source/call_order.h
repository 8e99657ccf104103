// Calls whose order C leaves open. The module has only the order that clang chose.
#pragma once

#include "case/case.h"

// Whether two operands of one operator or call each come from a call that touches memory, and one
// of those writes it. The module must be clang's unoptimised one.
bool depends_on_call_order(const struct test_case *test);
