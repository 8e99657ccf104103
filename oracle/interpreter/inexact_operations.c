// Float instructions that may be off by some amount, lane by lane. An instruction with no bound
// runs, and its result is not compared.
#include "oracle/interpreter/error_bounds.h"
#include "oracle/interpreter/memory.h"
#include "oracle/interpreter/ranges.h"

#include <math.h>

// What comes on top of the bound; infinite where there is no bound.
static long double extra_error(uint32_t op, uint32_t width, const double *operands)
{
    if (op == STD(Half_cos) || op == STD(Half_sin) || op == STD(Half_tan))
        return fabs(operands[0]) > 0x1p16 ? INFINITY : 0;
    // The full profile's mad is an fma, or a product and a sum that are each correctly rounded.
    const long double product = fabsl((long double)operands[0] * operands[1]);
    if (op != STD(Mad) || !isfinite(product))
        return 0;
    return product > float_largest(width)
               ? INFINITY
               : 2 * float_ulp(product, width) + float_least_normal(width);
}

static bool store_prescribed(struct machine *machine, const struct instruction *instruction,
                             const double *operands, long double value, struct value *result,
                             size_t index)
{
    const uint32_t width = value_width(result);
    const uint64_t bits = float_nearest(value, width);
    if (float_to_double(bits, width) != value ||
        !is_prescribed(instruction->op, operands[0], instruction->count > 1 ? &operands[1] : NULL,
                       value))
        return false;
    value_set_lane(result, index, (struct lane){bits, TAG_PRESCRIBED});
    machine->reference->has_edge_case = true;
    return true;
}

static void apply_bound(struct machine *machine, const struct instruction *instruction,
                        const struct error_bound *bound, uint32_t operand_count,
                        struct value *result, size_t index)
{
    struct samples in[3] = {{.count = 1}, {.count = 1}, {.count = 1}};
    bool has_interval = false;
    for (uint32_t o = 0; o < operand_count && o < COUNT_OF(in); o++) {
        if (!range_sample(machine, instruction, o, index, bound->shape == ARITHMETIC, &in[o]))
            return;
        has_interval |= in[o].is_interval;
        // Nothing says that a computed NaN is quiet, and these pass over no other.
        if (in[o].is_interval && isnan(in[o].values[0]) &&
            (bound->op == STD(Fmax) || bound->op == STD(Fmin)))
            return;
    }
    const uint32_t width = value_width(result);
    const float ulps = error_bound_ulps(machine, bound, width);
    if (isinf(ulps) || (has_interval && bound->shape == IRREGULAR))
        return;
    const size_t combinations = in[0].count * in[1].count * in[2].count;
    const bool has_edge_cases =
        combinations == 1 && ulps > 0 && bound->shape != ARITHMETIC && !bound->function;
    struct float_range range = range_new(width);
    for (size_t c = 0; c < combinations; c++) {
        const double operands[] = {in[0].values[c % in[0].count],
                                   in[1].values[c / in[0].count % in[1].count],
                                   in[2].values[c / in[0].count / in[1].count]};
        const long double extra = extra_error(bound->op, width, operands);
        if (isinf(extra))
            return;
        const long double value =
            true_value(machine, bound->function ? bound->function : bound->op, width, operands);
        if (has_edge_cases &&
            store_prescribed(machine, instruction, operands, value, result, index))
            return;
        if (c == 0) {
            memcpy(range.operands, operands, sizeof operands);
            range.operand_count = (uint8_t)operand_count;
            range.exact = value;
            range.ulps = combinations == 1 && extra == 0 ? ulps : 0;
        }
        // Just inside an interval's end, a ULP can be twice as large.
        range_include(&range, value, has_interval ? 2 * ulps : ulps, extra);
        // A stated rounding mode may keep it from overflowing.
        if (bound->op == SpvOpFConvert && isfinite(value) && fabsl(value) > float_largest(width))
            range_include(&range, copysignl(float_largest(width), value), 0, 0);
    }
    // Where an interval leaves the domain, its ends say nothing of the values between them.
    if (!has_interval || !range.may_be_nan || range.low > range.high)
        range_store(machine, result, index, range);
}

void bound_lane(struct machine *machine, const struct instruction *instruction, uint32_t op,
                struct value *result, size_t index)
{
    const struct error_bound *bound =
        value_part(result, index).tags[0] == TAG_UNSPECIFIED ? error_bound_of(op) : NULL;
    if (bound)
        apply_bound(machine, instruction, bound, op == instruction->op ? instruction->count : 1,
                    result, index);
}

static void run_inexact(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = range_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++)
        bound_lane(machine, instruction, instruction->op, result, i);
}

static void run_nan(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = range_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++)
        if (!floats_are_relaxed(machine, instruction) &&
            tag_is_known(value_lane(machine_operand(machine, instruction, 0), i).tag))
            range_store_near(machine, result, i, NAN, 0, 0);
}

