// rusticl has the path of libclc built in, and no setting changes it. Preloaded, this makes a
// rusticl that is unpacked beside the system read its own libclc, from $SPIRVET_LIBCLC.
#undef _FORTIFY_SOURCE // which defines open64() inline

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char built_in_folder[] = "/usr/lib/clc/";

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int open64(const char *path, int flags, ...)
{
    const bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);

    char moved[PATH_MAX];
    const char *folder = getenv("SPIRVET_LIBCLC");
    const size_t length = strlen(built_in_folder);
    if (folder && strncmp(path, built_in_folder, length) == 0) {
        if (snprintf(moved, sizeof moved, "%s/%s", folder, path + length) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        path = moved;
    }
    int (*next_open)(const char *, int, ...);
    *(void **)&next_open = dlsym(RTLD_NEXT, "open64");
    return next_open(path, flags, mode);
}
