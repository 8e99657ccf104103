#include "fuzzers/campaign/batches.h"

static const double solitary_share = 0.15;
static const double computing_share = 0.5;
static const double grace_seconds = 1;

enum { MOST_REFUSALS = 200, LONGEST_WAIT = 4000, FIRST_SIZE = 4 };

struct batches batches_new(size_t most)
{
    return (struct batches){.most = MIN(most, MOST_BATCH), .size = MIN(most, FIRST_SIZE)};
}

bool batches_have_time_for(const struct batches *batches, uint64_t kind)
{
    if (batches->most == 1)
        return true;
    if (kind != 0)
        return !(kind & KIND_COMPUTES) ||
               batches->computing_seconds <= grace_seconds + computing_share * batches->seconds;
    for (size_t b = 0; b < batches->bins.count; b++)
        if (batches->bins.items[b].kind == 0 && batches->solitary_seconds > grace_seconds)
            return false;
    return batches->solitary_seconds <= grace_seconds + solitary_share * batches->seconds;
}

static bool is_full(const struct batches *batches, const struct bin *bin)
{
    return bin->kind == 0 || bin->count >= batches->size;
}

bool batches_offer(struct batches *batches, uint64_t seed, uint64_t kind, bool is_wanted)
{
    if (!is_wanted && batches->refusals++ < MOST_REFUSALS)
        return false;
    batches->refusals = 0;
    size_t b = 0;
    while (b < batches->bins.count &&
           (batches->bins.items[b].kind != kind || is_full(batches, &batches->bins.items[b])))
        b++;
    if (b == batches->bins.count)
        APPEND(&batches->arena, batches->bins,
               (struct bin){.kind = kind, .opened = batches->offers});
    struct bin *bin = &batches->bins.items[b];
    bin->seeds[bin->count++] = seed;
    batches->offers++;
    return true;
}

bool batches_take(struct batches *batches, bool takes_any, struct bin *bin)
{
    for (size_t b = 0; b < batches->bins.count; b++) {
        const struct bin *next = &batches->bins.items[b];
        if (takes_any || is_full(batches, next) || batches->offers - next->opened > LONGEST_WAIT) {
            *bin = *next;
            REMOVE_AT(batches->bins, b);
            return true;
        }
    }
    return false;
}

void batches_learn(struct batches *batches, const struct bin *bin, double seconds, bool was_split)
{
    batches->seconds += seconds;
    batches->computing_seconds += bin->kind & KIND_COMPUTES ? seconds : 0;
    if (bin->kind == 0)
        batches->solitary_seconds += seconds;
    else if (was_split)
        batches->size = MAX(MIN(batches->size, bin->count) / 2, 1);
    else if (bin->count >= batches->size)
        batches->size = MIN(batches->size + batches->size / 4 + 1, batches->most);
}
