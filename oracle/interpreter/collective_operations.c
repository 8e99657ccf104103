// Votes, broadcasts, reductions and scans of work-groups and sub-groups.
#include "oracle/interpreter/machine.h"

#include <math.h>

// What the members so far come to.
struct total {
    struct lane lane; // of integers and bools; of floats only the tag
    double real;
    double magnitude; // the sum of the finite terms' magnitudes
    double quantum;   // the greatest power of two that divides them all
    bool has_zero[2]; // by sign
};

static bool is_on_floats(SpvOp op)
{
    return op == SpvOpGroupFAdd || op == SpvOpGroupFMin || op == SpvOpGroupFMax;
}

static struct total identity(SpvOp op, uint32_t width)
{
    const uint64_t sign = UINT64_C(1) << (width - 1);
    return (struct total){.lane = {op == SpvOpGroupAll    ? 1
                                   : op == SpvOpGroupUMin ? truncate_bits(UINT64_MAX, width)
                                   : op == SpvOpGroupSMin ? sign - 1
                                   : op == SpvOpGroupSMax ? sign
                                                          : 0,
                                   TAG_COMPUTED},
                          .real = op == SpvOpGroupFMin   ? INFINITY
                                  : op == SpvOpGroupFMax ? -INFINITY
                                                         : 0,
                          .quantum = INFINITY};
}

static uint64_t combine_integers(SpvOp op, uint64_t a, uint64_t b, uint32_t width)
{
    switch (op) {
    case SpvOpGroupAll:
        return a && b;
    case SpvOpGroupAny:
        return a || b;
    case SpvOpGroupUMin:
        return MIN(a, b);
    case SpvOpGroupUMax:
        return MAX(a, b);
    case SpvOpGroupSMin:
        return sign_extend(a, width) < sign_extend(b, width) ? a : b;
    case SpvOpGroupSMax:
        return sign_extend(a, width) > sign_extend(b, width) ? a : b;
    default:
        return truncate_bits(a + b, width);
    }
}

static double lowest_bit(double number)
{
    int exponent = 0;
    const uint64_t digits = (uint64_t)ldexp(frexp(fabs(number), &exponent), 53);
    return ldexp(1, exponent - 53 + __builtin_ctzll(digits));
}

static void add_real(struct total *total, SpvOp op, struct real term)
{
    const bool is_loose = isnan(term.value) || term.tag == TAG_ROUNDED;
    total->lane.tag = combine_tags(total->lane.tag, tag_is_known(term.tag) && !is_loose
                                                        ? TAG_COMPUTED
                                                        : combine_tags(term.tag, TAG_UNSPECIFIED));
    if (term.value == 0) {
        total->has_zero[signbit(term.value) != 0] = true;
    } else if (isfinite(term.value)) {
        total->magnitude += fabs(term.value);
        total->quantum = fmin(total->quantum, lowest_bit(term.value));
    }
    total->real = op == SpvOpGroupFAdd   ? total->real + term.value
                  : op == SpvOpGroupFMin ? fmin(total->real, term.value)
                                         : fmax(total->real, term.value);
}

// Floats may be added in any order. All orders agree if every partial sum is exact and normal. A
// sum of negative zeros depends on whether it starts from the identity.
static bool sum_is_fixed(const struct total *total, uint32_t width)
{
    if (total->magnitude == 0)
        return total->real != 0 || total->has_zero[0] || !total->has_zero[1];
    const int digits = width == 16 ? 11 : width == 32 ? 24 : 53;
    const struct rounded least = float_from_double(total->quantum, width, SpvFPRoundingModeRTE);
    const struct rounded most = float_from_double(total->magnitude, width, SpvFPRoundingModeRTE);
    return total->magnitude < ldexp(total->quantum, digits) && !most.is_inexact &&
           !float_may_be_flushed(least.bits, width);
}

static struct lane outcome(const struct machine *machine, const struct total *total, SpvOp op,
                           uint32_t width)
{
    if (!is_on_floats(op))
        return total->lane;
    const bool is_fixed = op == SpvOpGroupFAdd
                              ? sum_is_fixed(total, width)
                              : total->real != 0 || !total->has_zero[0] || !total->has_zero[1];
    const bool is_known = is_fixed && !machine->has_relaxed_floats;
    return real_result(machine, float_from_double(total->real, width, SpvFPRoundingModeRTE), width,
                       is_known ? total->lane.tag : combine_tags(total->lane.tag, TAG_UNSPECIFIED),
                       false);
}

