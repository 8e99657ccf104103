// An array as long as its storage class allows, alone or between two numbers, and perhaps copied to
// another storage class. Only a few elements are written and observed.
#include "generators/locations.h"

enum {
    ELEMENT_PROBES = 6,
    MOST_PRIVATE_BYTES = 8 << 10, // no query tells
    MOST_BUFFER_BYTES = 160 << 10,
    MOST_INITIALISED = 2000,
    MOST_SPLIT_COPY = 400, // elements; a compiler that knows the size may make a store of each
    PATTERN_PERIOD = 37,   // elements; a prime, so that no offset error of a power of two hides
};

// The last is only read.
static const SpvStorageClass storages[] = {SpvStorageClassCrossWorkgroup, SpvStorageClassFunction,
                                           SpvStorageClassWorkgroup,
                                           SpvStorageClassUniformConstant};

// In elements.
static size_t room_in(const struct generator *generator, SpvStorageClass storage,
                      const struct type *element)
{
    const feature_set constant =
        NEEDS(CONSTANT_MEMORY) | NEEDS(INITIALIZER) | NEEDS(CONSTANT_AGGREGATE);
    const feature_set local = NEEDS(LOCAL_MEMORY) | NEEDS(WORKGROUP_VARIABLE);
    size_t bytes = 0;
    if (storage == SpvStorageClassCrossWorkgroup && has_room_for_buffer(generator))
        bytes = MOST_BUFFER_BYTES;
    if (storage == SpvStorageClassFunction && allows(generator, FEATURE_VARIABLE))
        bytes = MOST_PRIVATE_BYTES;
    if (storage == SpvStorageClassWorkgroup && has_all_features(generator->features, local))
        bytes = local_room(generator);
    if (storage == SpvStorageClassUniformConstant &&
        has_all_features(generator->features, constant) && has_room_for_constant(generator))
        bytes = MIN(generator->mask->constant_bytes / 4, MOST_INITIALISED * element->size);
    return bytes / element->size;
}

static uint32_t long_constant(struct generator *generator, const struct type *type)
{
    struct builder *builder = generator->builder;
    const struct type *array = type->kind == TYPE_ARRAY ? type : type->members[1];
    uint32_t *ids = NEW(generator->arena, uint32_t, array->count);
    for (size_t i = 0; i < array->count; i++)
        ids[i] = i < PATTERN_PERIOD
                     ? builder_constant(builder, array->element,
                                        random_constant_bits(generator, array->element))
                     : ids[i - PATTERN_PERIOD];
    const uint32_t elements = builder_global(builder, SpvOpConstantComposite, array,
                                             (struct operands){ids, array->count});
    return type == array ? elements
                         : builder_global(builder, SpvOpConstantComposite, type,
                                          OPERANDS(ids[1], elements, ids[2]));
}

static struct location new_object(struct generator *generator, const struct type *type,
                                  SpvStorageClass storage)
{
    struct location whole = {.type = type,
                             .storage = storage,
                             .is_read_only = storage == SpvStorageClassUniformConstant};
    if (storage == SpvStorageClassWorkgroup)
        take_local_bytes(generator, type->size);
    generator->constants += whole.is_read_only;
    if (storage == SpvStorageClassCrossWorkgroup)
        whole.pointer = add_argument(generator, pointer_type(generator, whole),
                                     (struct argument){.kind = ARGUMENT_BUFFER, .count = 1});
    else if (storage == SpvStorageClassFunction)
        whole.pointer = builder_variable(generator->builder, type, 0);
    else
        whole.pointer =
            builder_global_variable(generator->builder, storage, type,
                                    whole.is_read_only ? long_constant(generator, type) : 0);
    return whole;
}

struct probes {
    struct path paths[ELEMENT_PROBES + 2];
    size_t count;
};

