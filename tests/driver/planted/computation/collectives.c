// Faults in work-group and sub-group functions.
#include "tests/driver/planted/computation/computation.h"

enum { WARP = 32 };

// The work-items that have just met at a collective. Each has its right result.
struct meeting {
    const struct instruction *instruction;
    struct work_item **members;
    size_t count;
    bool is_sub_group;
};

// All of a group run these together, which is not so of the non-uniform instructions.
static bool is_uniform_collective(const struct instruction *instruction)
{
    return instruction->op >= SpvOpGroupAll && instruction->op <= SpvOpGroupSMax;
}

// True as the first member goes on from a collective, while the others still wait.
static bool has_met(struct machine *machine, struct meeting *meeting)
{
    if (!machine->item)
        return false;
    struct executable *executable = (struct executable *)machine;
    const size_t index = index_in_group(machine);
    if (is_uniform_collective(machine->current)) {
        while (executable->waiters.count <= index)
            APPEND(machine->arena, executable->waiters, NULL);
        executable->waiters.items[index] = machine->item;
    }
    if (!is_uniform_collective(machine->current - 1))
        return false;
    const bool is_sub_group = machine->item->meeting == SpvScopeSubgroup;
    const size_t stride = is_sub_group ? sub_group_stride(machine) : group_size(machine);
    *meeting = (struct meeting){machine->current - 1, &executable->waiters.items[index],
                                MIN(stride, group_size(machine) - index), is_sub_group};
    return index % stride == 0;
}

static bool is_manner(const struct meeting *meeting, SpvGroupOperation manner)
{
    const SpvOp op = meeting->instruction->op;
    return op != SpvOpGroupAll && op != SpvOpGroupAny && op != SpvOpGroupBroadcast &&
           meeting->instruction->operands[1] == (uint32_t)manner;
}

static struct value *result_of(const struct meeting *meeting, size_t member)
{
    return &meeting->members[member]->locals[meeting->instruction->id].value;
}

static struct value operand_of(struct machine *machine, const struct meeting *meeting,
                               size_t member, uint32_t index)
{
    struct work_item *item = machine->item;
    machine->item = meeting->members[member];
    const struct value operand = *machine_operand(machine, meeting->instruction, index);
    machine->item = item;
    return operand;
}

static uint64_t combine(SpvOp op, uint64_t a, uint64_t b, uint32_t width)
{
    if (op == SpvOpGroupIAdd)
        return truncate_bits(a + b, width);
    const bool is_signed = op == SpvOpGroupSMin || op == SpvOpGroupSMax;
    const bool is_less = is_signed ? sign_extend(a, width) < sign_extend(b, width) : a < b;
    return is_less == (op == SpvOpGroupSMin || op == SpvOpGroupUMin) ? a : b;
}

// Gives one member what the integers of the members from `first` up to `end` come to.
static void give_total(struct machine *machine, const struct meeting *meeting, SpvOp op,
                       size_t member, size_t first, size_t end)
{
    struct value *result = result_of(meeting, member);
    if (result->type->kind != TYPE_INT || first == end)
        return;
    struct lane total = value_lane(result, 0);
    for (size_t m = first; m < end; m++) {
        const struct value operand = operand_of(machine, meeting, m, 2);
        const uint64_t term = value_lane(&operand, 0).bits;
        total.bits = m == first ? term : combine(op, total.bits, term, result->type->bits);
    }
    value_set_lane(result, 0, total);
}

static void give_all(struct machine *machine, const struct meeting *meeting, struct value value)
{
    for (size_t m = 0; m < meeting->count; m++)
        if (result_of(meeting, m)->bytes != value.bytes)
            value_put(machine, result_of(meeting, m), 0, &value);
}

// These change the results afterwards, and so leave the instruction at hand alone.

static bool scan_each_warp_alone(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && is_manner(&meeting, SpvGroupOperationInclusiveScan))
        for (size_t m = WARP; m < meeting.count; m++)
            give_total(machine, &meeting, meeting.instruction->op, m, m - m % WARP, m + 1);
    return false;
}

static bool reduce_by_halving(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && !meeting.is_sub_group &&
        is_manner(&meeting, SpvGroupOperationReduce)) {
        const size_t power = (size_t)1 << (63 - __builtin_clzll(meeting.count));
        give_total(machine, &meeting, meeting.instruction->op, 0, 0, power);
        give_all(machine, &meeting, *result_of(&meeting, 0));
    }
    return false;
}

