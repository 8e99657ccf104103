#include "generators/mask.h"

#include "case/collectives.h"
#include "support/scan.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    // What the embedded profile guarantees.
    LEAST_PARAMETER_BYTES = 256,
    LEAST_CONSTANT_ARGUMENTS = 4,
    LEAST_CONSTANT_BYTES = 1 << 10,
    LEAST_GLOBAL_BYTES = 64 << 10, // where there are program-scope variables at all
    MOST_PARAMETER_BYTES = 4096,
    MOST_GROUP_ITEMS = 4096,
    MOST_MEMORY_BYTES = 256 << 10, // local or constant
    ALL_VERSIONS = (2U << NEWEST_SPIRV_MINOR) - 1,
    ALL_ORDERINGS = 2 * SCOPE_ALL_DEVICES - 1,
    LEAST_FENCES = ORDER_RELAXED | ORDER_ACQUIRE_RELEASE | SCOPE_WORK_GROUP,
    COMPUTE_PERCENT = 35,
};

static uint32_t group_features(const struct device_limits *limits)
{
    const bool is_newer = limits->fence_capabilities != 0;
    const bool has_sub_groups = limits->has_subgroups && is_newer;
    uint32_t non_uniform = 0;
    for (uint32_t family = SpvCapabilityGroupNonUniform; non_uniform_extension(family); family++)
        if (has_sub_groups && device_has_non_uniform(limits, family))
            non_uniform |= non_uniform_feature(family);
    return non_uniform | (limits->has_work_group_functions ? HAS_WORK_GROUP_FUNCTIONS : 0U) |
           (has_sub_groups ? HAS_SUB_GROUPS : 0U) |
           (has_sub_groups && device_has_more_sub_group_types(limits) ? HAS_MORE_SUB_GROUP_TYPES
                                                                      : 0U) |
           (device_has_int64_atomics(limits) ? HAS_INT64_ATOMICS : 0U) |
           (is_newer ? HAS_ATOMIC_FLAGS : 0U);
}

struct mask mask_default(void)
{
    return (struct mask){.features = ALL_FEATURES,
                         .il_versions = 0x1f,
                         .address_bits = 64,
                         .parameter_bytes = 1024,
                         .group_items = 256,
                         .local_bytes = 32 << 10,
                         .constant_bytes = 64 << 10,
                         .group_features = HAS_ALL_GROUP_FEATURES,
                         .atomic_orderings = LEAST_FENCES | ORDER_SEQUENTIAL | SCOPE_DEVICE,
                         .fence_orderings = LEAST_FENCES,
                         .compute_percent = COMPUTE_PERCENT};
}

