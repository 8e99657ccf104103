// An array whose length is a specialization constant or an OpSpecConstantOp, alone or between two
// members of a struct. Constant indices stay below the least length and the others are computed
// from the length, so the check is defined whether or not anything is set.
#include "generators/specialization/spec_operands.h"

enum { BEFORE, ARRAY, AFTER, MEMBER_COUNT };

struct shape {
    uint32_t length; // as a 32-bit integer
    const struct type *array;
    const struct type *whole; // the array, or the struct around it
};

struct object {
    uint32_t pointer;
    SpvStorageClass storage;
};

// A member, or an element of the array.
struct spot {
    uint32_t member;
    uint32_t index; // an id, or 0 for the member itself
};

// case/array_lengths.c follows scalar integers and bools.
static uint32_t random_length(struct generator *generator, const struct type *type,
                              struct domain range)
{
    const feature_set features = generator->features;
    generator->features &= ~(NEEDS(VECTOR) | NEEDS(SPEC_EXTRACT) | NEEDS(SPEC_BITCAST));
    uint32_t length = 0;
    if (choose_feature(generator, FEATURE_SPEC_OP, 60))
        length = random_spec_operation(
            generator, (struct request){type, range, choose(generator->choices, 3)});
    generator->features = features;
    length = length ? length : spec_scalar(generator, type, range);
    // Even a condition can change it, and a type has one length in all the builds of a case.
    for (size_t i = 0; i < generator->spec_ids.count; i++)
        generator->spec_ids.items[i].takes_any_value = false;
    return length;
}

static struct shape random_shape(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const struct type *length_type = random_scalar_of_kind(generator, TYPE_INT, 0);
    const uint32_t least = choose_between(generator->choices, 1, 3);
    // The longer ones set the top bit of an 8-bit length.
    const uint32_t most = choose_feature(generator, FEATURE_LONG_ARRAY, 10)
                              ? UINT8_MAX
                              : least + choose_between(generator->choices, 1, 20);
    struct shape shape = {.length =
                              random_length(generator, length_type, integer_range(least, most))};
    shape.array =
        builder_spec_array(builder, random_scalar_or_vector(generator, 16), shape.length, least);
    if (length_type->bits != 32)
        shape.length =
            builder_value(builder, SpvOpUConvert, int32_type(generator), OPERANDS(shape.length));
    shape.whole = shape.array;
    if (choose_percent(generator->choices, 65)) {
        const struct type *members[MEMBER_COUNT] = {[ARRAY] = shape.array};
        members[BEFORE] = random_scalar_or_vector(generator, 16);
        members[AFTER] = random_scalar_or_vector(generator, 16);
        const bool packed = choose_feature(generator, FEATURE_PACKED, 25) &&
                            allows(generator, FEATURE_UNALIGNED_ACCESS);
        shape.whole = builder_struct(builder, members, MEMBER_COUNT, packed);
    }
    return shape;
}

static const struct type *spot_type(const struct shape *shape, struct spot spot)
{
    return spot.index ? shape->array->element : shape->whole->members[spot.member];
}

// Stores `value`, or loads if that is 0.
static uint32_t access_spot(struct generator *generator, const struct shape *shape,
                            struct object object, struct spot spot, uint32_t value)
{
    struct builder *builder = generator->builder;
    uint32_t path[3] = {object.pointer};
    size_t count = 1;
    if (shape->whole != shape->array)
        path[count++] = builder_constant(builder, int32_type(generator), spot.member);
    if (spot.index)
        path[count++] = spot.index;
    const struct type *type = spot_type(shape, spot);
    const uint32_t pointer = builder_value(builder, SpvOpInBoundsAccessChain,
                                           builder_pointer(builder, object.storage, type),
                                           (struct operands){path, count});
    const uint32_t alignment = shape->whole->packed ? 1 : (uint32_t)type->alignment;
    if (!value)
        return builder_value(builder, SpvOpLoad, type,
                             OPERANDS(pointer, SpvMemoryAccessAlignedMask, alignment));
    builder_statement(builder, SpvOpStore,
                      OPERANDS(pointer, value, SpvMemoryAccessAlignedMask, alignment));
    return 0;
}

enum { MOST_SPOTS = 6 };

