#include "generators/locations.h"

struct path path_down(struct path path, size_t index)
{
    path.indices[path.depth++] = (uint32_t)index;
    path.offset += type_child_offset(path.type, index);
    path.is_unaligned |= path.type->packed;
    path.type = type_child(path.type, index);
    return path;
}

struct path random_path(struct generator *generator, const struct type *type, size_t most_depth)
{
    struct path path = {.type = type};
    do
        path = path_down(path, choose(generator->choices, (uint32_t)path.type->count));
    while (type_is_composite(path.type) && path.depth < most_depth &&
           choose_percent(generator->choices, 60));
    return path;
}

struct chain_style random_chain_style(struct generator *generator)
{
    static const SpvOp chains[] = {SpvOpInBoundsPtrAccessChain, SpvOpInBoundsAccessChain,
                                   SpvOpPtrAccessChain, SpvOpAccessChain};
    struct chain_style style = {.op = chains[choose(generator->choices, COUNT_OF(chains))]};
    const uint32_t weights[] = {10, weight_if(generator, FEATURE_INT64, 10),
                                allows(generator, FEATURE_INT16), allows(generator, FEATURE_INT8)};
    const uint32_t bits[] = {32, generator->builder->address_bits, 16, 8};
    const uint32_t width = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    style.index = builder_scalar(generator->builder, TYPE_INT, bits[width]);
    style.dynamic_percent = choose_feature(generator, FEATURE_DYNAMIC_INDEX, 30) ? 70 : 0;
    return style;
}

const struct type *pointer_type(struct generator *generator, struct location location)
{
    return builder_pointer(generator->builder, location.storage, location.type);
}

static uint32_t index_into(struct generator *generator, const struct type *parent, uint32_t index,
                           struct chain_style style)
{
    // Indices are signed.
    const bool fits = index < UINT64_C(1) << (style.index->bits - 1);
    const struct type *type =
        parent->kind != TYPE_STRUCT && fits ? style.index : int32_type(generator);
    if (parent->kind != TYPE_STRUCT && style.dynamic_percent > 0 &&
        choose_percent(generator->choices, style.dynamic_percent))
        return run_time_integer(generator, type, index);
    return builder_constant(generator->builder, type, index);
}

struct location location_at(struct generator *generator, struct location whole, struct path path,
                            struct chain_style style)
{
    if (path.depth == 0)
        return whole;
    uint32_t operands[MOST_PATH + 2] = {whole.pointer};
    size_t count = 1;
    if (style.op == SpvOpPtrAccessChain || style.op == SpvOpInBoundsPtrAccessChain)
        operands[count++] = builder_constant(generator->builder, style.index, 0);
    struct location part = whole;
    for (size_t i = 0; i < path.depth; i++) {
        operands[count++] = index_into(generator, part.type, path.indices[i], style);
        part.type = type_child(part.type, path.indices[i]);
    }
    part.is_unaligned |= path.is_unaligned;
    part.pointer = builder_value(generator->builder, style.op, pointer_type(generator, part),
                                 (struct operands){operands, count});
    return part;
}

struct location location_after(struct generator *generator, struct location first, uint32_t index)
{
    first.pointer = builder_value(generator->builder, SpvOpInBoundsPtrAccessChain,
                                  pointer_type(generator, first), OPERANDS(first.pointer, index));
    return first;
}

static uint32_t alignment_of(struct location location)
{
    return location.is_unaligned ? 1 : (uint32_t)location.type->alignment;
}

uint32_t load_whole(struct generator *generator, struct location from, bool states_alignment)
{
    return builder_value(
        generator->builder, SpvOpLoad, from.type,
        from.is_unaligned || states_alignment
            ? OPERANDS(from.pointer, SpvMemoryAccessAlignedMask, alignment_of(from))
            : OPERANDS(from.pointer));
}

void store_whole(struct generator *generator, struct location to, uint32_t value,
                 bool states_alignment)
{
    builder_statement(
        generator->builder, SpvOpStore,
        to.is_unaligned || states_alignment
            ? OPERANDS(to.pointer, value, SpvMemoryAccessAlignedMask, alignment_of(to))
            : OPERANDS(to.pointer, value));
}

struct location private_variable(struct generator *generator, const struct type *type)
{
    return (struct location){.pointer = builder_variable(generator->builder, type, 0),
                             .type = type,
                             .storage = SpvStorageClassFunction};
}

// `first` comes before the indices.
static uint32_t along_path(struct generator *generator, SpvOp op, const struct type *type,
                           struct operands first, struct path path)
{
    uint32_t operands[MOST_PATH + 2];
    memcpy(operands, first.items, first.count * sizeof *operands);
    memcpy(operands + first.count, path.indices, path.depth * sizeof *operands);
    return builder_value(generator->builder, op, type,
                         (struct operands){operands, first.count + path.depth});
}

uint32_t extract_part(struct generator *generator, uint32_t whole, struct path path)
{
    return along_path(generator, SpvOpCompositeExtract, path.type, OPERANDS(whole), path);
}

uint32_t replace_part(struct generator *generator, uint32_t whole, const struct type *type,
                      struct path path, uint32_t part)
{
    return along_path(generator, SpvOpCompositeInsert, type, OPERANDS(part, whole), path);
}
