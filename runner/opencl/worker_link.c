#include "runner/opencl/worker_link.h"

#include "oracle/logs/crash_report.h"
#include "runner/endings.h"
#include "runner/symbols.h"
#include "support/clock.h"
#include "support/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

static const double start_timeout = 60;
static const double exit_timeout = 3;

// Everything needed to start a worker.
struct recipe {
    struct strings command, variables;
    struct bytes hello;
};

// One for each way of starting a worker, or "" if the user has no cache folder.
static const char *startup_cache(struct arena *arena, const struct target_config *config)
{
    struct text identity = text_new(arena);
    text_add(&identity, "%s", config->icd);
    for (size_t i = 0; i < config->launcher.count; i++)
        text_add(&identity, "\n%s", config->launcher.items[i]);
    for (size_t i = 0; i < config->variables.count; i++)
        text_add(&identity, "\n%s", config->variables.items[i]);
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (!(caches && *caches) && !(home && *home))
        return "";
    return arena_format(arena, "%s/spirvet/start-up/%016" PRIx64,
                        caches && *caches ? caches : arena_format(arena, "%s/.cache", home),
                        (uint64_t)XXH64(identity.data, identity.length, 0));
}

static struct recipe make_recipe(struct arena *arena, const struct target_config *config,
                                 uint64_t device, const struct strings *debugger,
                                 const char *scratch)
{
    struct recipe recipe = {0};
    strings_add_all(arena, &recipe.command, &config->launcher);
    strings_add_all(arena, &recipe.command, debugger);
    APPEND(arena, recipe.command, program_beside_us(arena, "spirvet-worker"));
    strings_add_all(arena, &recipe.variables, &config->variables);

    struct text hello = message_new(arena, MESSAGE_HELLO);
    message_add_number(&hello, PROTOCOL_VERSION);
    message_add_string(&hello, scratch);
    message_add_string(&hello, startup_cache(arena, config));
    message_add_string(&hello, config->icd);
    message_add_number(&hello, device);
    message_add_number(&hello, config->variables.count);
    for (size_t i = 0; i < config->variables.count; i++)
        message_add_string(&hello, config->variables.items[i]);
    recipe.hello = message_finish(&hello);
    return recipe;
}

static bool fail_to_start(struct worker *worker, const char *what, struct error *error)
{
    const char *log = process_take_log(&worker->arena, &worker->process);
    if (strstr(log, SHORTAGE_MARKER))
        return FAIL(error, "the worker %s: memory ran short", what);
    const char *crash = strstr(log, CRASH_MARKER);
    const struct strings lines = split_lines(
        &worker->arena, crash ? arena_string(&worker->arena, log, (size_t)(crash - log)) : log);
    size_t last = lines.count;
    while (last > 0 && !*lines.items[last - 1])
        last--;
    return FAIL(error, "the worker %s%s%s", what, last ? ": " : "",
                last ? printable(&worker->arena, lines.items[last - 1]) : "");
}

static bool await_start(struct worker *worker, double deadline, struct error *error)
{
    struct arena *arena = &worker->arena;
    for (;;) {
        struct message reply;
        const enum process_event event =
            process_receive(&worker->process, MIN(deadline, clock_now() + start_timeout), &reply);
        if (event == PROCESS_ENDED)
            return fail_to_start(
                worker, arena_format(arena, "ended at its start with %s", worker->process.ending),
                error);
        if (event != PROCESS_MESSAGE)
            return fail_to_start(worker, "did not start in time", error);
        if (reply.kind == MESSAGE_DONE)
            return true;
        if (reply.kind == MESSAGE_REFUSAL)
            return FAIL(error, "%s", printable(arena, message_string(arena, &reply)));
        if (reply.kind == MESSAGE_DEVICE)
            APPEND(arena, worker->devices, device_read(arena, &reply));
        else if (reply.kind == MESSAGE_EMPTY_PLATFORM)
            APPEND(arena, worker->empty_platforms, printable(arena, message_string(arena, &reply)));
        else
            return FAIL(error, "something other than the worker, such as its launcher, writes to "
                               "standard output");
    }
}

struct worker *worker_start(const struct target_config *config, uint64_t device, double deadline,
                            struct error *error)
{
    struct arena own = {0};
    struct worker *worker = NEW(&own, struct worker, 1);
    worker->arena = own;
    worker->process.stream = worker->process.log_stream = -1;
    worker->scratch = folder_create_temporary(&worker->arena, error);
    if (worker->scratch) {
        struct recipe recipe =
            make_recipe(&worker->arena, config, device, &(struct strings){0}, worker->scratch);
        APPEND(&worker->arena, recipe.command, "--supervised");
        if (process_start(&worker->process, &recipe.command, &recipe.variables, error)) {
            process_send(&worker->process, recipe.hello);
            if (await_start(worker, deadline, error)) {
                if (device == NO_DEVICE)
                    process_receive(&worker->process, clock_now() + exit_timeout,
                                    &(struct message){0});
                return worker;
            }
        }
    }
    worker_stop(worker);
    return NULL;
}

