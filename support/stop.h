// The user's request to stop.
#pragma once

// From here on, SIGINT, SIGTERM and SIGHUP only make stop_requested() true.
void stop_on_signals(void);
// The signal that asked to stop, or 0.
int stop_requested(void);
// For a command that has one last thing to do; the next signal stops that too.
void stop_forget(void);
