// Barriers, atomics and group functions: in OpenCL C 1.2 where that can say it, else in 2.0.
#include "runner/source/lowering.h"

#include "case/collectives.h"
#include "case/legality/language.h"

static uint64_t constant_operand(struct lowering *lowering, uint32_t id)
{
    uint64_t value = 0;
    if (!module_integer_constant(lowering->module, id, &value))
        refuse(lowering, "a scope, its semantics or a cluster's size is not a plain constant");
    return value;
}

static const char *fence_flags(struct lowering *lowering, uint32_t semantics)
{
    const uint64_t mask = constant_operand(lowering, semantics);
    const bool is_local = mask & SpvMemorySemanticsWorkgroupMemoryMask;
    if (mask & SpvMemorySemanticsCrossWorkgroupMemoryMask)
        return is_local ? "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    // OpenCL C 1.2 does not say what no flags mean, and a fence more does no harm.
    return "CLK_LOCAL_MEM_FENCE";
}

static const char *scope_name(struct lowering *lowering, uint32_t scope)
{
    static const char *const names[] = {"memory_scope_all_svm_devices", "memory_scope_device",
                                        "memory_scope_work_group", "memory_scope_sub_group"};
    const uint64_t value = constant_operand(lowering, scope);
    if (value >= COUNT_OF(names))
        refuse(lowering, "it does not have this scope");
    return names[value];
}

static const char *order_name(struct lowering *lowering, uint32_t semantics)
{
    const uint64_t mask = constant_operand(lowering, semantics);
    return mask & SpvMemorySemanticsSequentiallyConsistentMask ? "memory_order_seq_cst"
           : mask & SpvMemorySemanticsAcquireReleaseMask       ? "memory_order_acq_rel"
           : mask & SpvMemorySemanticsAcquireMask              ? "memory_order_acquire"
           : mask & SpvMemorySemanticsReleaseMask              ? "memory_order_release"
                                                               : "memory_order_relaxed";
}

static const char *group_name(struct lowering *lowering, uint32_t scope)
{
    const uint64_t value = constant_operand(lowering, scope);
    if (value != SpvScopeWorkgroup && value != SpvScopeSubgroup)
        refuse(lowering, "it must be for the work-group or the sub-group");
    return value == SpvScopeWorkgroup ? "work_group" : "sub_group";
}

static void lower_barrier(struct lowering *lowering, const struct instruction *barrier,
                          const char *form)
{
    const bool waits = barrier->op == SpvOpControlBarrier;
    const uint32_t *operands = barrier->operands + waits;
    const char *flags = fence_flags(lowering, operands[1]);
    const char *scope = scope_name(lowering, operands[0]);
    const char *group = waits ? group_name(lowering, barrier->operands[0]) : NULL;
    if (!needs_opencl_c_2(lowering->module, barrier))
        emit(lowering, "%s(%s);", form, flags);
    else if (waits)
        emit(lowering, "%s_barrier(%s, %s);", group, flags, scope);
    else
        emit(lowering, "atomic_work_item_fence(%s, %s, %s);", flags,
             order_name(lowering, operands[1]), scope);
}

static bool is_signed(SpvOp op)
{
    return op == SpvOpAtomicSMin || op == SpvOpAtomicSMax || op == SpvOpGroupSMin ||
           op == SpvOpGroupSMax || op == SpvOpGroupNonUniformSMin || op == SpvOpGroupNonUniformSMax;
}

static void define_call(struct lowering *lowering, const struct instruction *instruction,
                        const char *call)
{
    if (!instruction->id)
        emit(lowering, "%s;", call);
    else
        define(lowering, instruction->id,
               is_signed(instruction->op)
                   ? from_signed(lowering, type_of(lowering, instruction->id), call)
                   : call);
}

// `form` is the function's name, and its arguments after the pointer.
static const char *atomic_call(struct lowering *lowering, const struct instruction *atomic,
                               const char *prefix, const char *form, const char *pointee,
                               const char *more)
{
    const uint32_t pointer = atomic->operands[0];
    const int name_length = (int)strcspn(form, ",");
    return FORMAT(lowering, "%s%.*s((volatile %s %s *)%s%s%s)", prefix, name_length, form,
                  space_name(space_of(lowering, pointer)), pointee, address_of(lowering, pointer),
                  expand(lowering, form + name_length, atomic->operands), more);
}

