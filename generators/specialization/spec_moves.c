// The operations of OpSpecConstantOp that only move values, and so hand a domain on unchanged.
#include "generators/specialization/spec_operands.h"

enum { MOST_LANES = 16, MOST_PATH = 8, MOST_WRAPS = 2 };

uint32_t make_select(struct generator *generator, SpvOp op, struct request result)
{
    // Before SPIR-V 1.4, one bool selects only a scalar.
    const bool selects_whole = generator->builder->version >= SPIRV_VERSION(4);
    const bool is_vector = result.type->kind == TYPE_VECTOR;
    if (type_is_composite(result.type) && !is_vector && !selects_whole)
        return 0;
    const bool is_by_lane = is_vector && !(choose_percent(generator->choices, 40) && selects_whole);
    const struct type *type =
        builder_lanes(generator->builder, builder_scalar(generator->builder, TYPE_BOOL, 8),
                      is_by_lane ? result.type->count : 1);
    const uint32_t condition = known_spec_operand(generator, type, result.depth);
    const uint32_t if_true = spec_operand(generator, result);
    const uint32_t if_false = spec_operand(generator, result);
    return emit_spec_operation(generator, op, result.type, OPERANDS(condition, if_true, if_false));
}

uint32_t make_shuffle(struct generator *generator, SpvOp op, struct request result)
{
    uint32_t operands[2 + MOST_LANES];
    size_t lanes = 0;
    for (size_t i = 0; i < 2; i++) {
        struct request source = result;
        source.type =
            builder_lanes(generator->builder, result.type->element, random_lane_count(generator));
        // As LLVM shuffles one vector. No lane of it is taken.
        if (i == 1 && choose_feature(generator, FEATURE_UNDEF, 15)) {
            operands[i] = builder_global(generator->builder, SpvOpUndef, source.type, NO_OPERANDS);
            break;
        }
        operands[i] = spec_operand(generator, source);
        lanes += source.type->count;
    }
    for (size_t i = 0; i < result.type->count; i++)
        operands[2 + i] = choose(generator->choices, (uint32_t)lanes);
    return emit_spec_operation(generator, op, result.type,
                               (struct operands){operands, 2 + result.type->count});
}

// An array or a struct that has `part` at `*index`.
static const struct type *wrap(struct generator *generator, const struct type *part,
                               uint32_t *index)
{
    enum { MOST_MEMBERS = 3 };
    const uint32_t count = choose_between(generator->choices, 1, MOST_MEMBERS);
    *index = choose(generator->choices, count);
    if (choose_feature(generator, FEATURE_ARRAY, 40))
        return builder_array(generator->builder, part, count);
    if (type_holds(part, TYPE_STRUCT) && !allows(generator, FEATURE_NESTED_STRUCT))
        return NULL;
    const struct type *members[MOST_MEMBERS];
    for (uint32_t i = 0; i < count; i++)
        members[i] = i == *index ? part : random_scalar_or_vector(generator, 16);
    return builder_struct(generator->builder, members, count,
                          choose_feature(generator, FEATURE_PACKED, 20));
}

uint32_t make_extract(struct generator *generator, SpvOp op, struct request result)
{
    // Filled from the end, since the innermost index is known first.
    uint32_t operands[2 + MOST_WRAPS];
    size_t first = COUNT_OF(operands);
    struct request whole = result;
    // Other members would have other types than the domain is for, and a bool has no layout.
    const bool can_wrap = result.domain.kind == ANY_VALUE && !type_holds(result.type, TYPE_BOOL) &&
                          allows(generator, FEATURE_SPEC_AGGREGATE);
    const uint32_t wraps = can_wrap ? choose(generator->choices, MOST_WRAPS + 1) : 0;
    if (!type_is_composite(result.type) && allows(generator, FEATURE_VECTOR) &&
        (wraps == 0 || choose_percent(generator->choices, 30))) {
        whole.type = builder_lanes(generator->builder, result.type, random_lane_count(generator));
        operands[--first] = choose(generator->choices, (uint32_t)whole.type->count);
    }
    for (uint32_t i = 0; i < wraps; i++) {
        const struct type *outer = wrap(generator, whole.type, &operands[first - 1]);
        if (outer) {
            whole.type = outer;
            first--;
        }
    }
    if (whole.type == result.type)
        return 0;
    operands[--first] = spec_operand(generator, whole);
    return emit_spec_operation(generator, op, result.type,
                               (struct operands){operands + first, COUNT_OF(operands) - first});
}

uint32_t make_insert(struct generator *generator, SpvOp op, struct request result)
{
    uint32_t operands[2 + MOST_PATH];
    size_t count = 2;
    struct request part = result;
    do {
        operands[count] = choose(generator->choices, (uint32_t)part.type->count);
        part.type = type_child(part.type, operands[count++]);
    } while (type_is_composite(part.type) && count < COUNT_OF(operands) &&
             choose_percent(generator->choices, 70));
    operands[0] = spec_operand(generator, part);
    operands[1] = spec_operand(generator, result);
    return emit_spec_operation(generator, op, result.type, (struct operands){operands, count});
}
