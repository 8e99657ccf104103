// OpenCL SPIR-V Environment, "Relative Error as ULPs" and "Edge Case Behavior in Flush To Zero
// Mode". The sign of a zero does not count.
#include "oracle/float_range.h"

#include "case/floats.h"
#include "case/grammar/grammar.h"
#include "case/spirv_tools.h"

#include <math.h>

double float_least_normal(uint32_t width)
{
    return width == 16 ? 0x1p-14 : width == 32 ? FLT_MIN : DBL_MIN;
}

double float_largest(uint32_t width)
{
    return width == 16 ? 65504 : width == 32 ? FLT_MAX : DBL_MAX;
}

long double float_ulp(long double value, uint32_t width)
{
    const long double epsilon = width == 16 ? 0x1p-10 : width == 32 ? FLT_EPSILON : DBL_EPSILON;
    return ldexpl(epsilon, ilogbl(MIN(MAX(fabsl(value), float_least_normal(width)),
                                      2.0L * float_largest(width))));
}

// `to_whole` is floorl(), ceill() or rintl().
static double round_with(long double (*to_whole)(long double), long double value, uint32_t width)
{
    const long double unit = float_ulp(value, width);
    const long double rounded = to_whole(value / unit) * unit;
    return (double)(fabsl(rounded) > float_largest(width) ? copysignl(INFINITY, value) : rounded);
}

uint64_t float_nearest(long double value, uint32_t width)
{
    return float_from_double(isfinite(value) ? round_with(rintl, value, width) : (double)value,
                             width, SpvFPRoundingModeRTE)
        .bits;
}

struct float_range range_new(uint32_t width)
{
    return (struct float_range){.low = INFINITY, .high = -INFINITY, .width = (uint8_t)width};
}

// The least float that may stand for `value` or more.
static double least_allowed(long double value, uint32_t width)
{
    const double largest = float_largest(width);
    if (value < -largest)
        return -INFINITY;
    if (width < 64 && value > 0 && value < float_least_normal(width))
        return 0;
    // A half may round toward zero, and so never overflow.
    return width == 16 && value > largest ? largest : round_with(ceill, value, width);
}

void range_include(struct float_range *range, long double value, double ulps, long double absolute)
{
    // The true value has an error of its own, here and in the conformance suite.
    const double slack = ulps > 0 ? 1.0 / 64 : 0;
    const uint32_t width = range->width;
    if (isnan(value)) {
        range->may_be_nan = true;
    } else if (isinf(value)) {
        range->low = MIN(range->low, (double)value);
        range->high = MAX(range->high, (double)value);
    } else {
        const long double error = (ulps + slack) * float_ulp(value, width) + absolute;
        range->low = fmin(range->low, least_allowed(value - error, width));
        range->high = fmax(range->high, -least_allowed(-value - error, width));
    }
}

bool range_allows(const struct float_range *range, uint64_t bits)
{
    const double value = float_to_double(bits, range->width);
    return isnan(value) ? range->may_be_nan : value >= range->low && value <= range->high;
}

void range_write(struct text *text, const struct float_range *range, enum notation notation)
{
    const struct type type = {.kind = TYPE_FLOAT, .bits = range->width, .size = range->width / 8};
    const bool has_numbers = range->low <= range->high;
    if (has_numbers) {
        write_scalar(text, float_nearest(range->low == 0 ? 0 : range->low, range->width), &type,
                     notation);
        text_add(text, "..");
        write_scalar(text, float_nearest(range->high == 0 ? 0 : range->high, range->width), &type,
                     notation);
    }
    if (range->may_be_nan)
        text_add(text, "%snan", has_numbers ? "|" : "");
}

void range_explain(struct text *text, const struct float_range *range, uint64_t seen)
{
    const int digits = range->width == 16 ? 5 : range->width == 32 ? 9 : 17;
    const double value = float_to_double(seen, range->width);
    const struct instruction *instruction = range->instruction;
    text_add(text, "  %s: %s", instruction_place(text->arena, instruction),
             instruction->op == SpvOpExtInst
                 ? grammar_find(&grammar_opencl_std, instruction->operands[1])->name
                 : "the operation");
    for (size_t o = 0; o < range->operand_count; o++)
        text_add(text, "%s%.*g", o ? ", " : " on ", digits, range->operands[o]);
    // What was seen may have gone wrong before this instruction, or after it.
    text_add(text, " has the true value %.*Lg; ", digits, range->exact);
    write_float(text, seen, range->width);
    text_add(text, " was seen");
    const bool is_number = fabsl(range->exact) <= float_largest(range->width);
    if (is_number && isfinite(value))
        text_add(text, ", an error of %.4Lg ULP",
                 fabsl(value - range->exact) / float_ulp(range->exact, range->width));
    if (is_number && range->ulps > 0)
        text_add(text, "; the bound is %g ULP", range->ulps);
    text_add(text, "\n");
}
