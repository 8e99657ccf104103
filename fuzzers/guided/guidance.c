#include "fuzzers/guided/guidance.h"

#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"
#include "fuzzers/guided/guide.h"
#include "support/stop.h"

#include <stdlib.h>

void guide_fail(struct guide *guide, const struct lane *lane, const struct error *error)
{
    if (!guide->has_failed && !stop_requested()) {
        pthread_mutex_lock(&lane->campaign->lock);
        campaign_fail(lane->campaign, error);
        pthread_mutex_unlock(&lane->campaign->lock);
    }
    guide->has_failed = true;
}

static struct guide *guide_of(const struct lane *lane)
{
    const struct guidance *guidance = lane->campaign->settings.supply->context;
    return guidance->guides.items[lane->index];
}

static bool draw(const struct lane *lane, uint64_t seed)
{
    return guide_draw(guide_of(lane), lane, seed);
}

static const struct test_case *generate(struct arena *arena, const struct lane *lane, uint64_t seed,
                                        size_t *checks)
{
    return guide_generate(guide_of(lane), arena, lane, seed, checks);
}

static bool learn(const struct lane *lane, struct passed_cases passed)
{
    return guide_learn(guide_of(lane), lane, passed);
}

bool guidance_begin(struct guidance *guidance, struct guidance_settings settings,
                    const struct targets *targets, struct campaign_settings *campaign,
                    struct error *error)
{
    *guidance = (struct guidance){.supply = {guidance, draw, generate, learn}};
    campaign->supply = &guidance->supply;
    // A run without a number of cases would wait for an unhealthy target for ever.
    if (settings.only_shrinks)
        campaign->cases = MIN(campaign->cases, INT64_MAX);
    struct arena *arena = &guidance->arena;
    for (size_t t = 0; t < targets->count; t++) {
        APPEND(arena, guidance->guides, NULL);
        if (targets->items[t]->problem)
            continue;
        struct guide *guide = guidance->guides.items[t] = NEW(arena, struct guide, 1);
        guide->folder = inputs_folder(arena, settings.corpus, targets->items[t], settings.profile);
        guide->only_shrinks = settings.only_shrinks;
        pthread_mutex_init(&guide->lock, NULL);
        if (!mutator_start(&guide->mutator, settings.program,
                           campaign->shard.base + campaign->shard.index, error) ||
            !inputs_load(arena, guide->folder, &guide->earlier, error))
            return false;
    }
    return true;
}

void guidance_summarise(const struct guidance *guidance, const struct targets *targets)
{
    for (size_t t = 0; t < guidance->guides.count; t++) {
        const struct guide *guide = guidance->guides.items[t];
        if (!guide)
            continue;
        const char *label = targets->items[t]->label;
        console_say("%s: covered %zu features and pairs, and %zu edges of the driver.", label,
                    guide->coverage.pair_count, guide->coverage.edge_count);
        if (guide->only_shrinks)
            console_say("%s: removed %zu of %zu inputs.", label, guide->removed,
                        guide->earlier.count);
        else
            console_say("%s: had %zu inputs and kept %zu more: %zu for edges alone, %zu of %zu "
                        "mutants. Tracing edges to cases took %zu builds.",
                        label, guide->earlier.count, guide->kept, guide->kept_for_edges,
                        guide->kept_mutants, guide->mutants, guide->extra_builds);
    }
}

void guidance_end(struct guidance *guidance)
{
    for (size_t t = 0; t < guidance->guides.count; t++) {
        struct guide *guide = guidance->guides.items[t];
        if (!guide)
            continue;
        mutator_stop(&guide->mutator);
        for (size_t d = 0; d < REMEMBERED_SEEDS; d++)
            free(guide->draws[d].choices);
    }
    arena_free(&guidance->arena);
}
