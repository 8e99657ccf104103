#include "oracle/interpreter/machine.h"

#include "case/debug_info.h"
#include "case/spirv_tools.h"

// The build for libFuzzer sets fewer.
#ifndef REFERENCE_STEPS
#define REFERENCE_STEPS (50 * 1000 * 1000)
#endif

enum {
    MOST_STEPS = REFERENCE_STEPS,
    MOST_BYTES = 512 << 20,
    BYTES_PER_STEP = 64,
};

static void record_stop(struct machine *machine, enum reference_status status, const char *format,
                        va_list arguments) __attribute__((format(printf, 3, 0)));

static void record_stop(struct machine *machine, enum reference_status status, const char *format,
                        va_list arguments)
{
    struct text reason = text_new(machine->reference_arena);
    if (machine->current)
        text_add(&reason, "%s: ",
                 instruction_describe(reason.arena, &machine->test->module, machine->current));
    machine->reference->rule = arena_format(reason.arena, "%s%s", reason.data, format);
    text_add_va(&reason, format, arguments);
    machine->reference->status = status;
    machine->reference->reason = reason.data;
}

void machine_undefined(struct machine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_stop(machine, REFERENCE_UNDEFINED, format, arguments);
    va_end(arguments);
    longjmp(machine->stopped, 1);
}

void machine_unsupported(struct machine *machine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_stop(machine, REFERENCE_UNSUPPORTED, format, arguments);
    va_end(arguments);
    longjmp(machine->stopped, 1);
}

void machine_prepare(struct machine *machine)
{
    static const struct operation *const tables[] = {
        atomic_operations,       bit_operations,        composite_operations,
        constant_operations,     control_operations,    conversion_operations,
        float_operations,        float_test_operations, geometric_operations,
        inexact_operations,      integer_operations,    memory_operations,
        pointer_operations,      print_operations,      std_integer_operations,
        vector_memory_operations};
    machine->operations = NEW(machine->arena, operation_function *, ALL_OPCODES);
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (const struct operation *operation = tables[t]; operation->run; operation++)
            machine->operations[operation->op] = operation->run;
    for (SpvOp op = SpvOpGroupAsyncCopy; op <= SpvOpGroupNonUniformLogicalXor; op++)
        if (is_collective(op) || is_group_copy(op))
            machine->operations[op] = machine_wait;
    machine->globals = machine_alloc(machine, machine->test->module.bound, sizeof(struct value));
}

void machine_spend(struct machine *machine, size_t steps)
{
    machine->executed += steps;
    const size_t limit = machine->step_limit ? MIN(machine->step_limit, MOST_STEPS) : MOST_STEPS;
    if (machine->executed <= limit)
        return;
    machine->reference->may_be_launch = true;
    machine_unsupported(machine, "the reference stops at its limit of %zu steps", limit);
}

void machine_spend_bytes(struct machine *machine, size_t bytes)
{
    machine_spend(machine, bytes / BYTES_PER_STEP);
}

static const char *extended_set(const struct machine *machine,
                                const struct instruction *instruction)
{
    return instruction_string(module_definition(&machine->test->module, instruction->operands[0]),
                              0);
}

bool machine_ignores(const struct machine *machine, const struct instruction *instruction)
{
    if (instruction->op != SpvOpExtInst)
        return instruction->op == SpvOpLine || instruction->op == SpvOpNoLine;
    return set_is_debug_info(extended_set(machine, instruction));
}

static void dispatch(struct machine *machine, const struct instruction *instruction,
                     uint32_t opcode_limit)
{
    operation_function *run =
        (uint32_t)instruction->op < opcode_limit ? machine->operations[instruction->op] : NULL;
    if (!run)
        machine_unsupported(machine, "the reference does not run this instruction");
    run(machine, instruction);
}

static void dispatch_extended(struct machine *machine, const struct instruction *instruction)
{
    if (!same_string(extended_set(machine, instruction), "OpenCL.std")) {
        if (!machine_ignores(machine, instruction))
            machine_unsupported(machine, "the reference does not run this instruction set");
        return;
    }
    struct instruction operation = *instruction;
    operation.op = (SpvOp)(CORE_OPCODES + MIN(instruction->operands[1], (uint32_t)ALL_OPCODES));
    operation.operands += 2;
    operation.is_id += 2;
    operation.count -= 2;
    dispatch(machine, &operation, ALL_OPCODES);
}

void machine_execute(struct machine *machine, const struct instruction *instruction)
{
    machine->current = instruction;
    machine_spend(machine, 1);
    if (instruction->op == SpvOpExtInst) {
        dispatch_extended(machine, instruction);
    } else if (instruction->op == SpvOpSpecConstantOp) {
        const struct instruction operation = instruction_operation(instruction);
        dispatch(machine, &operation, CORE_OPCODES);
    } else {
        dispatch(machine, instruction, CORE_OPCODES);
    }
}

void *machine_alloc(struct machine *machine, size_t count, size_t size)
{
    machine->allocated_bytes += count * size;
    if (machine->allocated_bytes > MOST_BYTES)
        machine_unsupported(machine, "the reference stops at its limit of %d bytes", MOST_BYTES);
    return arena_alloc(machine->arena, count, size);
}

const struct decoration *machine_decoration(const struct machine *machine,
                                            const struct instruction *instruction,
                                            SpvDecoration kind)
{
    return module_decoration(&machine->test->module, instruction->id, kind);
}
