#include "case/legality/language.h"

#include "case/collectives.h"
#include "case/original_source.h"

static uint64_t constant_or(const struct module *module, uint32_t id, uint64_t otherwise)
{
    module_integer_constant(module, id, &otherwise);
    return otherwise;
}

bool is_sub_group_variable(const struct module *module, const struct instruction *instruction)
{
    const struct decoration *built_in =
        instruction->op == SpvOpVariable
            ? module_decoration(module, instruction->id, SpvDecorationBuiltIn)
            : NULL;
    return built_in && is_sub_group_built_in(built_in->value);
}

static bool is_newer_fence(const struct module *module, const uint32_t *scope_and_semantics)
{
    const uint64_t scope = constant_or(module, scope_and_semantics[0], SpvScopeWorkgroup);
    const uint64_t semantics = constant_or(module, scope_and_semantics[1], 0);
    return scope < SpvScopeWorkgroup && (semantics & SpvMemorySemanticsCrossWorkgroupMemoryMask);
}

static bool holds_pointer(const struct module *module, uint32_t id)
{
    const struct instruction *type = module_definition(module, id);
    const uint32_t parts = type->op == SpvOpTypeStruct ? type->count : type->op == SpvOpTypeArray;
    for (uint32_t i = 0; i < parts; i++)
        if (holds_pointer(module, type->operands[i]))
            return true;
    return type->op == SpvOpTypePointer;
}

static bool takes_pointer_member(const struct module *module, const struct instruction *kernel)
{
    for (const struct instruction *next = kernel; next->op != SpvOpLabel; next++) {
        if (next->op != SpvOpFunctionParameter)
            continue;
        const struct instruction *type = module_definition(module, next->type);
        if (module_is_by_value(module, next->id)
                ? holds_pointer(module, type->operands[1])
                : type->op == SpvOpTypeStruct && holds_pointer(module, type->id))
            return true;
    }
    return false;
}

bool needs_opencl_c_2(const struct module *module, const struct instruction *instruction)
{
    const uint64_t orders = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                            SpvMemorySemanticsAcquireReleaseMask |
                            SpvMemorySemanticsSequentiallyConsistentMask;
    const SpvOp op = instruction->op;
    const uint32_t *operands = instruction->operands;
    if (op == SpvOpEntryPoint)
        return takes_pointer_member(module, module_definition(module, operands[1]));
    if (op == SpvOpControlBarrier)
        return constant_or(module, operands[0], SpvScopeWorkgroup) != SpvScopeWorkgroup ||
               is_newer_fence(module, operands + 1);
    if (op == SpvOpMemoryBarrier)
        return is_newer_fence(module, operands);
    if (op == SpvOpAtomicFlagTestAndSet || op == SpvOpAtomicFlagClear || is_collective(op))
        return true;
    if (!is_atomic(op))
        return is_sub_group_variable(module, instruction);
    const uint64_t semantics = constant_or(module, operands[2], 0);
    return (semantics & orders) && (semantics & ~orders);
}

bool case_needs_opencl_c_2(const struct test_case *test)
{
    if (test->source)
        return test->source->needs_opencl_c_2;
    const struct module *module = &test->module;
    for (size_t i = 0; i < module->code.count; i++)
        if (needs_opencl_c_2(module, &module->code.items[i]))
            return true;
    return launch_has_partial_groups(&test->launch);
}
