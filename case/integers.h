// The integer and logical instructions on known scalars, for the reference and for array lengths.
#pragma once

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 wide_int;
__extension__ typedef unsigned __int128 wide_uint;

int64_t sign_extend(uint64_t bits, uint32_t width);
// The number that the low `width` bits stand for.
wide_int integer_value(uint64_t bits, uint32_t width, bool is_signed);
// The nearest number that fits.
wide_int integer_saturate(wide_int value, uint32_t width, bool is_signed);
// `width` is that of `a`, and the caller truncates the result. False if `op` is not such an
// instruction, or has no defined result for these operands.
bool integer_evaluate(SpvOp op, uint64_t a, uint64_t b, uint32_t width, uint64_t *result);
