// Branches, calls and barriers.
#include "oracle/interpreter/memory.h"

static void copy_by_value(struct machine *machine, const struct instruction *parameter,
                          const struct value *argument)
{
    const struct value source = memory_dereference(machine, argument, 1, ACCESS_READ);
    const struct object *copy = machine_add_private(machine, parameter, "a ByVal parameter");
    value_put(machine, &(struct value){copy->type, copy->bytes, copy->tags}, 0, &source);
    memory_forget_padding(machine, &(struct value){copy->type, copy->bytes, copy->tags});
}

static void hold_to_promises(struct machine *machine, const struct instruction *parameter)
{
    const struct module *module = &machine->test->module;
    struct value *value = &machine->item->locals[parameter->id].value;
    struct pointer pointer;
    if (!pointer_decode(machine, value_lane(value, 0), value->type->bits, &pointer))
        return;
    // OpenCL SPIR-V Environment, "Alignment of Types": a function may assume that of the pointee.
    const struct type *pointee = value->type->element;
    const struct decoration *stated =
        machine_decoration(machine, parameter, SpvDecorationAlignment);
    const size_t promise = stated ? stated->value : pointee->has_layout ? pointee->alignment : 0;
    if (promise &&
        (machine->objects.items[pointer.object].alignment | (size_t)pointer.offset) % promise !=
            0) {
        value_set_lane(value, 0, (struct lane){0, TAG_POISON});
        return;
    }
    const bool forbids_reads =
        module_has_attribute(module, parameter->id, SpvFunctionParameterAttributeNoReadWrite);
    if (!forbids_reads &&
        !module_has_attribute(module, parameter->id, SpvFunctionParameterAttributeNoWrite))
        return;
    pointer.is_guarded = true;
    value_set_lane(value, 0, pointer_encode(pointer));
    APPEND(machine->arena, machine->item->guards, (struct guard){pointer.object, forbids_reads});
}

static bool parameter_pointer(const struct machine *machine, const struct instruction *parameter,
                              struct pointer *pointer)
{
    const struct value *value = &machine->item->locals[parameter->id].value;
    return parameter->op == SpvOpFunctionParameter && value->type->kind == TYPE_POINTER &&
           pointer_decode(machine, value_lane(value, 0), value->type->bits, pointer);
}

// Whether such a promise is kept depends on which bytes each pointer touches, which is not tracked.
static void refuse_aliases(struct machine *machine, const struct instruction *first,
                           const struct instruction *end)
{
    for (const struct instruction *a = first; a < end; a++) {
        struct pointer promised;
        struct pointer other;
        if ((!module_has_attribute(&machine->test->module, a->id,
                                   SpvFunctionParameterAttributeNoAlias) &&
             !machine_decoration(machine, a, SpvDecorationRestrict)) ||
            !parameter_pointer(machine, a, &promised))
            continue;
        machine_spend(machine, (size_t)(end - first));
        for (const struct instruction *b = first; b < end; b++)
            if (b != a && parameter_pointer(machine, b, &other) && other.object == promised.object)
                machine_unsupported(machine, "a NoAlias parameter shares its object with another");
    }
}

void machine_enter(struct machine *machine, const struct instruction *function,
                   const struct instruction *call)
{
    struct work_item *item = machine->item;
    APPEND(machine->arena, item->frames,
           (struct frame){call, item->block, item->variables.count, item->guards.count});
    uint32_t operand = 1;
    const struct instruction *next = function;
    for (; next->op != SpvOpLabel; next++) {
        if (next->op == SpvOpFunctionEnd)
            machine_unsupported(machine, "the function has no body");
        if (next->op != SpvOpFunctionParameter)
            continue;
        machine_spend(machine, 1);
        const struct value *argument =
            call ? machine_operand(machine, call, operand++) : &machine->globals[next->id];
        const bool is_pointer = argument->type->kind == TYPE_POINTER;
        if (is_pointer && module_is_by_value(&machine->test->module, next->id))
            copy_by_value(machine, next, argument);
        else
            value_put(machine, machine_result(machine, next), 0, argument);
        if (is_pointer)
            hold_to_promises(machine, next);
    }
    if (call)
        refuse_aliases(machine, function + 1, next);
    item->block = next->id;
    item->next = next + 1;
}

static void run_call(struct machine *machine, const struct instruction *instruction)
{
    machine_enter(machine, module_definition(&machine->test->module, instruction->operands[0]),
                  instruction);
}

static void run_return(struct machine *machine, const struct instruction *instruction)
{
    struct work_item *item = machine->item;
    const struct frame frame = item->frames.items[--item->frames.count];
    while (item->variables.count > frame.variable_count)
        machine->objects.items[item->variables.items[--item->variables.count]].state = OBJECT_GONE;
    item->guards.count = frame.guard_count;
    if (!frame.call)
        return;
    if (instruction->op == SpvOpReturnValue)
        value_put(machine, machine_result(machine, frame.call), 0,
                  machine_operand(machine, instruction, 0));
    item->block = frame.block;
    item->next = frame.call + 1;
}

