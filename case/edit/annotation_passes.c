// Passes over what a module declares about itself.
#include "case/edit/draft.h"

static bool is_debug_set(const struct instruction *import)
{
    return import->op == SpvOpExtInstImport &&
           (strstr(instruction_string(import, 0), "DebugInfo") ||
            starts_with(instruction_string(import, 0), "SPIRV.debug") ||
            starts_with(instruction_string(import, 0), "NonSemantic."));
}

bool is_debug_instruction(const struct module *module, const struct instruction *instruction)
{
    return instruction->op == SpvOpExtInst &&
           is_debug_set(module_definition(module, instruction->operands[0]));
}

static bool is_remark(SpvOp op)
{
    return op == SpvOpSource || op == SpvOpSourceExtension || op == SpvOpSourceContinued ||
           op == SpvOpModuleProcessed || op == SpvOpLine || op == SpvOpNoLine || op == SpvOpName ||
           op == SpvOpMemberName;
}

// Two sites, since these are seldom the cause and can be most of a module.
void strip_debug_information(struct draft *draft)
{
    enum { REMARKS, EXTENDED, KINDS };
    bool is_seen[KINDS] = {false};
    bool is_taken[KINDS] = {false};
    FOR_EACH_INSTRUCTION (next, draft) {
        const bool is_extended =
            is_debug_set(next) || is_debug_instruction(&draft->test->module, next);
        if (!is_extended && !is_remark(next->op))
            continue;
        const size_t kind = is_extended ? EXTENDED : REMARKS;
        if (!is_seen[kind])
            is_taken[kind] = draft_takes(draft);
        is_seen[kind] = true;
        draft_edit(draft, next)->removed = is_taken[kind];
    }
}

// Lists of members and parameters come last, and hold on to most of what a debug instruction needs.
void trim_debug_instructions(struct draft *draft)
{
    const uint32_t set_and_opcode = 2;
    FOR_EACH_INSTRUCTION (next, draft) {
        if (!is_debug_instruction(&draft->test->module, next))
            continue;
        for (uint32_t o = next->count; o > set_and_opcode + 1 && next->is_id[o - 1]; o--)
            if (draft_takes(draft))
                draft_edit(draft, next)->count = o - 1;
    }
}

static bool is_promise(const struct instruction *instruction)
{
    const uint32_t *operands = instruction->operands;
    if (instruction->op != SpvOpDecorate)
        return false;
    return operands[1] == SpvDecorationRestrict ||
           (operands[1] == SpvDecorationFuncParamAttr &&
            operands[2] >= SpvFunctionParameterAttributeNoAlias &&
            operands[2] <= SpvFunctionParameterAttributeNoReadWrite);
}

// What a module promises about its pointers and side effects. Other edits could make that untrue
// without the reference noticing, so it goes before them, as one site.
void drop_promises(struct draft *draft)
{
    const uint32_t no_effects = SpvFunctionControlPureMask | SpvFunctionControlConstMask;
    if (!draft_takes(draft))
        return;
    FOR_EACH_INSTRUCTION (next, draft) {
        draft_edit(draft, next)->removed = is_promise(next);
        if (next->op == SpvOpFunction)
            draft_edit(draft, next)->operands[0] &= ~no_effects;
    }
}

// These go with what they decorate, which means nothing without them.
static bool is_essential(const struct module *module, const struct instruction *annotation)
{
    if (annotation->op != SpvOpDecorate)
        return false;
    const uint32_t target = annotation->operands[0];
    switch (annotation->operands[1]) {
    case SpvDecorationSpecId:
    case SpvDecorationBuiltIn:
        return true;
    case SpvDecorationFuncParamAttr:
        return annotation->operands[2] == SpvFunctionParameterAttributeByVal;
    case SpvDecorationLinkageAttributes:
        return module_is_imported(module, target) &&
               !module_decoration(module, target, SpvDecorationBuiltIn);
    default:
        return false;
    }
}

void drop_annotations(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        struct instruction *edited = draft_edit(draft, next);
        const bool is_droppable =
            is_annotation(next->op) || is_remark(next->op) || next->op == SpvOpGroupMemberDecorate;
        if (is_droppable && !is_essential(&draft->test->module, next) && draft_takes(draft))
            edited->removed = true;
        for (uint32_t target = next->count; next->op == SpvOpGroupDecorate && target-- > 1;)
            if (draft_takes(draft))
                instruction_remove_operand(edited, target);
        if (next->op == SpvOpFunction && next->operands[0] != SpvFunctionControlMaskNone &&
            draft_takes(draft))
            edited->operands[0] = SpvFunctionControlMaskNone;
    }
}

// A decoration that is needed goes straight to its targets.
void ungroup_decorations(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (application, draft) {
        if (application->op != SpvOpGroupDecorate || !draft_takes(draft))
            continue;
        const uint32_t group = application->operands[0];
        draft_edit(draft, application)->removed = true;
        FOR_EACH_INSTRUCTION (decoration, draft) {
            if (decoration->op != SpvOpDecorate || decoration->operands[0] != group)
                continue;
            for (uint32_t target = 1; target < application->count; target++) {
                struct instruction copy = instruction_copy(draft->arena, decoration);
                copy.operands[0] = application->operands[target];
                APPEND(draft->arena, draft->insertions,
                       (struct insertion){draft_position(draft, application), copy});
            }
        }
    }
}

// How many operands come before the optional ones.
static uint32_t needed_operands(const struct instruction *instruction)
{
    switch (instruction->op) {
    case SpvOpLoad:
        return 1;
    case SpvOpStore:
    case SpvOpCopyMemory:
        return 2;
    case SpvOpCopyMemorySized:
    case SpvOpBranchConditional:
        return 3;
    case SpvOpVariable:
        return instruction->operands[0] == SpvStorageClassUniformConstant ? instruction->count : 1;
    default:
        return instruction->count;
    }
}

// Memory operands, branch weights and initialisers.
void drop_optional_operands(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft)
        if (next->count > needed_operands(next) && draft_takes(draft))
            draft_edit(draft, next)->count = needed_operands(next);
}

void drop_capabilities(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        const bool is_optional =
            next->op == SpvOpExtension ||
            (next->op == SpvOpCapability && next->operands[0] != SpvCapabilityKernel &&
             next->operands[0] != SpvCapabilityAddresses);
        if (is_optional && draft_takes(draft))
            draft_edit(draft, next)->removed = true;
    }
}

// More drivers can run an older version. One that is too old for the module is raised instead.
void lower_version(struct draft *draft)
{
    const struct module *module = &draft->test->module;
    const uint32_t least = module_least_version(module);
    if (module->version < least && draft_takes(draft))
        draft->module.version = least;
    for (uint32_t minor = SPIRV_MINOR(module->version); minor-- > SPIRV_MINOR(least);)
        if (draft_takes(draft))
            draft->module.version = SPIRV_VERSION(minor);
}
