// Runs the work-groups one after another, and a group's work-items in turn from barrier to barrier.
#include "oracle/interpreter/collectives.h"

#include "case/grammar/grammar.h"
#include "oracle/interpreter/memory.h"

static size_t volume(const size_t size[3])
{
    return size[0] * size[1] * size[2];
}

static void split_index(size_t index, const size_t size[3], size_t id[3])
{
    for (size_t d = 0; d < 3; d++) {
        id[d] = index % size[d];
        index /= size[d];
    }
}

void machine_need_local_size(struct machine *machine, const char *what)
{
    if (machine->is_local_size_open)
        machine_unsupported(machine, "%s needs a local size, which the launch leaves to the driver",
                            what);
}

// The global id without the offset.
static size_t position(const struct machine *machine, size_t d)
{
    return machine->group_id[d] * machine->enqueued_size[d] + machine->item->local_id[d];
}

static size_t count_groups(const struct machine *machine, size_t d)
{
    return (machine->global_size[d] + machine->enqueued_size[d] - 1) / machine->enqueued_size[d];
}

size_t machine_global_id(const struct machine *machine, size_t d)
{
    return machine->global_offset[d] + position(machine, d);
}

static struct lane built_in_lane(struct machine *machine, SpvBuiltIn built_in, size_t d)
{
    const size_t *global = machine->global_size;
    const size_t *local_id = machine->item->local_id;
    const byte_tag grouped =
        machine->is_local_size_open && global[d] > 1 ? TAG_UNSPECIFIED : TAG_COMPUTED;
    switch (built_in) {
    case SpvBuiltInWorkDim:
        return (struct lane){machine->dimensions, TAG_COMPUTED};
    case SpvBuiltInGlobalSize:
        return (struct lane){global[d], TAG_COMPUTED};
    case SpvBuiltInGlobalOffset:
        return (struct lane){machine->global_offset[d], TAG_COMPUTED};
    case SpvBuiltInGlobalInvocationId:
        return (struct lane){machine_global_id(machine, d), TAG_COMPUTED};
    case SpvBuiltInGlobalLinearId:
        return (struct lane){(position(machine, 2) * global[1] + position(machine, 1)) * global[0] +
                                 position(machine, 0),
                             TAG_COMPUTED};
    case SpvBuiltInWorkgroupSize:
        return (struct lane){machine->local_size[d], grouped};
    case SpvBuiltInEnqueuedWorkgroupSize:
        return (struct lane){machine->enqueued_size[d], grouped};
    case SpvBuiltInNumWorkgroups:
        return (struct lane){count_groups(machine, d), grouped};
    case SpvBuiltInWorkgroupId:
        return (struct lane){machine->group_id[d], grouped};
    case SpvBuiltInLocalInvocationId:
        return (struct lane){local_id[d], grouped};
    case SpvBuiltInLocalInvocationIndex:
        return (struct lane){machine->item->index,
                             machine->is_local_size_open ? TAG_UNSPECIFIED : TAG_COMPUTED};
    default:
        if (is_sub_group_built_in(built_in))
            return sub_group_built_in(machine, built_in);
        machine_unsupported(machine, "the reference does not know the built-in %s",
                            grammar_name(&grammar_built_ins, built_in));
    }
}

void machine_read_built_in(struct machine *machine, SpvBuiltIn built_in, struct value *value)
{
    const bool is_scalar = built_in == SpvBuiltInWorkDim || built_in == SpvBuiltInGlobalLinearId ||
                           built_in == SpvBuiltInLocalInvocationIndex ||
                           is_sub_group_built_in(built_in);
    const size_t lanes = type_lane_count(value->type);
    for (size_t d = 0; d < MIN(lanes, 3); d++)
        value_set_lane(value, d, built_in_lane(machine, built_in, d));
    if (type_lane(value->type)->kind != TYPE_INT || lanes != (is_scalar ? 1 : 3))
        machine_unsupported(machine, "the built-in %s has an unusual type",
                            grammar_name(&grammar_built_ins, built_in));
}

// A kernel with no barrier needs the state of only one work-item.
static struct work_item *start_item(struct machine *machine, const struct instruction *kernel,
                                    size_t items_before, size_t index)
{
    struct work_item *item = NULL;
    if (machine->idle_items.count > 0) {
        item = machine->idle_items.items[--machine->idle_items.count];
    } else {
        item = machine_alloc(machine, 1, sizeof *item);
        item->locals = machine_alloc(machine, machine->test->module.bound, sizeof(struct local));
    }
    item->number = (uint32_t)(items_before + index + 1);
    item->index = (uint32_t)index;
    split_index(index, machine->local_size, item->local_id);
    item->place = machine->sub_groups.places ? machine->sub_groups.places[index] : (uint32_t)index;
    item->sub_group = (uint16_t)(item->place / sub_group_stride(machine));
    item->local_phase = item->global_phase = 0;
    item->meetings++;
    item->path = item->decision = 0;
    machine->item = item;
    machine->current = kernel;
    machine_enter(machine, kernel, NULL);
    return item;
}

