// Runs a command's stages, each under a watchdog, in a folder that goes with them.
#include "oracle/logs/crash_report.h"
#include "oracle/logs/stack_place.h"
#include "runner/command/command.h"
#include "runner/endings.h"
#include "runner/symbols.h"
#include "support/clock.h"
#include "support/files.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/statvfs.h>

enum { MOST_OUTPUT_BYTES = 64 << 20, LEAST_FREE_BYTES = 1 << 20, WATCHDOG_PATIENCE = 30 };

// Paths are put in after the words are split, and are not searched for more placeholders.
static const char *with_paths(struct arena *arena, const char *word, const char *input_path,
                              const char *output_path)
{
    struct text text = text_new(arena);
    while (*word) {
        const bool is_input = starts_with(word, INPUT_PLACEHOLDER);
        if (is_input || starts_with(word, OUTPUT_PLACEHOLDER)) {
            text_add(&text, "%s", is_input ? input_path : output_path);
            word = strchr(word, '}') + 1;
        } else {
            text_append(&text, word++, 1);
        }
    }
    return text.data;
}

struct strings stage_words(struct arena *arena, const struct target_config *config, size_t stage,
                           const char *input_path, const char *output_path)
{
    struct strings words = {0};
    strings_add_all(arena, &words, &config->launcher);
    const struct strings *own = &config->stages.items[stage];
    for (size_t i = 0; i < own->count; i++)
        APPEND(arena, words, with_paths(arena, own->items[i], input_path, output_path));
    return words;
}

const char *stage_name(const struct target_config *config, size_t stage)
{
    return basename(config->stages.items[stage].items[0]);
}

struct invocation {
    const char *scratch, *name;
    struct strings variables, words;
};

// An exit is the tool's refusal, unless it stands for a signal.
static void take_ending(struct execution *execution, const char *ending)
{
    if (!same_string(ending, "exit status 0"))
        execution_fail(execution,
                       starts_with(ending, "exit status") ? OUTCOME_BUILD_FAILURE : OUTCOME_CRASH,
                       ending);
}

static void take_answer(struct arena *arena, struct execution *execution, struct message *answer)
{
    if (answer->kind != MESSAGE_FORK_ENDED) {
        *execution = execution_unavailable(printable(arena, message_string(arena, answer)));
        return;
    }
    const uint8_t signal_number = (uint8_t)message_number(answer);
    const uint8_t status = (uint8_t)message_number(answer);
    take_ending(execution, process_ending(arena, signal_number, status));
}

static struct execution begin(struct arena *arena, const struct invocation *invocation)
{
    struct execution execution = execution_new();
    execution.backend = BACKEND_COMPILE;
    execution.phase = PHASE_BUILD;
    execution.call = printable(arena, invocation->name);
    return execution;
}

static struct execution supervise(struct arena *arena, const struct invocation *invocation,
                                  struct run_limits limits)
{
    struct strings command = {0};
    APPEND(arena, command, program_beside_us(arena, "spirvet-watchdog"));
    APPEND(arena, command, invocation->scratch);
    APPEND(arena, command, arena_format(arena, "%f", limits.timeout));
    strings_add_all(arena, &command, &invocation->variables);
    APPEND(arena, command, "--");
    strings_add_all(arena, &command, &invocation->words);
    struct process process;
    struct error error;
    const double start = clock_now();
    if (!process_start(&process, &command, &(struct strings){0}, &error))
        return execution_unavailable(arena_strdup(arena, error.message));

