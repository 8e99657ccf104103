#include "case/features/detect.h"

// Related operations have consecutive opcodes.
static const struct group {
    SpvOp first, last;
    enum feature feature;
} groups[] = {
    {SpvOpAccessChain, SpvOpPtrAccessChain, FEATURE_SPEC_POINTER},
    {SpvOpInBoundsPtrAccessChain, SpvOpInBoundsPtrAccessChain, FEATURE_SPEC_POINTER},
    {SpvOpVectorShuffle, SpvOpVectorShuffle, FEATURE_SPEC_SHUFFLE},
    {SpvOpCompositeExtract, SpvOpCompositeExtract, FEATURE_SPEC_EXTRACT},
    {SpvOpCompositeInsert, SpvOpCompositeInsert, FEATURE_SPEC_INSERT},
    {SpvOpConvertFToU, SpvOpConvertUToF, FEATURE_SPEC_FLOAT_CONVERT},
    {SpvOpUConvert, SpvOpSConvert, FEATURE_SPEC_RESIZE},
    {SpvOpFConvert, SpvOpFConvert, FEATURE_SPEC_FLOAT_CONVERT},
    {SpvOpConvertPtrToU, SpvOpConvertPtrToU, FEATURE_SPEC_POINTER},
    {SpvOpConvertUToPtr, SpvOpGenericCastToPtr, FEATURE_SPEC_POINTER},
    {SpvOpBitcast, SpvOpBitcast, FEATURE_SPEC_BITCAST},
    {SpvOpSNegate, SpvOpSNegate, FEATURE_SPEC_ARITHMETIC},
    {SpvOpFNegate, SpvOpFNegate, FEATURE_SPEC_FLOAT_ARITHMETIC},
    {SpvOpIAdd, SpvOpIAdd, FEATURE_SPEC_ARITHMETIC},
    {SpvOpFAdd, SpvOpFAdd, FEATURE_SPEC_FLOAT_ARITHMETIC},
    {SpvOpISub, SpvOpISub, FEATURE_SPEC_ARITHMETIC},
    {SpvOpFSub, SpvOpFSub, FEATURE_SPEC_FLOAT_ARITHMETIC},
    {SpvOpIMul, SpvOpIMul, FEATURE_SPEC_ARITHMETIC},
    {SpvOpFMul, SpvOpFMul, FEATURE_SPEC_FLOAT_ARITHMETIC},
    {SpvOpUDiv, SpvOpSDiv, FEATURE_SPEC_DIVIDE},
    {SpvOpFDiv, SpvOpFDiv, FEATURE_SPEC_FLOAT_ARITHMETIC},
    {SpvOpUMod, SpvOpSMod, FEATURE_SPEC_REMAINDER},
    {SpvOpFRem, SpvOpFMod, FEATURE_SPEC_FLOAT_REMAINDER},
    {SpvOpLogicalEqual, SpvOpLogicalNot, FEATURE_SPEC_LOGICAL},
    {SpvOpSelect, SpvOpSelect, FEATURE_SPEC_SELECT},
    {SpvOpIEqual, SpvOpSLessThanEqual, FEATURE_SPEC_COMPARE},
    {SpvOpShiftRightLogical, SpvOpShiftLeftLogical, FEATURE_SPEC_SHIFT},
    {SpvOpBitwiseOr, SpvOpNot, FEATURE_SPEC_BITWISE},
};

enum feature spec_operation_feature(SpvOp op)
{
    for (size_t g = 0; g < COUNT_OF(groups); g++)
        if (op >= groups[g].first && op <= groups[g].last)
            return groups[g].feature;
    return FEATURE_SPEC_OP;
}

feature_set spec_operation_features(const struct test_case *test,
                                    const struct instruction *instruction)
{
    uint64_t length = 0;
    if (instruction->op == SpvOpTypeArray)
        return when(!module_integer_constant(&test->module, instruction->operands[1], &length),
                    FEATURE_SPEC_LENGTH);
    if (instruction->op != SpvOpSpecConstantOp)
        return 0;
    const struct instruction operation = instruction_operation(instruction);
    const struct type *type = test->types[operation.type];
    const bool is_cast = operation.op == SpvOpBitcast || operation.op == SpvOpConvertUToPtr;
    return FEATURE_BIT(FEATURE_SPEC_OP) | FEATURE_BIT(spec_operation_feature(operation.op)) |
           when(type_is_aggregate(type), FEATURE_SPEC_AGGREGATE) |
           when(is_cast && type->kind == TYPE_POINTER, FEATURE_POINTER_CAST);
}
