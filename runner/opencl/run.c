// Finds a case a worker, or a fork of one, and keeps the workers that can serve again.
#include "case/control_case.h"
#include "runner/backend.h"
#include "runner/suspension.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/stop.h"

// These bound what a driver leaks, and the size of its cache.
enum { BUILDS_PER_WORKER = 500, CASES_PER_WORKER = 4000 };

static struct worker *take_idle(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct worker *worker = pool->idle.count ? pool->idle.items[--pool->idle.count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    return worker;
}

// An index means another device once a GPU has dropped out, and a path another build once it is
// replaced. Their failures are not this target's.
static bool has_same_device(const struct worker *worker, const struct target *target)
{
    if (target->device_index >= worker->devices.count)
        return false;
    const struct device *now = &worker->devices.items[target->device_index];
    const struct device *before = &target->device;
    return same_string(now->platform, before->platform) && same_string(now->name, before->name) &&
           same_string(now->driver_version, before->driver_version) &&
           same_string(now->build_id, before->build_id);
}

static struct worker *start_worker(struct target *target, double deadline, struct error *error)
{
    const double start = clock_now() - suspended_seconds();
    struct worker *worker = worker_start(target->config, target->device_index, deadline, error);
    if (worker && !has_same_device(worker, target)) {
        worker_stop(worker);
        error_set(error, 0, "the device or its driver has changed since spirvet started");
        return NULL;
    }
    if (worker) {
        pthread_mutex_lock(&target->pool->lock);
        target->pool->start_seconds = clock_now() - suspended_seconds() - start;
        pthread_mutex_unlock(&target->pool->lock);
    }
    return worker;
}

static struct worker *take_worker(struct target *target, struct run_options options,
                                  struct error *error)
{
    struct worker *worker = options.own_worker ? *options.own_worker
                            : options.is_fresh ? NULL
                                               : take_idle(target->pool);
    if (options.own_worker)
        *options.own_worker = NULL;
    if (worker && !worker->is_spent && !options.is_fresh)
        return worker;
    if (worker)
        worker_stop(worker);
    return start_worker(target, options.limits.deadline, error);
}

// A fresh worker takes the place of an idle one, which its earlier cases may have spoilt. But one
// that died, or never got through a build, leaves it there: a driver can take seconds to warm up.
static struct worker *keep_one(struct pool *pool, struct worker *fresh)
{
    struct worker *idle = take_idle(pool);
    if (!idle)
        return fresh;
    const bool keeps_fresh = idle->is_spent || (fresh->is_warm && !fresh->is_spent);
    worker_stop(keeps_fresh ? idle : fresh);
    return keeps_fresh ? fresh : idle;
}

static void give_back(struct pool *pool, struct worker *worker, struct worker **own_worker)
{
    if (worker->is_spent || worker->builds >= BUILDS_PER_WORKER ||
        worker->cases >= CASES_PER_WORKER) {
        worker_stop(worker);
    } else if (own_worker) {
        *own_worker = worker;
    } else {
        pthread_mutex_lock(&pool->lock);
        APPEND(&pool->arena, pool->idle, worker);
        pthread_mutex_unlock(&pool->lock);
    }
}

static struct bytes copy_label(struct arena *arena, struct bytes label)
{
    return (struct bytes){arena_copy(arena, label.data, label.size), label.size};
}

static void tell_history(struct arena *arena, const struct worker *worker,
                         struct execution *execution)
{
    const size_t count = worker->labels.count;
    for (size_t i = count - MIN(count, HISTORY_LENGTH); i < count; i++)
        APPEND(arena, execution->history, copy_label(arena, worker->labels.items[i]));
}

static void note_in_worker(struct worker *worker, const struct test_case *test,
                           struct run_options options)
{
    // worker_run() has counted one case.
    worker->cases += MAX(options.cases, 1) - 1;
    for (size_t s = 0; s < test->launch.steps.count; s++)
        worker->builds += test->launch.steps.items[s].kind == STEP_BUILD;
    if (options.label.size > 0)
        APPEND(&worker->arena, worker->labels, copy_label(&worker->arena, options.label));
}

static enum fork_plan plan_fork(const struct target *target, struct run_options options)
{
    // A fork shares its parent's hold on a GPU, and could spoil it. And a failure is believed
    // only from a worker as users have it.
    const bool holds_gpu = target->device.is_gpu && target->config->backend == BACKEND_DEVICE;
    if (holds_gpu || options.is_fresh || options.own_worker)
        return FORK_NOT;
    pthread_mutex_lock(&target->pool->lock);
    const enum fork_plan plan = forking_plan(target->pool->forking, options.builds_only);
    pthread_mutex_unlock(&target->pool->lock);
    return plan;
}

// Each fork of a cold worker would load the compiler again.
static void warm_up(const struct target *target, struct worker *worker, struct run_limits limits)
{
    struct arena arena = {0};
    const struct test_case *test = control_case(&arena, &target->device.limits);
    struct request request;
    struct error error;
    if (job_encode(&arena, test, target->route, false, &request, &error)) {
        worker_run(&arena, worker, test, request, limits);
        note_in_worker(worker, test, (struct run_options){.label = control_label});
    }
    arena_free(&arena);
}

// Repeats in a fork what has just passed in the worker, with `slowest_call`.
static void try_fork(struct pool *pool, struct worker *worker, const struct test_case *test,
                     struct request request, double slowest_call, double deadline)
{
    struct arena arena = {0};
    const struct execution trial =
        worker_run(&arena, worker, test, request_in_fork(&arena, request),
                   (struct run_limits){1 + 2 * slowest_call, deadline, 0});
    pthread_mutex_lock(&pool->lock);
    forking_observe_trial(&pool->forking, &trial);
    pthread_mutex_unlock(&pool->lock);
    arena_free(&arena);
}

static struct execution run_in_worker(struct arena *arena, struct target *target,
                                      const struct test_case *test, struct request request,
                                      struct run_options options)
{
    struct error error;
    const struct run_limits limits = options.limits;
    enum fork_plan plan = plan_fork(target, options);
    struct worker *worker = take_worker(target, options, &error);
    if (worker && plan == FORK_NOW && !worker->is_warm) {
        warm_up(target, worker, limits);
        if (!worker->is_warm) {
            worker_stop(worker);
            worker = start_worker(target, limits.deadline, &error);
            plan = FORK_NOT;
        }
    }
    if (!worker && (stop_requested() || clock_now() >= options.limits.deadline))
        return execution_cut_short();
    if (!worker)
        return execution_unavailable(arena_strdup(arena, error.message));

    struct execution execution = worker_run(
        arena, worker, test, plan == FORK_NOW ? request_in_fork(arena, request) : request, limits);
    execution.was_forked = plan == FORK_NOW;
    if (options.kept_folder)
        folder_copy(worker->scratch, options.kept_folder);
    tell_history(arena, worker, &execution);
    // What a fork did has gone with it.
    if (execution.was_forked)
        options.label.size = 0;
    note_in_worker(worker, test, options);

    struct pool *pool = target->pool;
    if (plan == FORK_TRY && execution.outcome == OUTCOME_PASS)
        try_fork(pool, worker, test, request, execution.slowest_call, limits.deadline);
    pthread_mutex_lock(&pool->lock);
    forking_observe(&pool->forking, &execution);
    execution.restart_seconds = worker->is_spent ? pool->start_seconds : 0;
    pthread_mutex_unlock(&pool->lock);
    give_back(pool, options.is_fresh && !options.own_worker ? keep_one(pool, worker) : worker,
              options.own_worker);
    return execution;
}

struct execution opencl_run(struct arena *arena, struct target *target,
                            const struct test_case *test, struct run_options options)
{
    struct request request;
    struct error error;
    if (!job_encode(arena, test, target->route, options.builds_only, &request, &error))
        return execution_skipped(arena_strdup(arena, error.message));
    return options.debugger ? worker_run_in_foreground(arena, target->config, target->device_index,
                                                       options.debugger, test, request)
                            : run_in_worker(arena, target, test, request, options);
}
