// Where drivers come from: a targets file, or what is installed.
#pragma once

#include "oracle/execution.h"
#include "runner/opencl/protocol.h"
#include "support/error.h"

#define INPUT_PLACEHOLDER "{input}"
#define OUTPUT_PLACEHOLDER "{output}"

// What the user says that a command takes. Zero or NULL is left for spirvet to find out.
struct declarations {
    uint32_t il_versions, address_bits;
    const char *capabilities, *extensions; // with spaces between them
    bool freezes_constants;
};

// One way to start a worker, each of whose devices becomes a target; or a command, which is one.
struct target_config {
    const char *name;
    enum backend backend;
    const char *icd; // the only driver to load, or "" for the loader's own choice
    struct strings variables;
    const char *fallback_variable; // added if the driver shows no device without it; or NULL
    struct strings launcher;
    uint64_t device; // or NO_DEVICE for all

    LIST(struct strings) stages; // of a command; the output of one is the input of the next
    struct declarations declared;
    const char *chatter; // what the command printed for a trivial module, once it is probed
};

struct target_configs {
    struct target_config *items;
    size_t count, capacity;
    const char *validator; // the spirv-val that the file names, or NULL
};

bool target_configs_read(struct arena *arena, const char *path, struct target_configs *configs,
                         struct error *error);
// One for each installed driver, so that no driver shares a process with another.
struct target_configs target_configs_installed(struct arena *arena);
