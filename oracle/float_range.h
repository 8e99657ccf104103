// The values that drivers may give for a float that has no single right value.
#pragma once

#include "case/module.h"
#include "case/number_text.h"
#include "support/text.h"

#include <float.h>

// True values are held in long doubles, which must be finer and wider than every OpenCL float.
_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 16384, "long double is too narrow");

struct float_range {
    long double exact; // the true value, if every operand was the nearest to its own
    // Floats of this width. Both zeros count as equal. If only NaN is right, low is above high.
    double low, high;
    const struct instruction *instruction; // that made it
    double operands[3];                    // those that gave `exact`, if it works lane by lane
    uint8_t operand_count;
    float ulps; // the bound, if it alone gave the range; otherwise 0
    uint8_t width;
    bool may_be_nan;
};

double float_least_normal(uint32_t width);
double float_largest(uint32_t width);
// The unit in the last place. At a power of two it is the larger one.
long double float_ulp(long double value, uint32_t width);
// The bits of the float nearest to `value`.
uint64_t float_nearest(long double value, uint32_t width);

// It allows nothing yet.
struct float_range range_new(uint32_t width);
// Also allows what is within `ulps` and `absolute` of `value`, and what that may overflow or be
// flushed to.
void range_include(struct float_range *range, long double value, double ulps, long double absolute);
bool range_allows(const struct float_range *range, uint64_t bits);
// "0x3f7ffffc..0x3f800004", "nan", or both with "|" between them.
void range_write(struct text *text, const struct float_range *range, enum notation notation);
// A line about a value that the range does not allow.
void range_explain(struct text *text, const struct float_range *range, uint64_t seen);
