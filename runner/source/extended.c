// The OpenCL.std instructions, which are OpenCL C's built-in functions.
#include "runner/source/lowering.h"

#include "case/printf_call.h"

#include <spirv/unified1/OpenCL.std.h>

enum shape {
    PLAIN,
    SIGNED, // its result is
    ONLY_32,
    NO_3_LANES,
    TWO_RESULTS, // the second goes through a pointer, which the form leaves out
    LOAD,        // the form is the name without the lane count
    STORE,
    HINT,
};

static const struct function {
    enum OpenCLstd_Entrypoints number;
    enum shape shape;
    const char *form;
} functions[] = {
    {OpenCLstd_Acos, PLAIN, "acos($0)"},
    {OpenCLstd_Acosh, PLAIN, "acosh($0)"},
    {OpenCLstd_Acospi, PLAIN, "acospi($0)"},
    {OpenCLstd_Asin, PLAIN, "asin($0)"},
    {OpenCLstd_Asinh, PLAIN, "asinh($0)"},
    {OpenCLstd_Asinpi, PLAIN, "asinpi($0)"},
    {OpenCLstd_Atan, PLAIN, "atan($0)"},
    {OpenCLstd_Atanh, PLAIN, "atanh($0)"},
    {OpenCLstd_Atanpi, PLAIN, "atanpi($0)"},
    {OpenCLstd_Cbrt, PLAIN, "cbrt($0)"},
    {OpenCLstd_Ceil, PLAIN, "ceil($0)"},
    {OpenCLstd_Cos, PLAIN, "cos($0)"},
    {OpenCLstd_Cosh, PLAIN, "cosh($0)"},
    {OpenCLstd_Cospi, PLAIN, "cospi($0)"},
    {OpenCLstd_Erfc, PLAIN, "erfc($0)"},
    {OpenCLstd_Erf, PLAIN, "erf($0)"},
    {OpenCLstd_Exp, PLAIN, "exp($0)"},
    {OpenCLstd_Exp2, PLAIN, "exp2($0)"},
    {OpenCLstd_Exp10, PLAIN, "exp10($0)"},
    {OpenCLstd_Expm1, PLAIN, "expm1($0)"},
    {OpenCLstd_Fabs, PLAIN, "fabs($0)"},
    {OpenCLstd_Floor, PLAIN, "floor($0)"},
    {OpenCLstd_Lgamma, PLAIN, "lgamma($0)"},
    {OpenCLstd_Log, PLAIN, "log($0)"},
    {OpenCLstd_Log2, PLAIN, "log2($0)"},
    {OpenCLstd_Log10, PLAIN, "log10($0)"},
    {OpenCLstd_Log1p, PLAIN, "log1p($0)"},
    {OpenCLstd_Logb, PLAIN, "logb($0)"},
    {OpenCLstd_Nan, PLAIN, "nan($0)"},
    {OpenCLstd_Rint, PLAIN, "rint($0)"},
    {OpenCLstd_Round, PLAIN, "round($0)"},
    {OpenCLstd_Rsqrt, PLAIN, "rsqrt($0)"},
    {OpenCLstd_Sin, PLAIN, "sin($0)"},
    {OpenCLstd_Sinh, PLAIN, "sinh($0)"},
    {OpenCLstd_Sinpi, PLAIN, "sinpi($0)"},
    {OpenCLstd_Sqrt, PLAIN, "sqrt($0)"},
    {OpenCLstd_Tan, PLAIN, "tan($0)"},
    {OpenCLstd_Tanh, PLAIN, "tanh($0)"},
    {OpenCLstd_Tanpi, PLAIN, "tanpi($0)"},
    {OpenCLstd_Tgamma, PLAIN, "tgamma($0)"},
    {OpenCLstd_Trunc, PLAIN, "trunc($0)"},
    {OpenCLstd_Degrees, PLAIN, "degrees($0)"},
    {OpenCLstd_Radians, PLAIN, "radians($0)"},
    {OpenCLstd_Sign, PLAIN, "sign($0)"},
    {OpenCLstd_Length, PLAIN, "length($0)"},
    {OpenCLstd_Normalize, PLAIN, "normalize($0)"},
    {OpenCLstd_Clz, PLAIN, "clz($0)"},
    {OpenCLstd_Popcount, PLAIN, "popcount($0)"},
    {OpenCLstd_Atan2, PLAIN, "atan2($0, $1)"},
    {OpenCLstd_Atan2pi, PLAIN, "atan2pi($0, $1)"},
    {OpenCLstd_Copysign, PLAIN, "copysign($0, $1)"},
    {OpenCLstd_Fdim, PLAIN, "fdim($0, $1)"},
    {OpenCLstd_Fmax, PLAIN, "fmax($0, $1)"},
    {OpenCLstd_Fmin, PLAIN, "fmin($0, $1)"},
    {OpenCLstd_Fmod, PLAIN, "fmod($0, $1)"},
    {OpenCLstd_Hypot, PLAIN, "hypot($0, $1)"},
    {OpenCLstd_Maxmag, PLAIN, "maxmag($0, $1)"},
    {OpenCLstd_Minmag, PLAIN, "minmag($0, $1)"},
    {OpenCLstd_Nextafter, PLAIN, "nextafter($0, $1)"},
    {OpenCLstd_Pow, PLAIN, "pow($0, $1)"},
    {OpenCLstd_Powr, PLAIN, "powr($0, $1)"},
    {OpenCLstd_Remainder, PLAIN, "remainder($0, $1)"},
    {OpenCLstd_Step, PLAIN, "step($0, $1)"},
    {OpenCLstd_Cross, PLAIN, "cross($0, $1)"},
    {OpenCLstd_Distance, PLAIN, "distance($0, $1)"},
    {OpenCLstd_Rotate, PLAIN, "rotate($0, $1)"},
    {OpenCLstd_Fma, PLAIN, "fma($0, $1, $2)"},
    {OpenCLstd_Mad, PLAIN, "mad($0, $1, $2)"},
    {OpenCLstd_Mix, PLAIN, "mix($0, $1, $2)"},
    {OpenCLstd_Smoothstep, PLAIN, "smoothstep($0, $1, $2)"},
    {OpenCLstd_Bitselect, PLAIN, "bitselect($0, $1, $2)"},
    {OpenCLstd_Select, PLAIN, "select($0, $1, $2)"},
    {OpenCLstd_FClamp, PLAIN, "clamp($0, $1, $2)"},
    {OpenCLstd_FMax_common, PLAIN, "max($0, $1)"},
    {OpenCLstd_FMin_common, PLAIN, "min($0, $1)"},
    {OpenCLstd_Ilogb, SIGNED, "ilogb($0)"},
    {OpenCLstd_Ldexp, PLAIN, "ldexp($0, $s1)"},
    {OpenCLstd_Pown, PLAIN, "pown($0, $s1)"},
    {OpenCLstd_Rootn, PLAIN, "rootn($0, $s1)"},
    {OpenCLstd_Half_cos, ONLY_32, "half_cos($0)"},
    {OpenCLstd_Half_divide, ONLY_32, "half_divide($0, $1)"},
    {OpenCLstd_Half_exp, ONLY_32, "half_exp($0)"},
    {OpenCLstd_Half_exp2, ONLY_32, "half_exp2($0)"},
    {OpenCLstd_Half_exp10, ONLY_32, "half_exp10($0)"},
    {OpenCLstd_Half_log, ONLY_32, "half_log($0)"},
    {OpenCLstd_Half_log2, ONLY_32, "half_log2($0)"},
    {OpenCLstd_Half_log10, ONLY_32, "half_log10($0)"},
    {OpenCLstd_Half_powr, ONLY_32, "half_powr($0, $1)"},
    {OpenCLstd_Half_recip, ONLY_32, "half_recip($0)"},
    {OpenCLstd_Half_rsqrt, ONLY_32, "half_rsqrt($0)"},
    {OpenCLstd_Half_sin, ONLY_32, "half_sin($0)"},
    {OpenCLstd_Half_sqrt, ONLY_32, "half_sqrt($0)"},
    {OpenCLstd_Half_tan, ONLY_32, "half_tan($0)"},
    {OpenCLstd_Native_cos, ONLY_32, "native_cos($0)"},
    {OpenCLstd_Native_divide, ONLY_32, "native_divide($0, $1)"},
    {OpenCLstd_Native_exp, ONLY_32, "native_exp($0)"},
    {OpenCLstd_Native_exp2, ONLY_32, "native_exp2($0)"},
    {OpenCLstd_Native_exp10, ONLY_32, "native_exp10($0)"},
    {OpenCLstd_Native_log, ONLY_32, "native_log($0)"},
    {OpenCLstd_Native_log2, ONLY_32, "native_log2($0)"},
    {OpenCLstd_Native_log10, ONLY_32, "native_log10($0)"},
    {OpenCLstd_Native_powr, ONLY_32, "native_powr($0, $1)"},
    {OpenCLstd_Native_recip, ONLY_32, "native_recip($0)"},
    {OpenCLstd_Native_rsqrt, ONLY_32, "native_rsqrt($0)"},
    {OpenCLstd_Native_sin, ONLY_32, "native_sin($0)"},
    {OpenCLstd_Native_sqrt, ONLY_32, "native_sqrt($0)"},
    {OpenCLstd_Native_tan, ONLY_32, "native_tan($0)"},
    {OpenCLstd_Fast_distance, ONLY_32, "fast_distance($0, $1)"},
    {OpenCLstd_Fast_length, ONLY_32, "fast_length($0)"},
    {OpenCLstd_Fast_normalize, ONLY_32, "fast_normalize($0)"},
    {OpenCLstd_SAbs, PLAIN, "abs($s0)"},
    {OpenCLstd_UAbs, PLAIN, "abs($0)"},
    {OpenCLstd_SAbs_diff, PLAIN, "abs_diff($s0, $s1)"},
    {OpenCLstd_UAbs_diff, PLAIN, "abs_diff($0, $1)"},
    {OpenCLstd_SAdd_sat, SIGNED, "add_sat($s0, $s1)"},
    {OpenCLstd_UAdd_sat, PLAIN, "add_sat($0, $1)"},
    {OpenCLstd_SHadd, SIGNED, "hadd($s0, $s1)"},
    {OpenCLstd_UHadd, PLAIN, "hadd($0, $1)"},
    {OpenCLstd_SRhadd, SIGNED, "rhadd($s0, $s1)"},
    {OpenCLstd_URhadd, PLAIN, "rhadd($0, $1)"},
    {OpenCLstd_SMax, SIGNED, "max($s0, $s1)"},
    {OpenCLstd_UMax, PLAIN, "max($0, $1)"},
    {OpenCLstd_SMin, SIGNED, "min($s0, $s1)"},
    {OpenCLstd_UMin, PLAIN, "min($0, $1)"},
    {OpenCLstd_SMul_hi, SIGNED, "mul_hi($s0, $s1)"},
    {OpenCLstd_UMul_hi, PLAIN, "mul_hi($0, $1)"},
    {OpenCLstd_SSub_sat, SIGNED, "sub_sat($s0, $s1)"},
    {OpenCLstd_USub_sat, PLAIN, "sub_sat($0, $1)"},
    {OpenCLstd_SMul24, SIGNED, "mul24($s0, $s1)"},
    {OpenCLstd_UMul24, PLAIN, "mul24($0, $1)"},
    {OpenCLstd_SClamp, SIGNED, "clamp($s0, $s1, $s2)"},
    {OpenCLstd_UClamp, PLAIN, "clamp($0, $1, $2)"},
    {OpenCLstd_SMad_hi, SIGNED, "mad_hi($s0, $s1, $s2)"},
    {OpenCLstd_UMad_hi, PLAIN, "mad_hi($0, $1, $2)"},
    {OpenCLstd_SMad_sat, SIGNED, "mad_sat($s0, $s1, $s2)"},
    {OpenCLstd_UMad_sat, PLAIN, "mad_sat($0, $1, $2)"},
    {OpenCLstd_SMad24, SIGNED, "mad24($s0, $s1, $s2)"},
    {OpenCLstd_UMad24, PLAIN, "mad24($0, $1, $2)"},
    {OpenCLstd_S_Upsample, SIGNED, "upsample($s0, $1)"},
    {OpenCLstd_U_Upsample, PLAIN, "upsample($0, $1)"},
    {OpenCLstd_Ctz, PLAIN, "popcount(($T)(~$0 & ($0 - ($T)1)))"},
    {OpenCLstd_Shuffle, NO_3_LANES, "shuffle($0, $1)"},
    {OpenCLstd_Shuffle2, NO_3_LANES, "shuffle2($0, $1, $2)"},
    {OpenCLstd_Fract, TWO_RESULTS, "fract($0"},
    {OpenCLstd_Modf, TWO_RESULTS, "modf($0"},
    {OpenCLstd_Sincos, TWO_RESULTS, "sincos($0"},
    {OpenCLstd_Frexp, TWO_RESULTS, "frexp($0"},
    {OpenCLstd_Lgamma_r, TWO_RESULTS, "lgamma_r($0"},
    {OpenCLstd_Remquo, TWO_RESULTS, "remquo($0, $1"},
    {OpenCLstd_Vloadn, LOAD, "vload"},
    {OpenCLstd_Vload_half, LOAD, "vload_half"},
    {OpenCLstd_Vload_halfn, LOAD, "vload_half"},
    {OpenCLstd_Vloada_halfn, LOAD, "vloada_half"},
    {OpenCLstd_Vstoren, STORE, "vstore"},
    {OpenCLstd_Vstore_half, STORE, "vstore_half"},
    {OpenCLstd_Vstore_half_r, STORE, "vstore_half"},
    {OpenCLstd_Vstore_halfn, STORE, "vstore_half"},
    {OpenCLstd_Vstore_halfn_r, STORE, "vstore_half"},
    {OpenCLstd_Vstorea_halfn, STORE, "vstorea_half"},
    {OpenCLstd_Vstorea_halfn_r, STORE, "vstorea_half"},
    {OpenCLstd_Prefetch, HINT, "prefetch"},
};