struct mask mask_for_device(const struct device_limits *limits, feature_set features)
{
    // A device that is beyond these gets cases all the same, and skips them with a reason.
    struct mask mask = {
        .features = features,
        .il_versions = limits->il_versions ? limits->il_versions : mask_default().il_versions,
        .address_bits = limits->address_bits == 32 ? 32 : 64,
        .parameter_bytes = (uint32_t)MAX(MIN(limits->parameter_bytes, MOST_PARAMETER_BYTES),
                                         LEAST_PARAMETER_BYTES),
        .group_items = (uint32_t)MAX(MIN(limits->work_group_items, MOST_GROUP_ITEMS), 1),
        .local_bytes = (uint32_t)MIN(limits->local_bytes, MOST_MEMORY_BYTES),
        .constant_bytes = (uint32_t)MIN(limits->constant_bytes, MOST_MEMORY_BYTES),
        .group_features = group_features(limits),
        .atomic_orderings = (uint32_t)(limits->atomic_capabilities & ALL_ORDERINGS),
        .fence_orderings = (uint32_t)(limits->fence_capabilities & ALL_ORDERINGS),
        .loose_floats = limits->loose_arithmetic | limits->loose_conversions,
        .compute_percent = COMPUTE_PERCENT,
        .is_opencl_1_2 = limits->fence_capabilities == 0 && !limits->is_lowered};
    if (limits->constant_arguments < LEAST_CONSTANT_ARGUMENTS ||
        limits->constant_bytes < LEAST_CONSTANT_BYTES)
        mask.features &= ~FEATURE_BIT(FEATURE_CONSTANT_MEMORY);
    if (!limits->has_generic_pointers && !limits->is_lowered)
        mask.features &= ~FEATURE_BIT(FEATURE_GENERIC_POINTER);
    if (limits->global_variable_bytes < LEAST_GLOBAL_BYTES || limits->is_lowered)
        mask.features &= ~FEATURE_BIT(FEATURE_GLOBAL_VARIABLE);
    if (limits->is_lowered)
        mask.features &=
            ~(FEATURE_BIT(FEATURE_POINTER_INITIALIZER) | FEATURE_BIT(FEATURE_GENERIC_MEMBER));
    if (!limits->has_svm)
        mask.features &= ~FEATURE_BIT(FEATURE_POINTER_MEMBER);
    if (device_lacks(limits, "Int8"))
        mask.features &= ~FEATURE_BIT(FEATURE_INT8);
    if (device_lacks(limits, "Int16"))
        mask.features &= ~FEATURE_BIT(FEATURE_INT16);
    if (device_lacks(limits, "Vector16"))
        mask.features &= ~FEATURE_BIT(FEATURE_WIDE_VECTOR);
    if (!limits->has_int64)
        mask.features &= ~FEATURE_BIT(FEATURE_INT64);
    if (!limits->has_half)
        mask.features &= ~FEATURE_BIT(FEATURE_HALF);
    if (!limits->has_double)
        mask.features &= ~FEATURE_BIT(FEATURE_DOUBLE);
    if (limits->loose_arithmetic)
        mask.features &= ~(FEATURE_BIT(FEATURE_SPEC_FLOAT_ARITHMETIC) |
                           FEATURE_BIT(FEATURE_SPEC_FLOAT_REMAINDER));
    if (limits->loose_conversions)
        mask.features &= ~FEATURE_BIT(FEATURE_SPEC_FLOAT_CONVERT);

    if (!limits->can_specialize && !limits->is_lowered)
        mask.features &= ~FEATURE_BIT(FEATURE_SPEC_SET);
    // OpenCL C has nothing to set, so these would test nothing.
    if (!limits->can_specialize || limits->is_lowered)
        mask.features &= ~(FEATURE_BIT(FEATURE_SET_TWICE) | FEATURE_BIT(FEATURE_LATE_SET) |
                           FEATURE_BIT(FEATURE_REFUSED_SET));
    if (!limits->has_partial_groups)
        mask.features &= ~FEATURE_BIT(FEATURE_PARTIAL_GROUP);
    if (limits->lacks_linker)
        mask.features &= ~FEATURE_BIT(FEATURE_COMPILE_AND_LINK);
    return mask;
}

feature_set features_beyond(const struct device_limits *limits)
{
    feature_set lacks = ALL_FEATURES & ~mask_for_device(limits, ALL_FEATURES).features;
    // A mask need not turn off what only comes about through another feature.
    if (HAS_FEATURE(lacks, FEATURE_POINTER_MEMBER))
        lacks |= FEATURE_BIT(FEATURE_SVM) | FEATURE_BIT(FEATURE_GENERIC_MEMBER);
    if (HAS_FEATURE(lacks, FEATURE_GENERIC_POINTER))
        lacks |= FEATURE_BIT(FEATURE_GENERIC_MEMBER);
    return lacks;
}

struct mask mask_aimed(struct mask mask, const struct aim *aim)
{
    mask.features &= ~aim->left_out;
    if (aim->subjects != ALL_SUBJECTS)
        mask.compute_percent = aim->subjects == ONLY_COMPUTATION ? 100 : 0;
    if (tags_count(&aim->with) > 0)
        mask.with = aim->with;
    if (tags_count(&aim->without) > 0)
        mask.without = aim->without;
    return mask;
}

static const char *write_features(struct arena *arena, feature_set features)
{
    const uint64_t high = (uint64_t)(features >> 64);
    return high ? arena_format(arena, "0x%" PRIx64 "%016" PRIx64, high, (uint64_t)features)
                : arena_format(arena, "0x%" PRIx64, (uint64_t)features);
}

