// Faults that only a global offset or a partial work-group shows.
#include "tests/driver/planted/computation/computation.h"

typedef uint64_t built_in_rule(const struct machine *machine, size_t dimension, uint64_t right);

static bool load_by_rule(struct machine *machine, const struct instruction *load, SpvBuiltIn name,
                         built_in_rule *rule)
{
    if (!loads_built_in(machine, load, name))
        return false;
    run_soundly(machine, load);
    struct value *value = value_of(machine, load->id);
    for (size_t d = 0; d < type_lane_count(value->type); d++) {
        const struct lane right = value_lane(value, d);
        value_set_lane(value, d, (struct lane){rule(machine, d, right.bits), right.tag});
    }
    return true;
}

static uint64_t plus_offset_groups(const struct machine *machine, size_t d, uint64_t right)
{
    return right + machine->global_offset[d] / machine->enqueued_size[d];
}

static bool offset_group_id(struct machine *machine, const struct instruction *load)
{
    return load_by_rule(machine, load, SpvBuiltInWorkgroupId, plus_offset_groups);
}

static uint64_t plus_offset(const struct machine *machine, size_t d, uint64_t right)
{
    return right + machine->global_offset[d];
}

static bool offset_global_size(struct machine *machine, const struct instruction *load)
{
    return load_by_rule(machine, load, SpvBuiltInGlobalSize, plus_offset);
}

static void cut_offset(struct call *call)
{
    for (size_t d = 0; d < call->run->dimensions; d++)
        call->run->offset[d] &= UINT32_MAX;
}

static void lose_second_offset(struct call *call)
{
    call->run->offset[1] = 0;
}

static uint64_t own_side(const struct machine *machine, size_t d, uint64_t right)
{
    (void)right;
    return machine->local_size[d];
}

static bool shrink_enqueued_size(struct machine *machine, const struct instruction *load)
{
    return load_by_rule(machine, load, SpvBuiltInEnqueuedWorkgroupSize, own_side);
}

static uint64_t full_groups(const struct machine *machine, size_t d, uint64_t right)
{
    (void)right;
    return machine->global_size[d] / machine->enqueued_size[d];
}

static bool count_full_groups(struct machine *machine, const struct instruction *load)
{
    return load_by_rule(machine, load, SpvBuiltInNumWorkgroups, full_groups);
}

static uint64_t index_by_full_sides(const struct machine *machine, size_t d, uint64_t right)
{
    (void)d, (void)right;
    const size_t *id = machine->item->local_id;
    return (id[2] * machine->enqueued_size[1] + id[1]) * machine->enqueued_size[0] + id[0];
}

static bool leave_gaps_in_index(struct machine *machine, const struct instruction *load)
{
    return load_by_rule(machine, load, SpvBuiltInLocalInvocationIndex, index_by_full_sides);
}

static void drop_partial_row(struct call *call)
{
    struct step *run = call->run;
    if (run->dimensions > 1 && run->local[1] && run->global[1] > run->local[1])
        run->global[1] -= run->global[1] % run->local[1];
}

const struct fault_kind work_size_faults[] = {
    {"offset-in-group-id", TRANSLATION, .miscompile = offset_group_id},
    {"offset-in-global-size", TRANSLATION, .miscompile = offset_global_size},
    {"offset-32-bits", DISPATCH, .strike = cut_offset},
    {"offset-second-lost", DISPATCH, .strike = lose_second_offset},
    {"partial-enqueued-size", TRANSLATION, .miscompile = shrink_enqueued_size},
    {"partial-not-counted", TRANSLATION, .miscompile = count_full_groups},
    {"partial-index-gaps", TRANSLATION, .miscompile = leave_gaps_in_index},
    {"partial-row-dropped", DISPATCH, .strike = drop_partial_row},
    {0},
};
