// Numbers as people write them, in the floating-point formats.
#pragma once

#include <stdint.h>

// The bits of the nearest half, float or double.
uint64_t float_nearest(double value, uint32_t width);
