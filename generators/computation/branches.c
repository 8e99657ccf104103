// Selections, switches, jumps out of them, and branches that are never taken.
#include "generators/computation/joins.h"

enum { MOST_CASES = 5, HINT_PERCENT = 20 };

static void add_hint(struct computation *computation, const struct join *exit)
{
    builder_statement(computation->builder, SpvOpSelectionMerge,
                      OPERANDS(exit->label, choose(computation->choices, 3)));
}

static void branch_if(struct computation *computation, struct value condition, uint32_t taken,
                      uint32_t other)
{
    const bool has_weights = choose_percent(computation->choices, 8);
    const uint32_t weight = has_weights ? choose(computation->choices, 2000) : 0;
    builder_statement(computation->builder, SpvOpBranchConditional,
                      has_weights ? OPERANDS(condition.id, taken, other, weight, 20)
                                  : OPERANDS(condition.id, taken, other));
}

static void finish_at(struct computation *computation, struct construct construct,
                      struct join *exit)
{
    leave_construct(computation, construct);
    join_open(computation, exit);
    offer_state(computation);
}

void add_branch(struct computation *computation)
{
    if (computation->context.depth >= MOST_DEPTH)
        return;
    const struct value condition = random_condition(computation, choose_control(computation));
    const bool has_hint = choose_percent(computation->choices, HINT_PERCENT);
    struct join *exit = join_new(computation);
    // One arm may be the exit itself.
    const uint32_t missing = choose(computation->choices, 4);
    struct join *arms[2];
    for (uint32_t a = 0; a < 2; a++) {
        arms[a] = a == missing ? exit : join_new(computation);
        join_add_edge(computation, arms[a]);
    }
    if (has_hint)
        add_hint(computation, exit);
    branch_if(computation, condition, arms[0]->label, arms[1]->label);
    const struct construct construct =
        enter_construct(computation, exit, condition.variability == PER_ITEM, has_hint);
    for (uint32_t a = 0; a < 2; a++) {
        if (arms[a] == exit)
            continue;
        join_open(computation, arms[a]);
        add_body(computation);
        branch_to(computation, exit);
    }
    finish_at(computation, construct, exit);
}

// Distinct: dense ones for a table, or any.
static size_t choose_literals(struct computation *computation, const struct type *type,
                              bool is_dense, uint64_t *literals)
{
    const size_t wanted = choose_between(computation->choices, 1, MOST_CASES);
    size_t count = 0;
    for (size_t i = 0; i < wanted; i++) {
        literals[count] = is_dense ? i : random_number(computation, type, 0);
        size_t same = 0;
        while (literals[same] != literals[count])
            same++;
        count += same == count;
    }
    return count;
}

// It mostly hits a literal, and otherwise often differs from one in a single bit.
static struct value choose_selector(struct computation *computation, const struct type *type,
                                    bool is_dense, bool always_hits, const uint64_t *literals,
                                    size_t count)
{
    const enum variability variability = choose_control(computation);
    if (is_dense && !always_hits) {
        const struct value value = any_value(computation, type, variability, true);
        const uint64_t mask = choose_percent(computation->choices, 50) ? 3 : 7;
        return EMIT(computation, SpvOpBitwiseAnd, type, value, splat(computation, type, mask));
    }
    uint64_t *numbers = new_numbers(computation, type);
    for (size_t r = 0; r < computation->rows; r++) {
        numbers[r] = literals[choose(computation->choices, (uint32_t)count)];
        if (!always_hits && choose_percent(computation->choices, 30))
            numbers[r] ^= UINT64_C(1) << choose(computation->choices, type->bits);
    }
    return input_with(computation, type, variability, numbers);
}

