#include "corpus/report/replay_start.h"

#include "support/files.h"
#include "support/shell.h"

// Of the target's latest run that says: on that build if possible, since a team may keep a targets
// file for each. NULL if none says.
static const struct target_origin *recorded_origin(const struct catalog *catalog,
                                                   const char *target, const char *driver_id)
{
    const struct tally *best = NULL;
    bool is_best_on_build = false;
    for (size_t r = 0; r < catalog->runs.count; r++) {
        const struct tally *run = &catalog->runs.items[r];
        if (!run->origin.is_known || !same_string(run->target, target))
            continue;
        const bool is_on_build = same_string(run->driver_id, driver_id);
        if (!best ||
            (is_on_build == is_best_on_build ? run->updated >= best->updated : is_on_build)) {
            best = run;
            is_best_on_build = is_on_build;
        }
    }
    return best ? &best->origin : NULL;
}

static void add_environment(struct text *text, const struct target_origin *origin)
{
    if (*origin->folder || origin->variables.count > 0)
        text_add(text, "env ");
    if (*origin->folder)
        text_add(text, "-C %s ", shell_quote(text->arena, origin->folder));
    for (size_t v = 0; v < origin->variables.count; v++)
        text_add(text, "%s ", shell_quote(text->arena, origin->variables.items[v]));
}

struct replay_start replay_start(struct arena *arena, const struct catalog *catalog,
                                 const struct invocation *invocation, const char *target,
                                 const char *driver_id)
{
    const struct target_origin *origin = recorded_origin(catalog, target, driver_id);
    const char *given = invocation->targets_file;
    if (given && origin && !same_file(given, origin->file))
        origin = NULL;
    const char *file = given ? given : origin ? origin->file : invocation->usual_targets;
    struct text words = text_new(arena);
    if (origin)
        add_environment(&words, origin);
    text_add(&words, "%s replay", shell_quote(arena, invocation->program));
    if (file && *file)
        text_add(&words, " --targets %s", shell_quote(arena, file));
    const char *caveat = NULL;
    if (!file)
        caveat =
            "The corpus does not say where this target came from. If the campaign had a targets "
            "file, add --targets FILE here, or to 'spirvet report'.";
    else if (*file && !file_exists(file))
        caveat =
            "That targets file is not on the machine that wrote this page. Run the command where "
            "the campaign ran, or give 'spirvet report' another with --targets FILE.";
    return (struct replay_start){words.data, caveat};
}

const char *recorded_targets_file(const struct catalog *catalog, const char *target,
                                  const char *driver_id)
{
    const struct target_origin *origin = recorded_origin(catalog, target, driver_id);
    return origin && file_exists(origin->file) ? origin->file : NULL;
}

const char *common_targets_file(const struct catalog *catalog)
{
    const char *file = NULL;
    for (size_t r = 0; r < catalog->runs.count; r++) {
        const struct target_origin *origin = &catalog->runs.items[r].origin;
        if (!origin->is_known)
            continue;
        if (file && !same_string(file, origin->file))
            return NULL;
        file = origin->file;
    }
    return file && file_exists(file) ? file : NULL;
}
