#include "cli/minimize.h"

#include "case/file/case_file.h"
#include "corpus/minimizer/search.h"
#include "corpus/triage/study.h"
#include "fuzzers/console.h"
#include "oracle/explain.h"
#include "oracle/printf/text_check.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/stop.h"

#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { MORE_TRIES = 10 }; // of a case that passes at first

// The failure to preserve.
struct goal {
    size_t target;
    struct signature signature;
};

// Targets that only differ from one another give nothing to aim at.
static bool is_clear_failure(const struct verdict *verdict)
{
    return outcome_is_failure(verdict->outcome) && verdict->outcome != OUTCOME_FLAKY &&
           (verdict->outcome != OUTCOME_MISMATCH || verdict->mismatch_count > 0 ||
            text_is_wrong(verdict->text));
}

// The one that the file records, if it still happens; otherwise the first.
static bool choose_goal(const struct test_case *test, const struct result *results, size_t count,
                        struct goal *goal)
{
    const char *recorded_target = notes_find(&test->notes, "target");
    const char *recorded_signature = notes_find(&test->notes, "signature");
    int best = 0;
    for (size_t t = 0; t < count; t++) {
        const struct verdict *verdict = &results[t].verdict;
        if (!is_clear_failure(verdict))
            continue;
        struct signature recorded;
        const bool is_recorded =
            recorded_signature && verdict_find_signature(verdict, recorded_signature, &recorded);
        const int score = 1 + (is_recorded ? 2 : 0) +
                          (recorded_target && same_string(recorded_target, results[t].target));
        if (score > best)
            *goal = (struct goal){t, is_recorded ? recorded : verdict->signatures.items[0]};
        best = MAX(best, score);
    }
    return best > 0;
}

// For a failure that comes and goes.
static bool await_failure(const struct trial *trial, const struct targets *targets,
                          const struct result *results, struct goal *goal)
{
    for (int round = 0; round < MORE_TRIES; round++) {
        for (size_t t = 0; t < targets->count; t++) {
            const enum outcome before = results[t].verdict.outcome;
            if (before != OUTCOME_PASS && before != OUTCOME_FLAKY)
                continue;
            const struct verdict verdict = trial_once(trial, targets->items[t]);
            if (is_clear_failure(&verdict)) {
                *goal = (struct goal){t, verdict.signatures.items[0]};
                return true;
            }
        }
    }
    return false;
}

const struct test_case *shrink_module(struct arena *arena, struct probe *probe,
                                      const struct test_case *test)
{
    struct search *search = search_new(test);
    while (search_step(search, probe)) {
        struct arena scratch = {0};
        console_status(arena_format(&scratch, "%zu instructions after %zu builds",
                                    search_best(search)->module.code.count, probe->builds));
        arena_free(&scratch);
    }
    console_status("");
    const struct test_case *smallest = case_copy(arena, search_best(search));
    search_free(search);
    return smallest;
}

// A run for the record has no deadline, and its own share of attempts.
static struct evidence record(struct arena *arena, const struct targets *targets, size_t accused,
                              struct probe *probe, const struct test_case *smallest)
{
    probe->options.limits.deadline = INFINITY;
    if (probe->was_cut_short && probe_tells_apart(probe))
        probe_verify(probe, &(struct candidate){smallest, reference_run(arena, smallest)});
    struct evidence evidence = {0};
    for (uint32_t left = MAX(probe->attempts, 1); left > 0 && !evidence.results; left--)
        evidence = evidence_reproduce(arena, targets, accused, smallest, &probe->signature,
                                      probe->options);
    return evidence;
}

static void find_cures(struct arena *arena, struct evidence *evidence, const struct probe *probe)
{
    const struct trial trial = {arena, evidence->test, &evidence->reference, probe->options};
    const struct study study = study_if_cheap(&trial, probe->target, &probe->signature);
    evidence_find_cures(arena, evidence, &probe->signature, study.nearest_pass, probe->options);
}

// The search's work outlasts a stop during the last check, but accuses no driver.
static enum status write_unconfirmed(struct arena *arena, const char *path,
                                     const struct test_case *smallest)
{
    struct test_case bare = *smallest;
    bare.notes = (struct notes){0};
    const char *text = case_write(arena, &bare);
    struct error error;
    if (!file_write(path, text, strlen(text), &error))
        return bad_input(&error);
    console_say(
        "Stopped before the smallest case had failed again. Wrote it to %s without a verdict.",
        path);
    return STATUS_UNTESTED;
}

static enum status minimise(struct arena *arena, const struct options *options,
                            const struct test_case *test, const struct targets *targets,
                            size_t accused, struct probe *probe)
{
    const struct test_case *smallest = shrink_module(arena, probe, test);
    const bool is_hurried = stop_requested() || probe->was_cut_short;
    if (stop_requested())
        console_say("Stopping early, with the smallest case so far.");
    stop_forget();
    struct evidence evidence = record(arena, targets, accused, probe, smallest);
    if (!evidence.results && stop_requested())
        return write_unconfirmed(arena, options->output, smallest);
    if (!evidence.results) {
        console_say("spirvet: wrote nothing, because in a fresh worker the smallest case gave %s",
                    verdict_summary(arena, &evidence.verdict));
        return STATUS_UNTESTED;
    }
    if (!is_hurried)
        find_cures(arena, &evidence, probe);
    struct error error;
    const char *text = evidence_write(arena, &evidence, &probe->signature);
    if (!file_write(options->output, text, strlen(text), &error))
        return bad_input(&error);
    console_say("Wrote %s: from %zu instructions to %zu in %zu builds.", options->output,
                test->module.code.count, evidence.test->module.code.count, probe->builds);
    fputs(cures_describe(arena, &evidence.cures), stderr);
    return STATUS_OK;
}

