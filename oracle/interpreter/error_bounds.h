// What the OpenCL SPIR-V Environment's "Numerical Compliance" says of each float instruction.
#pragma once

#include "oracle/interpreter/machine.h"

// Only the first two take an operand that is a range. They are monotonic in each operand, on each
// side of zero. ARITHMETIC may also be contracted with what made its operands.
enum shape { ARITHMETIC, MONOTONIC, IRREGULAR };

struct error_bound {
    uint32_t op;
    enum shape shape;
    struct {
        float half, wider;
    } full, embedded;  // in ULPs, for each profile; infinite if there is no bound
    uint32_t function; // the instruction whose true value it has, if that is another
};

// NULL if it has none.
const struct error_bound *error_bound_of(uint32_t op);
float error_bound_ulps(const struct machine *machine, const struct error_bound *bound,
                       uint32_t width);
// Whether `value`, the true one for these operands, is the only right result: the sign of a zero
// counts, and no error is allowed. `y` is NULL if there is one operand.
bool is_prescribed(uint32_t op, double x, const double *y, long double value);
