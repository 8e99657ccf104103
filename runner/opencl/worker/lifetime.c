// How a worker dies.
#include "runner/opencl/worker/worker.h"
#include "support/files.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MEMORY_CHECK_MILLISECONDS = 50 };

static struct {
    int requests;
    const char *scratch;
    long most_mebibytes;
} watched;

static void *watch(void *unused)
{
    struct pollfd end = {.fd = watched.requests, .events = POLLRDHUP};
    while (poll(&end, 1, MEMORY_CHECK_MILLISECONDS) <= 0) {
        if (resident_mebibytes("self") > watched.most_mebibytes) {
            say_limit_is_passed(watched.most_mebibytes);
            _exit(EXIT_FAILURE);
        }
    }
    // A descriptor that the driver closed says nothing about the supervisor, which will notice.
    if (end.revents & POLLNVAL)
        return unused;
    // If the driver has wedged the heap, removing the folder never returns.
    alarm(2);
    folder_remove(watched.scratch);
    kill(0, SIGKILL);
    return unused;
}

// A parent-death signal would not pass through a launcher, nor reach the driver's own children.
// The end of the request stream does both, even while the main thread hangs in the driver.
void die_with_supervisor(int requests, const char *scratch)
{
    watched.requests = requests;
    watched.scratch = scratch;
    watched.most_mebibytes = memory_limit();
    // A reply to a supervisor that is gone must not kill us before the watchdog has cleaned up.
    signal(SIGPIPE, SIG_IGN);
    start_watchdog();
}

void start_watchdog(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, watch, NULL);
}
