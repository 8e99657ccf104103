// Takes a value apart and stores its pieces to output buffers. SPIR-V has many ways to reach a
// member: in one instruction or in steps, through values or through pointers. A walk down the type
// keeps a path of indices, and decides at each level whether to follow it yet.
#include "generators/locations.h"

enum { MOST_LEAVES = 40, MOST_LEAVES_OF_MANY_ITEMS = 6 };

// What `path` leads to from a value, or else from a location.
struct place {
    uint32_t value;
    struct location at;
    struct path path;
};

struct walk {
    struct generator *generator;
    uint32_t step_percent; // how often a path is followed before its end
    uint32_t whole_percent;
    uint32_t leaf_percent; // large values are sampled
    bool states_alignment;
    bool indexes_lanes; // at run time
    struct chain_style chain;
};

// Work-items interleave their values.
static void store(struct walk *walk, struct sink *sink, uint32_t value)
{
    struct generator *generator = walk->generator;
    struct builder *builder = generator->builder;
    const uint32_t item = generator->kernel.item;
    const size_t first = sink->used++ * kernel_items(&generator->kernel);
    const struct type *type =
        item || walk->chain.index->bits < 32 ? int32_type(generator) : walk->chain.index;
    uint32_t index = first ? builder_constant(builder, type, first) : item;
    if (first && item)
        index = builder_value(builder, SpvOpIAdd, type, OPERANDS(item, index));
    struct location slot = {
        .pointer = sink->id, .type = sink->pointer->element, .storage = sink->pointer->storage};
    if (index)
        slot = location_after(generator, slot, index);
    store_whole(generator, slot, value, walk->states_alignment);
}

static void store_scalar(struct walk *walk, uint32_t value, const struct type *type)
{
    struct generator *generator = walk->generator;
    struct builder *builder = generator->builder;
    if (type->kind == TYPE_BOOL) {
        type = int32_type(generator);
        const uint32_t one = builder_constant(builder, type, 1);
        const uint32_t zero = builder_constant(builder, type, 0);
        value = builder_value(builder, SpvOpSelect, type, OPERANDS(value, one, zero));
    }
    const enum feature same_size_int = type->bits == 16 ? FEATURE_INT16 : FEATURE_INT64;
    const bool has_int = type->bits == 32 || allows(generator, same_size_int);
    if (type->kind == TYPE_FLOAT && generator->kernel.widens && has_int) {
        type = builder_scalar(builder, TYPE_INT, type->bits);
        value = builder_value(builder, SpvOpBitcast, type, OPERANDS(value));
    }
    const uint32_t wide_bits = allows(generator, FEATURE_INT64) ? 64 : 32;
    if (type->kind == TYPE_INT && generator->kernel.widens && type->bits < wide_bits) {
        type = builder_scalar(builder, TYPE_INT, wide_bits);
        const SpvOp op = choose_percent(generator->choices, 25) ? SpvOpSConvert : SpvOpUConvert;
        value = builder_value(builder, op, type, OPERANDS(value));
    }
    struct sink *sink = find_sink(generator, type);
    if (sink)
        store(walk, sink, value);
}

static void follow_path(struct walk *walk, struct place *place)
{
    const struct path path = place->path;
    if (place->value && path.depth > 0)
        place->value = extract_part(walk->generator, place->value, path);
    else if (!place->value)
        place->at = location_at(walk->generator, place->at, path, walk->chain);
    place->path = (struct path){.type = path.type};
}

static void make_value(struct walk *walk, struct place *place)
{
    follow_path(walk, place);
    if (!place->value)
        place->value = load_whole(walk->generator, place->at, walk->states_alignment);
}

static void observe_lanes_by_index(struct walk *walk, struct place vector)
{
    const struct type *type = vector.path.type;
    make_value(walk, &vector);
    for (uint32_t i = 0; i < type->count; i++) {
        const uint32_t index = run_time_integer(walk->generator, walk->chain.index, i);
        store_scalar(walk,
                     builder_value(walk->generator->builder, SpvOpVectorExtractDynamic,
                                   type->element, OPERANDS(vector.value, index)),
                     type->element);
    }
}

static void observe_place(struct walk *walk, struct place place)
{
    struct generator *generator = walk->generator;
    const struct type *type = place.path.type;
    // Nobody knows an address in advance.
    if (type->kind == TYPE_POINTER)
        return;
    if (!type_is_composite(type)) {
        if (choose_percent(generator->choices, 100 - walk->leaf_percent))
            return;
        make_value(walk, &place);
        store_scalar(walk, place.value, type);
        return;
    }

    const bool is_vector = type->kind == TYPE_VECTOR;
    const bool can_access = is_vector || allows(generator, FEATURE_AGGREGATE_ACCESS);
    const bool can_store = can_access && host_can_share(generator, type) &&
                           !type_holds(type, TYPE_BOOL) && !type_holds(type, TYPE_POINTER);
    struct sink *sink = choose_percent(generator->choices, walk->whole_percent) && can_store
                            ? find_sink(generator, type)
                            : NULL;
    if (sink) {
        make_value(walk, &place);
        store(walk, sink, place.value);
        return;
    }
    if (is_vector && walk->indexes_lanes) {
        observe_lanes_by_index(walk, place);
        return;
    }
    if (!place.value && choose_percent(generator->choices, is_vector ? 60 : 15) && can_access)
        make_value(walk, &place);
    if (choose_percent(generator->choices, walk->step_percent) || place.path.depth == MOST_PATH ||
        (place.value && !allows(generator, FEATURE_DEEP_EXTRACT)))
        follow_path(walk, &place);

    for (uint32_t i = 0; i < type->count; i++) {
        struct place child = place;
        child.path = path_down(place.path, i);
        observe_place(walk, child);
    }
}

static void observe(struct generator *generator, struct place place)
{
    struct choices *choices = generator->choices;
    const size_t most_leaves =
        kernel_items(&generator->kernel) > MANY_ITEMS ? MOST_LEAVES_OF_MANY_ITEMS : MOST_LEAVES;
    struct walk walk = {.generator = generator,
                        .leaf_percent =
                            (uint32_t)MIN(100, 1 + 100 * most_leaves / place.path.type->leaves)};
    walk.step_percent = 50 * choose(choices, 3);
    walk.whole_percent = choose_percent(choices, 30) ? 50 : 0;
    walk.states_alignment = choose_percent(choices, 50);
    walk.indexes_lanes = choose_feature(generator, FEATURE_DYNAMIC_LANE, 12);
    walk.chain = random_chain_style(generator);
    observe_place(&walk, place);
}

void observe_whole(struct generator *generator, uint32_t value, const struct type *type)
{
    struct walk walk = {.generator = generator, .chain.index = int32_type(generator)};
    struct sink *sink = find_sink(generator, type);
    if (sink)
        store(&walk, sink, value);
}

void observe_location(struct generator *generator, struct location location)
{
    observe(generator, (struct place){.at = location, .path.type = location.type});
}

void observe_value(struct generator *generator, uint32_t value, const struct type *type)
{
    if (type->kind == TYPE_STRUCT && choose_feature(generator, FEATURE_VARIABLE, 25) &&
        allows(generator, FEATURE_AGGREGATE_ACCESS) && !type_holds(type, TYPE_BOOL) &&
        allows(generator, FEATURE_UNALIGNED_ACCESS)) {
        const struct location variable = private_variable(generator, type);
        store_whole(generator, variable, value, false);
        observe_location(generator, variable);
    } else {
        observe(generator, (struct place){.value = value, .path.type = type});
    }
}
