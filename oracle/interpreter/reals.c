// When drivers must agree on a float (OpenCL SPIR-V Environment, "Numerical Compliance").
#include "oracle/interpreter/machine.h"

byte_tag float_bits_tag(struct lane lane, uint32_t width)
{
    const bool may_change =
        float_is_nan(lane.bits, width) || float_may_be_flushed(lane.bits, width);
    return may_change ? combine_tags(lane.tag, TAG_UNSPECIFIED) : lane.tag;
}

bool floats_are_relaxed(const struct machine *machine, const struct instruction *instruction)
{
    const struct decoration *fast =
        machine_decoration(machine, instruction, SpvDecorationFPFastMathMode);
    return machine->has_relaxed_floats || (fast && fast->value);
}

struct real real_read(const struct machine *machine, const struct instruction *instruction,
                      struct lane lane, uint32_t width)
{
    // "Support for signaling NaNs is not required."
    const bool is_loose = floats_are_relaxed(machine, instruction) ||
                          float_may_be_flushed(lane.bits, width) ||
                          float_is_signaling(lane.bits, width);
    return (struct real){float_to_double(lane.bits, width),
                         combine_tags(lane.tag, is_loose ? TAG_UNSPECIFIED : lane.tag)};
}

struct lane real_result(const struct machine *machine, struct rounded rounded, uint32_t width,
                        byte_tag tag, bool has_stated_rounding)
{
    // A half's default rounding may be toward zero.
    if (float_is_nan(rounded.bits, width) || (width < 64 && rounded.is_tiny) ||
        (width == 16 && rounded.is_inexact && !has_stated_rounding))
        tag = combine_tags(tag, TAG_UNSPECIFIED);
    // In the embedded profile, "zero results may always be positive".
    if (machine->is_embedded && rounded.bits == UINT64_C(1) << (width - 1))
        tag = combine_tags(tag, TAG_UNSPECIFIED);
    if (tag_is_known(tag) && rounded.is_inexact && machine->may_contract)
        tag = TAG_ROUNDED;
    return (struct lane){rounded.bits, tag};
}
