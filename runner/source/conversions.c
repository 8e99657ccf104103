// Conversions and bit casts. The convert_ functions have SPIR-V's default rounding, and unlike a
// cast are defined for a float that is out of range.
#include "runner/source/lowering.h"

static const char *rounding_of(struct lowering *lowering, uint32_t id)
{
    const struct decoration *mode =
        module_decoration(lowering->module, id, SpvDecorationFPRoundingMode);
    return mode ? rounding_suffix(lowering, mode->value) : "";
}

const char *rounding_suffix(struct lowering *lowering, uint32_t mode)
{
    static const char *const suffixes[] = {[SpvFPRoundingModeRTE] = "_rte",
                                           [SpvFPRoundingModeRTZ] = "_rtz",
                                           [SpvFPRoundingModeRTP] = "_rtp",
                                           [SpvFPRoundingModeRTN] = "_rtn"};
    if (mode >= COUNT_OF(suffixes))
        refuse(lowering, "its rounding mode is unknown");
    return suffixes[mode];
}

static void lower_conversion(struct lowering *lowering, const struct instruction *conversion,
                             const char *form)
{
    const SpvOp op = conversion->op;
    const struct type *type = type_of(lowering, conversion->id);
    const bool to_integer = type_lane(type)->kind == TYPE_INT;
    const bool between_integers =
        to_integer && type_lane(type_of(lowering, conversion->operands[0]))->kind == TYPE_INT;
    const bool saturates =
        op == SpvOpSatConvertSToU || op == SpvOpSatConvertUToS ||
        module_decoration(lowering->module, conversion->id, SpvDecorationSaturatedConversion);
    if (saturates && !to_integer)
        refuse(lowering, "only a conversion to an integer can saturate");
    // SPIR-V saturates a NaN to 0. OpenCL C says only "should", and its tests take any integer.
    if (saturates && !between_integers)
        form = "isnan($0) ? ($T)0 : $0";
    const char *operand = expand(lowering, form, conversion->operands);
    if (between_integers && !saturates && type->kind == TYPE_INT) {
        define(lowering, conversion->id,
               FORMAT(lowering, "(%s)%s", c_type(lowering, type), operand));
        return;
    }
    const bool to_signed =
        op == SpvOpConvertFToS || op == SpvOpSatConvertUToS || (op == SpvOpSConvert && saturates);
    const char *call = FORMAT(
        lowering, "convert_%s%s%s(%s)",
        to_signed ? c_signed_type(lowering, type) : c_type(lowering, type), saturates ? "_sat" : "",
        between_integers ? "" : rounding_of(lowering, conversion->id), operand);
    define(lowering, conversion->id, to_signed ? from_signed(lowering, type, call) : call);
}

static void cast_pointer(struct lowering *lowering, const struct instruction *cast)
{
    const uint32_t operand = cast->operands[0];
    const struct type *from = type_of(lowering, operand);
    const struct type *to = type_of(lowering, cast->id);
    const char *bytes = term_of(lowering, operand)->bytes;
    if (from->kind == TYPE_POINTER && !bytes)
        bytes = "0";
    if (to->kind == TYPE_INT) {
        define(lowering, cast->id,
               FORMAT(lowering, "(%s)(uintptr_t)%s", c_type(lowering, to), bytes));
        return;
    }
    if (to->kind != TYPE_POINTER || (from->kind != TYPE_POINTER && from->kind != TYPE_INT))
        refuse(lowering, "a pointer converts only to or from a scalar integer");
    const enum space space = space_of(lowering, cast->id);
    if (from->kind == TYPE_POINTER && space != space_of(lowering, operand))
        refuse(lowering, "it changes the address space");
    // Through this cast, a pointer in memory can change its type unseen.
    if (type_holds(to->element, TYPE_POINTER) ||
        (from->kind == TYPE_POINTER && type_holds(from->element, TYPE_POINTER))) {
        lowering->must_repeat |= !lowering->all_types_punned;
        lowering->all_types_punned = true;
    }
    define_byte_pointer(lowering, cast->id,
                        from->kind == TYPE_POINTER
                            ? bytes
                            : FORMAT(lowering, "(%s uchar *)(uintptr_t)%s", space_name(space),
                                     value_of(lowering, operand)));
}

static void lower_cast(struct lowering *lowering, const struct instruction *cast, const char *form)
{
    const struct type *from = type_of(lowering, cast->operands[0]);
    const struct type *to = type_of(lowering, cast->id);
    if (from->kind == TYPE_POINTER || to->kind == TYPE_POINTER)
        cast_pointer(lowering, cast);
    else
        define(lowering, cast->id,
               FORMAT(lowering, "as_%s(%s)", c_type(lowering, to),
                      expand(lowering, form, cast->operands)));
}

const struct rule conversion_rules[] = {
    {SpvOpUConvert, lower_conversion, "$0"},
    {SpvOpSConvert, lower_conversion, "$s0"},
    {SpvOpFConvert, lower_conversion, "$0"},
    {SpvOpConvertFToU, lower_conversion, "$0"},
    {SpvOpConvertFToS, lower_conversion, "$0"},
    {SpvOpConvertUToF, lower_conversion, "$0"},
    {SpvOpConvertSToF, lower_conversion, "$s0"},
    {SpvOpSatConvertSToU, lower_conversion, "$s0"},
    {SpvOpSatConvertUToS, lower_conversion, "$0"},
    {SpvOpBitcast, lower_cast, "$0"},
    {SpvOpConvertPtrToU, lower_cast, "$0"},
    {SpvOpConvertUToPtr, lower_cast, "$0"},
    {0},
};