void machine_wait(struct machine *machine, const struct instruction *instruction)
{
    const uint64_t scope = machine_decide_operand(machine, instruction, 0, "the scope");
    if (scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup)
        machine_unsupported(machine, "only work-groups and sub-groups can meet");
    if (scope != SpvScopeSubgroup && is_non_uniform(instruction->op))
        machine_unsupported(machine, "a non-uniform instruction must be for the sub-group");
    if (scope != SpvScopeWorkgroup && is_group_copy(instruction->op))
        machine_unsupported(machine, "an asynchronous copy must be for the work-group");
    machine_need_local_size(
        machine, instruction->op == SpvOpControlBarrier ? "a barrier" : "a group instruction");
    if (scope == SpvScopeSubgroup)
        sub_groups_note_use(machine);
    machine->item->barrier = instruction;
    machine->item->meeting = (SpvScope)scope;
    machine->item->fences = 0;
}

// The work-items of a group in two orders. Those that have finished are NULL.
struct crew {
    struct work_item **by_id, **by_place;
    struct work_item **active; // room for those that run a non-uniform instruction
    size_t count;
};

// Until it waits or has finished.
static void advance(struct machine *machine, const struct crew *crew, struct work_item *item)
{
    machine->item = item;
    item->barrier = NULL;
    while (item->frames.count > 0 && !item->barrier)
        (machine->recorder ? recorder_execute : machine_execute)(machine, item->next++);
    if (!item->barrier)
        APPEND(machine->arena, machine->idle_items, item);
    crew->by_id[item->index] = crew->by_place[item->place] = item->barrier ? item : NULL;
}

static _Noreturn void report_divergence(struct machine *machine, const struct work_item *waiter,
                                        const char *how)
{
    const bool is_open = waiter->meeting == SpvScopeSubgroup && machine->sub_groups.size == 0;
    machine->reference->is_between_work_items = true;
    machine_undefined(machine, "a divergent %s%s: %s",
                      waiter->barrier->op == SpvOpControlBarrier ? "barrier" : "group instruction",
                      is_open ? ", if the work-group is one sub-group" : "", how);
}

static void check_arrival(struct machine *machine, const struct work_item *waiter,
                          struct work_item *const *members, size_t count)
{
    const uint64_t place = loops_position(machine, waiter);
    for (size_t i = 0; i < count; i++)
        if (!members[i])
            report_divergence(machine, waiter,
                              "some work-items of the group end without reaching it");
    for (size_t i = 0; i < count; i++) {
        if (members[i]->barrier != waiter->barrier || members[i]->fences != waiter->fences ||
            members[i]->meeting != waiter->meeting)
            report_divergence(machine, waiter, "some work-items of the group wait at another");
        if (loops_position(machine, members[i]) != place)
            report_divergence(machine, waiter,
                              "work-items reach it in different calls or iterations");
    }
}

static void order_memory(struct machine *machine, struct work_item *const *members, size_t count)
{
    const bool is_local = members[0]->fences & SpvMemorySemanticsWorkgroupMemoryMask;
    const bool is_global = members[0]->fences & SpvMemorySemanticsCrossWorkgroupMemoryMask;
    if (members[0]->meeting == SpvScopeWorkgroup) {
        machine->local_epochs.now += is_local;
        machine->global_epochs.now += is_global;
        return;
    }
    // While the choice is not known, each work-item may be a sub-group of its own.
    for (size_t i = 0; i < count && machine->sub_groups.size; i++) {
        if (is_local && members[i]->local_phase < UINT16_MAX)
            members[i]->local_phase++;
        if (is_global && members[i]->global_phase < UINT16_MAX)
            members[i]->global_phase++;
    }
}

// If one of the members waits for just these, lets them all go on.
static bool meet(struct machine *machine, const struct crew *crew, SpvScope scope,
                 struct work_item *const *members, size_t count)
{
    const struct work_item *waiter = NULL;
    for (size_t i = 0; i < count && !waiter; i++)
        if (members[i] && members[i]->meeting == scope)
            waiter = members[i];
    if (!waiter)
        return false;
    machine->current = waiter->barrier;
    check_arrival(machine, waiter, members, count);
    if (waiter->barrier->op != SpvOpControlBarrier)
        collective_finish(machine, (struct members){members, count, count});
    else
        order_memory(machine, members, count);
    for (size_t i = 0; i < count; i++) {
        members[i]->meetings++;
        members[i]->path = 0;
        advance(machine, crew, members[i]);
    }
    return true;
}

