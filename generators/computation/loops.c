// Counted loops. Every way back to the header steps the counter and meets its test, so a loop ends
// whatever its body does.
#include "case/floats.h"
#include "generators/computation/joins.h"

enum { MOST_EXECUTIONS = 40, USUAL_TRIPS = 5 };

struct count {
    struct value start, step, limit;
    SpvOp test; // that holds while the loop goes on
    size_t most_trips;
};

static struct value item_below(struct computation *computation, const struct type *type,
                               uint32_t end)
{
    const struct type *int32 = int32_type(computation->generator);
    const struct value item = item_index(computation);
    return resize(computation,
                  EMIT(computation, SpvOpUMod, int32, item, splat(computation, int32, end)), type,
                  false);
}

static struct count choose_counting(struct computation *computation, enum variability variability,
                                    uint32_t least_trips)
{
    struct choices *choices = computation->choices;
    const struct type *type = choose_percent(choices, 50) ? int32_type(computation->generator)
                                                          : palette_integer(computation);
    const uint32_t room = MOST_EXECUTIONS / (uint32_t)computation->context.executions;
    const uint32_t most = choose_percent(choices, 12) ? room : MIN(room, USUAL_TRIPS);
    const uint64_t steps[] = {1, 1, 1, 2, 3, UINT64_MAX};
    const uint64_t step = steps[choose(choices, COUNT_OF(steps))];
    const bool is_signed = choose_percent(choices, 50);
    const uint64_t greatest = truncate_bits(UINT64_MAX, type->bits - is_signed);
    const uint64_t least = is_signed ? ~greatest : 0;
    struct count count = {.step = splat(computation, type, step), .most_trips = most};
    uint64_t start = 0;
    if (choose_percent(choices, 25)) {
        // This one may wrap.
        count.test = SpvOpINotEqual;
        start = random_number(computation, type, 0);
    } else if (step == UINT64_MAX) {
        count.test = is_signed ? SpvOpSGreaterThan : SpvOpUGreaterThan;
        start = most + (choose_percent(choices, 30) ? least : 0);
    } else {
        count.test = is_signed ? SpvOpSLessThan : SpvOpULessThan;
        const uint64_t starts[] = {0, 0, is_signed ? (uint64_t)-2 : 1, greatest - most * step};
        start = starts[choose(choices, COUNT_OF(starts))];
    }
    uint64_t *limits = new_numbers(computation, type);
    for (size_t r = 0; r < computation->rows; r++) {
        const uint32_t trips =
            choose_percent(choices, 30) ? most : choose_between(choices, least_trips, most);
        limits[r] = truncate_bits(start + trips * step, type->bits);
    }
    count.start = splat(computation, type, start);
    // Compilers for CPUs run work-items in a loop of their own, which then bounds this one.
    const bool may_take_id =
        variability == PER_ITEM && start == 0 && step != UINT64_MAX && count.test != SpvOpINotEqual;
    count.limit = may_take_id && choose_percent(choices, 50)
                      ? item_below(computation, type, most + 1)
                      : input_with(computation, type, variability, limits);
    return count;
}

static void add_hint(struct computation *computation, const struct join *exit,
                     const struct join *latch)
{
    static const uint32_t controls[] = {SpvLoopControlUnrollMask, SpvLoopControlDontUnrollMask,
                                        SpvLoopControlMaskNone, SpvLoopControlPartialCountMask,
                                        SpvLoopControlPeelCountMask};
    const bool has_counts = computation->builder->version >= SPIRV_VERSION(4);
    const uint32_t chosen = choose(computation->choices, has_counts ? 5 : 3);
    const uint32_t count = choose_between(computation->choices, 2, 4);
    builder_statement(computation->builder, SpvOpLoopMerge,
                      chosen < 3 ? OPERANDS(exit->label, latch->label, controls[chosen])
                                 : OPERANDS(exit->label, latch->label, controls[chosen], count));
}

static struct value goes_on(struct computation *computation, const struct count *count,
                            struct value counter)
{
    return EMIT(computation, count->test, bools_like(computation, counter.type), counter,
                count->limit);
}

void add_loop(struct computation *computation)
{
    struct builder *builder = computation->builder;
    struct choices *choices = computation->choices;
    if (computation->context.depth >= MOST_DEPTH ||
        2 * computation->context.executions > MOST_EXECUTIONS)
        return;
    const bool tests_first = choose_percent(choices, 55);
    const bool has_hint = choose_percent(choices, 25);
    const enum variability variability = choose_control(computation);
    const struct count count = choose_counting(computation, variability, !tests_first);
    struct join *header = join_new(computation);
    struct join *latch = join_new(computation);
    struct join *exit = join_new(computation);
    header->counter = count.start;
    branch_to(computation, header);

    // With a uniform count, jumps may still part the work-items.
    const bool parts = variability == PER_ITEM || choose_percent(choices, 15);
    const struct construct construct = enter_construct(computation, exit, parts, has_hint);
    computation->context.executions *= count.most_trips;
    APPEND(computation->generator->arena, computation->joins, latch);
    if (tests_first && !has_hint)
        APPEND(computation->generator->arena, computation->joins, header);
    const struct value counter = header_open(computation, header);
    header->counter = EMIT(computation, SpvOpIAdd, counter.type, counter, count.step);
    const uint32_t condition = tests_first ? goes_on(computation, &count, counter).id : 0;
    const uint32_t body = builder_id(builder);
    if (tests_first)
        join_add_edge(computation, exit);
    if (has_hint)
        add_hint(computation, exit, latch);
    builder_statement(builder, tests_first ? SpvOpBranchConditional : SpvOpBranch,
                      tests_first ? OPERANDS(condition, body, exit->label) : OPERANDS(body));

    builder_begin_block(builder, body);
    const size_t values = computation->pool.count;
    offer_value(computation, counter);
    if (choose_percent(choices, 50))
        mix_into_state(computation, counter);
    add_body(computation);
    close_scope(computation, values);
    branch_to(computation, latch);

    join_open(computation, latch);
    if (tests_first) {
        branch_to(computation, header);
    } else {
        const uint32_t again = goes_on(computation, &count, header->counter).id;
        join_add_edge(computation, header);
        join_add_edge(computation, exit);
        builder_statement(builder, SpvOpBranchConditional,
                          OPERANDS(again, header->label, exit->label));
    }
    header_close(computation, header);
    leave_construct(computation, construct);
    join_open(computation, exit);
    offer_state(computation);
    // The header dominates the exit, so its values live on there.
    if (choose_percent(choices, 40))
        add_result(computation, unknown_value(counter.id, counter.type, true));
}
