// The few types that a case computes with, so that its results can feed each other.
#include "generators/computation/computation.h"

static const struct scalar {
    enum type_kind kind;
    uint32_t bits;
    enum feature feature; // FEATURE_COUNT if it needs none
    uint32_t weight;
} scalars[] = {
    {TYPE_INT, 32, FEATURE_COUNT, 4},    {TYPE_INT, 8, FEATURE_INT8, 3},
    {TYPE_INT, 16, FEATURE_INT16, 3},    {TYPE_INT, 64, FEATURE_INT64, 4},
    {TYPE_FLOAT, 32, FEATURE_FLOAT, 4},  {TYPE_FLOAT, 16, FEATURE_HALF, 2},
    {TYPE_FLOAT, 64, FEATURE_DOUBLE, 3},
};

static uint32_t weight_of(const struct computation *computation, const struct scalar *scalar)
{
    const struct generator *generator = computation->generator;
    if (scalar->kind == TYPE_FLOAT && (generator->mask->loose_floats & scalar->bits))
        return 0;
    if (scalar->feature == FEATURE_COUNT)
        return scalar->weight;
    const uint32_t factor = HAS_FEATURE(generator->mask->with.features, scalar->feature) ? 8 : 1;
    return factor * weight_if(generator, scalar->feature, scalar->weight);
}

// Of any width, if `bits` is 0.
static const struct type *choose_scalar(struct computation *computation, enum type_kind kind,
                                        uint32_t bits)
{
    uint32_t weights[COUNT_OF(scalars)] = {0};
    uint32_t total = 0;
    for (size_t s = 0; s < COUNT_OF(scalars); s++)
        if (scalars[s].kind == kind && (!bits || scalars[s].bits == bits))
            total += weights[s] = weight_of(computation, &scalars[s]);
    if (total == 0)
        return NULL;
    return builder_scalar(
        computation->builder, kind,
        bits ? bits
             : scalars[choose_weighted(computation->choices, weights, COUNT_OF(weights))].bits);
}

static size_t choose_lanes(struct computation *computation)
{
    static const size_t lanes[] = {1, 2, 3, 4, 8, 16};
    const struct generator *generator = computation->generator;
    const uint32_t plain = weight_if(generator, FEATURE_VECTOR, 3);
    const uint32_t wide = weight_if(generator, FEATURE_WIDE_VECTOR, 1);
    const uint32_t weights[] = {12,    plain, weight_if(generator, FEATURE_VECTOR3, 2),
                                plain, wide,  wide};
    return plain ? lanes[choose_weighted(computation->choices, weights, COUNT_OF(weights))] : 1;
}

void choose_palette(struct computation *computation)
{
    static const uint32_t mixes[][PER_ITEM + 1] = {
        {3, 3, 5}, {3, 3, 5}, {3, 0, 6}, {12, 1, 1}, {3, 9, 1}};
    for (size_t p = 0; p < PALETTE_SIZE; p++)
        computation->lanes[p] = choose_lanes(computation);
    memcpy(computation->variability_weights, mixes[choose(computation->choices, COUNT_OF(mixes))],
           sizeof *mixes);
}

static size_t palette_index(struct computation *computation)
{
    return choose_percent(computation->choices, 25);
}

// A type is chosen when it is first needed, since declaring it makes the module need it.
static const struct type *from_palette(struct computation *computation, const struct type **palette,
                                       enum type_kind kind)
{
    const struct type **entry = &palette[palette_index(computation)];
    *entry = *entry ? *entry : choose_scalar(computation, kind, 0);
    return *entry;
}

const struct type *palette_integer(struct computation *computation)
{
    return from_palette(computation, computation->integers, TYPE_INT);
}

const struct type *palette_float(struct computation *computation)
{
    return from_palette(computation, computation->floats, TYPE_FLOAT);
}

const struct type *palette_scalar(struct computation *computation, uint32_t float_percent)
{
    const struct type *scalar =
        choose_percent(computation->choices, float_percent) ? palette_float(computation) : NULL;
    return scalar ? scalar : palette_integer(computation);
}

size_t palette_lanes(struct computation *computation)
{
    return computation->lanes[palette_index(computation)];
}

const struct type *with_lanes(struct computation *computation, const struct type *scalar,
                              size_t lanes)
{
    return scalar ? builder_lanes(computation->builder, scalar, lanes) : NULL;
}

const struct type *integer_of_width(struct computation *computation, uint32_t bits)
{
    return choose_scalar(computation, TYPE_INT, bits);
}

const struct type *float_of_width(struct computation *computation, uint32_t bits)
{
    return choose_scalar(computation, TYPE_FLOAT, bits);
}

const struct type *bools_like(struct computation *computation, const struct type *type)
{
    return with_lanes(computation, builder_scalar(computation->builder, TYPE_BOOL, 8),
                      type_lane_count(type));
}
