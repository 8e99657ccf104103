// Takes standard output aside while a kernel runs, since that is where drivers put printf's text.
// A thread empties the pipe, so that a kernel can print without end and fill no disk.
#include "runner/opencl/worker/job.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MOST_BYTES = 4 << 20 };

struct capture {
    pthread_t reader;
    int pipe, stop, original;
    struct arena arena;
    struct text text;
    bool is_cut_off;
};

// Not until the pipe is closed: a child of the driver can hold it open.
static void *read_until_stopped(void *user_data)
{
    struct capture *capture = user_data;
    for (;;) {
        struct pollfd streams[] = {{capture->stop, POLLIN, 0}, {capture->pipe, POLLIN, 0}};
        if (poll(streams, COUNT_OF(streams), -1) < 0)
            continue;
        char block[16384];
        const ssize_t count = streams[1].revents ? read(capture->pipe, block, sizeof block) : 0;
        if (count == 0)
            return NULL;
        capture->is_cut_off |= capture->text.length > MOST_BYTES;
        if (count > 0 && !capture->is_cut_off)
            text_append(&capture->text, block, (size_t)count);
    }
}

static void close_streams(const struct capture *capture)
{
    close(capture->pipe);
    close(capture->stop);
    close(capture->original);
}

struct capture *capture_start(struct job *job)
{
    struct capture *capture = NEW(job->arena, struct capture, 1);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    fflush(stdout);
    *capture = (struct capture){.pipe = ends[0],
                                .stop = eventfd(0, EFD_CLOEXEC),
                                .original = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
    capture->text = text_new(&capture->arena);
    const bool has_started =
        capture->stop >= 0 && capture->original >= 0 &&
        pthread_create(&capture->reader, NULL, read_until_stopped, capture) == 0;
    if (has_started) {
        dup2(ends[1], STDOUT_FILENO);
    } else {
        close_streams(capture);
        arena_free(&capture->arena);
    }
    close(ends[1]);
    return has_started ? capture : NULL;
}

void capture_finish(struct job *job, struct capture *capture)
{
    fflush(stdout);
    dup2(capture->original, STDOUT_FILENO);
    eventfd_write(capture->stop, 1);
    pthread_join(capture->reader, NULL);
    close_streams(capture);
    for (size_t at = 0; at < capture->text.length; at++)
        if (!capture->text.data[at])
            capture->text.data[at] = ' ';
    struct text message = message_new(job->arena, MESSAGE_PRINTED);
    message_add_number(&message, capture->is_cut_off);
    message_add_string(&message, capture->text.data);
    send_message(&message);
    arena_free(&capture->arena);
}
