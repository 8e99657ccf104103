// Votes, reductions and scans of work-groups, sub-groups and clusters.
#include "oracle/interpreter/collectives.h"

#include <math.h>

// What the members so far come to.
struct total {
    SpvOp op; // the non-uniform reduction that does the same
    uint32_t width;
    struct lane lane; // of integers and bools; of floats only the tag
    double real;
    bool has_zero[2]; // by sign
    // Of the finite terms' magnitudes:
    double sum, quantum; // the greatest power of two that divides them all
    double large, small,
        odds; // the products of those above 1, of the others, and of their odd parts
};

static SpvOp plain_reduction(SpvOp op)
{
    static const SpvOp same[][2] = {
        {SpvOpGroupAll, SpvOpGroupNonUniformLogicalAnd},
        {SpvOpGroupAny, SpvOpGroupNonUniformLogicalOr},
        {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformLogicalAnd},
        {SpvOpGroupNonUniformAny, SpvOpGroupNonUniformLogicalOr},
        {SpvOpGroupIAdd, SpvOpGroupNonUniformIAdd},
        {SpvOpGroupFAdd, SpvOpGroupNonUniformFAdd},
        {SpvOpGroupFMin, SpvOpGroupNonUniformFMin},
        {SpvOpGroupUMin, SpvOpGroupNonUniformUMin},
        {SpvOpGroupSMin, SpvOpGroupNonUniformSMin},
        {SpvOpGroupFMax, SpvOpGroupNonUniformFMax},
        {SpvOpGroupUMax, SpvOpGroupNonUniformUMax},
        {SpvOpGroupSMax, SpvOpGroupNonUniformSMax},
    };
    for (size_t i = 0; i < COUNT_OF(same); i++)
        if (same[i][0] == op)
            return same[i][1];
    return op;
}

static enum type_kind kind_of_terms(SpvOp op)
{
    return op >= SpvOpGroupNonUniformLogicalAnd ? TYPE_BOOL
           : op == SpvOpGroupNonUniformFAdd || op == SpvOpGroupNonUniformFMul ||
                   op == SpvOpGroupNonUniformFMin || op == SpvOpGroupNonUniformFMax
               ? TYPE_FLOAT
               : TYPE_INT;
}

static uint64_t integer_identity(SpvOp op, uint32_t width)
{
    const uint64_t sign = UINT64_C(1) << (width - 1);
    switch (op) {
    case SpvOpGroupNonUniformLogicalAnd:
    case SpvOpGroupNonUniformIMul:
        return 1;
    case SpvOpGroupNonUniformUMin:
    case SpvOpGroupNonUniformBitwiseAnd:
        return truncate_bits(UINT64_MAX, width);
    case SpvOpGroupNonUniformSMin:
        return sign - 1;
    case SpvOpGroupNonUniformSMax:
        return sign;
    default:
        return 0;
    }
}

static struct total identity(SpvOp op, uint32_t width)
{
    return (struct total){.op = op,
                          .width = width,
                          .lane = {integer_identity(op, width), TAG_COMPUTED},
                          .real = op == SpvOpGroupNonUniformFMin   ? INFINITY
                                  : op == SpvOpGroupNonUniformFMax ? -INFINITY
                                  : op == SpvOpGroupNonUniformFMul ? 1
                                                                   : 0,
                          .quantum = INFINITY,
                          .large = 1,
                          .small = 1,
                          .odds = 1};
}

static uint64_t combine_integers(SpvOp op, uint64_t a, uint64_t b, uint32_t width)
{
    switch (op) {
    case SpvOpGroupNonUniformLogicalAnd:
    case SpvOpGroupNonUniformBitwiseAnd:
        return a & b;
    case SpvOpGroupNonUniformLogicalOr:
    case SpvOpGroupNonUniformBitwiseOr:
        return a | b;
    case SpvOpGroupNonUniformLogicalXor:
    case SpvOpGroupNonUniformBitwiseXor:
        return a ^ b;
    case SpvOpGroupNonUniformUMin:
        return MIN(a, b);
    case SpvOpGroupNonUniformUMax:
        return MAX(a, b);
    case SpvOpGroupNonUniformSMin:
        return sign_extend(a, width) < sign_extend(b, width) ? a : b;
    case SpvOpGroupNonUniformSMax:
        return sign_extend(a, width) > sign_extend(b, width) ? a : b;
    case SpvOpGroupNonUniformIMul:
        return truncate_bits(a * b, width);
    default:
        return truncate_bits(a + b, width);
    }
}

static double lowest_bit(double number)
{
    int exponent = 0;
    const uint64_t digits = (uint64_t)ldexp(frexp(number, &exponent), 53);
    return ldexp(1, exponent - 53 + __builtin_ctzll(digits));
}

