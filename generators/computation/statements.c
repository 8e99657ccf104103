#include "generators/computation/computation.h"

enum { AIM_FACTOR = 40 };

// A case has a random share of the kinds.
static const struct statement {
    void (*add)(struct computation *computation);
    uint32_t weight, percent_of_cases;
    uint32_t first, last; // the operations that only this kind makes
    bool synchronises;    // it adds something only where `is_converged`
} statements[] = {
    {add_operation, 30, 100, 0, 0, false},
    {add_inexact_operation, 30, 28, 0, 0, false},
    {add_idiom, 30, 45, 0, 0, false},
    {add_state_update, 6, 40, 0, 0, false},
    {add_lane_operation, 10, 20, STD_OP(Shuffle), STD_OP(Shuffle2), false},
    {add_vector_transfer, 12, 14, STD_OP(Vloadn), STD_OP(Vstorea_halfn_r), false},
    {add_prefetch, 4, 3, STD_OP(Prefetch), STD_OP(Prefetch), false},
    {add_branch, 14, 35, SpvOpSelectionMerge, SpvOpSelectionMerge, false},
    {add_switch, 10, 18, SpvOpSwitch, SpvOpSwitch, false},
    {add_loop, 16, 35, SpvOpLoopMerge, SpvOpLoopMerge, false},
    {add_array_loop, 8, 14, 0, 0, false},
    {add_built_in, 6, 15, 0, 0, false},
    {add_float_idiom, 20, 14, 0, 0, false},
    {add_jump, 16, 50, 0, 0, false},
    {add_decoy, 6, 15, SpvOpUnreachable, SpvOpUnreachable, false},
    {add_helper, 12, 28, 0, 0, false},
    {add_memory_access, 30, 28, SpvOpPtrEqual, SpvOpPtrDiff, false},
    {add_counter_variable, 8, 20, 0, 0, false},
    {add_lifetime, 8, 8, SpvOpLifetimeStart, SpvOpLifetimeStop, false},
    {add_exchange, 22, 16, SpvOpControlBarrier, SpvOpControlBarrier, true},
    {add_fence, 6, 2, SpvOpMemoryBarrier, SpvOpMemoryBarrier, false},
    {add_own_atomics, 16, 5, SpvOpAtomicLoad, SpvOpAtomicXor, true},
    {add_shared_atomics, 20, 9, SpvOpAtomicStore, SpvOpAtomicXor, true},
    {add_atomic_flag, 8, 1, SpvOpAtomicFlagTestAndSet, SpvOpAtomicFlagClear, true},
    {add_group_functions, 22, 9, SpvOpGroupAll, SpvOpGroupSMax, true},
    {add_non_uniform_functions, 22, 8, SpvOpGroupNonUniformElect, SpvOpGroupNonUniformLogicalXor,
     true},
    {add_group_copy, 12, 2, SpvOpGroupAsyncCopy, SpvOpGroupWaitEvents, true},
};

bool aims_at(const struct computation *computation, uint32_t operation)
{
    return tags_hold(&computation->generator->mask->with, operation);
}

uint32_t weight_of_operation(const struct computation *computation, uint32_t operation,
                             uint32_t weight)
{
    if (tags_hold(&computation->generator->mask->without, operation))
        return 0;
    return aims_at(computation, operation) ? AIM_FACTOR * weight : weight;
}

static bool makes(const struct statement *statement, uint32_t operation)
{
    return statement->add == add_inexact_operation
               ? is_inexact_operation(operation)
               : operation >= statement->first && operation <= statement->last;
}

static bool is_aimed_at(const struct computation *computation, const struct statement *statement)
{
    const struct tags *with = &computation->generator->mask->with;
    for (size_t i = 0; i < with->count; i++)
        if (makes(statement, with->operations[i]))
            return true;
    return false;
}

void choose_statements(struct computation *computation)
{
    uint32_t *weights = NEW(computation->generator->arena, uint32_t, COUNT_OF(statements));
    for (size_t s = 0; s < COUNT_OF(statements); s++) {
        const struct statement *statement = &statements[s];
        const bool is_drawn = choose_percent(computation->choices, statement->percent_of_cases);
        weights[s] = is_aimed_at(computation, statement) ? 4 * statement->weight
                     : is_drawn || s == 0                ? statement->weight
                                                         : 0;
        computation->context.is_converged |= weights[s] && statement->synchronises;
    }
    computation->statement_weights = weights;
}

bool has_statement(const struct computation *computation, void (*add)(struct computation *))
{
    for (size_t s = 0; s < COUNT_OF(statements); s++)
        if (statements[s].add == add)
            return computation->statement_weights[s] > 0;
    return false;
}

void add_statements(struct computation *computation, size_t most)
{
    for (size_t i = 0; i < most && computation->statements_left > 0; i++) {
        computation->statements_left--;
        const uint32_t chosen = choose_weighted(
            computation->choices, computation->statement_weights, COUNT_OF(statements));
        statements[chosen].add(computation);
    }
}
