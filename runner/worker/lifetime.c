// How a worker dies.
#include "runner/execution.h"
#include "runner/worker/worker.h"
#include "support/files.h"

#include <execinfo.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_FRAMES = 32 };

static void print_stack(int number)
{
    char line[] = "\n" CRASH_MARKER "00\n";
    line[sizeof line - 4] = (char)('0' + number / 10);
    line[sizeof line - 3] = (char)('0' + number % 10);
    if (write(STDERR_FILENO, line, sizeof line - 1) > 0) {
        void *frames[MOST_FRAMES];
        const int count = backtrace(frames, MOST_FRAMES);
        backtrace_symbols_fd(frames + 1, count - 1, STDERR_FILENO);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void report_crashes(void)
{
    // The first backtrace() loads libgcc, which a signal handler must not do.
    void *frame = NULL;
    backtrace(&frame, 1);
    // A stack of its own, to survive an overflow of the driver's.
    static char stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    const struct sigaction action = {.sa_handler = print_stack, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        sigaction(fatal[i], &action, NULL);
}

static struct {
    int requests;
    const char *scratch;
} watched;

static void *watch(void *unused)
{
    struct pollfd end = {.fd = watched.requests, .events = POLLRDHUP};
    while (poll(&end, 1, -1) <= 0)
        continue;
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
    // A reply to a supervisor that is gone must not kill us before the watchdog has cleaned up.
    signal(SIGPIPE, SIG_IGN);
    pthread_t thread;
    pthread_create(&thread, NULL, watch, NULL);
}
