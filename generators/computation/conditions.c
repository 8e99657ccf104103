// What branches decide on.
#include "generators/computation/computation.h"

static struct value operand(struct computation *computation, const struct type *type,
                            enum variability variability)
{
    const struct value picked = choose_percent(computation->choices, 60)
                                    ? pick_value(computation, type, variability, true)
                                    : (struct value){0};
    return picked.id ? picked : random_input(computation, type, variability);
}

struct value random_condition(struct computation *computation, enum variability variability)
{
    enum { POOLED, BIT, ORDER, SMALL, FLOATS };
    struct choices *choices = computation->choices;
    const uint32_t kind = choose_weighted(choices, (const uint32_t[]){2, 4, 4, 3, 1}, FLOATS + 1);
    const struct type *floats = kind == FLOATS ? palette_float(computation) : NULL;
    const struct type *type = floats          ? floats
                              : kind == SMALL ? int32_type(computation->generator)
                                              : palette_integer(computation);
    const struct type *boolean = bools_like(computation, type);
    const struct value pooled = pick_value(computation, boolean, variability, true);
    if (kind == POOLED && pooled.id)
        return pooled;
    struct value left = operand(computation, type, variability);
    struct value right;
    uint32_t comparison = SpvOpUGreaterThan + choose(choices, 8);
    if (floats) {
        comparison = SpvOpFOrdEqual + choose(choices, 12);
        right = random_input(computation, type, MIN(variability, UNIFORM));
    } else if (kind == BIT) {
        comparison = SpvOpIEqual + choose(choices, 2);
        left = EMIT(computation, SpvOpBitwiseAnd, type, left,
                    splat(computation, type, 1 + choose(choices, 3)));
        right = splat(computation, type, 0);
    } else if (kind == SMALL) {
        // The work-item's id and the counters of loops are such numbers.
        comparison = SpvOpIEqual + choose(choices, 10);
        right = splat(computation, type, choose(choices, 6));
    } else {
        const enum variability other = choose_variability(computation);
        right = random_input(computation, type, MIN(other, variability));
    }
    return EMIT(computation, comparison, boolean, left, right);
}

struct value false_condition(struct computation *computation, enum variability variability)
{
    const struct type *type = palette_integer(computation);
    const struct value small = input_between(computation, type, variability, 0, 40);
    const SpvOp op = choose_percent(computation->choices, 50) ? SpvOpIEqual : SpvOpUGreaterThan;
    const struct value large = splat(computation, type, 41);
    return EMIT(computation, op, bools_like(computation, type), small, large);
}