static const char *write_groups(struct arena *arena, const struct mask *mask)
{
    return mask->group_features || mask->atomic_orderings || mask->fence_orderings
               ? arena_format(arena, ":groups:0x%x:0x%x:0x%x", mask->group_features,
                              mask->atomic_orderings, mask->fence_orderings)
               : "";
}

const char *mask_write(struct arena *arena, const struct mask *mask)
{
    struct text text = text_new(arena);
    text_add(&text, "%s:0x%x:%u:%u:%u:%u:%u%s%s", write_features(arena, mask->features),
             mask->il_versions, mask->address_bits, mask->parameter_bytes, mask->group_items,
             mask->local_bytes, mask->constant_bytes, mask->is_opencl_1_2 ? ":cl1.2" : "",
             write_groups(arena, mask));
    if (mask->compute_percent)
        text_add(&text, ":compute:%u:%u", mask->compute_percent, mask->loose_floats);
    if (tags_count(&mask->with) > 0)
        text_add(&text, ":with=%s", tags_write(arena, &mask->with));
    if (tags_count(&mask->without) > 0)
        text_add(&text, ":without=%s", tags_write(arena, &mask->without));
    return text.data;
}

// No library function reads 128 bits.
static bool scan_features(const char **cursor, feature_set *features)
{
    *features = 0;
    if (!scan_literal(cursor, "0x") || !isxdigit((unsigned char)**cursor))
        return false;
    for (; isxdigit((unsigned char)**cursor) && *features <= ALL_FEATURES >> 4; ++*cursor)
        *features = *features << 4 | strtoul((const char[]){**cursor, 0}, NULL, 16);
    return true;
}

static bool scan_field(const char **cursor, uint32_t least, uint32_t most, uint32_t *field)
{
    uint64_t number = 0;
    const bool is_well = scan_literal(cursor, ":") && scan_number(cursor, most, &number);
    *field = (uint32_t)number;
    return is_well && number >= least;
}

static bool scan_groups(const char **cursor, struct mask *mask)
{
    return !scan_literal(cursor, ":groups") ||
           (scan_field(cursor, 0, HAS_ALL_GROUP_FEATURES, &mask->group_features) &&
            scan_field(cursor, 0, ALL_ORDERINGS, &mask->atomic_orderings) &&
            scan_field(cursor, 0, ALL_ORDERINGS, &mask->fence_orderings));
}

static bool scan_computation(const char **cursor, struct mask *mask)
{
    return !scan_literal(cursor, ":compute") ||
           (scan_field(cursor, 0, 100, &mask->compute_percent) &&
            scan_field(cursor, 0, 16 | 32 | 64, &mask->loose_floats));
}

static bool scan_tags(const char **cursor, const char *key, struct tags *tags)
{
    if (!scan_literal(cursor, key))
        return true;
    const size_t length = strcspn(*cursor, ":");
    *cursor += length;
    return tags_add(tags, *cursor - length, length, &(struct error){0});
}

bool mask_parse(const char *text, struct mask *mask, struct error *error)
{
    *mask = (struct mask){0};
    const bool has_limits =
        scan_features(&text, &mask->features) &&
        scan_field(&text, 1, ALL_VERSIONS, &mask->il_versions) &&
        scan_field(&text, 32, 64, &mask->address_bits) && mask->address_bits % 32 == 0 &&
        scan_field(&text, LEAST_PARAMETER_BYTES, MOST_PARAMETER_BYTES, &mask->parameter_bytes) &&
        scan_field(&text, 1, MOST_GROUP_ITEMS, &mask->group_items) &&
        scan_field(&text, 0, MOST_MEMORY_BYTES, &mask->local_bytes) &&
        scan_field(&text, 0, MOST_MEMORY_BYTES, &mask->constant_bytes);
    mask->is_opencl_1_2 = scan_literal(&text, ":cl1.2");
    const bool is_well =
        has_limits && scan_groups(&text, mask) && scan_computation(&text, mask) &&
        scan_tags(&text, ":with=", &mask->with) && scan_tags(&text, ":without=", &mask->without) &&
        (!scan_literal(&text, ":") || scan_features(&text, &mask->with.features)) && !*text &&
        has_all_features(ALL_FEATURES, mask->features | mask->with.features);
    return is_well || FAIL(error, "expected a mask as a case file's 'origin:' line gives it");
}