static void lower_explicit_atomic(struct lowering *lowering, const struct instruction *atomic,
                                  const char *form, const char *scalar)
{
    const SpvOp op = atomic->op;
    const bool is_flag = op == SpvOpAtomicFlagTestAndSet || op == SpvOpAtomicFlagClear;
    const char *pointee = FORMAT(lowering, "atomic_%s", is_flag ? "flag" : scalar);
    const char *order = order_name(lowering, atomic->operands[2]);
    const char *scope = scope_name(lowering, atomic->operands[1]);
    if (op != SpvOpAtomicCompareExchange && op != SpvOpAtomicCompareExchangeWeak) {
        define_call(lowering, atomic,
                    atomic_call(lowering, atomic, "atomic_", form, pointee,
                                FORMAT(lowering, ", %s, %s", order, scope)));
        return;
    }
    // Either way the variable ends up with what the memory held.
    define(lowering, atomic->id, value_of(lowering, atomic->operands[5]));
    emit(lowering, "%s;",
         atomic_call(lowering, atomic, "atomic_", form, pointee,
                     FORMAT(lowering, ", &%s, %s, %s, %s, %s", name_of(lowering, atomic->id),
                            value_of(lowering, atomic->operands[4]), order,
                            order_name(lowering, atomic->operands[3]), scope)));
}

// `forms` has that of OpenCL C 1.2, a semicolon, and that of 2.0.
static void lower_atomic(struct lowering *lowering, const struct instruction *atomic,
                         const char *forms)
{
    const SpvOp op = atomic->op;
    const enum space space = space_of(lowering, atomic->operands[0]);
    const struct type *type = type_of(lowering, atomic->operands[0])->element;
    const bool is_exchange = op == SpvOpAtomicExchange || op == SpvOpAtomicStore;
    if ((type->kind != TYPE_INT && !(is_exchange && type->bits == 32)) ||
        (space != SPACE_GLOBAL && space != SPACE_LOCAL))
        refuse(lowering, "an atomic must be on an integer in global or local memory");
    constant_operand(lowering, atomic->operands[2]);
    const char *scalar = is_signed(op) ? c_signed_type(lowering, type) : c_type(lowering, type);
    const int length = (int)strcspn(forms, ";");
    if (needs_opencl_c_2(lowering->module, atomic))
        lower_explicit_atomic(lowering, atomic, forms + length + 1, scalar);
    else
        define_call(lowering, atomic,
                    atomic_call(lowering, atomic, type->bits == 64 ? "atom_" : "atomic_",
                                FORMAT(lowering, "%.*s", length, forms), scalar, ""));
}

// C has an int for each bool, and converts both ways.
static void lower_collective(struct lowering *lowering, const struct instruction *collective,
                             const char *form)
{
    define(lowering, collective->id,
           FORMAT(lowering, "%s_%s", group_name(lowering, collective->operands[0]),
                  expand(lowering, form, collective->operands)));
}

static void lower_bit_count(struct lowering *lowering, const struct instruction *count,
                            const char *form)
{
    static const char *const manners[] = {"bit_count", "inclusive_scan", "exclusive_scan"};
    if (count->operands[1] >= COUNT_OF(manners))
        refuse(lowering, "it has only reductions and scans");
    lower_collective(lowering, count,
                     FORMAT(lowering, "ballot_%s%s", manners[count->operands[1]], form));
}

static void lower_broadcast(struct lowering *lowering, const struct instruction *broadcast,
                            const char *form)
{
    const uint32_t id = broadcast->operands[2];
    const struct type *type = type_of(lowering, id);
    struct text call = text_new(lowering->arena);
    text_add(&call, "%s_%s", group_name(lowering, broadcast->operands[0]),
             expand(lowering, form, broadcast->operands));
    for (size_t d = 0; d < type_lane_count(type); d++)
        text_add(&call, ", (%s)%s", value_of(lowering, id),
                 type->kind == TYPE_VECTOR ? c_selector(lowering, type, d) : "");
    define(lowering, broadcast->id, FORMAT(lowering, "%s)", call.data));
}

