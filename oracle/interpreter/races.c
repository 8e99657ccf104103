// Finds data races. Two accesses are ordered if one work-item makes both, or if a barrier of their
// work-group or sub-group that covers their memory lies between them. Work-groups run one after
// another, so an access's epoch also tells whether it was this group's.
#include "oracle/interpreter/memory.h"

enum {
    PAGE_BYTES = 64,
    SEVERAL_ITEMS = 0,
    SEVERAL_SUB_GROUPS = UINT16_MAX,
    BYTES_PER_CHECK_STEP = 4
};

struct visit {
    uint32_t epoch; // 0 for none
    uint32_t item;
    uint16_t sub_group, phase;
};

// Of bytes that no access has told apart: for each kind, the access that is ordered with the least.
struct history {
    struct visit visits[ACCESS_KINDS];
    uint16_t atomic_family;   // that all its atomic updates have, or 0
    uint16_t narrowest_scope; // among them; a greater SpvScope is narrower
    struct visit reading;     // by an atomic whose result was taken as known
    uint32_t reader;          // the id of that atomic
};

struct history_page {
    struct history *histories; // NULL until it is touched
    int shift;                 // each has 1 << shift bytes
};

static const struct epochs *epochs_of(const struct machine *machine, const struct object *object)
{
    return object->storage == SpvStorageClassWorkgroup ? &machine->local_epochs
                                                       : &machine->global_epochs;
}

// The history that begins at `at`, in an access of `size` bytes at `offset`. Moves `at` past it.
static struct history *next_history(struct machine *machine, struct object *object, size_t offset,
                                    size_t size, size_t *at)
{
    if (!object->history)
        object->history =
            machine_alloc(machine, object->size / PAGE_BYTES + 1, sizeof(struct history_page));
    struct history_page *page = &object->history[*at / PAGE_BYTES];
    const int shift = __builtin_ctzll(offset | size | PAGE_BYTES);
    if (!page->histories || page->shift > shift) {
        const struct history_page coarse = *page;
        const size_t count = (size_t)PAGE_BYTES >> shift;
        *page = (struct history_page){machine_alloc(machine, count, sizeof(struct history)), shift};
        for (size_t i = 0; coarse.histories && i < count; i++)
            page->histories[i] = coarse.histories[i >> (coarse.shift - shift)];
    }
    struct history *history = &page->histories[*at % PAGE_BYTES >> page->shift];
    *at += (size_t)1 << page->shift;
    return history;
}

static bool is_of_other_group(const struct epochs *epochs, struct visit visit)
{
    return visit.epoch >= epochs->horizon && visit.epoch < epochs->group_start;
}

static struct visit visit_now(const struct machine *machine, const struct object *object)
{
    const struct work_item *item = machine->item;
    // Any work-item may make any part of an asynchronous copy, so it counts as a stranger to all.
    if (!item)
        return (struct visit){epochs_of(machine, object)->now, UINT32_MAX, SEVERAL_SUB_GROUPS - 1,
                              0};
    return (struct visit){epochs_of(machine, object)->now, item->number, item->sub_group,
                          object->storage == SpvStorageClassWorkgroup ? item->local_phase
                                                                      : item->global_phase};
}

static bool is_unordered(const struct epochs *epochs, struct visit visit, struct visit now)
{
    return is_of_other_group(epochs, visit) ||
           (visit.epoch == now.epoch && visit.item != now.item &&
            (visit.sub_group != now.sub_group || visit.phase == now.phase));
}

static void add_visit(const struct epochs *epochs, struct visit *visit, struct visit now)
{
    if (!is_unordered(epochs, *visit, now)) {
        *visit = now;
        return;
    }
    visit->item = SEVERAL_ITEMS;
    if (visit->sub_group != now.sub_group)
        visit->sub_group = SEVERAL_SUB_GROUPS;
}

static _Noreturn void report_race(struct machine *machine, const struct object *object,
                                  size_t offset, struct visit visit, enum access earlier)
{
    static const char *const verbs[] = {"reads", "writes", "atomically reads",
                                        "atomically updates"};
    machine->reference->is_between_work_items = true;
    machine_undefined(machine, "a data race on offset %zu of %s, which another work-item %s %s",
                      offset, object->name, verbs[earlier],
                      !is_of_other_group(epochs_of(machine, object), visit)
                          ? "with no barrier on that memory in between"
                      : machine->is_local_size_open ? "in what may be another work-group"
                                                    : "in another work-group");
}

