#include "case/legality/latitude.h"

#include "case/flow.h"

#define BIT_IF(condition, latitude) ((uint32_t)(condition) << (latitude))

static bool points_to_bool(const struct type *type)
{
    return type && type->kind == TYPE_POINTER && type_holds(type->element, TYPE_BOOL);
}

static uint32_t group_latitudes(const struct module *module, const struct instruction *use)
{
    if (!module_decoration(module, use->operands[0], SpvDecorationSpecId) || use->count < 2)
        return 0;
    size_t targets = 0;
    for (const struct instruction *next = module->code.items; !is_type_declaration(next->op);
         next++)
        if (next->op == SpvOpGroupDecorate && next->operands[0] == use->operands[0])
            targets += next->count - 1;
    return 1U << LATITUDE_SPEC_ID_IN_GROUP | BIT_IF(targets > 1, LATITUDE_SPEC_ID_IN_SHARED_GROUP);
}

static uint32_t instruction_latitudes(const struct test_case *test,
                                      const struct instruction *instruction)
{
    const struct instruction operation = instruction_operation(instruction);
    const uint32_t *operands = operation.operands;
    switch (operation.op) {
    case SpvOpDecorate:
        return BIT_IF(operands[1] == SpvDecorationSpecId && SPIRV_MINOR(test->module.version) == 0,
                      LATITUDE_SPEC_ID_IN_1_0);
    case SpvOpSource:
        return BIT_IF(operands[0] == SpvSourceLanguageOpenCL_C && operands[1] < OPENCL_C_2_0 &&
                          launch_has_partial_groups(&test->launch),
                      LATITUDE_PARTIAL_GROUP_OF_OPENCL_C_1);
    case SpvOpDecorationGroup:
        return BIT_IF(module_decoration(&test->module, instruction->id, SpvDecorationSpecId) !=
                          NULL,
                      LATITUDE_SPEC_ID_IN_GROUP);
    case SpvOpGroupDecorate:
        return group_latitudes(&test->module, instruction);
    case SpvOpVariable:
        return BIT_IF(operands[0] == SpvStorageClassWorkgroup && operation.count > 1,
                      LATITUDE_LOCAL_INITIALIZER);
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:
        return BIT_IF(points_to_bool(test->types[operation.type]) ||
                          points_to_bool(case_type_of(test, operands[0])),
                      LATITUDE_BYTES_OF_BOOL);
    case SpvOpCopyMemorySized:
        return BIT_IF(points_to_bool(case_type_of(test, operands[0])) ||
                          points_to_bool(case_type_of(test, operands[1])),
                      LATITUDE_BYTES_OF_BOOL);
    default:
        return BIT_IF(is_atomic(operation.op) &&
                          case_type_of(test, operands[0])->element->kind == TYPE_FLOAT,
                      LATITUDE_FLOAT_ATOMIC);
    }
}

uint32_t case_latitudes(const struct test_case *test)
{
    struct arena arena = {0};
    const struct flow flow = flow_of(&arena, &test->module);
    uint32_t latitudes = BIT_IF(!flow_is_reducible(&flow), LATITUDE_IRREDUCIBLE_FLOW);
    arena_free(&arena);
    for (size_t i = 0; i < test->module.code.count; i++)
        latitudes |= instruction_latitudes(test, &test->module.code.items[i]);
    return latitudes;
}
