#include "case/integers.h"

#include "case/floats.h"

int64_t sign_extend(uint64_t bits, uint32_t width)
{
    const uint64_t sign = UINT64_C(1) << (width - 1);
    return (int64_t)((truncate_bits(bits, width) ^ sign) - sign);
}

wide_int integer_value(uint64_t bits, uint32_t width, bool is_signed)
{
    return is_signed ? (wide_int)sign_extend(bits, width) : (wide_int)truncate_bits(bits, width);
}

wide_int integer_saturate(wide_int value, uint32_t width, bool is_signed)
{
    const wide_int most = truncate_bits(UINT64_MAX, is_signed ? width - 1 : width);
    const wide_int least = is_signed ? -most - 1 : 0;
    return value < least ? least : value > most ? most : value;
}

static bool divide(SpvOp op, uint64_t a, uint64_t b, uint32_t width, uint64_t *result)
{
    const bool is_signed = op != SpvOpUDiv && op != SpvOpUMod;
    const wide_int x = integer_value(a, width, is_signed);
    const wide_int y = integer_value(b, width, is_signed);
    if (y == 0)
        return false;
    const wide_int quotient = x / y;
    wide_int remainder = x - quotient * y;
    if (op == SpvOpSMod && remainder != 0 && (remainder < 0) != (y < 0))
        remainder += y;
    *result = (uint64_t)(op == SpvOpUDiv || op == SpvOpSDiv ? quotient : remainder);
    return quotient == integer_saturate(quotient, width, is_signed);
}

static bool shift(SpvOp op, uint64_t a, uint64_t amount, uint32_t width, uint64_t *result)
{
    if (amount >= width)
        return false;
    const bool fills = op == SpvOpShiftRightArithmetic && sign_extend(a, width) < 0;
    *result = op == SpvOpShiftLeftLogical ? a << amount
              : fills                     ? ~(truncate_bits(~a, width) >> amount)
                                          : a >> amount;
    return true;
}

static bool compare(SpvOp op, uint64_t a, uint64_t b, uint32_t width, uint64_t *result)
{
    switch (op) {
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        *result = a == b;
        return true;
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        *result = a != b;
        return true;
    case SpvOpULessThan:
        *result = a < b;
        return true;
    case SpvOpULessThanEqual:
        *result = a <= b;
        return true;
    case SpvOpUGreaterThan:
        *result = a > b;
        return true;
    case SpvOpUGreaterThanEqual:
        *result = a >= b;
        return true;
    case SpvOpSLessThan:
        *result = sign_extend(a, width) < sign_extend(b, width);
        return true;
    case SpvOpSLessThanEqual:
        *result = sign_extend(a, width) <= sign_extend(b, width);
        return true;
    case SpvOpSGreaterThan:
        *result = sign_extend(a, width) > sign_extend(b, width);
        return true;
    case SpvOpSGreaterThanEqual:
        *result = sign_extend(a, width) >= sign_extend(b, width);
        return true;
    default:
        return false;
    }
}

bool integer_evaluate(SpvOp op, uint64_t a, uint64_t b, uint32_t width, uint64_t *result)
{
    switch (op) {
    case SpvOpIAdd:
        *result = a + b;
        return true;
    case SpvOpISub:
        *result = a - b;
        return true;
    case SpvOpIMul:
        *result = a * b;
        return true;
    case SpvOpSNegate:
        *result = 0 - a;
        return true;
    case SpvOpNot:
        *result = ~a;
        return true;
    case SpvOpLogicalNot:
        *result = !a;
        return true;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        *result = a & b;
        return true;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        *result = a | b;
        return true;
    case SpvOpBitwiseXor:
        *result = a ^ b;
        return true;
    case SpvOpUConvert:
        *result = a;
        return true;
    case SpvOpSConvert:
        *result = (uint64_t)sign_extend(a, width);
        return true;
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(op, a, b, width, result);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(op, a, b, width, result);
    default:
        return compare(op, a, b, width, result);
    }
}
