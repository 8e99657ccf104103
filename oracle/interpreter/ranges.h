// Floats that are known only to within a range. Each byte of one has a tag that names the range, so
// it moves like any other value. To an instruction that knows no ranges, it is unspecified.
#pragma once

#include "oracle/interpreter/machine.h"

// The values of an operand at which a monotonic function has its extremes.
struct samples {
    double values[6]; // the nearest to the true value comes first
    size_t count;
    bool is_interval; // the values between them are possible too
};

// ranges.c
// False if nothing is known of the lane, or if `instruction` may bend the rules.
// With `may_contract`, a rounded operand may reach the instruction unrounded.
bool range_sample(struct machine *machine, const struct instruction *instruction, uint32_t operand,
                  size_t index, bool may_contract, struct samples *samples);
// False unless it has one finite value, which no driver may flush.
bool range_read_plain(struct machine *machine, const struct instruction *instruction,
                      uint32_t operand, size_t index, long double *value);
// The least and the greatest value that a driver may have for a float. False unless both are
// finite.
bool range_read_ends(struct machine *machine, const struct instruction *instruction,
                     uint32_t operand, size_t index, double ends[2]);
// A range that allows every number leaves the lane as it is.
void range_store(struct machine *machine, struct value *result, size_t index,
                 struct float_range range);
// The same for what range_include() allows around one value.
void range_store_near(struct machine *machine, struct value *result, size_t index,
                      long double exact, double ulps, long double absolute);
// The instruction's result, with every lane unspecified.
struct value *range_result(struct machine *machine, const struct instruction *instruction);

// inexact_operations.c
// Narrows an unspecified lane of a result to a range, if it can. `op` is the instruction's own, or
// else what it does to its first operand.
void bound_lane(struct machine *machine, const struct instruction *instruction, uint32_t op,
                struct value *result, size_t index);

// true_values.c
// An instruction's result for up to three operands, far more exactly than `width` can hold. It is
// zero or infinite only if it truly is.
long double true_value(struct machine *machine, uint32_t op, uint32_t width,
                       const double operands[3]);
// Frees what the calling thread has kept for true_value().
void true_values_forget(void);
