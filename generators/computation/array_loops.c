// Tight loops over an array of each work-item's own, which optimisers vectorise or turn into a call
// of memset or memcpy. What they read may overlap what they write.
#include "generators/computation/groups.h"

enum { MOST_SHIFT = 3, MOST_TRIPS = 37, TRIPS_OF_ALL_ITEMS = 600 };

enum work { FILL, COPY, MAP, STORE_IF, REDUCE, SEARCH };

struct array_loop {
    struct computation *computation;
    enum work work;
    struct value from, to; // pointers
    struct value operand, trips;
    uint32_t operation;
};

static struct value new_array(struct computation *computation, const struct type *element,
                              size_t length)
{
    struct generator *generator = computation->generator;
    const struct type *pointer =
        builder_pointer(computation->builder, SpvStorageClassCrossWorkgroup, element);
    struct argument buffer = {.kind = ARGUMENT_BUFFER, .count = computation->items * length};
    // They repeat, and one more than the length gives each work-item other numbers.
    for (size_t i = 0; i < MIN(length + 1, buffer.count); i++)
        APPEND(generator->arena, buffer.value.children,
               (struct tree){.bits = random_number(computation, element, 0)});
    const struct value all = unknown_value(
        in_function(computation, add_argument(generator, pointer, buffer), pointer), pointer, true);
    const struct type *int32 = int32_type(generator);
    const struct value item = item_index(computation);
    const struct value first =
        EMIT(computation, SpvOpIMul, int32, item, splat(computation, int32, length));
    return EMIT(computation, SpvOpInBoundsPtrAccessChain, pointer, all, first);
}

static struct value shifted(struct computation *computation, struct value array)
{
    const enum variability variability = choose_variability(computation);
    return pointer_at(
        computation, array,
        input_between(computation, int32_type(computation->generator), variability, 0, MOST_SHIFT));
}

// Returns the new total. A search branches to `exit` when it finds something.
static struct value add_work(const struct array_loop *loop, struct value from, struct value to,
                             struct value total, uint32_t exit)
{
    struct computation *computation = loop->computation;
    struct builder *builder = computation->builder;
    const struct type *type = total.type;
    struct value value =
        loop->work == FILL ? loop->operand : EMIT(computation, SpvOpLoad, type, from);
    if (loop->work == REDUCE)
        return EMIT(computation, loop->operation, type, total, value);
    if (loop->work == MAP)
        value = EMIT(computation, loop->operation, type, value, loop->operand);
    if (loop->work != STORE_IF && loop->work != SEARCH) {
        builder_statement(builder, SpvOpStore, OPERANDS(to.id, value.id));
        return total;
    }
    const SpvOp test = SpvOpIEqual + choose(computation->choices, 10);
    const struct value holds =
        EMIT(computation, test, bools_like(computation, type), value, loop->operand);
    const uint32_t side = builder_id(builder);
    const uint32_t rest = builder_id(builder);
    builder_statement(builder, SpvOpBranchConditional, OPERANDS(holds.id, side, rest));
    builder_begin_block(builder, side);
    builder_statement(builder, SpvOpStore, OPERANDS(to.id, total.id));
    builder_statement(builder, SpvOpBranch, OPERANDS(loop->work == SEARCH ? exit : rest));
    builder_begin_block(builder, rest);
    return total;
}

static void run_loop(const struct array_loop *loop)
{
    enum { COUNTER, TOTAL, FROM, TO, PHIS };
    enum { UP, DOWN, BY_POINTERS };
    struct computation *computation = loop->computation;
    struct builder *builder = computation->builder;
    const uint32_t way = choose_weighted(computation->choices, (const uint32_t[]){3, 1, 2}, 3);
    const size_t phi_count = way == BY_POINTERS ? PHIS : FROM;
    const struct type *counter = loop->trips.type;
    const struct value one = splat(computation, counter, 1);
    const struct value first[PHIS] = {splat(computation, counter, 0),
                                      random_input(computation, loop->operand.type, CONSTANT),
                                      loop->from, loop->to};
    const uint32_t entry = builder->function.label;
    const uint32_t header = builder_id(builder);
    const uint32_t body = builder_id(builder);
    const uint32_t exit = builder_id(builder);
    builder_statement(builder, SpvOpBranch, OPERANDS(header));
    builder_begin_block(builder, header);
    const size_t phi_position = builder->function.body.count;
    struct value now[PHIS];
    for (size_t p = 0; p < PHIS; p++)
        now[p] = unknown_value(builder_id(builder), first[p].type, true);
    const struct value goes_on = EMIT(computation, SpvOpULessThan, bools_like(computation, counter),
                                      now[COUNTER], loop->trips);
    builder_statement(builder, SpvOpBranchConditional, OPERANDS(goes_on.id, body, exit));

    builder_begin_block(builder, body);
    struct value next[PHIS] = {EMIT(computation, SpvOpIAdd, counter, now[COUNTER], one)};
    const struct value index =
        way == DOWN ? EMIT(computation, SpvOpISub, counter, loop->trips, next[COUNTER])
                    : now[COUNTER];
    for (size_t p = FROM; p < PHIS; p++) {
        if (way == BY_POINTERS)
            next[p] = pointer_at(computation, now[p], one);
        else
            now[p] = pointer_at(computation, first[p], index);
    }
    next[TOTAL] = add_work(loop, now[FROM], now[TO], now[TOTAL], exit);
    builder_statement(builder, SpvOpBranch, OPERANDS(header));
    const size_t end = builder->function.body.count;
    for (size_t p = 0; p < phi_count; p++)
        builder_define(builder, now[p].id, SpvOpPhi, now[p].type,
                       OPERANDS(first[p].id, entry, next[p].id, builder->function.label));
    builder_move_back(builder, end, phi_position);
    builder_begin_block(builder, exit);
    add_result(computation, now[loop->work == REDUCE ? TOTAL : COUNTER]);
}

void add_array_loop(struct computation *computation)
{
    static const uint32_t operations[] = {SpvOpIAdd,      SpvOpIAdd,       SpvOpISub,
                                          SpvOpIMul,      SpvOpBitwiseXor, SpvOpBitwiseAnd,
                                          SpvOpBitwiseOr, STD_OP(SMax),    STD_OP(SMin),
                                          STD_OP(UMax),   STD_OP(UMin),    STD_OP(UAdd_sat)};
    struct choices *choices = computation->choices;
    const size_t most =
        MIN(MOST_TRIPS, TRIPS_OF_ALL_ITEMS / computation->items / computation->context.executions);
    if (most < 2 || !has_room_for_buffer(computation->generator))
        return;
    const struct type *element = palette_integer(computation);
    const struct value array = new_array(computation, element, most + MOST_SHIFT);
    struct array_loop loop = {.computation = computation};
    loop.work = (enum work)choose(choices, SEARCH + 1);
    loop.operation = operations[choose(choices, COUNT_OF(operations))];
    loop.from = shifted(computation, array);
    loop.to = shifted(computation, array);
    loop.operand = any_value(computation, element, PER_ITEM, true);
    const struct type *counter =
        choose_percent(choices, 50) ? int32_type(computation->generator) : element;
    const enum variability variability = choose_variability(computation);
    loop.trips = input_between(computation, counter, variability,
                               choose_percent(choices, 70) ? most / 2 : 0, most);
    run_loop(&loop);
}
