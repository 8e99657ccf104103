// Time, and the user's request to stop.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Monotonic, in seconds.
double clock_now(void);
void clock_sleep(double seconds);

// "2026-01-31T12:00:00Z", from what time() gives.
enum { TIMESTAMP_BYTES = 32 };
const char *timestamp_write(char text[TIMESTAMP_BYTES], int64_t seconds);
// 0 if it is not of that form.
int64_t timestamp_parse(const char *text);

// From here on, SIGINT, SIGTERM and SIGHUP only make stop_requested() true.
void stop_on_signals(void);
// The signal that asked to stop, or 0.
int stop_requested(void);
// For a command that has one last thing to do; the next signal stops that too.
void stop_forget(void);
