// A run writes each of its states under a new name, runs/RUN.REVISION.json, so that no copy can put
// an older state over a newer one. Readers take the newest state of each run.
#pragma once

#include "support/error.h"
#include "support/text.h"

struct run_state {
    const char *path;
    const char *run;   // the same for all states of a run, whatever their files are called
    uint64_t revision; // UINT64_MAX if the file does not tell
};

struct run_states {
    struct run_state *items;
    size_t count, capacity;
};

// Of the files in runs/. They are sorted by run, and the newest of each is first.
struct run_states run_states_find(struct arena *arena, struct strings paths);

// NULL if the system gives no random numbers.
const char *run_new_id(struct arena *arena);
// The id in a file's name, or NULL.
const char *run_id_within(struct arena *arena, const char *name);
// Relative to the corpus.
const char *run_file_name(struct arena *arena, const char *run, uint64_t revision);
// Whether a run that goes on still keeps an earlier state.
bool run_keeps_revision(uint64_t revision, uint64_t newest);
// Whether the file is called RUN.REVISION.json, or RUN.json as in format 1.
bool run_state_is_numbered(const struct run_state *state);
bool run_state_is_unnumbered(const struct run_state *state);

// With no byte-order mark.
bool run_file_read(struct arena *arena, const char *path, struct text *text, struct error *error);
