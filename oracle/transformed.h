// What a transform's output is worth. The reference runs it in a device's place, so the verdict on
// its values is reached as for any target.
#pragma once

#include "case/case.h"
#include "oracle/execution.h"

// `execution` is that of the tool, which has passed. It gains the buffers of `original`'s launch;
// or fails, if the output is invalid or undefined; or is skipped, if the reference cannot tell.
// With `may_freeze`, the output need not keep its specialization constants.
void run_transformed(struct arena *arena, const struct test_case *original, struct bytes output,
                     bool may_freeze, struct execution *execution);
