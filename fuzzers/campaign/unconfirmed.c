// Failures that could not be confirmed accuse nobody, but are kept, since no run will come to their
// seeds again.
#include "case/file/case_file.h"
#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"
#include "support/files.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_BEFORE_PAUSE = 32 };

static const char *folder_of(struct arena *arena, const struct campaign *campaign,
                             const struct lane *lane, const char *part)
{
    return catalog_path(arena, campaign->catalog,
                        arena_format(arena, "%s/%s-%s", part, lane->target->driver_id,
                                     route_name(lane->target->route)));
}

// Its path, or NULL on an error.
static const char *keep(struct arena *arena, const char *folder, const char *suffix,
                        const struct test_case *test, struct error *error)
{
    const char *path = arena_format(arena, "%s/%016" PRIx64 "%s", folder, case_hash(test), suffix);
    const char *text = case_write(arena, test);
    return folder_create(folder, error) && file_write(path, text, strlen(text), error) ? path
                                                                                       : NULL;
}

bool keep_unconfirmed(struct arena *arena, const struct campaign *campaign, const struct lane *lane,
                      const struct test_case *test, struct error *error)
{
    return keep(arena, folder_of(arena, campaign, lane, "unconfirmed"), ".spvasm", test, error) !=
           NULL;
}

void keep_before_pause(struct arena *arena, struct campaign *campaign, const struct lane *lane,
                       const struct test_case *test)
{
    // Not .spvasm, so that a replay of the whole corpus does not take a device down.
    static const char suffix[] = ".txt";
    const char *folder = folder_of(arena, campaign, lane, "before-pause");
    struct strings kept = {0};
    struct error error;
    folder_list(arena, folder, suffix, &kept, &error);
    if (kept.count >= MOST_BEFORE_PAUSE)
        return;
    const char *path = keep(arena, folder, suffix, test, &error);
    pthread_mutex_lock(&campaign->lock);
    if (path)
        console_say("%s: this failed just before the pause, and may be innocent: %s",
                    lane->target->label, path);
    else
        campaign_fail(campaign, &error);
    pthread_mutex_unlock(&campaign->lock);
}

static void retry(struct arena *arena, struct campaign *campaign, struct lane *lane,
                  const char *path)
{
    struct error error;
    const struct test_case *test = case_load(arena, path, &error);
    if (!test)
        return;
    const struct reference reference = reference_run(arena, test);
    struct trial trial = {arena, test, &reference, campaign_run_options(campaign)};
    trial.options.cases = apparent_batch_size(test);
    struct verdict verdict = trial_once(&trial, lane->target);
    if (outcome_is_failure(verdict.outcome))
        record_failure(arena, campaign, lane, test, &verdict);
    pthread_mutex_lock(&campaign->lock);
    lane_count_run(campaign, lane, &verdict);
    if (verdict.outcome != OUTCOME_SKIP && !campaign->has_failed)
        unlink(path);
    pthread_mutex_unlock(&campaign->lock);
}

void retry_unconfirmed(struct campaign *campaign, struct lane *lane)
{
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    folder_list(&arena, folder_of(&arena, campaign, lane, "unconfirmed"), ".spvasm", &paths,
                &error);
    for (size_t p = 0; p < paths.count && lane_await_check(campaign, lane); p++)
        retry(&arena, campaign, lane, paths.items[p]);
    arena_free(&arena);
}
