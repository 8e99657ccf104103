// Values of any type, made from constants or at run time.
#include "generators/data_flow/chain.h"

bool can_make_constant(const struct generator *generator, const struct type *type)
{
    return !type_is_aggregate(type) || allows(generator, FEATURE_CONSTANT_AGGREGATE);
}

uint32_t make_constant(struct generator *generator, const struct type *type)
{
    struct builder *builder = generator->builder;
    if (choose_percent(generator->choices, 7) && allows(generator, FEATURE_NULL))
        return builder_global(builder, SpvOpConstantNull, type, NO_OPERANDS);
    if (!type_is_composite(type))
        return builder_constant(builder, type, random_constant_bits(generator, type));
    uint32_t *ids = NEW(generator->arena, uint32_t, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const struct type *child = type_child(type, i);
        ids[i] = choose_percent(generator->choices, 3) && allows(generator, FEATURE_UNDEF)
                     ? builder_global(builder, SpvOpUndef, child, NO_OPERANDS)
                     : make_constant(generator, child);
    }
    return builder_global(builder, SpvOpConstantComposite, type,
                          (struct operands){ids, type->count});
}

bool can_make_spec_constant(const struct generator *generator, const struct type *type)
{
    return allows(generator, FEATURE_SPEC_CONSTANT) &&
           (!type_is_composite(type) ||
            allows(generator,
                   type_is_aggregate(type) ? FEATURE_SPEC_AGGREGATE : FEATURE_SPEC_VECTOR));
}

uint32_t make_spec_constant(struct generator *generator, const struct type *type)
{
    struct builder *builder = generator->builder;
    const uint32_t computed =
        !type_is_aggregate(type) && choose_feature(generator, FEATURE_SPEC_OP, 15)
            ? spec_operation_value(generator, type)
            : 0;
    if (computed)
        return computed;
    if (!type_is_composite(type)) {
        const uint64_t bits = random_constant_bits(generator, type);
        const uint32_t id =
            new_spec_id(generator, type->size, choose_percent(generator->choices, 60));
        return builder_spec_constant(builder, type, bits, id);
    }
    uint32_t *ids = NEW(generator->arena, uint32_t, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const struct type *child = type_child(type, i);
        const bool is_plain =
            !can_make_spec_constant(generator, child) ||
            (choose_percent(generator->choices, 30) && can_make_constant(generator, child));
        ids[i] = is_plain ? make_constant(generator, child) : make_spec_constant(generator, child);
    }
    return builder_global(builder, SpvOpSpecConstantComposite, type,
                          (struct operands){ids, type->count});
}

static uint32_t run_time_scalar(struct generator *generator, const struct type *type)
{
    if (type->kind == TYPE_INT && !generator->kernel.item)
        return run_time_integer(generator, type, random_constant_bits(generator, type));
    // Few enough for a half to hold exactly.
    const uint32_t number = run_time_below(generator, 2000);
    if (type == int32_type(generator))
        return number;
    return builder_value(generator->builder,
                         type->kind == TYPE_INT ? SpvOpUConvert : SpvOpConvertUToF, type,
                         OPERANDS(number));
}

// A vector can also be made of shorter vectors.
static uint32_t construct(struct generator *generator, const struct type *type)
{
    uint32_t *ids = NEW(generator->arena, uint32_t, type->count);
    size_t count = 0;
    for (size_t i = 0; i < type->count; i++) {
        const struct type *part = type_child(type, i);
        if (type->kind == TYPE_VECTOR && type->count > 2 && i + 1 < type->count &&
            choose_percent(generator->choices, 20)) {
            part = builder_vector(generator->builder, part, 2);
            i++;
        }
        ids[count++] = choose_percent(generator->choices, 25) && can_make_constant(generator, part)
                           ? make_constant(generator, part)
                           : assemble_value(generator, part);
    }
    return builder_value(generator->builder, SpvOpCompositeConstruct, type,
                         (struct operands){ids, count});
}

uint32_t assemble_value(struct generator *generator, const struct type *type)
{
    if (!type_is_composite(type))
        return run_time_scalar(generator, type);
    const bool inserts = choose_percent(generator->choices, 35) &&
                         has_all_features(generator->features, NEEDS(INSERT) | NEEDS(UNDEF));
    if (!inserts && allows(generator, FEATURE_CONSTRUCT))
        return construct(generator, type);
    uint32_t value = builder_global(generator->builder, SpvOpUndef, type, NO_OPERANDS);
    for (uint32_t i = 0; i < type->count; i++) {
        const uint32_t part = assemble_value(generator, type_child(type, i));
        value =
            builder_value(generator->builder, SpvOpCompositeInsert, type, OPERANDS(part, value, i));
    }
    return value;
}

bool can_make_value(const struct generator *generator, const struct type *type)
{
    return can_make_constant(generator, type) || allows(generator, FEATURE_NULL);
}

uint32_t make_value(struct chain *chain, const struct type *type)
{
    struct generator *generator = chain->generator;
    const bool can_assemble = chain->call_depth == 0 &&
                              (!type_is_composite(type) || allows(generator, FEATURE_CONSTRUCT));
    if (choose_percent(generator->choices, 30) && can_assemble)
        return assemble_value(generator, type);
    return can_make_constant(generator, type)
               ? make_constant(generator, type)
               : builder_global(generator->builder, SpvOpConstantNull, type, NO_OPERANDS);
}

const struct type *random_wrapper(struct generator *generator, const struct type *type,
                                  size_t *index)
{
    enum { NONE, ARRAY, STRUCT, MOST_LEAVES = 64 };
    const bool can_nest =
        !type_holds(type, TYPE_STRUCT) || allows(generator, FEATURE_NESTED_STRUCT);
    const uint32_t weights[] = {
        [ARRAY] = type->leaves <= MOST_LEAVES / 4 ? weight_if(generator, FEATURE_ARRAY, 2) : 0,
        [STRUCT] = can_nest && type->leaves <= MOST_LEAVES ? 3 : 0};
    if (weights[ARRAY] + weights[STRUCT] == 0)
        return NULL;
    const uint32_t shape = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    const uint32_t count = choose_between(generator->choices, 2, 3);
    *index = choose(generator->choices, count);
    if (shape == ARRAY)
        return builder_array(generator->builder, type, count);
    const struct type *members[3];
    for (size_t i = 0; i < count; i++)
        members[i] = i == *index ? type : random_scalar_or_vector(generator, 16);
    return builder_struct(generator->builder, members, count,
                          choose_feature(generator, FEATURE_PACKED, 25));
}
