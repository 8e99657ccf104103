// Where a chain's value comes from. The cargo has only its type until then.
#include "generators/data_flow/chain.h"
#include "generators/specialization/spec_operands.h"

bool can_come_from_parameter(const struct chain *chain)
{
    const struct generator *generator = chain->generator;
    const struct type *type = cargo_type(chain);
    if (type->kind == TYPE_ARRAY || type->size > parameter_room(generator))
        return false;
    return type->kind != TYPE_STRUCT ||
           ((generator->features & (NEEDS(DIRECT_STRUCT) | NEEDS(BYVAL_STRUCT))) &&
            host_can_share(generator, type) &&
            (!type_holds(type, TYPE_ARRAY) || allows(generator, FEATURE_ARRAY_IN_PARAMETER)));
}

void come_from_parameter(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const struct type *type = cargo_type(chain);
    const bool is_direct = choose_feature(generator, FEATURE_DIRECT_STRUCT, 40) ||
                           !allows(generator, FEATURE_BYVAL_STRUCT);
    if (type->kind != TYPE_STRUCT || is_direct)
        chain->cargo.value = add_input(generator, type, type);
    else
        chain->cargo.at = (struct location){.pointer = add_by_value_input(generator, type),
                                            .type = type,
                                            .storage = SpvStorageClassFunction};
}

bool can_come_from_buffer(const struct chain *chain)
{
    return has_room_for_buffer(chain->generator) &&
           host_can_share(chain->generator, cargo_type(chain));
}

void come_from_buffer(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const bool is_constant =
        choose_feature(generator, FEATURE_CONSTANT_MEMORY, 35) && has_room_for_constant(generator);
    const uint32_t count = choose_between(generator->choices, 1, 3);
    struct location buffer = {.type = cargo_type(chain),
                              .storage = is_constant ? SpvStorageClassUniformConstant
                                                     : SpvStorageClassCrossWorkgroup,
                              .is_read_only = is_constant || generator->kernel.item};
    buffer.pointer = add_input_buffer(generator, pointer_type(generator, buffer), count);
    if (count > 1) {
        const uint32_t index =
            choose_percent(generator->choices, 50) || generator->kernel.item
                ? run_time_below(generator, count)
                : builder_constant(generator->builder, int32_type(generator), count - 1);
        buffer = location_after(generator, buffer, index);
    }
    chain->cargo.at = buffer;
}

bool can_come_from_constant(const struct chain *chain)
{
    return can_make_value(chain->generator, cargo_type(chain));
}

void come_from_constant(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const struct type *type = cargo_type(chain);
    chain->cargo.value =
        can_make_constant(generator, type)
            ? make_constant(generator, type)
            : builder_global(generator->builder, SpvOpConstantNull, type, NO_OPERANDS);
}

bool can_come_from_spec_constant(const struct chain *chain)
{
    return can_make_spec_constant(chain->generator, cargo_type(chain));
}

void come_from_spec_constant(struct chain *chain)
{
    chain->cargo.value = make_spec_constant(chain->generator, cargo_type(chain));
}

static const SpvStorageClass storages[] = {SpvStorageClassFunction, SpvStorageClassUniformConstant,
                                           SpvStorageClassCrossWorkgroup};

// Returns their sum.
static uint32_t storage_weights(const struct generator *generator,
                                uint32_t weights[COUNT_OF(storages)])
{
    weights[0] = weight_if(generator, FEATURE_VARIABLE, 2);
    weights[1] =
        has_room_for_constant(generator) ? weight_if(generator, FEATURE_CONSTANT_MEMORY, 2) : 0;
    weights[2] = weight_if(generator, FEATURE_GLOBAL_VARIABLE, 2);
    return weights[0] + weights[1] + weights[2];
}

bool can_come_from_initializer(const struct chain *chain)
{
    uint32_t weights[COUNT_OF(storages)];
    return storage_weights(chain->generator, weights) > 0 &&
           (can_come_from_constant(chain) || can_come_from_spec_constant(chain));
}

