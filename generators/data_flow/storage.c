// New memory of every writable storage class. Where work-items share it, each gets an element.
#include "generators/data_flow/chain.h"

enum kind { PRIVATE, BUFFER, LOCAL, PROGRAM_SCOPE, KIND_COUNT };

// Returns their sum.
static uint32_t kind_weights(const struct chain *chain, const struct type *type,
                             uint32_t weights[KIND_COUNT])
{
    const struct generator *generator = chain->generator;
    const size_t items = kernel_items(&generator->kernel);
    memset(weights, 0, KIND_COUNT * sizeof *weights);
    weights[PRIVATE] = weight_if(generator, FEATURE_VARIABLE, 5);
    if (chain->call_depth > 0)
        return weights[PRIVATE];
    if (has_room_for_buffer(generator) && host_can_share(generator, type))
        weights[BUFFER] = 2;
    if (can_allocate_local(generator, type))
        weights[LOCAL] = weight_if(generator, FEATURE_LOCAL_MEMORY, 4);
    if (items == 1 || (items <= SHORT_ARRAY_ELEMENTS && allows(generator, FEATURE_ARRAY)))
        weights[PROGRAM_SCOPE] = weight_if(generator, FEATURE_GLOBAL_VARIABLE, 2);
    return weights[PRIVATE] + weights[BUFFER] + weights[LOCAL] + weights[PROGRAM_SCOPE];
}

bool can_allocate(const struct chain *chain, const struct type *type)
{
    uint32_t weights[KIND_COUNT];
    return kind_weights(chain, type, weights) > 0;
}

// Its first element.
static struct location shared_variable(struct generator *generator, SpvStorageClass storage,
                                       const struct type *type, size_t count)
{
    struct location variable = {.type = count > 1 ? builder_array(generator->builder, type, count)
                                                  : type,
                                .storage = storage};
    variable.pointer = builder_global_variable(generator->builder, storage, variable.type, 0);
    if (count == 1)
        return variable;
    return location_at(generator, variable, path_down((struct path){.type = variable.type}, 0),
                       (struct chain_style){SpvOpInBoundsAccessChain, int32_type(generator), 0});
}

static bool can_be_local_variable(const struct generator *generator)
{
    const size_t items = kernel_group_items(&generator->kernel);
    return allows(generator, FEATURE_WORKGROUP_VARIABLE) &&
           (items == 1 || (items <= SHORT_ARRAY_ELEMENTS && allows(generator, FEATURE_ARRAY)));
}

static bool can_be_local_argument(const struct generator *generator, const struct type *type)
{
    return has_room_for_buffer(generator) && host_can_share(generator, type);
}

bool can_allocate_local(const struct generator *generator, const struct type *type)
{
    const size_t bytes = kernel_group_items(&generator->kernel) * type->size;
    return bytes > 0 && bytes <= local_room(generator) &&
           (can_be_local_variable(generator) || can_be_local_argument(generator, type));
}

struct location allocate_local(struct generator *generator, const struct type *type)
{
    const size_t count = kernel_group_items(&generator->kernel);
    take_local_bytes(generator, count * type->size);
    const bool prefers_variable = choose_feature(generator, FEATURE_WORKGROUP_VARIABLE, 60);
    if (can_be_local_variable(generator) &&
        (prefers_variable || !can_be_local_argument(generator, type)))
        return shared_variable(generator, SpvStorageClassWorkgroup, type, count);
    struct location first = {.type = type, .storage = SpvStorageClassWorkgroup};
    first.pointer = add_argument(generator, pointer_type(generator, first),
                                 (struct argument){.kind = ARGUMENT_LOCAL, .count = count});
    return first;
}

struct location allocate(struct chain *chain, const struct type *type)
{
    struct generator *generator = chain->generator;
    const struct kernel *kernel = &generator->kernel;
    uint32_t weights[KIND_COUNT];
    kind_weights(chain, type, weights);
    const uint32_t kind = choose_weighted(generator->choices, weights, KIND_COUNT);
    struct location first = {.type = type, .storage = SpvStorageClassCrossWorkgroup};
    if (kind == PRIVATE)
        return private_variable(generator, type);
    if (kind == LOCAL) {
        first = allocate_local(generator, type);
        return kernel_group_items(kernel) > 1
                   ? location_after(generator, first, local_item(generator))
                   : first;
    }
    if (kind == BUFFER)
        first.pointer =
            add_argument(generator, pointer_type(generator, first),
                         (struct argument){.kind = ARGUMENT_BUFFER, .count = kernel_items(kernel)});
    else
        first = shared_variable(generator, first.storage, type, kernel_items(kernel));
    return kernel->item ? location_after(generator, first, kernel->item) : first;
}
