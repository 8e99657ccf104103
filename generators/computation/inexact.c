// A float operation with an error bound. Its result is known only to within a range, of which most
// operations would make a value that is not compared. So it is stored at once, and seldom pooled.
#include "case/floats.h"
#include "generators/computation/inexact_table.h"
#include "generators/locations.h"

enum { MOST_OPERANDS = 3, POOL_PERCENT = 10, CHAINING_PERCENT = 25 };

bool is_inexact_operation(uint32_t operation)
{
    for (size_t r = 0; r < inexact_row_count; r++)
        if (inexact_rows[r].operation == operation)
            return true;
    return false;
}

// NULL if the user has ruled them all out.
static const struct inexact_row *random_row(struct computation *computation, uint32_t flags)
{
    uint32_t *weights = NEW(computation->generator->arena, uint32_t, inexact_row_count);
    uint32_t total = 0;
    for (size_t r = 0; r < inexact_row_count; r++) {
        const struct inexact_row *row = &inexact_rows[r];
        const uint32_t weight = aims_at(computation, row->operation) ? 100
                                : row->operation == SpvOpFDiv        ? 25
                                : row->flags & NO_BOUND              ? 2
                                                                     : 5;
        if ((row->flags & flags) == flags)
            total += weights[r] = weight_of_operation(computation, row->operation, weight);
    }
    return total ? &inexact_rows[choose_weighted(computation->choices, weights, inexact_row_count)]
                 : NULL;
}

// NULL if the mask has no such type.
static const struct type *choose_type(struct computation *computation,
                                      const struct inexact_row *row)
{
    const bool is_float = (row->flags & ONLY_FLOAT) || ((row->flags & BOUND_FOR_FLOAT) &&
                                                        choose_percent(computation->choices, 80));
    size_t lanes = palette_lanes(computation);
    if (lanes < row->least_lanes || (row->most_lanes && lanes > row->most_lanes))
        lanes = row->least_lanes > 2 || choose_percent(computation->choices, 50) ? 4 : 2;
    if (lanes > 1 && !allows(computation->generator, FEATURE_VECTOR))
        return NULL;
    return with_lanes(computation,
                      is_float ? float_of_width(computation, 32) : palette_float(computation),
                      lanes);
}

static const struct type *operand_type(struct computation *computation, char letter,
                                       const struct type *type)
{
    if (!strchr("NUQ", letter))
        return type;
    return with_lanes(computation,
                      integer_of_width(computation, letter == 'U' ? type_lane(type)->bits : 32),
                      type_lane_count(type));
}

// `first` is the first operand, or NULL if this is it.
static struct value new_operand(struct computation *computation, char letter,
                                const struct type *type, const struct value *first)
{
    const bool follows = first && strchr("so", letter);
    const enum variability drawn = choose_variability(computation);
    const enum variability variability = follows ? MAX(drawn, first->variability) : drawn;
    const size_t lanes = type_lane_count(type);
    const uint32_t width = type_lane(type)->bits;
    // A compiler has other ways for a vector whose lanes are all alike.
    const bool is_splat =
        variability == CONSTANT && !follows && choose_percent(computation->choices, 50);
    uint64_t *numbers = new_numbers(computation, type);
    for (size_t i = 0; i < (variability == PER_ITEM ? computation->rows : 1) * lanes; i++)
        numbers[i] =
            is_splat && i > 0
                ? numbers[0]
                : inexact_number(computation, letter, width,
                                 follows && first->known ? float_to_double(first->known[i], width)
                                                         : 0);
    return input_with(computation, type, variability, numbers);
}

// `first` is its first operand; or else its id is 0.
static struct value apply(struct computation *computation, const struct inexact_row *row,
                          const struct type *type, struct value first)
{
    struct value operands[MOST_OPERANDS] = {first};
    struct location second = {0};
    const size_t count = strlen(row->operands);
    for (size_t o = first.id != 0; o < count; o++) {
        const char letter = row->operands[o];
        const struct type *own = operand_type(computation, letter, type);
        if (letter == 'P' || letter == 'Q') {
            second = private_variable(computation->generator, own);
            operands[o] =
                unknown_value(second.pointer, pointer_type(computation->generator, second), false);
        } else {
            operands[o] = new_operand(computation, letter, own, o > 0 ? operands : NULL);
        }
    }
    const struct value result =
        emit_operation(computation, row->operation,
                       row->flags & GIVES_SCALAR ? type_lane(type) : type, operands, count);
    if (second.pointer)
        store_output(computation, unknown_value(load_whole(computation->generator, second, false),
                                                second.type, false));
    return result;
}

// Optimisers merge such pairs, as in 1 / sqrt(x) or exp(log(x)).
static struct value chain(struct computation *computation, struct value value)
{
    static const SpvOp operations[] = {SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv};
    const struct inexact_row *row = random_row(computation, TAKES_RANGES);
    if (row && choose_percent(computation->choices, 50))
        return apply(computation, row, value.type, value);
    const SpvOp operation = operations[choose(computation->choices, COUNT_OF(operations))];
    if (weight_of_operation(computation, operation, 1) == 0)
        return value;
    const struct value other = new_operand(computation, 'y', value.type, NULL);
    return EMIT(computation, operation, value.type, other, value);
}

void add_inexact_operation(struct computation *computation)
{
    struct choices *choices = computation->choices;
    const struct inexact_row *row = random_row(computation, 0);
    const struct type *type = row ? choose_type(computation, row) : NULL;
    if (!type || !operand_type(computation, *row->operands, type))
        return;
    const bool takes_any = !strpbrk(row->operands, "soU");
    const struct value first = takes_any && choose_percent(choices, 2 * POOL_PERCENT)
                                   ? pick_value(computation, type, PER_ITEM, false)
                                   : (struct value){0};
    struct value result = apply(computation, row, type, first);
    const bool has_range = !(row->flags & NO_BOUND);
    if (has_range && choose_percent(choices, CHAINING_PERCENT))
        result = chain(computation, result);
    store_output(computation, result);
    if (has_range && choose_percent(choices, POOL_PERCENT))
        offer_value(computation, result);
}
