// Float instructions with one right result. They compute in doubles, where a sum or product of
// floats can be rounded a second time without harm.
#include "oracle/interpreter/memory.h"
#include "oracle/interpreter/ranges.h"

#include <math.h>

struct operands {
    double x, y, z;
    uint32_t width;
    byte_tag tag;
    bool is_embedded;
    bool has_rounded; // one of them is TAG_ROUNDED
};

static struct operands read_operands(struct machine *machine, const struct instruction *instruction,
                                     size_t index)
{
    double values[3] = {0};
    struct operands in = {.width = value_width(machine_operand(machine, instruction, 0)),
                          .tag = TAG_COMPUTED,
                          .is_embedded = machine->is_embedded};
    for (uint32_t o = 0; o < instruction->count && o < COUNT_OF(values); o++) {
        const struct value *operand = machine_operand(machine, instruction, o);
        const struct lane lane = value_lane(operand, index);
        const enum type_kind kind = type_lane(operand->type)->kind;
        if (kind == TYPE_POINTER)
            continue;
        const struct real real =
            kind == TYPE_FLOAT
                ? real_read(machine, instruction, lane, in.width)
                : (struct real){(double)sign_extend(lane.bits, value_width(operand)), lane.tag};
        values[o] = real.value;
        in.tag = computed_tag(machine, in.tag, real.tag);
        in.has_rounded |= real.tag == TAG_ROUNDED;
    }
    in.x = values[0];
    in.y = values[1];
    in.z = values[2];
    return in;
}

// A NaN stands for any result that drivers may differ on.
struct estimate {
    double value;
    bool is_inexact;
};

static struct estimate add(double x, double y)
{
    const double sum = x + y;
    return (struct estimate){sum, isfinite(x) && isfinite(y) && (sum - x != y || sum - y != x)};
}

static struct estimate multiply(double x, double y)
{
    // Below this, the error itself can underflow.
    const double tiny = 0x1p-900;
    const double product = x * y;
    return (struct estimate){product, isfinite(x) && isfinite(y) && x != 0 && y != 0 &&
                                          (fabs(product) < tiny || fma(x, y, -product) != 0)};
}

static struct estimate multiply_add(const struct operands *in)
{
    const struct estimate product = multiply(in->x, in->y);
    struct estimate sum = add(product.value, in->z);
    sum.is_inexact |= product.is_inexact;
    if (sum.is_inexact)
        sum.value = in->width == 32 ? fmaf((float)in->x, (float)in->y, (float)in->z)
                                    : fma(in->x, in->y, in->z);
    // fmaf() has rounded already, which hides whether the result was tiny.
    if (sum.is_inexact && in->width == 32 && fabs(sum.value) <= 0x1p-126)
        sum.value = NAN;
    return sum;
}

static struct estimate calculate(uint32_t op, const struct operands *in)
{
    const double widest_scale = 4096;
    const bool divides_exactly = in->width == 64 && !in->is_embedded;
    switch (op) {
    case SpvOpFAdd:
        return add(in->x, in->y);
    case SpvOpFSub:
        return add(in->x, -in->y);
    case STD(Fdim):
        return in->x <= in->y ? (struct estimate){0, false} : add(in->x, -in->y);
    case STD(Fma):
        return multiply_add(in);
    case STD(Ldexp): {
        const double scaled = ldexp(in->x, (int)fmax(-widest_scale, fmin(in->y, widest_scale)));
        return (struct estimate){isnormal(scaled) || in->x == 0 ? scaled : NAN, false};
    }
    case SpvOpFDiv:
        return (struct estimate){divides_exactly ? in->x / in->y : NAN, true};
    case STD(Sqrt):
        return (struct estimate){divides_exactly ? sqrt(in->x) : NAN, true};
    default:
        return multiply(in->x, in->y);
    }
}

static void run_arithmetic(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    const bool has_mode = machine_decoration(machine, instruction, SpvDecorationFPRoundingMode);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct operands in = read_operands(machine, instruction, i);
        const struct estimate estimate = calculate(instruction->op, &in);
        struct rounded rounded = float_from_double(estimate.value, in.width, SpvFPRoundingModeRTE);
        rounded.is_inexact |= estimate.is_inexact;
        const byte_tag tag =
            in.has_rounded || has_mode ? combine_tags(in.tag, TAG_UNSPECIFIED) : in.tag;
        value_set_lane(result, i, real_result(machine, rounded, in.width, tag, false));
        if (!has_mode)
            bound_lane(machine, instruction, instruction->op, result, i);
    }
}

// Either zero may be the lesser. A NaN is passed over; one that is known is quiet.
static double extreme(double x, double y, bool wants_greater)
{
    if (isunordered(x, y))
        return isnan(x) ? y : x;
    if (x == y && !signbit(x) != !signbit(y))
        return NAN;
    return (x > y) == wants_greater ? x : y;
}

static double clamp(double x, double least, double most)
{
    const double raised = extreme(x, least, true);
    return least <= most && !isnan(raised) ? extreme(raised, most, false) : NAN;
}

static double next_after(const struct operands *in)
{
    if (isnan(in->x) || isnan(in->y) || in->x == 0)
        return NAN;
    const uint64_t bits = float_from_double(in->x, in->width, SpvFPRoundingModeRTE).bits;
    return in->x == in->y
               ? in->y
               : float_to_double((in->x < in->y) == (in->x > 0) ? bits + 1 : bits - 1, in->width);
}