// The neighbours come first, so that an element in the wrong place overwrites one.
static size_t choose_spots(struct generator *generator, const struct shape *shape,
                           struct spot spots[MOST_SPOTS])
{
    struct builder *builder = generator->builder;
    const struct type *int32 = int32_type(generator);
    size_t count = 0;
    if (shape->whole != shape->array) {
        spots[count++] = (struct spot){.member = BEFORE};
        spots[count++] = (struct spot){.member = AFTER};
    }
    spots[count++] = (struct spot){ARRAY, builder_constant(builder, int32, 0)};
    if (!allows(generator, FEATURE_DYNAMIC_INDEX))
        return count;
    // An index that is not known until the kernel runs keeps the array in memory.
    if (choose_percent(generator->choices, 50) && parameter_room(generator) >= 2 * int32->size) {
        const uint32_t input = add_input(generator, int32, int32);
        spots[count++] = (struct spot){
            ARRAY, builder_value(builder, SpvOpUMod, int32, OPERANDS(input, shape->length))};
    }
    for (size_t back = MIN(shape->array->count, 2); back > 0; back--) {
        const uint32_t distance = builder_constant(builder, int32, back);
        spots[count++] = (struct spot){
            ARRAY, builder_value(builder, SpvOpISub, int32, OPERANDS(shape->length, distance))};
    }
    return count;
}

// The second element of an output buffer, where the host sees the stride and every offset.
static struct object in_buffer(struct generator *generator, const struct type *type)
{
    const bool is_allowed = type->kind == TYPE_ARRAY || allows(generator, FEATURE_NATURAL_LAYOUT);
    struct sink *sink = is_allowed ? find_sink(generator, type) : NULL;
    if (!sink)
        return (struct object){0};
    sink->used = 2;
    const uint32_t one = builder_constant(generator->builder, int32_type(generator), 1);
    return (struct object){builder_value(generator->builder, SpvOpInBoundsPtrAccessChain,
                                         sink->pointer, OPERANDS(sink->id, one)),
                           SpvStorageClassCrossWorkgroup};
}

static struct object in_variable(struct generator *generator, const struct type *type)
{
    const bool is_zeroed =
        choose_feature(generator, FEATURE_INITIALIZER, 20) && allows(generator, FEATURE_NULL);
    const uint32_t initializer =
        is_zeroed ? builder_global(generator->builder, SpvOpConstantNull, type, NO_OPERANDS) : 0;
    return (struct object){builder_variable(generator->builder, type, initializer),
                           SpvStorageClassFunction};
}

// A copy of the wrong size loses the last element, or the member after it.
static struct object copy_whole(struct generator *generator, const struct type *type,
                                struct object from)
{
    const bool is_one_step = choose_feature(generator, FEATURE_COPY_MEMORY, 50);
    if (!is_one_step && !allows(generator, FEATURE_AGGREGATE_ACCESS))
        return from;
    struct builder *builder = generator->builder;
    const struct object to = in_variable(generator, type);
    const uint32_t source = is_one_step
                                ? from.pointer
                                : builder_value(builder, SpvOpLoad, type, OPERANDS(from.pointer));
    builder_statement(builder, is_one_step ? SpvOpCopyMemory : SpvOpStore,
                      OPERANDS(to.pointer, source));
    return to;
}

void add_spec_length_check(struct generator *generator)
{
    generator->checks++;
    const struct shape shape = random_shape(generator);
    struct spot spots[MOST_SPOTS];
    const size_t count = choose_spots(generator, &shape, spots);
    struct object object = {0};
    if (choose_percent(generator->choices, 35) && !generator->kernel.item)
        object = in_buffer(generator, shape.whole);
    if (!object.pointer)
        object = in_variable(generator, shape.whole);
    for (size_t i = 0; i < count; i++)
        access_spot(generator, &shape, object, spots[i],
                    plain_constant(generator, spot_type(&shape, spots[i]),
                                   (struct domain){.kind = ANY_VALUE}));
    if (object.storage != SpvStorageClassFunction)
        return;
    if (choose_percent(generator->choices, 30))
        object = copy_whole(generator, shape.whole, object);
    for (size_t i = 0; i < count; i++)
        observe_value(generator, access_spot(generator, &shape, object, spots[i], 0),
                      spot_type(&shape, spots[i]));
}
