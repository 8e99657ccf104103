// What the commands make of the options that they share.
#include "case/original_source.h"
#include "cli/options.h"
#include "fuzzers/console.h"
#include "support/files.h"

#include <math.h>
#include <sched.h>

bool options_open_targets(struct arena *arena, const struct options *options,
                          struct targets *targets, struct error *error)
{
    return load_targets(arena, options->targets_file, &options->target_names, options->routes,
                        options->gpus, targets, error);
}

struct targets options_targets_for(struct arena *arena, const struct options *options,
                                   const struct targets *opened, const struct test_case *test)
{
    const struct original_source *source = test->source;
    if (!source || source->is_hip || options->routes != ROUTES_AUTOMATIC)
        return *opened;
    struct targets targets = {0};
    for (size_t t = 0; t < opened->count; t++) {
        struct target *target = opened->items[t];
        if (target->source_twin)
            APPEND(arena, targets, target->source_twin);
        if (!target->source_twin || !source->no_module)
            APPEND(arena, targets, target);
    }
    return targets;
}

bool options_name_targets(const struct options *options)
{
    return chosen_targets_file(options->targets_file) || options->target_names.count > 0;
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
    return (struct run_options){.limits = {options->timeout, INFINITY, 0},
                                .debugger = options->debugger};
}

// Source beside modules is what they were made from, or what an export made of them.
static bool list_folder(struct arena *arena, const char *path, struct strings *paths,
                        struct error *error)
{
    struct strings modules = {0};
    struct strings sources = {0};
    if (!folder_list(arena, path, ".spvasm", &modules, error) ||
        !folder_list(arena, path, ".spv", &modules, error) ||
        !folder_list(arena, path, ".cl", &sources, error) ||
        !folder_list(arena, path, ".hip", &sources, error))
        return false;
    if (modules.count > 0 && sources.count > 0)
        console_say("spirvet: %s holds modules, so source files are taken only if you name them; "
                    "it has %zu, such as %s",
                    path, sources.count, sources.items[0]);
    strings_add_all(arena, paths, modules.count > 0 ? &modules : &sources);
    return modules.count + sources.count > 0 ||
           FAIL(error, "%s holds no .spvasm or .spv file, and no .cl or .hip file", path);
}

bool options_list_files(struct arena *arena, const struct options *options, struct strings *paths,
                        struct error *error)
{
    for (size_t f = 0; f < options->files.count; f++) {
        const char *path = options->files.items[f];
        if (!is_folder(path))
            APPEND(arena, *paths, path);
        else if (!list_folder(arena, path, paths, error))
            return false;
    }
    return true;
}
