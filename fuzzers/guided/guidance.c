#include "fuzzers/guided/guidance.h"

#include "fuzzers/console.h"
#include "fuzzers/guided/guide.h"
#include "support/stop.h"

#include <stdlib.h>

void guide_fail(struct guide *guide, const struct error *error)
{
    if (!guide->has_failed && !stop_requested())
        guide->error = *error;
    guide->has_failed = true;
}

static struct guide *guide_of(const struct subject *subject)
{
    const struct guidance *guidance = subject->settings->supply->context;
    return guidance->guides.items[subject->index];
}

static bool draw(const struct subject *subject, uint64_t seed)
{
    return guide_draw(guide_of(subject), subject, seed);
}

static const struct test_case *generate(struct arena *arena, const struct subject *subject,
                                        uint64_t seed, size_t *checks)
{
    return guide_generate(guide_of(subject), arena, subject, seed, checks);
}

static bool learn(const struct subject *subject, struct passed_cases passed)
{
    return guide_learn(guide_of(subject), subject, passed);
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

const struct error *guidance_error(const struct guidance *guidance)
{
    for (size_t t = 0; t < guidance->guides.count; t++)
        if (guidance->guides.items[t] && *guidance->guides.items[t]->error.message)
            return &guidance->guides.items[t]->error;
    return NULL;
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
