// The kept inputs of one target: files of choice bytes, named by their hash and never changed.
#pragma once

#include "runner/target.h"

// libFuzzer mutates no more of an input than this.
enum { MOST_INPUT_BYTES = 1 << 16 };

struct kept_input {
    const char *path; // NULL unless it comes from a file
    struct bytes choices;
};

struct kept_inputs {
    struct kept_input *items;
    size_t count, capacity;
};

// The same bytes make another case on another device or in another profile.
const char *inputs_folder(struct arena *arena, const char *corpus, const struct target *target,
                          const char *profile);
// Shortest first.
bool inputs_load(struct arena *arena, const char *folder, struct kept_inputs *inputs,
                 struct error *error);
bool inputs_keep(const char *folder, struct bytes choices, struct error *error);
bool inputs_remove(const char *path, struct error *error);
