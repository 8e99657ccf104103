// Faults in rounding and saturation, and in vload and vstore.
#include "tests/driver/planted/computation/computation.h"

#include <math.h>

static bool rounds(const struct machine *machine, const struct instruction *convert,
                   SpvFPRoundingMode mode)
{
    const struct decoration *stated =
        machine_decoration(machine, convert, SpvDecorationFPRoundingMode);
    return stated && stated->value == (uint32_t)mode;
}

static bool saturates(const struct machine *machine, const struct instruction *convert)
{
    return machine_decoration(machine, convert, SpvDecorationSaturatedConversion);
}

static uint64_t magnitude_rounded_down(const struct lanes *in)
{
    const bool is_negative = in->numbers[0] < 0;
    const uint64_t bits = (uint64_t)in->numbers[0];
    return float_from_integer(is_negative, is_negative ? -bits : bits, in->result_width,
                              SpvFPRoundingModeRTZ)
        .bits;
}

static bool round_magnitude(struct machine *machine, const struct instruction *convert)
{
    return convert->op == SpvOpConvertSToF && rounds(machine, convert, SpvFPRoundingModeRTN) &&
           run_by_rule(machine, convert, magnitude_rounded_down);
}

static uint64_t sum_of_rounded_words(const struct lanes *in)
{
    const float high = (float)(in->bits[0] >> 32);
    const float low = (float)(uint32_t)in->bits[0];
    return nearest_float(ldexp(high, 32) + low, 32);
}

static bool convert_word_by_word(struct machine *machine, const struct instruction *convert)
{
    return convert->op == SpvOpConvertUToF && operand_width(machine, convert, 0) == 64 &&
           result_width(machine, convert) == 32 &&
           !machine_decoration(machine, convert, SpvDecorationFPRoundingMode) &&
           run_by_rule(machine, convert, sum_of_rounded_words);
}

static uint64_t least_for_nan(const struct lanes *in)
{
    return isnan(in->reals[0]) ? UINT64_C(1) << (in->result_width - 1) : in->right;
}

static bool clamp_nan(struct machine *machine, const struct instruction *convert)
{
    return convert->op == SpvOpConvertFToS && saturates(machine, convert) &&
           result_width(machine, convert) < 32 && run_by_rule(machine, convert, least_for_nan);
}

static uint64_t wrapped_at_bound(const struct lanes *in)
{
    return in->right + (in->reals[0] == ldexp(1, (int)in->result_width - 1));
}

static bool compare_with_rounded_bound(struct machine *machine, const struct instruction *convert)
{
    return convert->op == SpvOpConvertFToS && saturates(machine, convert) &&
           result_width(machine, convert) >= operand_width(machine, convert, 0) &&
           run_by_rule(machine, convert, wrapped_at_bound);
}

static uint64_t low_word_saturated(const struct lanes *in)
{
    return (uint64_t)integer_saturate(sign_extend(in->bits[0], 32), in->result_width, true);
}

static bool truncate_before_saturating(struct machine *machine, const struct instruction *convert)
{
    return convert->op == SpvOpSConvert && saturates(machine, convert) &&
           operand_width(machine, convert, 0) == 64 && result_width(machine, convert) < 32 &&
           run_by_rule(machine, convert, low_word_saturated);
}

static uint64_t tie_rounded_away(const struct lanes *in)
{
    if (fabs(in->reals[0] - trunc(in->reals[0])) != 0.5)
        return in->right;
    return (uint64_t)integer_saturate((int64_t)round(in->reals[0]), in->result_width, true);
}

static bool add_half_and_truncate(struct machine *machine, const struct instruction *convert)
{
    return convert->op == SpvOpConvertFToS && rounds(machine, convert, SpvFPRoundingModeRTE) &&
           run_by_rule(machine, convert, tie_rounded_away);
}

static uint64_t rounded_to_nearest(const struct lanes *in)
{
    return nearest_float(in->reals[0], in->result_width);
}

static bool fold_without_mode(struct machine *machine, const struct instruction *convert)
{
    return convert->op == SpvOpFConvert && has_constant_operand(machine, convert, 0) &&
           machine_decoration(machine, convert, SpvDecorationFPRoundingMode) &&
           run_by_rule(machine, convert, rounded_to_nearest);
}

