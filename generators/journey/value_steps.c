// Steps that make one value from another.
#include "generators/journey/journey.h"

void copy_object(struct journey *journey)
{
    struct generator *generator = journey->generator;
    struct cargo *cargo = &journey->cargo;
    uint32_t *id = cargo->value ? &cargo->value : &cargo->at.pointer;
    const struct type *type = cargo->value ? cargo->at.type : pointer_type(generator, cargo->at);
    *id = builder_value(generator->builder, SpvOpCopyObject, type, OPERANDS(*id));
}

bool can_copy_logically(const struct journey *journey)
{
    return journey->generator->builder->version >= SPIRV_VERSION(4) &&
           type_holds(cargo_type(journey), TYPE_STRUCT) && can_be_value(journey);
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

void copy_logically(struct journey *journey)
{
    const uint32_t value = cargo_value(journey);
    const struct type *twin = twin_of(journey->generator, cargo_type(journey));
    journey->cargo = cargo_of(
        builder_value(journey->generator->builder, SpvOpCopyLogical, twin, OPERANDS(value)), twin);
}

bool can_narrow(const struct journey *journey)
{
    return type_is_aggregate(cargo_type(journey));
}

void narrow_to_part(struct journey *journey)
{
    struct generator *generator = journey->generator;
    const struct cargo whole = journey->cargo;
    const bool can_go_deep = !whole.value || allows(generator, FEATURE_DEEP_EXTRACT);
    const struct path path = random_path(generator, whole.at.type, can_go_deep ? MOST_PATH : 1);
    add_bystander(journey, whole);
    if (whole.value)
        journey->cargo = cargo_of(extract_part(generator, whole.value, path), path.type);
    else
        journey->cargo.at = location_at(generator, whole.at, path, journey_chain_style(journey));
}

bool can_insert(const struct journey *journey)
{
    return type_is_composite(cargo_type(journey)) && can_be_value(journey);
}

void insert_part(struct journey *journey)
{
    struct generator *generator = journey->generator;
    const uint32_t whole = cargo_value(journey);
    struct path path = random_path(generator, cargo_type(journey), MOST_PATH);
    while (!can_make_value(generator, path.type))
        path = path_down(path, 0);
    const uint32_t part = make_value(journey, path.type);
    // An insert that is done in place would change the old value too.
    if (choose_percent(generator->choices, 30))
        add_bystander(journey, journey->cargo);
    journey->cargo.value = replace_part(generator, whole, cargo_type(journey), path, part);
}

bool can_wrap(const struct journey *journey)
{
    const struct generator *generator = journey->generator;
    return can_be_value(journey) && can_make_value(generator, cargo_type(journey)) &&
           (allows(generator, FEATURE_CONSTRUCT) ||
            has_all_features(generator->features, NEEDS(INSERT) | NEEDS(CONSTANT_AGGREGATE)));
}

void wrap_value(struct journey *journey)
{
    struct generator *generator = journey->generator;
    size_t index = 0;
    const struct type *wrapper = random_wrapper(generator, cargo_type(journey), &index);
    if (!wrapper)
        return;
    uint32_t value = cargo_value(journey);
    const bool inserts =
        choose_feature(generator, FEATURE_INSERT, 40) && can_make_value(generator, wrapper);
    if (inserts || !allows(generator, FEATURE_CONSTRUCT)) {
        const uint32_t others = make_value(journey, wrapper);
        value = builder_value(generator->builder, SpvOpCompositeInsert, wrapper,
                              OPERANDS(value, others, (uint32_t)index));
    } else {
        uint32_t *ids = NEW(generator->arena, uint32_t, wrapper->count);
        for (size_t i = 0; i < wrapper->count; i++)
            ids[i] = i == index ? value : make_value(journey, type_child(wrapper, i));
        value = builder_value(generator->builder, SpvOpCompositeConstruct, wrapper,
                              (struct operands){ids, wrapper->count});
    }
    journey->cargo = cargo_of(value, wrapper);
}

bool can_move_lanes(const struct journey *journey)
{
    return cargo_type(journey)->kind == TYPE_VECTOR;
}

// The two operands and the result can all differ in length.
void shuffle_lanes(struct journey *journey)
{
    enum { MOST_LANES = 16 };
    struct generator *generator = journey->generator;
    const struct type *type = cargo_type(journey);
    const struct type *other =
        choose_percent(generator->choices, 40) ? random_vector_of(generator, type->element) : type;
    const struct type *result = random_vector_of(generator, type->element);
    uint32_t operands[2 + MOST_LANES] = {cargo_value(journey)};
    operands[1] = make_value(journey, other);
    for (size_t i = 0; i < result->count; i++)
        operands[2 + i] = choose_percent(generator->choices, 5)
                              ? UINT32_MAX // no source, and an undefined lane
                              : choose(generator->choices, (uint32_t)(type->count + other->count));
    journey->cargo = cargo_of(builder_value(generator->builder, SpvOpVectorShuffle, result,
                                            (struct operands){operands, 2 + result->count}),
                              result);
}

void insert_lane(struct journey *journey)
{
    struct generator *generator = journey->generator;
    const struct type *type = cargo_type(journey);
    const uint32_t vector = cargo_value(journey);
    const uint32_t lane = make_value(journey, type->element);
    const uint32_t index = run_time_below(generator, (uint32_t)type->count);
    journey->cargo.value = builder_value(generator->builder, SpvOpVectorInsertDynamic, type,
                                         OPERANDS(vector, lane, index));
}
