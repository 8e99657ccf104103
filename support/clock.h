// Clocks and timestamps.
#pragma once

#include <stdint.h>

// Monotonic, in seconds.
double clock_now(void);
void clock_sleep(double seconds);

// "2026-01-31T12:00:00Z", from what time() gives.
enum { TIMESTAMP_BYTES = 32 };
const char *timestamp_write(char text[TIMESTAMP_BYTES], int64_t seconds);
// 0 if it is not of that form.
int64_t timestamp_parse(const char *text);
