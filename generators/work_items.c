// The work-item's place in the launch. An offset and the size of a partial work-group are read from
// built-ins, never written into the code, so that the kernel stays defined when the minimiser takes
// them away.
#include "generators/generator.h"

static const struct type *size_type(struct generator *generator)
{
    return builder_scalar(generator->builder, TYPE_INT, generator->builder->address_bits);
}

static uint32_t size_operation(struct generator *generator, SpvOp op, uint32_t left, uint32_t right)
{
    return builder_value(generator->builder, op, size_type(generator), OPERANDS(left, right));
}

static uint32_t size_constant(struct generator *generator, size_t number)
{
    return builder_constant(generator->builder, size_type(generator), number);
}

static uint32_t component(struct generator *generator, uint32_t vector, size_t dimension)
{
    return size_operation(generator, SpvOpCompositeExtract, vector, (uint32_t)dimension);
}

static uint32_t to_int32(struct generator *generator, uint32_t size)
{
    return convert_unsigned(generator, size, size_type(generator), int32_type(generator));
}

// The sizes are those of the vector `run_time_sizes`, unless that is 0.
static uint32_t linear_id(struct generator *generator, uint32_t ids, const size_t *sizes,
                          uint32_t run_time_sizes)
{
    uint32_t sum = 0;
    for (size_t d = generator->kernel.run.dimensions; d-- > 0;) {
        const uint32_t id = component(generator, ids, d);
        if (sum)
            sum = size_operation(generator, SpvOpIMul, sum,
                                 run_time_sizes ? component(generator, run_time_sizes, d)
                                                : size_constant(generator, sizes[d]));
        sum = sum ? size_operation(generator, SpvOpIAdd, sum, id) : id;
    }
    return to_int32(generator, sum);
}

// OpenCL 1.2 has no linear ids.
static bool chooses_linear_built_in(struct generator *generator)
{
    return choose_percent(generator->choices, 30) && !generator->mask->is_opencl_1_2;
}

uint32_t global_item(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const struct step *run = &generator->kernel.run;
    if (has_unusual_work_size(&generator->kernel) && chooses_linear_built_in(generator))
        return to_int32(generator, builder_built_in(builder, SpvBuiltInGlobalLinearId));
    uint32_t ids = builder_built_in(builder, SpvBuiltInGlobalInvocationId);
    if (step_has_offset(run)) {
        const uint32_t offset = builder_built_in(builder, SpvBuiltInGlobalOffset);
        const struct type *type = builder_built_in_type(builder, SpvBuiltInGlobalOffset);
        ids = builder_value(builder, SpvOpISub, type, OPERANDS(ids, offset));
    }
    return linear_id(generator, ids, run->global, 0);
}

uint32_t local_item(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const struct step *run = &generator->kernel.run;
    const bool is_partial = step_has_partial_groups(run);
    if (is_partial && chooses_linear_built_in(generator))
        return to_int32(generator, builder_built_in(builder, SpvBuiltInLocalInvocationIndex));
    const uint32_t ids = builder_built_in(builder, SpvBuiltInLocalInvocationId);
    const uint32_t sizes =
        is_partial && run->dimensions > 1 ? builder_built_in(builder, SpvBuiltInWorkgroupSize) : 0;
    return linear_id(generator, ids, run->local, sizes);
}

uint32_t own_group_items(struct generator *generator)
{
    const struct kernel *kernel = &generator->kernel;
    if (!step_has_partial_groups(&kernel->run))
        return builder_constant(generator->builder, int32_type(generator),
                                kernel_group_items(kernel));
    const uint32_t sizes = builder_built_in(generator->builder, SpvBuiltInWorkgroupSize);
    uint32_t items = component(generator, sizes, 0);
    for (size_t d = 1; d < kernel->run.dimensions; d++)
        items = size_operation(generator, SpvOpIMul, items, component(generator, sizes, d));
    return to_int32(generator, items);
}

uint32_t items_before_group(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const struct step *run = &generator->kernel.run;
    const uint32_t ids = builder_built_in(builder, SpvBuiltInWorkgroupId);
    const uint32_t sizes = step_has_partial_groups(run) && run->dimensions > 1
                               ? builder_built_in(builder, SpvBuiltInWorkgroupSize)
                               : 0;
    uint32_t sum = 0;
    // Those of the earlier layers of work-groups, and those of the earlier rows in its own layer.
    for (size_t d = 0, layer = 1; d < run->dimensions; layer *= run->global[d++]) {
        const uint32_t id = component(generator, ids, d);
        const uint32_t layers = size_operation(generator, SpvOpIMul, id,
                                               size_constant(generator, layer * run->local[d]));
        if (sum)
            sum = size_operation(generator, SpvOpIMul, sum,
                                 sizes ? component(generator, sizes, d)
                                       : size_constant(generator, run->local[d]));
        sum = sum ? size_operation(generator, SpvOpIAdd, sum, layers) : layers;
    }
    return to_int32(generator, sum);
}

bool has_unusual_work_size(const struct kernel *kernel)
{
    return step_has_offset(&kernel->run) || step_has_partial_groups(&kernel->run);
}

struct built_in random_built_in(struct generator *generator)
{
    enum { AFFECTED_WEIGHT = 6 };
    static const struct {
        SpvBuiltIn name;
        bool is_per_item, needs_opencl_2, shows_offset, shows_partial_group;
    } built_ins[] = {
        {SpvBuiltInGlobalInvocationId, true, false, true, true},
        {SpvBuiltInLocalInvocationId, true, false, false, false},
        {SpvBuiltInWorkgroupId, false, false, true, false},
        {SpvBuiltInWorkgroupSize, false, false, false, true},
        {SpvBuiltInNumWorkgroups, false, false, false, true},
        {SpvBuiltInGlobalSize, false, false, true, true},
        {SpvBuiltInGlobalOffset, false, false, true, false},
        {SpvBuiltInEnqueuedWorkgroupSize, false, true, false, true},
        {SpvBuiltInGlobalLinearId, true, true, true, false},
        {SpvBuiltInLocalInvocationIndex, true, true, false, true},
    };
    const struct step *run = &generator->kernel.run;
    uint32_t weights[COUNT_OF(built_ins)];
    for (size_t b = 0; b < COUNT_OF(built_ins); b++) {
        const bool is_affected = (built_ins[b].shows_offset && step_has_offset(run)) ||
                                 (built_ins[b].shows_partial_group && step_has_partial_groups(run));
        weights[b] = built_ins[b].needs_opencl_2 && generator->mask->is_opencl_1_2 ? 0
                     : is_affected                                                 ? AFFECTED_WEIGHT
                                                                                   : 1;
    }
    const uint32_t chosen = choose_weighted(generator->choices, weights, COUNT_OF(weights));
    struct built_in built_in = {builder_built_in(generator->builder, built_ins[chosen].name),
                                size_type(generator), built_ins[chosen].is_per_item};
    if (builder_built_in_type(generator->builder, built_ins[chosen].name) == built_in.type)
        return built_in;
    // A dimension that the launch lacks has values too.
    const uint32_t dimensions[] = {6, run->dimensions > 1 ? 6 : 1, run->dimensions > 2 ? 6 : 1};
    built_in.id = component(generator, built_in.id,
                            choose_weighted(generator->choices, dimensions, COUNT_OF(dimensions)));
    return built_in;
}

void add_built_in_check(struct generator *generator)
{
    generator->checks++;
    for (uint32_t count = choose_between(generator->choices, 1, 3); count > 0; count--) {
        const struct built_in built_in = random_built_in(generator);
        observe_value(generator, built_in.id, built_in.type);
    }
}
