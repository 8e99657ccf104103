// spirvet-watchdog SCRATCH SECONDS [NAME=VALUE]... -- WORD...
//
// Runs a command in the scratch folder, and does for it what a worker does for itself: it keeps to
// the memory limit, and ends with its supervisor. It answers with one message of
// runner/opencl/protocol.h: how the command ended, why it did not start, or MESSAGE_DONE when its
// time is up. The variables are arguments, so that LD_PRELOAD and its like reach only
// the command.
#include "runner/child/child.h"
#include "runner/opencl/protocol.h"
#include "support/clock.h"
#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEMORY_CHECK_MILLISECONDS = 50 };

static _Noreturn void answer(struct text *message)
{
    const struct bytes bytes = message_finish(message);
    _exit(write(STDOUT_FILENO, bytes.data, bytes.size) < 0);
}

static _Noreturn void answer_ending(struct arena *arena, int signal_number, int status)
{
    struct text message = message_new(arena, MESSAGE_FORK_ENDED);
    message_add_number(&message, (uint64_t)signal_number);
    message_add_number(&message, (uint64_t)status);
    answer(&message);
}

struct usage {
    long mebibytes;
    double starved_seconds; // the longest that one process has waited for a processor
};

static double starved_seconds(const char *process)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%s/schedstat", process);
    char fields[128] = "";
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const char *waiting = read(file, fields, sizeof fields - 1) > 0 ? strchr(fields, ' ') : NULL;
    close(file);
    return waiting ? strtod(waiting, NULL) / 1e9 : 0;
}

// A command is often a script, whose children do the work.
static struct usage group_usage(void)
{
    struct usage usage = {0};
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry = NULL; processes && (entry = readdir(processes));) {
        const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id <= 0 || id == getpid() || getpgid(id) != getpgrp())
            continue;
        const double starved = starved_seconds(entry->d_name);
        usage.mebibytes += resident_mebibytes(entry->d_name);
        usage.starved_seconds = MAX(usage.starved_seconds, starved);
    }
    if (processes)
        closedir(processes);
    return usage;
}

// The result is errno's kind.
static int spawn(char *const *words, pid_t *id)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    const int failure = posix_spawnp(id, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void wake(int signal_number)
{
    (void)signal_number;
}

static _Noreturn void watch(struct arena *arena, pid_t command, const char *scratch, double seconds)
{
    sigset_t waiting;
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, &waiting);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake}, NULL);
    const long limit = memory_limit();
    const struct timespec pause = {.tv_nsec = MEMORY_CHECK_MILLISECONDS * 1000L * 1000};
    const double start = clock_now();
    int status = 0;
    while (waitpid(command, &status, WNOHANG) == 0) {
        struct pollfd supervisor = {.fd = STDIN_FILENO, .events = POLLRDHUP};
        const int events = ppoll(&supervisor, 1, &pause, &waiting);
        if (events > 0) {
            kill(command, SIGKILL);
            folder_remove(scratch);
            kill(0, SIGKILL);
        }
        if (events < 0)
            continue;
        const struct usage usage = group_usage();
        if (usage.mebibytes > limit) {
            say_limit_is_passed(limit);
            answer_ending(arena, 0, EXIT_FAILURE);
        }
        // A busy machine must not make a hang of a slow build.
        if (clock_now() - start - usage.starved_seconds > seconds) {
            struct text message = message_new(arena, MESSAGE_DONE);
            answer(&message);
        }
    }
    answer_ending(arena, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                  WIFEXITED(status) ? WEXITSTATUS(status) : 0);
}

int main(int argc, char **argv)
{
    int first = 3;
    while (first < argc && !same_string(argv[first], "--"))
        putenv(argv[first++]);
    if (++first >= argc) {
        fputs("spirvet-watchdog is started by spirvet. See 'spirvet --help'.\n", stderr);
        return 2;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    static struct arena arena;
    pid_t command = 0;
    const int failure = chdir(argv[1]) == 0 ? spawn(argv + first, &command) : errno;
    if (failure == 0)
        watch(&arena, command, argv[1], strtod(argv[2], NULL));
    struct text message = message_new(&arena, MESSAGE_REFUSAL);
    message_add_string(&message,
                       arena_format(&arena, "cannot run %s: %s", argv[first], strerror(failure)));
    answer(&message);
}
