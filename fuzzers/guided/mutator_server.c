#include "fuzzers/guided/mutator_server.h"

#include "runner/opencl/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
    struct arena arena;
    struct message lessons;
    uint64_t wanted;
    struct text answer;
} request;

// Not exit(), which libFuzzer takes for a crash.
static void receive_request(void)
{
    arena_free(&request.arena);
    struct text received = text_new(&request.arena);
    while (!message_open((struct bytes){(const uint8_t *)received.data, received.length},
                         &request.lessons)) {
        char block[16384];
        const ssize_t count = read(STDIN_FILENO, block, sizeof block);
        if (count <= 0)
            _Exit(EXIT_SUCCESS);
        text_append(&received, block, (size_t)count);
    }
    request.wanted = message_number(&request.lessons);
    request.answer = message_new(&request.arena, MESSAGE_DONE);
    if (request.lessons.is_broken || request.wanted == 0)
        _Exit(EXIT_FAILURE);
}

static size_t take_lesson(uint8_t *data, size_t most_size, struct feedback *feedback)
{
    const struct bytes input = message_bytes(&request.lessons);
    feedback->features = message_number(&request.lessons);
    feedback->features |= (feature_set)message_number(&request.lessons) << 64;
    feedback->edges = message_bytes(&request.lessons);
    if (request.lessons.is_broken)
        _Exit(EXIT_FAILURE);
    // libFuzzer takes no empty input, and a zero means the same.
    data[0] = 0;
    memcpy(data, input.data, MIN(input.size, most_size));
    return MAX(MIN(input.size, most_size), 1);
}

size_t mutator_serve(mutation *mutate, uint8_t *data, size_t size, size_t most_size,
                     struct feedback *feedback)
{
    if (request.wanted == 0)
        receive_request();
    if (request.lessons.rest.size > 0)
        return take_lesson(data, most_size, feedback);
    *feedback = (struct feedback){0};
    size = mutate(data, size, most_size);
    message_add_bytes(&request.answer, (struct bytes){data, size});
    if (--request.wanted == 0) {
        const struct bytes answer = message_finish(&request.answer);
        fwrite(answer.data, 1, answer.size, stdout);
        fflush(stdout);
    }
    return size;
}
