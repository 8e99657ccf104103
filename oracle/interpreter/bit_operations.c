// Masks, shifts and bit fields. Optimised code loads a struct as one integer, padding and all, and
// then masks or shifts the padding away; so these keep track of each byte.
#include "oracle/interpreter/memory.h"

static void mask_bytes(const struct machine *machine, SpvOp op, const struct value *a,
                       const struct value *b, struct value *result)
{
    const bool can_absorb = op != SpvOpBitwiseXor && op != SpvOpNot;
    const uint8_t absorbing = op == SpvOpBitwiseOr ? UINT8_MAX : op == SpvOpLogicalOr;
    for (size_t at = 0; at < result->type->size; at++) {
        const bool is_settled =
            can_absorb && ((tag_is_known(a->tags[at]) && a->bytes[at] == absorbing) ||
                           (tag_is_known(b->tags[at]) && b->bytes[at] == absorbing));
        result->tags[at] =
            is_settled ? TAG_COMPUTED : computed_tag(machine, a->tags[at], b->tags[at]);
        if (is_settled)
            result->bytes[at] = absorbing;
    }
}

static void run_bitwise(struct machine *machine, const struct instruction *instruction)
{
    const struct value *first = machine_operand(machine, instruction, 0);
    const struct value *second = machine_operand(machine, instruction, instruction->count > 1);
    struct value *result = machine_result(machine, instruction);
    const uint32_t width = value_width(result);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane a = value_lane(first, i);
        const struct lane b = value_lane(second, i);
        struct lane lane = {0, computed_tag(machine, a.tag, b.tag)};
        integer_evaluate(instruction->op, a.bits, b.bits, width, &lane.bits);
        const bool has_address = a.tag >= TAG_ADDRESS || b.tag >= TAG_ADDRESS;
        value_set_lane(result, i,
                       has_address ? address_arithmetic(machine, instruction->op, a, b, width)
                                   : lane);
        if (has_address || tag_is_known(lane.tag) || lane.tag == TAG_POISON)
            continue;
        const struct value left = value_part(first, i);
        const struct value right = value_part(second, i);
        struct value part = value_part(result, i);
        mask_bytes(machine, instruction->op, &left, &right, &part);
    }
}

// Each byte of the result takes its bits from at most two of the operand's.
static void shift_tags(const struct machine *machine, SpvOp op, const struct value *from,
                       int amount, struct value *result)
{
    const int width = (int)value_width(result);
    for (int at = 0; at < width / 8; at++) {
        const int lowest = 8 * at + (op == SpvOpShiftLeftLogical ? -amount : amount);
        byte_tag tag = TAG_COMPUTED;
        for (int bit = lowest; bit <= lowest + 7; bit += 7)
            if (bit >= 0 && (bit < width || op == SpvOpShiftRightArithmetic))
                tag = computed_tag(machine, tag, from->tags[MIN(bit, width - 1) / 8]);
        result->tags[at] = tag;
    }
}

static bool loses_bits(const struct machine *machine, const struct instruction *instruction,
                       SpvDecoration promise, uint64_t before, uint64_t amount, uint32_t width)
{
    if (!machine_decoration(machine, instruction, promise))
        return false;
    const SpvOp back =
        promise == SpvDecorationNoSignedWrap ? SpvOpShiftRightArithmetic : SpvOpShiftRightLogical;
    uint64_t restored = 0;
    integer_evaluate(back, truncate_bits(before << amount, width), amount, width, &restored);
    return truncate_bits(restored, width) != before;
}

static void run_shift(struct machine *machine, const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    const struct value *base = machine_operand(machine, instruction, 0);
    const struct value *amounts = machine_operand(machine, instruction, 1);
    struct value *result = machine_result(machine, instruction);
    const uint32_t width = value_width(result);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane a = value_lane(base, i);
        const struct lane amount = value_lane(amounts, i);
        struct lane lane = {0, computed_tag(machine, a.tag, amount.tag)};
        if (tag_is_known(amount.tag) &&
            !integer_evaluate(op, a.bits, amount.bits, width, &lane.bits))
            lane.tag = TAG_POISON;
        else if (op == SpvOpShiftLeftLogical && tag_is_known(lane.tag))
            for (SpvDecoration promise = SpvDecorationNoSignedWrap;
                 promise <= SpvDecorationNoUnsignedWrap; promise++)
                if (loses_bits(machine, instruction, promise, a.bits, amount.bits, width))
                    lane.tag = machine_overflow(machine);
        value_set_lane(result, i, lane);
        if (tag_is_known(lane.tag) || lane.tag == TAG_POISON || !tag_is_known(amount.tag))
            continue;
        const struct value from = value_part(base, i);
        struct value part = value_part(result, i);
        shift_tags(machine, op, &from, (int)amount.bits, &part);
    }
}

