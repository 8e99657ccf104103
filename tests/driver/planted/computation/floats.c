// Faults in float instructions and built-ins.
#include "tests/driver/planted/computation/computation.h"

#include <math.h>

static uint64_t first_operand(const struct lanes *in)
{
    return in->bits[0];
}

static bool drop_added_zero(struct machine *machine, const struct instruction *add)
{
    uint64_t bits = 0;
    return add->op == SpvOpFAdd && is_splat(machine, add, 1, &bits) && bits == 0 &&
           run_by_rule(machine, add, first_operand);
}

static uint64_t zero_unsigned(const struct lanes *in)
{
    return float_is_zero(in->right, in->width) ? 0 : in->right;
}

static bool negate_by_subtracting(struct machine *machine, const struct instruction *negate)
{
    return negate->op == SpvOpFNegate && result_width(machine, negate) == 64 &&
           run_by_rule(machine, negate, zero_unsigned);
}

static uint64_t through_integer(const struct lanes *in)
{
    return in->reals[0] == 0 ? in->right : zero_unsigned(in);
}

static bool ceil_through_integer(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Ceil)) && yields_vector(machine, call) &&
           run_by_rule(machine, call, through_integer);
}

static uint64_t half_added(const struct lanes *in)
{
    const double sum =
        float_to_double(nearest_float(fabs(in->reals[0]) + 0.5, in->width), in->width);
    return nearest_float(copysign(floor(sum), in->reals[0]), in->width);
}

static bool round_by_adding(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Round)) && run_by_rule(machine, call, half_added);
}

static uint64_t product_rounded(const struct lanes *in)
{
    const double product =
        float_to_double(nearest_float(in->reals[0] * in->reals[1], in->width), in->width);
    return nearest_float(product + in->reals[2], in->width);
}

static bool split_fma(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Fma)) && result_width(machine, call) == 64 &&
           yields_vector(machine, call) && run_by_rule(machine, call, product_rounded);
}

static uint64_t scaled_once(const struct lanes *in)
{
    return nearest_float(ldexp(in->reals[0], (int)MIN(MAX(in->numbers[1], -126), 127)), 32);
}

static bool scale_by_one_factor(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Ldexp)) && result_width(machine, call) == 32 &&
           run_by_rule(machine, call, scaled_once);
}

static uint64_t sign_by_comparison(const struct lanes *in)
{
    return in->reals[1] == 0 ? truncate_bits(in->right, in->width - 1) : in->right;
}

static bool copy_sign_by_comparing(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Copysign)) && run_by_rule(machine, call, sign_by_comparison);
}

static uint64_t infinity_too(const struct lanes *in)
{
    return in->right || isinf(in->reals[0]);
}

static bool test_lower_bound_only(struct machine *machine, const struct instruction *test)
{
    return test->op == SpvOpIsNormal && run_by_rule(machine, test, infinity_too);
}

static bool compare_with_itself(struct machine *machine, const struct instruction *compare)
{
    return compare->op == SpvOpFUnordNotEqual && compare->operands[0] == compare->operands[1] &&
           run_as(machine, compare, SpvOpFOrdNotEqual);
}

const struct fault_kind float_faults[] = {
    {"add-zero-dropped", TRANSLATION, .miscompile = drop_added_zero},
    {"negate-subtracts", TRANSLATION, .miscompile = negate_by_subtracting},
    {"ceil-zero-sign", TRANSLATION, .miscompile = ceil_through_integer},
    {"round-adds-half", TRANSLATION, .miscompile = round_by_adding},
    {"fma-split", TRANSLATION, .miscompile = split_fma},
    {"ldexp-one-factor", TRANSLATION, .miscompile = scale_by_one_factor},
    {"copysign-compares", TRANSLATION, .miscompile = copy_sign_by_comparing},
    {"infinity-normal", TRANSLATION, .miscompile = test_lower_bound_only},
    {"self-compare-folded", TRANSLATION, .miscompile = compare_with_itself},
    {0},
};
