// A thread looks at the clock many times a second, and a long gap between two looks is a
// suspension. SIGCONT would not do: a freezer or a paused virtual machine sends none.
#include "runner/suspension.h"

#include "support/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

static const double beat = 0.05;
static const double shortest_suspension = 0.25;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_watching;
static double last_look, total;

static void *watch(void *unused)
{
    // Signals are for the threads that expect them, such as libFuzzer's.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (;;) {
        clock_sleep(beat);
        suspended_seconds();
    }
    return unused;
}

// The caller takes a look too, since it may wake before the watcher does.
double suspended_seconds(void)
{
    pthread_mutex_lock(&lock);
    const double now = clock_now();
    pthread_t watcher;
    if (!is_watching)
        is_watching =
            pthread_create(&watcher, NULL, watch, NULL) == 0 && pthread_detach(watcher) == 0;
    else if (now - last_look > shortest_suspension)
        total += now - last_look;
    last_look = now;
    const double seconds = total;
    pthread_mutex_unlock(&lock);
    return seconds;
}