// `count` elements from `start` on, behind a pointer operand. No bytes if they leave the object.
static struct value elements_at(struct machine *machine, const struct instruction *access,
                                uint32_t operand, int64_t start, size_t count)
{
    const struct value *base = machine_operand(machine, access, operand);
    const struct pointer pointer = pointer_follow(machine, base);
    const struct object *object = &machine->objects.items[pointer.object];
    const struct type *element = base->type->element;
    const size_t offset = (size_t)pointer.offset + (size_t)start * element->size;
    if (offset > object->size || count * element->size > object->size - offset)
        return (struct value){0};
    return (struct value){element, object->bytes + offset, object->tags + offset};
}

static int64_t first_element(struct machine *machine, const struct instruction *access,
                             uint32_t operand, size_t stride)
{
    const struct value *offset = machine_operand(machine, access, operand);
    return sign_extend(value_lane(offset, 0).bits * stride, value_width(offset));
}

static bool overflow_toward_zero(struct machine *machine, const struct instruction *store)
{
    if ((!is_op(store, STD(Vstore_half_r)) && !is_op(store, STD(Vstore_halfn_r))) ||
        store->operands[3] != SpvFPRoundingModeRTZ)
        return false;
    run_soundly(machine, store);
    const struct value *data = machine_operand(machine, store, 0);
    const size_t count = type_lane_count(data->type);
    for (size_t l = 0; l < count; l++) {
        const double real = float_to_double(value_lane(data, l).bits, value_width(data));
        struct value half =
            elements_at(machine, store, 2, first_element(machine, store, 1, count) + (int64_t)l, 1);
        if (half.bytes && fabs(real) >= 0x1p16)
            value_set_lane(&half, 0,
                           (struct lane){nearest_float(real, 16), value_lane(&half, 0).tag});
    }
    return true;
}

static bool load_halves_packed(struct machine *machine, const struct instruction *load)
{
    return is_op(load, STD(Vloada_halfn)) && type_lane_count(result_type(machine, load)) == 3 &&
           run_as(machine, load, (SpvOp)STD(Vload_halfn));
}

static bool store_fourth_element(struct machine *machine, const struct instruction *store)
{
    if (!is_op(store, STD(Vstoren)) || machine_operand(machine, store, 0)->type->count != 3 ||
        operand_width(machine, store, 0) > 16)
        return false;
    run_soundly(machine, store);
    const struct value next =
        elements_at(machine, store, 2, first_element(machine, store, 1, 3) + 3, 1);
    if (next.bytes)
        zero_bytes(&next, 0, next.type->size);
    return true;
}

static bool load_from_aligned_address(struct machine *machine, const struct instruction *load)
{
    if (!is_op(load, STD(Vloadn)) || result_type(machine, load)->leaf_bytes != 16)
        return false;
    run_soundly(machine, load);
    struct value *result = value_of(machine, load->id);
    const size_t count = result->type->count;
    const int64_t excess = pointer_follow(machine, machine_operand(machine, load, 1)).offset % 16 /
                           (int64_t)result->type->element->size;
    struct value memory =
        elements_at(machine, load, 1, first_element(machine, load, 0, count) - excess, count);
    memory.type = result->type;
    if (memory.bytes)
        value_put(machine, result, 0, &memory);
    return true;
}

const struct fault_kind conversion_faults[] = {
    {"rtn-toward-zero", TRANSLATION, .miscompile = round_magnitude},
    {"ulong-rounded-twice", TRANSLATION, .miscompile = convert_word_by_word},
    {"sat-nan-least", TRANSLATION, .miscompile = clamp_nan},
    {"sat-bound-wraps", TRANSLATION, .miscompile = compare_with_rounded_bound},
    {"sat-low-word", TRANSLATION, .miscompile = truncate_before_saturating},
    {"rte-ties-away", TRANSLATION, .miscompile = add_half_and_truncate},
    {"fold-mode-ignored", TRANSLATION, .miscompile = fold_without_mode},
    {"half-rtz-overflows", TRANSLATION, .miscompile = overflow_toward_zero},
    {"vloada-half3-packed", TRANSLATION, .miscompile = load_halves_packed},
    {"vstore3-wide", TRANSLATION, .miscompile = store_fourth_element},
    {"vload-aligned-down", TRANSLATION, .miscompile = load_from_aligned_address},
    {0},
};
