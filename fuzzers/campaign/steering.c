#include "fuzzers/campaign/steering.h"

// Of a target's time, for the failures of all its triggers together. Cases that pass cost none of
// it, so once a bug is fixed they come at their natural rate again.
static const double probing_share = 0.03;

// For cases that need a build of their own, after the first seconds.
static const double solitary_share = 0.3;
static const double solitary_grace = 5;

enum {
    MOST_REFUSALS = 200, // so that a campaign goes on even if every case has a trigger
    LONGEST_WAIT = 4000, // in offers
};

struct steering steering_new(size_t most_batch)
{
    struct steering steering = {.most_batch = MIN(most_batch, MOST_BATCH)};
    APPEND(&steering.arena, steering.groups, (struct group){.batch_size = 1});
    return steering;
}

void steering_free(struct steering *steering)
{
    arena_free(&steering->arena);
}

static bool can_afford(const struct steering *steering, const struct group *group)
{
    return group->lost * (double)(steering->groups.count - 1) <=
           probing_share * (steering->seconds - group->since);
}

// To a driver a batch is one module, so its cases must not make up a trigger between them.
static bool fits(const struct steering *steering, const struct bin *bin, feature_set features)
{
    for (size_t g = 1; g < steering->groups.count; g++) {
        const feature_set trigger = steering->groups.items[g].trigger;
        if (has_all_features(bin->features | features, trigger) &&
            !has_all_features(bin->features, trigger) && !has_all_features(features, trigger))
            return false;
    }
    return true;
}

static bool is_full(const struct steering *steering, const struct bin *bin)
{
    return bin->kind == 0 || bin->count >= steering->groups.items[bin->group].batch_size;
}

static struct bin *find_bin(struct steering *steering, size_t group, struct offer offer)
{
    for (size_t b = 0; b < steering->bins.count; b++) {
        struct bin *bin = &steering->bins.items[b];
        if (bin->group == group && bin->kind == offer.kind && !is_full(steering, bin) &&
            fits(steering, bin, offer.features))
            return bin;
    }
    APPEND(&steering->arena, steering->bins,
           (struct bin){.group = group, .kind = offer.kind, .opened = steering->offers});
    return &steering->bins.items[steering->bins.count - 1];
}

bool steering_has_time_for(const struct steering *steering, struct offer offer)
{
    return offer.kind != 0 || steering->most_batch == 1 ||
           steering->solitary_seconds <= solitary_grace + solitary_share * steering->seconds;
}

bool steering_offer(struct steering *steering, struct offer offer)
{
    steering->offers++;
    size_t group = 0;
    bool is_affordable = true;
    for (size_t g = 1; g < steering->groups.count; g++) {
        const struct group *known = &steering->groups.items[g];
        if (!has_all_features(offer.features, known->trigger))
            continue;
        is_affordable &= can_afford(steering, known);
        if (group == 0 || known->batch_size < steering->groups.items[group].batch_size)
            group = g;
    }
    if (!is_affordable && steering->refusals++ < MOST_REFUSALS)
        return false;
    steering->refusals = 0;
    struct bin *bin = find_bin(steering, group, offer);
    bin->features |= offer.features;
    bin->seeds[bin->count++] = offer.seed;
    return true;
}

bool steering_take(struct steering *steering, bool takes_any, struct bin *bin)
{
    for (size_t b = 0; b < steering->bins.count; b++) {
        const struct bin *next = &steering->bins.items[b];
        if (takes_any || is_full(steering, next) ||
            steering->offers - next->opened > LONGEST_WAIT) {
            *bin = *next;
            REMOVE_AT(steering->bins, b);
            return true;
        }
    }
    return false;
}

void steering_learn(struct steering *steering, const struct bin *bin, struct bin_result result)
{
    struct group *group = &steering->groups.items[bin->group];
    steering->seconds += result.seconds;
    group->lost += result.lost;
    if (bin->kind == 0) {
        steering->solitary_seconds += result.seconds;
        return;
    }
    if (result.was_split)
        group->batch_size = MAX(MIN(group->batch_size, bin->count) / 4, 1);
    else if (bin->count >= group->batch_size)
        group->batch_size =
            MIN(group->batch_size + group->batch_size / 2 + 1, steering->most_batch);
}