    struct execution execution = begin(arena, invocation);
    struct message answer;
    // The watchdog keeps the time, unless it is stuck itself.
    const double last_hope = start + (double)WATCHDOG_PATIENCE * MAX(limits.timeout, 1);
    const enum process_event event =
        process_receive(&process, MIN(last_hope, limits.deadline), &answer);
    execution.slowest_call = clock_now() - start;
    if (event == PROCESS_MESSAGE && answer.kind == MESSAGE_DONE)
        execution_fail(&execution, OUTCOME_HANG,
                       arena_format(arena, "did not return in %g s", limits.timeout));
    else if (event == PROCESS_MESSAGE)
        take_answer(arena, &execution, &answer);
    else if (event == PROCESS_ENDED)
        execution = execution_unavailable(
            arena_format(arena, "the command's watchdog ended with %s", process.ending));
    else if (event == PROCESS_TIMED_OUT && last_hope <= limits.deadline)
        execution = execution_unavailable("the machine gave the command too little of its time");
    else
        execution = execution_cut_short();
    execution.output =
        symbols_name_stack(arena, process_take_log(arena, &process), invocation->scratch);
    process_stop(&process);
    return execution;
}

static bool shows_stack(struct arena *arena, const char *log)
{
    const struct strings lines = split_lines(arena, log);
    return llvm_stack_place(arena, &lines) != NULL;
}

// The first run is as the tool's users have it. Only a crash with no stack gets a second, with
// spirvet's handler loaded.
static void fetch_stack(struct arena *arena, struct invocation invocation, struct run_limits limits,
                        struct execution *crash)
{
    const char *others = getenv("LD_PRELOAD");
    struct strings variables = {0};
    for (size_t i = 0; i < invocation.variables.count; i++) {
        const char *variable = invocation.variables.items[i];
        others = starts_with(variable, "LD_PRELOAD=") ? strchr(variable, '=') + 1 : others;
        APPEND(arena, variables, variable);
    }
    APPEND(arena, variables,
           arena_format(arena, "LD_PRELOAD=%s %s", others ? others : "",
                        program_beside_us(arena, "libspirvet-stack.so")));
    invocation.variables = variables;
    const struct execution again = supervise(arena, &invocation, limits);
    if (again.was_cut_short)
        *crash = again;
    else if (same_string(again.reason, crash->reason) && strstr(again.output, CRASH_MARKER))
        crash->output = again.output;
}

static struct execution run_supervised(struct arena *arena, const struct invocation *invocation,
                                       struct command_options options)
{
    struct execution execution = supervise(arena, invocation, options.limits);
    if (execution.outcome == OUTCOME_SKIP)
        return execution;
    // A sanitizer and the memory limit both end a run with a plain status.
    const enum outcome outcome = execution.outcome;
    execution.outcome = outcome == OUTCOME_HANG ? outcome : OUTCOME_CRASH;
    if (!heed_sanitizer(arena, &execution) && !strstr(execution.output, MEMORY_MARKER))
        execution.outcome = outcome;
    settle_blame(arena, &execution);
    if (options.wants_stack && execution.outcome == OUTCOME_CRASH &&
        starts_with(execution.reason, "SIG") && !shows_stack(arena, execution.output)) {
        fetch_stack(arena, *invocation, options.limits, &execution);
        // Only the handler can tell that memory ran short.
        settle_blame(arena, &execution);
    }
    return execution;
}

static struct execution run_in_foreground(struct arena *arena, const struct invocation *invocation,
                                          size_t launcher_words, const struct strings *debugger)
{
    struct strings command = {0};
    APPEND(arena, command, "env");
    APPEND(arena, command, arena_format(arena, "--chdir=%s", invocation->scratch));
    strings_add_all(arena, &command, &invocation->variables);
    for (size_t i = 0; i < invocation->words.count; i++) {
        if (i == launcher_words)
            strings_add_all(arena, &command, debugger);
        APPEND(arena, command, invocation->words.items[i]);
    }
    struct error error;
    const char *ending = process_run_in_foreground(arena, &command, &(struct strings){0}, &error);
    if (!ending)
        return execution_unavailable(arena_strdup(arena, error.message));
    if (debugger->count > 0)
        return execution_skipped("a debugger does not say how the command ended");
    struct execution execution = begin(arena, invocation);
    take_ending(&execution, ending);
    return execution;
}

