// An OpSpecConstantComposite of a struct with padding. The padding is left to the layout, or is
// spelled out as [N x i8] members, as LLVM does for a constant whose C type has gaps.
#include "generators/generator.h"

enum { MOST_FIELDS = 6, MOST_DEPTH = 2 };

struct constant {
    uint32_t id;
    const struct type *type;
    size_t alignment; // as C would give it, also where the type is packed
};

struct fields {
    const struct type *types[2 * MOST_FIELDS + 1];
    uint32_t ids[2 * MOST_FIELDS + 1];
    size_t count;
    size_t size;
};

static uint32_t choose_spec_id(struct generator *generator, size_t size)
{
    const size_t known = generator->spec_ids.count;
    if (choose_feature(generator, FEATURE_SHARED_SPEC_ID, 10) && known > 0) {
        const struct spec_id *shared =
            &generator->spec_ids.items[choose(generator->choices, (uint32_t)known)];
        if (shared->size == size && shared->takes_any_value)
            return shared->number;
    }
    return new_spec_id(generator, size, choose_percent(generator->choices, 60));
}

static uint32_t scalar_constant(struct generator *generator, const struct type *type)
{
    const uint64_t bits = random_constant_bits(generator, type);
    if (choose_percent(generator->choices, 15))
        return builder_constant(generator->builder, type, bits);
    const uint32_t spec_id = choose_spec_id(generator, type->size);
    return builder_spec_constant(generator->builder, type, bits, spec_id);
}

static uint32_t plain_member(struct generator *generator, const struct type *type)
{
    if (!type_is_composite(type))
        return scalar_constant(generator, type);
    uint32_t *ids = NEW(generator->arena, uint32_t, type->count);
    for (size_t i = 0; i < type->count; i++)
        ids[i] = scalar_constant(generator, type->element);
    return builder_global(generator->builder, SpvOpSpecConstantComposite, type,
                          (struct operands){ids, type->count});
}

static void add_field(struct fields *fields, uint32_t id, const struct type *type)
{
    fields->types[fields->count] = type;
    fields->ids[fields->count++] = id;
    fields->size += type->size;
}

static uint32_t padding_constant(struct generator *generator, const struct type *type)
{
    enum { CONSTANTS, UNDEF, NULL_CONSTANT };
    struct builder *builder = generator->builder;
    const uint32_t weights[] = {[CONSTANTS] = type->kind == TYPE_ARRAY ? 3 : 12,
                                [UNDEF] = weight_if(generator, FEATURE_UNDEF, 3),
                                [NULL_CONSTANT] = weight_if(generator, FEATURE_NULL, 3)};
    const uint32_t filler = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    if (filler != CONSTANTS)
        return builder_global(builder, filler == UNDEF ? SpvOpUndef : SpvOpConstantNull, type,
                              NO_OPERANDS);
    if (type->kind != TYPE_ARRAY)
        return builder_constant(builder, type, random_constant_bits(generator, type));
    uint32_t *ids = NEW(generator->arena, uint32_t, type->count);
    for (size_t i = 0; i < type->count; i++)
        ids[i] = padding_constant(generator, type->element);
    const bool is_spec = !choose_feature(generator, FEATURE_CONSTANT_AGGREGATE, 75);
    return builder_global(builder, is_spec ? SpvOpSpecConstantComposite : SpvOpConstantComposite,
                          type, (struct operands){ids, type->count});
}

static void pad_to(struct generator *generator, struct fields *fields, size_t alignment)
{
    const size_t gap = align_up(fields->size, alignment) - fields->size;
    if (gap == 0)
        return;
    const struct type *type =
        builder_array(generator->builder, builder_scalar(generator->builder, TYPE_INT, 8), gap);
    add_field(fields, padding_constant(generator, type), type);
}

static struct constant padded_struct(struct generator *generator, size_t depth);

// Elements share a type, so the array repeats one struct or holds scalars.
static struct constant array_member(struct generator *generator, size_t depth)
{
    const size_t count = choose_between(generator->choices, 1, 4);
    if (depth < MOST_DEPTH && choose_feature(generator, FEATURE_NESTED_STRUCT, 30)) {
        const struct constant element = padded_struct(generator, depth + 1);
        const struct type *type = builder_array(generator->builder, element.type, count);
        const uint32_t ids[] = {element.id, element.id, element.id, element.id};
        return (struct constant){builder_global(generator->builder, SpvOpSpecConstantComposite,
                                                type, (struct operands){ids, count}),
                                 type, element.alignment};
    }
    const struct type *type = builder_array(generator->builder, random_scalar(generator, 8), count);
    return (struct constant){plain_member(generator, type), type, type->alignment};
}

static struct constant random_member(struct generator *generator, size_t depth)
{
    enum { SCALAR, BYTE, VECTOR, ARRAY, STRUCT };
    const uint32_t weights[] = {
        [SCALAR] = 11,
        [BYTE] = 6, // leaves the most gaps
        [VECTOR] = weight_if(generator, FEATURE_SPEC_VECTOR, 5),
        [ARRAY] = weight_if(generator, FEATURE_ARRAY, 1),
        [STRUCT] = depth < MOST_DEPTH ? weight_if(generator, FEATURE_NESTED_STRUCT, 2) : 0};
    const uint32_t shape = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    if (shape == STRUCT)
        return padded_struct(generator, depth + 1);
    if (shape == ARRAY)
        return array_member(generator, depth);
    const struct type *type = shape == VECTOR ? random_scalar_or_vector(generator, 32)
                              : shape == BYTE ? builder_scalar(generator->builder, TYPE_INT, 8)
                                              : random_scalar(generator, 8);
    return (struct constant){plain_member(generator, type), type, type->alignment};
}

static struct constant padded_struct(struct generator *generator, size_t depth)
{
    const bool is_explicit = choose_feature(generator, FEATURE_ARRAY, 55);
    const bool packed = choose_feature(generator, FEATURE_PACKED, is_explicit ? 70 : 10);
    const uint32_t count =
        1 + choose_weighted(generator->choices, (const uint32_t[]){1, 5, 6, 2, 1, 1}, MOST_FIELDS);
    struct fields fields = {0};
    size_t alignment = 1;
    for (uint32_t i = 0; i < count; i++) {
        struct constant member = random_member(generator, depth);
        if (is_explicit) {
            // As alignas() does: then only explicit padding can put the member in its place.
            if (choose_percent(generator->choices, 30))
                member.alignment = MAX(member.alignment, alignment);
            pad_to(generator, &fields, member.alignment);
        }
        alignment = MAX(alignment, member.alignment);
        add_field(&fields, member.id, member.type);
    }
    if (is_explicit)
        pad_to(generator, &fields, alignment);
    const struct type *type =
        builder_struct(generator->builder, fields.types, fields.count, packed);
    return (struct constant){builder_global(generator->builder, SpvOpSpecConstantComposite, type,
                                            (struct operands){fields.ids, fields.count}),
                             type, alignment};
}

void add_padded_composite_check(struct generator *generator)
{
    generator->checks++;
    const struct constant composite = padded_struct(generator, 0);
    observe_value(generator, composite.id, composite.type);
}