static bool keep_scratch_sum(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (!has_met(machine, &meeting) || meeting.is_sub_group ||
        meeting.instruction->op != SpvOpGroupIAdd || !is_manner(&meeting, SpvGroupOperationReduce))
        return false;
    struct memo *memo = memo_of(machine, meeting.instruction->id);
    struct lane sum = value_lane(result_of(&meeting, 0), 0);
    sum.bits += memo->owner == row_of_items(machine, 1) ? memo->count : 0;
    *memo = (struct memo){.owner = row_of_items(machine, 1), .count = sum.bits};
    value_set_lane(result_of(&meeting, 0), 0, sum);
    give_all(machine, &meeting, *result_of(&meeting, 0));
    return false;
}

static bool shift_in_zero(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && meeting.instruction->op == SpvOpGroupSMax &&
        is_manner(&meeting, SpvGroupOperationExclusiveScan))
        zero_last_leaf(result_of(&meeting, 0));
    return false;
}

static bool take_signed_minimum(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && meeting.is_sub_group &&
        meeting.instruction->op == SpvOpGroupUMin &&
        result_width(machine, meeting.instruction) == 64)
        for (size_t m = 0; m < meeting.count; m++)
            give_total(machine, &meeting, SpvOpGroupSMin, m, 0,
                       is_manner(&meeting, SpvGroupOperationReduce)
                           ? meeting.count
                           : m + is_manner(&meeting, SpvGroupOperationInclusiveScan));
    return false;
}

static bool count_idle_lanes(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && meeting.is_sub_group &&
        meeting.instruction->op == SpvOpGroupAll && meeting.count < machine->sub_groups.size)
        for (size_t m = 0; m < meeting.count; m++)
            value_set_lane(result_of(&meeting, m), 0, (struct lane){false, TAG_COMPUTED});
    return false;
}

static bool broadcast_in_first_group(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && meeting.is_sub_group &&
        meeting.instruction->op == SpvOpGroupBroadcast &&
        machine->item->number > group_size(machine))
        give_all(machine, &meeting, operand_of(machine, &meeting, 0, 1));
    return false;
}

static bool broadcast_from_first_row(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && !meeting.is_sub_group &&
        meeting.instruction->op == SpvOpGroupBroadcast) {
        const size_t x = value_lane(machine_operand(machine, meeting.instruction, 2), 0).bits;
        give_all(machine, &meeting, operand_of(machine, &meeting, x, 1));
    }
    return false;
}

// As if idle work-items filled the group, and the last of those held the result.
static bool reduce_into_idle_item(struct machine *machine, const struct instruction *next)
{
    (void)next;
    struct meeting meeting;
    if (has_met(machine, &meeting) && !meeting.is_sub_group && machine->group_shape &&
        is_manner(&meeting, SpvGroupOperationReduce))
        for (size_t i = 0; i < meeting.count; i++)
            zero_last_leaf(result_of(&meeting, i));
    return false;
}

static bool report_full_size(struct machine *machine, const struct instruction *load)
{
    if (!loads_built_in(machine, load, SpvBuiltInSubgroupSize))
        return false;
    run_soundly(machine, load);
    struct value *size = value_of(machine, load->id);
    value_set_lane(size, 0, (struct lane){sub_group_stride(machine), value_lane(size, 0).tag});
    return true;
}

const struct fault_kind collective_faults[] = {
    {"scan-restarts", TRANSLATION, .miscompile = scan_each_warp_alone},
    {"reduce-tail-dropped", TRANSLATION, .miscompile = reduce_by_halving},
    {"reduce-scratch-kept", TRANSLATION, .miscompile = keep_scratch_sum},
    {"scan-identity-zero", TRANSLATION, .miscompile = shift_in_zero},
    {"sub-group-umin-signed", TRANSLATION, .miscompile = take_signed_minimum},
    {"vote-counts-idle", TRANSLATION, .miscompile = count_idle_lanes},
    {"broadcast-one-group", TRANSLATION, .miscompile = broadcast_in_first_group},
    {"broadcast-first-row", TRANSLATION, .miscompile = broadcast_from_first_row},
    {"sub-group-size-full", TRANSLATION, .miscompile = report_full_size},
    {"partial-reduce-idle", TRANSLATION, .miscompile = reduce_into_idle_item},
    {0},
};
