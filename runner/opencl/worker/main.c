#include "runner/opencl/worker/worker.h"
#include "support/files.h"
#include "support/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int requests = -1;
static int replies = -1;

void send_bytes(struct bytes left)
{
    while (left.size > 0) {
        const ssize_t written = write(replies, left.data, left.size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return;
        left.data += written;
        left.size -= (size_t)written;
    }
}

void send_message(struct text *message)
{
    send_bytes(message_finish(message));
}

void send_string(struct arena *arena, enum message_kind kind, const char *string)
{
    struct text message = message_new(arena, kind);
    message_add_string(&message, string);
    send_message(&message);
}

static void send_done(struct arena *arena)
{
    fflush(NULL);
    struct text message = message_new(arena, MESSAGE_DONE);
    send_message(&message);
}

static void send_edges(struct arena *arena)
{
    const struct bytes edges = take_edges(arena);
    if (edges.size == 0)
        return;
    struct text message = message_new(arena, MESSAGE_EDGES);
    message_add_bytes(&message, edges);
    send_message(&message);
}

static void serve(struct arena *arena, const struct session *session, struct message *job)
{
    run_job(arena, session, job);
    send_edges(arena);
}

static void serve_in_fork(struct arena *arena, const struct session *session, struct message *job)
{
    // Not 0, with which a driver might exit.
    enum { FINISHED = 113 };
    const pid_t id = fork();
    if (id < 0) {
        serve(arena, session, job);
        return;
    }
    if (id == 0) {
        start_watchdog();
        serve(arena, session, job);
        fflush(NULL);
        _exit(FINISHED);
    }
    siginfo_t child = {0};
    while (waitid(P_PID, (id_t)id, &child, WEXITED) != 0 && errno == EINTR)
        continue;
    const bool has_exited = child.si_code == CLD_EXITED;
    if (has_exited && child.si_status == FINISHED)
        return;
    struct text message = message_new(arena, MESSAGE_FORK_ENDED);
    message_add_number(&message, has_exited ? 0 : (uint64_t)child.si_status);
    message_add_number(&message, has_exited ? (uint64_t)child.si_status : 0);
    send_message(&message);
}

// False at the end of the requests.
static bool receive(struct arena *arena, struct text *received, struct message *message)
{
    size_t length = 0;
    while (!(length = message_open(
                 (struct bytes){(const uint8_t *)received->data, received->length}, message))) {
        char block[16384];
        const ssize_t count = read(requests, block, sizeof block);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        text_append(received, block, (size_t)MAX(count, 0));
    }
    message->rest.data = arena_copy(arena, message->rest.data, message->rest.size);
    text_drop_front(received, length);
    return !message->is_broken;
}

// Both ICD loaders take a folder of .icd files in OCL_ICD_VENDORS; nothing else works with both.
static bool load_only(struct arena *arena, const char *scratch, const char *library,
                      struct error *error)
{
    // The loader only says "no platform", whatever was wrong.
    if (strchr(library, '/') && !file_exists(library))
        return FAIL(error, "cannot load %s: %s", library, strerror(errno));
    const char *vendors = arena_format(arena, "%s/vendors/", scratch);
    const char *line = arena_format(arena, "%s\n", library);
    setenv("OCL_ICD_VENDORS", vendors, 1);
    unsetenv("OCL_ICD_FILENAMES");
    return folder_create(vendors, error) &&
           file_write(arena_format(arena, "%sonly.icd", vendors), line, strlen(line), error);
}

// A worker's caches are its own and go with it, so that a fresh worker really builds and disks stay
// free. But a driver can need seconds to start with an empty cache. So a worker that only lists
// devices, and builds nothing, keeps its cache, and the others begin with a copy.
static void place_caches(const char *scratch, const char *startup_cache, bool only_lists)
{
    static const char *const variables[] = {"XDG_CACHE_HOME", "POCL_CACHE_DIR",
                                            "MESA_SHADER_CACHE_DIR", "CUDA_CACHE_PATH"};
    const size_t most_startup_bytes = 32 << 20;
    // Every new build of a driver adds to it, and some drivers leave a file at every start.
    if (*startup_cache && !only_lists && folder_copy(startup_cache, scratch) > most_startup_bytes)
        folder_remove(startup_cache);
    struct error error;
    const bool keeps =
        only_lists && folder_create(startup_cache, &error) && access(startup_cache, W_OK) == 0;
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        setenv(variables[i], keeps ? startup_cache : scratch, 1);
    setenv("TMPDIR", scratch, 1);
}

static void start(struct arena *arena, struct message *hello, bool is_supervised,
                  struct session *session)
{
    if (hello->kind != MESSAGE_HELLO || message_number(hello) != PROTOCOL_VERSION) {
        send_string(arena, MESSAGE_REFUSAL, "the worker is from another release of spirvet");
        return;
    }
    const char *scratch = message_string(arena, hello);
    const char *startup_cache = message_string(arena, hello);
    const char *library = message_string(arena, hello);
    const uint64_t device = message_number(hello);
    place_caches(scratch, startup_cache, device == NO_DEVICE);
    // Sent as well as inherited, since a launcher such as ssh drops the environment.
    for (uint64_t count = message_number(hello); count > 0 && !hello->is_broken; count--)
        putenv(arena_strdup(arena, message_string(arena, hello)));
    if (is_supervised) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        die_with_supervisor(requests, scratch);
    }
    // LLVM would start a symboliser for each crash, if there is one: slow, and different on each
    // node.
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 0);
    on_out_of_memory(die_of_memory_shortage);
    atexit(note_memory_shortage);
    report_crashes();

    struct error error;
    if (folder_create(scratch, &error) && (!*library || load_only(arena, scratch, library, &error)))
        open_devices(arena, device, session);
    else
        send_string(arena, MESSAGE_REFUSAL, error.message);
}

