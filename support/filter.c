#include "support/filter.h"

#include "support/clock.h"
#include "support/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT_BYTES = 1 << 16, POLL_MILLISECONDS = 20, SECONDS_AFTER_STOP = 2 };

// A file in memory, since a pipe would block on a program that does not read. -1 on an error.
static int open_input(struct bytes input)
{
    const int file = memfd_create("input", MFD_CLOEXEC);
    for (size_t done = 0; file >= 0 && done < input.size;) {
        const ssize_t count = pwrite(file, input.data + done, input.size - done, (off_t)done);
        if (count < 0) {
            close(file);
            return -1;
        }
        done += (size_t)count;
    }
    return file;
}

// Returns an error number, or 0. In its own process group, the program is spared a Ctrl-C.
static int spawn(const char *const *words, int input, int output, pid_t *id)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure =
        posix_spawnp(id, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

// Waits a moment for output. False at its end.
static bool read_some(int stream, struct text *output)
{
    char block[4096];
    if (poll(&(struct pollfd){.fd = stream, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
        return true;
    const ssize_t count = read(stream, block, sizeof block);
    if (count > 0 && output->length < MOST_OUTPUT_BYTES)
        text_append(output, block, (size_t)count);
    return count != 0;
}

// It is left unreaped, so that its id still names its group.
static bool has_ended(pid_t id)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == id;
}

// False if time ran out.
static bool wait_for_end(pid_t id, int stream, double seconds, struct text *output)
{
    for (double before = clock_now(); seconds > 0;) {
        const bool was_ended = has_ended(id);
        const size_t length = output->length;
        const bool is_open = read_some(stream, output);
        if (was_ended && output->length == length)
            return true;
        if (!is_open)
            clock_sleep(1e-4);
        // A long step means that we were suspended, which is not the program's fault.
        const double now = clock_now();
        seconds -= MIN(now - before, 1.0);
        before = now;
        if (stop_requested())
            seconds = MIN(seconds, (double)SECONDS_AFTER_STOP);
    }
    return false;
}

bool filter_run(struct arena *arena, const char *const *words, struct bytes input, double seconds,
                struct filter_result *result, struct error *error)
{
    int stream[2];
    if (pipe2(stream, O_CLOEXEC) != 0)
        return FAIL(error, "cannot run %s: %s", words[0], strerror(errno));
    pid_t id = 0;
    const int file = open_input(input);
    const int failure = file < 0 ? errno : spawn(words, file, stream[1], &id);
    if (file >= 0)
        close(file);
    close(stream[1]);
    struct text output = text_new(arena);
    const bool is_in_time = !failure && wait_for_end(id, stream[0], seconds, &output);
    close(stream[0]);
    if (failure || id <= 0)
        return FAIL(error, "cannot run %s: %s", words[0], strerror(failure));
    kill(-id, SIGKILL);
    int status = 0;
    if (waitpid(id, &status, 0) != id)
        return FAIL(error, "cannot wait for %s: %s", words[0], strerror(errno));
    if (!is_in_time)
        return FAIL(error, "%s did not end in time", words[0]);
    if (WIFSIGNALED(status))
        return FAIL(error, "%s died of signal %d (%s)", words[0], WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    *result = (struct filter_result){WEXITSTATUS(status), output.data};
    return true;
}
