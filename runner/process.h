// A supervised child: its own process group, a two-way stream on its standard input and output,
// and its standard error collected as a log.
#pragma once

#include "runner/opencl/protocol.h"
#include "support/error.h"

#include <sys/types.h>

struct process {
    struct arena arena;
    pid_t id;
    int stream, log_stream;
    struct bytes unsent;
    struct text received;
    size_t consumed; // of `received`
    struct text log;
    const char *ending; // once it is dead: how it ended
};

enum process_event { PROCESS_MESSAGE, PROCESS_ENDED, PROCESS_TIMED_OUT, PROCESS_INTERRUPTED };

// The path of a program in the folder of this one.
const char *program_beside_us(struct arena *arena, const char *name);

// Before any process starts. A log is otherwise cut to its last 64 KiB or so.
void process_keep_long_logs(void);
// `variables` are NAME=VALUE, and win over the inherited ones and over earlier ones.
bool process_start(struct process *process, const struct strings *command,
                   const struct strings *variables, struct error *error);
// Queues bytes, which must last until the answer to them has arrived.
void process_send(struct process *process, struct bytes bytes);
// The message lasts until the next call. `deadline` is on clock_now()'s scale.
enum process_event process_receive(struct process *process, double deadline,
                                   struct message *message);
// The log since the last call.
const char *process_take_log(struct arena *arena, struct process *process);
// Kills the whole group, and frees everything.
void process_stop(struct process *process);

// In words. Without a signal, it exited with `status`.
const char *process_ending(struct arena *arena, int signal_number, int status);

// Runs a command on our own terminal to its end. Returns how it ended, or NULL on an error.
const char *process_run_in_foreground(struct arena *arena, const struct strings *command,
                                      const struct strings *variables, struct error *error);
// Runs a command with no input until it ends or the deadline passes, and kills all that it started.
// Returns how it ended and the last line that it printed, or NULL on an error.
const char *process_run_quietly(struct arena *arena, const struct strings *command, double deadline,
                                bool *has_succeeded, struct error *error);
