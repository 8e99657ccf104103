// Faults in composites as values, and in encodings that compilers seldom emit.
#include "tests/driver/planted/planted.h"

static bool construct_as_constant(struct machine *machine, const struct instruction *construct)
{
    if (construct->op != SpvOpCompositeConstruct ||
        result_type(machine, construct)->kind != TYPE_STRUCT ||
        !is_constant(operand_definition(machine, construct, 0)))
        return false;
    run_soundly(machine, construct);
    const struct value *result = value_of(machine, construct->id);
    const struct type *type = result->type;
    for (uint32_t m = 0; m < construct->count; m++)
        if (!is_constant(operand_definition(machine, construct, m)))
            zero_bytes(result, type->offsets[m], type->offsets[m] + type->members[m]->size);
    return true;
}

static bool construct_from_first_lanes(struct machine *machine, const struct instruction *construct)
{
    if (construct->op != SpvOpCompositeConstruct ||
        result_type(machine, construct)->kind != TYPE_VECTOR)
        return false;
    run_soundly(machine, construct);
    size_t lane = 0;
    for (uint32_t i = 0; i < construct->count; i++) {
        const struct value *part = machine_operand(machine, construct, i);
        for (size_t l = 0; l < type_lane_count(part->type); l++)
            value_set_lane(value_of(machine, construct->id), lane++, value_lane(part, 0));
    }
    return true;
}

static void refuse_float_null(struct call *call)
{
    const struct test_case *test = &call->program->test;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *constant = &test->module.code.items[i];
        if (constant->op == SpvOpConstantNull && test->types[constant->type]->kind == TYPE_FLOAT) {
            fault_kind_named("build-failure")->strike(call);
            return;
        }
    }
}

static bool insert_into_blank(struct machine *machine, const struct instruction *insert)
{
    if (insert->op != SpvOpCompositeInsert || insert->count < 2 + 3)
        return false;
    run_soundly(machine, insert);
    const struct value *result = value_of(machine, insert->id);
    const struct type *parent = result->type;
    size_t start = 0;
    for (uint32_t i = 2; i + 1 < insert->count; i++) {
        start += type_child_offset(parent, insert->operands[i]);
        parent = type_child(parent, insert->operands[i]);
    }
    zero_bytes(result, start,
               start + type_child_offset(parent, insert->operands[insert->count - 1]));
    return true;
}

static bool swap_dimensions(struct machine *machine, const struct instruction *extract)
{
    if (extract->op != SpvOpCompositeExtract || extract->count < 1 + 2)
        return false;
    const struct type *type = machine_operand(machine, extract, 0)->type;
    if (type->kind != TYPE_ARRAY || type->element->kind != TYPE_ARRAY ||
        type->count != type->element->count)
        return false;
    struct instruction swapped = instruction_copy(machine->reference_arena, extract);
    swapped.operands[1] = extract->operands[2];
    swapped.operands[2] = extract->operands[1];
    run_soundly(machine, &swapped);
    return true;
}

static bool split_phi_short(struct machine *machine, const struct instruction *branch)
{
    if (branch->op != SpvOpBranch && branch->op != SpvOpBranchConditional &&
        branch->op != SpvOpSwitch)
        return false;
    const uint32_t predecessor = machine->item->block;
    run_soundly(machine, branch);
    const struct instruction *label =
        module_definition(&machine->test->module, machine->item->block);
    for (const struct instruction *phi = label + 1; phi->op == SpvOpPhi; phi++) {
        const struct type *type = result_type(machine, phi);
        if (type->kind == TYPE_STRUCT && type_holds(type, TYPE_ARRAY) &&
            phi->operands[1] != predecessor)
            zero_last_leaf(value_of(machine, phi->id));
    }
    return true;
}

static bool select_head_only(struct machine *machine, const struct instruction *select)
{
    if (select->op != SpvOpSelect || !is_aggregate(result_type(machine, select)))
        return false;
    run_soundly(machine, select);
    const struct value *result = value_of(machine, select->id);
    const struct value *first = machine_operand(machine, select, 1);
    for (size_t at = 16; at < result->type->size; at++) {
        result->bytes[at] = first->bytes[at];
        result->tags[at] = first->tags[at];
    }
    return true;
}

static bool copy_logical_as_bytes(struct machine *machine, const struct instruction *copy)
{
    if (copy->op != SpvOpCopyLogical)
        return false;
    const struct value *from = machine_operand(machine, copy, 0);
    const struct value *result = machine_result(machine, copy);
    const size_t size = MIN(from->type->size, result->type->size);
    memcpy(result->bytes, from->bytes, size);
    memcpy(result->tags, from->tags, size * sizeof(byte_tag));
    return true;
}

const struct fault_kind value_faults[] = {
    {"construct-as-constant", TRANSLATION, .miscompile = construct_as_constant},
    {"construct-from-vectors", TRANSLATION, .miscompile = construct_from_first_lanes},
    {"float-null-refused", "clBuildProgram", .strike = refuse_float_null},
    {"insert-deep", TRANSLATION, .miscompile = insert_into_blank},
    {"extract-transposed", TRANSLATION, .miscompile = swap_dimensions},
    {"phi-last-leaf", TRANSLATION, .miscompile = split_phi_short},
    {"select-head-only", TRANSLATION, .miscompile = select_head_only},
    {"copy-logical-bytes", TRANSLATION, .miscompile = copy_logical_as_bytes},
    {0},
};
