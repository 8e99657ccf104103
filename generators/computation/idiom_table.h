// Chains of instructions that optimisers match and replace, and near misses that they must not.
// An idiom is written in postfix, over one type:
//   x y z  three values      k  a constant, the same each time      0 1 2  these numbers    M  -1
// For integers:
//   a  a count below the width   n  one that is not 0   w  the width   m  the width less 1
//   d  a constant divisor        h  half the width      l  a mask of the low half
//   L  the least signed integer  G  the greatest
// For floats:
//   N  negative zero             i  infinity            q  a NaN
// Words are instructions. `zext`, `sext` and `fext` go to a wider type, and `narrow` goes back.
// Comparisons and the order of operands vary at random, unless a guard needs them: `!` says so.
#pragma once

// Each ends with NULL.
extern const char *const integer_idioms[], *const float_idioms[];
