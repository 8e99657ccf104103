// Barriers and atomics. OpenCL C 1.2 orders memory only within a work-group, and its atomics are
// relaxed and of 32 bits.
#include "runner/source/lowering.h"

static uint64_t constant_operand(struct lowering *lowering, uint32_t id)
{
    uint64_t value = 0;
    if (!module_integer_constant(lowering->module, id, &value))
        refuse(lowering, "a scope or its semantics is not a plain constant");
    return value;
}

static const char *fence_flags(struct lowering *lowering, uint32_t scope, uint32_t semantics)
{
    const uint64_t mask = constant_operand(lowering, semantics);
    const bool is_local = mask & SpvMemorySemanticsWorkgroupMemoryMask;
    const bool is_global = mask & SpvMemorySemanticsCrossWorkgroupMemoryMask;
    if (is_global && constant_operand(lowering, scope) < SpvScopeWorkgroup)
        refuse(lowering, "it orders memory beyond the work-group");
    if (is_global)
        return is_local ? "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    // OpenCL C 1.2 does not say what no flags mean, and a fence more does no harm.
    return "CLK_LOCAL_MEM_FENCE";
}

static void lower_barrier(struct lowering *lowering, const struct instruction *barrier,
                          const char *form)
{
    const uint32_t *operands = barrier->operands;
    if (barrier->op == SpvOpControlBarrier &&
        constant_operand(lowering, *operands++) != SpvScopeWorkgroup)
        refuse(lowering, "a barrier must be for the work-group");
    emit(lowering, "%s(%s);", form, fence_flags(lowering, operands[0], operands[1]));
}

// `form` is the function's name, and its arguments after the pointer.
static void lower_atomic(struct lowering *lowering, const struct instruction *atomic,
                         const char *form)
{
    const uint32_t pointer = atomic->operands[0];
    const enum space space = space_of(lowering, pointer);
    const struct type *type = type_of(lowering, pointer)->element;
    const bool is_exchange = atomic->op == SpvOpAtomicExchange || atomic->op == SpvOpAtomicStore;
    if (type->bits != 32 || (type->kind != TYPE_INT && !is_exchange) ||
        (space != SPACE_GLOBAL && space != SPACE_LOCAL))
        refuse(lowering, "an atomic must be on a 32-bit integer in global or local memory");
    const uint64_t semantics = constant_operand(lowering, atomic->operands[2]);
    const uint64_t orders = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                            SpvMemorySemanticsAcquireReleaseMask |
                            SpvMemorySemanticsSequentiallyConsistentMask;
    if ((semantics & orders) && (semantics & ~orders))
        refuse(lowering, "an atomic cannot order other memory");

    const bool is_signed = atomic->op == SpvOpAtomicSMin || atomic->op == SpvOpAtomicSMax;
    const int name_length = (int)strcspn(form, ",");
    const char *call =
        FORMAT(lowering, "%.*s((volatile %s %s *)%s%s)", name_length, form, space_name(space),
               is_signed ? "int" : c_type(lowering, type), address_of(lowering, pointer),
               expand(lowering, form + name_length, atomic->operands));
    if (!atomic->id)
        emit(lowering, "%s;", call);
    else
        define(lowering, atomic->id, is_signed ? from_signed(lowering, type, call) : call);
}

const struct rule synchronization_rules[] = {
    {SpvOpControlBarrier, lower_barrier, "barrier"},
    {SpvOpMemoryBarrier, lower_barrier, "mem_fence"},
    {SpvOpAtomicLoad, lower_atomic, "atomic_or, 0u"},
    {SpvOpAtomicStore, lower_atomic, "atomic_xchg, $3"},
    {SpvOpAtomicExchange, lower_atomic, "atomic_xchg, $3"},
    {SpvOpAtomicCompareExchange, lower_atomic, "atomic_cmpxchg, $5, $4"},
    {SpvOpAtomicCompareExchangeWeak, lower_atomic, "atomic_cmpxchg, $5, $4"},
    {SpvOpAtomicIIncrement, lower_atomic, "atomic_inc"},
    {SpvOpAtomicIDecrement, lower_atomic, "atomic_dec"},
    {SpvOpAtomicIAdd, lower_atomic, "atomic_add, $3"},
    {SpvOpAtomicISub, lower_atomic, "atomic_sub, $3"},
    {SpvOpAtomicSMin, lower_atomic, "atomic_min, $s3"},
    {SpvOpAtomicUMin, lower_atomic, "atomic_min, $3"},
    {SpvOpAtomicSMax, lower_atomic, "atomic_max, $s3"},
    {SpvOpAtomicUMax, lower_atomic, "atomic_max, $3"},
    {SpvOpAtomicAnd, lower_atomic, "atomic_and, $3"},
    {SpvOpAtomicOr, lower_atomic, "atomic_or, $3"},
    {SpvOpAtomicXor, lower_atomic, "atomic_xor, $3"},
    {0},
};
