// The instructions of a sub-group that not all its work-items need reach. Nothing says when those
// that have parted join again, so they first meet at a barrier, and then pass at most one branch.
#include "case/collectives.h"
#include "generators/computation/groups.h"

#define NON_UNIFORM(name) SpvOpGroupNonUniform##name

// Where TYPE_OPAQUE stands, any number will do.
static const struct group_operation functions[] = {
    {NON_UNIFORM(Elect), TYPE_BOOL, ANY_TERMS},
    {NON_UNIFORM(All), TYPE_BOOL, MOSTLY_ONES},
    {NON_UNIFORM(Any), TYPE_BOOL, MOSTLY_ZEROS},
    {NON_UNIFORM(AllEqual), TYPE_OPAQUE, MOSTLY_ZEROS},
    {NON_UNIFORM(Broadcast), TYPE_OPAQUE, ANY_TERMS},
    {NON_UNIFORM(BroadcastFirst), TYPE_OPAQUE, ANY_TERMS},
    {NON_UNIFORM(Ballot), TYPE_BOOL, ANY_TERMS},
    {NON_UNIFORM(InverseBallot), TYPE_BOOL, ANY_TERMS},
    {NON_UNIFORM(BallotBitExtract), TYPE_BOOL, ANY_TERMS},
    {NON_UNIFORM(BallotBitCount), TYPE_BOOL, ANY_TERMS},
    {NON_UNIFORM(BallotFindLSB), TYPE_BOOL, ANY_TERMS},
    {NON_UNIFORM(BallotFindMSB), TYPE_BOOL, ANY_TERMS},
    {NON_UNIFORM(Shuffle), TYPE_OPAQUE, ANY_TERMS},
    {NON_UNIFORM(ShuffleXor), TYPE_OPAQUE, ANY_TERMS},
    {NON_UNIFORM(ShuffleUp), TYPE_OPAQUE, ANY_TERMS},
    {NON_UNIFORM(ShuffleDown), TYPE_OPAQUE, ANY_TERMS},
    {NON_UNIFORM(IAdd), TYPE_INT, ANY_TERMS},
    {NON_UNIFORM(FAdd), TYPE_FLOAT, ANY_TERMS},
    {NON_UNIFORM(IMul), TYPE_INT, FACTORS},
    {NON_UNIFORM(FMul), TYPE_FLOAT, FACTORS},
    {NON_UNIFORM(SMin), TYPE_INT, ANY_TERMS},
    {NON_UNIFORM(UMin), TYPE_INT, ANY_TERMS},
    {NON_UNIFORM(FMin), TYPE_FLOAT, ANY_TERMS},
    {NON_UNIFORM(SMax), TYPE_INT, ANY_TERMS},
    {NON_UNIFORM(UMax), TYPE_INT, ANY_TERMS},
    {NON_UNIFORM(FMax), TYPE_FLOAT, ANY_TERMS},
    {NON_UNIFORM(BitwiseAnd), TYPE_INT, MOSTLY_ONES},
    {NON_UNIFORM(BitwiseOr), TYPE_INT, MOSTLY_ZEROS},
    {NON_UNIFORM(BitwiseXor), TYPE_INT, ANY_TERMS},
    {NON_UNIFORM(LogicalAnd), TYPE_BOOL, MOSTLY_ONES},
    {NON_UNIFORM(LogicalOr), TYPE_BOOL, MOSTLY_ZEROS},
    {NON_UNIFORM(LogicalXor), TYPE_BOOL, ANY_TERMS},
};

static bool has_form(const struct computation *computation, uint32_t op, bool is_clustered)
{
    return device_has(computation,
                      non_uniform_feature(collective_capability((SpvOp)op, is_clustered)));
}

static bool reads_one_lane(uint32_t op)
{
    return op == NON_UNIFORM(Broadcast) ||
           (op >= NON_UNIFORM(Shuffle) && op <= NON_UNIFORM(ShuffleDown));
}

static bool is_available(const struct computation *computation, uint32_t op)
{
    return has_form(computation, op, false);
}

// The lane that is read could be inactive.
static bool is_available_to_some(const struct computation *computation, uint32_t op)
{
    return is_available(computation, op) && !reads_one_lane(op);
}

static struct value in_sub_group(struct computation *computation, uint32_t op,
                                 const struct type *type, struct operands operands)
{
    return emit_collective(computation, op, SpvScopeSubgroup, type, operands);
}

static struct value reduce(struct computation *computation, uint32_t op, struct value term)
{
    const uint32_t manner = choose(computation->choices, SpvGroupOperationClusteredReduce + 1);
    // No cluster may be larger than a sub-group.
    const uint32_t size = 1U << choose(computation->choices, 3);
    if (manner == SpvGroupOperationClusteredReduce && has_form(computation, op, true) &&
        computation->generator->kernel.run.local[0] % size == 0 &&
        kernel_least_side(&computation->generator->kernel, 0) % size == 0)
        return in_sub_group(computation, op, term.type,
                            OPERANDS(manner, term.id, int32_constant(computation, size).id));
    return in_sub_group(computation, op, term.type,
                        OPERANDS(manner % SpvGroupOperationClusteredReduce, term.id));
}