static uint64_t count_or_reverse(uint32_t op, uint64_t bits, uint32_t width)
{
    uint64_t reversed = 0;
    switch (op) {
    case STD(Clz):
        return bits ? (uint32_t)__builtin_clzll(bits) - (64 - width) : width;
    case STD(Ctz):
        return bits ? (uint32_t)__builtin_ctzll(bits) : width;
    case SpvOpBitReverse:
        for (uint32_t bit = 0; bit < width; bit++)
            reversed = reversed << 1 | (bits >> bit & 1);
        return reversed;
    default:
        return (uint64_t)__builtin_popcountll(bits);
    }
}

static void run_count_or_reverse(struct machine *machine, const struct instruction *instruction)
{
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane lane = value_lane(from, i);
        value_set_lane(
            result, i,
            (struct lane){count_or_reverse(instruction->op, lane.bits, value_width(from)),
                          computed_tag(machine, lane.tag, lane.tag)});
    }
}

static void run_bit_field(struct machine *machine, const struct instruction *instruction)
{
    const struct value *base = machine_operand(machine, instruction, 0);
    const bool inserts = instruction->op == SpvOpBitFieldInsert;
    const struct value *insert = machine_operand(machine, instruction, inserts);
    const struct lane offset = value_lane(machine_operand(machine, instruction, 1U + inserts), 0);
    const struct lane count = value_lane(machine_operand(machine, instruction, 2U + inserts), 0);
    struct value *result = machine_result(machine, instruction);
    const uint32_t width = value_width(result);
    const bool fits = offset.bits <= width && count.bits <= width - offset.bits;
    const byte_tag placed = computed_tag(machine, offset.tag, count.tag);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane a = value_lane(base, i);
        const struct lane b = value_lane(insert, i);
        struct lane lane = {inserts ? a.bits : 0,
                            computed_tag(machine, placed, computed_tag(machine, a.tag, b.tag))};
        if (!fits && tag_is_known(placed))
            lane.tag = TAG_POISON;
        if (fits && count.bits > 0) {
            const uint64_t mask = truncate_bits(UINT64_MAX, (uint32_t)count.bits) << offset.bits;
            lane.bits = inserts
                            ? (a.bits & ~mask) | (b.bits << offset.bits & mask)
                            : (uint64_t)integer_value(a.bits >> offset.bits, (uint32_t)count.bits,
                                                      instruction->op == SpvOpBitFieldSExtract);
        }
        value_set_lane(result, i, lane);
    }
}

static void run_bitselect(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    const struct type *type = type_lane(result->type);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        uint64_t bits[3];
        byte_tag tag = TAG_COMPUTED;
        for (uint32_t o = 0; o < COUNT_OF(bits); o++) {
            const struct lane lane = value_lane(machine_operand(machine, instruction, o), i);
            bits[o] = lane.bits;
            tag = computed_tag(machine, tag,
                               type->kind == TYPE_FLOAT ? float_bits_tag(lane, type->bits)
                                                        : lane.tag);
        }
        value_set_lane(result, i, (struct lane){(bits[0] & ~bits[2]) | (bits[1] & bits[2]), tag});
    }
}

const struct operation bit_operations[] = {
    {SpvOpBitwiseAnd, run_bitwise},
    {SpvOpBitwiseOr, run_bitwise},
    {SpvOpBitwiseXor, run_bitwise},
    {SpvOpNot, run_bitwise},
    {SpvOpLogicalAnd, run_bitwise},
    {SpvOpLogicalOr, run_bitwise},
    {SpvOpShiftLeftLogical, run_shift},
    {SpvOpShiftRightLogical, run_shift},
    {SpvOpShiftRightArithmetic, run_shift},
    {SpvOpBitCount, run_count_or_reverse},
    {SpvOpBitReverse, run_count_or_reverse},
    {STD(Clz), run_count_or_reverse},
    {STD(Ctz), run_count_or_reverse},
    {STD(Popcount), run_count_or_reverse},
    {SpvOpBitFieldInsert, run_bit_field},
    {SpvOpBitFieldSExtract, run_bit_field},
    {SpvOpBitFieldUExtract, run_bit_field},
    {STD(Bitselect), run_bitselect},
    {0},
};
