#include "support/retry.h"

#include "support/clock.h"

#include <errno.h>

bool await_retry(int failure, int *retries)
{
    const int most_retries = 7;
    const double first_pause = 0.05;
    const bool may_pass = failure == ESTALE || failure == EIO || failure == EINTR ||
                          failure == EAGAIN || failure == EBUSY || failure == ETIMEDOUT;
    if (!may_pass || *retries == most_retries)
        return false;
    clock_sleep(first_pause * (1 << (*retries)++));
    return true;
}
