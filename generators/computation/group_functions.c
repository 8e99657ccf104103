// Votes, broadcasts, reductions and scans that a whole work-group or sub-group runs together.
#include "case/collectives.h"
#include "generators/computation/groups.h"

static const struct group_operation functions[] = {
    {SpvOpGroupAll, TYPE_BOOL, MOSTLY_ONES},    {SpvOpGroupAny, TYPE_BOOL, MOSTLY_ZEROS},
    {SpvOpGroupBroadcast, TYPE_INT, ANY_TERMS}, {SpvOpGroupBroadcast, TYPE_FLOAT, ANY_TERMS},
    {SpvOpGroupIAdd, TYPE_INT, ANY_TERMS},      {SpvOpGroupFAdd, TYPE_FLOAT, ANY_TERMS},
    {SpvOpGroupFMin, TYPE_FLOAT, ANY_TERMS},    {SpvOpGroupUMin, TYPE_INT, ANY_TERMS},
    {SpvOpGroupSMin, TYPE_INT, ANY_TERMS},      {SpvOpGroupFMax, TYPE_FLOAT, ANY_TERMS},
    {SpvOpGroupUMax, TYPE_INT, ANY_TERMS},      {SpvOpGroupSMax, TYPE_INT, ANY_TERMS},
};

struct value sub_group_variable(struct computation *computation, SpvBuiltIn built_in)
{
    const uint32_t id = builder_built_in(computation->builder, built_in);
    return unknown_value(id, int32_type(computation->generator), false);
}

void store_sub_group_ids(struct computation *computation)
{
    static const SpvBuiltIn sizes[] = {SpvBuiltInSubgroupSize, SpvBuiltInNumSubgroups,
                                       SpvBuiltInNumEnqueuedSubgroups};
    if (computation->context.has_stored_sub_groups)
        return;
    computation->context.has_stored_sub_groups = true;
    store_output(computation, sub_group_variable(computation, SpvBuiltInSubgroupId));
    store_output(computation, sub_group_variable(computation, SpvBuiltInSubgroupLocalInvocationId));
    if (choose_percent(computation->choices, 20))
        store_output(
            computation,
            sub_group_variable(computation, sizes[choose(computation->choices, COUNT_OF(sizes))]));
}

struct value lane_in_sub_group(struct computation *computation, enum variability variability)
{
    const struct type *int32 = int32_type(computation->generator);
    const uint64_t last = choose_percent(computation->choices, 60) ? 3 : 15;
    const struct value lane = input_between(computation, int32, variability, 0, last);
    const struct value size = sub_group_variable(computation, SpvBuiltInSubgroupSize);
    const struct value exists =
        EMIT(computation, SpvOpULessThan, bools_like(computation, int32), lane, size);
    return EMIT(computation, SpvOpSelect, int32, exists, lane, int32_constant(computation, 0));
}

struct value emit_collective(struct computation *computation, uint32_t op, SpvScope scope,
                             const struct type *type, struct operands operands)
{
    uint32_t ids[4] = {int32_constant(computation, scope).id};
    for (size_t o = 0; o < operands.count; o++)
        ids[o + 1] = operands.items[o];
    const bool is_clustered = is_reduction((SpvOp)op) && ids[1] == SpvGroupOperationClusteredReduce;
    builder_require(computation->builder, collective_capability((SpvOp)op, is_clustered));
    const struct operands all = {ids, operands.count + 1};
    return unknown_value(builder_value(computation->builder, (SpvOp)op, type, all), type, false);
}

const struct type *scalar_of_kind(struct computation *computation, enum type_kind kind)
{
    return kind == TYPE_INT     ? palette_integer(computation)
           : kind == TYPE_FLOAT ? palette_float(computation)
                                : builder_scalar(computation->builder, TYPE_BOOL, 8);
}

// A size_t for each dimension.
static struct value local_id(struct computation *computation)
{
    const struct step *run = &computation->generator->kernel.run;
    const struct type *size =
        builder_scalar(computation->builder, TYPE_INT, computation->builder->address_bits);
    const struct type *type = with_lanes(computation, size, run->dimensions);
    uint64_t *numbers = new_numbers(computation, type);
    for (size_t d = 0; d < run->dimensions; d++)
        numbers[d] = choose(computation->choices,
                            (uint32_t)kernel_least_side(&computation->generator->kernel, d));
    return input_with(computation, type, choose(computation->choices, UNIFORM + 1), numbers);
}

static struct value broadcast(struct computation *computation, SpvScope scope,
                              const struct type *type)
{
    const struct value value = own_value(computation, type);
    const struct value id =
        scope == SpvScopeWorkgroup
            ? local_id(computation)
            : lane_in_sub_group(computation, choose(computation->choices, UNIFORM + 1));
    return emit_collective(computation, SpvOpGroupBroadcast, scope, type,
                           OPERANDS(value.id, id.id));
}

static void add_function(struct computation *computation, SpvScope scope)
{
    const struct group_operation *row =
        choose_group_operation(computation, functions, COUNT_OF(functions), NULL);
    const struct type *type = row ? scalar_of_kind(computation, row->kind) : NULL;
    if (!type)
        return;
    const bool takes_more_types =
        scope == SpvScopeSubgroup && device_has(computation, HAS_MORE_SUB_GROUP_TYPES);
    if (type->kind == TYPE_INT && type->bits < 32 && !takes_more_types)
        type = int32_type(computation->generator);
    const uint32_t manner = is_reduction((SpvOp)row->op)
                                ? choose(computation->choices, SpvGroupOperationExclusiveScan + 1)
                                : SpvGroupOperationReduce;
    struct value result;
    if (row->op == SpvOpGroupBroadcast) {
        const size_t lanes = takes_more_types ? palette_lanes(computation) : 1;
        result = broadcast(computation, scope, with_lanes(computation, type, lanes));
    } else {
        const struct value term = group_terms(computation, type, row->terms);
        result = emit_collective(computation, row->op, scope, type,
                                 type->kind == TYPE_BOOL ? OPERANDS(term.id)
                                                         : OPERANDS(manner, term.id));
    }
    if (scope == SpvScopeWorkgroup) {
        result.is_certain = type->kind != TYPE_FLOAT;
        result.variability = manner == SpvGroupOperationReduce ? UNIFORM : PER_ITEM;
    }
    add_result(computation, result);
}

void add_group_functions(struct computation *computation)
{
    const uint32_t weights[] = {device_has(computation, HAS_WORK_GROUP_FUNCTIONS),
                                device_has(computation, HAS_SUB_GROUPS)};
    if (!computation->context.is_converged || computation->items == 1 ||
        weights[0] + weights[1] == 0) {
        add_operation(computation);
        return;
    }
    const SpvScope scope = choose_weighted(computation->choices, weights, COUNT_OF(weights)) == 0
                               ? SpvScopeWorkgroup
                               : SpvScopeSubgroup;
    if (scope == SpvScopeSubgroup)
        store_sub_group_ids(computation);
    for (uint32_t count = choose_between(computation->choices, 1, 2); count > 0; count--)
        add_function(computation, scope);
}
