// All that a case may use. A device's limits and a user's aim reach the generators only through
// this.
#pragma once

#include "case/legality/device_limits.h"
#include "generators/aim.h"

enum {
    HAS_WORK_GROUP_FUNCTIONS = 1,
    HAS_SUB_GROUPS = 2,
    HAS_MORE_SUB_GROUP_TYPES = 4,
    HAS_INT64_ATOMICS = 8,
    HAS_ATOMIC_FLAGS = 16,
    HAS_NON_UNIFORM = 32, // and six more; see non_uniform_feature()
    HAS_ALL_GROUP_FEATURES = 4095,
};

// For a capability from GroupNonUniform to GroupNonUniformClustered.
static inline uint32_t non_uniform_feature(uint32_t capability)
{
    return (uint32_t)HAS_NON_UNIFORM << (capability - SpvCapabilityGroupNonUniform);
}

struct mask {
    feature_set features;
    uint32_t il_versions; // bit N for SPIR-V 1.N
    uint32_t address_bits;
    uint32_t parameter_bytes;
    uint32_t group_items, local_bytes, constant_bytes;
    bool is_opencl_1_2; // whose barriers must be sequentially consistent
    uint32_t group_features;
    // The orders and scopes of device_limits.h. With 0, only what every device has is used.
    uint32_t atomic_orderings, fence_orderings;
    uint32_t loose_floats;    // the widths, of 16 | 32 | 64, that are not to be computed with
    uint32_t compute_percent; // of the kernels
    struct tags with, without;
};

// Every feature, for a 64-bit device with SPIR-V 1.0 to 1.4 and the full profile's least limits.
struct mask mask_default(void);
struct mask mask_for_device(const struct device_limits *limits, feature_set features);
// Those that no case for this device has.
feature_set features_beyond(const struct device_limits *limits);
struct mask mask_aimed(struct mask mask, const struct aim *aim);

// "FEATURES:VERSIONS:ADDRESS_BITS:PARAMETER_BYTES:GROUP_ITEMS:LOCAL_BYTES:CONSTANT_BYTES", and
// then, where they apply: ":cl1.2", ":groups:GROUP_FEATURES:ATOMIC_ORDERINGS:FENCE_ORDERINGS",
// ":compute:PERCENT:LOOSE_FLOATS", ":with=TAGS" and ":without=TAGS". The features of ":with=" can
// also stand last, as a number.
const char *mask_write(struct arena *arena, const struct mask *mask);
bool mask_parse(const char *text, struct mask *mask, struct error *error);
