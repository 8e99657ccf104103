#include "cli/commands.h"
#include "cli/known_files.h"
#include "fuzzers/campaign/benchmark.h"
#include "fuzzers/console.h"
#include "fuzzers/guided/guidance.h"
#include "fuzzers/guided/mutator.h"
#include "generators/generate.h"
#include "support/stop.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

// Random, so that a second run covers new ground. Shards must agree, so they start at 0.
static uint64_t base_seed(const struct options *options)
{
    uint64_t seed = options->seed;
    if (!options->has_seed && options->shards == 0 && getentropy(&seed, sizeof seed) == 0)
        seed >>= 24;
    return seed;
}

static enum status conclude(struct arena *arena, const struct options *options,
                            const struct campaign *campaign)
{
    uint64_t cases = 0;
    double fuzzing = 0;
    double minimising = 0;
    for (size_t s = 0; s < campaign->states.count; s++) {
        cases += campaign->tallies.items[s].cases;
        fuzzing += campaign->states.items[s].fuzzing_seconds;
        minimising += campaign->states.items[s].triage_seconds;
    }
    console_say("Workers spent %.1f s fuzzing and %.1f s minimising.", fuzzing, minimising);
    fputs(last_screen(arena, options, campaign), stdout);
    fflush(stdout);
    if (campaign->settings.only_minimises)
        return STATUS_OK;
    if (campaign->states.count == 0)
        return advise_no_device();
    if (cases == 0 && !campaign->has_accusation) {
        console_say("spirvet: no case ran to its end, so nothing was tested");
        return STATUS_UNTESTED;
    }
    return campaign->has_accusation ? STATUS_FINDINGS : STATUS_OK;
}

static enum status conclude_benchmark(struct arena *arena, const struct benchmark *benchmark,
                                      const struct campaign *campaign)
{
    if (!benchmark->is_warm) {
        console_say("spirvet: no batch ended after the warm-up, so nothing was measured");
        return STATUS_UNTESTED;
    }
    fputs(benchmark_report(arena, benchmark, campaign), stdout);
    return STATUS_OK;
}

static void announce(struct arena *arena, const struct campaign_settings *settings,
                     const struct targets *targets)
{
    for (size_t t = 0; t < targets->count; t++) {
        const struct target *target = targets->items[t];
        if (target->problem)
            continue;
        console_say("%s: %s", target->label, target_describe(arena, target));
        if (backend_notice(target->config->backend))
            console_say("%s: %s", target->label, backend_notice(target->config->backend));
    }
    mention_source_route(targets);
    const char *jobs =
        arena_format(arena, "%zu job%s", settings->jobs, settings->jobs == 1 ? "" : "s");
    if (settings->shard.count > 0)
        console_say("Fuzzing shard %" PRIu64 " of %" PRIu64 " with %s.", settings->shard.index,
                    settings->shard.count, jobs);
    else if (!settings->only_minimises)
        console_say("Fuzzing from seed %" PRIu64 " with %s.", settings->shard.base, jobs);
}

// Guidance keeps inputs by this name, since the same bytes make other cases for another aim.
static const char *aim_name(struct arena *arena, const struct options *options)
{
    const struct aim *aim = &options->aim;
    if (tags_count(&aim->with) + tags_count(&aim->without) == 0)
        return options->profile_name;
    const char *tags = arena_format(arena, "%s:%s", tags_write(arena, &aim->with),
                                    tags_write(arena, &aim->without));
    return arena_format(arena, "%s-%08" PRIx32, options->profile_name,
                        XXH32(tags, strlen(tags), 0));
}

// A target that cannot be given what the user asks for is left out, unless that is true of all.
static bool can_aim(struct arena *arena, const struct aim *aim, const struct targets *targets,
                    struct error *error)
{
    if (!targets_any_usable(targets))
        return true;
    for (size_t t = 0; t < targets->count; t++) {
        struct target *target = targets->items[t];
        const struct mask mask =
            mask_aimed(mask_for_device(&target->device.limits, ALL_FEATURES), aim);
        if (target->problem || can_generate(arena, &mask, error))
            continue;
        target->problem = arena_format(arena, "%s", error->message);
        if (targets_any_usable(targets))
            console_say("spirvet: %s is left out: %s", target->label, target->problem);
    }
    return targets_any_usable(targets);
}

