// Work-items hand each other values through local or global memory. All that the pool and the state
// hold lives across the barriers.
#include "generators/computation/groups.h"

static struct value group_size(struct computation *computation)
{
    struct generator *generator = computation->generator;
    return computation->least_group_items == computation->group_items
               ? int32_constant(computation, (uint32_t)computation->group_items)
               : unknown_value(own_group_items(generator), int32_type(generator), true);
}

// Whose element a work-item takes. Unless they `may_share`, each takes another.
static struct value partner(struct computation *computation, bool may_share)
{
    enum { NEXT, OPPOSITE, ANY };
    const uint32_t count = (uint32_t)computation->least_group_items;
    const struct type *int32 = int32_type(computation->generator);
    const uint32_t kind = choose(computation->choices, ANY + may_share);
    if (kind == ANY)
        return input_between(computation, int32, choose_variability(computation), 0, count - 1);
    const struct value own = local_index(computation);
    const struct value size = group_size(computation);
    if (kind == OPPOSITE) {
        const struct value last =
            EMIT(computation, SpvOpISub, int32, size, int32_constant(computation, 1));
        return EMIT(computation, SpvOpISub, int32, last, own);
    }
    const struct value step =
        input_between(computation, int32, choose(computation->choices, UNIFORM + 1), 1, count);
    const struct value sum = EMIT(computation, SpvOpIAdd, int32, own, step);
    return EMIT(computation, SpvOpUMod, int32, sum, size);
}

static void meet(struct computation *computation, struct value memory)
{
    add_barrier(computation, SpvScopeWorkgroup, memory.type->storage);
}

// If all read one element, it may decide whether they reach another barrier.
static struct value read_element(struct computation *computation, struct value memory,
                                 struct value index)
{
    struct value value = load_at(computation, memory, index, true);
    value.variability = MAX(index.variability, UNIFORM);
    add_result(computation, value);
    return value;
}

static void pass_around(struct computation *computation, struct value memory)
{
    const struct type *type = memory.type->element;
    struct value value = own_value(computation, type);
    for (uint32_t rounds = 1 + choose_percent(computation->choices, 35); rounds-- > 0;) {
        store_at(computation, memory, local_index(computation), value);
        meet(computation, memory);
        // A jump from here skips the read as well, so it leaves nothing to wait for.
        add_statements(computation, choose_percent(computation->choices, 30));
        value = read_element(computation, memory, partner(computation, true));
        if (rounds > 0)
            meet(computation, memory);
    }
}

// A work-item's element changes between its own store and its load through the same pointer.
static void hand_over(struct computation *computation, struct value memory)
{
    const struct type *type = memory.type->element;
    const struct value own = pointer_at(computation, memory, local_index(computation));
    const struct value first = own_value(computation, type);
    builder_statement(computation->builder, SpvOpStore, OPERANDS(own.id, first.id));
    meet(computation, memory);
    const struct value other = partner(computation, false);
    store_at(computation, memory, other, own_value(computation, type));
    meet(computation, memory);
    add_result(computation, unknown_value(EMIT(computation, SpvOpLoad, type, own).id, type, true));
}

static void announce(struct computation *computation, struct value memory)
{
    const struct type *int32 = int32_type(computation->generator);
    const struct value value = own_value(computation, memory.type->element);
    const uint64_t last =
        choose_percent(computation->choices, 50) ? 0 : computation->least_group_items - 1;
    const struct value speaker =
        input_between(computation, int32, choose(computation->choices, UNIFORM + 1), 0, last);
    const struct value own = local_index(computation);
    const struct value first = int32_constant(computation, 0);
    const uint32_t rest = open_side_block(
        computation, EMIT(computation, SpvOpIEqual, bools_like(computation, int32), own, speaker));
    store_at(computation, memory, first, value);
    close_side_block(computation, rest);
    meet(computation, memory);
    read_element(computation, memory, first);
}

// The upper half of the elements is added to the lower, until one is left.
static void sum_in_tree(struct computation *computation, struct value memory)
{
    struct builder *builder = computation->builder;
    const struct type *type = memory.type->element;
    const struct type *int32 = int32_type(computation->generator);
    const struct type *boolean = bools_like(computation, int32);
    const struct value own = local_index(computation);
    const struct value zero = int32_constant(computation, 0);
    const struct value one = int32_constant(computation, 1);
    const struct value all =
        computation->least_group_items < computation->group_items
            ? group_size(computation)
            : input_between(computation, int32, choose(computation->choices, UNIFORM + 1),
                            computation->group_items, computation->group_items);
    store_at(computation, memory, own, own_value(computation, type));
    meet(computation, memory);

    const uint32_t before = builder->function.label;
    const uint32_t header = builder_id(builder);
    const uint32_t exit = builder_id(builder);
    const struct value left = unknown_value(builder_id(builder), int32, true);
    builder_statement(builder, SpvOpBranch, OPERANDS(header));
    builder_begin_block(builder, header);
    const size_t phi_position = builder->function.body.count;
    const struct value pairs = EMIT(computation, SpvOpShiftRightLogical, int32, left, one);
    const struct value kept = EMIT(computation, SpvOpISub, int32, left, pairs);
    const uint32_t latch =
        open_side_block(computation, EMIT(computation, SpvOpULessThan, boolean, own, pairs));
    const struct value upper =
        load_at(computation, memory, EMIT(computation, SpvOpIAdd, int32, own, kept), true);
    const struct value lower = load_at(computation, memory, own, true);
    store_at(computation, memory, own, EMIT(computation, SpvOpIAdd, type, lower, upper));
    close_side_block(computation, latch);
    meet(computation, memory);
    const struct value goes_on = EMIT(computation, SpvOpUGreaterThan, boolean, kept, one);
    builder_statement(builder, SpvOpBranchConditional, OPERANDS(goes_on.id, header, exit));
    const size_t end = builder->function.body.count;
    builder_define(builder, left.id, SpvOpPhi, int32, OPERANDS(all.id, before, kept.id, latch));
    builder_move_back(builder, end, phi_position);
    builder_begin_block(builder, exit);
    read_element(computation, memory, zero);
}

void add_exchange(struct computation *computation)
{
    enum { PASS_AROUND, HAND_OVER, ANNOUNCE, SUM_IN_TREE, ONLY_WAIT };
    if (!computation->context.is_converged) {
        add_operation(computation);
        return;
    }
    const uint32_t kind =
        choose_weighted(computation->choices, (const uint32_t[]){6, 2, 2, 1, 4}, ONLY_WAIT + 1);
    const struct value memory = kind == ONLY_WAIT
                                    ? (struct value){0}
                                    : group_memory(computation, group_element(computation), 80);
    if (!memory.id) {
        add_barrier(computation, SpvScopeWorkgroup, SpvStorageClassWorkgroup);
        return;
    }
    if (kind == HAND_OVER)
        hand_over(computation, memory);
    else if (kind == ANNOUNCE)
        announce(computation, memory);
    else if (kind == SUM_IN_TREE && type_lane(memory.type->element)->kind == TYPE_INT)
        sum_in_tree(computation, memory);
    else
        pass_around(computation, memory);
    finish_reading(computation, memory);
}