bool is_extended_function(const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (starts_with(functions[i].form, name) && functions[i].form[length] == '(')
            return true;
    return false;
}

static const char *set_name(const struct lowering *lowering, const struct instruction *instruction)
{
    return instruction_string(module_definition(lowering->module, instruction->operands[0]), 0);
}

bool is_debug_information(const struct lowering *lowering, const struct instruction *instruction)
{
    if (instruction->op != SpvOpExtInst)
        return false;
    const char *set = set_name(lowering, instruction);
    return starts_with(set, "NonSemantic.") || strstr(set, "DebugInfo");
}

// The second result goes to a private variable first, since its pointer may need bytewise access.
static void lower_two_results(struct lowering *lowering, const struct instruction *call,
                              const char *form)
{
    const uint32_t pointer = call->operands[call->count - 1];
    const struct type *type = type_of(lowering, pointer)->element;
    const bool is_integer = type_lane(type)->kind == TYPE_INT;
    const char *second = FORMAT(lowering, "t%u_second", call->id);
    emit(lowering, "%s %s;", is_integer ? c_signed_type(lowering, type) : c_type(lowering, type),
         second);
    define(lowering, call->id,
           FORMAT(lowering, "%s, &%s)", expand(lowering, form, call->operands + 2), second));
    store_to(lowering, pointer, is_integer ? from_signed(lowering, type, second) : second);
}

