// Steps that make one value from another.
#include "generators/data_flow/chain.h"

void copy_object(struct chain *chain)
{
    struct generator *generator = chain->generator;
    struct cargo *cargo = &chain->cargo;
    uint32_t *id = cargo->value ? &cargo->value : &cargo->at.pointer;
    const struct type *type = cargo->value ? cargo->at.type : pointer_type(generator, cargo->at);
    *id = builder_value(generator->builder, SpvOpCopyObject, type, OPERANDS(*id));
}

bool can_copy_logically(const struct chain *chain)
{
    return chain->generator->builder->version >= SPIRV_VERSION(4) &&
           type_holds(cargo_type(chain), TYPE_STRUCT) && can_be_value(chain);
}

// Another type of the same shape, whose layout may differ.
static const struct type *twin_of(struct generator *generator, const struct type *type)
{
    if (!type_holds(type, TYPE_STRUCT))
        return type;
    if (type->kind == TYPE_ARRAY)
        return builder_array(generator->builder, twin_of(generator, type->element), type->count);
    const struct type **members = NEW(generator->arena, const struct type *, type->count);
    for (size_t i = 0; i < type->count; i++)
        members[i] = twin_of(generator, type->members[i]);
    return builder_struct(generator->builder, members, type->count,
                          choose_feature(generator, FEATURE_PACKED, 35));
}

void copy_logically(struct chain *chain)
{
    const uint32_t value = cargo_value(chain);
    const struct type *twin = twin_of(chain->generator, cargo_type(chain));
    chain->cargo = cargo_of(
        builder_value(chain->generator->builder, SpvOpCopyLogical, twin, OPERANDS(value)), twin);
}

bool can_narrow(const struct chain *chain)
{
    return type_is_aggregate(cargo_type(chain));
}

void narrow_to_part(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const struct cargo whole = chain->cargo;
    const bool can_go_deep = !whole.value || allows(generator, FEATURE_DEEP_EXTRACT);
    const struct path path = random_path(generator, whole.at.type, can_go_deep ? MOST_PATH : 1);
    add_bystander(chain, whole);
    if (whole.value)
        chain->cargo = cargo_of(extract_part(generator, whole.value, path), path.type);
    else
        chain->cargo.at = location_at(generator, whole.at, path, choose_access_style(chain));
}

bool can_insert(const struct chain *chain)
{
    return type_is_composite(cargo_type(chain)) && can_be_value(chain);
}

void insert_part(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const uint32_t whole = cargo_value(chain);
    struct path path = random_path(generator, cargo_type(chain), MOST_PATH);
    while (!can_make_value(generator, path.type))
        path = path_down(path, 0);
    const uint32_t part = make_value(chain, path.type);
    // An insert that is done in place would change the old value too.
    if (choose_percent(generator->choices, 30))
        add_bystander(chain, chain->cargo);
    chain->cargo.value = replace_part(generator, whole, cargo_type(chain), path, part);
}

bool can_wrap(const struct chain *chain)
{
    const struct generator *generator = chain->generator;
    return can_be_value(chain) && can_make_value(generator, cargo_type(chain)) &&
           (allows(generator, FEATURE_CONSTRUCT) ||
            has_all_features(generator->features, NEEDS(INSERT) | NEEDS(CONSTANT_AGGREGATE)));
}

void wrap_value(struct chain *chain)
{
    struct generator *generator = chain->generator;
    size_t index = 0;
    const struct type *wrapper = random_wrapper(generator, cargo_type(chain), &index);
    if (!wrapper)
        return;
    uint32_t value = cargo_value(chain);
    const bool inserts =
        choose_feature(generator, FEATURE_INSERT, 40) && can_make_value(generator, wrapper);
    if (inserts || !allows(generator, FEATURE_CONSTRUCT)) {
        const uint32_t others = make_value(chain, wrapper);
        value = builder_value(generator->builder, SpvOpCompositeInsert, wrapper,
                              OPERANDS(value, others, (uint32_t)index));
    } else {
        uint32_t *ids = NEW(generator->arena, uint32_t, wrapper->count);
        for (size_t i = 0; i < wrapper->count; i++)
            ids[i] = i == index ? value : make_value(chain, type_child(wrapper, i));
        value = builder_value(generator->builder, SpvOpCompositeConstruct, wrapper,
                              (struct operands){ids, wrapper->count});
    }
    chain->cargo = cargo_of(value, wrapper);
}

bool can_move_lanes(const struct chain *chain)
{
    return cargo_type(chain)->kind == TYPE_VECTOR;
}

// The two operands and the result can all differ in length.
void shuffle_lanes(struct chain *chain)
{
    enum { MOST_LANES = 16 };
    struct generator *generator = chain->generator;
    const struct type *type = cargo_type(chain);
    const struct type *other =
        choose_percent(generator->choices, 40) ? random_vector_of(generator, type->element) : type;
    const struct type *result = random_vector_of(generator, type->element);
    uint32_t operands[2 + MOST_LANES] = {cargo_value(chain)};
    operands[1] = make_value(chain, other);
    for (size_t i = 0; i < result->count; i++)
        operands[2 + i] = choose_percent(generator->choices, 5)
                              ? UINT32_MAX // no source, and an undefined lane
                              : choose(generator->choices, (uint32_t)(type->count + other->count));
    chain->cargo = cargo_of(builder_value(generator->builder, SpvOpVectorShuffle, result,
                                          (struct operands){operands, 2 + result->count}),
                            result);
}

void insert_lane(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const struct type *type = cargo_type(chain);
    const uint32_t vector = cargo_value(chain);
    const uint32_t lane = make_value(chain, type->element);
    const uint32_t index = run_time_below(generator, (uint32_t)type->count);
    chain->cargo.value = builder_value(generator->builder, SpvOpVectorInsertDynamic, type,
                                       OPERANDS(vector, lane, index));
}
