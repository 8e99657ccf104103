// The float operations that have an error bound, or none: their legal types, and their operands.
#pragma once

#include "generators/computation/computation.h"

enum {
    ONLY_FLOAT = 1,      // neither half nor double
    NO_BOUND = 2,        // its result is not compared, so it can only fail to build or run
    BOUND_FOR_FLOAT = 4, // likewise, for halves and doubles
    TAKES_RANGES = 8,    // its result is compared even if its first operand is inexact
    GIVES_SCALAR = 16,
};

// Each operand has a letter. It says where the function is hard to get right, and is compared.
//   a  anything       t  an angle        h  an angle up to 2^16    u  from -1 to 1
//   p  positive       g  1 or more       e  an exponent            y  a power, often a simple one
//   f  finite, and with a finite square  w  from 0 to 1            o  over the first operand
//   m  near 1, and not round             s  like m, and with the first operand's sign
//   N  a 32-bit integer                  U  an integer as wide as the result
//   P  a pointer to the result's type    Q  a pointer to N
struct inexact_row {
    uint32_t operation;
    const char *operands;
    uint32_t flags;
    uint32_t least_lanes, most_lanes; // 0 if there is no limit
};

extern const struct inexact_row inexact_rows[];
extern const size_t inexact_row_count;

// inexact_numbers.c
// For an operand with this letter. `first` is the first operand's number, if this is a later one.
uint64_t inexact_number(struct computation *computation, char letter, uint32_t width, double first);