// vloadn(offset, p) and vstoren(data, offset, p), and their forms for halves.
static void lower_transfer(struct lowering *lowering, const struct instruction *call,
                           const struct function *function)
{
    const bool is_store = function->shape == STORE;
    const uint32_t *operands = call->operands + (is_store ? 3 : 2);
    const uint32_t data = is_store ? call->operands[2] : call->id;
    const struct type *type = type_of(lowering, data);
    const char *offset = value_of(lowering, operands[0]);
    const struct term *pointer = term_of(lowering, operands[1]);
    const enum space space = space_of(lowering, operands[1]);
    const bool converts = ends_with(function->form, "half");
    if (!pointer->bytes || (is_store && space == SPACE_CONSTANT))
        refuse(lowering, "it writes to constant memory, or uses a null pointer");
    if (converts && type_lane(type)->bits != 32 && (!is_store || type_lane(type)->bits != 64))
        refuse(lowering, "halves do not convert to or from this type");

    if (!converts && (!pointer->value || pointer->is_member)) {
        const char *memory =
            FORMAT(lowering, "%s + %s * %zu", pointer->bytes, offset, type->leaf_bytes);
        const char *size = FORMAT(lowering, "%zu", type->leaf_bytes);
        if (!is_store)
            define_zeroed(lowering, data);
        const char *vector = FORMAT(lowering, "(private uchar *)&%s", value_of(lowering, data));
        if (is_store)
            copy_bytes(lowering, space, memory, SPACE_PRIVATE, vector, size);
        else
            copy_bytes(lowering, SPACE_PRIVATE, vector, space, memory, size);
        return;
    }
    const char *lanes = type->kind == TYPE_VECTOR ? FORMAT(lowering, "%zu", type->count) : "";
    const char *address = address_of(lowering, operands[1]);
    if (is_store)
        emit(lowering, "%s%s%s(%s, %s, %s);", function->form, lanes,
             call->count > 5 ? rounding_suffix(lowering, call->operands[5]) : "",
             value_of(lowering, data), offset, address);
    else
        define(lowering, data,
               FORMAT(lowering, "%s%s(%s, %s)", function->form, lanes, offset, address));
}

