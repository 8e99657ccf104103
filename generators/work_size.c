// Chooses a kernel's work size: the global and the local size, and the offset.
#include "generators/generator.h"

// Few, so that the kernels of a batch can be fused.
static const struct work_shape shapes[] = {
    {1, {4}, {2}, 24},  {1, {7}, {0}, 8},     {2, {6, 2}, {3, 2}, 8}, {3, {2, 3, 2}, {2, 1, 2}, 6},
    {1, {96}, {32}, 6}, {1, {4096}, {64}, 1}, {2, {130, 65}, {0}, 1},
};

// The last work-group has one work-item, or ends within a vector unit, or is the only one. In
// several dimensions, one of them is partial or all are. None has as many work-items as a full
// group.
static const struct work_shape partial_shapes[] = {
    {1, {10}, {4}, 4},      {1, {17}, {16}, 2},     {1, {45}, {32}, 4},           {1, {5}, {8}, 2},
    {2, {7, 6}, {4, 4}, 3}, {2, {8, 3}, {4, 2}, 2}, {3, {3, 3, 3}, {2, 2, 2}, 2},
};

// Most are no multiple of a local size. Behind the large ones, the ids pass a power of two.
static const struct {
    uint64_t ids[3];
    uint32_t weight;
} offsets[] = {
    {{3, 5, 7}, 8},
    {{64, 0, 32}, 3},
    {{0xfffe, 1, 0x10000}, 3},
    {{0x7ffffffe, 0x80000001, 2}, 2},
    {{0xfffffffe, 0x100000005, 0xffffffff}, 2},
    {{0x100000005, 3, 0x10000000000}, 2},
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

size_t kernel_least_side(const struct kernel *kernel, size_t dimension)
{
    const size_t rest = kernel->run.global[dimension] % MAX(kernel->run.local[dimension], 1);
    return rest ? rest : MAX(kernel->run.local[dimension], 1);
}

size_t kernel_least_group_items(const struct kernel *kernel)
{
    size_t items = 1;
    for (size_t d = 0; d < kernel->run.dimensions; d++)
        items *= kernel_least_side(kernel, d);
    return items;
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

// Or `otherwise`, if the device takes none of them.
static const struct work_shape *choose_partial_shape(struct generator *generator,
                                                     const struct work_shape *otherwise)
{
    uint32_t weights[COUNT_OF(partial_shapes)];
    uint32_t total = 0;
    for (size_t s = 0; s < COUNT_OF(partial_shapes); s++)
        total += weights[s] =
            can_run_shape(generator, &partial_shapes[s]) ? partial_shapes[s].weight : 0;
    return total ? &partial_shapes[choose_weighted(generator->choices, weights, COUNT_OF(weights))]
                 : otherwise;
}

static void choose_offset(struct generator *generator)
{
    struct step *run = &generator->kernel.run;
    uint32_t weights[COUNT_OF(offsets)];
    for (size_t o = 0; o < COUNT_OF(offsets); o++)
        weights[o] = generator->builder->address_bits == 64 || offsets[o].ids[0] <= INT32_MAX
                         ? offsets[o].weight
                         : 0;
    const uint32_t chosen = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    for (size_t d = 0; d < run->dimensions; d++)
        run->offset[d] = offsets[chosen].ids[d];
}

void set_work_shape(struct generator *generator, const struct work_shape *shape)
{
    const bool has_several = product(shape->global, shape->dimensions) > 1;
    if (has_several && choose_feature(generator, FEATURE_PARTIAL_GROUP, 15))
        shape = choose_partial_shape(generator, shape);
    struct step *run = &generator->kernel.run;
    run->dimensions = shape->dimensions;
    memcpy(run->global, shape->global, sizeof run->global);
    memcpy(run->local, shape->local, sizeof run->local);
    if (!has_several)
        return;
    if (choose_feature(generator, FEATURE_GLOBAL_OFFSET, 15))
        choose_offset(generator);
    generator->kernel.item = global_item(generator);
}

void choose_work_size(struct generator *generator)
{
    const bool wants_many = HAS_FEATURE(generator->wanted, FEATURE_MANY_ITEMS);
    const bool wants_several =
        wants_many || (generator->wanted & (NEEDS(GLOBAL_OFFSET) | NEEDS(PARTIAL_GROUP)));
    if (!choose_feature(generator, FEATURE_WORK_ITEMS, wants_several ? WANTED_PERCENT : 25) ||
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
