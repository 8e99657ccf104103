// Atomic instructions on integers and flags. What one returns is known if no other work-item can
// update its memory at that time. What is left in memory is also known if the updates commute.
#include "oracle/interpreter/memory.h"

static const struct lane unspecified = {0, TAG_UNSPECIFIED};

// Updates of one family commute, stores only if they are equal. 0 commutes with nothing.
static SpvOp family_of(SpvOp op)
{
    switch (op) {
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIDecrement:
    case SpvOpAtomicISub:
        return SpvOpAtomicIAdd;
    case SpvOpAtomicExchange:
        return SpvOpAtomicStore;
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicCompareExchangeWeak:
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
    case SpvOpIMul:
        return old * operand;
    case SpvOpAtomicAnd:
        return old & operand;
    case SpvOpAtomicOr:
        return old | operand;
    default:
        return old ^ operand;
    }
}

static struct lane operand_lane(struct machine *machine, const struct instruction *instruction,
                                uint32_t index)
{
    return value_lane(machine_operand(machine, instruction, index), 0);
}

static struct lane combined(const struct machine *machine, SpvOp op, struct lane old,
                            struct lane operand, uint32_t width)
{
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

struct update {
    struct value memory;
    struct lane old; // in the order that the reference has run
    bool is_old_fixed;
    enum rivalry rivalry;
};

static struct update begin_update(struct machine *machine, const struct instruction *instruction,
                                  SpvOp family)
{
    const struct value *target = machine_operand(machine, instruction, 0);
    const struct pointer pointer = follow_shared(machine, target);
    const size_t size = target->type->element->size;
    const SpvScope scope = (SpvScope)machine_decide_operand(machine, instruction, 1, "the scope");
    struct update update = {.rivalry = races_note_update(machine, pointer, size, family, scope)};
    update.is_old_fixed = instruction->id && races_reading_is_fixed(machine, pointer, size);
    update.memory = memory_dereference(machine, target, 0, ACCESS_ATOMIC_WRITE);
    update.old = value_lane(&update.memory, 0);
    return update;
}

static void end_update(struct machine *machine, const struct instruction *instruction,
                       struct update update, struct lane new_value)
{
    value_set_lane(&update.memory, 0, update.rivalry == RIVALS_CLASH ? unspecified : new_value);
    if (instruction->id)
        value_set_lane(machine_result(machine, instruction), 0,
                       update.is_old_fixed ? update.old : unspecified);
}

static void run_arithmetic(struct machine *machine, const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    const struct update update = begin_update(machine, instruction, family_of(op));
    const struct lane operand = op == SpvOpAtomicIIncrement || op == SpvOpAtomicIDecrement
                                    ? (struct lane){1, TAG_COMPUTED}
                                    : operand_lane(machine, instruction, 3);
    end_update(machine, instruction, update,
               combined(machine, op, update.old, operand, value_width(&update.memory)));
}

static void run_exchange(struct machine *machine, const struct instruction *instruction)
{
    struct update update = begin_update(machine, instruction, family_of(instruction->op));
    const struct lane operand = operand_lane(machine, instruction, 3);
    if (update.rivalry == RIVALS_COMMUTE &&
        (!tag_is_known(update.old.tag) || update.old.bits != operand.bits))
        update.rivalry = RIVALS_CLASH;
    end_update(machine, instruction, update, operand);
}

// SPIR-V gives the weak one the same meaning.
static void run_compare_exchange(struct machine *machine, const struct instruction *instruction)
{
    struct retry_loop loop = {0};
    const bool is_retried = retry_loop_find(machine, instruction, &loop);
    const struct update update = begin_update(machine, instruction, is_retried ? loop.update : 0);
    const struct lane wanted = operand_lane(machine, instruction, 5);
    const byte_tag tag = combine_tags(update.old.tag, wanted.tag);
    if (is_retried && (tag == TAG_UNSPECIFIED || (tag_is_known(tag) && !update.is_old_fixed))) {
        end_update(machine, instruction, update,
                   loop.update ? combined(machine, loop.update, update.old,
                                          operand_lane(machine, loop.computation, loop.operand),
                                          value_width(&update.memory))
                               : unspecified);
        retry_loop_leave(machine, &loop);
        return;
    }
    end_update(machine, instruction, update,
               !tag_is_known(tag)               ? (struct lane){0, tag}
               : update.old.bits == wanted.bits ? operand_lane(machine, instruction, 4)
                                                : update.old);
}

// Only these two instructions give a flag a state.
static void run_flag(struct machine *machine, const struct instruction *instruction)
{
    struct update update = begin_update(machine, instruction, instruction->op);
    const bool sets = instruction->op == SpvOpAtomicFlagTestAndSet;
    const bool has_state = update.old.tag == TAG_FLAG;
    update.old.tag = has_state ? TAG_COMPUTED : TAG_UNSPECIFIED;
    end_update(machine, instruction, update,
               sets && !has_state ? unspecified : (struct lane){sets, TAG_FLAG});
}

static void run_load(struct machine *machine, const struct instruction *instruction)
{
    const struct value *source = machine_operand(machine, instruction, 0);
    const bool is_fixed = races_reading_is_fixed(machine, follow_shared(machine, source),
                                                 source->type->element->size);
    const struct value memory = memory_dereference(machine, source, 0, ACCESS_ATOMIC_READ);
    value_set_lane(machine_result(machine, instruction), 0,
                   is_fixed ? value_lane(&memory, 0) : unspecified);
}

const struct operation atomic_operations[] = {
    {SpvOpAtomicLoad, run_load},
    {SpvOpAtomicStore, run_exchange},
    {SpvOpAtomicExchange, run_exchange},
    {SpvOpAtomicCompareExchange, run_compare_exchange},
    {SpvOpAtomicCompareExchangeWeak, run_compare_exchange},
    {SpvOpAtomicIIncrement, run_arithmetic},
    {SpvOpAtomicIDecrement, run_arithmetic},
    {SpvOpAtomicIAdd, run_arithmetic},
    {SpvOpAtomicISub, run_arithmetic},
    {SpvOpAtomicSMin, run_arithmetic},
    {SpvOpAtomicUMin, run_arithmetic},
    {SpvOpAtomicSMax, run_arithmetic},
    {SpvOpAtomicUMax, run_arithmetic},
    {SpvOpAtomicAnd, run_arithmetic},
    {SpvOpAtomicOr, run_arithmetic},
    {SpvOpAtomicXor, run_arithmetic},
    {SpvOpAtomicFlagTestAndSet, run_flag},
    {SpvOpAtomicFlagClear, run_flag},
    {0},
};
