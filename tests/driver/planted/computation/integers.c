// Faults in single integer instructions and built-ins.
#include "tests/driver/planted/computation/computation.h"

static uint64_t high_without_borrow(const struct lanes *in)
{
    const uint64_t low = in->bits[0] * in->bits[1];
    return in->right + ((in->numbers[0] < 0) != (in->numbers[1] < 0) && low != 0);
}

static bool negate_high_half(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(SMul_hi)) && result_width(machine, call) == 64 &&
           run_by_rule(machine, call, high_without_borrow);
}

static uint64_t saturated_twice(const struct lanes *in)
{
    const wide_int product =
        integer_saturate((wide_int)in->numbers[0] * in->numbers[1], in->width, true);
    return (uint64_t)integer_saturate(product + in->numbers[2], in->width, true);
}

static bool saturate_product(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(SMad_sat)) && run_by_rule(machine, call, saturated_twice);
}

static uint64_t half_of_wrapped_sum(const struct lanes *in)
{
    return truncate_bits(in->bits[0] + in->bits[1] + 1, in->width) >> 1;
}

static bool average_in_place(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(URhadd)) && yields_vector(machine, call) &&
           result_width(machine, call) >= 32 && run_by_rule(machine, call, half_of_wrapped_sum);
}

static uint64_t size_of_wrapped_difference(const struct lanes *in)
{
    const uint64_t difference = in->bits[0] - in->bits[1];
    return sign_extend(difference, in->width) < 0 ? -difference : difference;
}

static bool subtract_before_abs(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(SAbs_diff)) && result_width(machine, call) == 32 &&
           run_by_rule(machine, call, size_of_wrapped_difference);
}

static uint64_t zeros_of_32_bits(const struct lanes *in)
{
    return in->right + 32 - in->width;
}

static bool fold_promoted_clz(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Clz)) && result_width(machine, call) < 32 &&
           has_constant_operand(machine, call, 0) && run_by_rule(machine, call, zeros_of_32_bits);
}

static uint64_t zero_has_32_zeros(const struct lanes *in)
{
    return in->bits[0] ? in->right : 32;
}

static bool count_one_word(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Ctz)) && result_width(machine, call) == 64 &&
           run_by_rule(machine, call, zero_has_32_zeros);
}

static uint64_t words_unswapped(const struct lanes *in)
{
    return in->bits[1] % 64 == 32 ? in->bits[0] : in->right;
}

static bool rotate_pairs(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Rotate)) && result_width(machine, call) == 64 &&
           run_by_rule(machine, call, words_unswapped);
}

static uint64_t sum_with_negation(const struct lanes *in)
{
    const wide_int sum = (wide_int)in->numbers[0] + sign_extend(-in->bits[1], in->width);
    return (uint64_t)integer_saturate(sum, in->width, true);
}

static bool subtract_by_adding(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(SSub_sat)) && has_constant_operand(machine, call, 1) &&
           run_by_rule(machine, call, sum_with_negation);
}

static uint64_t zero_adjusted(const struct lanes *in)
{
    return in->right == 0 && (in->numbers[0] < 0) != (in->numbers[1] < 0) ? in->bits[1] : in->right;
}

static bool adjust_by_signs_alone(struct machine *machine, const struct instruction *modulo)
{
    return modulo->op == SpvOpSMod && yields_vector(machine, modulo) &&
           run_by_rule(machine, modulo, zero_adjusted);
}

static uint64_t low_half_extended(const struct lanes *in)
{
    return in->right | (uint64_t)in->numbers[1];
}

static bool upsample_signed_low(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(S_Upsample)) && result_width(machine, call) == 64 &&
           run_by_rule(machine, call, low_half_extended);
}

static uint64_t product_of_24_bits(const struct lanes *in)
{
    return truncate_bits(in->bits[0], 24) * truncate_bits(in->bits[1], 24) + in->bits[2];
}

static bool mask_factors(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(SMad24)) && run_by_rule(machine, call, product_of_24_bits);
}

static uint64_t chosen_by_bit_31(const struct lanes *in)
{
    return in->bits[in->bits[2] >> 31 & 1];
}

static bool select_by_low_word(struct machine *machine, const struct instruction *call)
{
    return is_op(call, STD(Select)) && yields_vector(machine, call) &&
           result_width(machine, call) == 64 && run_by_rule(machine, call, chosen_by_bit_31);
}

static uint64_t low_words_signed(const struct lanes *in)
{
    return in->bits[0] >> 32 == in->bits[1] >> 32
               ? sign_extend(in->bits[0], 32) < sign_extend(in->bits[1], 32)
               : in->right;
}

static bool compare_pairs(struct machine *machine, const struct instruction *compare)
{
    return compare->op == SpvOpSLessThan && operand_width(machine, compare, 0) == 64 &&
           run_by_rule(machine, compare, low_words_signed);
}

static bool shift_bytes_as_shorts(struct machine *machine, const struct instruction *shift)
{
    uint64_t count = 0;
    if (shift->op != SpvOpShiftRightLogical || result_width(machine, shift) != 8 ||
        type_lane_count(result_type(machine, shift)) < 8 || !is_splat(machine, shift, 1, &count) ||
        count >= 8)
        return false;
    run_soundly(machine, shift);
    const struct value *bytes = machine_operand(machine, shift, 0);
    for (size_t l = 0; l < bytes->type->count; l += 2)
        value_of(machine, shift->id)->bytes[l] |= (uint8_t)(bytes->bytes[l + 1] << (8 - count));
    return true;
}

const struct fault_kind integer_faults[] = {
    {"mul-hi-unborrowed", TRANSLATION, .miscompile = negate_high_half},
    {"mad-sat-early", TRANSLATION, .miscompile = saturate_product},
    {"rhadd-wraps", TRANSLATION, .miscompile = average_in_place},
    {"abs-diff-wraps", TRANSLATION, .miscompile = subtract_before_abs},
    {"fold-clz-promoted", TRANSLATION, .miscompile = fold_promoted_clz},
    {"ctz-long-zero", TRANSLATION, .miscompile = count_one_word},
    {"rotate-long-32", TRANSLATION, .miscompile = rotate_pairs},
    {"sub-sat-least", TRANSLATION, .miscompile = subtract_by_adding},
    {"smod-zero-adjusted", TRANSLATION, .miscompile = adjust_by_signs_alone},
    {"upsample-low-signed", TRANSLATION, .miscompile = upsample_signed_low},
    {"mad24-masked", TRANSLATION, .miscompile = mask_factors},
    {"select-bit-31", TRANSLATION, .miscompile = select_by_low_word},
    {"less-low-signed", TRANSLATION, .miscompile = compare_pairs},
    {"byte-shift-leaks", TRANSLATION, .miscompile = shift_bytes_as_shorts},
    {0},
};
