// The parts of `replay`: what to run, running a file, its rows, and the conclusion.
#pragma once

#include "cli/commands.h"
#include "corpus/baseline/changes.h"
#include "corpus/triage/cures.h"
#include "oracle/comparison.h"

#include <pthread.h>

// One file, and what is to be printed for it.
struct entry {
    const char *path;
    const char *name;     // as a test
    const char *sequence; // the folder flaky/HASH that holds it, or NULL
    bool is_choices;
    bool ends_sequence;
    bool is_chancy; // its sequence is one file that fails now and then, or is not run whole

    struct arena arena; // freed once the entry is printed
    struct text text;
    json_t *rows;
    json_t *bad_files; // this one with the reason, or none
    struct test_results results;
    size_t outcomes[OUTCOME_COUNT];
    bool fails_as_wanted; // by --fails-with
    bool has_failure, accuses, is_finding, is_done;
};

struct replay {
    const struct options *options;
    struct targets targets;
    struct baseline baseline;
    struct name_patterns flakes, skips;
    LIST(struct entry) entries;
    bool shows_only_failures;
    struct worker **own_workers; // with one job, by target: all files run there, in order

    pthread_mutex_t lock; // of what follows
    size_t next_to_run, next_to_print;
    struct arena arena;
    struct test_results results; // of the entries that are printed
};

// Then the exit status says whether they were met, not whether anything failed.
static inline bool has_expectations(const struct options *options)
{
    return options->baselines.count || options->flakes.count || options->skips.count ||
           options->new_baseline;
}

// replay_list.c
bool replay_list(struct arena *arena, struct replay *replay, struct error *error);
// How many entries from `first` on must run in a row: a sequence, or just that one.
size_t replay_run_length(const struct replay *replay, size_t first);

// replay_file.c
// `own_workers` is NULL, or has a place for each target.
void replay_file(const struct replay *replay, struct entry *entry, struct worker **own_workers);

// replay_waiting.c
// A target to run a case on, and where its result goes.
struct attempt {
    struct target *target;
    struct worker **own_worker; // or NULL
    struct result *result;
    double *seconds;
};

void replay_attempts(const struct trial *trial, const char *path, struct attempt *attempts,
                     size_t count);

// replay_rows.c
struct row {
    const struct target *target;
    const struct result *result;
    const struct notes *notes; // NULL if the file's header does not describe this run
    const char *explanation;
    double seconds;
    struct comparison comparison;
    const char *comparison_text; // shown for a pass
    const struct result *all;    // of the case, on every target
    size_t count;
    struct cures cures;
    const char *kept_folder, *kept_text; // NULL without --keep-temps
};

bool is_on_skip_list(const struct replay *replay, struct entry *entry, const struct target *target);
// Adds the JSON row and the test's result. Returns the lines that explain it.
const char *entry_add_row(const struct replay *replay, struct entry *entry, struct row row);
// Leaves a bad file with a result for each target that says so.
void entry_mark_bad(const struct replay *replay, struct entry *entry, const char *message);
// Adds to each row what holds for the whole file.
void entry_describe_input(struct entry *entry, const struct input *input);

// replay_cause.c
// `notes` are as in a row.
struct cures replay_cures(const struct replay *replay, const struct trial *trial,
                          struct target *target, const struct verdict *verdict,
                          const struct notes *notes);
// Runs the case once more, and sets the row's `kept_folder` and `kept_text`.
void replay_keep_files(const struct trial *trial, struct target *target, struct row *row);

// replay_source.c
// Says for each device whether the source, the module or both fail. There is a row for each result.
void entry_compare_routes(struct entry *entry, const struct result *results, size_t count);

// replay_compare.c
bool check_compare_options(const struct options *options, struct error *error);
// The new target, and the old one if there still is one of that name.
bool open_compared_targets(struct arena *arena, const struct options *options,
                           struct targets *targets, struct error *error);
// Judges a row of the new target by what the old one does, or did.
struct expectation judge_by_old_target(const struct replay *replay, struct entry *entry,
                                       struct row row, struct test_result *test);
// What to do about targets of which the files record nothing; or "".
const char *unrecorded_targets_hint(struct arena *arena, const struct replay *replay);
// False if neither a target nor any file's header has the old name.
bool check_old_target(struct arena *arena, const struct replay *replay, struct error *error);

// replay_folder.c
bool replay_shows_only_failures(const struct replay *replay);
// Each target's counts, and why it skipped.
const char *replay_folder_summary(struct arena *arena, const struct replay *replay,
                                  const json_t *rows);

// replay_conclusion.c
enum status replay_conclude(struct arena *arena, const struct replay *replay);