void add_switch(struct computation *computation)
{
    if (computation->context.depth >= MOST_DEPTH)
        return;
    struct choices *choices = computation->choices;
    const struct type *type = palette_integer(computation);
    const bool is_dense = choose_percent(choices, 40);
    uint64_t literals[MOST_CASES];
    const size_t count = choose_literals(computation, type, is_dense, literals);
    // The default is then OpUnreachable.
    const uint32_t never = choose_percent(choices, 20) ? builder_id(computation->builder) : 0;
    const struct value selector =
        choose_selector(computation, type, is_dense, never != 0, literals, count);
    const bool has_hint = choose_percent(choices, HINT_PERCENT);

    // The default comes first. Literals may share a block, and one block may be the exit.
    struct join *exit = join_new(computation);
    struct join *blocks[MOST_CASES + 1];
    size_t block_count = 0;
    uint32_t operands[2 + 3 * MOST_CASES] = {selector.id, never};
    size_t words = never ? 2 : 1;
    for (size_t c = never != 0; c <= count; c++) {
        struct join *target = choose_percent(choices, 15) ? exit
                              : block_count > 0 && choose_percent(choices, 20)
                                  ? blocks[block_count - 1]
                                  : (blocks[block_count++] = join_new(computation));
        join_add_edge(computation, target);
        if (c > 0)
            operands[words++] = (uint32_t)literals[c - 1];
        if (c > 0 && type->bits > 32)
            operands[words++] = (uint32_t)(literals[c - 1] >> 32);
        operands[words++] = target->label;
    }
    if (has_hint)
        add_hint(computation, exit);
    builder_statement(computation->builder, SpvOpSwitch, (struct operands){operands, words});
    if (never) {
        builder_begin_block(computation->builder, never);
        builder_statement(computation->builder, SpvOpUnreachable, NO_OPERANDS);
    }
    const struct construct construct =
        enter_construct(computation, exit, selector.variability == PER_ITEM, has_hint);
    for (size_t b = 0; b < block_count; b++) {
        join_open(computation, blocks[b]);
        add_body(computation);
        const bool falls_through = b + 1 < block_count && !has_hint && choose_percent(choices, 30);
        branch_to(computation, falls_through ? blocks[b + 1] : exit);
    }
    finish_at(computation, construct, exit);
}

uint32_t open_side_block(struct computation *computation, struct value condition)
{
    const uint32_t side = builder_id(computation->builder);
    const uint32_t rest = builder_id(computation->builder);
    branch_if(computation, condition, side, rest);
    builder_begin_block(computation->builder, side);
    return rest;
}

void close_side_block(struct computation *computation, uint32_t rest)
{
    builder_statement(computation->builder, SpvOpBranch, OPERANDS(rest));
    builder_begin_block(computation->builder, rest);
}

static void add_early_return(struct computation *computation)
{
    const struct context *context = &computation->context;
    if (!context->may_return_alone && !context->is_converged)
        return;
    // Most work-items go on in a kernel, since all that follows is lost to those that return.
    const enum variability most = context->may_return_alone ? PER_ITEM : UNIFORM;
    const struct value first = random_condition(computation, most);
    const struct value second = computation->frame ? first : random_condition(computation, most);
    const uint32_t rest =
        open_side_block(computation, first.id == second.id ? first
                                                           : EMIT(computation, SpvOpLogicalAnd,
                                                                  first.type, first, second));
    observe_state(computation);
    if (computation->frame)
        builder_statement(computation->builder, SpvOpReturnValue,
                          OPERANDS(computation->state[computation->state_count - 1].id));
    else
        builder_statement(computation->builder, SpvOpReturn, NO_OPERANDS);
    builder_begin_block(computation->builder, rest);
}

void add_jump(struct computation *computation)
{
    const struct context *context = &computation->context;
    const size_t count = computation->joins.count;
    const size_t first = context->is_converged ? context->first_join
                                               : MAX(context->first_join, context->first_parting);
    if (first >= count || choose_percent(computation->choices, computation->frame ? 40 : 10)) {
        if (choose_percent(computation->choices, count || computation->frame ? 100 : 20))
            add_early_return(computation);
        else
            add_operation(computation);
        return;
    }
    struct join *target =
        computation->joins.items[first + choose(computation->choices, (uint32_t)(count - first))];
    const enum variability variability = choose_control(computation);
    const struct value condition =
        random_condition(computation, MIN(variability, context->is_converged ? UNIFORM : PER_ITEM));
    const uint32_t rest = builder_id(computation->builder);
    const bool jumps_if_true = choose_percent(computation->choices, 50);
    join_add_edge(computation, target);
    branch_if(computation, condition, jumps_if_true ? target->label : rest,
              jumps_if_true ? rest : target->label);
    builder_begin_block(computation->builder, rest);
}

void add_decoy(struct computation *computation)
{
    struct builder *builder = computation->builder;
    const enum variability variability = choose_control(computation);
    const uint32_t rest = open_side_block(computation, false_condition(computation, variability));
    // These stores must never happen.
    if (choose_percent(computation->choices, 50))
        store_output(computation, splat(computation, palette_integer(computation), 1));
    if (choose_percent(computation->choices, 60)) {
        builder_statement(builder, SpvOpUnreachable, NO_OPERANDS);
    } else {
        const uint32_t endless = builder_id(builder);
        builder_statement(builder, SpvOpBranch, OPERANDS(endless));
        builder_begin_block(builder, endless);
        builder_statement(builder, SpvOpBranch, OPERANDS(endless));
    }
    builder_begin_block(builder, rest);
}
