// Minimises a source file as text. Every candidate is compiled and judged as `replay` would, so the
// result is defined, and replays.
#include "case/original_source.h"
#include "cli/input/source/launch_comments.h"
#include "cli/input/source/source_input.h"
#include "cli/minimize.h"
#include "corpus/minimizer/c_reducer.h"
#include "corpus/triage/cures.h"
#include "fuzzers/console.h"
#include "oracle/explain.h"
#include "runner/source/lower.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/stop.h"

#include <math.h>

struct reduction {
    const char *path;
    struct launch_overrides overrides;
    const struct trial *original;
    struct probe *probe;
    size_t tokens; // of the best so far
};

static bool load(struct arena *arena, const struct reduction *reduction, const char *text,
                 struct input *input)
{
    const struct reference *original = reduction->original->reference;
    struct error error;
    console_mute(true);
    const enum input_status status =
        input_compile(arena, reduction->path, text, reduction->original->test->source->is_hip,
                      &reduction->overrides, input, &error);
    console_mute(false);
    return status == INPUT_READY &&
           (input->reference.status == REFERENCE_FINISHED ||
            input->reference.status == original->status) &&
           (!input->reference.has_overflow || original->has_overflow);
}

static enum c_answer ask(void *context, const char *text)
{
    struct reduction *reduction = context;
    struct probe *probe = reduction->probe;
    if (stop_requested() || clock_now() >= probe->options.limits.deadline)
        return C_STOP;
    struct arena arena = {0};
    struct input input;
    struct reply reply = {.answer = ANSWER_UNKNOWN};
    if (load(&arena, reduction, text, &input))
        probe_ask(probe, &(struct candidate){input.test, input.reference}, 1, &reply);
    if (reply.answer == ANSWER_FAILS_ALIKE)
        reduction->tokens = c_token_count(text);
    console_status(
        arena_format(&arena, "%zu tokens after %zu builds", reduction->tokens, probe->builds));
    arena_free(&arena);
    return reply.answer == ANSWER_FAILS_ALIKE ? C_STILL_FAILS : C_REFUSED;
}

// The module's minimiser compiles no source and can batch, so a long source starts from its result
// if that fails as OpenCL C too. NULL otherwise.
static const char *by_way_of_module(struct arena *arena, struct reduction *reduction)
{
    enum { FEWEST_TOKENS = 400 }; // about what a lowered module has
    struct test_case module = *reduction->original->test;
    if (reduction->tokens < FEWEST_TOKENS || module.source->is_hip)
        return NULL;
    module.source = NULL;
    struct probe probe = *reduction->probe;
    if (!probe_calibrate(&probe, &(struct candidate){&module, *reduction->original->reference}))
        return NULL;
    module = *shrink_module(arena, &probe, &module);
    reduction->probe->builds = probe.builds;
    struct error error;
    const struct step *build = launch_build(&module.launch, module.launch.steps.count - 1);
    const char *lowered =
        build ? lower_to_source(arena, &module, (size_t)(build - module.launch.steps.items), &error)
              : NULL;
    if (!lowered || c_token_count(lowered) >= reduction->tokens)
        return NULL;
    module.source = &(struct original_source){.text = lowered, .options = ""};
    const char *text = source_with_launch(arena, &module);
    struct reduction anew = *reduction;
    anew.overrides = (struct launch_overrides){.only_builds = reduction->overrides.only_builds};
    if (ask(&anew, text) != C_STILL_FAILS)
        return NULL;
    *reduction = anew;
    return text;
}

// The file must stand alone, so this checks what is written, with none of the options.
static enum status write_if_failing(struct arena *arena, const struct options *options,
                                    struct reduction *reduction, const char *smallest)
{
    struct input input;
    const bool is_loaded = load(arena, reduction, smallest, &input);
    const char *text =
        source_with_launch(arena, is_loaded ? input.test : reduction->original->test);
    reduction->overrides =
        (struct launch_overrides){.only_builds = reduction->overrides.only_builds};
    struct probe *probe = reduction->probe;
    probe->options.limits.deadline = INFINITY;
    struct verdict verdict = {.outcome = OUTCOME_SKIP,
                              .execution = execution_skipped("it does not compile on its own")};
    const bool stands_alone = load(arena, reduction, text, &input);
    for (uint32_t left = probe->attempts;
         stands_alone && left > 0 && !probe_fails_alike(probe, &verdict); left--)
        verdict = trial_afresh(&(struct trial){arena, input.test, &input.reference, probe->options},
                               probe->target);
    struct error error;
    if (!file_write(options->output, text, strlen(text), &error))
        return bad_input(&error);
    console_say("Wrote %s: from %zu tokens to %zu in %zu builds.", options->output,
                c_token_count(reduction->original->test->source->text), c_token_count(text),
                probe->builds);
    console_say("%s: %s", probe->target->label, verdict_summary(arena, &verdict));
    if (probe_fails_alike(probe, &verdict)) {
        const struct trial trial = {arena, input.test, &input.reference, probe->options};
        const struct cures cures = cures_find(
            (struct cure_search){&trial, probe->target, &verdict, .signature = &probe->signature});
        fputs(cures_describe(arena, &cures), stderr);
        return STATUS_OK;
    }
    console_say("spirvet: in a fresh worker, and with no options, it has not failed so again");
    return STATUS_UNTESTED;
}

enum status minimise_source(struct arena *arena, const struct options *options,
                            const struct trial *trial, struct probe *probe)
{
    const char *text = trial->test->source->text;
    struct reduction reduction = {.path = options->files.items[0],
                                  .overrides = options->launch,
                                  .original = trial,
                                  .probe = probe,
                                  .tokens = c_token_count(text)};
    reduction.overrides.only_builds = launch_only_builds(&trial->test->launch);
    const char *head_start = by_way_of_module(arena, &reduction);
    text = c_reduce(arena, head_start ? head_start : text,
                    (struct c_judge){ask, &reduction, is_launch_comment});
    console_status("");
    if (stop_requested())
        console_say("Stopping early, with the smallest source so far.");
    stop_forget();
    return write_if_failing(arena, options, &reduction, text);
}
