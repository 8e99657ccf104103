#include "case/builder_sections.h"

#include <assert.h>

uint32_t builder_emit(struct builder *builder, struct words *section, SpvOp op, uint32_t type,
                      uint32_t id, struct operands operands)
{
    const struct instruction instruction = {.op = op,
                                            .type = type,
                                            .id = id,
                                            .count = (uint32_t)operands.count,
                                            .operands = (uint32_t *)operands.items};
    instruction_encode(builder->arena, section, &instruction);
    return id;
}

static bool has_operands(const struct instruction *instruction, struct operands operands)
{
    bool is_same = instruction->count == operands.count;
    for (size_t i = 0; i < operands.count && is_same; i++)
        is_same = instruction->operands[i] == operands.items[i];
    return is_same;
}

uint32_t builder_intern(struct builder *builder, struct words *section, SpvOp op, uint32_t type,
                        struct operands operands)
{
    for (size_t i = 0; i < builder->interned.count; i++) {
        const struct instruction *known = &builder->interned.items[i];
        if (known->op == op && known->type == type && has_operands(known, operands))
            return known->id;
    }
    const struct instruction wanted = {
        .op = op,
        .type = type,
        .id = op == SpvOpCapability ? 0 : builder_id(builder),
        .count = (uint32_t)operands.count,
        .operands = arena_copy(builder->arena, operands.items, operands.count * sizeof(uint32_t))};
    APPEND(builder->arena, builder->interned, wanted);
    instruction_encode(builder->arena, section, &wanted);
    return wanted.id;
}

void builder_require(struct builder *builder, SpvCapability capability)
{
    builder_intern(builder, &builder->capabilities, SpvOpCapability, 0, OPERANDS(capability));
}

void builder_add_section(struct builder *builder, struct words *words, const struct words *section)
{
    if (section->count > 0)
        memcpy(words_extend(builder->arena, words, section->count), section->items,
               section->count * sizeof(uint32_t));
}

struct builder builder_new(struct arena *arena, uint32_t version, uint32_t address_bits)
{
    struct builder builder = {
        .arena = arena, .version = version, .address_bits = address_bits, .bound = 1};
    builder_require(&builder, SpvCapabilityAddresses);
    builder_require(&builder, SpvCapabilityKernel);
    builder_begin_helper(&builder);
    return builder;
}

uint32_t builder_id(struct builder *builder)
{
    return builder->bound++;
}

struct words builder_finish(struct builder *builder)
{
    const uint32_t addressing =
        builder->address_bits == 32 ? SpvAddressingModelPhysical32 : SpvAddressingModelPhysical64;
    struct words words = {0};
    module_encode_header(builder->arena, &words, builder->version, builder->bound);
    builder_add_section(builder, &words, &builder->capabilities);
    builder_add_section(builder, &words, &builder->imports);
    builder_emit(builder, &words, SpvOpMemoryModel, 0, 0,
                 OPERANDS(addressing, SpvMemoryModelOpenCL));
    builder_add_section(builder, &words, &builder->entry_points);
    builder_add_section(builder, &words, &builder->execution_modes);
    if (builder->language_version)
        builder_emit(builder, &words, SpvOpSource, 0, 0,
                     OPERANDS(SpvSourceLanguageOpenCL_C, builder->language_version));
    builder_add_section(builder, &words, &builder->decorations);
    builder_add_section(builder, &words, &builder->globals);
    builder_add_section(builder, &words, &builder->functions);
    return words;
}

static const struct type *keep_type(struct builder *builder, struct type type)
{
    for (size_t i = 0; i < builder->types.count; i++)
        if (builder->types.items[i]->id == type.id)
            return builder->types.items[i];
    struct type *kept = arena_copy(builder->arena, &type, sizeof type);
    const bool is_within_limits = type_lay_out(builder->arena, kept);
    assert(is_within_limits);
    APPEND(builder->arena, builder->types, kept);
    return kept;
}

static const struct type *intern_type(struct builder *builder, SpvOp op, struct operands operands,
                                      struct type type)
{
    type.id = builder_intern(builder, &builder->globals, op, 0, operands);
    return keep_type(builder, type);
}

const struct type *builder_scalar(struct builder *builder, enum type_kind kind, uint32_t bits)
{
    const struct type type = {.kind = kind, .bits = bits};
    if (kind == TYPE_BOOL)
        return intern_type(builder, SpvOpTypeBool, NO_OPERANDS, type);
    if (kind == TYPE_FLOAT) {
        if (bits != 32)
            builder_require(builder, bits == 16 ? SpvCapabilityFloat16 : SpvCapabilityFloat64);
        return intern_type(builder, SpvOpTypeFloat, OPERANDS(bits), type);
    }
    if (bits != 32)
        builder_require(builder, bits == 8    ? SpvCapabilityInt8
                                 : bits == 16 ? SpvCapabilityInt16
                                              : SpvCapabilityInt64);
    return intern_type(builder, SpvOpTypeInt, OPERANDS(bits, 0), type);
}

