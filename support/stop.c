#include "support/stop.h"

#include "support/arena.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int stop_signal;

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
    return stop_signal;
}

void stop_forget(void)
{
    stop_signal = 0;
}
