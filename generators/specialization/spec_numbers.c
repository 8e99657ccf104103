// The operations of OpSpecConstantOp that compute or convert, and what each asks of its operands.
#include "case/floats.h"
#include "generators/specialization/spec_operands.h"

enum { EXACT_IN_HALF = 2048 }; // all integers up to this

static struct request operand_of(struct request result, const struct type *type,
                                 struct domain domain)
{
    return (struct request){type, domain, result.depth};
}

// As many lanes as `shape` has. NULL if the mask has no such lane.
static const struct type *shaped_like(struct generator *generator, const struct type *shape,
                                      enum type_kind kind, uint32_t other_than)
{
    const struct type *lane = random_scalar_of_kind(generator, kind, other_than);
    return lane ? builder_lanes(generator->builder, lane, type_lane_count(shape)) : NULL;
}

// A half that must be rounded is not compared, and neither is a float that underflows.
static struct domain wish_for(struct generator *generator, struct request result)
{
    const struct type *lane = type_lane(result.type);
    if (lane->kind != TYPE_FLOAT)
        return (struct domain){.kind = ANY_VALUE};
    if (result.domain.kind == ANY_VALUE && choose_percent(generator->choices, 30))
        return result.domain;
    const bool must_be_exact = lane->bits == 16 || result.domain.kind == FEW_DIGITS;
    return (struct domain){.kind = must_be_exact ? FEW_DIGITS : NEAR_ONE};
}

static uint32_t apply_to_one(struct generator *generator, SpvOp op, const struct type *type,
                             struct request operand)
{
    const uint32_t id = spec_operand(generator, operand);
    return emit_spec_operation(generator, op, type, OPERANDS(id));
}

static uint32_t apply_to_two(struct generator *generator, SpvOp op, const struct type *type,
                             struct request first, struct request second)
{
    const uint32_t left = spec_operand(generator, first);
    const uint32_t right = spec_operand(generator, second);
    return emit_spec_operation(generator, op, type, OPERANDS(left, right));
}

uint32_t make_unary(struct generator *generator, SpvOp op, struct request result)
{
    return apply_to_one(generator, op, result.type, result);
}

uint32_t make_binary(struct generator *generator, SpvOp op, struct request result)
{
    const struct request operand = operand_of(result, result.type, wish_for(generator, result));
    return apply_to_two(generator, op, result.type, operand, operand);
}

// Never by 0, and never the least integer by -1.
uint32_t make_division(struct generator *generator, SpvOp op, struct request result)
{
    const wide_int all_ones = truncate_bits(UINT64_MAX, type_lane(result.type)->bits);
    struct request dividend = result;
    struct request divisor = operand_of(result, result.type, integer_range(1, all_ones));
    if (op != SpvOpUDiv && op != SpvOpUMod) {
        if (choose_percent(generator->choices, 30))
            dividend.domain = integer_range(-(all_ones / 2), all_ones / 2);
        else
            divisor.domain.most--;
    }
    return apply_to_two(generator, op, result.type, dividend, divisor);
}

uint32_t make_shift(struct generator *generator, SpvOp op, struct request result)
{
    const struct type *amount = choose_percent(generator->choices, 50)
                                    ? shaped_like(generator, result.type, TYPE_INT, 0)
                                    : result.type;
    const struct domain below_width = integer_range(0, type_lane(result.type)->bits - 1);
    return apply_to_two(generator, op, result.type, result,
                        operand_of(result, amount, below_width));
}

uint32_t make_comparison(struct generator *generator, SpvOp op, struct request result)
{
    // Only equal operands tell < from <=.
    const struct domain domain =
        choose_percent(generator->choices, 40) ? integer_range(-1, 1) : result.domain;
    const struct request operand =
        operand_of(result, shaped_like(generator, result.type, TYPE_INT, 0), domain);
    return apply_to_two(generator, op, result.type, operand, operand);
}

uint32_t make_resize(struct generator *generator, SpvOp op, struct request result)
{
    const struct type *lane = type_lane(result.type);
    const struct type *from = shaped_like(generator, result.type, lane->kind, lane->bits);
    if (!from)
        return 0;
    const bool narrows_float = op == SpvOpFConvert && type_lane(from)->bits > lane->bits;
    const struct domain domain = narrows_float ? wish_for(generator, result) : result.domain;
    return apply_to_one(generator, op, result.type, operand_of(result, from, domain));
}

