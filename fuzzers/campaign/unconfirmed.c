// A failure that a run has no time to confirm accuses nobody, but is kept for the next run, which
// will not come to its seed again.
#include "case/case_file.h"
#include "fuzzers/campaign/tasks.h"
#include "support/files.h"

#include <inttypes.h>
#include <unistd.h>

static const char *folder_of(struct arena *arena, const struct campaign *campaign,
                             const struct lane *lane)
{
    return catalog_path(arena, campaign->catalog,
                        arena_format(arena, "unconfirmed/%s-%s", lane->target->driver_id,
                                     route_name(lane->target->route)));
}

bool keep_unconfirmed(struct arena *arena, const struct campaign *campaign, const struct lane *lane,
                      const struct test_case *test, struct error *error)
{
    const char *folder = folder_of(arena, campaign, lane);
    const char *text = case_write(arena, test);
    return folder_create(folder, error) &&
           file_write(arena_format(arena, "%s/%016" PRIx64 ".spvasm", folder, case_hash(test)),
                      text, strlen(text), error);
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
    folder_list(&arena, folder_of(&arena, campaign, lane), ".spvasm", &paths, &error);
    for (size_t p = 0; p < paths.count && lane_await_check(campaign, lane); p++)
        retry(&arena, campaign, lane, paths.items[p]);
    arena_free(&arena);
}
