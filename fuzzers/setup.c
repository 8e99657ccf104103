#include "fuzzers/setup.h"

#include "case/validator.h"
#include "fuzzers/console.h"

#include <stdio.h>
#include <stdlib.h>

// The largest modules take spirv-val a few seconds.
#define VALIDATOR_SECONDS 60.0

// NULL for an empty one too.
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *chosen_targets_file(const char *file)
{
    return file ? file : variable("SPIRVET_TARGETS");
}

// A process has one targets file. It is read once, since it may be a pipe.
static const struct target_configs *read_targets_file(struct arena *arena, const char *path,
                                                      struct error *error)
{
    static struct target_configs configs;
    static struct error failure;
    static bool is_read, is_sound;
    if (!is_read)
        is_sound = target_configs_read(arena, path, &configs, &failure);
    is_read = true;
    *error = failure;
    return is_sound ? &configs : NULL;
}

bool choose_validator(struct arena *arena, const char *program, const char *targets_file,
                      struct error *error)
{
    const char *origin = program ? "--spirv-val" : "SPIRVET_SPIRV_VAL";
    if (!program)
        program = variable(origin);
    if (!program) {
        origin = chosen_targets_file(targets_file);
        // A bad file is an error only for a command that goes on to load its targets.
        const struct target_configs *configs =
            origin ? read_targets_file(arena, origin, error) : NULL;
        program = configs ? configs->validator : NULL;
    }
    return !program || validator_use(program, VALIDATOR_SECONDS, error) ||
           FAIL(error, "%s: %s", origin, error->message);
}

bool load_targets(struct arena *arena, const char *file, const struct strings *names,
                  enum routes routes, size_t most_gpus, struct targets *targets,
                  struct error *error)
{
    file = chosen_targets_file(file);
    struct target_configs *configs = NEW(arena, struct target_configs, 1);
    const struct target_configs *listed = file ? read_targets_file(arena, file, error) : NULL;
    if (file && !listed)
        return false;
    *configs = listed ? *listed : target_configs_installed(arena);
    return targets_open(arena, configs, names, routes, most_gpus, targets, error);
}

void mention_unusable(const struct targets *targets)
{
    for (size_t t = 0; t < targets->count; t++)
        if (targets->items[t]->problem)
            console_say("spirvet: cannot use %s: %s", targets->items[t]->label,
                        targets->items[t]->problem);
}

void mention_source_route(const struct targets *targets)
{
    for (size_t t = 0; t < targets->count; t++) {
        if (!targets->items[t]->problem && targets->items[t]->route == ROUTE_SOURCE) {
            console_say("On the source route a driver gets OpenCL C that spirvet has specialised, "
                        "so its own SPIR-V reader and specialization are not tested.");
            return;
        }
    }
}

enum status advise_no_device(void)
{
    fputs("spirvet: nothing was tested, because there is no usable OpenCL device.\n"
          "  - scripts/drivers, in spirvet's source, sets up PoCL and rusticl for the CPU and\n"
          "    prints the --targets option to use.\n"
          "  - rusticl shows only the devices that RUSTICL_ENABLE names, such as llvmpipe.\n"
          "  - For a driver with no .icd file, give 'icd = LIBRARY' in a --targets file.\n"
          "  - 'spirvet targets' shows what was found.\n",
          stderr);
    return STATUS_UNTESTED;
}

enum status bad_input(const struct error *error)
{
    console_say("spirvet: %s", error->message);
    return STATUS_BAD_INPUT;
}