uint32_t make_from_float(struct generator *generator, SpvOp op, struct request result)
{
    const struct type *from = shaped_like(generator, result.type, TYPE_FLOAT, 0);
    if (!from)
        return 0;
    const uint32_t width = type_lane(result.type)->bits;
    const wide_int beyond = (wide_int)1 << 65;
    const struct domain fitting = {FLOAT_RANGE,
                                   integer_saturate(-beyond, width, op == SpvOpConvertFToS),
                                   integer_saturate(beyond, width, op == SpvOpConvertFToS)};
    return apply_to_one(generator, op, result.type, operand_of(result, from, fitting));
}

uint32_t make_to_float(struct generator *generator, SpvOp op, struct request result)
{
    const struct type *from = shaped_like(generator, result.type, TYPE_INT, 0);
    const bool is_signed = op == SpvOpConvertSToF;
    const bool must_be_exact =
        type_lane(result.type)->bits == 16 || result.domain.kind == FEW_DIGITS;
    struct domain domain = {.kind = ANY_VALUE};
    if (result.domain.kind == FLOAT_RANGE)
        domain = integer_range(is_signed && result.domain.least < 0 ? -INT8_MAX : 0, INT8_MAX);
    else if (must_be_exact && type_lane(from)->bits > 8 && choose_percent(generator->choices, 90))
        domain = integer_range(is_signed ? -EXACT_IN_HALF : 0, EXACT_IN_HALF);
    return apply_to_one(generator, op, result.type, operand_of(result, from, domain));
}

// Between different types of equally many bits.
uint32_t make_bitcast(struct generator *generator, SpvOp op, struct request result)
{
    const size_t tries = 4;
    for (size_t i = 0; i < tries; i++) {
        const struct type *lane = random_scalar(generator, 8);
        const size_t count = result.type->leaf_bytes / lane->size;
        if (lane == type_lane(result.type) || count * lane->size != result.type->leaf_bytes ||
            !allows_lanes(generator, count))
            continue;
        return apply_to_one(generator, op, result.type,
                            operand_of(result, builder_lanes(generator->builder, lane, count),
                                       (struct domain){.kind = ANY_VALUE}));
    }
    return 0;
}

static uint32_t splat(struct generator *generator, const struct type *type, wide_int value)
{
    return plain_constant(generator, type, integer_range(value, value));
}

// least + x % count, or least + (x & mask)
static uint32_t confine(struct generator *generator, SpvOp op, struct request result)
{
    const struct domain range = result.domain;
    if (!allows_operation(generator, op) ||
        (range.least != 0 && !allows_operation(generator, SpvOpIAdd)))
        return 0;
    const wide_int count = range.most - range.least + 1;
    wide_int mask = 0;
    while (2 * mask + 1 < count)
        mask = 2 * mask + 1;
    const uint32_t any = known_spec_operand(generator, result.type, result.depth);
    const uint32_t limit = splat(generator, result.type, op == SpvOpUMod ? count : mask);
    const uint32_t offset = emit_spec_operation(generator, op, result.type, OPERANDS(any, limit));
    if (range.least == 0)
        return offset;
    const uint32_t least = splat(generator, result.type, range.least);
    return emit_spec_operation(generator, SpvOpIAdd, result.type, OPERANDS(offset, least));
}

uint32_t make_in_range(struct generator *generator, struct request result)
{
    static const SpvOp ops[] = {SpvOpIAdd,       SpvOpISub,     SpvOpIMul,    SpvOpUMod,
                                SpvOpBitwiseAnd, SpvOpUConvert, SpvOpSConvert};
    const SpvOp op = ops[choose(generator->choices, COUNT_OF(ops))];
    if (!allows_operation(generator, op))
        return 0;
    const wide_int least = result.domain.least;
    const wide_int most = result.domain.most;
    const wide_int slack = (most - least) / 2;
    struct request first = result;
    struct request second = operand_of(result, result.type, integer_range(0, slack));
    switch (op) {
    case SpvOpIAdd:
        first.domain.most -= slack;
        return apply_to_two(generator, op, result.type, first, second);
    case SpvOpISub:
        first.domain.least += slack;
        return apply_to_two(generator, op, result.type, first, second);
    case SpvOpIMul:
        first.domain.most /= 3;
        second.domain = integer_range(1, 3);
        return least >= 0 && least <= first.domain.most
                   ? apply_to_two(generator, op, result.type, first, second)
                   : 0;
    case SpvOpUMod:
    case SpvOpBitwiseAnd:
        return confine(generator, op, result);
    default:
        return least >= 0 && most <= INT8_MAX ? make_resize(generator, op, result) : 0;
    }
}
