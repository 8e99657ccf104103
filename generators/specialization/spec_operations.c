// OpSpecConstantOp on values. With those on pointers in spec_pointers.c, the table has every
// operation that the SPIR-V specification allows it under the Kernel capability.
#include "generators/specialization/spec_operands.h"

// Sets of type kinds. The first three stand for their vectors too.
enum {
    INTS = 1U << TYPE_INT,
    FLOATS = 1U << TYPE_FLOAT,
    BOOLS = 1U << TYPE_BOOL,
    AGGREGATES = 1U << TYPE_STRUCT | 1U << TYPE_ARRAY,
    LANES = INTS | FLOATS | BOOLS,
};

static const struct operation {
    SpvOp op;
    operation_maker *make;
    uint32_t results;
    uint32_t weight;
} operations[] = {
    {SpvOpIAdd, make_binary, INTS, 1},
    {SpvOpISub, make_binary, INTS, 1},
    {SpvOpIMul, make_binary, INTS, 1},
    {SpvOpSNegate, make_unary, INTS, 1},
    {SpvOpUDiv, make_division, INTS, 1},
    {SpvOpSDiv, make_division, INTS, 1},
    {SpvOpUMod, make_division, INTS, 1},
    {SpvOpSRem, make_division, INTS, 1},
    {SpvOpSMod, make_division, INTS, 1},
    {SpvOpShiftLeftLogical, make_shift, INTS, 1},
    {SpvOpShiftRightLogical, make_shift, INTS, 1},
    {SpvOpShiftRightArithmetic, make_shift, INTS, 1},
    {SpvOpBitwiseAnd, make_binary, INTS, 1},
    {SpvOpBitwiseOr, make_binary, INTS, 1},
    {SpvOpBitwiseXor, make_binary, INTS, 1},
    {SpvOpNot, make_unary, INTS, 1},
    {SpvOpLogicalAnd, make_binary, BOOLS, 1},
    {SpvOpLogicalOr, make_binary, BOOLS, 1},
    {SpvOpLogicalEqual, make_binary, BOOLS, 1},
    {SpvOpLogicalNotEqual, make_binary, BOOLS, 1},
    {SpvOpLogicalNot, make_unary, BOOLS, 1},
    {SpvOpIEqual, make_comparison, BOOLS, 1},
    {SpvOpINotEqual, make_comparison, BOOLS, 1},
    {SpvOpULessThan, make_comparison, BOOLS, 1},
    {SpvOpSLessThan, make_comparison, BOOLS, 1},
    {SpvOpUGreaterThan, make_comparison, BOOLS, 1},
    {SpvOpSGreaterThan, make_comparison, BOOLS, 1},
    {SpvOpULessThanEqual, make_comparison, BOOLS, 1},
    {SpvOpSLessThanEqual, make_comparison, BOOLS, 1},
    {SpvOpUGreaterThanEqual, make_comparison, BOOLS, 1},
    {SpvOpSGreaterThanEqual, make_comparison, BOOLS, 1},
    {SpvOpFAdd, make_binary, FLOATS, 1},
    {SpvOpFSub, make_binary, FLOATS, 1},
    {SpvOpFMul, make_binary, FLOATS, 1},
    {SpvOpFDiv, make_binary, FLOATS, 1},
    {SpvOpFRem, make_binary, FLOATS, 1},
    {SpvOpFMod, make_binary, FLOATS, 1},
    {SpvOpFNegate, make_unary, FLOATS, 1},
    {SpvOpUConvert, make_resize, INTS, 2},
    {SpvOpSConvert, make_resize, INTS, 2},
    {SpvOpFConvert, make_resize, FLOATS, 2},
    {SpvOpConvertFToU, make_from_float, INTS, 1},
    {SpvOpConvertFToS, make_from_float, INTS, 1},
    {SpvOpConvertUToF, make_to_float, FLOATS, 1},
    {SpvOpConvertSToF, make_to_float, FLOATS, 1},
    {SpvOpBitcast, make_bitcast, INTS | FLOATS, 3},
    {SpvOpSelect, make_select, LANES | AGGREGATES, 3},
    {SpvOpVectorShuffle, make_shuffle, LANES, 3},
    {SpvOpCompositeExtract, make_extract, LANES | AGGREGATES, 3},
    {SpvOpCompositeInsert, make_insert, LANES | AGGREGATES, 3},
};

static bool needs_composite(SpvOp op)
{
    return op == SpvOpVectorShuffle || op == SpvOpCompositeInsert;
}

