#include "case/features.h"

static const char *const names[FEATURE_COUNT] = {
    [FEATURE_INT8] = "int8",
    [FEATURE_INT16] = "int16",
    [FEATURE_INT64] = "int64",
    [FEATURE_HALF] = "half",
    [FEATURE_FLOAT] = "float",
    [FEATURE_DOUBLE] = "double",
    [FEATURE_VECTOR] = "vector",
    [FEATURE_VECTOR3] = "vector3",
    [FEATURE_WIDE_VECTOR] = "wide-vector",
    [FEATURE_ARRAY] = "array",
    [FEATURE_NESTED_STRUCT] = "nested-struct",
    [FEATURE_PACKED] = "packed",
    [FEATURE_DIRECT_STRUCT] = "direct-struct",
    [FEATURE_BYVAL_STRUCT] = "byval-struct",
    [FEATURE_ARRAY_IN_PARAMETER] = "array-in-parameter",
    [FEATURE_NATURAL_LAYOUT] = "natural-layout",
    [FEATURE_UNALIGNED_ACCESS] = "unaligned-access",
    [FEATURE_DEEP_EXTRACT] = "deep-extract",
    [FEATURE_AGGREGATE_ACCESS] = "aggregate-access",
    [FEATURE_VARIABLE] = "variable",
    [FEATURE_SPEC_CONSTANT] = "spec-constant",
    [FEATURE_SPEC_BOOL] = "spec-bool",
    [FEATURE_SPEC_SET] = "spec-set",
    [FEATURE_SPEC_VECTOR] = "spec-vector",
    [FEATURE_SPEC_AGGREGATE] = "spec-aggregate",
    [FEATURE_SHARED_SPEC_ID] = "shared-spec-id",
    [FEATURE_MIXED_SIZE_SPEC_ID] = "mixed-size-spec-id",
    [FEATURE_UNDEF] = "undef",
    [FEATURE_NULL] = "null",
    [FEATURE_STRUCT_PARAMETER] = "struct-parameter",
    [FEATURE_MISALIGNED_MEMBER] = "misaligned-member",
    [FEATURE_INNER_PADDING] = "inner-padding",
    [FEATURE_TAIL_PADDING] = "tail-padding",
    [FEATURE_VECTOR_MEMBER] = "vector-member",
    [FEATURE_ARRAY_OF_STRUCTS] = "array-of-structs",
    [FEATURE_LARGE_STRUCT] = "large-struct",
    [FEATURE_DEEP_LANE_EXTRACT] = "deep-lane-extract",
    [FEATURE_LANE_POINTER] = "lane-pointer",
    [FEATURE_MIXED_TYPE_SPEC_ID] = "mixed-type-spec-id",
};

static feature_set when(bool condition, enum feature feature)
{
    return condition ? FEATURE_BIT(feature) : 0;
}

// Whether a scalar or vector inside the type is off its own alignment when the type is at `offset`.
static bool is_misaligned(const struct type *type, size_t offset)
{
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_ARRAY)
        return offset % type->alignment != 0;
    // If two elements in a row are aligned, all are.
    const size_t count = type->kind == TYPE_ARRAY ? MIN(type->count, 2) : type->count;
    for (size_t i = 0; i < count; i++)
        if (is_misaligned(type_child(type, i), offset + type_child_offset(type, i)))
            return true;
    return false;
}

static feature_set layout_features(const struct type *type)
{
    enum { LARGE_BYTES = 128 };
    if (type->kind != TYPE_STRUCT || !type->has_layout)
        return 0;
    feature_set features = when(type->size > LARGE_BYTES, FEATURE_LARGE_STRUCT) |
                           when(is_misaligned(type, 0), FEATURE_MISALIGNED_MEMBER);
    size_t end = 0;
    for (size_t i = 0; i < type->count; i++) {
        features |= when(type->offsets[i] > end, FEATURE_INNER_PADDING);
        end = type->offsets[i] + type->members[i]->size;
    }
    return features | when(type->size > end, FEATURE_TAIL_PADDING);
}

static feature_set type_features(const struct type *type)
{
    const bool is_int = type->kind == TYPE_INT;
    const bool is_float = type->kind == TYPE_FLOAT;
    const bool is_vector = type->kind == TYPE_VECTOR;
    feature_set features =
        when(is_int && type->bits == 8, FEATURE_INT8) |
        when(is_int && type->bits == 16, FEATURE_INT16) |
        when(is_int && type->bits == 64, FEATURE_INT64) |
        when(is_float && type->bits == 16, FEATURE_HALF) |
        when(is_float && type->bits == 32, FEATURE_FLOAT) |
        when(is_float && type->bits == 64, FEATURE_DOUBLE) | when(is_vector, FEATURE_VECTOR) |
        when(is_vector && type->count == 3, FEATURE_VECTOR3) |
        when(is_vector && type->count > 4, FEATURE_WIDE_VECTOR) |
        when(type->kind == TYPE_ARRAY, FEATURE_ARRAY) | when(type->packed, FEATURE_PACKED) |
        when(type->kind == TYPE_ARRAY && type->element->kind == TYPE_STRUCT,
             FEATURE_ARRAY_OF_STRUCTS) |
        when(type->kind == TYPE_STRUCT && type_holds(type, TYPE_VECTOR), FEATURE_VECTOR_MEMBER) |
        layout_features(type);
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        features |= when(type_holds(type->members[i], TYPE_STRUCT), FEATURE_NESTED_STRUCT);
    return features;
}