// These need no rounding.
static double pick(uint32_t op, const struct operands *in)
{
    const double x = in->x;
    const double y = in->y;
    switch (op) {
    case SpvOpFNegate:
        return -x;
    case STD(Fabs):
        return fabs(x);
    case STD(Copysign):
        return isnan(y) ? NAN : copysign(x, y);
    case STD(Floor):
        return floor(x);
    case STD(Ceil):
        return ceil(x);
    case STD(Trunc):
        return trunc(x);
    case STD(Rint):
        return nearbyint(x);
    case STD(Round):
        return round(x);
    case STD(Fmod):
        return fmod(x, y);
    case STD(Remainder):
        return remainder(x, y);
    case STD(Logb):
        return logb(x);
    case STD(Nextafter):
        return next_after(in);
    case STD(Fmax):
    case STD(Fmin):
        return extreme(x, y, op == STD(Fmax));
    case STD(FMax_common):
    case STD(FMin_common):
        return !isfinite(x) || !isfinite(y) ? NAN : extreme(x, y, op == STD(FMax_common));
    case STD(Maxmag):
    case STD(Minmag):
        return fabs(x) == fabs(y) || isunordered(x, y)      ? extreme(x, y, op == STD(Maxmag))
               : (fabs(x) > fabs(y)) == (op == STD(Maxmag)) ? x
                                                            : y;
    case STD(FClamp):
        return clamp(x, y, in->z);
    case STD(Step):
        return isunordered(x, y) ? NAN : y < x ? 0.0 : 1.0;
    default:
        return isnan(x) ? 0 : x == 0 ? x : copysign(1, x);
    }
}

static struct lane exact_result(const struct machine *machine, const struct operands *in,
                                double value)
{
    const struct rounded rounded = float_from_double(value, in->width, SpvFPRoundingModeRTE);
    const byte_tag tag = rounded.is_inexact ? combine_tags(in->tag, TAG_UNSPECIFIED)
                         : in->has_rounded && tag_is_known(in->tag) ? TAG_ROUNDED
                                                                    : in->tag;
    return real_result(machine, rounded, in->width, tag, false);
}

static void run_exact(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct operands in = read_operands(machine, instruction, i);
        value_set_lane(result, i, exact_result(machine, &in, pick(instruction->op, &in)));
        bound_lane(machine, instruction, instruction->op, result, i);
    }
}

// One part is the result, and the other goes through a pointer.
static void run_split(struct machine *machine, const struct instruction *instruction)
{
    const uint32_t op = instruction->op;
    struct value other =
        memory_dereference(machine, machine_operand(machine, instruction, 1), 0, ACCESS_WRITE);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        struct operands in = read_operands(machine, instruction, i);
        if (!isfinite(in.x))
            in.tag = combine_tags(in.tag, TAG_UNSPECIFIED);
        int exponent = 0;
        double whole = floor(in.x);
        const struct estimate above = add(in.x, -whole);
        const double fraction = op == STD(Frexp)   ? frexp(in.x, &exponent)
                                : op == STD(Modf)  ? modf(in.x, &whole)
                                : above.is_inexact ? NAN
                                : in.x == 0        ? in.x
                                                   : above.value;
        value_set_lane(result, i, exact_result(machine, &in, fraction));
        value_set_lane(&other, i,
                       op == STD(Frexp) ? (struct lane){(uint64_t)exponent, in.tag}
                                        : exact_result(machine, &in, whole));
    }
    memory_forget_padding(machine, &other);
}

static void run_ilogb(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        const struct operands in = read_operands(machine, instruction, i);
        value_set_lane(result, i,
                       isfinite(in.x) && in.x != 0 ? (struct lane){(uint64_t)ilogb(in.x), in.tag}
                                                   : (struct lane){0, TAG_UNSPECIFIED});
    }
}

const struct operation float_operations[] = {
    {SpvOpFAdd, run_arithmetic},
    {SpvOpFSub, run_arithmetic},
    {SpvOpFMul, run_arithmetic},
    {SpvOpFDiv, run_arithmetic},
    {SpvOpVectorTimesScalar, run_arithmetic},
    {STD(Fma), run_arithmetic},
    {STD(Fdim), run_arithmetic},
    {STD(Ldexp), run_arithmetic},
    {STD(Sqrt), run_arithmetic},
    {SpvOpFNegate, run_exact},
    {STD(Fabs), run_exact},
    {STD(Copysign), run_exact},
    {STD(Floor), run_exact},
    {STD(Ceil), run_exact},
    {STD(Trunc), run_exact},
    {STD(Rint), run_exact},
    {STD(Round), run_exact},
    {STD(Fmod), run_exact},
    {STD(Remainder), run_exact},
    {STD(Logb), run_exact},
    {STD(Nextafter), run_exact},
    {STD(Fmax), run_exact},
    {STD(Fmin), run_exact},
    {STD(FMax_common), run_exact},
    {STD(FMin_common), run_exact},
    {STD(Maxmag), run_exact},
    {STD(Minmag), run_exact},
    {STD(FClamp), run_exact},
    {STD(Step), run_exact},
    {STD(Sign), run_exact},
    {STD(Fract), run_split},
    {STD(Frexp), run_split},
    {STD(Modf), run_split},
    {STD(Ilogb), run_ilogb},
    {0},
};
