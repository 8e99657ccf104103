// What a case that ran and passed has exercised, and what all such cases have so far.
#pragma once

#include "case/features.h"
#include "runner/edges.h"

struct feedback {
    feature_set features;
    struct bytes edges; // as in runner/edges.h
};

// libFuzzer can tell no more counters apart.
enum { EXTRA_COUNTERS = 1 << 18 };

// Sets a counter for each feature, pair of features and edge. `subject` keeps drivers' edges apart.
void feedback_count(struct feedback feedback, size_t subject, uint8_t counters[EXTRA_COUNTERS]);

struct coverage {
    feature_set partners[FEATURE_COUNT]; // those seen with each feature, itself included
    uint8_t edges[EDGE_LIMIT / 8];
    size_t pair_count, edge_count; // a feature alone counts as a pair
};

// These return whether anything is new.
bool coverage_add_features(struct coverage *coverage, feature_set features);
bool coverage_add_edges(struct coverage *coverage, struct bytes edges);
bool coverage_lacks_edges(const struct coverage *coverage, struct bytes edges);
