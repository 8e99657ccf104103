// A failure that does not repeat alone, but does after the cases that its worker ran before it.
#pragma once

#include "oracle/signature.h"
#include "runner/target.h"

// The earlier cases in order, and then the one that failed.
struct sequence {
    const struct test_case **items;
    size_t count, capacity;
};

// False unless the last case fails twice, with the signature or at least in its place, when a fresh
// worker runs the sequence. Otherwise drops the earlier cases that are not needed, as far as a
// bounded number of trials and the deadline allow. If none is left, the last one fails by itself.
// Of the options only the limits count; each case's batch size is taken from its module.
bool history_reduce(struct arena *arena, struct target *target, struct sequence *sequence,
                    const struct signature *signature, struct run_options options);
// Writes a folder of numbered case files, whole or not at all. Returns its path in the corpus,
// "flaky/HASH", or NULL.
const char *history_write(struct arena *arena, const char *corpus_folder,
                          const struct target *target, const struct sequence *sequence,
                          const struct signature *signature, struct error *error);
