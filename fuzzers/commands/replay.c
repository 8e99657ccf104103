#include "case/case_file.h"
#include "corpus/json.h"
#include "corpus/table.h"
#include "fuzzers/choices_trial.h"
#include "fuzzers/commands/options.h"
#include "fuzzers/console.h"
#include "oracle/explain.h"
#include "runner/source/lower.h"
#include "support/clock.h"
#include "support/files.h"

#include <stdio.h>

enum { LOG_LINES = 24, MOST_CHOICE_BYTES = 1 << 20 };

// One file, and what is to be printed for it.
struct entry {
    const char *path;
    bool is_choices;
    struct arena arena;
    struct text text;
    json_t *rows;
    size_t outcomes[OUTCOME_COUNT];
    bool is_bad, accuses, is_done;
};

struct replay {
    const struct options *options;
    struct targets targets;
    LIST(struct entry) entries;
    struct worker **own_workers; // with one job, by target: all files run there, in order
    pthread_mutex_t lock;
    size_t next_to_run, next_to_print;
};

static json_t *result_to_json(struct arena *arena, const char *path, const struct result *result,
                              const char *explanation)
{
    const struct verdict *verdict = &result->verdict;
    const struct execution *execution = &verdict->execution;
    json_t *row =
        json_pack("{s:o, s:s, s:s, s:s}", "file", json_text(path), "target", result->target,
                  "route", route_name(result->route), "outcome", outcome_name(verdict->outcome));
    if (verdict->outcome == OUTCOME_SKIP)
        json_object_set_new(row, "reason", json_text(execution->reason));
    if (*explanation)
        json_object_set_new(row, "explanation", json_text(explanation));
    if (!outcome_is_failure(verdict->outcome))
        return row;
    json_t *signatures = json_array();
    for (size_t s = 0; s < verdict->signatures.count; s++)
        json_array_append_new(signatures, json_text(verdict->signatures.items[s]));
    json_object_update_new(
        row,
        json_pack("{s:s, s:b, s:o, s:o}", "class", class_name(verdict->class), "suspect",
                  verdict->is_suspect, "signatures", signatures, "log",
                  json_text(arena_format(arena, "%s%s", execution->build_log, execution->output))));
    if (verdict->in_opencl_c)
        json_object_set_new(row, "opencl_c", json_text(verdict->in_opencl_c));
    if (outcome_is_failure(execution->outcome))
        json_object_set_new(row, "step", json_text(execution->call));
    return row;
}

static void add_result(struct entry *entry, const struct test_case *test,
                       const struct reference *reference, const struct result *results,
                       size_t count, size_t index)
{
    struct arena *arena = &entry->arena;
    const struct verdict *verdict = &results[index].verdict;
    const char *explanation = verdict->outcome == OUTCOME_SKIP
                                  ? ""
                                  : explain(arena, test, reference, results, count, index, NULL);
    entry->outcomes[verdict->outcome]++;
    entry->accuses |= verdict_accuses(verdict);
    json_array_append_new(entry->rows,
                          result_to_json(arena, entry->path, &results[index], explanation));
    text_add(&entry->text, "  %s (%s): %s\n", results[index].target,
             route_name(results[index].route), verdict_summary(arena, verdict));
    text_add_lines(&entry->text, "    ", explanation);
    if (verdict->in_opencl_c)
        text_add_lines(&entry->text, "    OpenCL C shows it too? ", verdict->in_opencl_c);
    if (outcome_is_failure(verdict->outcome))
        text_add_lines(&entry->text, "    | ", explain_logs(arena, &verdict->execution, LOG_LINES));
}

// Adds to each row what holds for the whole file.
static void describe_input(struct entry *entry, const struct input *input)
{
    static const char *const statuses[] = {[REFERENCE_FINISHED] = "finished",
                                           [REFERENCE_UNSUPPORTED] = "unsupported",
                                           [REFERENCE_UNDEFINED] = "undefined"};
    struct text launch = text_new(&entry->arena);
    if (input->is_derived)
        case_write_launch(&launch, "; ", input->test, false);
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (entry->rows, index, row) {
        json_object_set_new(row, "reference", json_string(statuses[input->reference.status]));
        if (input->reference.status != REFERENCE_FINISHED)
            json_object_set_new(row, "reference_reason", json_text(input->reference.reason));
        if (input->is_derived)
            json_object_set_new(row, "launch", json_text(launch.data));
    }
}

static void add_skipped_everywhere(const struct replay *replay, struct entry *entry,
                                   const char *reason, const struct input *input)
{
    for (size_t t = 0; t < replay->targets.count; t++) {
        const struct result result = target_result(
            replay->targets.items[t],
            (struct verdict){.outcome = OUTCOME_SKIP, .execution = execution_skipped(reason)});
        json_array_append_new(entry->rows, result_to_json(&entry->arena, entry->path, &result, ""));
    }
    describe_input(entry, input);
}

