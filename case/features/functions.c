#include "case/features/detect.h"

#include "case/svm.h"

// The host lays out what a member points to as well.
static feature_set member_features(const struct type *type)
{
    if (type->kind == TYPE_POINTER)
        return FEATURE_BIT(FEATURE_POINTER_MEMBER) |
               when(type->storage == SpvStorageClassGeneric, FEATURE_GENERIC_MEMBER) |
               when(svm_can_point(type) && type_has_layout_choice(type->element),
                    FEATURE_NATURAL_LAYOUT);
    feature_set features = 0;
    const size_t kinds_of_child = type->kind == TYPE_STRUCT ? type->count : 1;
    for (size_t i = 0; type_holds(type, TYPE_POINTER) && i < kinds_of_child; i++)
        features |= member_features(type_child(type, i));
    return features;
}

feature_set parameter_features(const struct test_case *test, const struct instruction *parameter)
{
    const struct type *type = parameter_type(test, parameter);
    const feature_set layout =
        when(type->has_layout && type_has_layout_choice(type), FEATURE_NATURAL_LAYOUT);
    if (parameter_kind(test, parameter) != ARGUMENT_VALUE || type->kind != TYPE_STRUCT)
        return layout;
    const bool is_by_value = module_is_by_value(&test->module, parameter->id);
    return layout | member_features(type) | FEATURE_BIT(FEATURE_STRUCT_PARAMETER) |
           FEATURE_BIT(is_by_value ? FEATURE_BYVAL_STRUCT : FEATURE_DIRECT_STRUCT) |
           when(type_holds(type, TYPE_ARRAY), FEATURE_ARRAY_IN_PARAMETER);
}

static feature_set kernel_features(const struct test_case *test, const struct instruction *entry)
{
    const struct instruction *kernel = module_definition(&test->module, entry->operands[1]);
    feature_set features =
        when(function_parameter_count(kernel) > FEW_ARGUMENTS, FEATURE_MANY_ARGUMENTS);
    const struct instruction *parameter = NULL;
    for (size_t p = 0; (parameter = function_parameter(kernel, p)); p++)
        features |= parameter_features(test, parameter);
    return features;
}

static feature_set call_features(const struct test_case *test, const struct instruction *call)
{
    const struct module *module = &test->module;
    const struct instruction *callee = module_definition(module, call->operands[0]);
    feature_set features = FEATURE_BIT(FEATURE_CALL) |
                           when(type_is_aggregate(test->types[call->type]), FEATURE_AGGREGATE_CALL);
    for (const struct instruction *next = callee + 1; next->op == SpvOpFunctionParameter; next++)
        features |= when(type_is_aggregate(test->types[next->type]), FEATURE_AGGREGATE_CALL) |
                    when(module_is_by_value(module, next->id), FEATURE_BYVAL_CALL) |
                    when(module_has_attribute(module, next->id, SpvFunctionParameterAttributeSret),
                         FEATURE_STRUCT_RETURN);
    return features;
}

feature_set function_features(const struct test_case *test, const struct instruction *instruction)
{
    switch (instruction->op) {
    case SpvOpEntryPoint:
        return kernel_features(test, instruction);
    case SpvOpFunctionCall:
        return call_features(test, instruction);
    case SpvOpDecorate:
        return when(instruction->operands[1] == SpvDecorationFuncParamAttr &&
                        (instruction->operands[2] == SpvFunctionParameterAttributeSext ||
                         instruction->operands[2] == SpvFunctionParameterAttributeZext),
                    FEATURE_EXTENSION_ATTRIBUTE);
    default:
        return 0;
    }
}
