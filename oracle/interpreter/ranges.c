#include "oracle/interpreter/ranges.h"

#include <math.h>

// True values are slow to compute. Later results are not compared.
enum { MOST_RANGES = 1 << 17 };

static void add_interval(struct samples *samples, double low, double high, uint32_t width,
                         uint32_t rounded_width)
{
    // A driver may keep more precision than the type has, so the ends move out by one place.
    const double largest = float_largest(rounded_width);
    low = low > largest ? largest : (double)(low - float_ulp(low, rounded_width));
    high = high < -largest ? -largest : (double)(high + float_ulp(high, rounded_width));
    samples->values[samples->count++] = low < -largest ? -INFINITY : low;
    samples->values[samples->count++] = high > largest ? INFINITY : high;
    samples->is_interval = true;
    const double flushed = width < 64 ? float_least_normal(width) : 0;
    if (low <= flushed && high >= -flushed) {
        samples->values[samples->count++] = 0.0;
        samples->values[samples->count++] = -0.0;
    }
}

bool range_sample(struct machine *machine, const struct instruction *instruction, uint32_t operand,
                  size_t index, bool may_contract, struct samples *samples)
{
    const struct value part = value_part(machine_operand(machine, instruction, operand), index);
    const struct lane lane = value_lane(&part, 0);
    const uint32_t width = part.type->bits;
    if (machine->reference->ranges.count >= MOST_RANGES || floats_are_relaxed(machine, instruction))
        return false;
    if (part.type->kind != TYPE_FLOAT) {
        const bool is_signed = instruction->op != SpvOpConvertUToF;
        *samples = (struct samples){{(double)integer_value(lane.bits, width, is_signed)}, 1, false};
        return tag_is_known(lane.tag);
    }
    const double value = float_to_double(lane.bits, width);
    *samples = (struct samples){{value}, 1, false};
    const struct float_range *range = tags_range(&machine->reference->ranges, part.tags, width / 8);
    if (range) {
        if (range->low <= range->high)
            add_interval(samples, range->low, range->high, width, width);
        samples->is_interval = true;
        return !range->may_be_nan || range->low > range->high;
    }
    if (lane.tag == TAG_ROUNDED && may_contract) {
        // Contraction can reach through a conversion from float.
        const bool may_be_widened =
            width == 64 && !float_from_double(value, 32, SpvFPRoundingModeRTE).is_inexact;
        add_interval(samples, value, value, width, may_be_widened ? 32 : width);
    } else if (float_may_be_flushed(lane.bits, width)) {
        *samples = (struct samples){{value, 0.0, -0.0}, 3, false};
    }
    return tag_is_known(lane.tag) && !float_is_signaling(lane.bits, width);
}

bool range_read_plain(struct machine *machine, const struct instruction *instruction,
                      uint32_t operand, size_t index, long double *value)
{
    struct samples samples;
    if (!range_sample(machine, instruction, operand, index, false, &samples))
        return false;
    *value = samples.values[0];
    return samples.count == 1 && isfinite(*value);
}

bool range_read_ends(struct machine *machine, const struct instruction *instruction,
                     uint32_t operand, size_t index, double ends[2])
{
    struct samples samples;
    if (!range_sample(machine, instruction, operand, index, true, &samples))
        return false;
    ends[0] = ends[1] = samples.values[0];
    for (size_t s = 0; s < samples.count; s++) {
        if (!isfinite(samples.values[s]))
            return false;
        ends[0] = fmin(ends[0], samples.values[s]);
        ends[1] = fmax(ends[1], samples.values[s]);
    }
    return true;
}

void range_store(struct machine *machine, struct value *result, size_t index,
                 struct float_range range)
{
    struct float_ranges *ranges = &machine->reference->ranges;
    if (ranges->count >= MOST_RANGES || (range.low == -INFINITY && range.high == INFINITY))
        return;
    struct value part = value_part(result, index);
    value_set_lane(&part, 0, (struct lane){float_nearest(range.exact, range.width), 0});
    for (size_t at = 0; at < part.type->size; at++)
        part.tags[at] = range_tag(ranges->count, at);
    range.instruction = machine->current;
    APPEND(machine->reference_arena, *ranges, range);
}

void range_store_near(struct machine *machine, struct value *result, size_t index,
                      long double exact, double ulps, long double absolute)
{
    struct float_range range = range_new(value_width(result));
    range.exact = exact;
    range.ulps = absolute == 0 ? (float)ulps : 0;
    range_include(&range, exact, ulps, absolute);
    range_store(machine, result, index, range);
}

struct value *range_result(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    tag_leaves(result->tags, result->type, 1, TAG_UNSPECIFIED, false);
    return result;
}
