// The few values that live through all control flow. One may be a struct.
#include "generators/computation/computation.h"

static struct value new_struct(struct computation *computation)
{
    enum { MOST_MEMBERS = 3 };
    const size_t count = choose_between(computation->choices, 1, MOST_MEMBERS);
    const struct type *types[MOST_MEMBERS];
    struct value members[MOST_MEMBERS];
    for (size_t m = 0; m < count; m++) {
        const struct type *scalar = palette_integer(computation);
        types[m] = with_lanes(computation, scalar, m == 1 ? palette_lanes(computation) : 1);
        members[m] = any_value(computation, types[m], PER_ITEM, true);
    }
    const struct type *type = builder_struct(computation->builder, types, count, false);
    return emit_operation(computation, SpvOpCompositeConstruct, type, members, count);
}

static bool needs_state(const struct computation *computation)
{
    void (*const users[])(struct computation *) = {add_state_update, add_branch, add_switch,
                                                   add_loop, add_helper};
    for (size_t u = 0; u < COUNT_OF(users); u++)
        if (has_statement(computation, users[u]))
            return true;
    return false;
}

void choose_state(struct computation *computation)
{
    if (!needs_state(computation))
        return;
    struct choices *choices = computation->choices;
    const struct type *first = palette_integer(computation);
    computation->state_count = 1 + choose_weighted(choices, (const uint32_t[]){3, 5, 3, 1}, 4);
    for (size_t s = 0; s < computation->state_count; s++) {
        const struct type *scalar = palette_scalar(computation, 20);
        const struct type *type =
            s < 2 ? first : with_lanes(computation, scalar, palette_lanes(computation));
        computation->state[s] = s >= 2 && choose_percent(choices, 40)
                                    ? new_struct(computation)
                                    : any_value(computation, type, PER_ITEM, true);
    }
    offer_state(computation);
}

void offer_state(struct computation *computation)
{
    for (size_t s = 0; s < computation->state_count; s++)
        offer_value(computation, computation->state[s]);
}

static struct value combine(struct computation *computation, struct value old, struct value value)
{
    static const SpvOp operations[] = {SpvOpIAdd, SpvOpISub, SpvOpBitwiseXor};
    const struct type *type = old.type;
    if (type_lane(type)->kind == TYPE_FLOAT)
        return value;
    // The product makes the order of updates matter.
    if (choose_percent(computation->choices, 40))
        old = EMIT(computation, SpvOpIMul, type, old, splat(computation, type, 3));
    return EMIT(computation, operations[choose(computation->choices, COUNT_OF(operations))], type,
                old, value);
}

void mix_into_state(struct computation *computation, struct value value)
{
    const bool is_float = type_lane(value.type)->kind == TYPE_FLOAT;
    if (computation->state_count == 0 || !(value.is_certain || is_float))
        return;
    const size_t first = choose(computation->choices, (uint32_t)computation->state_count);
    for (size_t i = 0; i < computation->state_count; i++) {
        struct value *state = &computation->state[(first + i) % computation->state_count];
        if (state->type == value.type) {
            *state = combine(computation, *state, value);
            return;
        }
    }
    struct value *state = computation->state;
    if (value.type->kind == TYPE_INT)
        *state = combine(computation, *state, resize(computation, value, state->type, false));
}

void add_state_update(struct computation *computation)
{
    if (computation->state_count == 0)
        return;
    struct builder *builder = computation->builder;
    struct value *state =
        &computation->state[choose(computation->choices, (uint32_t)computation->state_count)];
    const struct type *type = state->type;
    const bool is_struct = type->kind == TYPE_STRUCT;
    const uint32_t index = is_struct ? choose(computation->choices, (uint32_t)type->count) : 0;
    struct value part = *state;
    if (is_struct)
        part = unknown_value(builder_value(builder, SpvOpCompositeExtract, type->members[index],
                                           OPERANDS(state->id, index)),
                             type->members[index], true);
    const bool is_float = type_lane(part.type)->kind == TYPE_FLOAT;
    part = combine(computation, part, any_value(computation, part.type, PER_ITEM, !is_float));
    offer_value(computation, part);
    *state = !is_struct ? part
                        : unknown_value(builder_value(builder, SpvOpCompositeInsert, type,
                                                      OPERANDS(part.id, state->id, index)),
                                        type, true);
}

void observe_state(struct computation *computation)
{
    for (size_t s = 0; s < computation->state_count; s++)
        store_output(computation, computation->state[s]);
}
