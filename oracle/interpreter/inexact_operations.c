// Instructions that may be off by some amount. They run, and their results are never compared.
#include "oracle/interpreter/memory.h"

static void run_inexact(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    tag_leaves(result->tags, result->type, 1, TAG_UNSPECIFIED, false);
}

// The last operand points to a second result.
static void run_inexact_pair(struct machine *machine, const struct instruction *instruction)
{
    const struct value *pointer = machine_operand(machine, instruction, instruction->count - 1);
    struct value other = memory_dereference(machine, pointer, 0, ACCESS_WRITE);
    tag_leaves(other.tags, other.type, 1, TAG_UNSPECIFIED, false);
    memory_forget_padding(machine, &other);
    run_inexact(machine, instruction);
}

const struct operation inexact_operations[] = {
    {SpvOpFRem, run_inexact},
    {SpvOpFMod, run_inexact},
    {SpvOpDot, run_inexact},
    {STD(Acos), run_inexact},
    {STD(Acosh), run_inexact},
    {STD(Acospi), run_inexact},
    {STD(Asin), run_inexact},
    {STD(Asinh), run_inexact},
    {STD(Asinpi), run_inexact},
    {STD(Atan), run_inexact},
    {STD(Atan2), run_inexact},
    {STD(Atanh), run_inexact},
    {STD(Atanpi), run_inexact},
    {STD(Atan2pi), run_inexact},
    {STD(Cbrt), run_inexact},
    {STD(Cos), run_inexact},
    {STD(Cosh), run_inexact},
    {STD(Cospi), run_inexact},
    {STD(Erfc), run_inexact},
    {STD(Erf), run_inexact},
    {STD(Exp), run_inexact},
    {STD(Exp2), run_inexact},
    {STD(Exp10), run_inexact},
    {STD(Expm1), run_inexact},
    {STD(Hypot), run_inexact},
    {STD(Lgamma), run_inexact},
    {STD(Log), run_inexact},
    {STD(Log2), run_inexact},
    {STD(Log10), run_inexact},
    {STD(Log1p), run_inexact},
    {STD(Mad), run_inexact},
    {STD(Nan), run_inexact},
    {STD(Pow), run_inexact},
    {STD(Pown), run_inexact},
    {STD(Powr), run_inexact},
    {STD(Rootn), run_inexact},
    {STD(Rsqrt), run_inexact},
    {STD(Sin), run_inexact},
    {STD(Sinh), run_inexact},
    {STD(Sinpi), run_inexact},
    {STD(Tan), run_inexact},
    {STD(Tanh), run_inexact},
    {STD(Tanpi), run_inexact},
    {STD(Tgamma), run_inexact},
    {STD(Half_cos), run_inexact},
    {STD(Half_divide), run_inexact},
    {STD(Half_exp), run_inexact},
    {STD(Half_exp2), run_inexact},
    {STD(Half_exp10), run_inexact},
    {STD(Half_log), run_inexact},
    {STD(Half_log2), run_inexact},
    {STD(Half_log10), run_inexact},
    {STD(Half_powr), run_inexact},
    {STD(Half_recip), run_inexact},
    {STD(Half_rsqrt), run_inexact},
    {STD(Half_sin), run_inexact},
    {STD(Half_sqrt), run_inexact},
    {STD(Half_tan), run_inexact},
    {STD(Native_cos), run_inexact},
    {STD(Native_divide), run_inexact},
    {STD(Native_exp), run_inexact},
    {STD(Native_exp2), run_inexact},
    {STD(Native_exp10), run_inexact},
    {STD(Native_log), run_inexact},
    {STD(Native_log2), run_inexact},
    {STD(Native_log10), run_inexact},
    {STD(Native_powr), run_inexact},
    {STD(Native_recip), run_inexact},
    {STD(Native_rsqrt), run_inexact},
    {STD(Native_sin), run_inexact},
    {STD(Native_sqrt), run_inexact},
    {STD(Native_tan), run_inexact},
    {STD(Degrees), run_inexact},
    {STD(Radians), run_inexact},
    {STD(Mix), run_inexact},
    {STD(Smoothstep), run_inexact},
    {STD(Cross), run_inexact},
    {STD(Distance), run_inexact},
    {STD(Length), run_inexact},
    {STD(Normalize), run_inexact},
    {STD(Fast_distance), run_inexact},
    {STD(Fast_length), run_inexact},
    {STD(Fast_normalize), run_inexact},
    {STD(Sincos), run_inexact_pair},
    {STD(Lgamma_r), run_inexact_pair},
    {STD(Remquo), run_inexact_pair},
    {0},
};
