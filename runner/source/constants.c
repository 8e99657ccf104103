// Constants, with the specialization applied. What is undefined becomes zero.
#include "runner/source/lowering.h"

#include "case/floats.h"
#include "case/legality/limits.h"

#include <inttypes.h>
#include <math.h>

static const char *integer_literal(struct lowering *lowering, uint32_t width, uint64_t bits)
{
    const char *digits = FORMAT(lowering, bits < 256 ? "%" PRIu64 : "0x%" PRIx64, bits);
    if (width < 32)
        return FORMAT(lowering, "(%s)%s", width == 8 ? "uchar" : "ushort", digits);
    return FORMAT(lowering, "%s%s", digits, width == 32 ? "u" : "ul");
}

// Hexadecimal, since C lets a compiler round a decimal fraction either way.
static const char *float_literal(struct lowering *lowering, const struct type *type, uint64_t bits,
                                 bool is_static)
{
    const char *name = c_type(lowering, type);
    const double magnitude = fabs(float_to_double(bits, type->bits));
    const bool is_negative = bits >> (type->bits - 1);
    if (!is_static && (!isfinite(magnitude) || float_is_denormal(bits, type->bits)))
        return FORMAT(lowering, "as_%s(%s)", name, integer_literal(lowering, type->bits, bits));
    if (float_is_nan(bits, type->bits))
        refuse(lowering, "no constant expression gives the bits of a NaN");
    if (isinf(magnitude))
        return FORMAT(lowering, "(%s)%sINFINITY", name, is_negative ? "-" : "");
    const bool is_whole = magnitude < 65536 && magnitude == floor(magnitude);
    const char *digits =
        FORMAT(lowering, is_whole ? "%.1f%s" : "%a%s", magnitude, type->bits == 64 ? "" : "f");
    return FORMAT(lowering, is_negative ? "%s(-%s)" : "%s%s", type->bits == 16 ? "(half)" : "",
                  digits);
}

static const char *literal(struct lowering *lowering, const struct type *type, uint64_t bits,
                           bool is_static)
{
    if (type->kind == TYPE_BOOL)
        return bits ? "true" : "false";
    if (type->kind != TYPE_INT && type->kind != TYPE_FLOAT)
        refuse(lowering, "C has no scalar of this width");
    bits = truncate_bits(bits, type->bits);
    return type->kind == TYPE_INT ? integer_literal(lowering, type->bits, bits)
                                  : float_literal(lowering, type, bits, is_static);
}

static const char *zero_initialiser(struct lowering *lowering, const struct type *type)
{
    if (type->kind == TYPE_POINTER || type_is_event(type))
        return "0";
    const char *name = c_type(lowering, type);
    if (type->kind == TYPE_VECTOR && type->element->kind == TYPE_BOOL)
        return FORMAT(lowering, "(%s)(0)", name);
    // C fills in the other children.
    return type_is_composite(type)
               ? composite_initialiser(lowering, type,
                                       zero_initialiser(lowering, type_child(type, 0)))
               : literal(lowering, type, 0, false);
}

void declare_zeroed(struct lowering *lowering, const char *declaration, const char *name,
                    const struct type *type)
{
    // A compiler may make a store of each element of an initialiser, and so seem to hang on a large
    // one that the module never had. But a null pointer need not be zero bytes.
    enum { MOST_INITIALISER_BYTES = 512 };
    if (type->size <= MOST_INITIALISER_BYTES || type_holds(type, TYPE_POINTER)) {
        emit(lowering, "%s = %s;", declaration, zero_initialiser(lowering, type));
        return;
    }
    emit(lowering, "%s;", declaration);
    emit(lowering, "for (size_t i = 0; i < sizeof %s; i++) ((volatile uchar *)&%s)[i] = 0;", name,
         name);
}

void define_zeroed(struct lowering *lowering, uint32_t id)
{
    const char *name = name_of(lowering, id);
    declare_zeroed(lowering, c_declaration(lowering, c_type_of(lowering, id), name), name,
                   type_of(lowering, id));
    bind_variable(lowering, id);
}

static uint64_t specialised_bits(struct lowering *lowering, const struct instruction *constant)
{
    const struct decoration *spec_id =
        module_decoration(lowering->module, constant->id, SpvDecorationSpecId);
    const struct step *set = spec_id ? launch_specialization(&lowering->test->launch,
                                                             lowering->build_step, spec_id->value)
                                     : NULL;
    if (!set)
        return instruction_literal(constant);
    if (set->spec_value.size != type_of(lowering, constant->id)->size)
        refuse(lowering, "constants of different sizes share its SpecId");
    return load_little_endian(set->spec_value.data, set->spec_value.size);
}

const char *static_initialiser(struct lowering *lowering, uint32_t constant)
{
    const struct instruction *definition = module_definition(lowering->module, constant);
    const struct type *type = type_of(lowering, constant);
    if (definition->op == SpvOpConstantNull || definition->op == SpvOpUndef)
        return zero_initialiser(lowering, type);
    if (definition->op == SpvOpConstant || definition->op == SpvOpSpecConstant)
        return literal(lowering, type, specialised_bits(lowering, definition), true);
    if (definition->op != SpvOpConstantComposite && definition->op != SpvOpSpecConstantComposite)
        refuse(lowering, "its initialiser is computed, or holds an address");
    struct text children = text_new(lowering->arena);
    for (uint32_t i = 0; i < definition->count; i++) {
        const char *separator = i == 0 ? "" : i % 8 == 0 ? ",\n    " : ", ";
        text_add(&children, "%s%s", separator,
                 static_initialiser(lowering, definition->operands[i]));
        if (children.length > MAX_OBJECT_BYTES)
            refuse(lowering, "the source is too long");
    }
    return composite_initialiser(lowering, type, children.data);
}

static void lower_scalar(struct lowering *lowering, const struct instruction *constant,
                         const char *form)
{
    (void)form;
    lowering->terms[constant->id] =
        (struct term){.value = literal(lowering, type_of(lowering, constant->id),
                                       instruction_literal(constant), false)};
}

static void lower_specialised(struct lowering *lowering, const struct instruction *constant,
                              const char *form)
{
    (void)form;
    const struct decoration *spec_id =
        module_decoration(lowering->module, constant->id, SpvDecorationSpecId);
    if (spec_id)
        emit(lowering, "// SpecId %u", spec_id->value);
    define(lowering, constant->id,
           literal(lowering, type_of(lowering, constant->id), specialised_bits(lowering, constant),
                   false));
}

static void lower_zero(struct lowering *lowering, const struct instruction *constant,
                       const char *form)
{
    (void)form;
    const struct type *type = type_of(lowering, constant->id);
    if (type_is_composite(type))
        define_zeroed(lowering, constant->id);
    else if (type->kind == TYPE_POINTER && !is_generic_pointer(type))
        define(lowering, constant->id, FORMAT(lowering, "(%s)0", c_type(lowering, type)));
    else // for a generic pointer, a plain 0 suits every address space
        lowering->terms[constant->id] = (struct term){.value = zero_initialiser(lowering, type)};
}

const struct rule constant_rules[] = {
    {SpvOpConstant, lower_scalar, NULL},
    {SpvOpConstantTrue, lower_scalar, NULL},
    {SpvOpConstantFalse, lower_scalar, NULL},
    {SpvOpSpecConstant, lower_specialised, NULL},
    {SpvOpSpecConstantTrue, lower_specialised, NULL},
    {SpvOpSpecConstantFalse, lower_specialised, NULL},
    {SpvOpConstantNull, lower_zero, NULL},
    {SpvOpUndef, lower_zero, NULL},
    {0},
};
