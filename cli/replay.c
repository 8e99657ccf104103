// Runs the files in several threads, and prints them in their order.
#include "cli/replay.h"

#include "fuzzers/console.h"
#include "support/stop.h"

#include <stdio.h>
#include <unistd.h>

static void keep_results(struct replay *replay, const struct entry *entry)
{
    struct arena *arena = &replay->arena;
    for (size_t r = 0; r < entry->results.count; r++) {
        struct test_result result = entry->results.items[r];
        result.id.qualified = arena_strdup(arena, result.id.qualified);
        result.message = arena_strdup(arena, result.message);
        result.was = result.was ? arena_strdup(arena, result.was) : NULL;
        result.found_on = result.found_on ? printable(arena, result.found_on) : NULL;
        result.details = replay->options->junit ? arena_strdup(arena, result.details) : "";
        APPEND(arena, replay->results, result);
    }
}

static void print_entry(const struct replay *replay, struct entry *entry)
{
    const struct options *options = replay->options;
    if (options->json || options->is_table || entry->text.length == 0 ||
        (replay->shows_only_failures && !entry->has_failure))
        return;
    console_status("");
    if (!options->shows_source)
        printf("%s\n", printable(&entry->arena, entry->path));
    fputs(entry->text.data, stdout);
    fflush(stdout);
}

// Passes print nothing, so this shows that it is at work. A pager's screen is not ours to draw on.
static void show_count(const struct replay *replay)
{
    char line[64];
    snprintf(line, sizeof line, "%zu of %zu files", replay->next_to_print, replay->entries.count);
    if (replay->shows_only_failures && isatty(STDOUT_FILENO))
        console_status(line);
}

static void finish_entry(struct replay *replay, struct entry *entry)
{
    pthread_mutex_lock(&replay->lock);
    entry->is_done = true;
    for (; replay->next_to_print < replay->entries.count; replay->next_to_print++) {
        struct entry *next = &replay->entries.items[replay->next_to_print];
        if (!next->is_done)
            break;
        print_entry(replay, next);
        keep_results(replay, next);
        arena_free(&next->arena);
    }
    show_count(replay);
    pthread_mutex_unlock(&replay->lock);
}

static void stop_workers(const struct replay *replay, struct worker **workers)
{
    for (size_t t = 0; workers && t < replay->targets.count; t++)
        if (workers[t])
            worker_stop(workers[t]);
}

// A sequence gets workers that have run nothing else.
static void run_in_a_row(struct replay *replay, struct entry *entries, size_t count)
{
    struct arena arena = {0};
    struct worker **fresh =
        entries->sequence ? NEW(&arena, struct worker *, replay->targets.count) : NULL;
    for (size_t e = 0; e < count; e++) {
        replay_file(replay, &entries[e], fresh ? fresh : replay->own_workers);
        finish_entry(replay, &entries[e]);
    }
    stop_workers(replay, fresh);
    arena_free(&arena);
}

static void *work(void *user_data)
{
    struct replay *replay = user_data;
    pthread_mutex_lock(&replay->lock);
    while (replay->next_to_run < replay->entries.count && !stop_requested()) {
        const size_t first = replay->next_to_run;
        const size_t count = replay_run_length(replay, first);
        replay->next_to_run += count;
        pthread_mutex_unlock(&replay->lock);
        run_in_a_row(replay, &replay->entries.items[first], count);
        pthread_mutex_lock(&replay->lock);
    }
    pthread_mutex_unlock(&replay->lock);
    return NULL;
}

static enum status run_listed(struct arena *arena, struct replay *replay)
{
    const struct options *options = replay->options;
    struct error error;
    if (options->is_verbose || options->keeps_temps)
        process_keep_long_logs();
    if (!options->shows_source &&
        !(options->old_target ? open_compared_targets
                              : options_open_targets)(arena, options, &replay->targets, &error))
        return bad_input(&error);
    replay->results.names_targets =
        (replay->targets.count > 1 && !options->old_target) || replay->baseline.names_targets;
    replay->shows_only_failures = replay_shows_only_failures(replay);
    bool has_modules = false;
    for (size_t e = 0; e < replay->entries.count; e++)
        has_modules |= !ends_with(replay->entries.items[e].path, ".cl");
    if (has_modules)
        mention_source_route(&replay->targets);
    if (!options->debugger)
        stop_on_signals();
    if (!options->junit && !options->new_baseline && !options->output)
        stop_on_closed_pipe();
    const size_t jobs =
        options->debugger ? 1 : MIN(options_jobs(options, &replay->targets), replay->entries.count);
    if (jobs == 1 && replay->entries.count > 1)
        replay->own_workers = NEW(arena, struct worker *, replay->targets.count);
    pthread_t *threads = NEW(arena, pthread_t, jobs);
    size_t started = 0;
    while (started + 1 < jobs && pthread_create(&threads[started], NULL, work, replay) == 0)
        started++;
    work(replay);
    for (size_t t = 0; t < started; t++)
        pthread_join(threads[t], NULL);
    console_status("");
    const enum status status = replay_conclude(arena, replay);
    stop_workers(replay, replay->own_workers);
    targets_close(&replay->targets);
    return status;
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct replay replay = {.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct error error;
    const enum status status =
        replay_list(arena, &replay, &error) ? run_listed(arena, &replay) : bad_input(&error);
    for (size_t e = 0; e < replay.entries.count; e++) {
        json_decref(replay.entries.items[e].rows);
        json_decref(replay.entries.items[e].bad_files);
    }
    name_patterns_free(&replay.flakes);
    name_patterns_free(&replay.skips);
    arena_free(&replay.arena);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .usage = "FILE|DIR... [--spec ID=HEX]... [--verbose] [--json] [--debug]\n"
             "       spirvet replay FILE|DIR... --baseline FILE [--flakes FILE] [--junit FILE]\n"
             "       spirvet replay FILE|DIR... --compare OLD_TARGET,NEW_TARGET\n"
             "       spirvet replay --regressions [--table]\n"
             "       spirvet replay --choices FILE [--profile P] [-o FILE]",
    .summary =
        "Run case files, modules or OpenCL C on every target, and explain what fails.\n"
        "Of a folder it prints the failures and a summary, and with --verbose every result.\n"
        "A module is .spv or .spvasm, and - is standard input. What its launch lacks is derived\n"
        "and printed; -o saves the whole as a case file.\n"
        "A .cl file runs twice on each driver: as it is, and as the module that clang makes of "
        "it.\n"
        "With --baseline, --flakes, --skips or --new-baseline, the status is 1 only for a new\n"
        "failure or an unexpected pass, and 125 if a target is out of order.\n"
        "With --compare, it is 1 only for a case that has regressed or fails in another way.\n"
        "For a debugger: --target NAME --debug='gdb --args'.",
    .options = "targets target route jobs timeout profile with without spec kernel arg global "
               "local offset "
               "build-options build-only clang llvm-spirv fails-with show-source choices debug "
               "output table json "
               "baseline flakes skips new-baseline compare junit regressions verbose keep-temps",
    .takes_files = true,
    .run = run,
};
