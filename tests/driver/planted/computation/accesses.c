// Faults that forward, drop or narrow loads and stores.
#include "tests/driver/planted/computation/computation.h"

// As value numbering sees it: one id, or the same steps from one id.
static bool is_same_address(const struct machine *machine, const struct instruction *a,
                            const struct instruction *b)
{
    if (a == b)
        return true;
    if (a->op != b->op || a->type != b->type || a->count != b->count ||
        (!is_access_chain(a) && a->op != SpvOpBitcast))
        return false;
    for (uint32_t o = 0; o < a->count; o++)
        if (!is_same_address(machine, operand_definition(machine, a, o),
                             operand_definition(machine, b, o)))
            return false;
    return true;
}

static bool is_volatile(const struct instruction *access)
{
    const uint32_t mask = access->op == SpvOpLoad ? 1 : 2;
    return access->count > mask && access->operands[mask] & SpvMemoryAccessVolatileMask;
}

static bool accesses_same(const struct machine *machine, const struct instruction *a,
                          const struct instruction *b)
{
    return is_same_address(machine, operand_definition(machine, a, 0),
                           operand_definition(machine, b, 0));
}

// Whether it may read or write memory, and is not a load or a store.
static bool has_other_effect(const struct machine *machine, const struct instruction *instruction)
{
    if (instruction->op == SpvOpExtInst) {
        for (uint32_t o = 2; o < instruction->count; o++) {
            const uint32_t type =
                instruction->is_id[o] ? operand_definition(machine, instruction, o)->type : 0;
            if (type && machine->test->types[type]->kind == TYPE_POINTER)
                return true;
        }
    }
    return is_atomic(instruction->op) || instruction->op == SpvOpFunctionCall ||
           instruction->op == SpvOpCopyMemory || instruction->op == SpvOpCopyMemorySized ||
           instruction->op == SpvOpControlBarrier || instruction->op == SpvOpLifetimeStart ||
           instruction->op == SpvOpLifetimeStop;
}

// Whether the alias analysis takes an instruction to leave alone what `load` reads.
typedef bool oversight(struct machine *machine, const struct instruction *load,
                       const struct instruction *writer);

static bool may_write(struct machine *machine, const struct instruction *load,
                      const struct instruction *writer)
{
    if (writer->op != SpvOpStore)
        return has_other_effect(machine, writer);
    return pointer_follow(machine, machine_operand(machine, writer, 0)).object ==
           pointer_follow(machine, machine_operand(machine, load, 0)).object;
}

// Gives a load the value of the block's last access to its address, past what is overlooked.
static bool forward(struct machine *machine, const struct instruction *load, oversight *overlooks)
{
    if (load->op != SpvOpLoad || is_volatile(load))
        return false;
    bool has_overlooked = false;
    for (const struct instruction *earlier = load - 1; earlier->op != SpvOpLabel; earlier--) {
        const bool is_load = earlier->op == SpvOpLoad;
        if ((is_load || earlier->op == SpvOpStore) && accesses_same(machine, earlier, load))
            return has_overlooked && run_instead(machine, load, SpvOpCopyObject,
                                                 is_load ? earlier->id : earlier->operands[1], 0);
        if (!may_write(machine, load, earlier))
            continue;
        if (!overlooks(machine, load, earlier))
            return false;
        has_overlooked = true;
    }
    return false;
}

static bool stores_at_run_time_index(struct machine *machine, const struct instruction *load,
                                     const struct instruction *store)
{
    if (store->op != SpvOpStore || operand_definition(machine, store, 1)->type != load->type)
        return false;
    const struct instruction *chain = operand_definition(machine, store, 0);
    return is_access_chain(chain) && chain->count > 1 &&
           !has_constant_operand(machine, chain, chain->count - 1);
}

static bool forward_past_index(struct machine *machine, const struct instruction *load)
{
    return forward(machine, load, stores_at_run_time_index);
}

static bool stores_other_type(struct machine *machine, const struct instruction *load,
                              const struct instruction *store)
{
    if (store->op != SpvOpStore)
        return false;
    const struct type *stored = type_lane(machine_operand(machine, store, 1)->type);
    const struct type *loaded = type_lane(result_type(machine, load));
    return stored != loaded && !is_aggregate(stored) && !is_aggregate(loaded) && stored->size > 1 &&
           loaded->size > 1;
}

static bool forward_past_other_type(struct machine *machine, const struct instruction *load)
{
    return forward(machine, load, stores_other_type);
}

static SpvStorageClass storage_of(struct machine *machine, const struct instruction *access)
{
    return machine_operand(machine, access, 0)->type->storage;
}

static bool calls_around_private(struct machine *machine, const struct instruction *load,
                                 const struct instruction *call)
{
    return call->op == SpvOpFunctionCall && storage_of(machine, load) == SpvStorageClassFunction;
}

static bool forward_past_call(struct machine *machine, const struct instruction *load)
{
    return forward(machine, load, calls_around_private);
}

