// A supervised spirvet-libfuzzer, which learns inputs with their feedback and gives mutants.
//
// libFuzzer wants each input's feedback before it makes the next, which would mean a build for each
// case. So it runs no case itself: mutator_server.c hands its mutants out, and later puts those
// that proved worth keeping through its callback, with their counters set.
#pragma once

#include "fuzzers/guided/feedback.h"
#include "runner/process.h"

// In the environment, it makes spirvet-libfuzzer serve its standard streams.
#define SERVING_VARIABLE "SPIRVET_LIBFUZZER_SERVES"

// A request is a MESSAGE_JOB: how many mutants are wanted, and then lessons, each an input, two
// numbers of features, and edges. The answer is a MESSAGE_DONE with the mutants.

// Not thread-safe.
struct mutator {
    struct process process;
    struct arena arena;
    struct text lessons;    // not yet sent
    struct message mutants; // not yet taken
};

// The path of spirvet-libfuzzer, or NULL if this build has none.
const char *mutator_program(struct arena *arena, struct error *error);
bool mutator_start(struct mutator *mutator, const char *program, uint64_t seed,
                   struct error *error);
// These two also fail when the user asks to stop.
bool mutator_teach(struct mutator *mutator, struct bytes input, struct feedback feedback,
                   struct error *error);
bool mutator_take(struct mutator *mutator, struct arena *arena, struct bytes *mutant,
                  struct error *error);
void mutator_stop(struct mutator *mutator);