void races_check(struct machine *machine, struct object *object, size_t offset, size_t size,
                 enum access access)
{
    static const bool conflicts[ACCESS_KINDS][ACCESS_KINDS] = {
        [ACCESS_READ] = {[ACCESS_WRITE] = true, [ACCESS_ATOMIC_WRITE] = true},
        [ACCESS_WRITE] = {true, true, true, true},
        [ACCESS_ATOMIC_READ] = {[ACCESS_WRITE] = true},
        [ACCESS_ATOMIC_WRITE] = {[ACCESS_READ] = true, [ACCESS_WRITE] = true}};
    if (machine->global_size[0] * machine->global_size[1] * machine->global_size[2] == 1)
        return;
    const struct epochs *epochs = epochs_of(machine, object);
    const struct visit now = visit_now(machine, object);
    machine_spend(machine, size / BYTES_PER_CHECK_STEP);
    for (size_t next = offset; next < offset + size;) {
        const size_t at = next;
        struct visit *visits = next_history(machine, object, offset, size, &next)->visits;
        for (enum access earlier = 0; earlier < ACCESS_KINDS; earlier++)
            if (conflicts[access][earlier] && is_unordered(epochs, visits[earlier], now))
                report_race(machine, object, at, visits[earlier], earlier);
        if (machine->item)
            add_visit(epochs, &visits[access], now);
        // Within its group, the copy's event does the ordering.
        else if (!is_unordered(epochs, visits[access], now))
            visits[access] = (struct visit){.epoch = epochs->group_start};
    }
}

enum rivalry races_note_update(struct machine *machine, struct pointer pointer, size_t size,
                               uint32_t family, SpvScope scope)
{
    struct object *object = &machine->objects.items[pointer.object];
    const struct epochs *epochs = epochs_of(machine, object);
    // Other work-groups are unordered with all of this one's updates, whatever its barriers.
    const uint32_t relevant =
        object->storage == SpvStorageClassWorkgroup ? epochs->now : epochs->horizon;
    // Sums of different widths do not commute.
    const uint16_t sized_family = (uint16_t)(family ? family * sizeof(uint64_t) + size : 0);
    const struct visit now = visit_now(machine, object);
    enum rivalry rivalry = NO_RIVALS;
    const size_t offset = (size_t)pointer.offset;
    for (size_t at = offset; at < object->size && at - offset < size;) {
        struct history *history = next_history(machine, object, offset, size, &at);
        const struct visit last = history->visits[ACCESS_ATOMIC_WRITE];
        const bool is_first = last.epoch < relevant;
        history->atomic_family =
            is_first || history->atomic_family == sized_family ? sized_family : 0;
        history->narrowest_scope =
            (uint16_t)MAX(is_first ? 0U : history->narrowest_scope, MIN(scope, SpvScopeInvocation));
        const SpvScope needed =
            is_of_other_group(epochs, last) ? SpvScopeDevice : SpvScopeWorkgroup;
        const bool commutes = history->atomic_family && history->narrowest_scope <= needed;
        if (is_unordered(epochs, last, now) && rivalry != RIVALS_CLASH)
            rivalry = commutes ? RIVALS_COMMUTE : RIVALS_CLASH;
        if (machine->contention && is_unordered(epochs, history->reading, now))
            machine->contention->has_grown = machine->contention->is_contended[history->reader] =
                true;
    }
    return rivalry;
}

bool races_reading_is_fixed(struct machine *machine, struct pointer pointer, size_t size)
{
    struct object *object = &machine->objects.items[pointer.object];
    const struct epochs *epochs = epochs_of(machine, object);
    const struct visit now = visit_now(machine, object);
    const uint32_t reader = machine->current->id;
    if (machine->contention && machine->contention->is_contended[reader])
        return false;
    const size_t offset = (size_t)pointer.offset;
    for (size_t at = offset; at < object->size && at - offset < size;) {
        struct history *history = next_history(machine, object, offset, size, &at);
        if (is_unordered(epochs, history->visits[ACCESS_ATOMIC_WRITE], now))
            return false;
        add_visit(epochs, &history->reading, now);
        history->reader = reader;
    }
    return true;
}
