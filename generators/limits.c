// Sizes and counts up to what the device takes, where an offset or an index outgrows a narrow
// field.
#include "generators/locations.h"

enum {
    PROBES = 6,
    MOST_PRIVATE_BYTES = 8 << 10, // no query tells
    MOST_BUFFER_BYTES = 160 << 10,
    MOST_INITIALISED = 2000,
    PATTERN_PERIOD = 37, // elements; a prime, so that no offset error of a power of two hides
};

// The limit itself, or just past a power of two, or anything.
static uint32_t choose_count(struct generator *generator, size_t least, size_t most)
{
    const uint32_t any = choose_between(generator->choices, (uint32_t)least, (uint32_t)most);
    const uint32_t power = 1U << (31 - __builtin_clz(any));
    const uint32_t counts[] = {any, MAX((uint32_t)least, MIN(power + 1, any)), (uint32_t)most};
    return counts[choose(generator->choices, COUNT_OF(counts))];
}

static struct location element_at(struct generator *generator, struct location whole,
                                  uint32_t index)
{
    const struct path array = path_down((struct path){.type = whole.type}, 1);
    return location_at(generator, whole, path_down(array, index), random_chain_style(generator));
}

// Distinct values, which a compiler cannot fold.
static void write_probe(struct generator *generator, struct location probe)
{
    const uint32_t value =
        run_time_integer(generator, probe.type, random_constant_bits(generator, probe.type));
    store_whole(generator, probe, value, true);
}

// {number, [count x number], number}: both ends, and a few elements between.
static void probe_object(struct generator *generator, struct location whole)
{
    const uint32_t count = (uint32_t)whole.type->members[1]->count;
    struct location probes[PROBES + 2];
    for (size_t p = 0; p < PROBES; p++)
        probes[p] =
            element_at(generator, whole, p == 0 ? 0 : choose_count(generator, 1, count - 1));
    for (size_t end = 0; end < 2; end++)
        probes[PROBES + end] =
            location_at(generator, whole, path_down((struct path){.type = whole.type}, 2 * end),
                        random_chain_style(generator));
    for (size_t p = 0; p < COUNT_OF(probes) && !whole.is_read_only; p++)
        write_probe(generator, probes[p]);
    for (size_t p = 0; p < COUNT_OF(probes); p++)
        observe_location(generator, probes[p]);
}

static uint32_t long_constant(struct generator *generator, const struct type *type)
{
    struct builder *builder = generator->builder;
    const struct type *array = type->members[1];
    uint32_t *ids = NEW(generator->arena, uint32_t, array->count);
    for (size_t i = 0; i < array->count; i++)
        ids[i] = i < PATTERN_PERIOD
                     ? builder_constant(builder, array->element,
                                        random_constant_bits(generator, array->element))
                     : ids[i - PATTERN_PERIOD];
    const uint32_t middle = builder_global(builder, SpvOpConstantComposite, array,
                                           (struct operands){ids, array->count});
    return builder_global(builder, SpvOpConstantComposite, type, OPERANDS(ids[1], middle, ids[2]));
}

void add_long_array_check(struct generator *generator)
{
    static const SpvStorageClass storages[] = {SpvStorageClassCrossWorkgroup,
                                               SpvStorageClassFunction, SpvStorageClassWorkgroup,
                                               SpvStorageClassUniformConstant};
    const feature_set constant =
        NEEDS(CONSTANT_MEMORY) | NEEDS(INITIALIZER) | NEEDS(CONSTANT_AGGREGATE);
    const feature_set local = NEEDS(LOCAL_MEMORY) | NEEDS(WORKGROUP_VARIABLE);
    const struct type *element = random_integer(generator);
    const size_t bytes[] = {
        has_room_for_buffer(generator) ? MOST_BUFFER_BYTES : 0,
        allows(generator, FEATURE_VARIABLE) ? MOST_PRIVATE_BYTES : 0,
        has_all_features(generator->features, local) ? local_room(generator) : 0,
        has_all_features(generator->features, constant) && has_room_for_constant(generator)
            ? MIN(generator->mask->constant_bytes / 4, MOST_INITIALISED * element->size)
            : 0};
    const uint32_t choice = choose(generator->choices, COUNT_OF(storages));
    const size_t most = bytes[choice] / element->size;
    if (generator->kernel.item || generator->has_long_array || most < SHORT_ARRAY_ELEMENTS + 3) {
        add_journey_check(generator);
        return;
    }
    generator->checks++;
    generator->has_long_array = true;
    const size_t count = choose_count(generator, SHORT_ARRAY_ELEMENTS + 1, most - 2);
    const struct type *members[] = {element, builder_array(generator->builder, element, count),
                                    element};
    struct location whole = {
        .type = builder_struct(generator->builder, members, COUNT_OF(members), false),
        .storage = storages[choice],
        .is_read_only = storages[choice] == SpvStorageClassUniformConstant};
    if (whole.storage == SpvStorageClassWorkgroup)
        take_local_bytes(generator, whole.type->size);
    generator->constants += whole.is_read_only;
    if (whole.storage == SpvStorageClassCrossWorkgroup)
        whole.pointer = add_argument(generator, pointer_type(generator, whole),
                                     (struct argument){.kind = ARGUMENT_BUFFER, .count = 1});
    else if (whole.storage == SpvStorageClassFunction)
        whole.pointer = builder_variable(generator->builder, whole.type, 0);
    else
        whole.pointer =
            builder_global_variable(generator->builder, whole.storage, whole.type,
                                    whole.is_read_only ? long_constant(generator, whole.type) : 0);
    probe_object(generator, whole);
}

void add_many_arguments_check(struct generator *generator)
{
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
