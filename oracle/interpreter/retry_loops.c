// Compare-and-exchange loops. How often one repeats depends on the other work-items. But a try that
// fails changes nothing, so the whole loop is one atomic update. That holds only for this shape:
//
//     %loop = OpLabel
//      %old = OpPhi %first %before %seen %loop
//      %new = ...                                 ; with no effect, and never undefined
//     %seen = OpAtomicCompareExchange %pointer ... %new %old
//     %done = OpIEqual %seen %old
//             OpBranchConditional %done %after %loop
#include "oracle/interpreter/machine.h"

// The updates that commute with themselves.
static const struct {
    uint32_t op;
    SpvOp update;
} updates[] = {
    {SpvOpIAdd, SpvOpAtomicIAdd},    {SpvOpISub, SpvOpAtomicISub},
    {SpvOpIMul, SpvOpIMul},          {SpvOpBitwiseAnd, SpvOpAtomicAnd},
    {SpvOpBitwiseOr, SpvOpAtomicOr}, {SpvOpBitwiseXor, SpvOpAtomicXor},
    {STD(SMin), SpvOpAtomicSMin},    {STD(UMin), SpvOpAtomicUMin},
    {STD(SMax), SpvOpAtomicSMax},    {STD(UMax), SpvOpAtomicUMax},
};

static SpvOp update_of(const struct instruction *instruction)
{
    const uint32_t op = instruction->op == SpvOpExtInst ? CORE_OPCODES + instruction->operands[1]
                                                        : (uint32_t)instruction->op;
    for (size_t i = 0; i < COUNT_OF(updates); i++)
        if (updates[i].op == op)
            return updates[i].update;
    return 0;
}

static bool is_harmless(const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    return update_of(instruction) || op == SpvOpBitcast ||
           (op >= SpvOpSNegate && op <= SpvOpFMul) || (op >= SpvOpLogicalEqual && op <= SpvOpNot);
}

static const struct instruction *following(const struct machine *machine,
                                           const struct instruction *instruction)
{
    do
        instruction++;
    while (machine_ignores(machine, instruction) || instruction->op == SpvOpLoopMerge);
    return instruction;
}

static bool is_invariant(const struct machine *machine, const struct retry_loop *loop, uint32_t id)
{
    const struct instruction *definition = module_definition(&machine->test->module, id);
    return definition < loop->phi || definition > loop->branch;
}

static bool carries_what_it_saw(const struct instruction *phi, uint32_t seen, uint32_t label)
{
    for (uint32_t pair = 0; pair + 1 < phi->count; pair += 2)
        if (phi->operands[pair + 1] == label)
            return phi->operands[pair] == seen;
    return false;
}

static bool repeats_until_equal(const struct retry_loop *loop, uint32_t seen, uint32_t label)
{
    const uint32_t *compared = loop->test->operands;
    const uint32_t *branch = loop->branch->operands;
    const bool is_equal = loop->test->op == SpvOpIEqual;
    return loop->branch->op == SpvOpBranchConditional && branch[0] == loop->test->id &&
           branch[is_equal ? 2 : 1] == label && branch[is_equal ? 1 : 2] != label &&
           ((compared[0] == seen && compared[1] == loop->phi->id) ||
            (compared[1] == seen && compared[0] == loop->phi->id));
}

static void find_update(const struct machine *machine, uint32_t new_value, struct retry_loop *loop)
{
    const struct instruction *step = module_definition(&machine->test->module, new_value);
    const SpvOp update = is_invariant(machine, loop, new_value) ? 0 : update_of(step);
    if (!update || machine_decoration(machine, step, SpvDecorationNoSignedWrap) ||
        machine_decoration(machine, step, SpvDecorationNoUnsignedWrap))
        return;
    const uint32_t left = step->count - 2;
    const bool is_old_left = step->operands[left] == loop->phi->id;
    loop->computation = step;
    loop->operand = left + is_old_left;
    if ((is_old_left || (step->operands[left + 1] == loop->phi->id && step->op != SpvOpISub)) &&
        is_invariant(machine, loop, step->operands[loop->operand]))
        loop->update = update;
}

bool retry_loop_find(const struct machine *machine, const struct instruction *exchange,
                     struct retry_loop *loop)
{
    const uint32_t label = machine->item->block;
    *loop = (struct retry_loop){
        .phi = following(machine, module_definition(&machine->test->module, label)),
        .test = following(machine, exchange)};
    if (loop->phi->op != SpvOpPhi || exchange->operands[5] != loop->phi->id ||
        (loop->test->op != SpvOpIEqual && loop->test->op != SpvOpINotEqual))
        return false;
    loop->branch = following(machine, loop->test);
    if (!repeats_until_equal(loop, exchange->id, label) ||
        !carries_what_it_saw(loop->phi, exchange->id, label) ||
        !is_invariant(machine, loop, exchange->operands[0]))
        return false;
    for (const struct instruction *next = following(machine, loop->phi); next < exchange;
         next = following(machine, next))
        if (!is_harmless(next))
            return false;
    find_update(machine, exchange->operands[4], loop);
    return true;
}

void retry_loop_leave(struct machine *machine, const struct retry_loop *loop)
{
    for (const struct instruction *next = loop->phi; next < loop->test;
         next = following(machine, next)) {
        const struct value *value = &machine->item->locals[next->id].value;
        for (size_t at = 0; at < value->type->size; at++)
            value->tags[at] = combine_tags(value->tags[at], TAG_UNSPECIFIED);
    }
    value_set_lane(machine_result(machine, loop->test), 0,
                   (struct lane){loop->test->op == SpvOpIEqual, TAG_COMPUTED});
    machine->item->next = loop->branch;
    // Each work-item may have had another number of tries.
    machine->item->path += machine->item->number;
}
