// What a compiler cannot know: the work-item's place in the launch, and integers and conditions
// that come from an argument.
#include "generators/generator.h"

// Few, so that the kernels of a batch can be fused.
static const struct work_shape shapes[] = {
    {1, {4}, {2}, 24},  {1, {7}, {0}, 8},     {2, {6, 2}, {3, 2}, 8}, {3, {2, 3, 2}, {2, 1, 2}, 6},
    {1, {96}, {32}, 6}, {1, {4096}, {64}, 1}, {2, {130, 65}, {0}, 1},
};

static size_t product(const size_t *sizes, size_t count)
{
    return count == 0 ? 1 : sizes[0] * product(sizes + 1, count - 1);
}

size_t kernel_items(const struct kernel *kernel)
{
    return step_work_items(&kernel->run);
}

size_t kernel_group_items(const struct kernel *kernel)
{
    return kernel_items(kernel) == 1 ? 1 : product(kernel->run.local, kernel->run.dimensions);
}

static uint32_t convert(struct generator *generator, uint32_t value, const struct type *from,
                        const struct type *to)
{
    return from == to ? value
                      : builder_value(generator->builder, SpvOpUConvert, to, OPERANDS(value));
}

static uint32_t linear_id(struct generator *generator, SpvBuiltIn built_in, const size_t *sizes)
{
    struct builder *builder = generator->builder;
    const struct type *size = builder_scalar(builder, TYPE_INT, builder->address_bits);
    const uint32_t ids = builder_built_in(builder, built_in);
    uint32_t sum = 0;
    for (uint32_t d = (uint32_t)generator->kernel.run.dimensions; d-- > 0;) {
        const uint32_t id = builder_value(builder, SpvOpCompositeExtract, size, OPERANDS(ids, d));
        if (sum)
            sum = builder_value(builder, SpvOpIMul, size,
                                OPERANDS(sum, builder_constant(builder, size, sizes[d])));
        sum = sum ? builder_value(builder, SpvOpIAdd, size, OPERANDS(sum, id)) : id;
    }
    return convert(generator, sum, size, int32_type(generator));
}

uint32_t local_item(struct generator *generator)
{
    return linear_id(generator, SpvBuiltInLocalInvocationId, generator->kernel.run.local);
}

uint32_t work_group_number(struct generator *generator)
{
    const struct step *run = &generator->kernel.run;
    size_t groups[3] = {1, 1, 1};
    for (size_t d = 0; d < run->dimensions; d++)
        groups[d] = run->global[d] / run->local[d];
    return linear_id(generator, SpvBuiltInWorkgroupId, groups);
}

static bool can_name_work_items(const struct generator *generator)
{
    const feature_set needs = NEEDS(WORK_ITEMS) | NEEDS(VECTOR) | NEEDS(VECTOR3) |
                              (generator->builder->address_bits == 64 ? NEEDS(INT64) : 0);
    return has_all_features(generator->features, needs);
}

bool can_run_shape(const struct generator *generator, const struct work_shape *shape)
{
    return can_name_work_items(generator) &&
           product(shape->local, shape->dimensions) <= generator->mask->group_items;
}

void set_work_shape(struct generator *generator, const struct work_shape *shape)
{
    struct step *run = &generator->kernel.run;
    run->dimensions = shape->dimensions;
    memcpy(run->global, shape->global, sizeof run->global);
    memcpy(run->local, shape->local, sizeof run->local);
    if (kernel_items(&generator->kernel) > 1)
        generator->kernel.item = linear_id(generator, SpvBuiltInGlobalInvocationId, run->global);
}

void choose_work_size(struct generator *generator)
{
    const bool wants_many = HAS_FEATURE(generator->wanted, FEATURE_MANY_ITEMS);
    if (!choose_feature(generator, FEATURE_WORK_ITEMS, wants_many ? WANTED_PERCENT : 25) ||
        !can_name_work_items(generator))
        return;
    uint32_t weights[COUNT_OF(shapes) + 1] = {[COUNT_OF(shapes)] = 1};
    for (size_t s = 0; s < COUNT_OF(shapes); s++)
        if (can_run_shape(generator, &shapes[s]))
            weights[s] = wants_many ? product(shapes[s].global, shapes[s].dimensions) > MANY_ITEMS
                                    : shapes[s].weight;
    const uint32_t chosen = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    const size_t most = generator->mask->group_items;
    const struct work_shape widest = {1, {2 * most}, {most}, 0};
    set_work_shape(generator, chosen < COUNT_OF(shapes) ? &shapes[chosen] : &widest);
}

uint32_t run_time_integer(struct generator *generator, const struct type *type, uint64_t number)
{
    struct kernel *kernel = &generator->kernel;
    const struct type *int32 = int32_type(generator);
    if (!kernel->zero)
        kernel->zero = add_argument(generator, int32, (struct argument){.kind = ARGUMENT_VALUE});
    const uint32_t zero = convert(generator, kernel->zero, int32, type);
    if (number == 0)
        return zero;
    const uint32_t constant = builder_constant(generator->builder, type, number);
    return builder_value(generator->builder, SpvOpIAdd, type, OPERANDS(zero, constant));
}

uint32_t run_time_below(struct generator *generator, uint32_t count)
{
    struct builder *builder = generator->builder;
    const struct type *int32 = int32_type(generator);
    const uint32_t number = run_time_integer(generator, int32, choose(generator->choices, count));
    if (!generator->kernel.item || choose_percent(generator->choices, 30))
        return number;
    const uint32_t sum =
        builder_value(builder, SpvOpIAdd, int32, OPERANDS(number, generator->kernel.item));
    return builder_value(builder, SpvOpUMod, int32,
                         OPERANDS(sum, builder_constant(builder, int32, count)));
}

uint32_t run_time_condition(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const uint32_t bit = run_time_below(generator, 2);
    const uint32_t zero = builder_constant(builder, int32_type(generator), 0);
    return builder_value(builder, SpvOpIEqual, builder_scalar(builder, TYPE_BOOL, 8),
                         OPERANDS(bit, zero));
}
