#include "fuzzers/guided/feedback.h"

enum {
    PAIR_COUNTERS = FEATURE_COUNT * (FEATURE_COUNT + 1) / 2,
    EDGE_COUNTERS = EXTRA_COUNTERS - PAIR_COUNTERS,
    TARGET_DISTANCE = 100003,
};

void feedback_count(struct feedback feedback, size_t subject, uint8_t counters[EXTRA_COUNTERS])
{
    size_t pair = 0;
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        for (size_t g = 0; g <= f; g++, pair++)
            if (has_all_features(feedback.features, FEATURE_BIT(f) | FEATURE_BIT(g)))
                counters[pair] = 1;
    for (struct edge_reader reader = {.rest = feedback.edges}; edges_next(&reader);)
        counters[PAIR_COUNTERS + (reader.edge + subject * TARGET_DISTANCE) % EDGE_COUNTERS] = 1;
}

bool coverage_add_features(struct coverage *coverage, feature_set features)
{
    const size_t before = coverage->pair_count;
    for (size_t f = 0; f < FEATURE_COUNT; f++) {
        if (!HAS_FEATURE(features, f))
            continue;
        const feature_set up_to_it = FEATURE_BIT(f + 1) - 1;
        coverage->pair_count +=
            (size_t)count_features(features & up_to_it & ~coverage->partners[f]);
        coverage->partners[f] |= features;
    }
    return coverage->pair_count > before;
}

static bool has_edge(const struct coverage *coverage, uint32_t edge)
{
    return coverage->edges[edge / 8] >> edge % 8 & 1;
}

bool coverage_add_edges(struct coverage *coverage, struct bytes edges)
{
    const size_t before = coverage->edge_count;
    for (struct edge_reader reader = {.rest = edges}; edges_next(&reader);) {
        coverage->edge_count += !has_edge(coverage, reader.edge);
        coverage->edges[reader.edge / 8] |= (uint8_t)(1U << reader.edge % 8);
    }
    return coverage->edge_count > before;
}

bool coverage_lacks_edges(const struct coverage *coverage, struct bytes edges)
{
    for (struct edge_reader reader = {.rest = edges}; edges_next(&reader);)
        if (!has_edge(coverage, reader.edge))
            return true;
    return false;
}
