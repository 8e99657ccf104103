// Errors that a network file system gets over.
#pragma once

#include <stdbool.h>

// A stale NFS handle is looked up afresh by the next call.
enum { TRIES_WHEN_STALE = 4 };

// Waits ever longer, six seconds in all, if the error may pass. False if it is final.
bool await_retry(int failure, int *retries);