// The first element, a few others, and the array's neighbours.
static struct probes choose_probes(struct generator *generator, const struct type *type)
{
    const struct path whole = {.type = type};
    const struct path array = type->kind == TYPE_ARRAY ? whole : path_down(whole, 1);
    struct probes probes = {{path_down(array, 0)}, 1};
    while (probes.count < ELEMENT_PROBES)
        probes.paths[probes.count++] =
            path_down(array, choose_count(generator, 1, array.type->count - 1));
    for (size_t member = 0; type->kind == TYPE_STRUCT && member < type->count; member += 2)
        probes.paths[probes.count++] = path_down(whole, member);
    return probes;
}

// Distinct values, which a compiler cannot fold.
static void write_probes(struct generator *generator, struct location whole,
                         const struct probes *probes)
{
    for (size_t p = 0; p < probes->count; p++) {
        const struct location probe =
            location_at(generator, whole, probes->paths[p], random_chain_style(generator));
        const uint32_t value =
            run_time_integer(generator, probe.type, random_constant_bits(generator, probe.type));
        store_whole(generator, probe, value, true);
    }
}

enum copy_style { COPY_TYPED, COPY_CONSTANT_SIZE, COPY_RUN_TIME_SIZE };

static enum copy_style choose_copy_style(struct generator *generator)
{
    if (allows(generator, FEATURE_COPY_MEMORY) &&
        !choose_feature(generator, FEATURE_COPY_SIZED, 50))
        return COPY_TYPED;
    return choose_percent(generator->choices, 50) ? COPY_RUN_TIME_SIZE : COPY_CONSTANT_SIZE;
}

static void copy_whole(struct generator *generator, struct location to, struct location from,
                       enum copy_style style)
{
    struct builder *builder = generator->builder;
    if (style == COPY_TYPED) {
        builder_statement(builder, SpvOpCopyMemory, OPERANDS(to.pointer, from.pointer));
        return;
    }
    const uint32_t size = style == COPY_RUN_TIME_SIZE
                              ? run_time_integer(generator, int32_type(generator), to.type->size)
                              : builder_constant(builder, int32_type(generator), to.type->size);
    builder_statement(builder, SpvOpCopyMemorySized, OPERANDS(to.pointer, from.pointer, size));
}

void add_long_array_check(struct generator *generator)
{
    const struct type *element = random_integer(generator);
    const SpvStorageClass first = storages[choose(generator->choices, COUNT_OF(storages))];
    SpvStorageClass last = storages[choose(generator->choices, COUNT_OF(storages) - 1)];
    const size_t least = SHORT_ARRAY_ELEMENTS + 3;
    if (choose_percent(generator->choices, 40) || room_in(generator, last, element) < least ||
        !(generator->features & (NEEDS(COPY_MEMORY) | NEEDS(COPY_SIZED))))
        last = first;
    size_t most = MIN(room_in(generator, first, element), room_in(generator, last, element));
    const enum copy_style style = last == first ? COPY_TYPED : choose_copy_style(generator);
    if (last != first && style != COPY_RUN_TIME_SIZE)
        most = MIN(most, MOST_SPLIT_COPY);
    if (generator->kernel.item || generator->has_long_array || most < least) {
        add_chain_check(generator);
        return;
    }
    generator->checks++;
    generator->has_long_array = true;
    const size_t count = choose_count(generator, SHORT_ARRAY_ELEMENTS + 1, most - 2);
    const struct type *type = builder_array(generator->builder, element, count);
    const struct type *members[] = {element, type, element};
    if (choose_percent(generator->choices, 60))
        type = builder_struct(generator->builder, members, COUNT_OF(members), false);

    const struct probes probes = choose_probes(generator, type);
    struct location whole = new_object(generator, type, first);
    if (!whole.is_read_only)
        write_probes(generator, whole, &probes);
    if (last != first) {
        const struct location copy = new_object(generator, type, last);
        copy_whole(generator, copy, whole, style);
        whole = copy;
    }
    for (size_t p = 0; p < probes.count; p++)
        observe_location(generator, location_at(generator, whole, probes.paths[p],
                                                random_chain_style(generator)));
}