// Drivers print to standard output and may read standard input, so the protocol moves off both.
static void take_standard_streams(void)
{
    const int first_free = STDERR_FILENO + 1;
    requests = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, first_free);
    replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, first_free);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0);
}

int main(int argc, char **argv)
{
    char *heap = sbrk(0);
    streams_fill_closed();
    const bool is_supervised = argc == 2 && same_string(argv[1], "--supervised");
    if (is_supervised) {
        take_standard_streams();
    } else if (argc == 4 && same_string(argv[1], "--foreground")) {
        requests = open(argv[2], O_RDONLY | O_CLOEXEC);
        replies = open(argv[3], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    } else {
        fputs("spirvet-worker is started by spirvet. See 'spirvet --help'.\n", stderr);
        return 2;
    }
    if (requests < 0 || replies < 0) {
        perror("spirvet-worker");
        return 2;
    }

    static struct arena lasting;
    struct text received = text_new(&lasting);
    struct session session = {0};
    struct message message;
    if (receive(&lasting, &received, &message)) {
        start(&lasting, &message, is_supervised, &session);
        send_done(&lasting);
    }
    // With nothing to run, end properly: only then do drivers finish writing their caches.
    if (!session.queue)
        exit(EXIT_SUCCESS);
    struct arena arena = {0};
    // Starting up is no part of the first case.
    take_edges(&arena);
    while (receive(&arena, &received, &message)) {
        if (message.kind == MESSAGE_FORKED_JOB)
            serve_in_fork(&arena, &session, &message);
        else
            serve(&arena, &session, &message);
        send_done(&arena);
        arena_free(&arena);
        heap = collapse_heap(heap);
    }
    // Not exit(): a driver's destructors are no part of any case.
    if (!is_supervised)
        _exit(EXIT_SUCCESS);
    // The watchdog ends a supervised worker, and the driver's children with it.
    for (;;)
        pause();
}
