// Features name what a case is made of. They are computed from the case itself, so they hold for
// any module. The same bits, as a mask, tell the generators what they may use.
#pragma once

#include "case/case.h"

// Masks are recorded in case files: add new features at the end.
enum feature {
    FEATURE_INT8,
    FEATURE_INT16,
    FEATURE_INT64,
    FEATURE_HALF,
    FEATURE_FLOAT,
    FEATURE_DOUBLE,
    FEATURE_VECTOR,
    FEATURE_VECTOR3,
    FEATURE_WIDE_VECTOR,
    FEATURE_ARRAY,
    FEATURE_NESTED_STRUCT,
    FEATURE_PACKED,
    FEATURE_DIRECT_STRUCT,
    FEATURE_BYVAL_STRUCT,
    FEATURE_ARRAY_IN_PARAMETER,
    FEATURE_NATURAL_LAYOUT,
    FEATURE_UNALIGNED_ACCESS,
    FEATURE_DEEP_EXTRACT,
    FEATURE_AGGREGATE_ACCESS,
    FEATURE_VARIABLE,
    FEATURE_SPEC_CONSTANT,
    FEATURE_SPEC_BOOL,
    FEATURE_SPEC_SET,
    FEATURE_SPEC_VECTOR,
    FEATURE_SPEC_AGGREGATE,
    FEATURE_SHARED_SPEC_ID,
    FEATURE_MIXED_SIZE_SPEC_ID,
    FEATURE_UNDEF,
    FEATURE_NULL,
    FEATURE_STRUCT_PARAMETER,
    FEATURE_MISALIGNED_MEMBER,
    FEATURE_INNER_PADDING,
    FEATURE_TAIL_PADDING,
    FEATURE_VECTOR_MEMBER,
    FEATURE_ARRAY_OF_STRUCTS,
    FEATURE_LARGE_STRUCT,
    FEATURE_DEEP_LANE_EXTRACT,
    FEATURE_LANE_POINTER,
    FEATURE_MIXED_TYPE_SPEC_ID,
    FEATURE_COUNT,
};

typedef uint64_t feature_set;
#define FEATURE_BIT(feature) ((feature_set)1 << (feature))
#define HAS_FEATURE(set, feature) (((set)&FEATURE_BIT(feature)) != 0)
#define ALL_FEATURES (FEATURE_BIT(FEATURE_COUNT) - 1)

// These come about when others meet. They describe a case, but a mask cannot turn them off.
#define EMERGENT_FEATURES                                                                          \
    (FEATURE_BIT(FEATURE_MIXED_TYPE_SPEC_ID + 1) - FEATURE_BIT(FEATURE_STRUCT_PARAMETER))

static inline bool has_all_features(feature_set features, feature_set wanted)
{
    return (wanted & ~features) == 0;
}

feature_set case_features(const struct test_case *test);

const char *feature_name(enum feature feature);
// Names with spaces between them.
const char *features_write(struct arena *arena, feature_set features);
// Names that this release does not know are passed over.
feature_set features_parse(const char *list);
