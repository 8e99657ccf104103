// Moves the lanes of computed vectors about, so that scalars and vectors feed each other.
#include "generators/computation/computation.h"

static const struct type *vector_of(struct computation *computation, const struct type *scalar)
{
    const size_t lanes = palette_lanes(computation);
    return with_lanes(computation, scalar,
                      lanes > 1 ? lanes : 2U << choose(computation->choices, 2));
}

static struct value moved(uint32_t id, const struct type *type, struct value a, struct value b)
{
    return unknown_value(id, type, a.is_certain && b.is_certain);
}

static struct value shuffle(struct computation *computation, struct value first)
{
    const struct value second = any_value(computation, first.type, PER_ITEM, false);
    const struct type *type = vector_of(computation, first.type->element);
    uint32_t operands[2 + MOST_LANES] = {first.id, second.id};
    for (size_t l = 0; l < type->count; l++)
        operands[2 + l] = choose(computation->choices, 2 * (uint32_t)first.type->count);
    return moved(builder_value(computation->builder, SpvOpVectorShuffle, type,
                               (struct operands){operands, 2 + type->count}),
                 type, first, second);
}

// Only the low bits of its mask count.
static struct value shuffle_by_mask(struct computation *computation, struct value first)
{
    const struct type *type = vector_of(computation, first.type->element);
    const struct type *index = integer_of_width(computation, type->element->bits);
    if (!index || type->count == 3 || first.type->count == 3)
        return shuffle(computation, first);
    const struct value mask =
        any_value(computation, with_lanes(computation, index, type->count), PER_ITEM, true);
    if (choose_percent(computation->choices, 50))
        return EMIT(computation, STD_OP(Shuffle), type, first, mask);
    const struct value second = any_value(computation, first.type, PER_ITEM, false);
    return EMIT(computation, STD_OP(Shuffle2), type, first, second, mask);
}

static struct value lane_index(struct computation *computation, const struct type *vector)
{
    const struct type *type = palette_integer(computation);
    return input_between(computation, type, choose_variability(computation), 0, vector->count - 1);
}

static struct value extract(struct computation *computation, struct value vector, uint32_t lane)
{
    const struct type *type = vector.type->element;
    return moved(
        builder_value(computation->builder, SpvOpCompositeExtract, type, OPERANDS(vector.id, lane)),
        type, vector, vector);
}

static struct value reduce(struct computation *computation, struct value vector)
{
    static const uint32_t operations[] = {SpvOpIAdd,      SpvOpIMul,    SpvOpBitwiseXor,
                                          SpvOpBitwiseOr, STD_OP(SMax), STD_OP(UMin)};
    const uint32_t operation = operations[choose(computation->choices, COUNT_OF(operations))];
    struct value total = extract(computation, vector, 0);
    for (uint32_t l = 1; l < vector.type->count && total.type->kind == TYPE_INT; l++)
        total = EMIT(computation, operation, total.type, total, extract(computation, vector, l));
    return total;
}

// As integers of another width, in the same bytes.
static struct value regroup(struct computation *computation, struct value vector)
{
    const struct type *scalar =
        integer_of_width(computation, 8U << choose(computation->choices, 4));
    const size_t lanes = scalar ? vector.type->size / scalar->size : 0;
    if (vector.type->count == 3 || lanes == 0 || lanes > MOST_LANES ||
        scalar == vector.type->element)
        return reduce(computation, vector);
    return EMIT(computation, SpvOpBitcast, with_lanes(computation, scalar, lanes), vector);
}

static struct value gather(struct computation *computation, const struct type *type)
{
    struct value lanes[MOST_LANES];
    for (size_t l = 0; l < type->count; l++)
        lanes[l] = l < 3 ? any_value(computation, type->element, PER_ITEM, false)
                         : lanes[choose(computation->choices, 3)];
    return emit_operation(computation, SpvOpCompositeConstruct, type, lanes, type->count);
}

static struct value move_lanes(struct computation *computation, const struct type *type)
{
    enum { GATHER, EXTRACT, EXTRACT_BY_INDEX, INSERT_BY_INDEX, SHUFFLE, BY_MASK, REDUCE, REGROUP };
    const bool wants_mask =
        aims_at(computation, STD_OP(Shuffle)) || aims_at(computation, STD_OP(Shuffle2));
    const uint32_t weights[] = {2, 1, 2, 2, 2, wants_mask ? 40 : 4, 2, 3};
    const uint32_t kind = choose_weighted(computation->choices, weights, COUNT_OF(weights));
    if (kind == GATHER)
        return gather(computation, type);
    const struct value vector = any_value(computation, type, PER_ITEM, false);
    switch (kind) {
    case EXTRACT:
        return extract(computation, vector, choose(computation->choices, (uint32_t)type->count));
    case EXTRACT_BY_INDEX:
        return EMIT(computation, SpvOpVectorExtractDynamic, type->element, vector,
                    lane_index(computation, type));
    case INSERT_BY_INDEX: {
        const struct value lane = any_value(computation, type->element, PER_ITEM, false);
        return EMIT(computation, SpvOpVectorInsertDynamic, type, vector, lane,
                    lane_index(computation, type));
    }
    case SHUFFLE:
        return shuffle(computation, vector);
    case BY_MASK:
        return shuffle_by_mask(computation, vector);
    case REDUCE:
        return reduce(computation, vector);
    default:
        return regroup(computation, vector);
    }
}

void add_lane_operation(struct computation *computation)
{
    const struct type *scalar = palette_scalar(computation, 25);
    if (allows(computation->generator, FEATURE_VECTOR))
        add_result(computation, move_lanes(computation, vector_of(computation, scalar)));
}
