// Steps that leave the cargo where it is, and change the pointer to it.
#include "generators/data_flow/chain.h"

static void convert(struct generator *generator, struct location *location, SpvOp op)
{
    location->pointer = builder_value(generator->builder, op, pointer_type(generator, *location),
                                      OPERANDS(location->pointer));
}

bool can_be_generic(const struct chain *chain)
{
    const SpvStorageClass storage = chain->cargo.at.storage;
    return !chain->cargo.value && storage != SpvStorageClassUniformConstant &&
           storage != SpvStorageClassGeneric;
}

void cast_to_generic(struct chain *chain)
{
    struct location *at = &chain->cargo.at;
    const SpvStorageClass storage = at->storage;
    at->storage = SpvStorageClassGeneric;
    convert(chain->generator, at, SpvOpPtrCastToGeneric);
    if (!choose_percent(chain->generator->choices, 25))
        return;
    at->storage = storage;
    convert(chain->generator, at, SpvOpGenericCastToPtr);
}

bool can_cast_pointer(const struct chain *chain)
{
    return !chain->cargo.value && allows(chain->generator, FEATURE_INT8) &&
           host_can_share(chain->generator, cargo_type(chain));
}

static uint32_t byte_offset(struct chain *chain, const struct type *type, size_t offset)
{
    struct generator *generator = chain->generator;
    return choose_percent(generator->choices, 40) && chain->call_depth == 0
               ? run_time_integer(generator, type, offset)
               : builder_constant(generator->builder, type, offset);
}

static struct location add_as_integer(struct chain *chain, struct location at, size_t offset)
{
    struct builder *builder = chain->generator->builder;
    const struct type *size = builder_scalar(builder, TYPE_INT, builder->address_bits);
    const uint32_t address = builder_value(builder, SpvOpConvertPtrToU, size, OPERANDS(at.pointer));
    const uint32_t distance = byte_offset(chain, size, offset);
    at.pointer = builder_value(builder, SpvOpIAdd, size, OPERANDS(address, distance));
    convert(chain->generator, &at, SpvOpConvertUToPtr);
    return at;
}

// To a part, or to one byte of a scalar, by its offset.
void cast_pointer(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const struct type *byte = builder_scalar(generator->builder, TYPE_INT, 8);
    struct location at = chain->cargo.at;
    add_bystander(chain, chain->cargo);
    struct path path = type_is_composite(at.type) ? random_path(generator, at.type, MOST_PATH)
                                                  : (struct path){.type = at.type};
    // Any NaN may stand for another, so a float's bytes are left alone.
    if (path.type->kind == TYPE_INT && choose_percent(generator->choices, 40)) {
        path.offset += choose(generator->choices, (uint32_t)path.type->size);
        path.type = byte;
    }
    at.is_unaligned |= path.is_unaligned;
    if (choose_percent(generator->choices, 20) && at.storage != SpvStorageClassGeneric &&
        (generator->builder->address_bits == 32 || allows(generator, FEATURE_INT64))) {
        at.type = path.type;
        chain->cargo.at = add_as_integer(chain, at, path.offset);
        return;
    }
    if (at.type != byte) {
        at.type = byte;
        convert(generator, &at, SpvOpBitcast);
    }
    at = location_after(generator, at, byte_offset(chain, int32_type(generator), path.offset));
    at.type = path.type;
    if (at.type != byte)
        convert(generator, &at, SpvOpBitcast);
    chain->cargo.at = at;
}

// The source route could not tell which address space a stored generic pointer is in.
bool can_store_pointer(const struct chain *chain)
{
    return !chain->cargo.value && chain->cargo.at.storage != SpvStorageClassGeneric;
}

void store_pointer(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const struct type *members[] = {random_scalar(generator, 8),
                                    pointer_type(generator, chain->cargo.at)};
    struct location slot = {0};
    if (choose_percent(generator->choices, 60)) {
        const struct type *type = builder_struct(generator->builder, members, COUNT_OF(members),
                                                 choose_feature(generator, FEATURE_PACKED, 20));
        const struct location holder = private_variable(generator, type);
        const struct chain_style style = choose_access_style(chain);
        const struct location number =
            location_at(generator, holder, path_down((struct path){.type = type}, 0), style);
        fill_location(chain, number);
        add_bystander(chain, (struct cargo){.at = number});
        slot = location_at(generator, holder, path_down((struct path){.type = type}, 1), style);
    } else {
        slot = private_variable(generator, members[1]);
    }
    const bool states_alignment = choose_percent(generator->choices, 50);
    store_whole(generator, slot, chain->cargo.at.pointer, states_alignment);
    chain->cargo.at.pointer = load_whole(generator, slot, states_alignment);
}
