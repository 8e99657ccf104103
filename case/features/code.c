#include "case/features/detect.h"

static const struct type *pointee_of(const struct test_case *test, uint32_t pointer)
{
    const struct type *type = case_type_of(test, pointer);
    return type && type->kind == TYPE_POINTER ? type->element : NULL;
}

// Bytes that are reached by their offset rest on the layout as much as the host's do.
static feature_set when_layout_matters(const struct test_case *test, uint32_t pointer)
{
    const struct type *type = pointee_of(test, pointer);
    return when(type && type->has_layout && type_has_layout_choice(type), FEATURE_NATURAL_LAYOUT);
}

// `mask` is the position of its memory operands.
static feature_set when_unaligned(const struct test_case *test, const struct instruction *access,
                                  uint32_t mask)
{
    return when(access->count > mask + 1 && (access->operands[mask] & SpvMemoryAccessAlignedMask) &&
                    access->operands[mask + 1] < pointee_of(test, access->operands[0])->alignment,
                FEATURE_UNALIGNED_ACCESS);
}

static feature_set access_features(const struct test_case *test, const struct instruction *access)
{
    return when_unaligned(test, access, access->op == SpvOpLoad ? 1 : 2) |
           when(type_is_aggregate(pointee_of(test, access->operands[0])), FEATURE_AGGREGATE_ACCESS);
}

// Whether the indices of an extract or an access chain end in a vector.
static bool picks_lane(const struct test_case *test, const struct instruction *instruction)
{
    uint32_t base = 0;
    uint32_t first = 0;
    if (!instruction_indices(instruction, &base, &first) || first == instruction->count)
        return false;
    const struct type *type = case_type_of(test, instruction->operands[base]);
    const bool is_chain = type->kind == TYPE_POINTER;
    if (is_chain)
        type = type->element;
    for (uint32_t i = first; i + 1 < instruction->count; i++) {
        uint64_t index = instruction->operands[i];
        if (is_chain && !module_integer_constant(&test->module, instruction->operands[i], &index))
            index = 0;
        type = type_child(type, index);
    }
    return type->kind == TYPE_VECTOR;
}

// A pointer chain's element operand does not count: that is how any buffer is indexed.
static bool has_dynamic_index(const struct module *module, const struct instruction *chain)
{
    uint32_t base = 0;
    uint32_t first = 0;
    uint64_t index = 0;
    instruction_indices(chain, &base, &first);
    for (uint32_t i = first; i < chain->count; i++)
        if (!module_integer_constant(module, chain->operands[i], &index))
            return true;
    return false;
}

// A pointer chain takes its base for an array, whose second element may be the misaligned one.
static bool steps_off_alignment(const struct test_case *test, const struct instruction *chain)
{
    const struct type *element = pointee_of(test, chain->operands[0]);
    return (chain->op == SpvOpPtrAccessChain || chain->op == SpvOpInBoundsPtrAccessChain) &&
           element && is_misaligned(element, element->size);
}

static feature_set variable_features(const struct test_case *test,
                                     const struct instruction *variable)
{
    const uint32_t storage = variable->operands[0];
    return when(storage == SpvStorageClassFunction, FEATURE_VARIABLE) |
           when(storage == SpvStorageClassWorkgroup, FEATURE_WORKGROUP_VARIABLE) |
           when(storage == SpvStorageClassCrossWorkgroup, FEATURE_GLOBAL_VARIABLE) |
           when(variable->count > 1, FEATURE_INITIALIZER) |
           when(variable->count > 1 &&
                    type_holds(test->types[variable->type]->element, TYPE_POINTER),
                FEATURE_POINTER_INITIALIZER);
}

// Blocks come after those that dominate them, so only a loop has to branch backwards.
static bool branches_back(const struct module *module, const struct instruction *branch)
{
    for (uint32_t i = 0; i < branch->count; i++) {
        const struct instruction *target =
            branch->is_id[i] ? module_definition(module, branch->operands[i]) : NULL;
        if (target && target->op == SpvOpLabel && target < branch)
            return true;
    }
    return false;
}

feature_set code_features(const struct test_case *test, const struct instruction *instruction)
{
    const struct type *type = test->types[instruction->type];
    switch (instruction->op) {
    case SpvOpLoad:
    case SpvOpStore:
        return access_features(test, instruction);
    case SpvOpCompositeExtract:
        return when(instruction->count > 2, FEATURE_DEEP_EXTRACT) |
               when(instruction->count > 2 && picks_lane(test, instruction),
                    FEATURE_DEEP_LANE_EXTRACT);
    case SpvOpCompositeInsert:
        return FEATURE_BIT(FEATURE_INSERT) | when(instruction->count > 3, FEATURE_DEEP_INSERT) |
               when(instruction->count > 3 && picks_lane(test, instruction),
                    FEATURE_DEEP_LANE_INSERT);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return when(picks_lane(test, instruction), FEATURE_LANE_POINTER) |
               when(steps_off_alignment(test, instruction), FEATURE_MISALIGNED_MEMBER) |
               when(has_dynamic_index(&test->module, instruction), FEATURE_DYNAMIC_INDEX);
    case SpvOpVariable:
        return variable_features(test, instruction);
    case SpvOpCopyMemory:
        return FEATURE_BIT(FEATURE_COPY_MEMORY) | when_unaligned(test, instruction, 2);
    case SpvOpCopyMemorySized:
        return FEATURE_BIT(FEATURE_COPY_SIZED) | when_unaligned(test, instruction, 3) |
               when_layout_matters(test, instruction->operands[0]) |
               when_layout_matters(test, instruction->operands[1]);
    case SpvOpCopyLogical:
        return FEATURE_BIT(FEATURE_COPY_LOGICAL);
    case SpvOpCopyObject:
        return FEATURE_BIT(FEATURE_COPY_OBJECT);
    case SpvOpPhi:
        return FEATURE_BIT(FEATURE_PHI);
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return when(branches_back(&test->module, instruction), FEATURE_LOOP);
    case SpvOpSelect:
        // That of 32-bit integers is how any bool is observed.
        return when(type->kind != TYPE_INT || type->bits != 32, FEATURE_SELECT);
    case SpvOpCompositeConstruct:
        return FEATURE_BIT(FEATURE_CONSTRUCT) |
               when(type->kind == TYPE_VECTOR && instruction->count < type->count,
                    FEATURE_JOINED_VECTORS);
    case SpvOpVectorShuffle:
        return FEATURE_BIT(FEATURE_SHUFFLE);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return FEATURE_BIT(FEATURE_DYNAMIC_LANE);
    case SpvOpBitcast:
    case SpvOpConvertUToPtr:
        return type->kind != TYPE_POINTER
                   ? 0
                   : FEATURE_BIT(FEATURE_POINTER_CAST) |
                         when_layout_matters(test, instruction->operands[0]) |
                         when_layout_matters(test, instruction->id);
    case SpvOpConvertPtrToU:
        return when_layout_matters(test, instruction->operands[0]);
    default:
        return 0;
    }
}
