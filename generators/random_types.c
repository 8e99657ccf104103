// Random scalars, vectors, arrays and structs, within a size and the allowed features.
#include "generators/generator.h"

enum { ALWAYS = FEATURE_COUNT, MOST_MEMBERS = 12 };

static const struct scalar {
    enum type_kind kind;
    uint32_t bits;
    uint32_t feature;
    uint32_t weight;
} scalars[] = {
    {TYPE_INT, 32, ALWAYS, 3},           {TYPE_INT, 8, FEATURE_INT8, 4},
    {TYPE_INT, 16, FEATURE_INT16, 3},    {TYPE_INT, 64, FEATURE_INT64, 3},
    {TYPE_FLOAT, 32, FEATURE_FLOAT, 2},  {TYPE_FLOAT, 16, FEATURE_HALF, 2},
    {TYPE_FLOAT, 64, FEATURE_DOUBLE, 2},
};

const struct type *int32_type(struct generator *generator)
{
    return builder_scalar(generator->builder, TYPE_INT, 32);
}

static const struct type *scalar_between(struct generator *generator, size_t least, size_t most)
{
    uint32_t weights[COUNT_OF(scalars)];
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        const struct scalar *scalar = &scalars[i];
        const bool fits = scalar->bits / 8 >= least && scalar->bits / 8 <= most;
        if (scalar->feature == ALWAYS)
            weights[i] = fits ? scalar->weight : 0;
        else
            weights[i] =
                fits ? weight_if(generator, (enum feature)scalar->feature, scalar->weight) : 0;
        total += weights[i];
    }
    if (total == 0)
        return NULL;
    const struct scalar *chosen =
        &scalars[choose_weighted(generator->choices, weights, COUNT_OF(weights))];
    return builder_scalar(generator->builder, chosen->kind, chosen->bits);
}

const struct type *random_scalar(struct generator *generator, size_t most_bytes)
{
    return scalar_between(generator, 1, most_bytes);
}

const struct type *random_scalar_of_size(struct generator *generator, size_t size)
{
    return scalar_between(generator, size, size);
}

const struct type *random_integer(struct generator *generator)
{
    const struct type *type = NULL;
    const size_t size = (size_t)1 << choose(generator->choices, 4);
    for (size_t i = 0; i < COUNT_OF(scalars) && !type; i++)
        if (scalars[i].kind == TYPE_INT && scalars[i].bits == 8 * size &&
            scalars[i].feature != ALWAYS && allows(generator, (enum feature)scalars[i].feature))
            type = builder_scalar(generator->builder, TYPE_INT, scalars[i].bits);
    return type ? type : int32_type(generator);
}

const struct type *random_vector_of(struct generator *generator, const struct type *lane)
{
    static const size_t lanes[] = {2, 3, 4, 8, 16};
    const uint32_t wide = weight_if(generator, FEATURE_WIDE_VECTOR, 1);
    const uint32_t weights[] = {2, weight_if(generator, FEATURE_VECTOR3, 3), 2, wide, wide};
    return builder_vector(generator->builder, lane,
                          lanes[choose_weighted(generator->choices, weights, COUNT_OF(weights))]);
}

bool host_can_share(const struct generator *generator, const struct type *type)
{
    return allows(generator, FEATURE_NATURAL_LAYOUT) || !type_has_layout_choice(type);
}

const struct type *random_scalar_or_vector(struct generator *generator, size_t most_bytes)
{
    static const size_t lanes[] = {1, 2, 3, 4, 8, 16};
    const struct type *scalar = random_scalar(generator, most_bytes);
    uint32_t weights[] = {generator->wanted & (NEEDS(VECTOR) | NEEDS(VECTOR_MEMBER)) ? 6 : 24,
                          2,
                          weight_if(generator, FEATURE_VECTOR3, 3),
                          2,
                          weight_if(generator, FEATURE_WIDE_VECTOR, 1),
                          weight_if(generator, FEATURE_WIDE_VECTOR, 1)};
    for (size_t i = 1; i < COUNT_OF(lanes); i++)
        if (!allows(generator, FEATURE_VECTOR) || align_up(lanes[i], 2) * scalar->size > most_bytes)
            weights[i] = 0;
    const size_t count = lanes[choose_weighted(generator->choices, weights, COUNT_OF(weights))];
    return builder_lanes(generator->builder, scalar, count);
}

static const struct type *random_member(struct generator *generator, struct type_rules rules);

