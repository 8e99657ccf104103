// Several specialization constants with one SpecId. The table is the test plan of
// OpenCL-CTS issue 2546; a row with `can_set` stands for two of its 16, unset and set.
//
// A null constant cannot carry a SpecId. Those rows put a plain OpConstantNull beside constants
// whose default is zero, where a driver that merges equal constants would set it too.
#include "generators/generator.h"

enum types { ONE_TYPE, ONE_SIZE, BOOLS, BYTES_AND_BOOLS, ANY_SIZE };
enum defaults { EQUAL, DIFFERENT, ALL_TRUE, ZERO_BESIDE_NULL };

static const struct row {
    enum types types;
    enum defaults defaults;
    bool can_set;
    feature_set needs;
} rows[] = {
    {ONE_TYPE, EQUAL, true, 0},
    {ONE_TYPE, DIFFERENT, true, 0},
    {ONE_SIZE, DIFFERENT, true, 0},
    {BOOLS, ALL_TRUE, false, NEEDS(SPEC_BOOL)},
    {BOOLS, DIFFERENT, true, NEEDS(SPEC_BOOL)},
    {ONE_TYPE, ZERO_BESIDE_NULL, true, NEEDS(NULL)},
    {BYTES_AND_BOOLS, DIFFERENT, true, NEEDS(SPEC_BOOL) | NEEDS(INT8)},
    {BOOLS, ZERO_BESIDE_NULL, true, NEEDS(SPEC_BOOL) | NEEDS(NULL)},
    // Setting an id that several sizes share has no defined result.
    {ANY_SIZE, DIFFERENT, false, NEEDS(MIXED_SIZE_SPEC_ID)},
};

static const struct row *choose_row(struct generator *generator)
{
    uint32_t weights[COUNT_OF(rows)];
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        const bool is_allowed = has_all_features(generator->features, rows[r].needs);
        weights[r] = !is_allowed ? 0 : rows[r].can_set ? 2 : 1;
    }
    return &rows[choose_weighted(generator->choices, weights, COUNT_OF(weights))];
}

// `first` is the group's first type, or NULL when that is the one to choose.
static const struct type *next_type(struct generator *generator, enum types types,
                                    const struct type *first)
{
    if (types == BOOLS || types == BYTES_AND_BOOLS) {
        const bool is_byte = types == BYTES_AND_BOOLS && choose_percent(generator->choices, 50);
        return builder_scalar(generator->builder, is_byte ? TYPE_INT : TYPE_BOOL, 8);
    }
    if (!first || types == ANY_SIZE)
        return random_scalar(generator, 8);
    return types == ONE_SIZE ? random_scalar_of_size(generator, first->size) : first;
}

static void observe_null(struct generator *generator, const struct type *type)
{
    observe_value(generator,
                  builder_global(generator->builder, SpvOpConstantNull, type, NO_OPERANDS), type);
}

static void add_group(struct generator *generator)
{
    generator->checks++;
    const struct row *row = choose_row(generator);
    const uint32_t most = choose_percent(generator->choices, 10) ? 24 : 4;
    const uint32_t count = choose_between(generator->choices, 2, most);
    const uint32_t null_position = choose(generator->choices, count + 1);
    const struct type *first = next_type(generator, row->types, NULL);
    const bool is_set = choose_percent(generator->choices, 55) && row->can_set;
    const uint32_t spec_id =
        new_spec_id(generator, row->types == ANY_SIZE ? 0 : first->size, is_set);
    const uint64_t common =
        row->defaults == EQUAL ? random_constant_bits(generator, first) : row->defaults == ALL_TRUE;
    for (uint32_t i = 0; i <= count; i++) {
        if (row->defaults == ZERO_BESIDE_NULL && i == null_position)
            observe_null(generator, first);
        if (i == count)
            break;
        const struct type *type = i == 0 ? first : next_type(generator, row->types, first);
        const uint64_t bits =
            row->defaults == DIFFERENT ? random_constant_bits(generator, type) : common;
        observe_value(generator, builder_spec_constant(generator->builder, type, bits, spec_id),
                      type);
    }
}

void add_shared_spec_id_check(struct generator *generator)
{
    const uint32_t groups = 1 + choose_weighted(generator->choices, (const uint32_t[]){5, 2, 1}, 3);
    for (uint32_t g = 0; g < groups; g++)
        add_group(generator);
}
