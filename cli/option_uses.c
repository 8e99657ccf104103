// What the commands make of the options that they share.
#include "cli/options.h"
#include "support/files.h"

#include <math.h>
#include <sched.h>

bool options_open_targets(struct arena *arena, const struct options *options,
                          struct targets *targets, struct error *error)
{
    return load_targets(arena, options->targets_file, &options->target_names, options->routes,
                        options->gpus, targets, error);
}

const char *options_corpus(const struct options *options)
{
    return options->corpus ? options->corpus : "spirvet-corpus";
}

size_t options_jobs(const struct options *options, const struct targets *targets)
{
    if (options->jobs)
        return options->jobs;
    // The affinity, not the machine's count: a batch system grants only some processors.
    cpu_set_t allowed;
    const size_t processors =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    return MAX(MIN(processors, 4 * targets->count), 1);
}

struct run_options options_for_runs(const struct options *options)
{
    return (struct run_options){.limits = {options->timeout, INFINITY},
                                .debugger = options->debugger};
}

bool options_list_files(struct arena *arena, const struct options *options, struct strings *paths,
                        struct error *error)
{
    for (size_t f = 0; f < options->files.count; f++) {
        const char *path = options->files.items[f];
        const size_t before = paths->count;
        if (!is_folder(path))
            APPEND(arena, *paths, path);
        else if (!folder_list(arena, path, ".spvasm", paths, error) ||
                 !folder_list(arena, path, ".spv", paths, error))
            return false;
        if (paths->count == before)
            return FAIL(error, "%s holds no .spvasm or .spv file", path);
    }
    return true;
}