static bool can_give(const struct operation *operation, struct request result)
{
    const SpvOp op = operation->op;
    const struct type *lane = type_lane(result.type);
    // Their results are never compared, and would spoil all that is computed from them.
    const bool is_inexact =
        op == SpvOpFRem || op == SpvOpFMod || (op == SpvOpFDiv && lane->bits < 64);
    const bool keeps_domain = (operation->results & LANES) == LANES ||
                              (operation->make == make_to_float && lane->kind == TYPE_FLOAT);
    return (operation->results & 1U << lane->kind) && !is_inexact &&
           (!needs_composite(op) || type_is_composite(result.type)) &&
           (!is_demand(result.domain) || keeps_domain);
}

// `result` may be NULL, for any. NULL if the mask has none.
static const struct operation *choose_operation(struct generator *generator,
                                                const struct request *result)
{
    uint32_t weights[COUNT_OF(operations)];
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        const struct operation *operation = &operations[i];
        weights[i] =
            !result || can_give(operation, *result)
                ? weight_if(generator, spec_operation_feature(operation->op), operation->weight)
                : 0;
        total += weights[i];
    }
    if (total == 0 || !has_all_features(generator->features, NEEDS(SPEC_CONSTANT) | NEEDS(SPEC_OP)))
        return NULL;
    return &operations[choose_weighted(generator->choices, weights, COUNT_OF(weights))];
}

uint32_t random_spec_operation(struct generator *generator, struct request result)
{
    if (result.domain.kind == INTEGER_RANGE && choose_percent(generator->choices, 75))
        return make_in_range(generator, result);
    const struct operation *operation = choose_operation(generator, &result);
    return operation ? operation->make(generator, operation->op, result) : 0;
}

static uint32_t choose_depth(struct generator *generator)
{
    return choose_weighted(generator->choices, (const uint32_t[]){8, 4, 2, 1, 1}, 5);
}

uint32_t spec_operation_value(struct generator *generator, const struct type *scalar_or_vector)
{
    const struct request result = {.type = scalar_or_vector, .depth = choose_depth(generator)};
    const size_t tries = 4;
    uint32_t id = 0;
    for (size_t i = 0; i < tries && !id; i++)
        id = random_spec_operation(generator, result);
    return id;
}

// NULL if the mask has none.
static const struct type *random_result_type(struct generator *generator,
                                             const struct operation *operation)
{
    if ((operation->results & AGGREGATES) && choose_feature(generator, FEATURE_SPEC_AGGREGATE, 30))
        return random_struct(generator, (struct type_rules){.most_bytes = 64,
                                                            .most_depth = 2,
                                                            .has_arrays = true,
                                                            .has_layout_choice = true});
    const enum type_kind kinds[] = {TYPE_INT, TYPE_FLOAT, TYPE_BOOL};
    const uint32_t weights[] = {operation->results & INTS ? 4 : 0,
                                operation->results & FLOATS ? 3 : 0,
                                operation->results & BOOLS ? 1 : 0};
    const struct type *lane = random_scalar_of_kind(
        generator, kinds[choose_weighted(generator->choices, weights, COUNT_OF(weights))], 0);
    const bool is_vector =
        needs_composite(operation->op) || choose_feature(generator, FEATURE_VECTOR, 40);
    if (!lane || (is_vector && !allows(generator, FEATURE_VECTOR)))
        return NULL;
    return is_vector ? builder_lanes(generator->builder, lane, random_lane_count(generator)) : lane;
}

// A vector of bools cannot be stored.
static void observe_result(struct generator *generator, uint32_t id, const struct type *type)
{
    if (type->kind != TYPE_VECTOR || type->element->kind != TYPE_BOOL) {
        observe_value(generator, id, type);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        observe_value(generator,
                      builder_value(generator->builder, SpvOpCompositeExtract, type->element,
                                    OPERANDS(id, i)),
                      type->element);
}

static bool observe_operation(struct generator *generator)
{
    const struct operation *operation = choose_operation(generator, NULL);
    const struct type *type = operation ? random_result_type(generator, operation) : NULL;
    if (!type)
        return false;
    const struct request result = {.type = type, .depth = choose_depth(generator)};
    const uint32_t id = operation->make(generator, operation->op, result);
    if (id)
        observe_result(generator, id, type);
    return id != 0;
}

void add_spec_operation_check(struct generator *generator)
{
    generator->checks++;
    if (choose_feature(generator, FEATURE_SPEC_POINTER, 15) && allows_spec_pointers(generator)) {
        add_spec_pointer_check(generator);
        return;
    }
    const size_t tries = 8;
    for (size_t i = 0; i < tries; i++)
        if (observe_operation(generator))
            return;
    const struct type *type = int32_type(generator);
    observe_value(generator, spec_scalar(generator, type, (struct domain){.kind = ANY_VALUE}),
                  type);
}
