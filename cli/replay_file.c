// Runs one file on every target.
#include "case/original_source.h"
#include "cli/input/source/launch_comments.h"
#include "cli/replay.h"
#include "fuzzers/choices_trial.h"
#include "fuzzers/console.h"
#include "oracle/explain.h"
#include "runner/source/lower.h"
#include "support/clock.h"
#include "support/files.h"

enum { MOST_CHOICE_BYTES = 1 << 20 };

static const char listed_reason[] = "it is in the --skips file";

static struct result skipped_on(const struct target *target, const char *reason)
{
    return target_result(
        target, (struct verdict){.outcome = OUTCOME_SKIP, .execution = execution_skipped(reason)});
}

static void add_shown_row(const struct replay *replay, struct entry *entry, struct row row)
{
    const struct verdict *verdict = &row.result->verdict;
    entry->outcomes[verdict->outcome]++;
    entry->accuses |= verdict_accuses(verdict);
    entry->has_failure |= outcome_is_failure(verdict->outcome);
    const char *details = entry_add_row(replay, entry, row);
    if (replay->shows_only_failures && !outcome_is_failure(verdict->outcome))
        return;
    const size_t start = entry->text.length;
    text_add(&entry->text, "  %s (%s): %s\n", row.result->target, route_name(row.result->route),
             verdict_summary(&entry->arena, verdict));
    text_add_lines(&entry->text, "    ", details);
    const char *wanted = replay->options->fails_with;
    entry->fails_as_wanted |= wanted && verdict_accuses(verdict) && !verdict->fails_control &&
                              verdict->outcome != OUTCOME_FLAKY &&
                              strstr(entry->text.data + start, wanted);
}

static void add_result(const struct replay *replay, struct entry *entry, const struct trial *trial,
                       const struct targets *targets, const struct result *results, size_t index,
                       double seconds)
{
    // With another launch, it is no longer the case that the header describes.
    const bool is_as_recorded = !launch_overrides_any(&replay->options->launch);
    const char *explanation = results[index].verdict.outcome == OUTCOME_SKIP
                                  ? ""
                                  : explain(&entry->arena, trial->test, trial->reference, results,
                                            targets->count, index, NULL);
    const struct verdict *verdict = &results[index].verdict;
    const struct comparison comparison = comparison_of(trial->test, trial->reference, verdict);
    struct target *target = targets->items[index];
    const struct notes *notes = is_as_recorded ? &trial->test->notes : NULL;
    struct row row = {target,
                      &results[index],
                      notes,
                      explanation,
                      seconds,
                      comparison,
                      launch_only_builds(&trial->test->launch)
                          ? "it was only built, so no value was compared"
                          : comparison_describe(&entry->arena, trial->reference, comparison),
                      .all = results,
                      .count = targets->count,
                      .cures = replay_cures(replay, trial, target, verdict, notes)};
    if (replay->options->keeps_temps && verdict->outcome != OUTCOME_SKIP)
        replay_keep_files(trial, target, &row);
    add_shown_row(replay, entry, row);
}

static void add_listed_skip(const struct replay *replay, struct entry *entry,
                            const struct target *target)
{
    const struct result result = skipped_on(target, listed_reason);
    add_shown_row(replay, entry, (struct row){target, &result, .explanation = ""});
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
    const bool wants_source =
        test->source && ends_with(path, test->source->is_hip ? ".hip" : ".cl");
    if (!wants_source && test->source && test->source->no_module)
        return FAIL(error, "there is no module to save in %s; -o FILE.cl saves the source", path);
    const char *text = wants_source ? source_with_launch(arena, test) : case_write(arena, test);
    return file_write(path, text, strlen(text), error);
}

// With `why_not_run`, a pass says too little to be shown as one.
static void try_targets(const struct replay *replay, struct entry *entry, const struct trial *trial,
                        struct worker **own_workers, const char *why_not_run)
{
    const struct targets targets =
        options_targets_for(&entry->arena, replay->options, &replay->targets, trial->test);
    const size_t count = targets.count;
    // Those are by the position in the replay's own list.
    if (targets.items != replay->targets.items)
        own_workers = NULL;
    struct result *results = NEW(&entry->arena, struct result, count);
    double *seconds = NEW(&entry->arena, double, count);
    LIST(struct attempt) attempts = {0};
    for (size_t t = 0; t < count; t++) {
        struct target *target = targets.items[t];
        if (is_on_skip_list(replay, entry, target))
            results[t] = skipped_on(target, listed_reason);
        else
            APPEND(&entry->arena, attempts,
                   (struct attempt){target, own_workers ? &own_workers[t] : NULL, &results[t],
                                    &seconds[t]});
    }
    replay_attempts(trial, entry->path, attempts.items, attempts.count);
    for (size_t a = 0; why_not_run && a < attempts.count; a++)
        if (attempts.items[a].result->verdict.outcome == OUTCOME_PASS)
            *attempts.items[a].result = skipped_on(attempts.items[a].target, why_not_run);
    compare_targets(&entry->arena, trial->test, trial->reference, results, count);
    for (size_t t = 0; t < count; t++)
        add_result(replay, entry, trial, &targets, results, t, seconds[t]);
    if (trial->test->source)
        entry_compare_routes(entry, results, count);
}