static bool show_source(struct entry *entry, const struct test_case *test, struct error *error)
{
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        if (test->launch.steps.items[s].kind != STEP_BUILD)
            continue;
        const char *source = lower_to_source(&entry->arena, test, s, error);
        if (!source)
            return FAIL(error, "%s: it has no form in OpenCL C 1.2: %s", entry->path,
                        error->message);
        text_add(&entry->text, "%s", source);
    }
    return true;
}

static bool save(struct arena *arena, const struct test_case *test, const char *path,
                 struct error *error)
{
    const char *text = case_write(arena, test);
    return file_write(path, text, strlen(text), error);
}

static bool replay_case(const struct replay *replay, struct entry *entry, struct error *error)
{
    struct arena *arena = &entry->arena;
    const struct options *options = replay->options;
    struct input input;
    const enum input_status status =
        input_load(arena, entry->path, &options->launch, &input, error);
    if (status == INPUT_BAD)
        return false;
    struct test_case *test = input.test;
    const struct reference reference = input.reference;
    if (input.is_derived && !options->shows_source) {
        text_add(&entry->text, "  derived launch:\n");
        case_write_launch(&entry->text, "    ; ", test, false);
    }
    if (status != INPUT_READY)
        add_skipped_everywhere(replay, entry, arena_strdup(arena, error->message), &input);
    if (status == INPUT_NOT_LAUNCHABLE) {
        text_add_lines(&entry->text, "  skip: ", error->message);
        return true;
    }
    const size_t stale_line = reference_annotate(arena, &reference, test);
    if (options->output && !save(arena, test, options->output, error))
        return false;
    if (options->shows_source)
        return show_source(entry, test, error);
    if (status == INPUT_UNDEFINED)
        return false;
    if (stale_line && !launch_overrides_any(&options->launch))
        console_say("spirvet: %s:%zu: this argument's 'expect:' line is not what the module gives; "
                    "targets are judged by the module",
                    entry->path, stale_line);
    if (reference.status == REFERENCE_UNSUPPORTED)
        text_add(&entry->text, "  the reference cannot judge this: %s\n",
                 printable(arena, reference.reason));

    struct trial trial = {arena, test, &reference, options_for_runs(replay->options)};
    trial.options.cases = apparent_batch_size(test);
    const struct result *results =
        trial_everywhere_in(&trial, &replay->targets, replay->own_workers);
    for (size_t t = 0; t < replay->targets.count; t++)
        add_result(entry, test, &reference, results, replay->targets.count, t);
    describe_input(entry, &input);
    if (!targets_any_usable(&replay->targets) && reference.status == REFERENCE_FINISHED) {
        text_add(&entry->text, "  the case is legal and defined, and should give:\n");
        case_write_launch(&entry->text, "    ", test, true);
    }
    return true;
}

static bool replay_choices(const struct replay *replay, struct entry *entry, struct error *error)
{
    struct arena *arena = &entry->arena;
    const struct options *options = replay->options;
    struct text bytes;
    if (!file_read(arena, entry->path, MOST_CHOICE_BYTES, &bytes, error))
        return false;
    // The first failing target's case, or else the last usable one's.
    struct choices_trial to_save = {0};
    for (size_t t = 0; t < replay->targets.count; t++) {
        struct choices_trial trial;
        if (!try_choices(arena, (struct bytes){(const uint8_t *)bytes.data, bytes.length},
                         options->profile, &replay->targets, t, options_for_runs(options), &trial,
                         error))
            return false;
        if (!entry->accuses && !replay->targets.items[t]->problem)
            to_save = trial;
        add_result(entry, trial.test, &trial.reference, trial.results, replay->targets.count, t);
    }
    if (!options->output || !to_save.test)
        return true;
    reference_annotate(arena, &to_save.reference, to_save.test);
    return save(arena, to_save.test, options->output, error);
}

static void *work(void *user_data)
{
    struct replay *replay = user_data;
    pthread_mutex_lock(&replay->lock);
    while (replay->next_to_run < replay->entries.count && !stop_requested()) {
        struct entry *entry = &replay->entries.items[replay->next_to_run++];
        pthread_mutex_unlock(&replay->lock);
        entry->text = text_new(&entry->arena);
        entry->rows = json_array();
        struct error error;
        entry->is_bad = !(entry->is_choices ? replay_choices : replay_case)(replay, entry, &error);
        if (entry->is_bad)
            bad_input(&error);

        pthread_mutex_lock(&replay->lock);
        entry->is_done = true;
        for (; replay->next_to_print < replay->entries.count; replay->next_to_print++) {
            struct entry *next = &replay->entries.items[replay->next_to_print];
            if (!next->is_done)
                break;
            if (replay->options->shows_source)
                fputs(next->text.data, stdout);
            else if (!replay->options->json && !replay->options->is_table && next->text.length > 0)
                printf("%s\n%s", printable(&next->arena, next->path), next->text.data);
            fflush(stdout);
            arena_free(&next->arena);
        }
    }
    pthread_mutex_unlock(&replay->lock);
    return NULL;
}

