// Runs a case on a target: finds it a time-out, and learns from how it went.
#include "runner/target.h"

#include "case/original_source.h"
#include "runner/backend.h"
#include "runner/suspension.h"

enum { MOST_SUSPENDED_RUNS = 8, TYPICAL_CASE_INSTRUCTIONS = 100, BUILD_TO_LAUNCH = 8 };

size_t apparent_batch_size(const struct test_case *test)
{
    return MAX(test->module.code.count / TYPICAL_CASE_INSTRUCTIONS, 1);
}

double target_timeout(const struct target *target, struct run_options options)
{
    pthread_mutex_lock(&target->pool->lock);
    const struct pace pace = target->pool->pace;
    pthread_mutex_unlock(&target->pool->lock);
    return pace_timeout(pace, options.limits.timeout, options.cases);
}

double target_launch_timeout(const struct target *target, struct run_options options)
{
    pthread_mutex_lock(&target->pool->lock);
    const struct pace pace = target->pool->launch_pace;
    pthread_mutex_unlock(&target->pool->lock);
    const struct run_limits limits = options.limits;
    return pace_timeout(pace, limits.launch_timeout > 0 ? limits.launch_timeout : limits.timeout,
                        options.cases);
}

// A crash says little about speed: a driver can take seconds to print its stack. Nor do builds
// alone, since some drivers compile at the first launch.
static bool shows_pace(const struct execution *execution)
{
    return !execution->builds_only && execution->outcome != OUTCOME_SKIP &&
           execution->outcome != OUTCOME_HANG && execution->outcome != OUTCOME_CRASH;
}

// `suspended` gets the seconds of the run for which this process stood still.
static struct execution run_once(struct arena *arena, struct target *target,
                                 const struct test_case *test, struct run_options options,
                                 double *suspended)
{
    options.limits.launch_timeout =
        options.is_impatient ? options.limits.timeout : target_launch_timeout(target, options);
    options.limits.timeout = target_timeout(target, options);
    const double suspended_before = suspended_seconds();
    struct execution execution = backend_of(target->config).run(arena, target, test, options);
    *suspended = suspended_seconds() - suspended_before;
    execution.timeout = execution.timeout > 0 ? execution.timeout : options.limits.timeout;
    pthread_mutex_lock(&target->pool->lock);
    if (shows_pace(&execution)) {
        pace_observe(&target->pool->pace, execution.slowest_call - *suspended, options.cases);
        // Where launches take no time, only the builds tell that the machine is slow.
        const double launch =
            MAX(execution.slowest_launch, execution.slowest_call / (double)BUILD_TO_LAUNCH);
        pace_observe(&target->pool->launch_pace, launch - *suspended, options.cases);
    }
    pthread_mutex_unlock(&target->pool->lock);
    return execution;
}

// Runs again where the fault was not the case's.
static struct execution run_fairly(struct arena *arena, struct target *target,
                                   const struct test_case *test, struct run_options options)
{
    for (int run = 0; run < MOST_SUSPENDED_RUNS; run++) {
        double suspended = 0;
        struct execution execution = run_once(arena, target, test, options, &suspended);
        if (execution.was_unavailable ||
            (execution.was_forked && execution.outcome == OUTCOME_HANG)) {
            // An idle worker may have died since its last case, and a fork may wait for a lock
            // that one of the driver's threads held.
            options.is_fresh = true;
            execution = run_once(arena, target, test, options, &suspended);
        }
        if (execution.outcome != OUTCOME_HANG || suspended < execution.timeout / 4)
            return execution;
    }
    return execution_skipped("spirvet was suspended during every attempt");
}

static const char *route_reason(const struct original_source *source, enum route route)
{
    if (source && source->is_hip && route == ROUTE_SOURCE)
        return "an OpenCL driver takes no HIP source";
    return source && source->no_module && route == ROUTE_IL ? "there is no module" : NULL;
}

static struct execution run_on_route(struct arena *arena, struct target *target,
                                     const struct test_case *test, struct run_options options)
{
    test = case_for_device(arena, test, &target->device.limits);
    const char *unfit =
        target->problem ? target->problem : route_reason(test->source, target->route);
    if (!unfit)
        unfit = case_unfit_reason(arena, test, &target->device.limits);
    if (unfit)
        return execution_skipped(unfit);
    return options.debugger ? backend_of(target->config).run(arena, target, test, options)
                            : run_fairly(arena, target, test, options);
}

struct execution target_run(struct arena *arena, struct target *target,
                            const struct test_case *test, struct run_options options)
{
    struct execution execution = run_on_route(arena, target, test, options);
    execution.route = target->route;
    execution.backend = target->config->backend;
    execution.limits = &target->device.limits;
    return execution;
}