static void read_phi(struct machine *machine, const struct instruction *phi)
{
    machine->current = phi;
    machine_spend(machine, 1 + phi->count / 16);
    if (!machine->incoming)
        machine->incoming =
            machine_alloc(machine, machine->test->module.bound, sizeof(struct value));
    struct value *incoming = &machine->incoming[phi->id];
    if (!incoming->type)
        *incoming = value_new(machine, machine->test->types[phi->type]);
    uint32_t pair = 0;
    while (pair + 1 < phi->count && phi->operands[pair + 1] != machine->item->block)
        pair += 2;
    value_put(machine, incoming, 0, machine_operand(machine, phi, pair));
}

// A block's phis all read before any of them writes.
static void jump(struct machine *machine, uint32_t label)
{
    const struct instruction *first = module_definition(&machine->test->module, label) + 1;
    const struct instruction *end = first;
    for (; end->op == SpvOpPhi || machine_ignores(machine, end); end++) {
        if (end->op == SpvOpPhi)
            read_phi(machine, end);
        else
            machine_spend(machine, 1);
    }
    for (const struct instruction *phi = first; phi < end; phi++)
        if (phi->op == SpvOpPhi)
            value_put(machine, machine_result(machine, phi), 0, &machine->incoming[phi->id]);
    loops_note_branch(machine, label);
    machine->item->block = label;
    machine->item->next = end;
}

static void run_branch(struct machine *machine, const struct instruction *instruction)
{
    jump(machine, instruction->operands[0]);
}

static void run_conditional(struct machine *machine, const struct instruction *instruction)
{
    const bool is_true = machine_decide_operand(machine, instruction, 0, "the condition") != 0;
    jump(machine, instruction->operands[is_true ? 1 : 2]);
}

static void run_switch(struct machine *machine, const struct instruction *instruction)
{
    const uint64_t selector = machine_decide_operand(machine, instruction, 0, "the selector");
    const uint32_t width = value_width(machine_operand(machine, instruction, 0));
    const uint32_t words = width > 32 ? 2 : 1;
    const uint32_t *operands = instruction->operands;
    uint32_t label = operands[1];
    machine_spend(machine, instruction->count / 16);
    for (uint32_t at = 2; at + words < instruction->count; at += words + 1) {
        const uint64_t literal = operands[at] | (words > 1 ? (uint64_t)operands[at + 1] << 32 : 0);
        if (truncate_bits(literal, width) == selector) {
            label = operands[at + words];
            break;
        }
    }
    jump(machine, label);
}

static void run_unreachable(struct machine *machine, const struct instruction *instruction)
{
    (void)instruction;
    machine_undefined(machine, "it is reached");
}

static void run_assume(struct machine *machine, const struct instruction *instruction)
{
    if (!machine_decide_operand(machine, instruction, 0, "the assumption"))
        machine_undefined(machine, "the assumption is false");
}

static void run_barrier(struct machine *machine, const struct instruction *instruction)
{
    machine_wait(machine, instruction);
    const uint64_t scope = machine_decide_operand(machine, instruction, 1, "the memory scope");
    const uint32_t semantics =
        (uint32_t)machine_decide_operand(machine, instruction, 2, "the semantics");
    const bool orders = scope <= machine->item->meeting &&
                        semantics & (SpvMemorySemanticsAcquireReleaseMask |
                                     SpvMemorySemanticsSequentiallyConsistentMask);
    machine->item->fences = orders ? semantics : 0;
}

static void run_nothing(struct machine *machine, const struct instruction *instruction)
{
    (void)machine, (void)instruction;
}

const struct operation control_operations[] = {
    {SpvOpFunctionCall, run_call},
    {SpvOpReturn, run_return},
    {SpvOpReturnValue, run_return},
    {SpvOpBranch, run_branch},
    {SpvOpBranchConditional, run_conditional},
    {SpvOpSwitch, run_switch},
    {SpvOpUnreachable, run_unreachable},
    {SpvOpAssumeTrueKHR, run_assume},
    {SpvOpControlBarrier, run_barrier},
    // A fence orders work-items only through the result of an atomic that another has
    // updated, which is never known.
    {SpvOpMemoryBarrier, run_nothing},
    {SpvOpNop, run_nothing},
    {SpvOpLine, run_nothing},
    {SpvOpNoLine, run_nothing},
    {SpvOpLoopMerge, run_nothing},
    {SpvOpSelectionMerge, run_nothing},
    {STD(Prefetch), run_nothing},
    {0},
};
