#include "case/legality/instruction_limits.h"

#include "case/collectives.h"
#include "case/legality/language.h"

// An operand that is specialised counts as the most demanding.
static uint64_t scope_of(const struct module *module, uint32_t id)
{
    uint64_t scope = SpvScopeCrossDevice;
    module_integer_constant(module, id, &scope);
    return scope;
}

static uint64_t order_of(const struct module *module, uint32_t id)
{
    uint64_t semantics = SpvMemorySemanticsSequentiallyConsistentMask;
    module_integer_constant(module, id, &semantics);
    if (semantics & SpvMemorySemanticsSequentiallyConsistentMask)
        return ORDER_SEQUENTIAL;
    return semantics & (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                        SpvMemorySemanticsAcquireReleaseMask)
               ? ORDER_ACQUIRE_RELEASE
               : ORDER_RELAXED;
}

// With `is_lenient`, later versions also get what OpenCL 1.2 has, whatever they report: they take
// OpenCL C 1.2, and it compiles to nothing else.
static uint64_t available_orderings(bool is_fence, bool is_lenient,
                                    const struct device_limits *limits)
{
    const uint64_t oldest =
        is_fence ? SCOPE_WORK_GROUP | ORDER_SEQUENTIAL : SCOPE_DEVICE | ORDER_RELAXED;
    if (limits->fence_capabilities == 0)
        return oldest;
    const uint64_t reported = is_fence ? limits->fence_capabilities : limits->atomic_capabilities;
    return is_lenient ? reported | oldest | SCOPE_WORK_GROUP | ORDER_RELAXED : reported;
}

static bool has_scope(uint64_t scope, bool is_fence, uint64_t available,
                      const struct device_limits *limits)
{
    switch (scope) {
    case SpvScopeCrossDevice:
        return available & SCOPE_ALL_DEVICES;
    case SpvScopeDevice:
        return available & SCOPE_DEVICE;
    case SpvScopeWorkgroup:
        return available & SCOPE_WORK_GROUP;
    case SpvScopeSubgroup:
        return limits->has_subgroups && (is_fence || limits->fence_capabilities != 0);
    case SpvScopeInvocation:
        return is_fence && (available & SCOPE_WORK_ITEM);
    default:
        return false;
    }
}

// OpenCL SPIR-V Environment, "Validation Rules".
static bool has_ordering(const struct module *module, const struct instruction *instruction,
                         bool is_lenient, const struct device_limits *limits)
{
    const SpvOp op = instruction->op;
    if ((limits->is_lowered && !needs_opencl_c_2(module, instruction)) ||
        !(is_atomic(op) || op == SpvOpControlBarrier || op == SpvOpMemoryBarrier))
        return true;
    if (op == SpvOpControlBarrier) {
        const uint64_t meeting = scope_of(module, instruction->operands[0]);
        if (meeting != SpvScopeWorkgroup && !(meeting == SpvScopeSubgroup && limits->has_subgroups))
            return false;
    }
    const bool is_fence = !is_atomic(instruction->op);
    const uint32_t *memory = instruction->operands + (instruction->op != SpvOpMemoryBarrier);
    const uint64_t available =
        available_orderings(is_fence, is_lenient && !limits->is_lowered, limits);
    const bool has_second_order =
        op == SpvOpAtomicCompareExchange || op == SpvOpAtomicCompareExchangeWeak;
    return has_scope(scope_of(module, memory[0]), is_fence, available, limits) &&
           (!has_second_order || (available & order_of(module, memory[2]))) &&
           (available & order_of(module, memory[1]));
}

bool has_reported_ordering(const struct module *module, const struct instruction *instruction,
                           const struct device_limits *limits)
{
    return has_ordering(module, instruction, false, limits);
}

// OpenCL SPIR-V Environment, "OpenCL Extensions".
static const char *non_uniform_reason(const struct test_case *test,
                                      const struct instruction *collective,
                                      const struct device_limits *limits)
{
    const SpvOp op = collective->op;
    const bool is_clustered =
        is_reduction(op) && collective->operands[1] == SpvGroupOperationClusteredReduce;
    if (!device_has_non_uniform(limits, collective_capability(op, is_clustered)))
        return "the device lacks the extension for this non-uniform instruction";
    const bool takes_scalars = op >= SpvOpGroupNonUniformShuffle ||
                               op == SpvOpGroupNonUniformAllEqual ||
                               op == SpvOpGroupNonUniformBroadcastFirst;
    if (!takes_scalars && op != SpvOpGroupNonUniformBroadcast)
        return NULL;
    const struct type *type = case_type_of(test, collective->operands[is_reduction(op) ? 2 : 1]);
    if (!type || (takes_scalars && type->kind == TYPE_VECTOR) ||
        (type_lane(type)->kind == TYPE_BOOL && op < SpvOpGroupNonUniformLogicalAnd))
        return "no device need have this group instruction on this type";
    return NULL;
}