static void lower_reduction(struct lowering *lowering, const struct instruction *reduction,
                            const char *form)
{
    static const char *const manners[] = {"reduce", "scan_inclusive", "scan_exclusive"};
    const uint32_t *operands = reduction->operands;
    const char *group = group_name(lowering, operands[0]);
    const char *call = expand(lowering, form, operands);
    if (operands[1] == SpvGroupOperationClusteredReduce && reduction->count > 3)
        define_call(lowering, reduction,
                    FORMAT(lowering, "%s_clustered_reduce_%s, %uu)", group, call,
                           (unsigned)constant_operand(lowering, operands[3])));
    else if (operands[1] < COUNT_OF(manners))
        define_call(lowering, reduction,
                    FORMAT(lowering, "%s_%s%s_%s)", group,
                           is_non_uniform(reduction->op) ? "non_uniform_" : "",
                           manners[operands[1]], call));
    else
        refuse(lowering, "it has only reductions and scans");
}

static void lower_group_copy(struct lowering *lowering, const struct instruction *copy,
                             const char *form)
{
    const uint32_t *operands = copy->operands;
    const enum space to = space_of(lowering, operands[1]);
    const enum space from = space_of(lowering, operands[2]);
    if (MIN(to, from) != SPACE_GLOBAL || MAX(to, from) != SPACE_LOCAL ||
        type_is_aggregate(type_of(lowering, operands[1])->element))
        refuse(lowering, "it copies scalars or vectors between global and local memory");
    uint64_t stride = 0;
    const bool is_dense =
        module_integer_constant(lowering->module, operands[4], &stride) && stride == 1;
    emit(lowering, "event_t %s = async_work_group_%scopy(%s, %s, %s);", name_of(lowering, copy->id),
         is_dense ? "" : "strided_", address_of(lowering, operands[1]),
         address_of(lowering, operands[2]), expand(lowering, is_dense ? "$3, $5" : form, operands));
    bind_variable(lowering, copy->id);
}

static void lower_wait(struct lowering *lowering, const struct instruction *wait, const char *form)
{
    emit(lowering, "%s", expand(lowering, form, wait->operands));
}