void worker_stop(struct worker *worker)
{
    process_stop(&worker->process);
    if (worker->scratch)
        folder_remove(worker->scratch);
    struct arena own = worker->arena;
    arena_free(&own);
}

struct execution worker_run(struct arena *arena, struct worker *worker,
                            const struct test_case *test, struct request request,
                            struct run_limits limits)
{
    struct process *process = &worker->process;
    struct execution execution = execution_new();
    process_take_log(arena, process);
    execution.builds_only = request.builds_only;
    process_send(process, request.message);
    worker->cases++;
    worker->is_spent = true;
    for (;;) {
        const double start = clock_now();
        const bool is_launch = same_string(execution.call, "clEnqueueNDRangeKernel");
        execution.timeout =
            is_launch && limits.launch_timeout > 0 ? limits.launch_timeout : limits.timeout;
        const double timeout = start + execution.timeout;
        struct message reply;
        const enum process_event event =
            process_receive(process, MIN(timeout, limits.deadline), &reply);
        execution.slowest_call = MAX(execution.slowest_call, clock_now() - start);
        if (is_launch)
            execution.slowest_launch = MAX(execution.slowest_launch, clock_now() - start);
        if (event == PROCESS_ENDED) {
            execution_fail(&execution, OUTCOME_CRASH, arena_strdup(arena, process->ending));
        } else if (event == PROCESS_TIMED_OUT && timeout <= limits.deadline) {
            execution_fail(&execution, OUTCOME_HANG,
                           arena_format(arena, "did not return in %.4g s", execution.timeout));
        } else if (event != PROCESS_MESSAGE) {
            execution = execution_cut_short();
        } else if (!execution_take_reply(arena, test, &execution, &reply)) {
            execution_fail(&execution, OUTCOME_CRASH, "the worker's replies are corrupt");
        } else if (reply.kind == MESSAGE_DONE) {
            // A kernel that faults on a GPU spoils the whole context.
            worker->is_spent =
                execution.outcome != OUTCOME_PASS && starts_with(execution.call, "clEnqueue");
        } else {
            continue;
        }
        break;
    }
    execution.output = symbols_name_stack(arena, process_take_log(arena, process), worker->scratch);
    // A sanitizer reports each place only once.
    worker->is_spent |= heed_sanitizer(arena, &execution);
    settle_blame(arena, &execution);
    worker->is_spent |= execution.was_unavailable;
    worker->is_warm |= execution.outcome == OUTCOME_PASS;
    return execution;
}

static struct execution read_replies(struct arena *arena, const struct test_case *test,
                                     bool builds_only, struct bytes replies, const char *ending)
{
    struct execution execution = execution_new();
    execution.builds_only = builds_only;
    size_t finished_requests = 0;
    struct message reply;
    for (size_t length = 0; (length = message_open(replies, &reply)) && !reply.is_broken;) {
        replies = (struct bytes){replies.data + length, replies.size - length};
        if (finished_requests > 0 && !execution_take_reply(arena, test, &execution, &reply))
            break;
        finished_requests += reply.kind == MESSAGE_DONE;
    }
    if (finished_requests < 2)
        execution_fail(&execution, OUTCOME_CRASH, ending);
    settle_blame(arena, &execution);
    return execution;
}

struct execution worker_run_in_foreground(struct arena *arena, const struct target_config *config,
                                          uint64_t device, const struct strings *debugger,
                                          const struct test_case *test, struct request request)
{
    struct error error;
    const char *scratch = folder_create_temporary(arena, &error);
    if (!scratch)
        return execution_unavailable(arena_strdup(arena, error.message));
    // Files, not streams: the terminal is the debugger's, and it can run the worker many times.
    const char *requests_path = arena_format(arena, "%s/requests", scratch);
    const char *replies_path = arena_format(arena, "%s/replies", scratch);
    struct recipe recipe = make_recipe(arena, config, device, debugger, scratch);
    APPEND(arena, recipe.command, "--foreground");
    APPEND(arena, recipe.command, requests_path);
    APPEND(arena, recipe.command, replies_path);

    struct text requests = text_new(arena);
    text_append(&requests, recipe.hello.data, recipe.hello.size);
    text_append(&requests, request.message.data, request.message.size);

    const char *ending = NULL;
    struct text replies;
    const bool has_run =
        file_write(requests_path, requests.data, requests.length, &error) &&
        file_write(replies_path, "", 0, &error) &&
        (ending = process_run_in_foreground(arena, &recipe.command, &recipe.variables, &error)) &&
        file_read(arena, replies_path, MAX_MESSAGE_BYTES, &replies, &error);
    folder_remove(scratch);
    if (!has_run)
        return execution_unavailable(arena_strdup(arena, error.message));
    return read_replies(arena, test, request.builds_only,
                        (struct bytes){(const uint8_t *)replies.data, replies.length},
                        debugger->count ? "the worker ended" : ending);
}
