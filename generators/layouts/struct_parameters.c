// A struct passed by value, directly or behind a ByVal pointer, among other arguments.
#include "generators/locations.h"

static void add_neighbours(struct generator *generator)
{
    const uint32_t count = choose_weighted(generator->choices, (const uint32_t[]){5, 2, 1, 1}, 4);
    for (uint32_t i = 0; i < count && parameter_room(generator) >= 4; i++) {
        const struct type *type = random_scalar_or_vector(generator, parameter_room(generator));
        observe_value(generator, add_input(generator, type, type), type);
    }
}

uint32_t add_by_value_input(struct generator *generator, const struct type *type)
{
    struct builder *builder = generator->builder;
    const uint32_t pointer =
        add_input(generator, builder_pointer(builder, SpvStorageClassFunction, type), type);
    builder_decorate(
        builder, OPERANDS(pointer, SpvDecorationFuncParamAttr, SpvFunctionParameterAttributeByVal));
    if (choose_percent(generator->choices, 50))
        builder_decorate(builder,
                         OPERANDS(pointer, SpvDecorationAlignment, (uint32_t)type->alignment));
    return pointer;
}

void add_by_value_check(struct generator *generator, const struct type *type)
{
    observe_location(generator, (struct location){.pointer = add_by_value_input(generator, type),
                                                  .type = type,
                                                  .storage = SpvStorageClassFunction});
}

static void add_by_value_struct(struct generator *generator, struct type_rules rules)
{
    // A packed member that is reached through a pointer needs an unaligned load.
    const feature_set features = generator->features;
    if (!allows(generator, FEATURE_UNALIGNED_ACCESS))
        generator->features &= ~FEATURE_BIT(FEATURE_PACKED);
    const struct type *type = random_struct(generator, rules);
    generator->features = features;
    add_by_value_check(generator, type);
}

void add_struct_parameter_check(struct generator *generator)
{
    const size_t room = parameter_room(generator);
    if (room < 4)
        return;
    generator->checks++;
    const bool is_large = choose_percent(
        generator->choices, HAS_FEATURE(generator->wanted, FEATURE_LARGE_STRUCT) ? 100 : 25);
    const struct type_rules rules = {.most_bytes = is_large ? room : MIN(room, 128),
                                     .most_depth = 3,
                                     .has_arrays = allows(generator, FEATURE_ARRAY_IN_PARAMETER),
                                     .has_layout_choice =
                                         allows(generator, FEATURE_NATURAL_LAYOUT)};
    const uint32_t weights[] = {weight_if(generator, FEATURE_DIRECT_STRUCT, 1),
                                weight_if(generator, FEATURE_BYVAL_STRUCT, 1)};
    if (choose_weighted(generator->choices, weights, COUNT_OF(weights)) == 0) {
        const struct type *type = random_struct(generator, rules);
        observe_value(generator, add_input(generator, type, type), type);
    } else {
        add_by_value_struct(generator, rules);
    }
    add_neighbours(generator);
}
