#include "generators/data_flow/chain.h"

enum { MOST_BYSTANDERS = 5, MOST_CALL_DEPTH = 3 };

struct part {
    bool (*can)(const struct chain *chain); // NULL for always
    void (*apply)(struct chain *chain);
    feature_set needs;
    feature_set leads_to; // wanting one of these makes it likely too
    uint32_t weight;
    bool needs_kernel;
};

#define IN_MEMORY                                                                                  \
    (NEEDS(LOCAL_MEMORY) | NEEDS(WORKGROUP_VARIABLE) | NEEDS(GLOBAL_VARIABLE) | NEEDS(VARIABLE) |  \
     NEEDS(COPY_MEMORY) | NEEDS(COPY_SIZED) | NEEDS(DYNAMIC_INDEX) | NEEDS(GENERIC_POINTER) |      \
     NEEDS(POINTER_CAST) | NEEDS(POINTER_IN_MEMORY))

static const struct part sources[] = {
    {can_come_from_parameter, come_from_parameter, 0,
     NEEDS(STRUCT_PARAMETER) | NEEDS(EXTENSION_ATTRIBUTE), 3, true},
    {can_come_from_buffer, come_from_buffer, NEEDS(INPUT_BUFFER), NEEDS(CONSTANT_MEMORY), 4, true},
    {can_come_from_constant, come_from_constant, 0,
     NEEDS(CONSTANT_AGGREGATE) | NEEDS(PACKED_CONSTANT) | NEEDS(NULL), 2, true},
    {can_come_from_spec_constant, come_from_spec_constant, NEEDS(SPEC_CONSTANT), 0, 3, true},
    {can_come_from_initializer, come_from_initializer, NEEDS(INITIALIZER),
     NEEDS(CONSTANT_MEMORY) | NEEDS(GLOBAL_VARIABLE) | NEEDS(POINTER_INITIALIZER), 5, true},
    {can_be_assembled, come_assembled, 0, NEEDS(CONSTRUCT) | NEEDS(JOINED_VECTORS), 2, true},
};

static const struct part steps[] = {
    {can_pass_through_memory, pass_through_memory, 0, IN_MEMORY, 10, false},
    {can_overwrite_part, overwrite_part, 0, NEEDS(LANE_POINTER), 4, false},
    {can_pass_to_neighbour, pass_to_neighbour, NEEDS(LOCAL_MEMORY) | NEEDS(WORK_ITEMS), 0, 8, true},
    {can_leave_for_next_run, leave_for_next_run, NEEDS(GLOBAL_VARIABLE) | NEEDS(INITIALIZER), 0, 2,
     true},
    {can_be_generic, cast_to_generic, NEEDS(GENERIC_POINTER), 0, 4, false},
    {can_cast_pointer, cast_pointer, NEEDS(POINTER_CAST), 0, 5, false},
    {can_store_pointer, store_pointer, NEEDS(POINTER_IN_MEMORY) | NEEDS(VARIABLE), 0, 3, false},
    {NULL, copy_object, NEEDS(COPY_OBJECT), 0, 1, false},
    {can_copy_logically, copy_logically, NEEDS(COPY_LOGICAL), 0, 8, false},
    {can_narrow, narrow_to_part, 0, 0, 1, false},
    {can_insert, insert_part, NEEDS(INSERT), NEEDS(DEEP_INSERT) | NEEDS(DEEP_LANE_INSERT), 4,
     false},
    {can_wrap, wrap_value, 0, NEEDS(CONSTRUCT), 2, false},
    {can_move_lanes, shuffle_lanes, NEEDS(SHUFFLE), 0, 8, false},
    {can_move_lanes, insert_lane, NEEDS(DYNAMIC_LANE), 0, 6, true},
    {can_select, select_cargo, NEEDS(SELECT), 0, 5, true},
    {can_have_rival, merge_branches, NEEDS(PHI), 0, 3, true},
    {can_have_rival, swap_in_loop, NEEDS(PHI) | NEEDS(LOOP), 0, 3, true},
    {can_call, call_helper, NEEDS(CALL),
     NEEDS(AGGREGATE_CALL) | NEEDS(BYVAL_CALL) | NEEDS(STRUCT_RETURN) | NEEDS(EXTENSION_ATTRIBUTE),
     7, false},
};

// False if none is possible.
static bool apply_one(struct chain *chain, const struct part *parts, size_t count)
{
    struct generator *generator = chain->generator;
    uint32_t weights[COUNT_OF(steps)] = {0};
    uint32_t total = 0;
    for (size_t p = 0; p < count; p++) {
        const struct part *part = &parts[p];
        if (!has_all_features(generator->features, part->needs) ||
            (part->needs_kernel && chain->call_depth > 0) || (part->can && !part->can(chain)))
            continue;
        const bool is_wanted = (generator->wanted & (part->needs | part->leads_to)) != 0;
        weights[p] = part->weight * (is_wanted ? WANTED_FACTOR : 1);
        total += weights[p];
    }
    if (total > 0)
        parts[choose_weighted(generator->choices, weights, count)].apply(chain);
    return total > 0;
}

void take_steps(struct chain *chain, uint32_t count)
{
    for (uint32_t s = 0; s < count && chain->call_depth < MOST_CALL_DEPTH; s++)
        apply_one(chain, steps, COUNT_OF(steps));
}

void add_bystander(struct chain *chain, struct cargo cargo)
{
    if (chain->call_depth == 0 && chain->bystanders.count < MOST_BYSTANDERS)
        APPEND(chain->generator->arena, chain->bystanders, cargo);
}

struct chain_style choose_access_style(const struct chain *chain)
{
    struct chain_style style = random_chain_style(chain->generator);
    if (chain->call_depth > 0)
        style.dynamic_percent = 0;
    return style;
}

static void observe_cargo(struct generator *generator, struct cargo cargo)
{
    if (cargo.value)
        observe_value(generator, cargo.value, cargo.at.type);
    else
        observe_location(generator, cargo.at);
}

void add_chain_check(struct generator *generator)
{
    generator->checks++;
    // A packed member that is reached through a pointer needs an unaligned access.
    const feature_set features = generator->features;
    if (!allows(generator, FEATURE_UNALIGNED_ACCESS))
        generator->features &= ~NEEDS(PACKED);
    const bool is_large = choose_feature(generator, FEATURE_WIDE_VECTOR, 20);
    const struct type_rules rules = {.most_bytes = kernel_items(&generator->kernel) > MANY_ITEMS
                                                       ? 24
                                                   : is_large ? 288
                                                              : 48,
                                     .most_depth = 3,
                                     .has_arrays = true,
                                     .has_layout_choice = true};
    struct chain chain = {generator, cargo_of(0, random_type(generator, rules)), {0}, 0};
    if (!apply_one(&chain, sources, COUNT_OF(sources))) {
        chain.cargo = cargo_of(0, random_scalar_or_vector(generator, rules.most_bytes));
        apply_one(&chain, sources, COUNT_OF(sources));
    }
    const uint32_t more_steps = generator->wanted ? 1 : 0;
    take_steps(&chain, more_steps + choose_weighted(generator->choices,
                                                    (const uint32_t[]){2, 8, 7, 3, 1}, 5));
    observe_cargo(generator, chain.cargo);
    for (size_t b = 0; b < chain.bystanders.count; b++)
        observe_cargo(generator, chain.bystanders.items[b]);
    generator->features = features;
}
