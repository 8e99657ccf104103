// The constants that operations start from, with values within a domain.
#include "generators/specialization/spec_operands.h"

#include "case/floats.h"

#include <math.h>

static wide_int integer_in(struct generator *generator, struct domain domain, uint64_t bits,
                           uint32_t width)
{
    const wide_int value = integer_value(bits, width, domain.least < 0);
    const uint32_t way = choose(generator->choices, 8);
    if (way >= 6)
        return way == 6 ? domain.least : domain.most;
    return value >= domain.least && value <= domain.most
               ? value
               : domain.least + (wide_int)bits % (domain.most - domain.least + 1);
}

// Full-width numbers alone would make most quotients 0 or 1.
static uint64_t integer_bits(struct generator *generator, const struct type *type)
{
    const uint64_t bits = random_constant_bits(generator, type);
    if (type->kind != TYPE_INT || !choose_percent(generator->choices, 30))
        return bits;
    const int64_t shorter = sign_extend(bits, 1 + choose(generator->choices, type->bits));
    return truncate_bits((uint64_t)shorter, type->bits);
}

// Every step rounds toward zero, and so stays in the range.
static uint64_t float_in(struct generator *generator, struct domain domain, uint32_t width)
{
    const uint64_t bits = choose_bits(generator->choices, 64);
    const uint32_t digits = 1 + choose(generator->choices, width == 16 ? 16 : 64);
    const wide_int whole = integer_in(generator, domain, truncate_bits(bits, digits), digits);
    const uint64_t magnitude = (uint64_t)(whole < 0 ? -whole : whole);
    const uint32_t quarters = choose(generator->choices, 4);
    if (magnitude == 0 || magnitude >> 50)
        return float_from_integer(whole < 0, magnitude, width, SpvFPRoundingModeRTZ).bits;
    const double value = (double)magnitude - quarters / 4.0;
    return float_from_double(whole < 0 ? -value : value, width, SpvFPRoundingModeRTZ).bits;
}

static uint64_t bits_in(struct generator *generator, const struct type *type, struct domain domain)
{
    struct choices *choices = generator->choices;
    double value = 0;
    switch (domain.kind) {
    case ANY_VALUE:
        return integer_bits(generator, type);
    case INTEGER_RANGE:
        return truncate_bits(
            (uint64_t)integer_in(generator, domain, integer_bits(generator, type), type->bits),
            type->bits);
    case FLOAT_RANGE:
        return float_in(generator, domain, type->bits);
    case FEW_DIGITS:
        value = choose_between(choices, 1, 44) / 4.0;
        break;
    case NEAR_ONE:
        value = (double)(choose_bits(choices, 56) >> 4 | UINT64_C(1) << 52);
        value = ldexp(value, (int)choose(choices, 12) - 58);
        break;
    }
    return float_from_double(choose(choices, 2) ? -value : value, type->bits, SpvFPRoundingModeRTE)
        .bits;
}

uint32_t spec_scalar(struct generator *generator, const struct type *scalar, struct domain domain)
{
    const uint64_t initial = bits_in(generator, scalar, domain);
    const bool is_set = choose_feature(generator, FEATURE_SPEC_SET, 60);
    uint64_t bits = is_set ? bits_in(generator, scalar, domain) : 0;
    if (scalar->kind == TYPE_BOOL && bits)
        bits = choose_between(generator->choices, 1, UINT8_MAX);
    // The default again would hide a driver that ignores the setting.
    if (domain.kind == INTEGER_RANGE && bits == initial) {
        const uint64_t least = truncate_bits((uint64_t)domain.least, scalar->bits);
        bits = bits == least ? truncate_bits((uint64_t)domain.most, scalar->bits) : least;
    }
    const uint32_t spec_id =
        new_spec_id_with(generator, scalar->size, is_set, bits, !is_demand(domain));
    return builder_spec_constant(generator->builder, scalar, initial, spec_id);
}

uint32_t plain_constant(struct generator *generator, const struct type *type, struct domain domain)
{
    if (!type_is_composite(type))
        return builder_constant(generator->builder, type, bits_in(generator, type, domain));
    uint32_t *ids = NEW(generator->arena, uint32_t, type->count);
    for (size_t i = 0; i < type->count; i++)
        ids[i] = plain_constant(generator, type_child(type, i), domain);
    return builder_global(generator->builder, SpvOpConstantComposite, type,
                          (struct operands){ids, type->count});
}

static uint32_t spec_composite(struct generator *generator, struct request request)
{
    const struct type *type = request.type;
    uint32_t *ids = NEW(generator->arena, uint32_t, type->count);
    const size_t computed = choose(generator->choices, (uint32_t)type->count);
    for (size_t i = 0; i < type->count; i++)
        ids[i] = spec_operand(generator, (struct request){type_child(type, i), request.domain,
                                                          i == computed ? request.depth : 0});
    return builder_global(generator->builder, SpvOpSpecConstantComposite, type,
                          (struct operands){ids, type->count});
}

