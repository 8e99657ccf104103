// Chooses operations that combine the values of many work-items, and those values.
#include "case/floats.h"
#include "generators/computation/groups.h"

static uint64_t float_term(struct choices *choices, uint32_t width, enum terms terms)
{
    static const double factors[] = {1, 1, 1, -1, -1, 2, 0.5, -2};
    const double number = terms == FACTORS     ? factors[choose(choices, COUNT_OF(factors))]
                          : terms == ANY_TERMS ? (choose(choices, 33) - 16.0) / 2
                                               : choose_percent(choices, 6);
    return float_from_double(number, width, SpvFPRoundingModeRTE).bits;
}

static uint64_t random_term(struct computation *computation, const struct type *scalar,
                            enum terms terms)
{
    struct choices *choices = computation->choices;
    if (scalar->kind == TYPE_FLOAT)
        return float_term(choices, scalar->bits, terms);
    if (scalar->kind == TYPE_BOOL)
        return choose_percent(choices, terms == MOSTLY_ONES ? 94 : terms == MOSTLY_ZEROS ? 6 : 50);
    if (terms == ANY_TERMS || terms == FACTORS)
        return random_number(computation, scalar, 0) | (terms == FACTORS);
    const uint64_t is_set = choose_percent(choices, scalar->bits);
    const uint64_t bit = is_set << choose(choices, scalar->bits);
    return terms == MOSTLY_ZEROS ? bit : truncate_bits(~bit, scalar->bits);
}

struct value group_terms(struct computation *computation, const struct type *scalar,
                         enum terms terms)
{
    if (terms == ANY_TERMS && scalar->kind == TYPE_INT)
        return own_value(computation, scalar);
    uint64_t *numbers = new_numbers(computation, scalar);
    for (size_t r = 0; r < computation->rows; r++)
        numbers[r] = random_term(computation, scalar, terms);
    // Compilers have shortcuts for a term that all work-items share.
    const enum variability variability =
        choose_percent(computation->choices, 70) ? PER_ITEM : choose_variability(computation);
    return input_with(computation, scalar, variability, numbers);
}

struct value own_value(struct computation *computation, const struct type *type)
{
    const bool is_integer = type_lane(type)->kind == TYPE_INT;
    const struct value value = choose_percent(computation->choices, 45)
                                   ? any_value(computation, type, PER_ITEM, is_integer)
                                   : random_input(computation, type, PER_ITEM);
    if (type->kind != TYPE_INT || computation->items <= computation->rows ||
        choose_percent(computation->choices, 25))
        return value;
    // Inputs repeat after as many work-items as a vector unit may hold.
    const struct value item = item_index(computation);
    return EMIT(computation, SpvOpIAdd, type, value, resize(computation, item, type, false));
}

const struct group_operation *
choose_group_operation(struct computation *computation, const struct group_operation *table,
                       size_t count,
                       bool (*is_available)(const struct computation *computation, uint32_t op))
{
    uint32_t *weights = NEW(computation->generator->arena, uint32_t, count);
    uint32_t total = 0;
    for (size_t r = 0; r < count; r++)
        if (!is_available || is_available(computation, table[r].op))
            total += weights[r] = weight_of_operation(computation, table[r].op, 1);
    return total ? &table[choose_weighted(computation->choices, weights, count)] : NULL;
}
