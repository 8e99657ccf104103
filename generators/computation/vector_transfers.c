// The vload, vstore and prefetch instructions of OpenCL.std. Each work-item takes the next vector.
#include "generators/computation/computation.h"

static const struct transfer {
    uint32_t operation;
    bool stores, has_halves, is_vector, is_aligned, rounds;
} transfers[] = {
    {STD_OP(Vloadn), .is_vector = true},
    {STD_OP(Vload_half), .has_halves = true},
    {STD_OP(Vload_halfn), .has_halves = true, .is_vector = true},
    {STD_OP(Vloada_halfn), .has_halves = true, .is_vector = true, .is_aligned = true},
    {STD_OP(Vstoren), .stores = true, .is_vector = true},
    {STD_OP(Vstore_half), .stores = true, .has_halves = true},
    {STD_OP(Vstore_half_r), .stores = true, .has_halves = true, .rounds = true},
    {STD_OP(Vstore_halfn), .stores = true, .has_halves = true, .is_vector = true},
    {STD_OP(Vstore_halfn_r), .stores = true, .has_halves = true, .is_vector = true, .rounds = true},
    {STD_OP(Vstorea_halfn), .stores = true, .has_halves = true, .is_vector = true,
     .is_aligned = true},
    {STD_OP(Vstorea_halfn_r), .stores = true, .has_halves = true, .is_vector = true,
     .is_aligned = true, .rounds = true},
};

struct access {
    const struct transfer *transfer;
    const struct type *type, *element; // of the value, and in memory
    size_t stride;                     // in elements
};

static uint32_t offset_of(struct computation *computation, uint32_t index)
{
    const struct type *int32 = int32_type(computation->generator);
    const struct type *size =
        builder_scalar(computation->builder, TYPE_INT, computation->builder->address_bits);
    return resize(computation, unknown_value(in_function(computation, index, int32), int32, true),
                  size, false)
        .id;
}

static void add_load(struct computation *computation, struct access access)
{
    const size_t count = computation->rows * access.stride;
    uint64_t *numbers = NEW(computation->generator->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = random_number(computation, access.element, 0);
    const uint32_t pointer = input_elements(computation, access.element, numbers, count,
                                            access.transfer->is_aligned ? access.stride : 1);
    if (!pointer)
        return;
    const uint32_t operands[] = {offset_of(computation, computation->row), pointer,
                                 (uint32_t)type_lane_count(access.type)};
    const uint32_t id =
        builder_std(computation->builder, access.transfer->operation - OPERATION_STD, access.type,
                    (struct operands){operands, 2U + access.transfer->is_vector});
    add_result(computation, unknown_value(id, access.type, true));
}

static void add_store(struct computation *computation, struct access access)
{
    struct builder *builder = computation->builder;
    const struct value value = any_value(computation, access.type, PER_ITEM, false);
    const uint32_t pointer = output_elements(computation, access.element, access.stride);
    if (!pointer)
        return;
    const uint32_t offset = offset_of(computation, computation->item);
    const uint32_t operands[] = {value.id, offset, pointer, choose(computation->choices, 4)};
    builder_std(builder, access.transfer->operation - OPERATION_STD, builder_void(builder),
                (struct operands){operands, 3U + access.transfer->rounds});
}

void add_vector_transfer(struct computation *computation)
{
    static const size_t lane_counts[] = {2, 3, 4, 8, 16};
    struct choices *choices = computation->choices;
    uint32_t weights[COUNT_OF(transfers)];
    for (size_t t = 0; t < COUNT_OF(transfers); t++) {
        // Without a rounding mode, most halves that are stored are not compared.
        const uint32_t weight = !transfers[t].has_halves                      ? 6
                                : transfers[t].stores && !transfers[t].rounds ? 1
                                                                              : 3;
        weights[t] = (t == 0) + weight_of_operation(computation, transfers[t].operation, weight);
    }
    const struct transfer *transfer =
        &transfers[choose_weighted(choices, weights, COUNT_OF(weights))];
    const size_t lanes =
        transfer->is_vector ? lane_counts[choose(choices, COUNT_OF(lane_counts))] : 1;
    const struct type *scalar = NULL;
    if (transfer->has_halves) {
        const bool is_double = transfer->stores && choose_percent(choices, 30);
        scalar = float_of_width(computation, is_double ? 64 : 32);
    } else {
        scalar =
            choose_percent(choices, 30) ? palette_float(computation) : palette_integer(computation);
    }
    const struct access access = {transfer, with_lanes(computation, scalar, lanes),
                                  transfer->has_halves ? float_of_width(computation, 16) : scalar,
                                  transfer->is_aligned && lanes == 3 ? 4 : lanes};
    if (access.type && access.element)
        (transfer->stores ? add_store : add_load)(computation, access);
}

// A hint, which a driver must still be able to build.
void add_prefetch(struct computation *computation)
{
    struct builder *builder = computation->builder;
    const struct type *scalar = palette_integer(computation);
    const struct type *type = with_lanes(computation, scalar, palette_lanes(computation));
    const uint32_t pointer = weight_of_operation(computation, STD_OP(Prefetch), 1)
                                 ? input_elements(computation, type, new_numbers(computation, type),
                                                  computation->rows, 1)
                                 : 0;
    if (!pointer)
        return;
    const struct type *size = builder_scalar(builder, TYPE_INT, builder->address_bits);
    const struct value count =
        input_between(computation, size, choose_variability(computation), 1, computation->rows);
    builder_std(builder, OpenCLstd_Prefetch, builder_void(builder), OPERANDS(pointer, count.id));
}
