// libspirvet-stack.so: preloaded into a command that has crashed and shown no stack. The command's
// own handlers have had their chance, so it may set none in the place of ours.
#include "runner/child/child.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>

static bool is_ours[NSIG];
static bool is_starting;

__attribute__((constructor)) static void start(void)
{
    is_starting = true;
    report_crashes();
    is_starting = false;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
__attribute__((visibility("default"))) int sigaction(int number, const struct sigaction *action,
                                                     struct sigaction *old)
{
    int (*real)(int, const struct sigaction *, struct sigaction *) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "sigaction");
    if (is_starting)
        is_ours[number] = true;
    const bool is_kept = !is_starting && number > 0 && number < NSIG && is_ours[number];
    return real(number, is_kept ? NULL : action, old);
}
