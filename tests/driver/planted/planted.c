#include "tests/driver/planted/planted.h"

const struct fault_kind *planted_fault_named(const char *name)
{
    static const struct fault_kind *const tables[] = {
        argument_faults,       layout_faults,          memory_faults,    sequence_faults,
        specialization_faults, value_faults,           access_faults,    collective_faults,
        control_faults,        conversion_faults,      float_faults,     integer_faults,
        peephole_faults,       synchronisation_faults, work_size_faults, svm_faults};
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (const struct fault_kind *kind = tables[t]; kind->name; kind++)
            if (same_string(name, kind->name))
                return kind;
    return NULL;
}

const struct instruction *operand_definition(const struct machine *machine,
                                             const struct instruction *instruction, uint32_t index)
{
    return module_definition(&machine->test->module, instruction->operands[index]);
}

const struct type *result_type(const struct machine *machine, const struct instruction *instruction)
{
    return machine->test->types[instruction->type];
}

bool is_constant(const struct instruction *instruction)
{
    return instruction->op >= SpvOpConstantTrue && instruction->op <= SpvOpSpecConstantOp;
}

bool is_access_chain(const struct instruction *instruction)
{
    return instruction->op == SpvOpAccessChain || instruction->op == SpvOpInBoundsAccessChain ||
           instruction->op == SpvOpPtrAccessChain || instruction->op == SpvOpInBoundsPtrAccessChain;
}

bool is_aggregate(const struct type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY;
}

void lay_out_for(const struct call *call, const struct launch *launch)
{
    lay_out_types(&call->program->arena, call->executable->test, launch);
}

struct value *value_of(struct machine *machine, uint32_t id)
{
    return machine->item && machine->item->locals[id].value.type ? &machine->item->locals[id].value
                                                                 : &machine->globals[id];
}

struct value memory_at(struct machine *machine, const struct value *pointer, size_t *room)
{
    const struct pointer target = pointer_follow(machine, pointer);
    const struct object *object = &machine->objects.items[target.object];
    if (room)
        *room = object->size - (size_t)target.offset;
    return (struct value){pointer->type->element, object->bytes + target.offset,
                          object->tags + target.offset};
}

bool run_as(struct machine *machine, const struct instruction *instruction, SpvOp op)
{
    struct instruction other = *instruction;
    other.op = op;
    run_soundly(machine, &other);
    return true;
}

void zero_bytes(const struct value *value, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++) {
        value->bytes[at] = 0;
        value->tags[at] = TAG_COMPUTED;
    }
}

void zero_last_leaf(const struct value *value)
{
    if (value->type->leaves > 0)
        zero_bytes(value, type_leaf(value->type, value->type->leaves - 1).offset,
                   value->type->size);
}
