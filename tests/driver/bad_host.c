// Preloaded into spirvet, this gives it a troubled file system or a wrong clock.
//
//   BAD_HOST_RENAME=before   every second rename fails with ESTALE
//   BAD_HOST_RENAME=after    every rename works, and then fails with ESTALE
//   BAD_HOST_FULL=TEXT       a rename to a path with this text fails with ENOSPC
//   BAD_HOST_CLOCK=SECONDS   is added to time()
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool renames_fail(const char *when)
{
    const char *setting = getenv("BAD_HOST_RENAME");
    return setting && strcmp(setting, when) == 0;
}

static int fail(int number)
{
    errno = number;
    return -1;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int rename(const char *from, const char *to)
{
    static _Thread_local unsigned calls;
    const char *full = getenv("BAD_HOST_FULL");
    if (full && strstr(to, full))
        return fail(ENOSPC);
    if (renames_fail("before") && calls++ % 2 == 0)
        return fail(ESTALE);
    const int result = renameat(AT_FDCWD, from, AT_FDCWD, to);
    return renames_fail("after") ? fail(ESTALE) : result;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
time_t time(time_t *result)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *offset = getenv("BAD_HOST_CLOCK");
    now.tv_sec += offset ? strtol(offset, NULL, 10) : 0;
    if (result)
        *result = now.tv_sec;
    return now.tv_sec;
}