// `known` is NULL without --known.
static enum status run_against(struct arena *arena, const struct options *options,
                               enum purpose purpose, struct known_list *known)
{
    const bool only_minimises = purpose == CAMPAIGN_MINIMISES;
    struct targets targets;
    struct error error;
    struct guidance_settings guided = {NULL, options_corpus(options), aim_name(arena, options),
                                       options->shrinks_inputs};
    if (options->is_guided && !(guided.program = mutator_program(arena, &error)))
        return bad_input(&error);
    if (!options_open_targets(arena, options, &targets, &error))
        return bad_input(&error);
    mention_unusable(&targets);
    // A farm's task goes on to leave word of that in the corpus.
    if (!targets_any_usable(&targets) && options->shards == 0)
        return advise_no_device();
    if (!can_aim(arena, &options->aim, &targets, &error)) {
        targets_close(&targets);
        return bad_input(&error);
    }

    struct campaign_settings settings = {
        .seconds = options->seconds,
        .cases = only_minimises ? 0 : options->cases,
        .shard = {base_seed(options), options->shard, options->shards},
        .names_targets = options->shards > 0 && options_name_targets(options),
        .origin = target_origin_here(arena, chosen_targets_file(options->targets_file)),
        .aim = options->aim,
        .jobs = options_jobs(options, &targets),
        .batch = options->batch,
        .timeout = options->timeout,
        .keeps_timeout = options->has_timeout,
        .only_minimises = only_minimises,
        .known = known};
    struct benchmark benchmark = {0};
    if (purpose == CAMPAIGN_MEASURES)
        benchmark_attach(&benchmark, &settings, targets.count);
    struct guidance guidance = {0};
    struct catalog catalog;
    if ((options->is_guided && !guidance_begin(&guidance, guided, &targets, &settings, &error)) ||
        !open_corpus(&catalog, options_corpus(options), &error)) {
        guidance_end(&guidance);
        targets_close(&targets);
        return bad_input(&error);
    }
    announce(arena, &settings, &targets);

    stop_on_signals();
    stop_on_closed_pipe();
    struct campaign campaign = {0};
    bool has_run = (!known || known_list_replay(known, &targets, options_for_runs(options),
                                                settings.jobs, &catalog, &campaign.error)) &&
                   campaign_run(&campaign, settings, &targets, &catalog);
    if (has_run && guidance_error(&guidance)) {
        campaign.error = *guidance_error(&guidance);
        has_run = false;
    }
    guidance_summarise(&guidance, &targets);
    guidance_end(&guidance);
    targets_close(&targets);
    const enum status status =
        !has_run ? bad_input(&campaign.error)
        : purpose == CAMPAIGN_MEASURES
            ? conclude_benchmark(arena, &benchmark, &campaign)
            : conclude_gate(arena, options, &campaign, conclude(arena, options, &campaign));
    arena_free(&benchmark.arena);
    campaign_free(&campaign);
    catalog_free(&catalog);
    return status;
}

enum status run_campaign(struct arena *arena, const struct options *options, enum purpose purpose)
{
    struct known_list known = {0};
    struct error error;
    const enum status status =
        check_junit(arena, options->junit, &error) && known_list_load(&known, options, &error)
            ? run_against(arena, options, purpose, options->known.count ? &known : NULL)
            : bad_input(&error);
    known_list_free(&known);
    return status;
}

static enum status run(struct arena *arena, const struct options *options)
{
    return run_campaign(arena, options, CAMPAIGN_FUZZES);
}

const struct command fuzz_command = {
    .name = "fuzz",
    .usage = "[--time 60s] [--cases N] [--seed N] [--with TAG,...] [--guided] [--corpus DIR]\n"
             "       spirvet fuzz --known DIR --time 10m [--with TAG,...] [--junit FILE]",
    .summary =
        "Run generated cases on every target, and minimise what fails.\n"
        "With neither --time nor --cases it runs until it is stopped. The first seed is\n"
        "random unless --seed or --shard is given. A shard resumes where its last run ended.\n"
        "With --known, the status is 1 only for a new bug or a regression. The known cases are\n"
        "replayed before --time starts, and the last failures are explained after it ends.",
    .options = "targets target route gpus jobs timeout seed profile with without time cases batch "
               "shard guided shrink-inputs corpus known junit",
    .run = run,
};