// Some failures show only in a worker's first build.
static bool calibrate(struct probe *probe, const struct trial *trial)
{
    const struct candidate failing = {trial->test, *trial->reference};
    if (probe_calibrate(probe, &failing) || probe->was_cut_short)
        return true;
    probe->options.is_fresh = true;
    return probe_calibrate(probe, &failing) || probe->was_cut_short;
}

static enum status find_and_minimise(struct arena *arena, const struct options *options,
                                     const struct trial *trial, const struct targets *targets)
{
    const struct result *results = trial_everywhere(trial, targets, NULL, NULL);
    struct goal goal;
    if (choose_goal(trial->test, results, targets->count, &goal) ||
        await_failure(trial, targets, results, &goal)) {
        struct probe probe = {.target = targets->items[goal.target],
                              .options = trial->options,
                              .signature = goal.signature,
                              .keeps_timeout = options->has_timeout};
        probe.options.limits.deadline = clock_now() + options->seconds;
        if (calibrate(&probe, trial)) {
            console_say("Minimising for %s: %s", probe.target->label,
                        signature_text(arena, &probe.signature));
            return trial->test->source
                       ? minimise_source(arena, options, trial, &probe)
                       : minimise(arena, options, trial->test, targets, goal.target, &probe);
        }
    }
    bool has_run = false;
    for (size_t t = 0; t < targets->count; t++) {
        console_say("%s: %s", targets->items[t]->label,
                    verdict_summary(arena, &results[t].verdict));
        has_run |= results[t].verdict.outcome != OUTCOME_SKIP;
    }
    console_say("spirvet: %s: no target fails on it repeatably, so there is nothing to minimise",
                options->files.items[0]);
    return has_run ? STATUS_BAD_INPUT : STATUS_UNTESTED;
}

// Before the work, not after it.
static bool check_output(struct arena *arena, const char *path, struct error *error)
{
    if (is_folder(path))
        return FAIL(error, "cannot write %s: it is a folder", path);
    const char *folder = dirname(arena_strdup(arena, path));
    return access(file_exists(path) ? path : folder, W_OK) == 0 ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct error error;
    if (options->corpus && options->files.count == 0 && !options->output && !options->interesting)
        return check_corpus(arena, options->corpus, &error)
                   ? run_campaign(arena, options, CAMPAIGN_MINIMISES)
                   : bad_input(&error);
    if (options->files.count != 1 || !options->output || options->corpus) {
        console_say("spirvet: minimize needs one FILE and -o FILE, or else --corpus DIR");
        return STATUS_BAD_INPUT;
    }
    if (!check_output(arena, options->output, &error))
        return bad_input(&error);
    if (options->interesting)
        return minimise_for_command(arena, options);
    struct input input;
    const enum input_status loaded =
        input_load(arena, options->files.items[0], &options->launch, &input, &error);
    if (loaded == INPUT_BAD)
        return bad_input(&error);
    if (loaded == INPUT_UNDEFINED) {
        console_say("spirvet: %s: it is only built, because of undefined behaviour: %s",
                    options->files.items[0], input.reference.reason);
        input = input_without_runs(arena, &input);
    }
    const bool drops_source = input.test->source && (ends_with(options->output, ".spvasm") ||
                                                     ends_with(options->output, ".spv"));
    if (drops_source) {
        console_say(
            "Minimising the module. To minimise the source, give -o a name that ends in .cl.");
        input.test->source = NULL;
    }
    const struct test_case *test = input.test;
    const struct reference reference = input.reference;
    if (input.is_derived) {
        struct text launch = text_new(arena);
        case_write_launch(&launch, test->source ? "  // " : "  ; ", test, NOTATION_FLOATS, false);
        fprintf(stderr, "Derived launch:\n%s", launch.data);
    }
    struct targets targets;
    if (!options_open_targets(arena, options, &targets, &error))
        return bad_input(&error);
    mention_unusable(&targets);
    if (!targets_any_usable(&targets))
        return loaded == INPUT_UNDEFINED ? STATUS_BAD_INPUT : advise_no_device();
    stop_on_signals();
    const struct trial trial = {arena, test, &reference, options_for_runs(options)};
    const struct targets routed = options_targets_for(arena, options, &targets, test);
    const enum status status = find_and_minimise(arena, options, &trial, &routed);
    targets_close(&targets);
    const bool lacks_device = status == STATUS_UNTESTED && !file_exists(options->output);
    return loaded == INPUT_UNDEFINED && lacks_device ? STATUS_BAD_INPUT : status;
}

const struct command minimize_command = {
    .name = "minimize",
    .usage =
        "FILE [--spec ID=HEX]... [--interesting CMD] -o FILE\n       spirvet minimize --corpus DIR",
    .summary =
        "Shrink a failing case, or all that waits in a corpus's queue.\n"
        "The result is legal, defined and fails in the same way. With --build-only, or if the\n"
        "input is undefined, it keeps a failure of the build and need not be defined.\n"
        "OpenCL C stays OpenCL C, unless -o names a .spvasm file.\n"
        "Control-C or --time ends the search early and keeps the smallest case so far.",
    .options = "targets target route jobs timeout time corpus spec kernel arg global local offset "
               "build-options build-only clang llvm-spirv interesting output",
    .takes_files = true,
    .run = run,
};
