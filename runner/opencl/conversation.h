// Puts a case into the protocol's terms, and the worker's replies into an execution.
#pragma once

#include "case/case.h"
#include "oracle/execution.h"
#include "runner/opencl/protocol.h"

struct request {
    struct bytes message;
    bool builds_only;
};

// requests.c
// False if the case cannot take the route.
bool job_encode(struct arena *arena, const struct test_case *test, enum route route,
                bool builds_only, struct request *request, struct error *error);

// The same job, for a fork of the worker to carry out.
struct request request_in_fork(struct arena *arena, struct request request);

// replies.c
// False if the reply makes no sense for the case, as after a driver has corrupted the worker.
// So the steps, arguments and sizes in an execution can be trusted.
bool execution_take_reply(struct arena *arena, const struct test_case *test,
                          struct execution *execution, struct message *reply);
