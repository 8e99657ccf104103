#include "generators/computation/computation.h"

// Few, so that the kernels of a batch can be fused. Most groups fill a vector unit, and one leaves
// a remainder.
static const struct work_shape shapes[] = {
    {1, {1}, {1}, 6},   {1, {16}, {16}, 18},    {1, {8}, {4}, 3},    {1, {32}, {32}, 3},
    {1, {42}, {21}, 3}, {2, {8, 4}, {4, 4}, 2}, {1, {128}, {64}, 1}, {1, {72}, {72}, 1},
};

static void start_work_items(struct computation *computation)
{
    struct generator *generator = computation->generator;
    struct builder *builder = computation->builder;
    const struct type *int32 = int32_type(generator);
    uint32_t weights[COUNT_OF(shapes)] = {0};
    for (size_t s = 0; s < COUNT_OF(shapes); s++)
        // Where work-items synchronise, the shape matters as much as the code.
        if (s == 0 || can_run_shape(generator, &shapes[s]))
            weights[s] = computation->context.is_converged ? 1 + 3U * (s > 0) : shapes[s].weight;
    set_work_shape(generator,
                   &shapes[choose_weighted(computation->choices, weights, COUNT_OF(weights))]);
    const struct kernel *kernel = &generator->kernel;
    computation->items = kernel_items(kernel);
    computation->group_items = kernel_group_items(kernel);
    computation->least_group_items = kernel_least_group_items(kernel);
    computation->rows = MIN(computation->items, MOST_ROWS);
    computation->item = kernel->item ? kernel->item : builder_constant(builder, int32, 0);
    if (computation->context.is_converged)
        computation->local_item = kernel->item ? local_item(generator) : computation->item;
    computation->row = computation->item;
    if (computation->items > MOST_ROWS) {
        const uint32_t last = builder_constant(builder, int32, MOST_ROWS - 1);
        computation->row =
            builder_value(builder, SpvOpBitwiseAnd, int32, OPERANDS(computation->item, last));
    }
}

// Any computation may have these.
#define BASICS                                                                                     \
    (NEEDS(INPUT_BUFFER) | NEEDS(VARIABLE) | NEEDS(INITIALIZER) | NEEDS(ARRAY) |                   \
     NEEDS(CONSTANT_AGGREGATE) | NEEDS(DYNAMIC_INDEX) | NEEDS(PHI) | NEEDS(LOOP) | NEEDS(SELECT) | \
     NEEDS(CONSTRUCT) | NEEDS(INSERT) | NEEDS(SHUFFLE) | NEEDS(DYNAMIC_LANE) | NEEDS(VECTOR) |     \
     NEEDS(VECTOR3) | NEEDS(WIDE_VECTOR) | NEEDS(NATURAL_LAYOUT) | NEEDS(POINTER_CAST))
// A computation concentrates by its palette and its statements, so it need not lack these by
// chance.
#define WELCOME                                                                                    \
    (NEEDS(INT8) | NEEDS(INT16) | NEEDS(INT64) | NEEDS(HALF) | NEEDS(FLOAT) | NEEDS(DOUBLE) |      \
     NEEDS(WORK_ITEMS) | NEEDS(CALL) | NEEDS(LOCAL_MEMORY) | NEEDS(WORKGROUP_VARIABLE) |           \
     NEEDS(COPY_MEMORY) | NEEDS(GLOBAL_OFFSET) | NEEDS(PARTIAL_GROUP))

bool chooses_computation(struct generator *generator)
{
    enum { AIMED_PERCENT = 60 };
    const struct mask *mask = generator->mask;
    // It has to name the size of an address.
    const feature_set needs = BASICS | (mask->address_bits == 64 ? NEEDS(INT64) : 0);
    if (mask->compute_percent == 0 || !has_all_features(mask->features, needs))
        return false;
    // Most instructions are made by nothing else.
    return choose_percent(generator->choices,
                          MAX(mask->compute_percent, mask->with.count > 0 ? AIMED_PERCENT : 0));
}

void add_computation(struct generator *generator)
{
    const struct mask *mask = generator->mask;
    const feature_set drawn = generator->features;
    generator->features |= (BASICS | WELCOME) & mask->features & ~mask->without.features;
    struct computation whole = {.generator = generator,
                                .builder = generator->builder,
                                .choices = generator->choices,
                                .context.executions = 1};
    struct computation *computation = &whole;
    generator->checks++;
    choose_palette(computation);
    choose_favourites(computation);
    choose_statements(computation);
    start_work_items(computation);
    whole.context.may_return_alone = !whole.context.is_converged;
    whole.observes_all = choose_percent(whole.choices, 50);
    whole.statements_left = choose_between(whole.choices, 4, 18);
    if (whole.items > 1)
        offer_value(computation, unknown_value(whole.item, int32_type(generator), true));
    if (choose_percent(whole.choices, 20))
        add_struct_input(computation);
    add_areas(computation);
    choose_state(computation);
    for (size_t i = 0; i < 2 && has_unusual_work_size(&generator->kernel); i++)
        add_built_in(computation);
    add_statements(computation, whole.statements_left);
    close_scope(computation, 0);
    observe_state(computation);
    observe_areas(computation);
    generator->features = drawn;
}
