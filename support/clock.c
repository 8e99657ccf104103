#include "support/clock.h"

#include "support/arena.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_int stop_signal;

double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void clock_sleep(double seconds)
{
    const time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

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

#define TIMESTAMP_FORMAT "%Y-%m-%dT%H:%M:%SZ"

const char *timestamp_write(char text[TIMESTAMP_BYTES], int64_t seconds)
{
    struct tm parts = {0};
    gmtime_r(&(time_t){seconds}, &parts);
    text[strftime(text, TIMESTAMP_BYTES, TIMESTAMP_FORMAT, &parts)] = '\0';
    return text;
}

int64_t timestamp_parse(const char *text)
{
    struct tm parts = {0};
    return strptime(text, TIMESTAMP_FORMAT, &parts) ? timegm(&parts) : 0;
}