static struct strings variables_of(struct arena *arena, const struct target_config *config,
                                   const char *scratch)
{
    struct strings variables = {0};
    APPEND(arena, variables, arena_format(arena, "TMPDIR=%s", scratch));
    APPEND(arena, variables, arena_format(arena, "XDG_CACHE_HOME=%s", scratch));
    // As in a worker: a symboliser is slow, and different on each node.
    if (!getenv("LLVM_DISABLE_SYMBOLIZATION"))
        APPEND(arena, variables, "LLVM_DISABLE_SYMBOLIZATION=1");
    strings_add_all(arena, &variables, &config->variables);
    return variables;
}

static struct execution run_in(struct arena *arena, const struct target_config *config,
                               const char *scratch, const char *input,
                               struct command_options options, struct bytes *output)
{
    struct execution execution = execution_new();
    double slowest = 0;
    struct text logs = text_new(arena);
    for (size_t s = 0; s < config->stages.count && execution.outcome == OUTCOME_PASS; s++) {
        const char *written = s + 1 < config->stages.count
                                  ? arena_format(arena, "%s/stage%zu", scratch, s + 1)
                                  : arena_format(arena, "%s/output.spv", scratch);
        const struct invocation invocation = {scratch, stage_name(config, s),
                                              variables_of(arena, config, scratch),
                                              stage_words(arena, config, s, input, written)};
        execution = options.debugger ? run_in_foreground(arena, &invocation, config->launcher.count,
                                                         options.debugger)
                                     : run_supervised(arena, &invocation, options);
        execution.slowest_call = slowest = MAX(slowest, execution.slowest_call);
        text_add(&logs, "%s%s", logs.length ? "\n" : "", execution.output);
        input = written;
    }
    if (execution.outcome == OUTCOME_PASS)
        execution.output = logs.data;
    struct text contents = text_new(arena);
    struct error error;
    if (execution.outcome == OUTCOME_PASS && config->backend == BACKEND_TRANSFORM &&
        file_exists(input) && !file_read(arena, input, MOST_OUTPUT_BYTES, &contents, &error))
        return execution_skipped(arena_strdup(arena, error.message));
    *output = (struct bytes){(const uint8_t *)contents.data, contents.length};
    return execution;
}

// Not file_write(), which waits for the disk.
static bool write_input(const char *path, struct words module)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    const size_t written = fwrite(module.items, sizeof *module.items, module.count, file);
    return fclose(file) == 0 && written == module.count;
}

// A tool that cannot write may fail in any way, or leave its output cut short. Some remove what
// they have written, and then only their words tell.
static bool disk_was_full(const char *scratch, const struct execution *execution)
{
    struct statvfs disk;
    if (statvfs(scratch, &disk) == 0 && disk.f_blocks > 0 &&
        disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES)
        return true;
    return outcome_is_failure(execution->outcome) && (strstr(execution->output, strerror(ENOSPC)) ||
                                                      strstr(execution->output, strerror(EDQUOT)));
}

struct execution stages_run(struct arena *arena, const struct target_config *config,
                            struct words module, struct command_options options,
                            struct bytes *output)
{
    struct error error;
    const char *scratch = folder_create_temporary(arena, &error);
    if (!scratch)
        return execution_unavailable(arena_strdup(arena, error.message));
    const char *input = arena_format(arena, "%s/input.spv", scratch);
    struct execution execution = write_input(input, module)
                                     ? run_in(arena, config, scratch, input, options, output)
                                     : execution_unavailable(arena_format(
                                           arena, "cannot write %s: %s", input, strerror(errno)));
    if (execution.outcome != OUTCOME_SKIP && disk_was_full(scratch, &execution))
        execution =
            execution_unavailable("the command's disk is full; TMPDIR names another folder");
    if (options.kept_folder)
        folder_copy(scratch, options.kept_folder);
    folder_remove(scratch);
    return execution;
}
