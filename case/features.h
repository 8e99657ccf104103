// Features name what a case is made of. They are computed from the case itself, so they hold for
// any module. The same bits, as a mask, tell the generators what they may use.
#pragma once

#include "case/case.h"

enum feature {
#define FEATURE(name, text, kind) FEATURE_##name,
#include "case/features/list.h"
#undef FEATURE
    FEATURE_COUNT,
};

__extension__ typedef unsigned __int128 feature_set;
#define FEATURE_BIT(feature) ((feature_set)1 << (feature))
#define HAS_FEATURE(set, feature) (((set)&FEATURE_BIT(feature)) != 0)
#define ALL_FEATURES (FEATURE_BIT(FEATURE_COUNT) - 1)
_Static_assert(FEATURE_COUNT < 128, "a feature_set has a bit for each feature");

// Past these, a case has `long-array` and `many-arguments`.
enum { SHORT_ARRAY_ELEMENTS = 128, FEW_ARGUMENTS = 48 };

static inline bool has_all_features(feature_set features, feature_set wanted)
{
    return (wanted & ~features) == 0;
}

static inline int count_features(feature_set features)
{
    return __builtin_popcountll((uint64_t)features) +
           __builtin_popcountll((uint64_t)(features >> 64));
}

feature_set case_features(const struct test_case *test);

// The group of an operation that OpSpecConstantOp can stand for; FEATURE_SPEC_OP if it has none.
enum feature spec_operation_feature(SpvOp op);

const char *feature_name(enum feature feature);
// Names with spaces between them.
const char *features_write(struct arena *arena, feature_set features);
// Names that this release does not know are passed over.
feature_set features_parse(const char *list);