// Of two accesses to one object.
static bool overlap(struct machine *machine, const struct instruction *a,
                    const struct instruction *b)
{
    const struct value of_a = memory_at(machine, machine_operand(machine, a, 0), NULL);
    const struct value of_b = memory_at(machine, machine_operand(machine, b, 0), NULL);
    return of_a.bytes < of_b.bytes + of_b.type->size && of_b.bytes < of_a.bytes + of_a.type->size;
}

static bool waits_around_local(struct machine *machine, const struct instruction *load,
                               const struct instruction *writer)
{
    return storage_of(machine, load) == SpvStorageClassWorkgroup &&
           (writer->op == SpvOpControlBarrier ||
            (writer->op == SpvOpStore && !overlap(machine, load, writer)));
}

static bool forward_past_barrier(struct machine *machine, const struct instruction *load)
{
    return forward(machine, load, waits_around_local);
}

static bool drop_store_before_copy(struct machine *machine, const struct instruction *store)
{
    if (store->op != SpvOpStore || is_volatile(store))
        return false;
    bool is_copied = false;
    for (const struct instruction *later = store + 1; !is_terminator(later->op); later++) {
        if (later->op == SpvOpStore && accesses_same(machine, later, store))
            return is_copied;
        if (later->op == SpvOpCopyMemory || later->op == SpvOpCopyMemorySized)
            is_copied = true;
        else if (later->op == SpvOpLoad || has_other_effect(machine, later))
            return false;
    }
    return false;
}

static bool seems_invariant(struct machine *machine, const struct instruction *load,
                            const struct block *header)
{
    const struct block *source = block_of(machine, operand_definition(machine, load, 0));
    if (source && block_is_in_loop(source, header))
        return false;
    for (const struct instruction *next = instruction_at(machine, header->first);
         next->op != SpvOpFunctionEnd; next++) {
        const bool is_seen = next->op == SpvOpStore ? accesses_same(machine, next, load)
                                                    : has_other_effect(machine, next);
        if (is_seen && block_is_in_loop(block_of(machine, next), header))
            return false;
    }
    return true;
}

static bool hoist_load(struct machine *machine, const struct instruction *instruction)
{
    if (is_branch(instruction)) {
        const struct block *target = branch_target(machine, instruction);
        if (target->loop == target && !block_is_in_loop(current_block(machine), target))
            memo_of(machine, target->label)->count++;
    }
    if (instruction->op != SpvOpLoad || is_volatile(instruction))
        return false;
    const struct block *header = current_block(machine)->loop;
    if (!header || !seems_invariant(machine, instruction, header))
        return false;
    // The result still holds what it got earlier in this stay in the loop.
    uint64_t *stay = &memo_of(machine, instruction->id)->count;
    const bool is_loaded = *stay == memo_of(machine, header->label)->count;
    *stay = memo_of(machine, header->label)->count;
    return is_loaded;
}

static bool share_stack_slot(struct machine *machine, const struct instruction *start)
{
    if (start->op != SpvOpLifetimeStart)
        return false;
    run_soundly(machine, start);
    const struct object *started =
        &machine->objects.items[pointer_follow(machine, machine_operand(machine, start, 0)).object];
    for (const struct instruction *earlier = start - 1; earlier->op != SpvOpLabel; earlier--) {
        if (earlier->op != SpvOpLifetimeStart)
            continue;
        const struct pointer pointer =
            pointer_follow(machine, machine_operand(machine, earlier, 0));
        const struct object *other = &machine->objects.items[pointer.object];
        if (other != started && other->size == started->size && other->state == OBJECT_LIVE)
            zero_bytes(&(struct value){other->type, other->bytes, other->tags}, 0, other->size);
    }
    return true;
}

static bool split_volatile_load(struct machine *machine, const struct instruction *load)
{
    if (load->op != SpvOpLoad || !is_volatile(load) || !yields_vector(machine, load) ||
        result_type(machine, load)->size <= 16)
        return false;
    run_soundly(machine, load);
    const struct value *result = value_of(machine, load->id);
    for (size_t at = 16; at < result->type->size; at++) {
        result->bytes[at] = result->bytes[at % 16];
        result->tags[at] = result->tags[at % 16];
    }
    return true;
}

const struct fault_kind access_faults[] = {
    {"forward-past-index", TRANSLATION, .miscompile = forward_past_index},
    {"forward-past-pun", TRANSLATION, .miscompile = forward_past_other_type},
    {"forward-past-call", TRANSLATION, .miscompile = forward_past_call},
    {"forward-past-barrier", TRANSLATION, .miscompile = forward_past_barrier},
    {"store-dead-before-copy", TRANSLATION, .miscompile = drop_store_before_copy},
    {"load-hoisted", TRANSLATION, .miscompile = hoist_load},
    {"lifetimes-share-slot", TRANSLATION, .miscompile = share_stack_slot},
    {"volatile-split", TRANSLATION, .miscompile = split_volatile_load},
    {0},
};
