// The integer instructions of OpenCL.std, computed in a type that is wide enough to be exact.
#include "oracle/interpreter/machine.h"

struct operands {
    wide_int x, y, z;
    uint32_t width;
    bool is_signed;
};

static wide_int saturate(const struct operands *in, wide_int value)
{
    return integer_saturate(value, in->width, in->is_signed);
}

static wide_int halve(wide_int value)
{
    return (value - (value & 1)) / 2;
}

static wide_int multiply_add_saturated(const struct operands *in)
{
    if (in->is_signed)
        return saturate(in, in->x * in->y + in->z);
    const wide_uint exact = (wide_uint)in->x * (wide_uint)in->y + (wide_uint)in->z;
    return saturate(in, (wide_int)MIN(exact, UINT64_MAX));
}

static wide_int compute(uint32_t op, const struct operands *in)
{
    const wide_int x = in->x;
    const wide_int y = in->y;
    switch (op) {
    case STD(SAbs):
    case STD(UAbs):
    case STD(SAbs_diff):
    case STD(UAbs_diff):
        return x < y ? y - x : x - y;
    case STD(SAdd_sat):
    case STD(UAdd_sat):
        return saturate(in, x + y);
    case STD(SSub_sat):
    case STD(USub_sat):
        return saturate(in, x - y);
    case STD(SHadd):
    case STD(UHadd):
        return halve(x + y);
    case STD(SRhadd):
    case STD(URhadd):
        return halve(x + y + 1);
    case STD(SMax):
    case STD(UMax):
        return MAX(x, y);
    case STD(SMin):
    case STD(UMin):
        return MIN(x, y);
    case STD(SClamp):
    case STD(UClamp):
        return MIN(MAX(x, y), in->z);
    case STD(SMul_hi):
    case STD(UMul_hi):
    case STD(SMad_hi):
    case STD(UMad_hi):
        return (uint64_t)((wide_uint)x * (wide_uint)y >> in->width) + in->z;
    case STD(SMad_sat):
    case STD(UMad_sat):
        return multiply_add_saturated(in);
    case STD(Rotate):
        return (uint64_t)((wide_uint)x << y % in->width |
                          (wide_uint)x >> (in->width - y % in->width));
    case STD(S_Upsample):
    case STD(U_Upsample):
        return (uint64_t)((wide_uint)x << in->width | (wide_uint)y);
    default:
        return (uint64_t)((wide_uint)x * (wide_uint)y) + in->z;
    }
}

static bool is_in_domain(uint32_t op, const struct operands *in)
{
    if (op == STD(SMul24) || op == STD(UMul24) || op == STD(SMad24) || op == STD(UMad24))
        return in->x == integer_saturate(in->x, 24, in->is_signed) &&
               in->y == integer_saturate(in->y, 24, in->is_signed);
    return (op != STD(SClamp) && op != STD(UClamp)) || in->y <= in->z;
}

// These are defined by a signed sum or product, which OpenCL C leaves undefined when it overflows.
// OpenCL.std has the same words, and does not say that they wrap.
static bool overflows(uint32_t op, const struct operands *in)
{
    if (op != STD(SMad_hi) && op != STD(SMul24) && op != STD(SMad24))
        return false;
    const wide_int product = in->x * in->y;
    const wide_int term =
        op == STD(SMad_hi)
            ? integer_value((uint64_t)((wide_uint)product >> in->width), in->width, true)
            : product;
    return saturate(in, term) != term || saturate(in, term + in->z) != term + in->z;
}

static void run_lanes(struct machine *machine, const struct instruction *instruction,
                      bool is_signed)
{
    const uint32_t width = value_width(machine_operand(machine, instruction, 0));
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        // An operand that the instruction does not have is 0.
        wide_int values[3] = {0};
        byte_tag tag = TAG_COMPUTED;
        for (uint32_t o = 0; o < instruction->count && o < COUNT_OF(values); o++) {
            const struct lane lane = value_lane(machine_operand(machine, instruction, o), i);
            values[o] = integer_value(lane.bits, width, is_signed);
            tag = computed_tag(machine, tag, lane.tag);
        }
        const struct operands in = {values[0], values[1], values[2], width, is_signed};
        if (!is_in_domain(instruction->op, &in))
            tag = combine_tags(tag, TAG_UNSPECIFIED);
        else if (tag_is_known(tag) && overflows(instruction->op, &in))
            tag = machine_overflow(machine);
        value_set_lane(result, i, (struct lane){(uint64_t)compute(instruction->op, &in), tag});
    }
}

static void run_signed(struct machine *machine, const struct instruction *instruction)
{
    run_lanes(machine, instruction, true);
}

static void run_unsigned(struct machine *machine, const struct instruction *instruction)
{
    run_lanes(machine, instruction, false);
}

const struct operation std_integer_operations[] = {
    {STD(SAbs), run_signed},         {STD(SAbs_diff), run_signed},
    {STD(SAdd_sat), run_signed},     {STD(SSub_sat), run_signed},
    {STD(SHadd), run_signed},        {STD(SRhadd), run_signed},
    {STD(SMax), run_signed},         {STD(SMin), run_signed},
    {STD(SClamp), run_signed},       {STD(SMul_hi), run_signed},
    {STD(SMad_hi), run_signed},      {STD(SMad_sat), run_signed},
    {STD(SMul24), run_signed},       {STD(SMad24), run_signed},
    {STD(UAbs), run_unsigned},       {STD(UAbs_diff), run_unsigned},
    {STD(UAdd_sat), run_unsigned},   {STD(USub_sat), run_unsigned},
    {STD(UHadd), run_unsigned},      {STD(URhadd), run_unsigned},
    {STD(UMax), run_unsigned},       {STD(UMin), run_unsigned},
    {STD(UClamp), run_unsigned},     {STD(UMul_hi), run_unsigned},
    {STD(UMad_hi), run_unsigned},    {STD(UMad_sat), run_unsigned},
    {STD(UMul24), run_unsigned},     {STD(UMad24), run_unsigned},
    {STD(Rotate), run_unsigned},     {STD(U_Upsample), run_unsigned},
    {STD(S_Upsample), run_unsigned}, {0},
};
