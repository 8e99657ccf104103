// Where drivers come from: a targets file, or what is installed.
#pragma once

#include "runner/opencl/protocol.h"
#include "support/error.h"

// One way to start a worker. Each device that the worker then sees becomes a target.
struct target_config {
    const char *name;
    const char *icd; // the only driver to load, or "" for the loader's own choice
    struct strings variables;
    const char *fallback_variable; // added if the driver shows no device without it; or NULL
    struct strings launcher;
    uint64_t device; // or NO_DEVICE for all
};

struct target_configs {
    struct target_config *items;
    size_t count, capacity;
};

bool target_configs_read(struct arena *arena, const char *path, struct target_configs *configs,
                         struct error *error);
// One for each installed driver, so that no driver shares a process with another.
struct target_configs target_configs_installed(struct arena *arena);

// Splits at blanks, with a shell's quotes and backslashes but no expansion.
bool split_words(struct arena *arena, const char *line, struct strings *words, struct error *error);
