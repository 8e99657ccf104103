// The geometric functions, mix and smoothstep, on finite operands. Each bound is the looser of the
// Environment's and the conformance suite's, and grows where no plain formula could meet it.
// The embedded profile gives them no bound.
#include "oracle/interpreter/ranges.h"

#include <math.h>

enum { MOST_LANES = 16 };

struct vectors {
    long double p[MOST_LANES], q[MOST_LANES]; // q is zero if there is one operand
    long double largest;                      // magnitude
    size_t count;
    uint32_t width;
};

static bool read_vectors(struct machine *machine, const struct instruction *instruction,
                         struct vectors *in)
{
    const struct value *first = machine_operand(machine, instruction, 0);
    *in = (struct vectors){.count = type_lane_count(first->type), .width = value_width(first)};
    for (size_t i = 0; i < in->count; i++) {
        if (i == MOST_LANES || !range_read_plain(machine, instruction, 0, i, &in->p[i]) ||
            (instruction->count > 1 && !range_read_plain(machine, instruction, 1, i, &in->q[i])))
            return false;
        in->largest = fmaxl(in->largest, fmaxl(fabsl(in->p[i]), fabsl(in->q[i])));
    }
    return !machine->is_embedded;
}

// The error of a sum of products, each of which may be flushed. Doubles have the epsilon of floats,
// and halves twice their own, since they may round toward zero.
static long double products_error(const struct vectors *in, size_t terms)
{
    const long double epsilon = in->width == 16 ? 0x1p-9 : FLT_EPSILON;
    const size_t roundings = terms <= 4 ? 2 * terms - 1 : terms * terms;
    return roundings * (in->largest * in->largest * epsilon + float_least_normal(in->width));
}

static void run_products(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = range_result(machine, instruction);
    struct vectors in;
    if (!read_vectors(machine, instruction, &in) ||
        2 * in.count * in.largest * in.largest > float_largest(in.width))
        return;
    if (instruction->op == SpvOpDot) {
        long double sum = 0;
        for (size_t i = 0; i < in.count; i++)
            sum += in.p[i] * in.q[i];
        range_store_near(machine, result, 0, sum, 0, products_error(&in, in.count));
        return;
    }
    for (size_t i = 0; i < in.count; i++) {
        const size_t a = (i + 1) % 3;
        const size_t b = (i + 2) % 3;
        range_store_near(machine, result, i, i < 3 ? in.p[a] * in.q[b] - in.p[b] * in.q[a] : 0, 0,
                         products_error(&in, 2));
    }
}

// The suite measures from a rounded value, which is worth one more ULP.
static double length_ulps(uint32_t op, const struct vectors *in)
{
    const double n = (double)in->count;
    const bool is_double = in->width == 64;
    switch (op) {
    case STD(Length):
        return 1 + (is_double ? 5.5 + n : 2.75 + n / 2);
    case STD(Distance):
        return 1 + (is_double ? 5.5 + 4 * n : 2.5 + 2 * n);
    case STD(Normalize):
        return 1 + (is_double ? 4.5 + 2 * n : 2 + n);
    case STD(Fast_distance):
        return 1 + 8191.5 + 2 * n;
    default:
        return 1 + 8192 + n;
    }
}

static void run_length(struct machine *machine, const struct instruction *instruction)
{
    const uint32_t op = instruction->op;
    struct value *result = range_result(machine, instruction);
    struct vectors in;
    if (!read_vectors(machine, instruction, &in))
        return;
    long double squares = 0;
    for (size_t i = 0; i < in.count; i++)
        squares += (in.p[i] - in.q[i]) * (in.p[i] - in.q[i]);
    // The fast ones may overflow or underflow on the way.
    if ((op == STD(Fast_length) || op == STD(Fast_distance) || op == STD(Fast_normalize)) &&
        (in.width != 32 || squares > 0x1p126 || (squares > 0 && squares < 0x1p-100)))
        return;
    const long double length = sqrtl(squares);
    const double ulps = length_ulps(op, &in);
    if (op == STD(Normalize) || op == STD(Fast_normalize)) {
        for (size_t i = 0; i < in.count; i++)
            range_store_near(machine, result, i, length > 0 ? in.p[i] / length : 0, ulps, 0);
        return;
    }
    // A difference may be flushed.
    const long double flushed = (long double)in.count * float_least_normal(in.width);
    const bool may_flush = instruction->count > 1 && flushed > float_ulp(length, in.width) / 64;
    range_store_near(machine, result, 0, length, ulps, may_flush ? flushed : 0);
}

// Only floats have a bound. It is absolute, so that of mix is scaled for operands above 1.
static void run_blend(struct machine *machine, const struct instruction *instruction)
{
    const long double far = 0x1p100;
    struct value *result = range_result(machine, instruction);
    const bool has_bound = value_width(result) == 32 && !machine->is_embedded;
    for (size_t i = 0; has_bound && i < type_lane_count(result->type); i++) {
        long double x = 0;
        long double y = 0;
        long double z = 0;
        if (!range_read_plain(machine, instruction, 0, i, &x) ||
            !range_read_plain(machine, instruction, 1, i, &y) ||
            !range_read_plain(machine, instruction, 2, i, &z))
            continue;
        const long double scale = fmaxl(1, fmaxl(fabsl(x), fabsl(y)));
        if (scale > far || fabsl(z) > far)
            continue;
        if (instruction->op == (SpvOp)STD(Mix)) {
            if (z >= 0 && z <= 1)
                range_store_near(machine, result, i, x + (y - x) * z, 0, 1e-3L * scale);
        } else if (y - x > 1 / far) {
            const long double t = fminl(fmaxl((z - x) / (y - x), 0), 1);
            range_store_near(machine, result, i, t * t * (3 - 2 * t), 1, 1e-5L);
        }
    }
}

const struct operation geometric_operations[] = {
    {SpvOpDot, run_products},
    {STD(Cross), run_products},
    {STD(Length), run_length},
    {STD(Distance), run_length},
    {STD(Normalize), run_length},
    {STD(Fast_length), run_length},
    {STD(Fast_distance), run_length},
    {STD(Fast_normalize), run_length},
    {STD(Mix), run_blend},
    {STD(Smoothstep), run_blend},
    {0},
};
