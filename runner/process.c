#include "runner/process.h"

#include "support/clock.h"
#include "support/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50 };

static size_t most_log_bytes = 64 << 10;

void process_keep_long_logs(void)
{
    most_log_bytes = 64 << 20;
}

const char *program_beside_us(struct arena *arena, const char *name)
{
    // Not realpath(), which fails once an upgrade has replaced this program under a campaign.
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return name;
    return arena_format(arena, "%.*s%s", (int)(basename(self) - self), self, name);
}

static char *const *null_terminated(struct arena *arena, const struct strings *strings)
{
    char **list = NEW(arena, char *, strings->count + 1);
    for (size_t i = 0; i < strings->count; i++)
        list[i] = arena_strdup(arena, strings->items[i]);
    return list;
}

static void set_variable(struct arena *arena, struct strings *environment, const char *variable)
{
    const size_t name_length = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < environment->count; i++) {
        if (strncmp(environment->items[i], variable, name_length) == 0) {
            environment->items[i] = variable;
            return;
        }
    }
    APPEND(arena, *environment, variable);
}

static bool spawn(struct arena *arena, const struct strings *command,
                  const struct strings *variables, const posix_spawn_file_actions_t *actions,
                  short flags, pid_t *id, struct error *error)
{
    struct strings environment = {0};
    for (char **inherited = environ; *inherited; inherited++)
        APPEND(arena, environment, *inherited);
    for (size_t i = 0; i < variables->count; i++)
        set_variable(arena, &environment, variables->items[i]);

    // Ignored and blocked signals survive exec, and would hide a driver's death.
    sigset_t all;
    sigset_t none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             (short)(flags | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK));
    const int failure =
        posix_spawnp(id, command->items[0], actions, &attributes, null_terminated(arena, command),
                     null_terminated(arena, &environment));
    posix_spawnattr_destroy(&attributes);
    return failure == 0 || FAIL(error, "cannot run %s: %s", command->items[0], strerror(failure));
}

bool process_start(struct process *process, const struct strings *command,
                   const struct strings *variables, struct error *error)
{
    *process = (struct process){0};
    process->received = text_new(&process->arena);
    process->log = text_new(&process->arena);
    // What a launcher or a driver started falls to us, so that we can wait until all of it is gone.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // A socket, since only send() can write to a dead child without SIGPIPE.
    int stream[2] = {-1, -1};
    int log[2] = {-1, -1};
    bool has_started = (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stream) == 0 &&
                        pipe2(log, O_CLOEXEC) == 0 && fcntl(log[0], F_SETFL, O_NONBLOCK) == 0) ||
                       FAIL(error, "cannot start a worker: %s", strerror(errno));
    if (has_started) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, stream[1], STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, stream[1], STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, log[1], STDERR_FILENO);
        has_started = spawn(&process->arena, command, variables, &actions, POSIX_SPAWN_SETPGROUP,
                            &process->id, error);
        posix_spawn_file_actions_destroy(&actions);
    }
    close(stream[1]);
    close(log[1]);
    process->stream = stream[0];
    process->log_stream = log[0];
    if (!has_started) {
        process->id = 0;
        process_stop(process);
    }
    return has_started;
}

void process_send(struct process *process, struct bytes bytes)
{
    process->unsent = bytes;
}

static void close_stream(int *stream)
{
    if (*stream >= 0)
        close(*stream);
    *stream = -1;
}

// Keeps the end of a long log, where a crash is.
static bool read_log(struct process *process)
{
    char block[16384];
    const ssize_t count = read(process->log_stream, block, sizeof block);
    if (count == 0)
        close_stream(&process->log_stream);
    for (ssize_t i = 0; i < count; i++)
        if (block[i] == '\0')
            block[i] = ' ';
    text_append(&process->log, block, (size_t)MAX(count, 0));
    if (process->log.length > 2 * most_log_bytes)
        text_drop_front(&process->log, process->log.length - most_log_bytes);
    return count > 0;
}

