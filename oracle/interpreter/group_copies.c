// Asynchronous copies. The bytes move at once, but they are the copy's until the work-group has
// waited for its event. An event is a number, and 0 is the null event.
#include "oracle/interpreter/collectives.h"
#include "oracle/interpreter/memory.h"

enum { TARGET = 1, SOURCE, COUNT, STRIDE, EVENT };
enum { CHECKS_PER_STEP = 8 };

void group_copies_check(struct machine *machine, struct pointer pointer, size_t size,
                        enum access access)
{
    const size_t offset = (size_t)pointer.offset;
    const bool writes = access_writes(access);
    machine_spend(machine, machine->copies.count / CHECKS_PER_STEP);
    for (size_t c = 0; c < machine->copies.count; c++) {
        const struct copied_bytes *copied = &machine->copies.items[c];
        if (copied->object == pointer.object && (writes || copied->is_written) &&
            offset < copied->offset + copied->size && copied->offset < offset + size)
            machine_undefined(machine, "a data race on offset %zu of %s with an asynchronous copy",
                              offset, machine->objects.items[pointer.object].name);
    }
}

static struct pointer uniform_pointer(struct machine *machine, struct members members,
                                      uint32_t operand)
{
    const struct pointer first =
        pointer_follow(machine, member_operand(machine, members.items[0], operand));
    for (size_t i = 1; i < members.count; i++) {
        const struct pointer own =
            pointer_follow(machine, member_operand(machine, members.items[i], operand));
        if (own.object != first.object || own.offset != first.offset)
            machine_undefined(machine, "a pointer differs between the work-items of the group");
    }
    return first;
}

static uint64_t uniform_number(struct machine *machine, struct members members, uint32_t operand,
                               const char *what)
{
    require_uniform(machine, members, operand, what);
    return machine_decide_operand(machine, machine->current, operand, what);
}

static void require_pending(struct machine *machine, uint64_t event)
{
    machine_spend(machine, machine->copies.count / CHECKS_PER_STEP);
    for (size_t c = 0; c < machine->copies.count; c++)
        if (machine->copies.items[c].event == event)
            return;
    machine_unsupported(machine, "the event is not that of a copy in progress");
}

static struct value claim(struct machine *machine, struct pointer pointer, const struct type *type,
                          uint32_t event, enum access access)
{
    struct value bytes = memory_access(machine, pointer, type->size, type->alignment, access);
    bytes.type = type;
    APPEND(machine->arena, machine->copies,
           (struct copied_bytes){event, pointer.object, (size_t)pointer.offset, type->size,
                                 access == ACCESS_WRITE});
    return bytes;
}

void group_copy_start(struct machine *machine, struct members members)
{
    const struct type *type = member_operand(machine, members.items[0], TARGET)->type->element;
    struct pointer to = uniform_pointer(machine, members, TARGET);
    struct pointer from = uniform_pointer(machine, members, SOURCE);
    const SpvStorageClass storage = machine->objects.items[to.object].storage;
    const bool is_to_local = storage == SpvStorageClassWorkgroup;
    if (!type->has_layout || type_is_aggregate(type) || to.is_guarded ||
        (!is_to_local && storage != SpvStorageClassCrossWorkgroup) ||
        machine->objects.items[from.object].storage !=
            (is_to_local ? SpvStorageClassCrossWorkgroup : SpvStorageClassWorkgroup))
        machine_unsupported(machine, "it must copy numbers between global and local memory");
    const uint64_t count = uniform_number(machine, members, COUNT, "the count");
    const uint64_t stride = uniform_number(machine, members, STRIDE, "the stride");
    if (stride == 0 || stride > INT32_MAX)
        machine_undefined(machine, "the stride is 0, or leads out of any object");
    uint32_t event = (uint32_t)uniform_number(machine, members, EVENT, "the event");
    if (event)
        require_pending(machine, event);
    else
        event = ++machine->events;
    // It has to be waited for even if it copies nothing.
    APPEND(machine->arena, machine->copies, (struct copied_bytes){.event = event});

    machine->item = NULL;
    from.is_guarded = false;
    for (uint64_t i = 0; i < count; i++) {
        const struct value source = claim(machine, from, type, event, ACCESS_READ);
        struct value target = claim(machine, to, type, event, ACCESS_WRITE);
        value_put(machine, &target, 0, &source);
        memory_forget_padding(machine, &target);
        from.offset += (int64_t)(type->size * (is_to_local ? stride : 1));
        to.offset += (int64_t)(type->size * (is_to_local ? 1 : stride));
    }
    for (size_t i = 0; i < members.count; i++)
        value_set_lane(member_result(machine, members.items[i]), 0,
                       (struct lane){event, TAG_COMPUTED});
}

static uint64_t awaited_event(struct machine *machine, struct work_item *member, uint64_t index)
{
    const struct value *list = member_operand(machine, member, 2);
    struct pointer pointer = pointer_follow(machine, list);
    const struct type *type = list->type->element;
    const struct type *whole = machine->objects.items[pointer.object].type;
    if (!type_is_event(type) || !whole || !holds_only_events(whole))
        machine_unsupported(machine, "the list does not hold events");
    pointer.offset += (int64_t)(index * type->size);
    struct value event = memory_access(machine, pointer, type->size, type->alignment, ACCESS_READ);
    event.type = type;
    return machine_decide(machine, value_lane(&event, 0), "the event");
}

void group_copy_wait(struct machine *machine, struct members members)
{
    const uint64_t count = uniform_number(machine, members, 1, "the count");
    for (uint64_t e = 0; e < count; e++) {
        const uint64_t event = awaited_event(machine, members.items[0], e);
        for (size_t i = 1; i < members.count; i++)
            if (awaited_event(machine, members.items[i], e) != event)
                machine_undefined(machine, "the event differs between the work-items of the group");
        require_pending(machine, event);
        size_t kept = 0;
        for (size_t c = 0; c < machine->copies.count; c++)
            if (machine->copies.items[c].event != event)
                machine->copies.items[kept++] = machine->copies.items[c];
        machine->copies.count = kept;
    }
}