// OpenCL SPIR-V Environment, "Validation Rules" and cl_khr_subgroup_extended_types.
static const char *collective_reason(const struct test_case *test,
                                     const struct instruction *collective,
                                     const struct device_limits *limits)
{
    const uint64_t scope = scope_of(&test->module, collective->operands[0]);
    if (scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup)
        return "a group instruction must be for the work-group or the sub-group";
    if (is_non_uniform(collective->op))
        return scope == SpvScopeSubgroup ? non_uniform_reason(test, collective, limits)
                                         : "a non-uniform instruction must be for the sub-group";
    if (scope == SpvScopeWorkgroup && !limits->has_work_group_functions)
        return "the device has no work-group collective functions";
    if (scope == SpvScopeSubgroup && !limits->has_subgroups)
        return "the device has no sub-groups";
    if (collective->op == SpvOpGroupAll || collective->op == SpvOpGroupAny)
        return NULL;
    const struct type *type = test->types[collective->type];
    if (type->kind == TYPE_FLOAT || (type->kind == TYPE_INT && type->bits >= 32))
        return NULL;
    const enum type_kind lane = type_lane(type)->kind;
    if (scope == SpvScopeWorkgroup || (lane != TYPE_INT && lane != TYPE_FLOAT) ||
        (type->kind == TYPE_VECTOR && collective->op != SpvOpGroupBroadcast))
        return "no device need have this group instruction on this type";
    return device_has_more_sub_group_types(limits)
               ? NULL
               : "the device has no cl_khr_subgroup_extended_types";
}

// 0 unless it is a float or a vector of them.
static uint32_t float_width(const struct type *type)
{
    return type && type_lane(type)->kind == TYPE_FLOAT ? type_lane(type)->bits : 0;
}

// OpenCL API, "OpenCL Embedded Profile" and CL_DEVICE_HALF_FP_CONFIG.
static bool has_loose_result(const struct test_case *test, const struct instruction *instruction,
                             const struct device_limits *limits)
{
    const struct instruction operation = instruction_operation(instruction);
    const SpvOp op = operation.op;
    if (op == SpvOpConvertSToF || op == SpvOpConvertUToF || op == SpvOpFConvert)
        return limits->loose_conversions & float_width(test->types[operation.type]);
    if (op == SpvOpExtInst || is_collective(op))
        return limits->loose_arithmetic & float_width(test->types[operation.type]);
    const bool computes = (op >= SpvOpSNegate && op <= SpvOpDot) ||
                          (op >= SpvOpIsNan && op <= SpvOpUnordered) ||
                          (op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual);
    return computes &&
           (limits->loose_arithmetic & float_width(case_type_of(test, operation.operands[0])));
}

const char *instruction_unfit_reason(const struct test_case *test,
                                     const struct instruction *instruction,
                                     const struct device_limits *limits)
{
    if (is_sub_group_variable(&test->module, instruction) && !limits->has_subgroups)
        return "the device has no sub-groups";
    if (limits->is_lowered && limits->fence_capabilities == 0 &&
        needs_opencl_c_2(&test->module, instruction))
        return instruction->op == SpvOpEntryPoint ? "the device has no OpenCL C 2.0 or 3.0, which "
                                                    "a pointer in a struct argument needs"
                                                  : "the device has no OpenCL C 2.0 or 3.0, which "
                                                    "these atomics or group functions need";
    if (is_group_copy(instruction->op) &&
        scope_of(&test->module, instruction->operands[0]) != SpvScopeWorkgroup)
        return "an asynchronous copy must be for the work-group";
    const char *reason =
        is_collective(instruction->op) ? collective_reason(test, instruction, limits) : NULL;
    if (reason)
        return reason;
    if (!has_ordering(&test->module, instruction, true, limits))
        return "the device lacks the scope or the order of an atomic or a fence";
    return has_loose_result(test, instruction, limits)
               ? "the device may compute these floats more loosely than the reference does"
               : NULL;
}
