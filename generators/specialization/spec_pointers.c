// OpSpecConstantOp on pointers into a program-scope array. An address is never compared, so what
// is observed is the value that it leads to, or its distance from another.
#include "generators/specialization/spec_operands.h"

enum { MOST_INDICES = 6 };

struct pointer {
    uint32_t id;
    SpvStorageClass storage;
    const struct type *pointee;
};

static bool allows_constant_memory(const struct generator *generator)
{
    return allows(generator, FEATURE_CONSTANT_MEMORY) && has_room_for_constant(generator);
}

bool allows_spec_pointers(const struct generator *generator)
{
    return has_all_features(generator->features,
                            NEEDS(ARRAY) | NEEDS(INITIALIZER) | NEEDS(CONSTANT_AGGREGATE)) &&
           (allows_constant_memory(generator) || allows(generator, FEATURE_GLOBAL_VARIABLE));
}

static struct pointer apply(struct generator *generator, SpvOp op, SpvStorageClass storage,
                            const struct type *pointee, struct operands operands)
{
    const struct type *type = builder_pointer(generator->builder, storage, pointee);
    return (struct pointer){emit_spec_operation(generator, op, type, operands), storage, pointee};
}

static uint32_t index_between(struct generator *generator, wide_int least, wide_int most)
{
    const struct type *type = random_scalar_of_kind(generator, TYPE_INT, 0);
    const uint32_t depth = choose(generator->choices, 2);
    return spec_operand(generator, (struct request){type, integer_range(least, most), depth});
}

// `element` is the operand of a pointer chain, or 0 for another chain.
static struct pointer descend(struct generator *generator, struct pointer base, uint32_t element)
{
    uint32_t operands[2 + MOST_INDICES] = {base.id, element};
    size_t count = element ? 2 : 1;
    const struct type *type = base.pointee;
    while (type_is_composite(type) && count < COUNT_OF(operands)) {
        if (type->kind == TYPE_VECTOR && choose_percent(generator->choices, 70))
            break;
        const uint32_t member = choose(generator->choices, (uint32_t)type->count);
        operands[count++] =
            type->kind == TYPE_STRUCT
                ? builder_constant(generator->builder, int32_type(generator), member)
                : index_between(generator, 0, (wide_int)type->count - 1);
        type = type_child(type, member);
    }
    const bool is_in_bounds = choose_percent(generator->choices, 50);
    const SpvOp op = element ? (is_in_bounds ? SpvOpInBoundsPtrAccessChain : SpvOpPtrAccessChain)
                             : (is_in_bounds ? SpvOpInBoundsAccessChain : SpvOpAccessChain);
    return apply(generator, op, base.storage, type, (struct operands){operands, count});
}

// Only an access chain may take the variable itself, so every pointer starts with one.
static struct pointer into_array(struct generator *generator, struct pointer array)
{
    enum { AT_ONCE, AFTER_ELEMENT_ZERO, FROM_AN_ELEMENT };
    const uint32_t way = choose(generator->choices, 3);
    if (way != FROM_AN_ELEMENT)
        return descend(generator, array, way == AT_ONCE ? 0 : index_between(generator, 0, 0));
    const uint32_t count = (uint32_t)array.pointee->count;
    const uint32_t start = choose(generator->choices, count);
    const uint32_t index = builder_constant(generator->builder, int32_type(generator), start);
    const struct pointer element = apply(generator, SpvOpInBoundsAccessChain, array.storage,
                                         array.pointee->element, OPERANDS(array.id, index));
    return descend(generator, element,
                   index_between(generator, -(wide_int)start, count - 1 - start));
}

// NULL if the mask has no integer that holds an address.
static const struct type *address_type(struct generator *generator)
{
    const uint32_t bits = generator->builder->address_bits;
    return bits == 32 || allows(generator, FEATURE_INT64)
               ? builder_scalar(generator->builder, TYPE_INT, bits)
               : NULL;
}

static uint32_t address_of(struct generator *generator, struct pointer pointer)
{
    return emit_spec_operation(generator, SpvOpConvertPtrToU, address_type(generator),
                               OPERANDS(pointer.id));
}

static struct pointer cast(struct generator *generator, struct pointer pointer)
{
    const SpvStorageClass storage = pointer.storage;
    const struct type *type = pointer.pointee;
    if (choose_feature(generator, FEATURE_POINTER_CAST, 25) && address_type(generator))
        pointer = apply(generator, SpvOpConvertUToPtr, storage, type,
                        OPERANDS(address_of(generator, pointer)));
    if (choose_feature(generator, FEATURE_POINTER_CAST, 25) &&
        allows_operation(generator, SpvOpBitcast)) {
        // No larger than a lane, so it is aligned and covers no padding.
        const struct type *part = random_scalar_of_kind(generator, TYPE_INT, 0);
        if (part != type && part->size <= type_lane(type)->size)
            pointer = apply(generator, SpvOpBitcast, storage, part, OPERANDS(pointer.id));
    }
    if (storage != SpvStorageClassCrossWorkgroup ||
        !choose_feature(generator, FEATURE_GENERIC_POINTER, 60))
        return pointer;
    pointer = apply(generator, SpvOpPtrCastToGeneric, SpvStorageClassGeneric, pointer.pointee,
                    OPERANDS(pointer.id));
    if (choose_percent(generator->choices, 50))
        pointer =
            apply(generator, SpvOpGenericCastToPtr, storage, pointer.pointee, OPERANDS(pointer.id));
    return pointer;
}

// Without CPacked, so that every access is aligned.
static const struct type *random_element(struct generator *generator)
{
    if (!choose_percent(generator->choices, 40))
        return random_scalar_or_vector(generator, 32);
    const feature_set features = generator->features;
    generator->features &= ~NEEDS(PACKED);
    const struct type *type = random_struct(
        generator,
        (struct type_rules){
            .most_bytes = 32, .most_depth = 2, .has_arrays = true, .has_layout_choice = true});
    generator->features = features;
    return type;
}

void add_spec_pointer_check(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const struct type *element = random_element(generator);
    const struct type *type =
        builder_array(builder, element, choose_between(generator->choices, 2, 6));
    const bool is_global = choose_feature(generator, FEATURE_GLOBAL_VARIABLE, 50) ||
                           !allows_constant_memory(generator);
    const SpvStorageClass storage =
        is_global ? SpvStorageClassCrossWorkgroup : SpvStorageClassUniformConstant;
    const uint32_t initializer =
        plain_constant(generator, type, (struct domain){.kind = ANY_VALUE});
    const struct pointer array = {builder_global_variable(builder, storage, type, initializer),
                                  storage, type};
    generator->constants += !is_global;
    if (!is_global)
        builder_decorate(builder, OPERANDS(array.id, SpvDecorationConstant));

    struct pointer pointer = into_array(generator, array);
    // No specification says how far apart a struct's members are.
    if (choose_percent(generator->choices, 25) && !type_holds(type, TYPE_STRUCT) &&
        allows_operation(generator, SpvOpISub) && address_type(generator)) {
        const uint32_t from = address_of(generator, into_array(generator, array));
        const uint32_t to = address_of(generator, pointer);
        const struct type *address = address_type(generator);
        observe_value(generator,
                      emit_spec_operation(generator, SpvOpISub, address, OPERANDS(to, from)),
                      address);
    }
    pointer = cast(generator, pointer);
    observe_value(generator,
                  builder_value(builder, SpvOpLoad, pointer.pointee, OPERANDS(pointer.id)),
                  pointer.pointee);
}
