// Atomic instructions on integers. With several work-items, what one returns depends on their
// order, but what is left in memory often does not.
#include "oracle/interpreter/memory.h"

static bool is_shared(const struct machine *machine, struct pointer pointer)
{
    const SpvStorageClass storage = machine->objects.items[pointer.object].storage;
    const size_t *size =
        storage == SpvStorageClassWorkgroup ? machine->local_size : machine->global_size;
    return size[0] * size[1] * size[2] > 1;
}

static void return_old_value(struct machine *machine, const struct instruction *instruction,
                             struct pointer pointer, struct lane old)
{
    if (is_shared(machine, pointer))
        old.tag = TAG_UNSPECIFIED;
    if (instruction->type)
        value_set_lane(machine_result(machine, instruction), 0, old);
}

// Updates of one family commute; 0 commutes with nothing.
static SpvOp family_of(SpvOp op)
{
    switch (op) {
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIDecrement:
    case SpvOpAtomicISub:
        return SpvOpAtomicIAdd;
    case SpvOpAtomicStore:
    case SpvOpAtomicExchange:
    case SpvOpAtomicCompareExchange:
        return 0;
    default:
        return op;
    }
}

static uint64_t combine(SpvOp op, uint64_t old, uint64_t operand, uint32_t width)
{
    const bool is_less = op == SpvOpAtomicSMin || op == SpvOpAtomicSMax
                             ? sign_extend(operand, width) < sign_extend(old, width)
                             : operand < old;
    switch (op) {
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIAdd:
        return old + operand;
    case SpvOpAtomicIDecrement:
    case SpvOpAtomicISub:
        return old - operand;
    case SpvOpAtomicSMin:
    case SpvOpAtomicUMin:
        return is_less ? operand : old;
    case SpvOpAtomicSMax:
    case SpvOpAtomicUMax:
        return is_less ? old : operand;
    case SpvOpAtomicAnd:
        return old & operand;
    case SpvOpAtomicOr:
        return old | operand;
    default:
        return old ^ operand;
    }
}

static struct lane updated(struct machine *machine, const struct instruction *instruction,
                           struct lane old, uint32_t width)
{
    const SpvOp op = instruction->op;
    if (op == SpvOpAtomicCompareExchange) {
        const struct lane wanted = value_lane(machine_operand(machine, instruction, 5), 0);
        const byte_tag tag = combine_tags(old.tag, wanted.tag);
        if (!tag_is_known(tag))
            return (struct lane){0, tag};
        return old.bits == wanted.bits ? value_lane(machine_operand(machine, instruction, 4), 0)
                                       : old;
    }
    const struct lane operand = op == SpvOpAtomicIIncrement || op == SpvOpAtomicIDecrement
                                    ? (struct lane){1, TAG_COMPUTED}
                                    : value_lane(machine_operand(machine, instruction, 3), 0);
    if (op == SpvOpAtomicStore || op == SpvOpAtomicExchange)
        return operand;
    return (struct lane){combine(op, old.bits, operand.bits, width),
                         computed_tag(machine, old.tag, operand.tag)};
}

// OpenCL SPIR-V Environment, "Validation Rules".
static struct pointer follow_shared(struct machine *machine, const struct value *value)
{
    const struct pointer pointer = pointer_follow(machine, value);
    if (machine->objects.items[pointer.object].storage == SpvStorageClassFunction)
        machine_undefined(machine, "an atomic on private memory");
    return pointer;
}

static void run_update(struct machine *machine, const struct instruction *instruction)
{
    const struct value *target = machine_operand(machine, instruction, 0);
    const struct pointer pointer = follow_shared(machine, target);
    const SpvScope scope = (SpvScope)machine_decide_operand(machine, instruction, 1, "the scope");
    const bool order_matters = races_order_matters(machine, pointer, target->type->element->size,
                                                   family_of(instruction->op), scope);
    struct value memory = memory_dereference(machine, target, 0, ACCESS_ATOMIC_WRITE);
    const struct lane old = value_lane(&memory, 0);
    value_set_lane(&memory, 0,
                   order_matters ? (struct lane){0, TAG_UNSPECIFIED}
                                 : updated(machine, instruction, old, value_width(&memory)));
    return_old_value(machine, instruction, pointer, old);
}

static void run_load(struct machine *machine, const struct instruction *instruction)
{
    const struct value *source = machine_operand(machine, instruction, 0);
    const struct value memory = memory_dereference(machine, source, 0, ACCESS_ATOMIC_READ);
    return_old_value(machine, instruction, follow_shared(machine, source), value_lane(&memory, 0));
}

const struct operation atomic_operations[] = {
    {SpvOpAtomicLoad, run_load},         {SpvOpAtomicStore, run_update},
    {SpvOpAtomicExchange, run_update},   {SpvOpAtomicCompareExchange, run_update},
    {SpvOpAtomicIIncrement, run_update}, {SpvOpAtomicIDecrement, run_update},
    {SpvOpAtomicIAdd, run_update},       {SpvOpAtomicISub, run_update},
    {SpvOpAtomicSMin, run_update},       {SpvOpAtomicUMin, run_update},
    {SpvOpAtomicSMax, run_update},       {SpvOpAtomicUMax, run_update},
    {SpvOpAtomicAnd, run_update},        {SpvOpAtomicOr, run_update},
    {SpvOpAtomicXor, run_update},        {0},
};
