// Steps that choose at run time between the cargo and a rival: two values, or two pointers.
#include "generators/data_flow/chain.h"

struct contest {
    const struct type *type;
    uint32_t ids[2];
};

static bool can_rival_pointer(const struct chain *chain)
{
    return !chain->cargo.value && chain->cargo.at.storage == SpvStorageClassFunction &&
           allows(chain->generator, FEATURE_VARIABLE);
}

static bool can_rival_value(const struct chain *chain)
{
    return can_be_value(chain) && can_make_value(chain->generator, cargo_type(chain));
}

bool can_have_rival(const struct chain *chain)
{
    return can_rival_pointer(chain) || can_rival_value(chain);
}

static struct contest begin_contest(struct chain *chain, bool may_use_values)
{
    struct generator *generator = chain->generator;
    struct contest contest = {cargo_type(chain), {0}};
    const bool prefers_pointers = choose_percent(generator->choices, 40);
    if (can_rival_pointer(chain) && (prefers_pointers || !may_use_values)) {
        const struct location rival = private_variable(generator, contest.type);
        fill_location(chain, rival);
        return (struct contest){pointer_type(generator, rival),
                                {chain->cargo.at.pointer, rival.pointer}};
    }
    contest.ids[0] = cargo_value(chain);
    contest.ids[1] = make_value(chain, contest.type);
    return contest;
}

static void take_winner(struct chain *chain, uint32_t id)
{
    *(chain->cargo.value ? &chain->cargo.value : &chain->cargo.at.pointer) = id;
}

static bool can_select_value(const struct chain *chain)
{
    return can_rival_value(chain) && (!type_is_aggregate(cargo_type(chain)) ||
                                      chain->generator->builder->version >= SPIRV_VERSION(4));
}

bool can_select(const struct chain *chain)
{
    return can_rival_pointer(chain) || can_select_value(chain);
}

static uint32_t lane_conditions(struct chain *chain, size_t count)
{
    struct builder *builder = chain->generator->builder;
    const struct type *type = builder_vector(builder, int32_type(chain->generator), count);
    const uint32_t left = make_value(chain, type);
    const uint32_t right = make_value(chain, type);
    return builder_value(builder, SpvOpULessThan,
                         builder_vector(builder, builder_scalar(builder, TYPE_BOOL, 8), count),
                         OPERANDS(left, right));
}

void select_cargo(struct chain *chain)
{
    struct generator *generator = chain->generator;
    const struct contest contest = begin_contest(chain, can_select_value(chain));
    // Before SPIR-V 1.4 a vector needs a condition for each lane.
    const bool is_by_lane =
        contest.type->kind == TYPE_VECTOR &&
        (choose_percent(generator->choices, 40) || generator->builder->version < SPIRV_VERSION(4));
    const uint32_t condition =
        is_by_lane ? lane_conditions(chain, contest.type->count) : run_time_condition(generator);
    const uint32_t first = choose(generator->choices, 2);
    take_winner(chain, builder_value(generator->builder, SpvOpSelect, contest.type,
                                     OPERANDS(condition, contest.ids[first], contest.ids[!first])));
}

// One way goes through a block of its own; the other may go straight to the merge.
void merge_branches(struct chain *chain)
{
    struct generator *generator = chain->generator;
    struct builder *builder = generator->builder;
    const struct contest contest = begin_contest(chain, can_rival_value(chain));
    const bool is_switch = choose_percent(generator->choices, 25);
    const uint32_t decision =
        is_switch ? run_time_below(generator, 2) : run_time_condition(generator);
    const uint32_t head = builder->function.label;
    const uint32_t merge = builder_id(builder);
    const uint32_t left = builder_id(builder);
    const uint32_t right = choose_percent(generator->choices, 50) ? builder_id(builder) : merge;
    if (choose_percent(generator->choices, 25))
        builder_statement(builder, SpvOpSelectionMerge,
                          OPERANDS(merge, SpvSelectionControlMaskNone));
    builder_statement(builder, is_switch ? SpvOpSwitch : SpvOpBranchConditional,
                      is_switch ? OPERANDS(decision, right, 0, left)
                                : OPERANDS(decision, left, right));
    builder_begin_block(builder, left);
    builder_statement(builder, SpvOpBranch, OPERANDS(merge));
    if (right != merge) {
        builder_begin_block(builder, right);
        builder_statement(builder, SpvOpBranch, OPERANDS(merge));
    }
    builder_begin_block(builder, merge);
    take_winner(chain, builder_value(builder, SpvOpPhi, contest.type,
                                     OPERANDS(contest.ids[0], left, contest.ids[1],
                                              right == merge ? head : right)));
}

// The phis of one block take their values all at once, or else the two end up equal.
void swap_in_loop(struct chain *chain)
{
    struct generator *generator = chain->generator;
    struct builder *builder = generator->builder;
    const struct type *int32 = int32_type(generator);
    const struct contest contest = begin_contest(chain, can_rival_value(chain));
    const uint32_t rounds = run_time_below(generator, 4);
    const uint32_t zero = builder_constant(builder, int32, 0);
    const uint32_t one = builder_constant(builder, int32, 1);
    const uint32_t head = builder->function.label;
    const uint32_t loop = builder_id(builder);
    const uint32_t end = builder_id(builder);
    builder_statement(builder, SpvOpBranch, OPERANDS(loop));
    builder_begin_block(builder, loop);

    const uint32_t second = builder_id(builder);
    const uint32_t next = builder_id(builder);
    const uint32_t round =
        builder_value(builder, SpvOpPhi, int32, OPERANDS(zero, head, next, loop));
    const uint32_t first = builder_value(builder, SpvOpPhi, contest.type,
                                         OPERANDS(contest.ids[0], head, second, loop));
    builder_define(builder, second, SpvOpPhi, contest.type,
                   OPERANDS(contest.ids[1], head, first, loop));
    builder_define(builder, next, SpvOpIAdd, int32, OPERANDS(round, one));
    const uint32_t goes_on = builder_value(
        builder, SpvOpULessThan, builder_scalar(builder, TYPE_BOOL, 8), OPERANDS(round, rounds));
    builder_statement(builder, SpvOpBranchConditional, OPERANDS(goes_on, loop, end));
    builder_begin_block(builder, end);

    take_winner(chain, second);
    add_bystander(chain, chain->cargo);
    take_winner(chain, first);
}