static bool list_entries(struct arena *arena, struct replay *replay, struct error *error)
{
    const struct options *options = replay->options;
    struct strings paths = {0};
    if (!options_list_files(arena, options, &paths, error))
        return false;
    for (size_t p = 0; p < paths.count; p++)
        APPEND(arena, replay->entries, (struct entry){.path = paths.items[p]});
    for (size_t c = 0; c < options->choices.count; c++)
        APPEND(arena, replay->entries,
               (struct entry){.path = options->choices.items[c], .is_choices = true});
    if (options->output && replay->entries.count > 1)
        return FAIL(error, "-o saves one case, so it takes one file");
    if (options->choices.count > 0 &&
        (launch_overrides_any(&options->launch) || options->shows_source))
        return FAIL(error,
                    "--spec and its like need a case file; save one with --choices FILE -o CASE");
    if (options->shows_source + options->json + options->is_table > 1)
        return FAIL(error, "--show-source, --table and --json do not go together");
    return replay->entries.count > 0 || FAIL(error, "replay needs a FILE, a DIR or --choices FILE");
}

static enum status conclude(struct arena *arena, const struct replay *replay)
{
    struct entry all = {.rows = json_array()};
    for (size_t e = 0; e < replay->next_to_print; e++) {
        const struct entry *entry = &replay->entries.items[e];
        json_array_extend(all.rows, entry->rows);
        json_decref(entry->rows);
        all.is_bad |= entry->is_bad;
        all.accuses |= entry->accuses;
        for (size_t o = 0; o < OUTCOME_COUNT; o++)
            all.outcomes[o] += entry->outcomes[o];
    }
    if (replay->options->is_table)
        fputs(report_table(arena, all.rows), stdout);
    const char *json = json_write(arena, json_pack("{s:o}", "results", all.rows));
    struct text counts = text_new(arena);
    size_t tested = 0;
    for (size_t o = 0; o < OUTCOME_COUNT; o++) {
        if (all.outcomes[o] > 0)
            text_add(&counts, ", %zu %s", all.outcomes[o], outcome_name((enum outcome)o));
        tested += o == OUTCOME_SKIP ? 0 : all.outcomes[o];
    }
    if (replay->options->json)
        fputs(json, stdout);
    else if (replay->entries.count > 1 && !replay->options->shows_source)
        printf("\n%zu files%s.\n", replay->next_to_print, counts.data);
    fflush(stdout);

    if (all.is_bad)
        return STATUS_BAD_INPUT;
    if (replay->options->shows_source)
        return STATUS_OK;
    if (all.accuses)
        return STATUS_FINDINGS;
    if (!targets_any_usable(&replay->targets))
        return advise_no_device();
    if (tested > 0 && !stop_requested())
        return STATUS_OK;
    console_say("spirvet: %s", stop_requested() ? "stopped before the end"
                                                : "nothing was tested: every target skipped");
    return STATUS_UNTESTED;
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct replay replay = {.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct error error;
    if (!list_entries(arena, &replay, &error) ||
        (!options->shows_source && !options_open_targets(arena, options, &replay.targets, &error)))
        return bad_input(&error);
    mention_source_route(&replay.targets);
    if (!options->debugger)
        stop_on_signals();
    const size_t jobs =
        options->debugger ? 1 : MIN(options_jobs(options, &replay.targets), replay.entries.count);
    if (jobs == 1 && replay.entries.count > 1)
        replay.own_workers = NEW(arena, struct worker *, replay.targets.count);
    pthread_t *threads = NEW(arena, pthread_t, jobs);
    size_t started = 0;
    while (started + 1 < jobs && pthread_create(&threads[started], NULL, work, &replay) == 0)
        started++;
    work(&replay);
    for (size_t t = 0; t < started; t++)
        pthread_join(threads[t], NULL);
    const enum status status = conclude(arena, &replay);
    for (size_t t = 0; replay.own_workers && t < replay.targets.count; t++)
        if (replay.own_workers[t])
            worker_stop(replay.own_workers[t]);
    targets_close(&replay.targets);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .usage = "FILE|DIR... [--spec ID=HEX]... [--json] [--debug]\n"
             "       spirvet replay --choices FILE [--profile P] [-o FILE]",
    .summary =
        "Run case files or bare modules on every target, and explain what fails.\n"
        "A module is .spv or .spvasm, and - is standard input. What its launch lacks is derived\n"
        "and printed; -o saves the whole as a case file.\n"
        "For a debugger: --target NAME --debug='gdb --args'.",
    .options = "targets target route jobs timeout profile spec kernel arg global local "
               "build-options show-source choices debug output table json ",
    .takes_files = true,
    .run = run,
};
