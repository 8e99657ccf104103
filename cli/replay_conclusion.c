// The end of a replay: its summary, the files that it writes, and its exit status.
#include "cli/replay.h"
#include "corpus/baseline/junit.h"
#include "corpus/report/table.h"
#include "fuzzers/console.h"
#include "support/files.h"
#include "support/stop.h"

#include <stdio.h>

enum { UNUSED_ENTRIES_SHOWN = 5 };

static struct entry add_up(const struct replay *replay)
{
    struct entry all = {.rows = json_array(), .bad_files = json_array()};
    for (size_t e = 0; e < replay->next_to_print; e++) {
        const struct entry *entry = &replay->entries.items[e];
        json_array_extend(all.rows, entry->rows);
        json_array_extend(all.bad_files, entry->bad_files);
        all.accuses |= entry->accuses;
        all.fails_as_wanted |= entry->fails_as_wanted;
        all.is_finding |= entry->is_finding;
        for (size_t o = 0; o < OUTCOME_COUNT; o++)
            all.outcomes[o] += entry->outcomes[o];
    }
    return all;
}

static void warn_of_empty_passes(const json_t *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        count += same_string(json_string_value(json_object_get(row, "outcome")),
                             outcome_name(OUTCOME_PASS)) &&
                 json_integer_value(json_object_get(row, "compared")) == 0;
    }
    if (count > 0)
        console_say("warning: %zu of the passes compared no value", count);
}

static void print_results(struct arena *arena, const struct replay *replay, const struct entry *all)
{
    const struct options *options = replay->options;
    if (options->is_table) {
        fputs(report_table(arena, all->rows), stdout);
        warn_of_empty_passes(all->rows);
    }
    if (options->json) {
        json_t *json = json_pack("{s:O, s:O}", "results", all->rows, "bad_files", all->bad_files);
        fputs(json_write(arena, json), stdout);
    } else if ((replay->entries.count > 1 || replay->shows_only_failures) &&
               !options->shows_source) {
        printf("\n%s%zu file%s",
               replay->shows_only_failures ? replay_folder_summary(arena, replay, all->rows) : "",
               replay->next_to_print, replay->next_to_print == 1 ? "" : "s");
        for (size_t o = 0; o < OUTCOME_COUNT; o++)
            if (all->outcomes[o] > 0)
                printf(", %zu %s", all->outcomes[o], outcome_name((enum outcome)o));
        printf(".\n");
    }
    fflush(stdout);
}

static void print_changes(struct arena *arena, const struct replay *replay)
{
    const struct options *options = replay->options;
    FILE *stream = options->json || options->is_table ? stderr : stdout;
    fputs("\nCompared with ", stream);
    for (size_t i = 0; i < options->baselines.count; i++)
        fprintf(stream, "%s%s", i ? " and " : "", printable(arena, options->baselines.items[i]));
    if (options->old_target)
        fprintf(stream, "%s, on %s", printable(arena, options->old_target),
                printable(arena, options->new_target));
    else if (options->baselines.count == 0)
        fputs(has_expectations(options) ? "an empty baseline" : "what the findings record", stream);
    fprintf(stream, ":\n%s",
            changes_summary(arena, &replay->results,
                            options->old_target ? CHANGE_REGRESSED : CHANGE_NEW));
    if (!options->old_target && !has_expectations(options))
        fputs(unrecorded_targets_hint(arena, replay), stream);
    const struct strings unused = baseline_unused(arena, &replay->baseline, &replay->results);
    if (unused.count > 0) {
        fprintf(stream, "Entries of the baseline that name no test of this run: %zu (",
                unused.count);
        for (size_t i = 0; i < MIN(unused.count, UNUSED_ENTRIES_SHOWN); i++)
            fprintf(stream, "%s%s", i ? ", " : "", unused.items[i]);
        fprintf(stream, "%s).\n", unused.count > UNUSED_ENTRIES_SHOWN ? ", ..." : "");
    }
    fflush(stream);
}

static bool was_any_tested(const struct entry *all)
{
    for (size_t o = 0; o < OUTCOME_COUNT; o++)
        if (o != OUTCOME_SKIP && all->outcomes[o] > 0)
            return true;
    return false;
}

static bool save(const char *path, const char *text)
{
    struct error error;
    if (file_write(path, text, strlen(text), &error))
        return true;
    bad_input(&error);
    return false;
}

static bool save_baseline(struct arena *arena, const struct replay *replay, const struct entry *all)
{
    const struct options *options = replay->options;
    // It would replace a list that was never read with an empty one.
    if (options->baselines.count == 0 && !was_any_tested(all))
        return true;
    return save(options->new_baseline,
                baseline_updated(arena, &replay->baseline, &replay->results));
}

static bool save_files(struct arena *arena, const struct replay *replay, const struct entry *all)
{
    const struct options *options = replay->options;
    const bool is_junit_saved =
        !options->junit ||
        save(options->junit, junit_write(arena, &replay->results,
                                         has_expectations(options) && !options->old_target));
    return (!options->new_baseline || save_baseline(arena, replay, all)) && is_junit_saved;
}

static enum status untested(const char *why)
{
    console_say("spirvet: %s", why);
    return STATUS_UNTESTED;
}

static enum status status_of(struct arena *arena, const struct replay *replay,
                             const struct entry *all)
{
    if (replay->options->fails_with)
        return all->fails_as_wanted ? STATUS_OK : STATUS_FINDINGS;
    const bool is_compared = has_expectations(replay->options) || replay->options->old_target;
    bool is_unexpected = false;
    const char *out_of_order = NULL;
    for (size_t r = 0; r < replay->results.count; r++) {
        is_unexpected |= replay->options->old_target
                             ? replay->results.items[r].accuses
                             : change_is_unexpected(replay->results.items[r].change);
        if (replay->results.items[r].change == CHANGE_UNTESTED)
            out_of_order = replay->options->old_target ? "one of the two targets"
                                                       : replay->results.items[r].target;
    }
    if (is_compared ? is_unexpected : all->accuses)
        return STATUS_FINDINGS;
    if (!targets_any_usable(&replay->targets))
        return advise_no_device();
    if (stop_requested())
        return untested("stopped before the end");
    if (is_compared && out_of_order)
        return untested(arena_format(arena,
                                     "%s could not be tested: it does not start, ran out of "
                                     "memory, or fails even a trivial case",
                                     out_of_order));
    return was_any_tested(all) ? STATUS_OK : untested("nothing was tested: every target skipped");
}

enum status replay_conclude(struct arena *arena, const struct replay *replay)
{
    const struct entry all = add_up(replay);
    print_results(arena, replay, &all);
    const bool is_any_bad = json_array_size(all.bad_files) > 0;
    json_decref(all.rows);
    json_decref(all.bad_files);
    const struct strings *files = &replay->options->files;
    const bool is_collection =
        files->count > 1 || (files->count == 1 && is_folder(files->items[0]));
    struct error error;
    if (!check_old_target(arena, replay, &error))
        return bad_input(&error);
    if ((all.is_finding && is_collection) || has_expectations(replay->options) ||
        replay->options->old_target)
        print_changes(arena, replay);
    if (!save_files(arena, replay, &all) || is_any_bad)
        return STATUS_BAD_INPUT;
    return replay->options->shows_source ? STATUS_OK : status_of(arena, replay, &all);
}
