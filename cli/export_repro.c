// `export --repro`: runs each case on the targets, so that its report says what they do now.
#include "case/file/case_file.h"
#include "case/legality/device_limits.h"
#include "cli/export.h"
#include "corpus/triage/study.h"
#include "fuzzers/console.h"
#include "oracle/printf/printout.h"
#include "oracle/printf/text_check.h"
#include "runner/command/command.h"
#include "support/stop.h"

#include <stdio.h>

enum { FRESH_RUNS = 5 };

// With the ids of the module that is exported.
static const char *named_listing(struct arena *arena, const struct test_case *test)
{
    struct text text = text_new(arena);
    case_write_launch(&text, "; ", test, NOTATION_FLOATS, false);
    text_add(&text, "%s", named_assembly(arena, test));
    return text.data;
}

static void investigate(const struct trial *trial, struct observation *observation)
{
    struct target *target = observation->targets->items[observation->accused];
    const struct verdict *verdict = &observation->results[observation->accused].verdict;
    const char *recorded = notes_find(&trial->test->notes, "signature");
    if (!recorded || !verdict_find_signature(verdict, recorded, &observation->signature))
        observation->signature = verdict->signatures.items[0];
    for (; observation->runs < FRESH_RUNS; observation->runs++)
        observation->failures += outcome_is_failure(trial_afresh(trial, target).outcome);
    // Beside a failure that comes and goes, a pass says nothing.
    if (observation->failures < observation->runs)
        return;
    const struct study study = study_if_cheap(trial, target, &observation->signature);
    observation->pattern = study.pattern;
    observation->cures = cures_find(
        (struct cure_search){trial, target, verdict, &observation->signature,
                             .nearest_pass = study.nearest_pass, .listing = named_listing});
}

static struct observation observe(struct arena *arena, const struct options *options,
                                  const struct targets *targets, const struct exported *exported)
{
    const struct trial trial = {arena, exported->test, &exported->reference,
                                options_for_runs(options)};
    struct observation observation = {.targets = targets,
                                      .results = trial_everywhere(&trial, targets, NULL, NULL)};
    observation.accused = choose_accused(arena, exported->test, targets, observation.results);
    if (observation.accused == SIZE_MAX)
        return observation;
    const char *noted = notes_find(&exported->test->notes, "target");
    const char *name = targets->items[observation.accused]->name;
    if (noted && !same_string(noted, name))
        console_say(
            "spirvet: %s was found on '%s'; its report is about '%s', which fails on it now",
            exported->path, noted, name);
    investigate(&trial, &observation);
    return observation;
}

// The accused target; or else the one that the file names; or else, for a case that records no
// failure, the first tool if there is no device.
static bool choose_target(struct exported *exported, struct observation *observation,
                          struct error *error)
{
    const struct targets *targets = observation->targets;
    const char *name = notes_find(&exported->test->notes, "target");
    exported->backend = recorded_backend(exported->test);
    bool has_only_tools = true;
    for (size_t t = 0; t < targets->count; t++) {
        const struct target *target = targets->items[t];
        has_only_tools &= backend_is_command(target->config->backend);
        if (name && same_string(name, target->name) && target->config->backend == exported->backend)
            observation->config = target->config;
    }
    if (observation->accused != SIZE_MAX)
        observation->config = targets->items[observation->accused]->config;
    else if (!name && has_only_tools && targets->count > 0)
        observation->config = targets->items[0]->config;
    if (observation->config)
        exported->backend = observation->config->backend;
    return observation->config || !backend_is_command(exported->backend) ||
           FAIL(error,
                "%s: not exported: its command is that of the %s target '%s'; give --targets a "
                "file that has it",
                exported->path, backend_name(exported->backend), name ? name : "");
}

// With the values that the accused driver was held to.
static struct exported as_judged(struct arena *arena, struct exported exported,
                                 const struct observation *observation)
{
    const struct verdict *verdict = observation->accused == SIZE_MAX
                                        ? NULL
                                        : &observation->results[observation->accused].verdict;
    exported.checks_text =
        exported.backend == BACKEND_DEVICE && module_prints(&exported.test->module);
    if (verdict && text_is_wrong(verdict->text) && exported.checks_text &&
        !(verdict->text->missing && pieces_are_literal(&verdict->text->missing->pieces)))
        console_say("spirvet: warning: the reproducer of %s shows the text of printf, but may not "
                    "notice what is wrong with it",
                    exported.path);
    if (verdict && verdict->execution.limits)
        exported.test = case_for_device(arena, exported.test, verdict->execution.limits);
    if (verdict && verdict->followed) {
        exported.reference = *verdict->followed;
        exported.assumes_sub_groups = verdict_accepts_sub_groups(verdict);
        struct test_case *test = case_copy(arena, exported.test);
        reference_annotate(arena, verdict->followed, test);
        exported.test = test;
    } else if (exported.backend == BACKEND_DEVICE &&
               (!verdict || verdict->outcome == OUTCOME_MISMATCH)) {
        warn_of_sub_groups(&exported);
    }
    return exported;
}

static bool check_fit(struct arena *arena, const struct exported *exported,
                      const struct target_config *config, struct error *error)
{
    struct module input;
    if (!backend_is_command(exported->backend))
        return check_host_code(exported, error);
    return command_input(arena, config, exported->test, &input, error) ||
           FAIL(error, "%s: not exported: %s", exported->path, error->message);
}

// False on an error that ends the export. A case that cannot be exported is only counted.
static bool write_reproducer(struct arena *arena, const struct options *options,
                             const struct targets *targets, struct exported exported,
                             size_t *refused, struct error *error)
{
    struct targets routed = options_targets_for(arena, options, targets, exported.test);
    if (options->routes == ROUTES_AUTOMATIC)
        routed = on_noted_route(arena, exported.test, &routed);
    struct observation observation = observe(arena, options, &routed, &exported);
    if (stop_requested())
        return FAIL(error, "stopped before the end");
    if (!choose_target(&exported, &observation, error) ||
        !check_fit(arena, &exported, observation.config, error)) {
        bad_input(error);
        ++*refused;
        return true;
    }
    const char *folder = arena_format(arena, "%s/%s", options->repro, exported.name);
    const struct exported judged = as_judged(arena, exported, &observation);
    if (!export_repro(arena, folder, &judged, &observation, error))
        return false;
    puts(printable(arena, folder));
    if (observation.accused != SIZE_MAX &&
        observation.results[observation.accused].verdict.is_suspect &&
        !notes_find(&exported.test->notes, "suspect"))
        console_say("spirvet: warning: %s is suspect on these drivers", exported.path);
    return true;
}

bool write_reproducers(struct arena *arena, const struct options *options,
                       struct export_cases *cases, struct error *error)
{
    struct targets targets;
    if (!options_open_targets(arena, options, &targets, error))
        return false;
    stop_on_signals();
    bool is_well = true;
    for (size_t c = 0; c < cases->list.count && is_well; c++) {
        struct arena scratch = {0};
        is_well = write_reproducer(&scratch, options, &targets, cases->list.items[c],
                                   &cases->refused, error);
        arena_free(&scratch);
    }
    targets_close(&targets);
    return is_well;
}
