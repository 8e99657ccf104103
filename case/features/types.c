#include "case/features/detect.h"

bool is_misaligned(const struct type *type, size_t offset)
{
    if (!type->has_layout)
        return false;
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
    enum { LARGE_BYTES = 128, MANY_MEMBERS = 16, MANY_LEVELS = 8 };
    if (type->kind != TYPE_STRUCT || !type->has_layout)
        return 0;
    feature_set features =
        when(type->size > LARGE_BYTES, FEATURE_LARGE_STRUCT) |
        when(type->count > MANY_MEMBERS || type->depth > MANY_LEVELS, FEATURE_SPRAWLING_TYPE);
    size_t end = 0;
    for (size_t i = 0; i < type->count; i++) {
        features |= when(type->offsets[i] > end, FEATURE_INNER_PADDING);
        end = type->offsets[i] + type->members[i]->size;
    }
    return features | when(type->size > end, FEATURE_TAIL_PADDING);
}

static feature_set pointer_features(const struct type *type)
{
    if (type->kind != TYPE_POINTER)
        return when(type_is_aggregate(type) && type_holds(type, TYPE_POINTER),
                    FEATURE_POINTER_IN_MEMORY);
    return when(type->storage == SpvStorageClassUniformConstant, FEATURE_CONSTANT_MEMORY) |
           when(type->storage == SpvStorageClassWorkgroup, FEATURE_LOCAL_MEMORY) |
           when(type->storage == SpvStorageClassGeneric, FEATURE_GENERIC_POINTER) |
           when(type->element && type->element->kind == TYPE_POINTER, FEATURE_POINTER_IN_MEMORY);
}

feature_set type_features(const struct type *type)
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
        when(type->kind == TYPE_ARRAY && type->element->kind == TYPE_ARRAY, FEATURE_NESTED_ARRAY) |
        when(type->kind == TYPE_ARRAY && type->count > SHORT_ARRAY_ELEMENTS, FEATURE_LONG_ARRAY) |
        when(is_misaligned(type, 0), FEATURE_MISALIGNED_MEMBER) | layout_features(type) |
        pointer_features(type);
    for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        features |= when(type_holds(type->members[i], TYPE_STRUCT), FEATURE_NESTED_STRUCT);
    return features;
}
