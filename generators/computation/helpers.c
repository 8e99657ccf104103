// Statements in a function of their own. It takes the state and some of the pool, and returns the
// last part of the state.
#include "generators/computation/joins.h"

enum { MOST_SHARED_VALUES = 3 };

static struct value pass(struct computation *computation, struct frame *frame, struct value value)
{
    const struct parameter parameter = {builder_id(computation->builder), value.type};
    APPEND(computation->generator->arena, frame->arguments, value.id);
    APPEND(computation->generator->arena, frame->parameters, parameter);
    value.id = parameter.id;
    return value;
}

void add_helper(struct computation *computation)
{
    static const SpvFunctionControlMask controls[] = {
        SpvFunctionControlMaskNone, SpvFunctionControlInlineMask, SpvFunctionControlDontInlineMask};
    struct builder *builder = computation->builder;
    struct choices *choices = computation->choices;
    if (computation->context.depth >= MOST_DEPTH || !allows(computation->generator, FEATURE_CALL))
        return;
    struct frame frame = {.caller = computation->frame};
    const struct context outer = computation->context;
    struct value state[MOST_STATE];
    memcpy(state, computation->state, sizeof state);
    const size_t values = computation->pool.count;
    for (size_t v = MAX(outer.first_value, values - MIN(values, MOST_SHARED_VALUES)); v < values;
         v++)
        offer_value(computation, pass(computation, &frame, computation->pool.items[v].value));
    for (size_t s = 0; s < computation->state_count; s++)
        computation->state[s] = pass(computation, &frame, state[s]);

    const struct function_draft draft = builder_begin_helper(builder);
    computation->frame = &frame;
    struct context *context = &computation->context;
    context->first_value = values;
    context->first_join = computation->joins.count;
    context->depth++;
    context->may_return_alone = !context->is_converged;
    offer_state(computation);
    add_statements(computation, choose_between(choices, 1, 4));
    add_state_update(computation);
    close_scope(computation, values);
    const size_t last = computation->state_count - 1;
    if (last > 0)
        store_output(computation, computation->state[0]);
    const struct parameter result = {computation->state[last].id, state[last].type};
    const uint32_t function =
        builder_end_helper(builder, draft, result, controls[choose(choices, COUNT_OF(controls))],
                           frame.parameters.items, frame.parameters.count);
    computation->frame = frame.caller;
    computation->context = outer;
    memcpy(computation->state, state, sizeof state);

    uint32_t *operands = NEW(computation->generator->arena, uint32_t, frame.arguments.count + 1);
    operands[0] = function;
    for (size_t a = 0; a < frame.arguments.count; a++)
        operands[a + 1] = frame.arguments.items[a];
    computation->state[last] =
        unknown_value(builder_value(builder, SpvOpFunctionCall, result.type,
                                    (struct operands){operands, frame.arguments.count + 1}),
                      result.type, true);
    offer_value(computation, computation->state[last]);
}
