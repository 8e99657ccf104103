// Runs the coordinator by the real clock, with a thread for each job.
#include "fuzzers/campaign/coordinator.h"

#include "fuzzers/console.h"
#include "support/clock.h"
#include "support/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 50 };
static const double progress_interval = 0.2;

struct running_job {
    struct job *job;
    pthread_t thread;
    int finished; // a pipe, which gets this struct's address
};

static void run_job(struct job *job)
{
    const double start = clock_now();
    job->kind->run(job);
    job->seconds = clock_now() - start;
}

static void *run_thread(void *user_data)
{
    const struct running_job *running = user_data;
    const int finished = running->finished;
    run_job(running->job);
    while (write(finished, (const void *)&user_data, sizeof user_data) < 0 && errno == EINTR)
        continue;
    return NULL;
}

// False if it got no thread, and so has been run to its end here.
static bool start_job(struct campaign *campaign, struct job *job, int finished)
{
    struct running_job *running = NEW(&job->arena, struct running_job, 1);
    *running = (struct running_job){.job = job, .finished = finished};
    const int failure = pthread_create(&running->thread, NULL, run_thread, running);
    if (!failure)
        return true;
    run_job(job);
    job->has_failed =
        !FAIL(&job->error, "cannot start %zu jobs: %s", campaign->settings.jobs, strerror(failure));
    coordinator_finish(campaign, job, clock_now());
    return false;
}

static bool await_job(struct campaign *campaign, int finished)
{
    struct running_job *running = NULL;
    if (poll(&(struct pollfd){.fd = finished, .events = POLLIN}, 1, TICK_MILLISECONDS) <= 0 ||
        read(finished, (void *)&running, sizeof(void *)) <= 0)
        return false;
    pthread_join(running->thread, NULL);
    coordinator_finish(campaign, running->job, clock_now());
    return true;
}

static void coordinate(struct campaign *campaign, const int pipe_ends[2])
{
    size_t running = 0;
    for (double next_progress = 0;;) {
        const double now = clock_now();
        campaign->is_stopped = stop_requested();
        for (struct job *job = NULL; (job = coordinator_next(campaign, now));)
            running += start_job(campaign, job, pipe_ends[1]);
        if (running == 0 && coordinator_is_done(campaign, now))
            return;
        if (now >= next_progress) {
            show_progress(campaign, now);
            next_progress = now + progress_interval;
        }
        running -= await_job(campaign, pipe_ends[0]);
    }
}

// No run will come to their seeds again.
static void keep_open_failures(struct campaign *campaign, struct target_state *state)
{
    size_t kept = 0;
    struct error error;
    for (size_t f = 0; f < state->failures.count; f++) {
        struct failure *failure = state->failures.items[f].failure;
        if (failure->finding || failure->unconfirmed)
            continue;
        if (!keep_unproven(&failure->arena, &state->subject, "unconfirmed", ".spvasm",
                           failure->test, &error)) {
            campaign->error = campaign->has_failed ? campaign->error : error;
            campaign->has_failed = true;
            return;
        }
        kept++;
    }
    if (kept > 0)
        console_say("%s: %zu failure%s left for the next run to confirm",
                    state->subject.target->label, kept, kept == 1 ? " is" : "s are");
}

static bool save_now(struct campaign *campaign)
{
    struct job *job = save_job(campaign, clock_now());
    run_job(job);
    const bool is_saved = !job->has_failed;
    coordinator_finish(campaign, job, clock_now());
    return is_saved;
}

bool campaign_run(struct campaign *campaign, struct campaign_settings settings,
                  const struct targets *targets, struct catalog *catalog)
{
    coordinator_start(campaign, settings, targets, catalog, clock_now());
    int pipe_ends[2];
    if (!catalog_begin_run(catalog, &campaign->error) || !save_now(campaign))
        return false;
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        return FAIL(&campaign->error, "cannot make a pipe: %s", strerror(errno));
    coordinate(campaign, pipe_ends);
    close(pipe_ends[0]);
    close(pipe_ends[1]);

    for (size_t s = 0; s < campaign->states.count; s++)
        keep_open_failures(campaign, &campaign->states.items[s]);
    for (size_t t = 0; t < campaign->tallies.count; t++)
        campaign->tallies.items[t].has_ended = true;
    // If this save is the first thing to fail, another may still be able to say so.
    const bool had_failed = campaign->has_failed;
    if (save_now(campaign) || (!had_failed && save_now(campaign)))
        catalog_end_run(catalog);
    console_status("");
    return !campaign->has_failed;
}
