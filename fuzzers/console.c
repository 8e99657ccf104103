#include "fuzzers/console.h"

#include "support/clock.h"
#include "support/text.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Ever more seldom, so that a week's log stays small.
static const double first_log_interval = 5;
static const double log_interval_growth = 1.05;
static const double longest_log_interval = 600;
static const char erase_line[] = "\r\033[K";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_status_shown;
static _Thread_local bool is_muted;
static double next_status, log_interval;

void console_mute(bool mutes)
{
    is_muted = mutes;
}

void console_say(const char *format, ...)
{
    if (is_muted)
        return;
    struct arena arena = {0};
    struct text line = text_new(&arena);
    va_list arguments;
    va_start(arguments, format);
    text_add_va(&line, format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&lock);
    fprintf(stderr, "%s%s\n", is_status_shown ? erase_line : "", printable(&arena, line.data));
    is_status_shown = false;
    pthread_mutex_unlock(&lock);
    arena_free(&arena);
}

void console_status(const char *status)
{
    struct winsize window = {0};
    pthread_mutex_lock(&lock);
    const double now = clock_now();
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1) {
        // A line that wraps cannot be erased.
        fprintf(stderr, "%s%.*s", erase_line, window.ws_col - 1, status);
        is_status_shown = *status != '\0';
    } else if (*status && now >= next_status) {
        if (next_status > 0)
            fprintf(stderr, "%s\n", status);
        log_interval =
            MIN(MAX(log_interval * log_interval_growth, first_log_interval), longest_log_interval);
        next_status = now + log_interval;
    }
    pthread_mutex_unlock(&lock);
}
