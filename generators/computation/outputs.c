// Stores results to the kernel's output buffers, from the kernel or from a helper.
#include "generators/computation/computation.h"
#include "generators/locations.h"

uint32_t output_elements(struct computation *computation, const struct type *type, size_t count)
{
    struct generator *generator = computation->generator;
    struct sink *sink = find_sink(generator, type);
    if (!sink)
        return 0;
    // A vector store may need its whole size as alignment.
    const size_t first = align_up(sink->used, count);
    sink->used = (uint32_t)(first + count);
    const uint32_t start = in_function(computation, sink->id, sink->pointer);
    if (first == 0)
        return start;
    const uint32_t index =
        builder_constant(computation->builder, int32_type(generator), first * computation->items);
    return builder_value(computation->builder, SpvOpInBoundsPtrAccessChain, sink->pointer,
                         OPERANDS(start, index));
}

static void store_parts(struct computation *computation, struct value value)
{
    for (uint32_t i = 0; i < value.type->count; i++) {
        const struct type *part = type_child(value.type, i);
        const uint32_t id =
            builder_value(computation->builder, SpvOpCompositeExtract, part, OPERANDS(value.id, i));
        store_output(computation, unknown_value(id, part, value.is_certain));
    }
}

void store_output(struct computation *computation, struct value value)
{
    struct generator *generator = computation->generator;
    if (type_is_aggregate(value.type)) {
        store_parts(computation, value);
        return;
    }
    if (type_lane(value.type)->kind == TYPE_BOOL) {
        const struct type *type =
            with_lanes(computation, palette_integer(computation), type_lane_count(value.type));
        // Compilers have idioms for both ways to widen a bool.
        const struct value set =
            splat(computation, type, choose_percent(computation->choices, 50) ? UINT64_MAX : 1);
        value = EMIT(computation, SpvOpSelect, type, value, set, splat(computation, type, 0));
    }
    struct location slot = {.pointer = output_elements(computation, value.type, 1),
                            .type = value.type,
                            .storage = SpvStorageClassCrossWorkgroup};
    if (!slot.pointer) {
        store_parts(computation, value);
        return;
    }
    if (computation->items > 1)
        slot = location_after(generator, slot,
                              in_function(computation, computation->item, int32_type(generator)));
    store_whole(generator, slot, value.id, false);
}
