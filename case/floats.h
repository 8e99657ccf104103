// IEEE 754 halves, floats and doubles, held as their bits.
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool float_is_nan(uint64_t bits, uint32_t width);
bool float_is_denormal(uint64_t bits, uint32_t width);
bool float_is_zero(uint64_t bits, uint32_t width);
// Changes at most one bit, so that the result is a normal number.
uint64_t float_make_normal(uint64_t bits, uint32_t width);
// The low `width` bits.
uint64_t truncate_bits(uint64_t bits, uint32_t width);