uint32_t spec_operand(struct generator *generator, struct request request)
{
    const struct type *type = request.type;
    if (request.depth > 0 && choose_percent(generator->choices, 60)) {
        request.depth--;
        const uint32_t operation = random_spec_operation(generator, request);
        if (operation)
            return operation;
    }
    const bool is_aggregate = type_is_aggregate(type);
    const enum feature specialized = is_aggregate                ? FEATURE_SPEC_AGGREGATE
                                     : type->kind == TYPE_VECTOR ? FEATURE_SPEC_VECTOR
                                     : type->kind == TYPE_BOOL   ? FEATURE_SPEC_BOOL
                                                                 : FEATURE_SPEC_CONSTANT;
    const bool takes_zero =
        !is_demand(request.domain) || (request.domain.least <= 0 && request.domain.most >= 0);
    enum { SPECIALIZED, PLAIN, NULL_CONSTANT };
    const uint32_t weights[] = {
        [SPECIALIZED] = allows(generator, specialized) ? 24 : 0,
        [PLAIN] = !is_aggregate || allows(generator, FEATURE_CONSTANT_AGGREGATE) ? 7 : 0,
        [NULL_CONSTANT] = takes_zero ? weight_if(generator, FEATURE_NULL, 1) : 0};
    switch (choose_weighted(generator->choices, weights, COUNT_OF(weights))) {
    case SPECIALIZED:
        return type_is_composite(type) ? spec_composite(generator, request)
                                       : spec_scalar(generator, type, request.domain);
    case PLAIN:
        return plain_constant(generator, type, request.domain);
    default:
        return builder_global(generator->builder, SpvOpConstantNull, type, NO_OPERANDS);
    }
}

uint32_t known_spec_operand(struct generator *generator, const struct type *type, uint32_t depth)
{
    const feature_set features = generator->features;
    generator->features &= ~(NEEDS(HALF) | NEEDS(FLOAT) | NEEDS(DOUBLE));
    const uint32_t id = spec_operand(generator, (struct request){.type = type, .depth = depth});
    generator->features = features;
    return id;
}

uint32_t emit_spec_operation(struct generator *generator, SpvOp op, const struct type *type,
                             struct operands operands)
{
    uint32_t *words = NEW(generator->arena, uint32_t, operands.count + 1);
    words[0] = op;
    memcpy(words + 1, operands.items, operands.count * sizeof(uint32_t));
    return builder_global(generator->builder, SpvOpSpecConstantOp, type,
                          (struct operands){words, operands.count + 1});
}

const struct type *random_scalar_of_kind(struct generator *generator, enum type_kind kind,
                                         uint32_t other_than)
{
    if (kind == TYPE_BOOL)
        return builder_scalar(generator->builder, TYPE_BOOL, 8);
    const bool is_int = kind == TYPE_INT;
    const uint32_t widths[] = {32, 8, 16, 64};
    uint32_t weights[] = {is_int ? 1 : weight_if(generator, FEATURE_FLOAT, 1),
                          is_int ? weight_if(generator, FEATURE_INT8, 1) : 0,
                          weight_if(generator, is_int ? FEATURE_INT16 : FEATURE_HALF, 1),
                          weight_if(generator, is_int ? FEATURE_INT64 : FEATURE_DOUBLE, 1)};
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        if (widths[i] == other_than)
            weights[i] = 0;
        total += weights[i];
    }
    if (total == 0)
        return NULL;
    return builder_scalar(generator->builder, kind,
                          widths[choose_weighted(generator->choices, weights, COUNT_OF(weights))]);
}

static enum feature lanes_feature(size_t count)
{
    return count == 3 ? FEATURE_VECTOR3 : count > 4 ? FEATURE_WIDE_VECTOR : FEATURE_VECTOR;
}

bool allows_lanes(const struct generator *generator, size_t count)
{
    const bool exists = (count >= 2 && count <= 4) || count == 8 || count == 16;
    return count == 1 ||
           (exists && allows(generator, FEATURE_VECTOR) && allows(generator, lanes_feature(count)));
}

size_t random_lane_count(struct generator *generator)
{
    static const size_t counts[] = {2, 3, 4, 8, 16};
    if (!allows(generator, FEATURE_VECTOR))
        return 1;
    uint32_t weights[COUNT_OF(counts)];
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        weights[i] = weight_if(generator, lanes_feature(counts[i]), counts[i] > 4 ? 1 : 2);
    return counts[choose_weighted(generator->choices, weights, COUNT_OF(weights))];
}