// A work-item keeps its own value where the sub-group has no such lane.
static struct value read_lane(struct computation *computation, uint32_t op, struct value value)
{
    const struct type *int32 = int32_type(computation->generator);
    const enum variability variability =
        op == NON_UNIFORM(Broadcast) ? CONSTANT : choose_variability(computation);
    if (op == NON_UNIFORM(Shuffle))
        return in_sub_group(computation, op, value.type,
                            OPERANDS(value.id, lane_in_sub_group(computation, variability).id));
    const struct value step = variability == CONSTANT
                                  ? int32_constant(computation, choose(computation->choices, 6))
                                  : input_between(computation, int32, variability, 0, 5);
    struct value source = step;
    if (op != NON_UNIFORM(Broadcast))
        source =
            EMIT(computation,
                 op == NON_UNIFORM(ShuffleXor)  ? SpvOpBitwiseXor
                 : op == NON_UNIFORM(ShuffleUp) ? SpvOpISub
                                                : SpvOpIAdd,
                 int32, sub_group_variable(computation, SpvBuiltInSubgroupLocalInvocationId), step);
    const struct value size = sub_group_variable(computation, SpvBuiltInSubgroupSize);
    const struct value exists =
        EMIT(computation, SpvOpULessThan, bools_like(computation, int32), source, size);
    const struct value read =
        in_sub_group(computation, op, value.type, OPERANDS(value.id, step.id));
    return EMIT(computation, SpvOpSelect, value.type, exists, read, value);
}

static struct value count_votes(struct computation *computation, uint32_t op, struct value vote)
{
    const struct type *int32 = int32_type(computation->generator);
    const struct value ballot = in_sub_group(computation, NON_UNIFORM(Ballot),
                                             with_lanes(computation, int32, 4), OPERANDS(vote.id));
    switch (op) {
    case NON_UNIFORM(Ballot):
        return ballot;
    case NON_UNIFORM(InverseBallot):
        return in_sub_group(computation, op, vote.type, OPERANDS(ballot.id));
    case NON_UNIFORM(BallotBitExtract): {
        const struct value lane = lane_in_sub_group(computation, choose_variability(computation));
        return in_sub_group(computation, op, vote.type, OPERANDS(ballot.id, lane.id));
    }
    case NON_UNIFORM(BallotBitCount): {
        const uint32_t manner = choose(computation->choices, SpvGroupOperationExclusiveScan + 1);
        return in_sub_group(computation, op, int32, OPERANDS(manner, ballot.id));
    }
    default: {
        // A work-item that has voted is sure that there is a bit to find.
        const struct value found = in_sub_group(computation, op, int32, OPERANDS(ballot.id));
        return EMIT(computation, SpvOpSelect, int32, vote, found, int32_constant(computation, 0));
    }
    }
}

// Its id is 0 if floats are not allowed.
static struct value apply(struct computation *computation, const struct group_operation *row)
{
    const uint32_t op = row->op;
    const struct type *boolean = scalar_of_kind(computation, TYPE_BOOL);
    if (op == NON_UNIFORM(Elect))
        return in_sub_group(computation, op, boolean, NO_OPERANDS);
    const enum type_kind number = choose_percent(computation->choices, 30) ? TYPE_FLOAT : TYPE_INT;
    const struct type *type =
        scalar_of_kind(computation, row->kind == TYPE_OPAQUE ? number : row->kind);
    if (!type)
        return (struct value){0};
    const struct value term = group_terms(computation, type, row->terms);
    if (is_reduction((SpvOp)op))
        return reduce(computation, op, term);
    if (reads_one_lane(op))
        return read_lane(computation, op, term);
    if (op >= NON_UNIFORM(Ballot))
        return count_votes(computation, op, term);
    return in_sub_group(computation, op, op == NON_UNIFORM(BroadcastFirst) ? type : boolean,
                        OPERANDS(term.id));
}

void add_non_uniform_functions(struct computation *computation)
{
    const bool is_for_some = choose_percent(computation->choices, 45);
    const struct group_operation *rows[3];
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        rows[r] = choose_group_operation(computation, functions, COUNT_OF(functions),
                                         is_for_some ? is_available_to_some : is_available);
    if (!computation->context.is_converged || computation->items == 1 ||
        computation->builder->version < SPIRV_VERSION(3) || !rows[0]) {
        add_operation(computation);
        return;
    }
    store_sub_group_ids(computation);
    add_barrier(computation, SpvScopeSubgroup, SpvStorageClassWorkgroup);
    const uint32_t rest =
        is_for_some ? open_side_block(computation, random_condition(computation, PER_ITEM)) : 0;
    for (uint32_t r = choose_between(computation->choices, 1, COUNT_OF(rows)); r-- > 0;) {
        const struct value result = apply(computation, rows[r]);
        if (result.id)
            (rest ? store_output : add_result)(computation, result);
    }
    if (rest)
        close_side_block(computation, rest);
}