// True if anything came in on the stream.
static bool exchange(struct process *process)
{
    if (process->unsent.size > 0) {
        const ssize_t sent = send(process->stream, process->unsent.data, process->unsent.size,
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent > 0)
            process->unsent =
                (struct bytes){process->unsent.data + sent, process->unsent.size - (size_t)sent};
        else if (errno != EAGAIN && errno != EINTR)
            process->unsent.size = 0;
    }
    read_log(process);
    char block[65536];
    const ssize_t count = recv(process->stream, block, sizeof block, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        close_stream(&process->stream);
    text_append(&process->received, block, (size_t)MAX(count, 0));
    return count > 0;
}

static const char *signal_name(struct arena *arena, int number)
{
    const char *name = sigabbrev_np(number);
    return name ? arena_format(arena, "SIG%s", name) : arena_format(arena, "signal %d", number);
}

const char *process_ending(struct arena *arena, int signal_number, int status)
{
    if (signal_number)
        return signal_name(arena, signal_number);
    // Shells and launchers such as bwrap report a signal as 128 plus its number.
    if (status > 128 && status <= 128 + SIGSYS)
        return signal_name(arena, status - 128);
    return arena_format(arena, "exit status %d", status);
}

static const char *describe_ending(struct arena *arena, const siginfo_t *child)
{
    return child->si_code == CLD_EXITED ? process_ending(arena, 0, child->si_status)
                                        : process_ending(arena, child->si_status, 0);
}

// Not by the end of the stream: a child of the driver can hold that open. The process stays a
// zombie, so that its group's number cannot be reused before we kill the group.
static bool has_ended(struct process *process)
{
    siginfo_t child = {0};
    if (waitid(P_PID, (id_t)process->id, &child, WEXITED | WNOHANG | WNOWAIT) != 0)
        process->ending = "an unknown cause";
    else if (child.si_pid != 0)
        process->ending = describe_ending(&process->arena, &child);
    return process->ending != NULL;
}

enum process_event process_receive(struct process *process, double deadline,
                                   struct message *message)
{
    for (;;) {
        const struct bytes pending = {(const uint8_t *)process->received.data + process->consumed,
                                      process->received.length - process->consumed};
        const size_t length = message_open(pending, message);
        if (length > 0) {
            process->consumed += length;
            return PROCESS_MESSAGE;
        }
        text_drop_front(&process->received, process->consumed);
        process->consumed = 0;

        // In this order, so that its last words are read before it counts as dead or late.
        const bool is_dead = has_ended(process);
        const bool is_late = clock_now() >= deadline;
        if (exchange(process))
            continue;
        if (stop_requested())
            return PROCESS_INTERRUPTED;
        if (is_dead || is_late)
            return is_dead ? PROCESS_ENDED : PROCESS_TIMED_OUT;
        struct pollfd streams[] = {
            {.fd = process->stream, .events = process->unsent.size ? POLLIN | POLLOUT : POLLIN},
            {.fd = process->log_stream, .events = POLLIN}};
        poll(streams, COUNT_OF(streams), process->stream < 0 ? 2 : POLL_MILLISECONDS);
    }
}

const char *process_take_log(struct arena *arena, struct process *process)
{
    // Bounded, since a driver can print for ever.
    for (int blocks = 0; blocks < 16 && read_log(process); blocks++)
        continue;
    const char *log = arena_strdup(arena, process->log.data);
    text_drop_front(&process->log, process->log.length);
    return log;
}

void process_stop(struct process *process)
{
    close_stream(&process->stream);
    close_stream(&process->log_stream);
    if (process->id > 0) {
        kill(-process->id, SIGKILL);
        // A process that is stuck in the kernel cannot be reaped, and must not hold us up.
        const double deadline = clock_now() + 2;
        pid_t reaped = 0;
        while ((reaped = waitpid(-process->id, NULL, WNOHANG)) >= 0 && clock_now() < deadline)
            if (reaped == 0)
                clock_sleep(0.001);
    }
    arena_free(&process->arena);
}

const char *process_run_in_foreground(struct arena *arena, const struct strings *command,
                                      const struct strings *variables, struct error *error)
{
    pid_t id = 0;
    if (!spawn(arena, command, variables, NULL, 0, &id, error))
        return NULL;
    // Control-C is the debugger's.
    struct sigaction previous;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &previous);
    siginfo_t child = {0};
    while (waitid(P_PID, (id_t)id, &child, WEXITED) != 0 && errno == EINTR)
        continue;
    sigaction(SIGINT, &previous, NULL);
    return describe_ending(arena, &child);
}

const char *process_run_quietly(struct arena *arena, const struct strings *command, double deadline,
                                bool *has_succeeded, struct error *error)
{
    struct process process;
    if (!process_start(&process, command, &(struct strings){0}, error))
        return NULL;
    shutdown(process.stream, SHUT_WR);
    // Its standard output is no protocol, so what arrives there is thrown away.
    while (!has_ended(&process) && clock_now() < deadline && !stop_requested()) {
        if (!exchange(&process))
            clock_sleep(0.001);
        text_drop_front(&process.received, process.received.length);
    }
    *has_succeeded = process.ending && same_string(process.ending, "exit status 0");
    const struct strings lines = split_lines(arena, process_take_log(arena, &process));
    const char *ending =
        arena_format(arena, "%s%s%s", process.ending ? process.ending : "no answer in time",
                     lines.count ? ": " : "", lines.count ? lines.items[lines.count - 1] : "");
    process_stop(&process);
    return ending;
}
