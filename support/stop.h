// The user's request to stop.
#pragma once

// From here on, SIGINT, SIGTERM and SIGHUP only make stop_requested() true.
void stop_on_signals(void);
// The signal that asked to stop, or 0.
int stop_requested(void);
// For a command that has one last thing to do; the next signal stops that too.
void stop_forget(void);

// From here on, a write to a pipe without a reader only fails, so that files can still be saved.
void closed_pipe_defer(void);
// Such a write also makes stop_requested() true. For work that has no end, or no other output.
void stop_on_closed_pipe(void);
// If there was such a write, ends the program with the SIGPIPE that a shell expects.
void closed_pipe_deliver(void);
