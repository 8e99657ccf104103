#include "generators/computation/joins.h"

struct join *join_new(struct computation *computation)
{
    struct join *join = NEW(computation->generator->arena, struct join, 1);
    join->label = builder_id(computation->builder);
    return join;
}

void join_add_edge(struct computation *computation, struct join *join)
{
    struct edge edge = {.from = computation->builder->function.label};
    // A phi names each block once, however many edges come from there.
    if (join->edges.count > 0 && join->edges.items[join->edges.count - 1].from == edge.from)
        return;
    const bool swaps = computation->state_count >= 2 && choose_percent(computation->choices, 30);
    for (size_t s = 0; s < computation->state_count; s++)
        edge.values[s] = computation->state[swaps && s < 2 ? 1 - s : s].id;
    edge.values[computation->state_count] = join->counter.id;
    APPEND(computation->generator->arena, join->edges, edge);
}

void branch_to(struct computation *computation, struct join *join)
{
    join_add_edge(computation, join);
    builder_statement(computation->builder, SpvOpBranch, OPERANDS(join->label));
}

static void write_phi(struct computation *computation, const struct join *join, size_t index,
                      uint32_t id, const struct type *type)
{
    const size_t count = join->edges.count;
    uint32_t *operands = NEW(computation->generator->arena, uint32_t, 2 * count);
    const size_t first = choose(computation->choices, (uint32_t)count);
    for (size_t e = 0; e < count; e++) {
        const struct edge *edge = &join->edges.items[(first + e) % count];
        operands[2 * e] = edge->values[index];
        operands[2 * e + 1] = edge->from;
    }
    builder_define(computation->builder, id, SpvOpPhi, type,
                   (struct operands){operands, 2 * count});
}

void join_open(struct computation *computation, struct join *join)
{
    builder_begin_block(computation->builder, join->label);
    for (size_t s = 0; s < computation->state_count; s++) {
        uint32_t id = join->edges.items[0].values[s];
        bool differs = false;
        for (size_t e = 1; e < join->edges.count; e++)
            differs |= join->edges.items[e].values[s] != id;
        const struct type *type = computation->state[s].type;
        if (differs || choose_percent(computation->choices, 10)) {
            id = builder_id(computation->builder);
            write_phi(computation, join, s, id, type);
        }
        computation->state[s] = unknown_value(id, type, true);
    }
}

struct value header_open(struct computation *computation, struct join *header)
{
    struct builder *builder = computation->builder;
    builder_begin_block(builder, header->label);
    header->phi_position = builder->function.body.count;
    for (size_t s = 0; s <= computation->state_count; s++)
        header->phis[s] = builder_id(builder);
    for (size_t s = 0; s < computation->state_count; s++)
        computation->state[s] = unknown_value(header->phis[s], computation->state[s].type, true);
    struct value counter =
        unknown_value(header->phis[computation->state_count], header->counter.type, true);
    counter.variability = computation->context.is_converged ? UNIFORM : PER_ITEM;
    return counter;
}

void header_close(struct computation *computation, const struct join *header)
{
    const size_t end = computation->builder->function.body.count;
    for (size_t s = 0; s <= computation->state_count; s++)
        write_phi(computation, header, s, header->phis[s],
                  s < computation->state_count ? computation->state[s].type : header->counter.type);
    builder_move_back(computation->builder, end, header->phi_position);
}

struct construct enter_construct(struct computation *computation, struct join *exit, bool parts,
                                 bool has_hint)
{
    const struct construct construct = {computation->context, computation->joins.count};
    struct context *context = &computation->context;
    context->depth++;
    if (has_hint)
        context->first_join = construct.joins;
    if (context->is_converged)
        context->first_parting = parts ? construct.joins : SIZE_MAX;
    context->is_converged &= !parts;
    APPEND(computation->generator->arena, computation->joins, exit);
    return construct;
}

void leave_construct(struct computation *computation, struct construct construct)
{
    computation->context = construct.outer;
    computation->joins.count = construct.joins;
}

void add_body(struct computation *computation)
{
    const size_t values = computation->pool.count;
    offer_state(computation);
    add_statements(computation, choose(computation->choices, 4));
    if (choose_percent(computation->choices, 60))
        add_state_update(computation);
    close_scope(computation, values);
}

enum variability choose_control(struct computation *computation)
{
    const uint32_t weights[] = {1, 4, computation->context.is_converged ? 2 : 7};
    return (enum variability)choose_weighted(computation->choices, weights, COUNT_OF(weights));
}
