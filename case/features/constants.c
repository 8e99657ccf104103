#include "case/features/detect.h"

static feature_set sharing_features(const struct test_case *test,
                                    const struct instruction *constant)
{
    const struct module *module = &test->module;
    const struct decoration *spec_id = module_decoration(module, constant->id, SpvDecorationSpecId);
    for (const struct instruction *other = constant; spec_id && other-- != module->code.items;) {
        const struct decoration *other_id =
            module_decoration(module, other->id, SpvDecorationSpecId);
        if (is_scalar_spec_constant(other->op) && other_id && other_id->value == spec_id->value)
            return FEATURE_BIT(FEATURE_SHARED_SPEC_ID) |
                   when(other->type != constant->type, FEATURE_MIXED_TYPE_SPEC_ID) |
                   when(test->types[other->type]->size != test->types[constant->type]->size,
                        FEATURE_MIXED_SIZE_SPEC_ID);
    }
    return 0;
}

feature_set constant_features(const struct test_case *test, const struct instruction *instruction)
{
    const struct type *type = test->types[instruction->type];
    switch (instruction->op) {
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        return FEATURE_BIT(FEATURE_SPEC_CONSTANT) |
               when(instruction->op != SpvOpSpecConstant, FEATURE_SPEC_BOOL) |
               sharing_features(test, instruction);
    case SpvOpSpecConstantComposite:
        return FEATURE_BIT(type_is_aggregate(type) ? FEATURE_SPEC_AGGREGATE : FEATURE_SPEC_VECTOR) |
               when(type->packed, FEATURE_PACKED_CONSTANT);
    case SpvOpConstantComposite:
        return when(type_is_aggregate(type), FEATURE_CONSTANT_AGGREGATE) |
               when(type->packed, FEATURE_PACKED_CONSTANT);
    case SpvOpGroupDecorate:
        return FEATURE_BIT(FEATURE_DECORATION_GROUP);
    case SpvOpUndef:
        return FEATURE_BIT(FEATURE_UNDEF);
    case SpvOpConstantNull:
        return FEATURE_BIT(FEATURE_NULL);
    default:
        return 0;
    }
}
