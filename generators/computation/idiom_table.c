#include "generators/computation/idiom_table.h"

#include <stddef.h>

// clang-format off
const char *const integer_idioms[] = {
    // Division by a constant, and what is left of it.
    "x d UDiv", "x d SDiv", "x d UMod", "x d SRem", "x d SMod", "x x d SDiv d IMul ISub",
    "x d UMod 0 IEqual", "x d SRem 0 IEqual", "x d UDiv d UDiv", "x 1 a ShiftLeftLogical UDiv",
    "x 1 a ShiftLeftLogical UMod", "x y 1 BitwiseOr UDiv", "x y 1 BitwiseOr UMod",
    "x y G BitwiseAnd 1 BitwiseOr SDiv", "x y G BitwiseAnd 1 BitwiseOr SRem",
    "! y 0 IEqual 0 x y 0 IEqual 1 y Select UDiv Select", "x d IMul d SDiv",
    // Rotates, funnel shifts and guarded shifts.
    "x n ShiftLeftLogical x w n ISub ShiftRightLogical BitwiseOr",
    "x n ShiftRightLogical x w n ISub ShiftLeftLogical BitwiseOr",
    "x n ShiftLeftLogical y w n ISub ShiftRightLogical BitwiseOr",
    "x n ShiftLeftLogical x w n ISub ShiftRightArithmetic BitwiseOr",
    "x y m BitwiseAnd ShiftLeftLogical x y SNegate m BitwiseAnd ShiftRightLogical BitwiseOr",
    "x y m BitwiseAnd ShiftLeftLogical", "x y m BitwiseAnd ShiftRightLogical",
    "x y m BitwiseAnd ShiftRightArithmetic",
    "y w ULessThan x y m BitwiseAnd ShiftLeftLogical 0 Select",
    // Shifts that add up, and bit fields.
    "x a ShiftLeftLogical n ShiftLeftLogical", "x a ShiftRightLogical n ShiftRightLogical",
    "x a ShiftRightArithmetic n ShiftRightArithmetic",
    "x a ShiftLeftLogical a ShiftRightArithmetic", "x a ShiftLeftLogical a ShiftRightLogical",
    "x a ShiftRightLogical a ShiftLeftLogical", "x a ShiftLeftLogical n ShiftRightArithmetic",
    "x a ShiftLeftLogical n ShiftRightLogical",
    "x a ShiftRightLogical 1 n ShiftLeftLogical 1 ISub BitwiseAnd",
    "x a ShiftRightArithmetic k BitwiseAnd", "x k BitwiseAnd y k Not BitwiseAnd BitwiseOr",
    "x z BitwiseAnd y z Not BitwiseAnd BitwiseOr", "x l BitwiseAnd y h ShiftLeftLogical BitwiseOr",
    "x x 1 ISub BitwiseAnd", "x x SNegate BitwiseAnd",
    "x 1 a ShiftLeftLogical BitwiseAnd 0 INotEqual", "x m ShiftRightArithmetic y BitwiseAnd",
    // Minimum, maximum, magnitude, sign and clamp from selects.
    "x y SLessThan x y Select", "x y ULessThan x y Select", "x y SGreaterThan x y Select",
    "x y UGreaterThanEqual x y Select", "x y SLessThanEqual y x Select", "x k SLessThan k x Select",
    "x k UGreaterThan k x Select", "x 0 SLessThan x SNegate x Select",
    "x 0 SLessThan x 0 x ISub Select",
    "x x m ShiftRightArithmetic BitwiseXor x m ShiftRightArithmetic ISub",
    "x y UGreaterThan x y ISub y x ISub Select", "x y SGreaterThan x y ISub y x ISub Select",
    "x 0 SGreaterThan 1 0 Select x 0 SLessThan 1 0 Select ISub", "x 0 s_max l s_min",
    "x y u_min z u_max", "x y s_min x s_max", "x 0 IEqual w x clz Select",
    "x 0 IEqual M x ctz Select", "m x 1 BitwiseOr clz ISub", "x popcount 1 IEqual",
    // Overflow checks and saturation.
    "x y IAdd x ULessThan", "x y IAdd x ULessThan M x y IAdd Select",
    "x y ULessThan 0 x y ISub Select",
    "x y IAdd x BitwiseXor x y IAdd y BitwiseXor BitwiseAnd 0 SLessThan",
    "x y BitwiseAnd x y BitwiseXor 1 ShiftRightLogical IAdd",
    // Comparisons at a type's limits, and those that hold only without wrapping.
    "x 1 IAdd x SGreaterThan", "x k IAdd x SLessThan", "x k IAdd y k IAdd SLessThan",
    "x y ISub 0 SLessThan", "x k IAdd d ULessThan", "x G SGreaterThanEqual", "x L SLessThanEqual",
    "x M ULessThan", "x G UGreaterThan", "x L BitwiseXor y L BitwiseXor ULessThan",
    "x SNegate y SNegate SLessThan", "x 2 IMul 2 SDiv",
    "x k SGreaterThanEqual x d SLessThan LogicalAnd", "x k IEqual x d IEqual LogicalOr",
    "x y SLessThan LogicalNot", "x 0 IEqual y 0 IEqual LogicalAnd",
    "x y ULessThan M 0 Select z BitwiseAnd",
    // Algebra.
    "x k IMul", "x d IMul", "x k IAdd d IAdd", "x k IMul d IMul", "x y IMul z IAdd",
    "x y IMul x z IMul IAdd", "x y IAdd y ISub", "x y z ISub ISub", "x Not 1 IAdd",
    "x Not y Not BitwiseAnd Not", "x y BitwiseXor y BitwiseXor", "x k BitwiseOr d BitwiseAnd",
    "x y BitwiseOr x y BitwiseAnd ISub", "x a ShiftLeftLogical y IAdd", "x x ISub",
    "x l BitwiseAnd y l BitwiseAnd IMul",
    // Widening and narrowing.
    "x zext y zext IMul w zext ShiftRightLogical narrow",
    "x sext y sext IMul w zext ShiftRightArithmetic narrow", "x zext y sext IMul",
    "x sext y sext IMul z sext IAdd", "x zext y zext IAdd 1 zext ShiftRightLogical narrow",
    "x sext y sext IAdd 1 zext IAdd 1 zext ShiftRightArithmetic narrow",
    "x zext y zext IAdd M zext u_min narrow", "x sext y sext IAdd G sext s_min L sext s_max narrow",
    "x sext y sext SLessThan", "x zext y zext SLessThan", "x sext y sext ULessThan",
    "x sext k zext IEqual", "x y IAdd sext", "x k IAdd zext", "x sext d sext SDiv narrow",
    "x sext a zext ShiftRightLogical narrow", "x zext w zext ShiftLeftLogical y zext BitwiseOr",
    "x zext y zext IMul narrow sext", "x zext y zext IMul narrow zext",
    "x sext y zext ISub narrow sext",
    NULL};

