// Progress and messages, on standard error. Any thread may call these.
#pragma once

#include <stdbool.h>

// One line, made printable.
void console_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
// On a terminal, `area` is redrawn in place below the messages, as far as its lines fit. Elsewhere
// the one line of `summary` is printed now and then.
void console_status_area(const char *area, const char *summary);
// The same for an area of one line. "" removes any area.
void console_status(const char *status);
// While it is muted, what this thread says is dropped.
void console_mute(bool mutes);