// Only a failed build is the driver's fault. Without one, the file is bad.
static bool build_undefined(const struct replay *replay, struct entry *entry,
                            const struct input *input, struct worker **own_workers)
{
    struct arena *arena = &entry->arena;
    const struct input built = input_without_runs(arena, input);
    struct trial trial = {arena, built.test, &built.reference, options_for_runs(replay->options)};
    trial.options.cases = apparent_batch_size(built.test);
    try_targets(replay, entry, &trial, own_workers, "it builds, but running it is undefined");
    entry_describe_input(entry, input);
    if (entry->accuses)
        console_say("spirvet: %s: it was only built, since running it is undefined: %s",
                    entry->path, input->reference.reason);
    return entry->accuses;
}

static bool replay_case(const struct replay *replay, struct entry *entry,
                        struct worker **own_workers, struct error *error)
{
    struct arena *arena = &entry->arena;
    const struct options *options = replay->options;
    struct input input;
    const enum input_status status = input_load_for(
        arena, entry->path, &options->launch,
        &(struct drivers){&replay->targets, options_for_runs(options)}, &input, error);
    if (status == INPUT_BAD)
        return false;
    struct test_case *test = input.test;
    const struct reference reference = input.reference;
    if (input.is_derived && !options->shows_source) {
        text_add(&entry->text, "  derived launch:\n");
        case_write_launch(&entry->text, test->source ? "    // " : "    ; ", test, NOTATION_FLOATS,
                          false);
    }
    const size_t stale_line = reference_annotate(arena, &reference, test);
    if (options->output && !save(arena, test, options->output, error))
        return false;
    if (options->shows_source)
        return show_source(entry, test, error);
    // A reducer would keep all that a strict reading forbids.
    if (options->fails_with && status == INPUT_UNDEFINED)
        return false;
    if (options->fails_with && reference.has_overflow)
        return FAIL(error, "%s: undefined behaviour: an overflow, although its result is not used",
                    entry->path);
    if (status == INPUT_UNDEFINED)
        return build_undefined(replay, entry, &input, own_workers);
    if (stale_line && !launch_overrides_any(&options->launch))
        console_say("spirvet: %s:%zu: this argument's 'expect:' line is not what the module gives; "
                    "targets are judged by the module",
                    entry->path, stale_line);
    if (reference.status == REFERENCE_UNSUPPORTED)
        text_add(&entry->text, "  the reference cannot judge this: %s\n",
                 printable(arena, reference.reason));

    struct trial trial = {arena, test, &reference, options_for_runs(replay->options)};
    trial.options.cases = apparent_batch_size(test);
    try_targets(replay, entry, &trial, own_workers, NULL);
    entry_describe_input(entry, &input);
    if (!targets_any_usable(&replay->targets) && reference.status == REFERENCE_FINISHED &&
        !launch_only_builds(&test->launch)) {
        text_add(&entry->text, "  the case is legal and defined, and should give:\n");
        case_write_launch(&entry->text, "    ", test, NOTATION_FLOATS, true);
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
        if (is_on_skip_list(replay, entry, replay->targets.items[t])) {
            add_listed_skip(replay, entry, replay->targets.items[t]);
            continue;
        }
        const double start = clock_now();
        struct choices_trial trial;
        if (!try_choices(arena, (struct bytes){(const uint8_t *)bytes.data, bytes.length},
                         &options->aim, &replay->targets, t, options_for_runs(options), &trial,
                         error))
            return false;
        if (!entry->accuses && !replay->targets.items[t]->problem)
            to_save = trial;
        add_result(replay, entry,
                   &(struct trial){arena, trial.test, &trial.reference, options_for_runs(options)},
                   &replay->targets, trial.results, t, clock_now() - start);
    }
    if (!options->output || !to_save.test)
        return true;
    reference_annotate(arena, &to_save.reference, to_save.test);
    return save(arena, to_save.test, options->output, error);
}

void replay_file(const struct replay *replay, struct entry *entry, struct worker **own_workers)
{
    entry->text = text_new(&entry->arena);
    entry->rows = json_array();
    entry->bad_files = json_array();
    size_t listed = 0;
    for (size_t t = 0; t < replay->targets.count; t++)
        listed += is_on_skip_list(replay, entry, replay->targets.items[t]);
    struct error error;
    if (listed > 0 && listed == replay->targets.count) {
        // It is not even read, so that a bad file can be skipped too.
        for (size_t t = 0; t < listed; t++)
            add_listed_skip(replay, entry, replay->targets.items[t]);
    } else if (entry->is_choices ? !replay_choices(replay, entry, &error)
                                 : !replay_case(replay, entry, own_workers, &error)) {
        bad_input(&error);
        entry_mark_bad(replay, entry, error.message);
    }
}