const char *const float_idioms[] = {
    // Identities that fail for a signed zero, an infinity or a NaN.
    "x 0 FAdd", "x N FAdd", "x 0 FSub", "0 x FSub", "N x FSub", "x 0 FMul", "x 1 FMul", "x M FMul",
    "x 2 FMul", "x x FSub", "x x FAdd", "x y FSub FNegate", "x FNegate y FNegate FMul",
    "x FNegate y FAdd", "x y FMul FNegate", "x fabs FNegate", "x FNegate fabs", "x x FMul fabs",
    "x fabs y fabs FMul", "x y 0 fma", "x y N fma", "x 1 y fma", "x 0 y fma",
    "x FNegate y z FNegate fma", "1 x copysign y FMul", "x M copysign",
    // Rounding forbids contraction and reassociation.
    "x y FMul z FAdd", "z x y FMul FSub", "x y FMul x y FMul FSub", "x y FAdd y FSub",
    "x k FAdd k FSub", "x k FAdd 1 FAdd", "x k FMul k FMul", "x y FMul x z FMul FAdd",
    "x floor floor", "x rint ceil", "x x floor FSub", "x FNegate floor FNegate",
    // Comparisons, and selects that are nearly a minimum, a maximum or a magnitude.
    "x x FOrdEqual", "x x FUnordNotEqual", "x y FOrdLessThan LogicalNot",
    "x y FUnordGreaterThanEqual LogicalNot", "x y FOrdLessThan x y FOrdGreaterThanEqual LogicalOr",
    "x y FSub 0 FOrdEqual", "x FNegate y FNegate FOrdLessThan", "x fabs 0 FOrdGreaterThanEqual",
    "x fabs i FOrdLessThan", "x i FUnordEqual", "x y FOrdLessThan x y Select",
    "x y FOrdGreaterThan x y Select", "x y FUnordLessThan x y Select",
    "x y FOrdGreaterThanEqual y x Select", "x k FOrdLessThan k x Select",
    "x 0 FOrdLessThan x FNegate x Select", "x 0 FOrdEqual 0 x Select", "x y FOrdEqual x y Select",
    "x 0 fmax 1 fmin", "x 1 fmin 0 fmax", "x q fmax", "x i fmin",
    "x FNegate y FNegate fmax FNegate",
    // Widening and narrowing.
    "x fext narrow", "x fext y fext FAdd narrow", "x fext y fext FMul narrow",
    "x fext y fext FMul z fext FAdd narrow", "x fext y fext FOrdLessThan",
    "x fext y fext FMul narrow fext", "x fext floor narrow",
    NULL};
// clang-format on