const struct rule synchronization_rules[] = {
    {SpvOpControlBarrier, lower_barrier, "barrier"},
    {SpvOpMemoryBarrier, lower_barrier, "mem_fence"},
    {SpvOpAtomicLoad, lower_atomic, "or, 0u;load_explicit"},
    {SpvOpAtomicStore, lower_atomic, "xchg, $3;store_explicit, $3"},
    {SpvOpAtomicExchange, lower_atomic, "xchg, $3;exchange_explicit, $3"},
    {SpvOpAtomicCompareExchange, lower_atomic, "cmpxchg, $5, $4;compare_exchange_strong_explicit"},
    {SpvOpAtomicCompareExchangeWeak, lower_atomic,
     "cmpxchg, $5, $4;compare_exchange_strong_explicit"},
    {SpvOpAtomicIIncrement, lower_atomic, "inc;fetch_add_explicit, ($P)1"},
    {SpvOpAtomicIDecrement, lower_atomic, "dec;fetch_sub_explicit, ($P)1"},
    {SpvOpAtomicIAdd, lower_atomic, "add, $3;fetch_add_explicit, $3"},
    {SpvOpAtomicISub, lower_atomic, "sub, $3;fetch_sub_explicit, $3"},
    {SpvOpAtomicSMin, lower_atomic, "min, $s3;fetch_min_explicit, $s3"},
    {SpvOpAtomicUMin, lower_atomic, "min, $3;fetch_min_explicit, $3"},
    {SpvOpAtomicSMax, lower_atomic, "max, $s3;fetch_max_explicit, $s3"},
    {SpvOpAtomicUMax, lower_atomic, "max, $3;fetch_max_explicit, $3"},
    {SpvOpAtomicAnd, lower_atomic, "and, $3;fetch_and_explicit, $3"},
    {SpvOpAtomicOr, lower_atomic, "or, $3;fetch_or_explicit, $3"},
    {SpvOpAtomicXor, lower_atomic, "xor, $3;fetch_xor_explicit, $3"},
    {SpvOpAtomicFlagTestAndSet, lower_atomic, ";flag_test_and_set_explicit"},
    {SpvOpAtomicFlagClear, lower_atomic, ";flag_clear_explicit"},
    {SpvOpGroupAsyncCopy, lower_group_copy, "$3, $4, $5"},
    {SpvOpGroupWaitEvents, lower_wait, "wait_group_events($1, $2);"},
    {SpvOpGroupAll, lower_collective, "all($1)"},
    {SpvOpGroupAny, lower_collective, "any($1)"},
    {SpvOpGroupBroadcast, lower_broadcast, "broadcast($1"},
    {SpvOpGroupIAdd, lower_reduction, "add($2"},
    {SpvOpGroupFAdd, lower_reduction, "add($2"},
    {SpvOpGroupFMin, lower_reduction, "min($2"},
    {SpvOpGroupUMin, lower_reduction, "min($2"},
    {SpvOpGroupSMin, lower_reduction, "min($s2"},
    {SpvOpGroupFMax, lower_reduction, "max($2"},
    {SpvOpGroupUMax, lower_reduction, "max($2"},
    {SpvOpGroupSMax, lower_reduction, "max($s2"},
    {SpvOpGroupNonUniformElect, lower_collective, "elect()"},
    {SpvOpGroupNonUniformAll, lower_collective, "non_uniform_all($1)"},
    {SpvOpGroupNonUniformAny, lower_collective, "non_uniform_any($1)"},
    {SpvOpGroupNonUniformAllEqual, lower_collective, "non_uniform_all_equal($1)"},
    {SpvOpGroupNonUniformBroadcast, lower_collective, "non_uniform_broadcast($1, (uint)$2)"},
    {SpvOpGroupNonUniformBroadcastFirst, lower_collective, "broadcast_first($1)"},
    {SpvOpGroupNonUniformBallot, lower_collective, "ballot($1)"},
    {SpvOpGroupNonUniformInverseBallot, lower_collective, "inverse_ballot($1)"},
    {SpvOpGroupNonUniformBallotBitExtract, lower_collective, "ballot_bit_extract($1, (uint)$2)"},
    {SpvOpGroupNonUniformBallotFindLSB, lower_collective, "ballot_find_lsb($1)"},
    {SpvOpGroupNonUniformBallotFindMSB, lower_collective, "ballot_find_msb($1)"},
    {SpvOpGroupNonUniformShuffle, lower_collective, "shuffle($1, (uint)$2)"},
    {SpvOpGroupNonUniformShuffleXor, lower_collective, "shuffle_xor($1, (uint)$2)"},
    {SpvOpGroupNonUniformShuffleUp, lower_collective, "shuffle_up($1, (uint)$2)"},
    {SpvOpGroupNonUniformShuffleDown, lower_collective, "shuffle_down($1, (uint)$2)"},
    {SpvOpGroupNonUniformBallotBitCount, lower_bit_count, "($2)"},
    {SpvOpGroupNonUniformIAdd, lower_reduction, "add($2"},
    {SpvOpGroupNonUniformFAdd, lower_reduction, "add($2"},
    {SpvOpGroupNonUniformIMul, lower_reduction, "mul($2"},
    {SpvOpGroupNonUniformFMul, lower_reduction, "mul($2"},
    {SpvOpGroupNonUniformSMin, lower_reduction, "min($s2"},
    {SpvOpGroupNonUniformUMin, lower_reduction, "min($2"},
    {SpvOpGroupNonUniformFMin, lower_reduction, "min($2"},
    {SpvOpGroupNonUniformSMax, lower_reduction, "max($s2"},
    {SpvOpGroupNonUniformUMax, lower_reduction, "max($2"},
    {SpvOpGroupNonUniformFMax, lower_reduction, "max($2"},
    {SpvOpGroupNonUniformBitwiseAnd, lower_reduction, "and($2"},
    {SpvOpGroupNonUniformBitwiseOr, lower_reduction, "or($2"},
    {SpvOpGroupNonUniformBitwiseXor, lower_reduction, "xor($2"},
    {SpvOpGroupNonUniformLogicalAnd, lower_reduction, "logical_and($2"},
    {SpvOpGroupNonUniformLogicalOr, lower_reduction, "logical_or($2"},
    {SpvOpGroupNonUniformLogicalXor, lower_reduction, "logical_xor($2"},
    {0},
};