static void lower_extended(struct lowering *lowering, const struct instruction *call,
                           const char *set)
{
    if (is_printf(lowering->module, call)) {
        lower_printf(lowering, call);
        return;
    }
    const struct function *function = NULL;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (functions[i].number == call->operands[1])
            function = &functions[i];
    if (!function || !same_string(set_name(lowering, call), set))
        refuse(lowering, "the source route does not have this instruction");
    const struct type *type = type_of(lowering, call->id);
    const enum shape shape = function->shape;
    if ((shape == ONLY_32 && type_lane(type)->bits != 32) ||
        (shape == NO_3_LANES &&
         (type->count == 3 || type_of(lowering, call->operands[2])->count == 3)))
        refuse(lowering, "the built-in function does not take this type");
    if (shape == TWO_RESULTS) {
        lower_two_results(lowering, call, function->form);
    } else if (shape == LOAD || shape == STORE) {
        lower_transfer(lowering, call, function);
    } else if (shape != HINT) {
        // OpenCL C gives mad() a bound only for floats, and the Environment for every width.
        const bool is_unbounded = function->number == OpenCLstd_Mad && type_lane(type)->bits != 32;
        const char *text =
            expand(lowering, is_unbounded ? "$0 * $1 + $2" : function->form, call->operands + 2);
        define(lowering, call->id, shape == SIGNED ? from_signed(lowering, type, text) : text);
    }
}

const struct rule extended_rules[] = {
    {SpvOpExtInst, lower_extended, "OpenCL.std"},
    {0},
};