// The Environment gives these no bound, so they may be x - y * trunc(x / y), with that formula's
// errors. SPIR-V and the conformance suite differ on OpFMod of opposite signs.
static void run_remainder(struct machine *machine, const struct instruction *instruction)
{
    const long double division_ulps = 4;
    struct value *result = range_result(machine, instruction);
    const uint32_t width = value_width(result);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        long double x = 0;
        long double y = 0;
        if (!range_read_plain(machine, instruction, 0, i, &x) ||
            !range_read_plain(machine, instruction, 1, i, &y) || y == 0 ||
            (instruction->op == SpvOpFMod && x * y < 0))
            continue;
        const long double quotient = fabsl(x / y);
        const long double error = division_ulps * float_ulp(quotient, width);
        if (quotient < float_largest(width) && truncl(quotient - error) == truncl(quotient + error))
            range_store_near(machine, result, i, fmodl(x, y), 0, 2 * float_ulp(x, width));
    }
}

// A driver need give only the low seven bits of the quotient.
static void divide_with_remainder(struct machine *machine, const struct instruction *instruction,
                                  struct value *result, struct value *quotient, size_t index)
{
    long double x = 0;
    long double y = 0;
    if (!range_read_plain(machine, instruction, 0, index, &x) ||
        !range_read_plain(machine, instruction, 1, index, &y))
        return;
    const long double rest = remainderl(x, y);
    range_store_near(machine, result, index, rest, 0, 0);
    if (y != 0 && fabsl(x / y) <= 127)
        value_set_lane(quotient, index,
                       (struct lane){(uint64_t)llroundl((x - rest) / y), TAG_COMPUTED});
}

// The last operand points to a second result.
static void run_pair(struct machine *machine, const struct instruction *instruction)
{
    const uint32_t op = instruction->op;
    const struct value *pointer = machine_operand(machine, instruction, instruction->count - 1);
    struct value other = memory_dereference(machine, pointer, 0, ACCESS_WRITE);
    tag_leaves(other.tags, other.type, 1, TAG_UNSPECIFIED, false);
    memory_forget_padding(machine, &other);
    struct value *result = range_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        long double x = 0;
        if (op == STD(Sincos)) {
            bound_lane(machine, instruction, STD(Sin), result, i);
            bound_lane(machine, instruction, STD(Cos), &other, i);
        } else if (op == STD(Remquo)) {
            divide_with_remainder(machine, instruction, result, &other, i);
        } else if (range_read_plain(machine, instruction, 0, i, &x) && (x > 0 || x != floorl(x))) {
            // Of lgamma_r, only the sign is prescribed.
            const bool is_negative = x < 0 && fmodl(floorl(x), 2) != 0;
            value_set_lane(&other, i, (struct lane){is_negative ? UINT64_MAX : 1, TAG_COMPUTED});
        }
    }
}

const struct operation inexact_operations[] = {
    {SpvOpFRem, run_remainder},
    {SpvOpFMod, run_remainder},
    {STD(Acos), run_inexact},
    {STD(Acosh), run_inexact},
    {STD(Acospi), run_inexact},
    {STD(Asin), run_inexact},
    {STD(Asinh), run_inexact},
    {STD(Asinpi), run_inexact},
    {STD(Atan), run_inexact},
    {STD(Atanh), run_inexact},
    {STD(Atanpi), run_inexact},
    {STD(Cbrt), run_inexact},
    {STD(Cosh), run_inexact},
    {STD(Erfc), run_inexact},
    {STD(Erf), run_inexact},
    {STD(Exp), run_inexact},
    {STD(Exp2), run_inexact},
    {STD(Exp10), run_inexact},
    {STD(Expm1), run_inexact},
    {STD(Hypot), run_inexact},
    {STD(Log), run_inexact},
    {STD(Log2), run_inexact},
    {STD(Log10), run_inexact},
    {STD(Log1p), run_inexact},
    {STD(Rsqrt), run_inexact},
    {STD(Sinh), run_inexact},
    {STD(Tanh), run_inexact},
    {STD(Degrees), run_inexact},
    {STD(Radians), run_inexact},
    {STD(Atan2), run_inexact},
    {STD(Atan2pi), run_inexact},
    {STD(Cos), run_inexact},
    {STD(Cospi), run_inexact},
    {STD(Pow), run_inexact},
    {STD(Pown), run_inexact},
    {STD(Powr), run_inexact},
    {STD(Rootn), run_inexact},
    {STD(Sin), run_inexact},
    {STD(Sinpi), run_inexact},
    {STD(Tan), run_inexact},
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
    {STD(Mad), run_inexact},
    {STD(Nan), run_nan},
    {STD(Lgamma), run_inexact},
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
    {STD(Sincos), run_pair},
    {STD(Lgamma_r), run_pair},
    {STD(Remquo), run_pair},
    {0},
};
