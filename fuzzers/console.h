// Progress and messages, on standard error. Any thread may call these.
#pragma once

#include <stdbool.h>

// One line, made printable.
void console_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
// On a terminal, a line that is redrawn in place; elsewhere, printed now and then. "" removes it.
void console_status(const char *status);
// While it is muted, what this thread says is dropped.
void console_mute(bool mutes);
