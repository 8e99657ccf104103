#include "fuzzers/guided/mutator.h"

#include "fuzzers/guided/inputs.h"
#include "support/clock.h"
#include "support/files.h"

#include <inttypes.h>

enum { MUTANTS_PER_REQUEST = 16, MOST_UNSENT_BYTES = 1 << 20 };
static const double answer_timeout = 60;

const char *mutator_program(struct arena *arena, struct error *error)
{
    const char *path = program_beside_us(arena, "spirvet-libfuzzer");
    if (file_exists(path))
        return path;
    error_set(error, 0,
              "--guided needs %s; build with cmake -DCMAKE_C_COMPILER=clang -DSPIRVET_LIBFUZZER=ON",
              path);
    return NULL;
}

static bool fail_to_answer(struct mutator *mutator, struct error *error)
{
    struct process *process = &mutator->process;
    const struct strings log =
        split_lines(&mutator->arena, process_take_log(&mutator->arena, process));
    return FAIL(error, "spirvet-libfuzzer %s%s%s%s",
                process->ending ? "ended with " : "gives no proper answer",
                process->ending ? process->ending : "", log.count ? ": " : "",
                log.count ? log.items[log.count - 1] : "");
}

// Mutants that were not taken yet are dropped.
static bool request(struct mutator *mutator, struct error *error)
{
    struct text message = message_new(&mutator->arena, MESSAGE_JOB);
    message_add_number(&message, MUTANTS_PER_REQUEST);
    text_append(&message, mutator->lessons.data, mutator->lessons.length);
    process_send(&mutator->process, message_finish(&message));
    const enum process_event event =
        process_receive(&mutator->process, clock_now() + answer_timeout, &mutator->mutants);
    const bool has_answered = (event == PROCESS_MESSAGE && mutator->mutants.kind == MESSAGE_DONE) ||
                              fail_to_answer(mutator, error);
    if (!has_answered)
        mutator->mutants = (struct message){0};
    process_send(&mutator->process, (struct bytes){0});
    arena_free(&mutator->arena);
    mutator->lessons = text_new(&mutator->arena);
    return has_answered;
}

bool mutator_start(struct mutator *mutator, const char *program, uint64_t seed, struct error *error)
{
    *mutator = (struct mutator){0};
    struct arena *arena = &mutator->arena;
    mutator->lessons = text_new(arena);
    // To libFuzzer a seed of 0 means a random one. It must write no file, and leave time-outs and
    // the signals that stop a run to us.
    const char *words[] = {program,
                           arena_format(arena, "-seed=%" PRIu64, seed % INT32_MAX + 1),
                           arena_format(arena, "-max_len=%d", MOST_INPUT_BYTES),
                           "-len_control=0",
                           "-verbosity=0",
                           "-exact_artifact_path=/dev/null",
                           "-timeout=0",
                           "-rss_limit_mb=0",
                           "-detect_leaks=0",
                           "-handle_int=0",
                           "-handle_term=0"};
    const char *variables[] = {SERVING_VARIABLE "=1"};
    return process_start(&mutator->process,
                         &(struct strings){.items = words, .count = COUNT_OF(words)},
                         &(struct strings){.items = variables, .count = 1}, error);
}

bool mutator_teach(struct mutator *mutator, struct bytes input, struct feedback feedback,
                   struct error *error)
{
    message_add_bytes(&mutator->lessons, input);
    message_add_number(&mutator->lessons, (uint64_t)feedback.features);
    message_add_number(&mutator->lessons, (uint64_t)(feedback.features >> 64));
    message_add_bytes(&mutator->lessons, feedback.edges);
    return mutator->lessons.length < MOST_UNSENT_BYTES || request(mutator, error);
}

bool mutator_take(struct mutator *mutator, struct arena *arena, struct bytes *mutant,
                  struct error *error)
{
    if (mutator->mutants.rest.size == 0 && !request(mutator, error))
        return false;
    *mutant = message_bytes(&mutator->mutants);
    mutant->data = arena_copy(arena, mutant->data, mutant->size);
    return !mutator->mutants.is_broken || fail_to_answer(mutator, error);
}

void mutator_stop(struct mutator *mutator)
{
    process_stop(&mutator->process);
    arena_free(&mutator->arena);
}
