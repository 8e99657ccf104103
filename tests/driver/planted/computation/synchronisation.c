// Faults in what work-items do together: barriers and atomics.
#include "tests/driver/planted/computation/computation.h"

// Whether a compiler that turns a group into loops fails to keep a value for each work-item.
typedef bool omission(struct machine *machine, const struct instruction *barrier,
                      const struct instruction *value);

// Whether it is a number that the work-item has on every way to the barrier.
static bool crosses(struct machine *machine, const struct instruction *barrier,
                    const struct instruction *value)
{
    if (!value->type || !machine->item->locals[value->id].value.type)
        return false;
    const struct type *lane = type_lane(result_type(machine, value));
    const struct block *block = block_of(machine, value);
    return lane->kind != TYPE_POINTER && !is_aggregate(lane) &&
           (!block || block_dominates(block, block_of(machine, barrier)));
}

// After a barrier, each work-item has the last one's values. That one is the last to arrive.
static bool share(struct machine *machine, const struct instruction *instruction, omission *omits)
{
    if (!machine->item)
        return false;
    const bool is_last = index_in_group(machine) + 1 == group_size(machine);
    const struct instruction *barrier = is_last ? instruction : machine->current - 1;
    if (barrier->op != SpvOpControlBarrier ||
        value_lane(machine_operand(machine, barrier, 0), 0).bits != SpvScopeWorkgroup)
        return false;
    for (const struct instruction *value = barrier; value->op != SpvOpFunction; value--) {
        if (!crosses(machine, barrier, value) || !omits(machine, barrier, value))
            continue;
        if (is_last)
            save_in_memo(machine, value->id, value_of(machine, value->id));
        else if (memo_of(machine, value->id)->value.type)
            restore_from_memo(machine, value->id);
    }
    return false;
}

static bool is_condition(struct machine *machine, const struct instruction *barrier,
                         const struct instruction *value)
{
    (void)barrier;
    return result_type(machine, value)->kind == TYPE_BOOL;
}

static bool share_conditions(struct machine *machine, const struct instruction *instruction)
{
    return share(machine, instruction, is_condition);
}

static bool is_carried_by_loop(struct machine *machine, const struct instruction *barrier,
                               const struct instruction *value)
{
    return value->op == SpvOpPhi && block_of(machine, value) == block_of(machine, barrier)->loop;
}

static bool share_loop_phis(struct machine *machine, const struct instruction *instruction)
{
    return share(machine, instruction, is_carried_by_loop);
}

static bool is_helper_parameter(struct machine *machine, const struct instruction *barrier,
                                const struct instruction *value)
{
    (void)barrier;
    return value->op == SpvOpFunctionParameter && machine->item->frames.count > 1;
}

static bool share_parameters(struct machine *machine, const struct instruction *instruction)
{
    return share(machine, instruction, is_helper_parameter);
}

static bool is_past_64_items(struct machine *machine, const struct instruction *barrier,
                             const struct instruction *value)
{
    (void)barrier;
    return index_in_group(machine) >= 64 && yields_vector(machine, value);
}

static bool share_in_wide_groups(struct machine *machine, const struct instruction *instruction)
{
    return share(machine, instruction, is_past_64_items);
}

static bool compare_local_as_signed(struct machine *machine, const struct instruction *atomic)
{
    return atomic->op == SpvOpAtomicUMax &&
           machine_operand(machine, atomic, 0)->type->storage == SpvStorageClassWorkgroup &&
           run_as(machine, atomic, SpvOpAtomicSMax);
}

static bool xor_once_for_a_row(struct machine *machine, const struct instruction *atomic)
{
    if (atomic->op != SpvOpAtomicXor || !has_constant_operand(machine, atomic, 3))
        return false;
    struct memo *memo = memo_of(machine, atomic->id);
    const uint64_t address = value_lane(machine_operand(machine, atomic, 0), 0).bits;
    const bool is_done = memo->owner == row_of_items(machine, 8) && memo->count == address &&
                         !current_block(machine)->loop && machine->item->frames.count == 1;
    *memo = (struct memo){.owner = row_of_items(machine, 8), .count = address};
    // The second time takes the first back.
    if (is_done)
        run_soundly(machine, atomic);
    return false;
}

static bool add_constant_unnegated(struct machine *machine, const struct instruction *atomic)
{
    uint64_t bits = 0;
    return atomic->op == SpvOpAtomicISub && is_splat(machine, atomic, 3, &bits) &&
           sign_extend(bits, result_width(machine, atomic)) < 0 &&
           run_as(machine, atomic, SpvOpAtomicIAdd);
}

static bool add_words_apart(struct machine *machine, const struct instruction *atomic)
{
    if (atomic->op != SpvOpAtomicIAdd || result_width(machine, atomic) != 64)
        return false;
    run_soundly(machine, atomic);
    struct value memory = memory_at(machine, machine_operand(machine, atomic, 0), NULL);
    struct lane sum = value_lane(&memory, 0);
    if ((uint32_t)sum.bits < (uint32_t)value_lane(machine_operand(machine, atomic, 3), 0).bits)
        sum.bits -= UINT64_C(1) << 32;
    value_set_lane(&memory, 0, sum);
    return true;
}

static bool return_new_value(struct machine *machine, const struct instruction *atomic)
{
    if (atomic->op != SpvOpAtomicIDecrement)
        return false;
    run_soundly(machine, atomic);
    struct value *result = value_of(machine, atomic->id);
    const struct lane old = value_lane(result, 0);
    value_set_lane(result, 0, (struct lane){old.bits - 1, old.tag});
    return true;
}

static bool return_comparator(struct machine *machine, const struct instruction *atomic)
{
    if (atomic->op != SpvOpAtomicCompareExchange)
        return false;
    run_soundly(machine, atomic);
    struct value *result = value_of(machine, atomic->id);
    if (tag_is_known(value_lane(result, 0).tag))
        value_put(machine, result, 0, machine_operand(machine, atomic, 5));
    return true;
}

const struct fault_kind synchronisation_faults[] = {
    {"barrier-bool-shared", TRANSLATION, .miscompile = share_conditions},
    {"barrier-phi-shared", TRANSLATION, .miscompile = share_loop_phis},
    {"barrier-parameter-shared", TRANSLATION, .miscompile = share_parameters},
    {"barrier-wide-group", TRANSLATION, .miscompile = share_in_wide_groups},
    {"atomic-umax-signed", TRANSLATION, .miscompile = compare_local_as_signed},
    {"atomic-xor-once", TRANSLATION, .miscompile = xor_once_for_a_row},
    {"atomic-sub-negative", TRANSLATION, .miscompile = add_constant_unnegated},
    {"atomic-carry-lost", TRANSLATION, .miscompile = add_words_apart},
    {"decrement-returns-new", TRANSLATION, .miscompile = return_new_value},
    {"exchange-never-fails", TRANSLATION, .miscompile = return_comparator},
    {0},
};
