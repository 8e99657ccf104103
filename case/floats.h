// IEEE 754 halves, floats and doubles, held as their bits.
#pragma once

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdint.h>

bool float_is_nan(uint64_t bits, uint32_t width);
bool float_is_signaling(uint64_t bits, uint32_t width);
bool float_is_denormal(uint64_t bits, uint32_t width);
// A half or float denormal, which a device may turn into zero.
bool float_may_be_flushed(uint64_t bits, uint32_t width);
bool float_is_zero(uint64_t bits, uint32_t width);
// Changes at most one bit, so that the result is a normal number.
uint64_t float_make_normal(uint64_t bits, uint32_t width);
// The low `width` bits.
uint64_t truncate_bits(uint64_t bits, uint32_t width);

// Exact, since a double holds every half and float.
double float_to_double(uint64_t bits, uint32_t width);

struct rounded {
    uint64_t bits;
    bool is_inexact;
    bool is_tiny; // not zero, but below the normal numbers before it was rounded
};

struct rounded float_from_double(double value, uint32_t width, SpvFPRoundingMode mode);
struct rounded float_from_integer(bool is_negative, uint64_t magnitude, uint32_t width,
                                  SpvFPRoundingMode mode);