static const struct type *random_array(struct generator *generator, struct type_rules rules)
{
    const uint32_t longest = choose_percent(generator->choices, 10) ? 17 : 4;
    const size_t count =
        choose_between(generator->choices, 1, (uint32_t)MIN(longest, rules.most_bytes / 4));
    rules.most_bytes /= count;
    // Most members are plain, but an array of plain elements has little to get wrong.
    const bool can_nest = rules.most_depth > 0 && rules.most_bytes >= 8;
    return builder_array(generator->builder,
                         choose_percent(generator->choices, 40) && can_nest
                             ? random_type(generator, rules)
                             : random_member(generator, rules),
                         count);
}

static const struct type *random_member(struct generator *generator, struct type_rules rules)
{
    enum { PLAIN, ARRAY, STRUCT };
    const bool can_nest = rules.most_depth > 0 && rules.most_bytes >= 8;
    const uint32_t weights[] = {
        [PLAIN] = 12,
        [ARRAY] = can_nest && rules.has_arrays ? weight_if(generator, FEATURE_ARRAY, 2) : 0,
        [STRUCT] = !can_nest            ? 0
                   : rules.is_in_struct ? weight_if(generator, FEATURE_NESTED_STRUCT, 2)
                                        : 4};
    const uint32_t shape = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    if (shape == PLAIN && rules.make_pointer && rules.most_bytes >= sizeof(uint64_t) &&
        choose_percent(generator->choices, 40))
        return rules.make_pointer(generator);
    if (shape == PLAIN)
        return random_scalar_or_vector(generator, rules.most_bytes);
    rules.most_depth--;
    return shape == STRUCT ? random_struct(generator, rules) : random_array(generator, rules);
}

const struct type *random_type(struct generator *generator, struct type_rules rules)
{
    enum { PLAIN, VECTOR, ARRAY, STRUCT };
    const bool wants_lanes = (generator->wanted & (NEEDS(SHUFFLE) | NEEDS(DYNAMIC_LANE))) != 0;
    const bool can_hold_struct = !rules.is_in_struct || allows(generator, FEATURE_NESTED_STRUCT);
    const uint32_t weights[] = {
        [PLAIN] = 2,
        [VECTOR] =
            rules.most_bytes >= 16 ? weight_if(generator, FEATURE_VECTOR, wants_lanes ? 12 : 2) : 0,
        [ARRAY] = weight_if(generator, FEATURE_ARRAY, 3),
        [STRUCT] = can_hold_struct ? 6 : 0};
    const uint32_t shape = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    if (shape == VECTOR) {
        const struct type *lane = random_scalar(generator, rules.most_bytes / 4);
        if (rules.most_bytes >= 16 * lane->size)
            return random_vector_of(generator, lane);
        const bool is_three = choose_feature(generator, FEATURE_VECTOR3, 40);
        return builder_vector(generator->builder, lane,
                              is_three ? 3 : 2 + 2 * (size_t)choose(generator->choices, 2));
    }
    if (shape == PLAIN)
        return random_scalar_or_vector(generator, rules.most_bytes);
    rules.most_depth--;
    return shape == STRUCT ? random_struct(generator, rules) : random_array(generator, rules);
}

const struct type *random_struct(struct generator *generator, struct type_rules rules)
{
    const bool packed = choose_feature(generator, FEATURE_PACKED, 30);
    const bool is_uniform = !packed && !rules.has_layout_choice;
    const uint32_t most =
        choose_percent(generator->choices,
                       HAS_FEATURE(generator->wanted, FEATURE_LARGE_STRUCT) ? 80 : 10)
            ? MOST_MEMBERS
            : 5;
    const uint32_t wanted = choose_between(generator->choices, 1, most);

    rules.is_in_struct = true;
    const struct type *members[MOST_MEMBERS];
    struct type layout = {.kind = TYPE_STRUCT, .members = members, .packed = packed};
    size_t count = 0;
    while (count < wanted && layout.size + 4 <= rules.most_bytes) {
        struct type_rules member_rules = rules;
        member_rules.most_bytes -= layout.size;
        members[count] = is_uniform && count ? members[0] : random_member(generator, member_rules);
        layout = (struct type){
            .kind = TYPE_STRUCT, .members = members, .packed = packed, .count = count + 1};
        type_lay_out(generator->arena, &layout);
        // Padding can still push it over, though never for the first member.
        if (layout.size > rules.most_bytes)
            break;
        count++;
    }
    return builder_struct(generator->builder, members, count, packed);
}
