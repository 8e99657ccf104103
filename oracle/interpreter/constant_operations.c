// Constants, and specialization (OpenCL API, clSetProgramSpecializationConstant).
#include "oracle/interpreter/machine.h"

static void run_constant(struct machine *machine, const struct instruction *instruction)
{
    value_set_lane(
        machine_result(machine, instruction), 0,
        (struct lane){instruction_literal(instruction), TAG_FIRST_ORIGIN + instruction->id});
}

static void run_null(struct machine *machine, const struct instruction *instruction)
{
    struct value *result = machine_result(machine, instruction);
    tag_leaves(result->tags, result->type, 1, TAG_FIRST_ORIGIN + instruction->id, false);
}

static void run_undef(struct machine *machine, const struct instruction *instruction)
{
    machine_result(machine, instruction);
}

static void run_spec_constant(struct machine *machine, const struct instruction *instruction)
{
    const struct test_case *test = machine->test;
    struct value *result = machine_result(machine, instruction);
    const struct decoration *spec_id =
        module_decoration(&test->module, instruction->id, SpvDecorationSpecId);
    const struct step *set = spec_id ? set_index_find(&machine->sets, spec_id->value) : NULL;
    uint64_t bits = instruction_literal(instruction);
    if (set && set->spec_value.size != result->type->size)
        machine_unsupported(machine,
                            "constants of different sizes share SpecId %u, so setting it has no "
                            "defined result",
                            set->spec_id);
    if (set)
        bits = load_little_endian(set->spec_value.data, set->spec_value.size);
    if (result->type->kind == TYPE_BOOL)
        bits = bits != 0;
    value_set_lane(result, 0,
                   (struct lane){bits, TAG_FIRST_ORIGIN + test->module.bound + instruction->id});
}

const struct operation constant_operations[] = {
    {SpvOpConstant, run_constant},
    {SpvOpConstantTrue, run_constant},
    {SpvOpConstantFalse, run_constant},
    {SpvOpConstantNull, run_null},
    {SpvOpUndef, run_undef},
    {SpvOpSpecConstant, run_spec_constant},
    {SpvOpSpecConstantTrue, run_spec_constant},
    {SpvOpSpecConstantFalse, run_spec_constant},
    {0},
};
