// The operations that have one right result: their legal types, and when they are defined.
#pragma once

#include "generators/computation/computation.h"

enum { MOST_ROW_OPERANDS = 3 };

enum type_class { INTEGERS, INT32S, FLOATS, NUMBERS, BOOLS };

// One lane of an instruction.
struct operand_numbers {
    uint32_t operation;
    uint64_t bits[MOST_ROW_OPERANDS];
    uint32_t width, result_width; // the first is the first operand's
    bool no_signed_wrap, no_unsigned_wrap, saturates;
};

enum {
    MAY_PROMISE_SIGNED = 1, // NoSignedWrap
    MAY_PROMISE_UNSIGNED = 2,
    MAY_ROUND = 4,
    MAY_SATURATE = 8,
    NEEDS_VECTOR = 16,
    FIRST_IS_FREE =
        32, // it is defined for any first operand, if it is for the least signed integer
    UNTIL_1_5 = 64,
};

// The signature has a letter for the result, and one for each operand. All have the same lanes.
//   T  a type of the class      B  bools                b  one bool        s  T's scalar
//   I  any integers             J  of another width     W  twice as wide   N  of 32 bits
//   U  integers as wide as T    F  any floats           G  of another width
//   C  T, or seldom I           X  a struct of two T    p  a pointer to T  q  a pointer to N
struct operation_row {
    uint32_t operation;
    enum type_class class;
    const char *signature;
    bool (*is_defined)(const struct operand_numbers *numbers); // NULL if it always is
    uint32_t flags;
};

extern const struct operation_row operation_rows[];
extern const size_t operation_row_count;

// Gives a result NoSignedWrap and NoUnsignedWrap, as far as the known operands allow.
void promise_no_wrap(struct computation *computation, uint32_t operation, uint32_t result,
                     const struct value *operands, size_t count);
