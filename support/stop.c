#include "support/stop.h"

#include "support/arena.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

static atomic_int stop_signal;
static atomic_bool has_closed_pipe, stops_on_closed_pipe;

static void note_signal(int number)
{
    stop_signal = number;
}

void stop_on_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction previous;
        sigaction(signals[i], NULL, &previous);
        // nohup asks us to outlive the terminal.
        if (signals[i] != SIGHUP || previous.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

int stop_requested(void)
{
    return !stop_signal && stops_on_closed_pipe && has_closed_pipe ? SIGPIPE : stop_signal;
}

void stop_forget(void)
{
    stop_signal = 0;
}

static void note_closed_pipe(int number)
{
    (void)number;
    has_closed_pipe = true;
}

void closed_pipe_defer(void)
{
    const struct sigaction action = {.sa_handler = note_closed_pipe, .sa_flags = SA_RESTART};
    struct sigaction previous;
    sigaction(SIGPIPE, NULL, &previous);
    // A service manager asks us to outlive its log.
    if (previous.sa_handler != SIG_IGN)
        sigaction(SIGPIPE, &action, NULL);
}

void stop_on_closed_pipe(void)
{
    stops_on_closed_pipe = true;
}

void closed_pipe_deliver(void)
{
    if (!has_closed_pipe)
        return;
    signal(SIGPIPE, SIG_DFL);
    raise(SIGPIPE);
}
