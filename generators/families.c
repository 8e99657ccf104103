#include "generators/generator.h"

#define TRAVELLING                                                                                 \
    (NEEDS(INPUT_BUFFER) | NEEDS(GENERIC_POINTER) | NEEDS(POINTER_IN_MEMORY) |                     \
     NEEDS(COPY_MEMORY) | NEEDS(COPY_SIZED) | NEEDS(COPY_LOGICAL) | NEEDS(COPY_OBJECT) |           \
     NEEDS(CALL) | NEEDS(PHI) | NEEDS(SELECT) | NEEDS(INSERT) | NEEDS(CONSTRUCT) |                 \
     NEEDS(SHUFFLE) | NEEDS(POINTER_CAST) | NEEDS(MANY_ITEMS))

// The features from spec-op to spec-pointer are listed together.
#define SPEC_OPERATIONS (2 * NEEDS(SPEC_POINTER) - NEEDS(SPEC_OP))

static const struct family {
    void (*add_check)(struct generator *generator);
    feature_set needs_any, needs_all;
    feature_set favours; // wanting one of these makes it likely
    uint32_t weight;
} families[] = {
    {add_chain_check, 0, 0, TRAVELLING, 100},
    {add_struct_parameter_check, NEEDS(DIRECT_STRUCT) | NEEDS(BYVAL_STRUCT), 0,
     NEEDS(DIRECT_STRUCT) | NEEDS(BYVAL_STRUCT) | NEEDS(STRUCT_PARAMETER) |
         NEEDS(ARRAY_IN_PARAMETER) | NEEDS(LARGE_STRUCT),
     30},
    {add_pointer_member_check, NEEDS(DIRECT_STRUCT) | NEEDS(BYVAL_STRUCT),
     NEEDS(POINTER_MEMBER) | NEEDS(POINTER_IN_MEMORY) | NEEDS(INPUT_BUFFER),
     NEEDS(POINTER_MEMBER) | NEEDS(GENERIC_MEMBER) | NEEDS(SVM), 50},
    {add_padded_composite_check, NEEDS(SPEC_AGGREGATE), NEEDS(SPEC_CONSTANT) | NEEDS(INT8),
     NEEDS(SPEC_AGGREGATE), 30},
    {add_shared_spec_id_check, NEEDS(SHARED_SPEC_ID), NEEDS(SPEC_CONSTANT),
     NEEDS(SHARED_SPEC_ID) | NEEDS(MIXED_SIZE_SPEC_ID) | NEEDS(MIXED_TYPE_SPEC_ID) |
         NEEDS(SPEC_BOOL) | NEEDS(SET_TWICE) | NEEDS(LATE_SET) | NEEDS(REBUILD) |
         NEEDS(SEVERAL_PROGRAMS) | NEEDS(REFUSED_SET),
     25},
    {add_spec_operation_check, NEEDS(SPEC_OP), NEEDS(SPEC_CONSTANT), SPEC_OPERATIONS, 60},
    {add_spec_length_check, NEEDS(SPEC_LENGTH),
     NEEDS(SPEC_CONSTANT) | NEEDS(ARRAY) | NEEDS(VARIABLE), NEEDS(SPEC_LENGTH), 20},
    {add_long_array_check, NEEDS(LONG_ARRAY), NEEDS(ARRAY) | NEEDS(NATURAL_LAYOUT),
     NEEDS(LONG_ARRAY), 5},
    {add_many_arguments_check, NEEDS(MANY_ARGUMENTS), 0, NEEDS(MANY_ARGUMENTS), 1},
    {add_sprawling_type_check, NEEDS(CONSTANT_AGGREGATE), 0, NEEDS(SPRAWLING_TYPE), 1},
    {add_many_spec_ids_check, NEEDS(SPEC_SET), NEEDS(SPEC_CONSTANT), NEEDS(MANY_SPEC_IDS), 1},
};

void add_check(struct generator *generator, feature_set theme)
{
    enum { FAVOURED_WEIGHT = 300 };
    uint32_t weights[COUNT_OF(families)] = {0};
    uint32_t total = 0;
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        const struct family *family = &families[f];
        const feature_set needs = family->needs_any | family->needs_all;
        if (!has_all_features(generator->features, family->needs_all) ||
            (family->needs_any && !(generator->features & family->needs_any)) ||
            (theme && !(theme & needs)))
            continue;
        weights[f] = generator->wanted & family->favours ? FAVOURED_WEIGHT : family->weight;
        total += weights[f];
    }
    if (total > 0)
        families[choose_weighted(generator->choices, weights, COUNT_OF(weights))].add_check(
            generator);
}
