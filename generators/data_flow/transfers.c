// Between values and memory: in one access, by a copy instruction, or piece by piece.
#include "generators/data_flow/chain.h"

static struct location child_of(struct chain *chain, struct location parent, size_t index,
                                struct chain_style style)
{
    return location_at(chain->generator, parent,
                       path_down((struct path){.type = parent.type}, index), style);
}

static bool goes_whole(struct generator *generator, const struct type *type, uint32_t percent)
{
    return !type_is_aggregate(type) || choose_feature(generator, FEATURE_AGGREGATE_ACCESS, percent);
}

bool can_be_value(const struct chain *chain)
{
    return chain->cargo.value || !type_is_aggregate(cargo_type(chain)) ||
           (chain->generator->features & (NEEDS(AGGREGATE_ACCESS) | NEEDS(CONSTRUCT)));
}

static uint32_t load(struct chain *chain, struct location from)
{
    struct generator *generator = chain->generator;
    if (goes_whole(generator, from.type, 85) || !allows(generator, FEATURE_CONSTRUCT))
        return load_whole(generator, from, choose_percent(generator->choices, 50));
    const struct chain_style style = choose_access_style(chain);
    uint32_t *ids = NEW(generator->arena, uint32_t, from.type->count);
    for (size_t i = 0; i < from.type->count; i++)
        ids[i] = load(chain, child_of(chain, from, i, style));
    return builder_value(generator->builder, SpvOpCompositeConstruct, from.type,
                         (struct operands){ids, from.type->count});
}

uint32_t cargo_value(struct chain *chain)
{
    if (!chain->cargo.value)
        chain->cargo = cargo_of(load(chain, chain->cargo.at), cargo_type(chain));
    return chain->cargo.value;
}

static void move(struct chain *chain, struct cargo from, struct location to)
{
    struct generator *generator = chain->generator;
    if (goes_whole(generator, to.type, 75)) {
        const bool states_alignment = choose_percent(generator->choices, 50);
        const uint32_t value =
            from.value ? from.value : load_whole(generator, from.at, states_alignment);
        store_whole(generator, to, value, states_alignment);
        return;
    }
    const struct chain_style style = choose_access_style(chain);
    for (uint32_t i = 0; i < to.type->count; i++) {
        struct cargo part = cargo_of(0, type_child(to.type, i));
        if (from.value)
            part.value = builder_value(generator->builder, SpvOpCompositeExtract, part.at.type,
                                       OPERANDS(from.value, i));
        else
            part.at = child_of(chain, from.at, i, style);
        move(chain, part, child_of(chain, to, i, style));
    }
}

void fill_location(struct chain *chain, struct location location)
{
    struct generator *generator = chain->generator;
    if (goes_whole(generator, location.type, 50) && can_make_value(generator, location.type)) {
        const uint32_t value = make_value(chain, location.type);
        store_whole(generator, location, value, choose_percent(generator->choices, 50));
        return;
    }
    const struct chain_style style = choose_access_style(chain);
    for (size_t i = 0; i < location.type->count; i++)
        fill_location(chain, child_of(chain, location, i, style));
}

static uint32_t as_bytes(struct generator *generator, struct location location)
{
    location.type = builder_scalar(generator->builder, TYPE_INT, 8);
    return builder_value(generator->builder, SpvOpBitcast, pointer_type(generator, location),
                         OPERANDS(location.pointer));
}

// Of an array it may copy only the first elements, and then the rest must stay.
static uint32_t size_to_copy(struct chain *chain, struct location to)
{
    struct generator *generator = chain->generator;
    size_t size = to.type->size;
    if (to.type->kind != TYPE_VECTOR && to.type->count > 1 &&
        choose_percent(generator->choices, 35)) {
        fill_location(chain, to);
        size = type_child_offset(
            to.type, choose_between(generator->choices, 1, (uint32_t)to.type->count - 1));
    }
    const uint32_t bits =
        choose_feature(generator, FEATURE_INT64, 60) ? generator->builder->address_bits : 32;
    const struct type *type = builder_scalar(generator->builder, TYPE_INT, bits);
    return choose_percent(generator->choices, 25) && chain->call_depth == 0
               ? run_time_integer(generator, type, size)
               : builder_constant(generator->builder, type, size);
}

static void copy_memory(struct chain *chain, struct location to, bool is_sized)
{
    struct generator *generator = chain->generator;
    const struct location from = chain->cargo.at;
    uint32_t operands[5] = {to.pointer, from.pointer};
    size_t count = 2;
    if (is_sized)
        operands[count++] = size_to_copy(chain, to);
    if (is_sized && choose_feature(generator, FEATURE_POINTER_CAST, 50) &&
        allows(generator, FEATURE_INT8)) {
        operands[0] = as_bytes(generator, to);
        operands[1] = as_bytes(generator, from);
    }
    const bool is_unaligned = to.is_unaligned || from.is_unaligned;
    if (choose_percent(generator->choices, 50) || is_unaligned) {
        operands[count++] = SpvMemoryAccessAlignedMask;
        operands[count++] = is_unaligned ? 1 : (uint32_t)to.type->alignment;
    }
    builder_statement(generator->builder, is_sized ? SpvOpCopyMemorySized : SpvOpCopyMemory,
                      (struct operands){operands, count});
}

void write_cargo(struct chain *chain, struct location to)
{
    enum { MOVE, COPY, SIZED };
    struct generator *generator = chain->generator;
    const uint32_t copies = chain->cargo.value ? 0 : 3;
    const uint32_t weights[] = {[MOVE] = 2,
                                [COPY] = weight_if(generator, FEATURE_COPY_MEMORY, copies),
                                [SIZED] = host_can_share(generator, to.type)
                                              ? weight_if(generator, FEATURE_COPY_SIZED, copies)
                                              : 0};
    const uint32_t way = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    if (way == MOVE)
        move(chain, chain->cargo, to);
    else
        copy_memory(chain, to, way == SIZED);
}
