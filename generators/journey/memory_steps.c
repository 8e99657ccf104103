// Steps that write to memory, among neighbours that must stay intact.
#include "generators/journey/journey.h"

bool can_pass_through_memory(const struct journey *journey)
{
    return can_allocate(journey, cargo_type(journey));
}

// Fills the wrapper's other members, and returns the one at `index`.
static struct location slot_among_neighbours(struct journey *journey, struct location wrapper,
                                             size_t index)
{
    struct location slot = wrapper;
    for (size_t i = 0; i < wrapper.type->count; i++) {
        const struct path path = path_down((struct path){.type = wrapper.type}, i);
        const struct location member =
            location_at(journey->generator, wrapper, path, journey_chain_style(journey));
        if (i == index) {
            slot = member;
        } else {
            fill_location(journey, member);
            add_bystander(journey, (struct cargo){.at = member});
        }
    }
    return slot;
}

void pass_through_memory(struct journey *journey)
{
    struct generator *generator = journey->generator;
    size_t index = 0;
    const struct type *wrapper = choose_percent(generator->choices, 55)
                                     ? random_wrapper(generator, cargo_type(journey), &index)
                                     : NULL;
    if (wrapper && !can_allocate(journey, wrapper))
        wrapper = NULL;
    const struct location whole = allocate(journey, wrapper ? wrapper : cargo_type(journey));
    const struct location slot = wrapper ? slot_among_neighbours(journey, whole, index) : whole;
    write_cargo(journey, slot);
    const bool takes_neighbours = wrapper && choose_percent(generator->choices, 25);
    journey->cargo = (struct cargo){.at = takes_neighbours ? whole : slot};
}

bool can_overwrite_part(const struct journey *journey)
{
    return !journey->cargo.value && !journey->cargo.at.is_read_only &&
           type_is_composite(cargo_type(journey));
}

void overwrite_part(struct journey *journey)
{
    const struct path path = random_path(journey->generator, cargo_type(journey), MOST_PATH);
    fill_location(journey, location_at(journey->generator, journey->cargo.at, path,
                                       journey_chain_style(journey)));
}

bool can_pass_to_neighbour(const struct journey *journey)
{
    return kernel_group_items(&journey->generator->kernel) > 1 &&
           can_allocate_local(journey->generator, cargo_type(journey));
}

// Each work-item writes its own element, and after a barrier reads that of the next.
void pass_to_neighbour(struct journey *journey)
{
    struct generator *generator = journey->generator;
    struct builder *builder = generator->builder;
    const struct type *int32 = int32_type(generator);
    const struct location first = allocate_local(generator, cargo_type(journey));
    const uint32_t item = local_item(generator);
    write_cargo(journey, location_after(generator, first, item));
    const uint32_t scope = builder_constant(builder, int32, SpvScopeWorkgroup);
    // OpenCL 1.2 has only the first, and later versions need have only the second.
    const uint32_t order = generator->mask->is_opencl_1_2
                               ? SpvMemorySemanticsSequentiallyConsistentMask
                               : SpvMemorySemanticsAcquireReleaseMask;
    const uint32_t semantics =
        builder_constant(builder, int32, order | SpvMemorySemanticsWorkgroupMemoryMask);
    builder_statement(builder, SpvOpControlBarrier, OPERANDS(scope, scope, semantics));
    const uint32_t next = builder_value(builder, SpvOpIAdd, int32,
                                        OPERANDS(item, builder_constant(builder, int32, 1)));
    const uint32_t count = builder_constant(builder, int32, kernel_group_items(&generator->kernel));
    const uint32_t other = builder_value(builder, SpvOpUMod, int32, OPERANDS(next, count));
    journey->cargo = (struct cargo){.at = location_after(generator, first, other)};
    journey->cargo.at.is_read_only = true;
}

bool can_leave_for_next_run(const struct journey *journey)
{
    return kernel_items(&journey->generator->kernel) == 1 &&
           can_make_constant(journey->generator, cargo_type(journey));
}

// Takes what a program-scope variable holds, its initialiser or an earlier run's cargo, and leaves
// this run's there.
void leave_for_next_run(struct journey *journey)
{
    struct generator *generator = journey->generator;
    struct location variable = {.type = cargo_type(journey),
                                .storage = SpvStorageClassCrossWorkgroup};
    variable.pointer = builder_global_variable(generator->builder, variable.storage, variable.type,
                                               make_constant(generator, variable.type));
    observe_location(generator, variable);
    write_cargo(journey, variable);
    journey->cargo = (struct cargo){.at = variable};
    generator->keeps_state = true;
}