const struct type *builder_void(struct builder *builder)
{
    return intern_type(builder, SpvOpTypeVoid, NO_OPERANDS, (struct type){.kind = TYPE_OPAQUE});
}

const struct type *builder_event(struct builder *builder)
{
    return intern_type(builder, SpvOpTypeEvent, NO_OPERANDS, (struct type){.kind = TYPE_OPAQUE});
}

const struct type *builder_vector(struct builder *builder, const struct type *lane, size_t count)
{
    if (count > 4)
        builder_require(builder, SpvCapabilityVector16);
    return intern_type(builder, SpvOpTypeVector, OPERANDS(lane->id, (uint32_t)count),
                       (struct type){.kind = TYPE_VECTOR, .element = lane, .count = count});
}

const struct type *builder_lanes(struct builder *builder, const struct type *lane, size_t count)
{
    return count == 1 ? lane : builder_vector(builder, lane, count);
}

const struct type *builder_array(struct builder *builder, const struct type *element, size_t count)
{
    const uint32_t length = builder_constant(builder, builder_scalar(builder, TYPE_INT, 32), count);
    return builder_spec_array(builder, element, length, count);
}

const struct type *builder_spec_array(struct builder *builder, const struct type *element,
                                      uint32_t length, size_t least)
{
    return intern_type(builder, SpvOpTypeArray, OPERANDS(element->id, length),
                       (struct type){.kind = TYPE_ARRAY, .element = element, .count = least});
}

const struct type *builder_struct(struct builder *builder, const struct type *const *members,
                                  size_t count, bool packed)
{
    const struct type type = {.kind = TYPE_STRUCT,
                              .id = builder_id(builder),
                              .members = NEW(builder->arena, const struct type *, count),
                              .count = count,
                              .packed = packed};
    uint32_t *ids = NEW(builder->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        type.members[i] = members[i];
        ids[i] = members[i]->id;
    }
    builder_emit(builder, &builder->globals, SpvOpTypeStruct, 0, type.id,
                 (struct operands){ids, count});
    if (packed)
        builder_decorate(builder, OPERANDS(type.id, SpvDecorationCPacked));
    return keep_type(builder, type);
}

const struct type *builder_pointer(struct builder *builder, SpvStorageClass storage,
                                   const struct type *pointee)
{
    if (storage == SpvStorageClassGeneric)
        builder_require(builder, SpvCapabilityGenericPointer);
    return intern_type(builder, SpvOpTypePointer, OPERANDS(storage, pointee->id),
                       (struct type){.kind = TYPE_POINTER,
                                     .bits = builder->address_bits,
                                     .storage = storage,
                                     .element = pointee});
}

uint32_t builder_global(struct builder *builder, SpvOp op, const struct type *type,
                        struct operands operands)
{
    return builder_emit(builder, &builder->globals, op, type->id, builder_id(builder), operands);
}

static struct operands literal(const struct type *scalar, uint64_t bits, uint32_t words[2])
{
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return (struct operands){words, scalar->kind == TYPE_BOOL ? 0 : scalar->bits > 32 ? 2 : 1};
}

uint32_t builder_constant(struct builder *builder, const struct type *scalar, uint64_t bits)
{
    uint32_t words[2];
    const SpvOp op = scalar->kind != TYPE_BOOL ? SpvOpConstant
                     : bits                    ? SpvOpConstantTrue
                                               : SpvOpConstantFalse;
    return builder_intern(builder, &builder->globals, op, scalar->id, literal(scalar, bits, words));
}

uint32_t builder_spec_constant(struct builder *builder, const struct type *scalar, uint64_t bits,
                               uint32_t spec_id)
{
    uint32_t words[2];
    const SpvOp op = scalar->kind != TYPE_BOOL ? SpvOpSpecConstant
                     : bits                    ? SpvOpSpecConstantTrue
                                               : SpvOpSpecConstantFalse;
    const uint32_t id = builder_global(builder, op, scalar, literal(scalar, bits, words));
    builder_decorate(builder, OPERANDS(id, SpvDecorationSpecId, spec_id));
    return id;
}

void builder_decorate(struct builder *builder, struct operands target_and_decoration)
{
    builder_emit(builder, &builder->decorations, SpvOpDecorate, 0, 0, target_and_decoration);
}
