#include "fuzzers/setup.h"

#include "fuzzers/console.h"

#include <stdio.h>
#include <stdlib.h>

bool load_targets(struct arena *arena, const char *file, const struct strings *names,
                  enum routes routes, size_t most_gpus, struct targets *targets,
                  struct error *error)
{
    if (!file)
        file = getenv("SPIRVET_TARGETS");
    struct target_configs *configs = NEW(arena, struct target_configs, 1);
    if (!file || !*file)
        *configs = target_configs_installed(arena);
    else if (!target_configs_read(arena, file, configs, error))
        return false;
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