static void accumulate(struct machine *machine, struct work_item *const *members, size_t count)
{
    const struct instruction *instruction = members[0]->barrier;
    const SpvOp op = instruction->op;
    const bool is_vote = op == SpvOpGroupAll || op == SpvOpGroupAny;
    const uint32_t manner = is_vote ? SpvGroupOperationReduce : instruction->operands[1];
    const struct type *type = machine->test->types[instruction->type];
    if (manner > SpvGroupOperationExclusiveScan || type_is_composite(type) ||
        type->kind != (is_vote            ? TYPE_BOOL
                       : is_on_floats(op) ? TYPE_FLOAT
                                          : TYPE_INT) ||
        case_type_of(machine->test, instruction->operands[is_vote ? 1 : 2]) != type)
        machine_unsupported(machine, "the reference has only reductions and scans of scalars");
    struct total total = identity(op, type->bits);
    for (size_t i = 0; i < count; i++) {
        machine->item = members[i];
        const struct total before = total;
        const struct lane term =
            value_lane(machine_operand(machine, instruction, is_vote ? 1 : 2), 0);
        if (is_on_floats(op))
            add_real(&total, op, real_read(machine, instruction, term, type->bits));
        else
            total.lane = (struct lane){combine_integers(op, total.lane.bits, term.bits, type->bits),
                                       computed_tag(machine, total.lane.tag, term.tag)};
        if (manner != SpvGroupOperationReduce)
            value_set_lane(machine_result(machine, instruction), 0,
                           outcome(machine,
                                   manner == SpvGroupOperationExclusiveScan ? &before : &total, op,
                                   type->bits));
    }
    const struct lane all = outcome(machine, &total, op, type->bits);
    for (size_t i = 0; i < count && manner == SpvGroupOperationReduce; i++) {
        machine->item = members[i];
        value_set_lane(machine_result(machine, instruction), 0, all);
    }
}

static bool is_choice_open(const struct machine *machine, const struct work_item *item)
{
    return item->meeting == SpvScopeSubgroup && machine->sub_groups.size == 0;
}

// The member that the current work-item names.
static size_t broadcast_source(struct machine *machine, size_t count)
{
    const struct value *id = machine_operand(machine, machine->item->barrier, 2);
    const size_t *sizes =
        machine->item->meeting == SpvScopeSubgroup ? (size_t[]){count, 1, 1} : machine->local_size;
    const size_t lanes = type_lane_count(id->type);
    size_t source = 0;
    for (size_t d = 3; d-- > 0;) {
        if (lanes > 3 || (d >= lanes && sizes[d] > 1))
            machine_unsupported(machine, "the id does not have the work-group's dimensions");
        const uint64_t part = d < lanes ? machine_decide(machine, value_lane(id, d), "the id") : 0;
        if (part >= sizes[d])
            machine_undefined(machine, "the id is outside the group");
        source = source * sizes[d] + part;
    }
    return source;
}

static void broadcast(struct machine *machine, struct work_item *const *members, size_t count)
{
    const struct instruction *instruction = members[0]->barrier;
    size_t source = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        machine->item = members[i];
        const struct lane id = value_lane(machine_operand(machine, instruction, 2), 0);
        if (is_choice_open(machine, members[i])) {
            machine->reference->may_overrun_sub_group |= !tag_is_known(id.tag) || id.bits > 0;
            if (!tag_is_known(id.tag) && combine_tags(id.tag, id.tag) == TAG_UNSPECIFIED)
                continue;
        }
        const size_t named = broadcast_source(machine, count);
        if (source != SIZE_MAX && named != source) {
            machine->reference->is_between_work_items = true;
            machine_undefined(machine, "the id differs between the work-items of the group");
        }
        source = named;
    }
    machine->item = members[source == SIZE_MAX ? 0 : source];
    const struct value *value = machine_operand(machine, instruction, 1);
    for (size_t i = 0; i < count; i++) {
        machine->item = members[i];
        value_put(machine, machine_result(machine, instruction), 0, value);
    }
}

// Any member could have had a part in any result.
static void blur_results(struct machine *machine, struct work_item *const *members, size_t count)
{
    const struct instruction *instruction = members[0]->barrier;
    for (size_t i = 0; i < count; i++) {
        const struct value *result = &members[i]->locals[instruction->id].value;
        for (size_t at = 0; at < result->type->size; at++)
            result->tags[at] = combine_tags(result->tags[at], TAG_UNSPECIFIED);
    }
    machine_spend(machine, count);
}

void collective_finish(struct machine *machine, struct work_item *const *members, size_t count)
{
    if (members[0]->barrier->op == SpvOpGroupBroadcast)
        broadcast(machine, members, count);
    else
        accumulate(machine, members, count);
    if (is_choice_open(machine, members[0]))
        blur_results(machine, members, count);
}

const struct operation collective_operations[] = {
    {SpvOpGroupAll, machine_wait},       {SpvOpGroupAny, machine_wait},
    {SpvOpGroupIAdd, machine_wait},      {SpvOpGroupFAdd, machine_wait},
    {SpvOpGroupFMin, machine_wait},      {SpvOpGroupUMin, machine_wait},
    {SpvOpGroupSMin, machine_wait},      {SpvOpGroupFMax, machine_wait},
    {SpvOpGroupUMax, machine_wait},      {SpvOpGroupSMax, machine_wait},
    {SpvOpGroupBroadcast, machine_wait}, {0},
};
