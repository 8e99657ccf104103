// Takes a value apart and stores its pieces to output buffers. SPIR-V has many ways to reach a
// member: in one instruction or in steps, through values or through pointers. A walk down the type
// keeps a path of indices, and decides at each level whether to follow it yet.
#include "generators/generator.h"

enum { MOST_PATH = 16, MOST_LEAVES = 40 };

// What `path` leads to from `base`, which is a value or a pointer.
struct place {
    uint32_t base;
    bool is_pointer;
    bool is_unaligned; // inside a CPacked struct
    uint32_t path[MOST_PATH];
    size_t depth;
    const struct type *type;
};

struct walk {
    struct generator *generator;
    uint32_t step_percent; // how often a path is followed before its end
    uint32_t whole_percent;
    uint32_t leaf_percent; // large values are sampled
    bool states_alignment;
    SpvOp chain;
    const struct type *index;
};

static void store(struct walk *walk, struct sink *sink, uint32_t value)
{
    struct builder *builder = walk->generator->builder;
    uint32_t slot = sink->id;
    if (sink->used > 0)
        slot =
            builder_value(builder, SpvOpInBoundsPtrAccessChain, sink->pointer,
                          OPERANDS(sink->id, builder_constant(builder, walk->index, sink->used)));
    sink->used++;
    const uint32_t alignment = (uint32_t)sink->pointer->element->alignment;
    builder_statement(builder, SpvOpStore,
                      walk->states_alignment
                          ? OPERANDS(slot, value, SpvMemoryAccessAlignedMask, alignment)
                          : OPERANDS(slot, value));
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
    if (place->depth == 0)
        return;
    struct builder *builder = walk->generator->builder;
    uint32_t operands[MOST_PATH + 2] = {place->base};
    size_t count = 1;
    if (place->is_pointer &&
        (walk->chain == SpvOpPtrAccessChain || walk->chain == SpvOpInBoundsPtrAccessChain))
        operands[count++] = builder_constant(builder, walk->index, 0);
    for (size_t i = 0; i < place->depth; i++)
        operands[count++] =
            place->is_pointer
                ? builder_constant(builder, int32_type(walk->generator), place->path[i])
                : place->path[i];
    const struct type *type = place->is_pointer
                                  ? builder_pointer(builder, SpvStorageClassFunction, place->type)
                                  : place->type;
    place->base = builder_value(builder, place->is_pointer ? walk->chain : SpvOpCompositeExtract,
                                type, (struct operands){operands, count});
    place->depth = 0;
}

static void make_value(struct walk *walk, struct place *place)
{
    follow_path(walk, place);
    if (!place->is_pointer)
        return;
    const uint32_t alignment = place->is_unaligned ? 1 : (uint32_t)place->type->alignment;
    place->base = builder_value(walk->generator->builder, SpvOpLoad, place->type,
                                place->is_unaligned || walk->states_alignment
                                    ? OPERANDS(place->base, SpvMemoryAccessAlignedMask, alignment)
                                    : OPERANDS(place->base));
    place->is_pointer = false;
}

static void observe_place(struct walk *walk, struct place place)
{
    struct generator *generator = walk->generator;
    const struct type *type = place.type;
    if (!type_is_composite(type)) {
        if (choose_percent(generator->choices, 100 - walk->leaf_percent))
            return;
        make_value(walk, &place);
        store_scalar(walk, place.base, type);
        return;
    }

    const bool can_access =
        type->kind == TYPE_VECTOR || allows(generator, FEATURE_AGGREGATE_ACCESS);
    const bool can_store =
        can_access && (!type_holds(type, TYPE_STRUCT) || allows(generator, FEATURE_NATURAL_LAYOUT));
    struct sink *sink = choose_percent(generator->choices, walk->whole_percent) && can_store
                            ? find_sink(generator, type)
                            : NULL;
    if (sink) {
        make_value(walk, &place);
        store(walk, sink, place.base);
        return;
    }
    const uint32_t load_percent = type->kind == TYPE_VECTOR ? 60 : 15;
    if (place.is_pointer && choose_percent(generator->choices, load_percent) && can_access)
        make_value(walk, &place);
    if (choose_percent(generator->choices, walk->step_percent) || place.depth == MOST_PATH ||
        (!place.is_pointer && !allows(generator, FEATURE_DEEP_EXTRACT)))
        follow_path(walk, &place);

    for (uint32_t i = 0; i < type->count; i++) {
        struct place child = place;
        child.path[child.depth++] = i;
        child.type = type_child(type, i);
        child.is_unaligned |= type->packed;
        observe_place(walk, child);
    }
}

static void observe(struct generator *generator, uint32_t base, bool is_pointer,
                    const struct type *type)
{
    static const SpvOp chains[] = {SpvOpInBoundsPtrAccessChain, SpvOpInBoundsAccessChain,
                                   SpvOpPtrAccessChain, SpvOpAccessChain};
    struct choices *choices = generator->choices;
    struct walk walk = {.generator = generator,
                        .leaf_percent =
                            (uint32_t)MIN(100, 1 + 100 * (size_t)MOST_LEAVES / type->leaves)};
    walk.step_percent = 50 * choose(choices, 3);
    walk.whole_percent = choose_percent(choices, 30) ? 50 : 0;
    walk.states_alignment = choose_percent(choices, 50);
    walk.chain = chains[choose(choices, COUNT_OF(chains))];
    const bool is_wide = choose_feature(generator, FEATURE_INT64, 50);
    walk.index = builder_scalar(generator->builder, TYPE_INT,
                                is_wide ? generator->builder->address_bits : 32);
    observe_place(&walk, (struct place){.base = base, .is_pointer = is_pointer, .type = type});
}

void observe_whole(struct generator *generator, uint32_t value, const struct type *type)
{
    struct walk walk = {.generator = generator, .index = int32_type(generator)};
    struct sink *sink = find_sink(generator, type);
    if (sink)
        store(&walk, sink, value);
}

void observe_pointee(struct generator *generator, uint32_t pointer, const struct type *type)
{
    observe(generator, pointer, true, type);
}

void observe_value(struct generator *generator, uint32_t value, const struct type *type)
{
    if (type->kind == TYPE_STRUCT && choose_feature(generator, FEATURE_VARIABLE, 25) &&
        allows(generator, FEATURE_AGGREGATE_ACCESS) &&
        allows(generator, FEATURE_UNALIGNED_ACCESS)) {
        const uint32_t variable = builder_variable(generator->builder, type, 0);
        builder_statement(generator->builder, SpvOpStore, OPERANDS(variable, value));
        observe_pointee(generator, variable, type);
    } else {
        observe(generator, value, false, type);
    }
}