static void add_real(struct total *total, struct real term)
{
    const bool is_loose = isnan(term.value) || term.tag == TAG_ROUNDED;
    total->lane.tag = combine_tags(total->lane.tag, tag_is_known(term.tag) && !is_loose
                                                        ? TAG_COMPUTED
                                                        : combine_tags(term.tag, TAG_UNSPECIFIED));
    const double size = fabs(term.value);
    if (size == 0) {
        total->has_zero[signbit(term.value) != 0] = true;
    } else if (isfinite(size)) {
        total->sum += size;
        total->quantum = fmin(total->quantum, lowest_bit(size));
        *(size > 1 ? &total->large : &total->small) *= size;
        total->odds *= size / lowest_bit(size);
    }
    total->real = total->op == SpvOpGroupNonUniformFAdd   ? total->real + term.value
                  : total->op == SpvOpGroupNonUniformFMul ? total->real * term.value
                  : total->op == SpvOpGroupNonUniformFMin ? fmin(total->real, term.value)
                                                          : fmax(total->real, term.value);
}

static bool is_normal(double number, uint32_t width)
{
    const struct rounded rounded = float_from_double(number, width, SpvFPRoundingModeRTE);
    return isnormal(number) && !rounded.is_inexact && !float_may_be_flushed(rounded.bits, width);
}

// Floats may be combined in any order. All orders agree if every partial result is exact and
// normal. A sum of negative zeros depends on whether it starts from the identity.
static bool is_fixed(const struct total *total)
{
    const uint32_t width = total->width;
    const int digits = width == 16 ? 11 : width == 32 ? 24 : 53;
    if (total->op == SpvOpGroupNonUniformFMul)
        return total->odds < ldexp(1, digits) && is_normal(total->large, width) &&
               is_normal(total->small, width);
    if (total->op != SpvOpGroupNonUniformFAdd)
        return total->real != 0 || !total->has_zero[0] || !total->has_zero[1];
    if (total->sum == 0)
        return total->real != 0 || total->has_zero[0] || !total->has_zero[1];
    return total->sum < ldexp(total->quantum, digits) && is_normal(total->sum, width) &&
           is_normal(total->quantum, width);
}

static struct lane outcome(const struct machine *machine, const struct total *total)
{
    if (kind_of_terms(total->op) != TYPE_FLOAT)
        return total->lane;
    const bool is_known = is_fixed(total) && !machine->has_relaxed_floats;
    return real_result(
        machine, float_from_double(total->real, total->width, SpvFPRoundingModeRTE), total->width,
        is_known ? total->lane.tag : combine_tags(total->lane.tag, TAG_UNSPECIFIED), false);
}

static void accumulate(struct machine *machine, struct members members, uint32_t manner)
{
    const struct instruction *instruction = members.items[0]->barrier;
    const uint32_t operand = is_reduction(instruction->op) ? 2 : 1;
    const struct type *type = machine->test->types[instruction->type];
    const SpvOp op = plain_reduction(instruction->op);
    if (manner > SpvGroupOperationExclusiveScan || type->kind != kind_of_terms(op) ||
        case_type_of(machine->test, instruction->operands[operand]) != type)
        machine_unsupported(machine, "the reference has only reductions and scans of scalars");
    struct total total = identity(op, type->bits);
    for (size_t i = 0; i < members.count; i++) {
        const struct total before = total;
        const struct lane term = value_lane(member_operand(machine, members.items[i], operand), 0);
        if (type->kind == TYPE_FLOAT)
            add_real(&total, real_read(machine, instruction, term, type->bits));
        else
            total.lane = (struct lane){combine_integers(op, total.lane.bits, term.bits, type->bits),
                                       computed_tag(machine, total.lane.tag, term.tag)};
        if (manner != SpvGroupOperationReduce)
            value_set_lane(
                member_result(machine, members.items[i]), 0,
                outcome(machine, manner == SpvGroupOperationExclusiveScan ? &before : &total));
    }
    const struct lane all = outcome(machine, &total);
    for (size_t i = 0; i < members.count && manner == SpvGroupOperationReduce; i++)
        value_set_lane(member_result(machine, members.items[i]), 0, all);
}

static void reduce_clusters(struct machine *machine, struct members members)
{
    machine->item = members.items[0];
    const uint64_t size = machine_decide_operand(machine, machine->item->barrier, 3, "the size");
    if (size == 0 || (size & (size - 1)) || size > members.group_size)
        machine_undefined(machine, "the cluster's size is no power of two within the sub-group");
    machine->reference->may_overrun_sub_group |= size > 1;
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        const size_t cluster = member_lane(machine, members.items[first]) / size;
        while (end < members.count && member_lane(machine, members.items[end]) / size == cluster)
            end++;
        accumulate(machine, (struct members){members.items + first, end - first, size},
                   SpvGroupOperationReduce);
    }
}

void collective_reduce(struct machine *machine, struct members members)
{
    const struct instruction *instruction = members.items[0]->barrier;
    const uint32_t manner =
        is_reduction(instruction->op) ? instruction->operands[1] : SpvGroupOperationReduce;
    if (manner == SpvGroupOperationClusteredReduce && is_non_uniform(instruction->op))
        reduce_clusters(machine, members);
    else
        accumulate(machine, members, manner);
}
