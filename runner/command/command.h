// A target that is a program: an offline compiler, or a tool that rewrites modules.
#pragma once

#include "runner/opencl/worker_link.h"

// stages.c
// The launcher's words and the stage's, with the paths in the place of {input} and {output}.
struct strings stage_words(struct arena *arena, const struct target_config *config, size_t stage,
                           const char *input_path, const char *output_path);
// The name of its program, without the folder.
const char *stage_name(const struct target_config *config, size_t stage);

struct command_options {
    struct run_limits limits;
    bool wants_stack;               // even at the price of another run
    const struct strings *debugger; // if set, in the foreground, behind these words
    const char *kept_folder;        // as in run_options
};

// Runs all stages on a module. After a transform that passed, `output` has what it wrote.
struct execution stages_run(struct arena *arena, const struct target_config *config,
                            struct words module, struct command_options options,
                            struct bytes *output);

// input.c
// The module that a command is given. Where no set can reach the result, the values that are set
// become the defaults. False if one module cannot stand for the case.
bool command_input(struct arena *arena, const struct target_config *config,
                   const struct test_case *test, struct module *module, struct error *error);

// samples.c
// A trivial module that uses something which not every tool need have.
struct sample_module {
    const char *capability; // which a user's list must hold for it; or NULL
    const char *grants;     // words for device_names()
    uint32_t least_minor;
    const char *declares, *globals, *body;
};

extern const struct sample_module sample_modules[];
extern const size_t sample_module_count;
// With NULL, the one that uses nothing.
struct module sample_assemble(struct arena *arena, const struct sample_module *sample,
                              uint32_t minor, uint32_t address_bits);