static struct location initialised_variable(struct generator *generator, const struct type *type,
                                            uint32_t initializer)
{
    uint32_t weights[COUNT_OF(storages)];
    storage_weights(generator, weights);
    struct location variable = {
        .type = type,
        .storage = storages[choose_weighted(generator->choices, weights, COUNT_OF(weights))]};
    if (variable.storage == SpvStorageClassFunction) {
        variable.pointer = builder_variable(generator->builder, type, initializer);
        return variable;
    }
    variable.pointer =
        builder_global_variable(generator->builder, variable.storage, type, initializer);
    const bool is_constant = variable.storage == SpvStorageClassUniformConstant;
    variable.is_read_only = is_constant || generator->kernel.item;
    generator->constants += is_constant;
    generator->keeps_state |= !variable.is_read_only;
    if (is_constant && choose_percent(generator->choices, 50))
        builder_decorate(generator->builder, OPERANDS(variable.pointer, SpvDecorationConstant));
    return variable;
}

// The cargo becomes a part of itself, and its address stays a constant.
static void point_inside(struct chain *chain)
{
    struct generator *generator = chain->generator;
    struct location *at = &chain->cargo.at;
    const struct path path = random_path(generator, at->type, MOST_PATH);
    uint32_t operands[MOST_PATH + 1] = {at->pointer};
    for (size_t i = 0; i < path.depth; i++)
        operands[i + 1] =
            builder_constant(generator->builder, int32_type(generator), path.indices[i]);
    at->type = path.type;
    at->is_unaligned = path.is_unaligned;
    at->pointer =
        emit_spec_operation(generator, SpvOpInBoundsAccessChain, pointer_type(generator, *at),
                            (struct operands){operands, path.depth + 1});
}

// A second variable starts out with an address in the first, alone or beside a number.
static void reach_through_initializer(struct chain *chain)
{
    struct generator *generator = chain->generator;
    if (choose_percent(generator->choices, 60) && type_is_composite(cargo_type(chain)) &&
        allows_operation(generator, SpvOpInBoundsAccessChain))
        point_inside(chain);
    const struct type *members[] = {random_scalar(generator, 8),
                                    pointer_type(generator, chain->cargo.at)};
    struct path path = {.type = members[1]};
    const struct type *type = members[1];
    uint32_t initializer = chain->cargo.at.pointer;
    // A composite cannot hold a variable, but it can hold an operation on one.
    if (choose_feature(generator, FEATURE_SPEC_AGGREGATE, 50) &&
        allows_operation(generator, SpvOpInBoundsPtrAccessChain)) {
        const uint32_t zero = builder_constant(generator->builder, int32_type(generator), 0);
        initializer = emit_spec_operation(generator, SpvOpInBoundsPtrAccessChain, type,
                                          OPERANDS(initializer, zero));
        type = builder_struct(generator->builder, members, COUNT_OF(members), false);
        const uint32_t number = make_constant(generator, members[0]);
        initializer = builder_global(generator->builder, SpvOpSpecConstantComposite, type,
                                     OPERANDS(number, initializer));
        path = path_down((struct path){.type = type}, 1);
    }
    const struct location holder = initialised_variable(generator, type, initializer);
    const struct location slot = location_at(generator, holder, path, choose_access_style(chain));
    chain->cargo.at.pointer = load_whole(generator, slot, choose_percent(generator->choices, 50));
}

void come_from_initializer(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const bool is_spec =
        choose_percent(generator->choices, 25) && can_come_from_spec_constant(chain);
    if (is_spec || !can_come_from_constant(chain))
        come_from_spec_constant(chain);
    else
        come_from_constant(chain);
    chain->cargo = (struct cargo){
        .at = initialised_variable(generator, cargo_type(chain), chain->cargo.value)};
    uint32_t weights[COUNT_OF(storages)];
    if (choose_feature(generator, FEATURE_POINTER_INITIALIZER, 35) &&
        allows(generator, FEATURE_POINTER_IN_MEMORY) &&
        chain->cargo.at.storage != SpvStorageClassFunction &&
        storage_weights(generator, weights) > 0)
        reach_through_initializer(chain);
}

bool can_be_assembled(const struct chain *chain)
{
    return !type_is_composite(cargo_type(chain)) || allows(chain->generator, FEATURE_CONSTRUCT) ||
           has_all_features(chain->generator->features, NEEDS(INSERT) | NEEDS(UNDEF));
}

void come_assembled(struct chain *chain)
{
    chain->cargo.value = assemble_value(chain->generator, cargo_type(chain));
}
