// Blocks are labels and branches are gotos. A phi has a second variable, which each predecessor
// sets before it branches, so that the phis of a block all change at once.
#include "runner/source/lowering.h"

static void set_phis(struct lowering *lowering, uint32_t target)
{
    for (const struct instruction *phi = module_definition(lowering->module, target) + 1;
         phi->op == SpvOpPhi || phi->op == SpvOpLine || phi->op == SpvOpNoLine ||
         phi->op == SpvOpExtInst;
         phi++) {
        for (uint32_t i = 0; phi->op == SpvOpPhi && i + 1 < phi->count; i += 2) {
            if (phi->operands[i + 1] == lowering->block) {
                emit(lowering, "t%u_next = %s;", phi->id, value_of(lowering, phi->operands[i]));
                break;
            }
        }
    }
}

static void lower_cases(struct lowering *lowering, const struct instruction *branch)
{
    const uint32_t *operands = branch->operands;
    const uint32_t bits = type_of(lowering, operands[0])->bits;
    const uint32_t words = bits > 32 ? 2 : 1;
    emit(lowering, "switch (%s) {", value_of(lowering, operands[0]));
    for (uint32_t i = 2; i + words < branch->count; i += words + 1) {
        for (uint32_t earlier = 2; earlier < i; earlier += words + 1)
            if (memcmp(&operands[earlier], &operands[i], words * sizeof *operands) == 0)
                refuse(lowering, "two cases have one value");
        const unsigned long long high = words == 2 ? operands[i + 1] : 0;
        emit(lowering, "case %llu%s: goto block%u;", high << 32 | operands[i],
             words == 2 ? "ul" : "u", operands[i + words]);
    }
    emit(lowering, "default: goto block%u;", operands[1]);
    emit(lowering, "}");
}

static void lower_branch(struct lowering *lowering, const struct instruction *branch,
                         const char *form)
{
    (void)form;
    const uint32_t *operands = branch->operands;
    for (uint32_t i = 0; i < branch->count; i++)
        if (is_branch_target(branch, i))
            set_phis(lowering, operands[i]);
    if (branch->op == SpvOpSwitch) {
        lower_cases(lowering, branch);
        return;
    }
    const uint32_t following = lowering->current[1].id;
    uint32_t last = operands[0];
    if (branch->op == SpvOpBranchConditional) {
        const bool is_inverted = operands[1] == following;
        emit(lowering, "if (%s%s) goto block%u;", is_inverted ? "!" : "",
             value_of(lowering, operands[0]), operands[is_inverted ? 2 : 1]);
        last = operands[is_inverted ? 1 : 2];
    }
    if (last != following)
        emit(lowering, "goto block%u;", last);
}

static void lower_label(struct lowering *lowering, const struct instruction *label,
                        const char *form)
{
    (void)form;
    if (lowering->block)
        text_add(&lowering->functions, "block%u:;\n", label->id);
    lowering->block = label->id;
}

static void lower_phi(struct lowering *lowering, const struct instruction *phi, const char *form)
{
    (void)form;
    define(lowering, phi->id, FORMAT(lowering, "t%u_next", phi->id));
}

static void lower_return(struct lowering *lowering, const struct instruction *instruction,
                         const char *form)
{
    const bool is_last = lowering->current[1].op == SpvOpFunctionEnd;
    if (instruction->op == SpvOpReturnValue || !is_last)
        emit(lowering, "%s", expand(lowering, form, instruction->operands));
}

static void lower_unreachable(struct lowering *lowering, const struct instruction *instruction,
                              const char *form)
{
    (void)instruction;
    const uint32_t function = lowering->function->id;
    const struct type *type = type_of(lowering, function);
    if (type->kind == TYPE_OPAQUE) {
        emit(lowering, "%s", form);
        return;
    }
    const char *name = FORMAT(lowering, "t%u_none", lowering->block);
    declare_zeroed(lowering, c_declaration(lowering, c_type_of(lowering, function), name), name,
                   type);
    emit(lowering, "return %s;", name);
}

static void lower_call(struct lowering *lowering, const struct instruction *call, const char *form)
{
    (void)form;
    const struct instruction *callee = module_definition(lowering->module, call->operands[0]);
    struct text arguments = text_new(lowering->arena);
    for (uint32_t i = 1; i < call->count; i++) {
        const bool is_by_value =
            module_is_by_value(lowering->module, function_parameter(callee, i - 1)->id);
        text_add(&arguments, "%s%s", i > 1 ? ", " : "",
                 is_by_value ? load_from(lowering, call->operands[i])
                             : value_of(lowering, call->operands[i]));
    }
    const struct words *locals = &lowering->facts[callee->id].locals;
    for (size_t i = 0; i < locals->count; i++)
        text_add(&arguments, "%s%s", arguments.length ? ", " : "",
                 value_of(lowering, locals->items[i]));
    const char *text = FORMAT(lowering, "%s(%s)", name_of(lowering, callee->id), arguments.data);
    if (type_of(lowering, call->id)->kind == TYPE_OPAQUE)
        emit(lowering, "%s;", text);
    else
        define(lowering, call->id, text);
}

static void lower_hint(struct lowering *lowering, const struct instruction *hint, const char *form)
{
    (void)lowering;
    (void)hint;
    (void)form;
}

const struct rule control_rules[] = {
    {SpvOpLabel, lower_label, NULL},
    {SpvOpBranch, lower_branch, NULL},
    {SpvOpBranchConditional, lower_branch, NULL},
    {SpvOpSwitch, lower_branch, NULL},
    {SpvOpPhi, lower_phi, NULL},
    {SpvOpReturn, lower_return, "return;"},
    {SpvOpReturnValue, lower_return, "return $0;"},
    {SpvOpUnreachable, lower_unreachable, "return;"},
    {SpvOpFunctionCall, lower_call, NULL},
    {SpvOpLoopMerge, lower_hint, NULL},
    {SpvOpSelectionMerge, lower_hint, NULL},
    {SpvOpLifetimeStart, lower_hint, NULL},
    {SpvOpLifetimeStop, lower_hint, NULL},
    {SpvOpLine, lower_hint, NULL},
    {SpvOpNoLine, lower_hint, NULL},
    {SpvOpAssumeTrueKHR, lower_hint, NULL},
    {SpvOpNop, lower_hint, NULL},
    {0},
};
