// Runs one case on the targets in turn, and says for which it is waiting. A hang costs the better
// part of a minute on each, so once one has taken long the others run beside it.
#include "cli/replay.h"
#include "fuzzers/console.h"
#include "support/clock.h"

#include <errno.h>
#include <time.h>

enum { PATIENCE_SECONDS = 10 };

struct errand {
    struct round *round;
    struct attempt *attempt;
    struct arena arena;
    bool is_taken, is_running;
};

struct round {
    const struct trial *trial;
    const char *path;
    struct errand *errands;
    size_t count;
    pthread_mutex_t lock;
    pthread_cond_t has_ended;
    size_t left;
};

// A kernel that hangs on a GPU can hold up all others there.
static bool must_wait(const struct round *round, const struct errand *errand)
{
    for (size_t e = 0; errand->attempt->target->device.is_gpu && e < round->count; e++)
        if (round->errands[e].is_running && round->errands[e].attempt->target->device.is_gpu)
            return true;
    return false;
}

static void run_errand(struct errand *errand)
{
    struct attempt *attempt = errand->attempt;
    struct trial trial = *errand->round->trial;
    trial.arena = &errand->arena;
    const struct targets one = {.items = &attempt->target, .count = 1};
    const double start = clock_now();
    *attempt->result = *trial_everywhere_in(&trial, &one, attempt->own_worker);
    *attempt->seconds = clock_now() - start;
}

static void *take_errands(void *user_data)
{
    struct round *round = user_data;
    pthread_mutex_lock(&round->lock);
    for (size_t e = 0; e < round->count; e++) {
        struct errand *errand = &round->errands[e];
        if (errand->is_taken || must_wait(round, errand))
            continue;
        errand->is_taken = errand->is_running = true;
        pthread_mutex_unlock(&round->lock);
        run_errand(errand);
        pthread_mutex_lock(&round->lock);
        errand->is_running = false;
        round->left--;
    }
    pthread_cond_signal(&round->has_ended);
    pthread_mutex_unlock(&round->lock);
    return NULL;
}

static void report_progress(const struct round *round, double seconds)
{
    struct arena arena = {0};
    struct text names = text_new(&arena);
    for (size_t e = 0; e < round->count; e++)
        if (round->errands[e].is_running)
            text_add(&names, "%s%s", names.length ? ", " : "",
                     round->errands[e].attempt->target->label);
    if (names.length > 0)
        console_say("spirvet: %s: still running after %.0f s on %s", round->path, seconds,
                    names.data);
    arena_free(&arena);
}

// False if the time ran out first.
static bool await_end(struct round *round)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += PATIENCE_SECONDS;
    while (round->left > 0 && pthread_cond_clockwait(&round->has_ended, &round->lock,
                                                     CLOCK_MONOTONIC, &until) != ETIMEDOUT)
        continue;
    return round->left == 0;
}

static void *watch(void *user_data)
{
    struct round *round = user_data;
    struct arena arena = {0};
    pthread_t *threads = NEW(&arena, pthread_t, round->count);
    size_t started = 0;
    const double start = clock_now();
    pthread_mutex_lock(&round->lock);
    while (!await_end(round)) {
        report_progress(round, clock_now() - start);
        while (started + 1 < round->count &&
               pthread_create(&threads[started], NULL, take_errands, round) == 0)
            started++;
    }
    pthread_mutex_unlock(&round->lock);
    for (size_t t = 0; t < started; t++)
        pthread_join(threads[t], NULL);
    arena_free(&arena);
    return NULL;
}

void replay_attempts(const struct trial *trial, const char *path, struct attempt *attempts,
                     size_t count)
{
    struct round round = {.trial = trial,
                          .path = path,
                          .errands = NEW(trial->arena, struct errand, count),
                          .count = count,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_ended = PTHREAD_COND_INITIALIZER,
                          .left = count};
    for (size_t e = 0; e < count; e++)
        round.errands[e] = (struct errand){.round = &round, .attempt = &attempts[e]};
    pthread_t watcher;
    const bool is_watched =
        !trial->options.debugger && pthread_create(&watcher, NULL, watch, &round) == 0;
    take_errands(&round);
    if (is_watched)
        pthread_join(watcher, NULL);
    for (size_t e = 0; e < count; e++)
        arena_adopt(trial->arena, &round.errands[e].arena);
}
