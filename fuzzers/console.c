// The cursor rests on an empty line above the status area, not below it. So one code erases the
// area, however a resize has wrapped its lines, and what the user types does not break it up. There
// is no colour, and no mode that a killed process would leave behind.
#include "fuzzers/console.h"

#include "support/clock.h"
#include "support/columns.h"
#include "support/text.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

// Ever more seldom, so that a week's log stays small.
static const double first_log_interval = 5;
static const double log_interval_growth = 1.05;
static const double longest_log_interval = 600;

#define ERASE_LINE "\r\033[K"
#define ERASE_BELOW "\r\033[J"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"
#define CURSOR_UP "\r\033[%zuA"

enum { FEWEST_ROWS = 4, FEWEST_COLUMNS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena area_arena;
static const char *current_area = "";
static struct winsize drawn_window;
static atomic_bool is_area_drawn, is_suspending;
static _Thread_local bool is_muted;
static double next_status, log_interval;

void console_mute(bool mutes)
{
    is_muted = mutes;
}

// A job in the background must not draw over the shell's prompt.
static bool can_draw(struct winsize *window)
{
    const char *terminal = getenv("TERM");
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return terminal && *terminal && !same_string(terminal, "dumb") &&
           (foreground < 0 || foreground == getpgrp()) &&
           ioctl(STDERR_FILENO, TIOCGWINSZ, window) == 0 && window->ws_row >= FEWEST_ROWS &&
           window->ws_col >= FEWEST_COLUMNS;
}

// A signal handler may call this.
static void erase_area(void)
{
    if (atomic_exchange(&is_area_drawn, false))
        while (write(STDERR_FILENO, ERASE_BELOW, strlen(ERASE_BELOW)) < 0 && errno == EINTR)
            continue;
}

// Control-Z: the shell's prompt comes where the area was.
static void suspend(int number)
{
    const int saved_errno = errno;
    is_suspending = true;
    erase_area();
    struct sigaction own;
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
    raise(number);
    sigaction(number, &own, NULL);
    is_suspending = false;
    errno = saved_errno;
}

static void catch_suspension(void)
{
    struct sigaction previous;
    sigaction(SIGTSTP, NULL, &previous);
    if (previous.sa_handler == SIG_DFL)
        sigaction(SIGTSTP,
                  &(struct sigaction){.sa_handler = suspend, .sa_flags = SA_RESTART | SA_NODEFER},
                  NULL);
}

static void draw_area(struct winsize window)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_suspension);
    struct arena arena = {0};
    const struct strings lines = split_lines(&arena, current_area);
    // The messages keep half of the window.
    const size_t rows = MIN(lines.count, window.ws_row / 2U);
    // The terminal may take a character for wider than we do, and a wrapped line is one more row.
    struct text text = text_new(&arena);
    text_add(&text, WRAP_OFF ERASE_LINE "\n" ERASE_BELOW);
    for (size_t r = 0; r < rows; r++) {
        const char *line = r + 1 == rows && rows < lines.count
                               ? arena_format(&arena, "and %zu more lines", lines.count - r)
                               : printable(&arena, lines.items[r]);
        text_add(&text, "%s%s", r ? "\r\n" : "", columns_clip(&arena, line, window.ws_col - 1U));
    }
    text_add(&text, CURSOR_UP WRAP_ON, rows);
    if (!is_suspending) {
        is_area_drawn = true;
        drawn_window = window;
        fputs(text.data, stderr);
    }
    arena_free(&arena);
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
    struct winsize window;
    pthread_mutex_lock(&lock);
    erase_area();
    fprintf(stderr, "%s\n", printable(&arena, line.data));
    if (*current_area && can_draw(&window))
        draw_area(window);
    pthread_mutex_unlock(&lock);
    arena_free(&arena);
}

static void log_now_and_then(const char *summary)
{
    const double now = clock_now();
    if (now < next_status)
        return;
    if (next_status > 0)
        fprintf(stderr, "%s\n", summary);
    log_interval =
        MIN(MAX(log_interval * log_interval_growth, first_log_interval), longest_log_interval);
    next_status = now + log_interval;
}

void console_status_area(const char *area, const char *summary)
{
    struct winsize window;
    pthread_mutex_lock(&lock);
    const bool has_changed = !same_string(area, current_area);
    if (has_changed) {
        arena_free(&area_arena);
        current_area = *area ? arena_strdup(&area_arena, area) : "";
    }
    if (!*area) {
        erase_area();
    } else if (!can_draw(&window)) {
        erase_area();
        log_now_and_then(summary);
    } else if (has_changed || !is_area_drawn || window.ws_row != drawn_window.ws_row ||
               window.ws_col != drawn_window.ws_col) {
        draw_area(window);
    }
    pthread_mutex_unlock(&lock);
}

void console_status(const char *status)
{
    console_status_area(status, status);
}
