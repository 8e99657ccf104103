// Unoptimised code keeps variables in memory, so a result lives only within its own expression.
#include "cli/input/source/call_order.h"

#include "case/printf_call.h"

#include <spirv/unified1/OpenCL.std.h>

enum effect { EFFECT_UNKNOWN, EFFECT_NONE, EFFECT_READS, EFFECT_WRITES };

struct analysis {
    const struct test_case *test;
    enum effect *effects; // by id: of a function, or of a call
};

// Whether another call could write what it points to.
static bool points_outside(const struct test_case *test, uint32_t id)
{
    const struct type *type = case_type_of(test, id);
    if (!type || type->kind != TYPE_POINTER || type->storage == SpvStorageClassInput ||
        type->storage == SpvStorageClassUniformConstant)
        return false;
    const struct instruction *source = module_definition(&test->module, id);
    uint32_t base = 0;
    if (instruction_indices(source, &base, &(uint32_t){0}) || source->op == SpvOpBitcast ||
        source->op == SpvOpPtrCastToGeneric)
        return points_outside(test, source->operands[base]);
    return source->op != SpvOpVariable || type->storage != SpvStorageClassFunction;
}

static bool is_vector_load(uint32_t op)
{
    return op == OpenCLstd_Vloadn || op == OpenCLstd_Vload_half || op == OpenCLstd_Vload_halfn ||
           op == OpenCLstd_Vloada_halfn;
}

static enum effect function_effect(const struct analysis *analysis, uint32_t function);

static enum effect effect_of(const struct analysis *analysis, const struct instruction *next)
{
    const struct test_case *test = analysis->test;
    if (next->op == SpvOpFunctionCall)
        return function_effect(analysis, next->operands[0]);
    if (is_atomic(next->op) || is_printf(&test->module, next))
        return EFFECT_WRITES;
    const bool copies = next->op == SpvOpCopyMemory || next->op == SpvOpCopyMemorySized;
    if ((copies || next->op == SpvOpStore) && points_outside(test, next->operands[0]))
        return EFFECT_WRITES;
    if ((copies || next->op == SpvOpLoad) && points_outside(test, next->operands[copies]))
        return EFFECT_READS;
    for (uint32_t o = 0; next->op == SpvOpExtInst && o < next->count; o++)
        if (next->is_id[o] && points_outside(test, next->operands[o]))
            return is_vector_load(next->operands[1]) ? EFFECT_READS : EFFECT_WRITES;
    return EFFECT_NONE;
}

static enum effect function_effect(const struct analysis *analysis, uint32_t function)
{
    enum effect *effect = &analysis->effects[function];
    if (*effect != EFFECT_UNKNOWN)
        return *effect;
    *effect = EFFECT_NONE;
    for (const struct instruction *next = module_definition(&analysis->test->module, function);
         next->op != SpvOpFunctionEnd; next++) {
        const enum effect own = effect_of(analysis, next);
        *effect = MAX(*effect, own);
    }
    return *effect;
}

bool depends_on_call_order(const struct test_case *test)
{
    struct arena arena = {0};
    const struct module *module = &test->module;
    const struct analysis analysis = {test, NEW(&arena, enum effect, module->bound)};
    enum effect *effects = analysis.effects;
    // By id: of the calls that a value comes from, the one with the strongest effect; or 0.
    uint32_t *calls = NEW(&arena, uint32_t, module->bound);
    bool depends = false;
    for (size_t i = 0; i < module->code.count && !depends; i++) {
        const struct instruction *next = &module->code.items[i];
        uint32_t strongest = 0;
        for (uint32_t o = 0; o < next->count; o++) {
            const uint32_t call = next->is_id[o] ? calls[next->operands[o]] : 0;
            // The operands of "?:", "&&" and "||" have an order.
            depends |= call && strongest && call != strongest && next->op != SpvOpPhi &&
                       MAX(effects[call], effects[strongest]) == EFFECT_WRITES;
            strongest = effects[call] > effects[strongest] ? call : strongest;
        }
        if (!next->id)
            continue;
        const enum effect own = next->op == SpvOpLoad ? EFFECT_NONE : effect_of(&analysis, next);
        if (own > MAX(effects[strongest], EFFECT_NONE)) {
            effects[next->id] = own;
            strongest = next->id;
        }
        calls[next->id] = strongest;
    }
    arena_free(&arena);
    return depends;
}
