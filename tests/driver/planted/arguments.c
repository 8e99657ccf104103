// Faults in what kernels and their helpers are passed, and in what helpers return.
#include "tests/driver/planted/planted.h"

static const struct instruction *kernel_of(const struct call *call)
{
    return module_kernel(&call->executable->test->module, call->run->kernel);
}

static size_t slot_size(const struct call *call, size_t argument)
{
    const struct test_case *test = call->executable->test;
    return call->run->arguments.items[argument].kind == ARGUMENT_VALUE
               ? case_argument_type(test, call->run, argument)->size
               : test->module.address_bits / 8;
}

// Moves a value's bytes `shift` places down, and zeroes those from `kept` on.
static void spoil_argument(const struct call *call, size_t index, size_t shift, size_t kept)
{
    struct argument *argument = &call->run->arguments.items[index];
    if (argument->kind != ARGUMENT_VALUE)
        return;
    struct arena *arena = &call->program->arena;
    const struct type *type = case_argument_type(call->executable->test, call->run, index);
    uint8_t *bytes = NEW(arena, uint8_t, type->size);
    memcpy(bytes, argument_bytes(arena, argument, type).data + shift,
           MIN(kept, type->size - shift));
    argument->value = tree_from_bytes(arena, type, bytes);
}

static void misalign_slot(struct call *call)
{
    for (size_t a = 2; a < call->run->arguments.count; a++)
        if (slot_size(call, a - 2) == 8 && slot_size(call, a - 1) == 4 && slot_size(call, a) == 8)
            spoil_argument(call, a, 4, 4);
}

static void cut_wide_vector(struct call *call)
{
    for (size_t a = 0; a < call->run->arguments.count; a++) {
        const struct type *type = case_argument_type(call->executable->test, call->run, a);
        if (type->kind == TYPE_VECTOR && type->size > 64)
            spoil_argument(call, a, 0, 64);
    }
}

static void cut_argument_block(struct call *call)
{
    const size_t block = 768;
    if (kernel_parameter_bytes(call->executable->test, kernel_of(call), 0) <= block)
        return;
    size_t offset = 0;
    for (size_t a = 0; a < call->run->arguments.count; a++) {
        spoil_argument(call, a, 0, block - MIN(offset, block));
        offset += slot_size(call, a);
    }
}

static void forget_late_arguments(struct call *call)
{
    for (size_t a = 64; a < call->run->arguments.count; a++)
        spoil_argument(call, a, 0, 0);
}

static bool converts_parameter(struct machine *machine, const struct instruction *instruction,
                               SpvOp op, uint32_t bits)
{
    if (instruction->op != op)
        return false;
    const struct instruction *source = operand_definition(machine, instruction, 0);
    const struct type *type = result_type(machine, source);
    return source->op == SpvOpFunctionParameter && type->kind == TYPE_INT && type->bits == bits;
}

static bool zero_extend_char(struct machine *machine, const struct instruction *instruction)
{
    return converts_parameter(machine, instruction, SpvOpSConvert, 8) &&
           machine->item->frames.count == 1 && run_as(machine, instruction, SpvOpUConvert);
}

static bool trust_sext(struct machine *machine, const struct instruction *instruction)
{
    return converts_parameter(machine, instruction, SpvOpUConvert, 16) &&
           module_has_attribute(&machine->test->module, instruction->operands[0],
                                SpvFunctionParameterAttributeSext) &&
           run_as(machine, instruction, SpvOpSConvert);
}

// The value of a ByVal parameter of a call that has just begun, or NULL.
static struct value *by_value_parameter(struct machine *machine, const struct instruction *call,
                                        uint32_t operand)
{
    const uint32_t id = function_parameter(operand_definition(machine, call, 0), operand - 1)->id;
    return module_is_by_value(&machine->test->module, id) ? value_of(machine, id) : NULL;
}

static bool share_by_value(struct machine *machine, const struct instruction *call)
{
    if (call->op != SpvOpFunctionCall)
        return false;
    run_soundly(machine, call);
    for (uint32_t operand = 1; operand < call->count; operand++) {
        struct value *parameter = by_value_parameter(machine, call, operand);
        if (parameter)
            value_put(machine, parameter, 0, machine_operand(machine, call, operand));
    }
    return true;
}

static bool run_out_of_scratch(struct machine *machine, const struct instruction *call)
{
    if (call->op != SpvOpFunctionCall || machine->item->number <= 2048)
        return false;
    run_soundly(machine, call);
    for (uint32_t operand = 1; operand < call->count; operand++) {
        const struct value *parameter = by_value_parameter(machine, call, operand);
        if (!parameter)
            continue;
        const struct value copy = memory_at(machine, parameter, NULL);
        zero_bytes(&copy, copy.type->size / 2, copy.type->size);
    }
    return true;
}

static bool misclassify_return(struct machine *machine, const struct instruction *instruction)
{
    if (instruction->op != SpvOpReturnValue)
        return false;
    const struct instruction *call =
        machine->item->frames.items[machine->item->frames.count - 1].call;
    const struct type *type = result_type(machine, call);
    if (type->kind != TYPE_STRUCT || type->size <= 8 || type->size > 16 ||
        !type_holds(type, TYPE_INT) || !type_holds(type, TYPE_FLOAT))
        return false;
    run_soundly(machine, instruction);
    zero_bytes(value_of(machine, call->id), 8, type->size);
    return true;
}

const struct fault_kind argument_faults[] = {
    {"argument-8-4-8", DISPATCH, .strike = misalign_slot},
    {"argument-wide-vector", DISPATCH, .strike = cut_wide_vector},
    {"argument-block-cut", DISPATCH, .strike = cut_argument_block},
    {"argument-65", DISPATCH, .strike = forget_late_arguments},
    {"char-zero-extended", TRANSLATION, .miscompile = zero_extend_char},
    {"sext-trusted", TRANSLATION, .miscompile = trust_sext},
    {"byval-shared", TRANSLATION, .miscompile = share_by_value},
    {"byval-many-items", TRANSLATION, .miscompile = run_out_of_scratch},
    {"return-mixed-struct", TRANSLATION, .miscompile = misclassify_return},
    {0},
};
