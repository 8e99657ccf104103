// Faults in specialization constants, their operations, and the builds that apply them.
#include "tests/driver/planted/planted.h"

static const struct decoration *spec_id_of(const struct machine *machine,
                                           const struct instruction *instruction)
{
    return is_scalar_spec_constant(instruction->op)
               ? machine_decoration(machine, instruction, SpvDecorationSpecId)
               : NULL;
}

static const struct step *set_of(const struct machine *machine, const struct instruction *constant)
{
    const struct decoration *id = spec_id_of(machine, constant);
    return id ? launch_specialization(&machine->test->launch, machine->step, id->value) : NULL;
}

static bool make_constant(struct machine *machine, const struct instruction *constant,
                          uint64_t bits)
{
    value_set_lane(machine_result(machine, constant), 0, (struct lane){bits, TAG_COMPUTED});
    return true;
}

static bool ignore_group(struct machine *machine, const struct instruction *constant)
{
    const struct decoration *id = spec_id_of(machine, constant);
    return id && id->source->operands[0] != constant->id &&
           make_constant(machine, constant, instruction_literal(constant));
}

static bool ignore_large_id(struct machine *machine, const struct instruction *constant)
{
    const struct decoration *id = spec_id_of(machine, constant);
    return id && id->value > INT32_MAX &&
           make_constant(machine, constant, instruction_literal(constant));
}

static bool test_low_bit(struct machine *machine, const struct instruction *constant)
{
    const struct step *set = set_of(machine, constant);
    return set && constant->op != SpvOpSpecConstant &&
           make_constant(machine, constant, set->spec_value.data[0] & 1);
}

static bool truncate_long(struct machine *machine, const struct instruction *constant)
{
    const struct step *set = set_of(machine, constant);
    return set && set->spec_value.size == 8 && result_type(machine, constant)->kind == TYPE_INT &&
           instruction_literal(constant) <= UINT32_MAX &&
           make_constant(machine, constant, load_little_endian(set->spec_value.data, 4));
}

static bool share_default(struct machine *machine, const struct instruction *constant)
{
    const struct decoration *id = spec_id_of(machine, constant);
    if (!id || set_of(machine, constant))
        return false;
    const struct instruction *first = machine->test->module.code.items;
    while (first->type != constant->type || !spec_id_of(machine, first) ||
           spec_id_of(machine, first)->value != id->value)
        first++;
    return first != constant && make_constant(machine, constant, instruction_literal(first));
}

static bool is_explicit_padding(const struct machine *machine, const struct instruction *part)
{
    const struct type *type = result_type(machine, part);
    return (part->op == SpvOpUndef || part->op == SpvOpConstantNull) && type->kind == TYPE_ARRAY &&
           type->element->size == 1;
}

static bool stop_at_padding(struct machine *machine, const struct instruction *composite)
{
    if (composite->op != SpvOpSpecConstantComposite ||
        result_type(machine, composite)->kind != TYPE_STRUCT)
        return false;
    run_soundly(machine, composite);
    const struct value *result = value_of(machine, composite->id);
    for (uint32_t m = 0; m < composite->count; m++)
        if (is_explicit_padding(machine, operand_definition(machine, composite, m)))
            zero_bytes(result, result->type->offsets[m], result->type->size);
    return true;
}

static bool is_folding(const struct machine *machine, const struct instruction *operation, SpvOp op)
{
    return operation->op == op && machine->current->op == SpvOpSpecConstantOp;
}

static bool fold_mod_as_rem(struct machine *machine, const struct instruction *operation)
{
    return is_folding(machine, operation, SpvOpSMod) && run_as(machine, operation, SpvOpSRem);
}

static bool fold_narrow_shift(struct machine *machine, const struct instruction *operation)
{
    return is_folding(machine, operation, SpvOpShiftRightArithmetic) &&
           type_lane(result_type(machine, operation))->bits < 32 &&
           run_as(machine, operation, SpvOpShiftRightLogical);
}

static bool fold_uneven_shuffle(struct machine *machine, const struct instruction *operation)
{
    if (!is_folding(machine, operation, SpvOpVectorShuffle) ||
        machine_operand(machine, operation, 0)->type ==
            machine_operand(machine, operation, 1)->type)
        return false;
    struct instruction swapped = instruction_copy(machine->reference_arena, operation);
    swapped.operands[0] = operation->operands[1];
    swapped.operands[1] = operation->operands[0];
    run_soundly(machine, &swapped);
    return true;
}

static void keep_default_lengths(struct call *call)
{
    lay_out_for(call, NULL);
}

static void keep_first_value(struct call *call)
{
    const struct launch *history = &call->program->test.launch;
    struct launch *launch = &call->executable->test->launch;
    // The sets since the build before this one are the last steps of both launches.
    size_t recent = 0;
    while (recent < call->executable->build &&
           history->steps.items[call->executable->build - recent - 1].kind == STEP_SET)
        recent++;
    struct step *build = &launch->steps.items[launch->steps.count - 1];
    for (struct step *first = build - recent; first < build; first++)
        for (struct step *later = first + 1; later < build; later++)
            if (later->spec_id == first->spec_id)
                later->spec_value = first->spec_value;
    lay_out_for(call, launch);
}

static void reuse_build(struct call *call)
{
    const struct step *steps = call->program->test.launch.steps.items;
    const struct step *build = &steps[call->executable->build];
    struct launch stale = {0};
    for (const struct step *next = steps; next < build; next++) {
        if (next->kind == STEP_SET)
            APPEND(&call->program->arena, stale.steps, *next);
        if (next->kind == STEP_BUILD && same_string(next->options, build->options)) {
            APPEND(&call->program->arena, stale.steps, *next);
            call->executable->test->launch = stale;
            lay_out_for(call, &stale);
            return;
        }
    }
}

const struct fault_kind specialization_faults[] = {
    {"spec-group-ignored", TRANSLATION, .miscompile = ignore_group},
    {"spec-id-signed", TRANSLATION, .miscompile = ignore_large_id},
    {"spec-bool-low-bit", TRANSLATION, .miscompile = test_low_bit},
    {"spec-long-truncated", TRANSLATION, .miscompile = truncate_long},
    {"spec-default-shared", TRANSLATION, .miscompile = share_default},
    {"spec-padding-ends", TRANSLATION, .miscompile = stop_at_padding},
    {"fold-smod", TRANSLATION, .miscompile = fold_mod_as_rem},
    {"fold-narrow-shift", TRANSLATION, .miscompile = fold_narrow_shift},
    {"fold-uneven-shuffle", TRANSLATION, .miscompile = fold_uneven_shuffle},
    {"default-length-kept", TRANSLATION, .strike = keep_default_lengths},
    {"first-set-wins", TRANSLATION, .strike = keep_first_value},
    {"stale-build", TRANSLATION, .strike = reuse_build},
    {0},
};