// Whether a driver could lay the type out in another way without breaking a specification.
// CPacked leaves no choice, and neither do members of one type.
static bool has_layout_choice(const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return has_layout_choice(type->element);
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++) {
        const bool is_repeat = i > 0 && type->members[i] == type->members[i - 1];
        if (!is_repeat && ((i > 0 && !type->packed) || has_layout_choice(type->members[i])))
            return true;
    }
    return false;
}

static feature_set kernel_features(const struct test_case *test, const struct instruction *entry)
{
    const struct instruction *kernel = module_definition(&test->module, entry->operands[1]);
    feature_set features = 0;
    const struct instruction *parameter = NULL;
    for (size_t p = 0; (parameter = function_parameter(kernel, p)); p++) {
        const struct type *type = parameter_type(test, parameter);
        features |= when(type->has_layout && has_layout_choice(type), FEATURE_NATURAL_LAYOUT);
        if (parameter_kind(test, parameter) != ARGUMENT_VALUE || type->kind != TYPE_STRUCT)
            continue;
        const bool is_by_value = module_is_by_value(&test->module, parameter->id);
        features |= FEATURE_BIT(FEATURE_STRUCT_PARAMETER) |
                    FEATURE_BIT(is_by_value ? FEATURE_BYVAL_STRUCT : FEATURE_DIRECT_STRUCT) |
                    when(type_holds(type, TYPE_ARRAY), FEATURE_ARRAY_IN_PARAMETER);
    }
    return features;
}

static feature_set access_features(const struct test_case *test, const struct instruction *access)
{
    const struct type *type = case_type_of(test, access->operands[0])->element;
    const uint32_t mask = access->op == SpvOpLoad ? 1 : 2;
    const bool is_unaligned = access->count > mask + 1 &&
                              (access->operands[mask] & SpvMemoryAccessAlignedMask) &&
                              access->operands[mask + 1] < type->alignment;
    return when(is_unaligned, FEATURE_UNALIGNED_ACCESS) |
           when(type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY, FEATURE_AGGREGATE_ACCESS);
}

// Whether the indices of an extract or an access chain end in a vector.
static bool picks_lane(const struct test_case *test, const struct instruction *instruction)
{
    uint32_t base = 0;
    uint32_t first = 0;
    if (!instruction_indices(instruction, &base, &first) || first == instruction->count)
        return false;
    const struct type *type = case_type_of(test, instruction->operands[base]);
    const bool is_chain = type->kind == TYPE_POINTER;
    if (is_chain)
        type = type->element;
    for (uint32_t i = first; i + 1 < instruction->count; i++) {
        uint64_t index = instruction->operands[i];
        if (is_chain && !module_integer_constant(&test->module, instruction->operands[i], &index))
            index = 0;
        type = type_child(type, index);
    }
    return type->kind == TYPE_VECTOR;
}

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

static feature_set instruction_features(const struct test_case *test,
                                        const struct instruction *instruction)
{
    switch (instruction->op) {
    case SpvOpEntryPoint:
        return kernel_features(test, instruction);
    case SpvOpLoad:
    case SpvOpStore:
        return access_features(test, instruction);
    case SpvOpCompositeExtract:
        return when(instruction->count > 2, FEATURE_DEEP_EXTRACT) |
               when(instruction->count > 2 && picks_lane(test, instruction),
                    FEATURE_DEEP_LANE_EXTRACT);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return when(picks_lane(test, instruction), FEATURE_LANE_POINTER);
    case SpvOpVariable:
        return FEATURE_BIT(FEATURE_VARIABLE);
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        return FEATURE_BIT(FEATURE_SPEC_CONSTANT) |
               when(instruction->op != SpvOpSpecConstant, FEATURE_SPEC_BOOL) |
               sharing_features(test, instruction);
    case SpvOpSpecConstantComposite:
        return FEATURE_BIT(test->types[instruction->type]->kind == TYPE_VECTOR
                               ? FEATURE_SPEC_VECTOR
                               : FEATURE_SPEC_AGGREGATE);
    case SpvOpUndef:
        return FEATURE_BIT(FEATURE_UNDEF);
    case SpvOpConstantNull:
        return FEATURE_BIT(FEATURE_NULL);
    default:
        return test->types[instruction->id] ? type_features(test->types[instruction->id]) : 0;
    }
}

feature_set case_features(const struct test_case *test)
{
    feature_set features = 0;
    for (size_t i = 0; i < test->module.code.count; i++)
        features |= instruction_features(test, &test->module.code.items[i]);
    for (size_t s = 0; s < test->launch.steps.count; s++)
        features |= when(test->launch.steps.items[s].kind == STEP_SET, FEATURE_SPEC_SET);
    return features;
}

const char *feature_name(enum feature feature)
{
    return names[feature];
}

const char *features_write(struct arena *arena, feature_set features)
{
    struct text text = text_new(arena);
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        if (HAS_FEATURE(features, f))
            text_add(&text, "%s%s", text.length ? " " : "", names[f]);
    return text.data;
}

feature_set features_parse(const char *list)
{
    feature_set features = 0;
    while (*list) {
        const size_t length = strcspn(list, " ");
        for (size_t f = 0; f < FEATURE_COUNT; f++)
            if (strlen(names[f]) == length && strncmp(list, names[f], length) == 0)
                features |= FEATURE_BIT(f);
        list += length + strspn(list + length, " ");
    }
    return features;
}
