// Memory that a work-group shares, and the barriers that order it.
#include "generators/computation/groups.h"

enum { MOST_GROUP_BYTES = 256 };

bool device_has(const struct computation *computation, uint32_t group_features)
{
    return (computation->generator->mask->group_features & group_features) == group_features;
}

struct value int32_constant(struct computation *computation, uint32_t number)
{
    return splat(computation, int32_type(computation->generator), number);
}

struct value local_index(struct computation *computation)
{
    const struct type *int32 = int32_type(computation->generator);
    return unknown_value(in_function(computation, computation->local_item, int32), int32, true);
}

struct value local_memory(struct computation *computation, const struct type *type, size_t count)
{
    struct generator *generator = computation->generator;
    struct builder *builder = computation->builder;
    const bool is_variable = choose_feature(generator, FEATURE_WORKGROUP_VARIABLE, 70);
    if (!allows(generator, FEATURE_LOCAL_MEMORY) || count * type->size > local_room(generator) ||
        (!is_variable && !has_room_for_buffer(generator)))
        return (struct value){0};
    take_local_bytes(generator, count * type->size);
    const struct type *pointer = builder_pointer(builder, SpvStorageClassWorkgroup, type);
    if (!is_variable) {
        const struct argument argument = {.kind = ARGUMENT_LOCAL, .count = count};
        const uint32_t id = add_argument(generator, pointer, argument);
        return unknown_value(in_function(computation, id, pointer), pointer, true);
    }
    const uint32_t array = builder_global_variable(builder, SpvStorageClassWorkgroup,
                                                   builder_array(builder, type, count), 0);
    const uint32_t first = builder_value(builder, SpvOpInBoundsAccessChain, pointer,
                                         OPERANDS(array, int32_constant(computation, 0).id));
    return unknown_value(first, pointer, true);
}

struct value global_memory(struct computation *computation, const struct type *type,
                           size_t per_item)
{
    const uint32_t id = output_elements(computation, type, per_item);
    const struct value all = unknown_value(
        id, builder_pointer(computation->builder, SpvStorageClassCrossWorkgroup, type), true);
    if (!id || computation->items == computation->group_items)
        return all;
    const struct value size = int32_constant(computation, (uint32_t)per_item);
    const struct value before =
        unknown_value(items_before_group(computation->generator), size.type, true);
    return pointer_at(computation, all,
                      per_item > 1 ? EMIT(computation, SpvOpIMul, size.type, before, size)
                                   : before);
}

struct value group_memory(struct computation *computation, const struct type *type,
                          uint32_t local_percent)
{
    const struct value local = choose_percent(computation->choices, local_percent)
                                   ? local_memory(computation, type, computation->group_items)
                                   : (struct value){0};
    return local.id ? local : global_memory(computation, type, 1);
}

const struct type *group_element(struct computation *computation)
{
    const struct type *scalar = palette_scalar(computation, 20);
    const size_t lanes = palette_lanes(computation);
    const bool fits = lanes * scalar->size * computation->group_items <= MOST_GROUP_BYTES;
    return fits ? with_lanes(computation, scalar, lanes) : scalar;
}

struct value pointer_at(struct computation *computation, struct value first, struct value index)
{
    return EMIT(computation, SpvOpInBoundsPtrAccessChain, first.type, first, index);
}

struct value load_at(struct computation *computation, struct value first, struct value index,
                     bool is_certain)
{
    const struct type *type = first.type->element;
    const struct value pointer = pointer_at(computation, first, index);
    return unknown_value(builder_value(computation->builder, SpvOpLoad, type, OPERANDS(pointer.id)),
                         type, is_certain);
}

void store_at(struct computation *computation, struct value first, struct value index,
              struct value value)
{
    builder_statement(computation->builder, SpvOpStore,
                      OPERANDS(pointer_at(computation, first, index).id, value.id));
}

uint32_t storage_semantics(SpvStorageClass storage)
{
    return storage == SpvStorageClassWorkgroup ? SpvMemorySemanticsWorkgroupMemoryMask
                                               : SpvMemorySemanticsCrossWorkgroupMemoryMask;
}

struct fence {
    uint32_t scope, semantics;
};

// OpenCL SPIR-V Environment, "Validation Rules".
static struct fence choose_fence(struct computation *computation, SpvScope scope,
                                 SpvStorageClass storage, uint32_t weakest_order)
{
    const struct mask *mask = computation->generator->mask;
    struct choices *choices = computation->choices;
    uint32_t semantics = storage_semantics(storage);
    if (choose_percent(choices, 20))
        semantics =
            SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask;
    if (choose_percent(choices, 15) && (mask->fence_orderings & SCOPE_DEVICE) &&
        semantics == SpvMemorySemanticsCrossWorkgroupMemoryMask)
        scope = SpvScopeDevice;
    const bool is_sequential =
        choose_percent(choices, 50) && (mask->fence_orderings & ORDER_SEQUENTIAL);
    semantics |= is_sequential || mask->is_opencl_1_2 ? SpvMemorySemanticsSequentiallyConsistentMask
                                                      : weakest_order;
    const uint32_t scope_id = int32_constant(computation, scope).id;
    return (struct fence){scope_id, int32_constant(computation, semantics).id};
}

void add_barrier(struct computation *computation, SpvScope scope, SpvStorageClass storage)
{
    const struct fence fence =
        choose_fence(computation, scope, storage, SpvMemorySemanticsAcquireReleaseMask);
    builder_statement(
        computation->builder, SpvOpControlBarrier,
        OPERANDS(int32_constant(computation, scope).id, fence.scope, fence.semantics));
}

void finish_reading(struct computation *computation, struct value memory)
{
    if (computation->context.executions > 1)
        add_barrier(computation, SpvScopeWorkgroup, memory.type->storage);
}

void add_fence(struct computation *computation)
{
    static const uint32_t orders[] = {SpvMemorySemanticsAcquireMask, SpvMemorySemanticsReleaseMask,
                                      SpvMemorySemanticsAcquireReleaseMask};
    const SpvStorageClass storage = choose_percent(computation->choices, 50)
                                        ? SpvStorageClassWorkgroup
                                        : SpvStorageClassCrossWorkgroup;
    const struct fence fence = choose_fence(computation, SpvScopeWorkgroup, storage,
                                            orders[choose(computation->choices, COUNT_OF(orders))]);
    builder_statement(computation->builder, SpvOpMemoryBarrier,
                      OPERANDS(fence.scope, fence.semantics));
}
