// What `replay` adds to a row for someone who looks for a failure's cause. Both cost more runs.
#include "cli/replay.h"
#include "oracle/explain.h"
#include "support/files.h"

// In seconds, of the failing run's slowest call.
static const double longest_cheap_call = 5;

// A list of files is a test run, and one file is a bug that somebody is looking at.
static bool is_worth_varying(const struct replay *replay, const struct verdict *verdict)
{
    const struct options *options = replay->options;
    return replay->entries.count == 1 && !has_expectations(options) && !options->is_table &&
           !options->debugger && !options->fails_with && verdict->signatures.count > 0 &&
           verdict->outcome != OUTCOME_HANG &&
           verdict->execution.slowest_call <= longest_cheap_call;
}

static bool records(const struct notes *notes, const struct target *target,
                    const struct verdict *verdict)
{
    const char *driver_id = notes ? notes_find(notes, "driver-id") : NULL;
    const char *route = notes ? notes_find(notes, "route") : NULL;
    const char *signature = notes ? notes_find(notes, "signature") : NULL;
    struct signature found;
    return driver_id && route && signature && same_string(driver_id, target->driver_id) &&
           same_string(route, route_name(target->route)) &&
           verdict_find_signature(verdict, signature, &found);
}

struct cures replay_cures(const struct replay *replay, const struct trial *trial,
                          struct target *target, const struct verdict *verdict,
                          const struct notes *notes)
{
    struct cures cures = {0};
    if (is_worth_varying(replay, verdict))
        // The row, or the next, says what the other route does.
        cures = cures_find(
            (struct cure_search){trial, target, verdict, &verdict->signatures.items[0],
                                 .skips_other_route = verdict->in_opencl_c || trial->test->source});
    if (records(notes, target, verdict))
        cures.nearest_pass = cures_from_notes(trial->arena, notes).nearest_pass;
    return cures;
}

// A worker's folder is otherwise shared by all that confirms and explains a failure, and by the
// files before it.
void replay_keep_files(const struct trial *trial, struct target *target, struct row *row)
{
    struct arena *arena = trial->arena;
    struct error error;
    struct trial keeping = *trial;
    keeping.options.is_fresh = true;
    const char *folder = keeping.options.kept_folder = folder_create_temporary(arena, &error);
    if (folder) {
        const struct verdict again = trial_once(&keeping, target);
        const char *log = whole_log(arena, &again.execution);
        row->kept_text = arena_format(arena, "kept the files of one more run (%s) in %s",
                                      outcome_name(again.outcome), folder);
        if (file_write(arena_format(arena, "%s/log.txt", folder), log, strlen(log), &error))
            row->kept_folder = folder;
    }
    if (!row->kept_folder)
        row->kept_text = arena_format(arena, "could not keep the files: %s", error.message);
}