// Likewise for a non-uniform instruction. Work-items that have taken the same branches since they
// last had to meet are active together. Nothing says whether those that parted have joined again.
static bool meet_active(struct machine *machine, const struct crew *crew,
                        struct work_item *const *members, size_t count)
{
    const struct work_item *waiter = NULL;
    for (size_t i = 0; i < count && !waiter; i++)
        if (members[i] && is_non_uniform(members[i]->barrier->op))
            waiter = members[i];
    if (!waiter)
        return false;
    machine->current = waiter->barrier;
    size_t active = 0;
    for (size_t i = 0; i < count; i++) {
        if (!members[i])
            continue;
        uint32_t *missed = &members[i]->locals[waiter->barrier->id].missed;
        if (members[i]->barrier != waiter->barrier || members[i]->path != waiter->path)
            *missed = members[i]->meetings;
        else if (*missed == members[i]->meetings)
            machine_unsupported(machine, "work-items reach it by different paths, so drivers may "
                                         "differ on which are active");
        else
            crew->active[active++] = members[i];
    }
    collective_finish(machine, (struct members){crew->active, active, count});
    for (size_t i = 0; i < active; i++)
        advance(machine, crew, crew->active[i]);
    return true;
}

static void run_group(struct machine *machine, const struct instruction *kernel,
                      size_t items_before, const struct crew *crew)
{
    machine->global_epochs.group_start = ++machine->global_epochs.now;
    machine->local_epochs.horizon = machine->local_epochs.group_start = ++machine->local_epochs.now;
    // The first epoch is kept for asynchronous copies.
    machine->global_epochs.now++;
    machine->local_epochs.now++;
    for (size_t i = 0; i < crew->count; i++)
        advance(machine, crew, start_item(machine, kernel, items_before, i));
    const size_t stride = sub_group_stride(machine);
    do {
        for (size_t first = 0; first < crew->count;) {
            struct work_item *const *members = crew->by_place + first;
            const size_t count = MIN(stride, crew->count - first);
            if (!meet_active(machine, crew, members, count) &&
                !meet(machine, crew, SpvScopeSubgroup, members, count))
                first += stride;
        }
    } while (meet(machine, crew, SpvScopeWorkgroup, crew->by_id, crew->count));
    if (machine->copies.count > 0)
        machine_undefined(machine, "the kernel ends without waiting for an asynchronous copy");
}

// The last work-group of a dimension has what is left.
static void choose_group(struct machine *machine, size_t group, const size_t groups[3])
{
    split_index(group, groups, machine->group_id);
    machine->group_shape = 0;
    for (size_t d = 0; d < 3; d++) {
        const size_t full = machine->enqueued_size[d];
        machine->local_size[d] = MIN(full, machine->global_size[d] - machine->group_id[d] * full);
        machine->group_shape |= (size_t)(machine->local_size[d] < full) << d;
    }
    machine->sub_groups = sub_groups_of_shape(machine, machine->group_shape);
}

void machine_run_groups(struct machine *machine, const struct step *run,
                        const struct instruction *kernel)
{
    size_t groups[3];
    machine->dimensions = MAX(run->dimensions, 1);
    for (size_t d = 0; d < 3; d++) {
        machine->global_size[d] = d < run->dimensions ? run->global[d] : 1;
        machine->global_offset[d] = d < run->dimensions ? run->offset[d] : 0;
        machine->enqueued_size[d] = d < run->dimensions && run->local[0] ? run->local[d] : 1;
        groups[d] = count_groups(machine, d);
    }
    machine->is_local_size_open = !run->local[0] && volume(machine->global_size) > 1;
    machine->global_epochs.horizon = machine->global_epochs.now + 1;

    // No work-group is larger than the first.
    choose_group(machine, 0, groups);
    const size_t count = volume(machine->local_size);
    struct work_item **room = machine_alloc(machine, 3 * count, sizeof(struct work_item *));
    struct crew crew = {room, room + count, room + 2 * count, count};
    size_t items_before = 0;
    for (size_t group = 0; group < volume(groups); group++) {
        for (size_t i = 0; i < machine->local_objects.count; i++) {
            const struct object *object = &machine->objects.items[machine->local_objects.items[i]];
            machine_spend_bytes(machine, object->size);
            memset(object->tags, 0, object->size * sizeof(byte_tag));
        }
        choose_group(machine, group, groups);
        crew.count = volume(machine->local_size);
        run_group(machine, kernel, items_before, &crew);
        items_before += crew.count;
    }
}
