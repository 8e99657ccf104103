// Passes over what a module declares about itself.
#include "corpus/minimizer/draft.h"

void drop_annotations(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        const bool is_remark = next->op == SpvOpSource || next->op == SpvOpSourceExtension ||
                               next->op == SpvOpSourceContinued ||
                               next->op == SpvOpModuleProcessed || next->op == SpvOpGroupDecorate;
        // SpecId goes with its constant, and ByVal with its parameter.
        const bool is_essential = next->op == SpvOpDecorate &&
                                  (next->operands[1] == SpvDecorationSpecId ||
                                   (next->operands[1] == SpvDecorationFuncParamAttr &&
                                    next->operands[2] == SpvFunctionParameterAttributeByVal));
        if ((is_annotation(next->op) || is_remark) && !is_essential && draft_takes(draft))
            draft_edit(draft, next)->removed = true;
    }
}

void drop_memory_operands(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (access, draft) {
        const uint32_t needed = access->op == SpvOpLoad ? 1 : 2;
        if ((access->op == SpvOpLoad || access->op == SpvOpStore) && access->count > needed &&
            draft_takes(draft))
            draft_edit(draft, access)->count = needed;
    }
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

// More drivers can run an older version.
void lower_version(struct draft *draft)
{
    for (uint32_t minor = SPIRV_MINOR(draft->test->module.version); minor-- > 0;)
        if (draft_takes(draft))
            draft->module.version = SPIRV_VERSION(minor);
}
