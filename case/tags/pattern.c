#include "case/tags/pattern.h"

const enum bound measure_bounds[MEASURE_COUNT] = {
#define MEASURE(name, text, bound) bound,
    MEASURES
#undef MEASURE
};

bool site_matches(const struct site_pattern *pattern, const struct site *site)
{
    for (size_t m = 0; m < MEASURE_COUNT; m++)
        if (site->measures[m] < pattern->least[m] || site->measures[m] > pattern->most[m])
            return false;
    for (size_t w = 0; w < FLAG_WORDS; w++)
        if (pattern->flags[w] & ~site->flags[w])
            return false;
    return true;
}

size_t site_count_matches(const struct site_pattern *pattern, const struct sites *sites)
{
    size_t count = 0;
    for (size_t s = 0; s < sites->count; s++)
        count += site_matches(pattern, &sites->items[s]);
    return count;
}

bool pattern_matches(const struct pattern *pattern, const struct sites *sites)
{
    for (size_t p = 0; p < pattern->count; p++) {
        const uint16_t operation = pattern->items[p].least[MEASURE_OPERATION];
        if (operation && !(sites->operations & operation_hash(operation)))
            return false;
    }
    for (size_t p = 0; p < pattern->count; p++) {
        size_t s = 0;
        while (s < sites->count && !site_matches(&pattern->items[p], &sites->items[s]))
            s++;
        if (s == sites->count)
            return false;
    }
    return pattern->count > 0;
}

static bool implies(const struct site_pattern *narrow, const struct site_pattern *wide)
{
    for (size_t m = 0; m < MEASURE_COUNT; m++)
        if (narrow->least[m] < wide->least[m] || narrow->most[m] > wide->most[m])
            return false;
    for (size_t w = 0; w < FLAG_WORDS; w++)
        if (wide->flags[w] & ~narrow->flags[w])
            return false;
    return true;
}

bool pattern_covers(const struct pattern *wide, const struct pattern *narrow)
{
    for (size_t w = 0; w < wide->count; w++) {
        size_t n = 0;
        while (n < narrow->count && !implies(&narrow->items[n], &wide->items[w]))
            n++;
        if (n == narrow->count)
            return false;
    }
    return true;
}

// A bound that all sites of its kind meet says nothing.
static void drop_empty_bounds(struct site_pattern *site)
{
    for (size_t m = 0; m < MEASURE_COUNT; m++) {
        const bool is_any_width =
            measure_bounds[m] == BETWEEN && site->least[m] <= 8 && site->most[m] >= 64;
        const bool is_any_count = measure_bounds[m] != EQUAL && m != MEASURE_DEPTH &&
                                  site->least[m] == 1 && site->most[m] == UINT16_MAX;
        if (is_any_width || is_any_count || site->least[m] == 0) {
            site->least[m] = 0;
            site->most[m] = UINT16_MAX;
        }
    }
}

// Keeps no site that another implies.
static void add_site(struct arena *arena, struct pattern *pattern, struct site_pattern site)
{
    drop_empty_bounds(&site);
    for (size_t p = pattern->count; p-- > 0;) {
        if (implies(&pattern->items[p], &site))
            return;
        if (implies(&site, &pattern->items[p]))
            REMOVE_AT(*pattern, p);
    }
    APPEND(arena, *pattern, site);
}

struct pattern pattern_of(struct arena *arena, const struct sites *sites)
{
    struct pattern pattern = {0};
    for (const struct site *site = sites->items; site < sites->items + sites->count; site++) {
        struct site_pattern exact;
        memcpy(exact.flags, site->flags, sizeof exact.flags);
        for (size_t m = 0; m < MEASURE_COUNT; m++) {
            const bool is_open = measure_bounds[m] == AT_LEAST;
            exact.least[m] = site->measures[m];
            exact.most[m] = is_open ? UINT16_MAX : site->measures[m];
        }
        add_site(arena, &pattern, exact);
    }
    return pattern;
}

static struct site_pattern shared(const struct site_pattern *a, const struct site_pattern *b)
{
    struct site_pattern both;
    for (size_t w = 0; w < FLAG_WORDS; w++)
        both.flags[w] = a->flags[w] & b->flags[w];
    for (size_t m = 0; m < MEASURE_COUNT; m++) {
        const bool is_any = measure_bounds[m] == EQUAL && a->least[m] != b->least[m];
        both.least[m] = is_any ? 0 : MIN(a->least[m], b->least[m]);
        both.most[m] = MAX(a->most[m], b->most[m]);
        if (measure_bounds[m] != BETWEEN && both.least[m] != both.most[m])
            both.most[m] = UINT16_MAX;
    }
    return both;
}

// How much a site loses. Its operation outweighs its own features, and one of those outweighs the
// other tags: a large case has many sites that share those by chance.
static size_t loss(const struct site_pattern *site, const struct site_pattern *widened)
{
    enum { FEATURE_WEIGHT = 8, OPERATION_WEIGHT = FEATURE_WEIGHT * 64 * FLAG_WORDS };
    size_t lost = 0;
    for (size_t w = 0; w < FLAG_WORDS; w++)
        lost += (w < FLAGS_OPERAND_FEATURES ? FEATURE_WEIGHT : 1U) *
                (size_t)__builtin_popcountll(site->flags[w] & ~widened->flags[w]);
    for (size_t m = 0; m < MEASURE_COUNT; m++)
        if (site->least[m] != widened->least[m] || site->most[m] != widened->most[m])
            lost += m == MEASURE_OPERATION ? OPERATION_WEIGHT : 1;
    return lost;
}

// Two instructions with different operations have little to do with each other. Two types, or two
// constants, can be alike all the same.
static bool may_pair(const struct site_pattern *a, const struct site_pattern *b,
                     enum pairing pairing)
{
    const uint16_t class = a->least[MEASURE_CLASS];
    return class == b->least[MEASURE_CLASS] &&
           (pairing == ANY_OPERATION || !a->least[MEASURE_OPERATION] ||
            !b->least[MEASURE_OPERATION] ||
            a->least[MEASURE_OPERATION] == b->least[MEASURE_OPERATION] ||
            class == operation_class(SpvOpTypeInt) || class == operation_class(SpvOpConstant));
}

struct pattern pattern_widen(struct arena *arena, const struct pattern *pattern,
                             const struct pattern *other, enum pairing pairing)
{
    struct pattern wider = {0};
    for (const struct site_pattern *site = pattern->items; site < pattern->items + pattern->count;
         site++) {
        struct site_pattern nearest;
        size_t least_loss = SIZE_MAX;
        for (size_t o = 0; o < other->count && least_loss > 0; o++) {
            if (!may_pair(site, &other->items[o], pairing))
                continue;
            const struct site_pattern both = shared(site, &other->items[o]);
            if (loss(site, &both) < least_loss) {
                least_loss = loss(site, &both);
                nearest = both;
            }
        }
        if (least_loss != SIZE_MAX)
            add_site(arena, &wider, nearest);
    }
    return wider;
}

struct pattern pattern_copy(struct arena *arena, const struct pattern *pattern)
{
    struct pattern copy = {0};
    for (size_t p = 0; p < pattern->count; p++)
        APPEND(arena, copy, pattern->items[p]);
    return copy;
}
