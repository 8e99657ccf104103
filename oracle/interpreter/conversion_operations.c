// Conversions between numbers, with their rounding and saturation decorations.
#include "oracle/interpreter/ranges.h"

#include <math.h>

static SpvFPRoundingMode stated_rounding(const struct machine *machine,
                                         const struct instruction *instruction)
{
    const struct decoration *mode =
        machine_decoration(machine, instruction, SpvDecorationFPRoundingMode);
    return mode ? (SpvFPRoundingMode)mode->value : SpvFPRoundingModeMax;
}

static SpvFPRoundingMode or_nearest(SpvFPRoundingMode mode)
{
    return mode == SpvFPRoundingModeMax ? SpvFPRoundingModeRTE : mode;
}

// Undefined bytes stay where they are, so cutting them off leaves a known value.
static void resize_tags(const struct value *from, struct value *to, bool is_signed)
{
    const size_t size = from->type->size;
    for (size_t at = 0; at < to->type->size; at++) {
        const byte_tag tag = at < size || is_signed ? from->tags[MIN(at, size - 1)] : TAG_COMPUTED;
        to->tags[at] = combine_tags(tag, tag);
    }
}

static void run_integer_to_integer(struct machine *machine, const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    const bool from_signed = op == SpvOpSConvert || op == SpvOpSatConvertSToU;
    const bool to_signed = op == SpvOpSConvert || op == SpvOpSatConvertUToS;
    const bool saturates =
        from_signed != to_signed ||
        machine_decoration(machine, instruction, SpvDecorationSaturatedConversion);
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane lane = value_lane(from, i);
        const wide_int value = integer_value(lane.bits, value_width(from), from_signed);
        const struct value source = value_part(from, i);
        struct value part = value_part(result, i);
        value_set_lane(&part, 0,
                       saturates ? (struct lane){(uint64_t)integer_saturate(
                                                     value, value_width(result), to_signed),
                                                 computed_tag(machine, lane.tag, lane.tag)}
                                 : (struct lane){(uint64_t)value, lane.tag});
        if (!saturates && !tag_is_known(lane.tag) && lane.tag != TAG_POISON)
            resize_tags(&source, &part, from_signed);
    }
}

static void run_integer_to_float(struct machine *machine, const struct instruction *instruction)
{
    const SpvFPRoundingMode mode = stated_rounding(machine, instruction);
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    const uint32_t width = value_width(result);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct lane lane = value_lane(from, i);
        const wide_int value =
            integer_value(lane.bits, value_width(from), instruction->op == SpvOpConvertSToF);
        const struct rounded rounded = float_from_integer(
            value < 0, (uint64_t)(value < 0 ? -value : value), width, or_nearest(mode));
        const byte_tag tag = computed_tag(machine, lane.tag,
                                          machine->has_relaxed_floats ? TAG_UNSPECIFIED : lane.tag);
        value_set_lane(result, i,
                       real_result(machine, rounded, width, tag, mode != SpvFPRoundingModeMax));
        bound_lane(machine, instruction, SpvOpFConvert, result, i);
    }
}

static double round_to_whole(double value, SpvFPRoundingMode mode)
{
    return mode == SpvFPRoundingModeRTE   ? nearbyint(value)
           : mode == SpvFPRoundingModeRTP ? ceil(value)
           : mode == SpvFPRoundingModeRTN ? floor(value)
                                          : trunc(value);
}

static void run_float_to_integer(struct machine *machine, const struct instruction *instruction)
{
    const double beyond_all_integers = 0x1p65;
    const SpvFPRoundingMode mode = stated_rounding(machine, instruction);
    const bool saturates =
        machine_decoration(machine, instruction, SpvDecorationSaturatedConversion);
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        struct real real = real_read(machine, instruction, value_lane(from, i), value_width(from));
        // An inexact value has one result if all that it may be rounds alike.
        double ends[2];
        const bool is_decided = real.tag == TAG_UNSPECIFIED &&
                                range_read_ends(machine, instruction, 0, i, ends) &&
                                round_to_whole(ends[0], mode) == round_to_whole(ends[1], mode);
        if (is_decided)
            real = (struct real){ends[0], TAG_COMPUTED};
        const double whole = isnan(real.value) ? 0 : round_to_whole(real.value, mode);
        const wide_int exact =
            (wide_int)fmax(-beyond_all_integers, fmin(whole, beyond_all_integers));
        const wide_int nearest =
            integer_saturate(exact, value_width(result), instruction->op == SpvOpConvertFToS);
        struct lane lane = {(uint64_t)nearest, computed_tag(machine, real.tag, real.tag)};
        if (tag_is_known(lane.tag) && !saturates && (isnan(real.value) || nearest != exact))
            lane.tag = is_decided ? TAG_UNSPECIFIED : machine_overflow(machine);
        value_set_lane(result, i, lane);
    }
}

struct lane convert_float(const struct machine *machine, const struct instruction *instruction,
                          struct lane lane, uint32_t from_width, uint32_t to_width,
                          SpvFPRoundingMode mode)
{
    const struct real real = real_read(machine, instruction, lane, from_width);
    const struct rounded rounded = float_from_double(real.value, to_width, or_nearest(mode));
    // Contraction can reach through a conversion, and round only once.
    const byte_tag tag = real.tag != TAG_ROUNDED ? computed_tag(machine, real.tag, real.tag)
                         : rounded.is_inexact    ? TAG_UNSPECIFIED
                                                 : TAG_ROUNDED;
    return real_result(machine, rounded, to_width, tag, mode != SpvFPRoundingModeMax);
}

static void run_float_to_float(struct machine *machine, const struct instruction *instruction)
{
    const SpvFPRoundingMode mode = stated_rounding(machine, instruction);
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        value_set_lane(result, i,
                       convert_float(machine, instruction, value_lane(from, i), value_width(from),
                                     value_width(result), mode));
        bound_lane(machine, instruction, instruction->op, result, i);
    }
}

const struct operation conversion_operations[] = {
    {SpvOpUConvert, run_integer_to_integer},       {SpvOpSConvert, run_integer_to_integer},
    {SpvOpSatConvertSToU, run_integer_to_integer}, {SpvOpSatConvertUToS, run_integer_to_integer},
    {SpvOpConvertSToF, run_integer_to_float},      {SpvOpConvertUToF, run_integer_to_float},
    {SpvOpConvertFToS, run_float_to_integer},      {SpvOpConvertFToU, run_float_to_integer},
    {SpvOpFConvert, run_float_to_float},           {0},
};
