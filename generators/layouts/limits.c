// Sizes and counts up to what the device takes, where an offset or an index outgrows a narrow
// field.
#include "generators/generator.h"

uint32_t choose_count(struct generator *generator, size_t least, size_t most)
{
    const uint32_t any = choose_between(generator->choices, (uint32_t)least, (uint32_t)most);
    const uint32_t power = 1U << (31 - __builtin_clz(any));
    const uint32_t counts[] = {any, MAX((uint32_t)least, MIN(power + 1, any)), (uint32_t)most};
    return counts[choose(generator->choices, COUNT_OF(counts))];
}

void add_many_arguments_check(struct generator *generator)
{
    if (kernel_items(&generator->kernel) > MANY_ITEMS) {
        add_chain_check(generator);
        return;
    }
    generator->checks++;
    const size_t count = choose_count(generator, FEW_ARGUMENTS + 1, most_parameters(generator));
    const size_t size = MAX(parameter_room(generator) / count, 4);
    while (generator->kernel.parameters.count < count && parameter_room(generator) >= 2 * size) {
        const struct type *type = random_scalar_or_vector(generator, size);
        observe_value(generator, add_input(generator, type, type), type);
    }
}

// Of many members, or nested many levels deep, with a member before and after each level.
void add_sprawling_type_check(struct generator *generator)
{
    enum { MOST_MEMBERS = 300, MOST_LEVELS = 24 };
    generator->checks++;
    const bool is_deep = choose_feature(generator, FEATURE_NESTED_STRUCT, 50);
    const uint32_t levels = is_deep ? choose_count(generator, 5, MOST_LEVELS) : 1;
    const uint32_t count = is_deep ? 3 : choose_count(generator, 13, MOST_MEMBERS);
    const struct type **members = NEW(generator->arena, const struct type *, count);
    uint32_t *ids = NEW(generator->arena, uint32_t, count);
    const struct type *type = NULL;
    uint32_t value = 0;
    for (uint32_t level = 0; level < levels; level++) {
        for (uint32_t i = 0; i < count; i++) {
            const bool is_inner = type && i == 1;
            members[i] = is_inner ? type : random_scalar(generator, 8);
            ids[i] = is_inner ? value
                              : builder_constant(generator->builder, members[i],
                                                 random_constant_bits(generator, members[i]));
        }
        type = builder_struct(generator->builder, members, count, false);
        value = builder_global(generator->builder, SpvOpConstantComposite, type,
                               (struct operands){ids, count});
    }
    observe_value(generator, value, type);
}

void add_many_spec_ids_check(struct generator *generator)
{
    enum { LEAST_IDS = 17, MOST_IDS = 300 };
    generator->checks++;
    const struct type *type = random_scalar(generator, 8);
    const uint32_t count =
        choose_count(generator, LEAST_IDS, generator->kernel.item ? LEAST_IDS : MOST_IDS);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t bits = random_constant_bits(generator, type);
        const uint32_t id =
            new_spec_id(generator, type->size, choose_percent(generator->choices, 80));
        observe_value(generator, builder_spec_constant(generator->builder, type, bits, id), type);
    }
}
