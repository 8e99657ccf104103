// Steps that write to memory, among neighbours that must stay intact.
#include "generators/data_flow/chain.h"

bool can_pass_through_memory(const struct chain *chain)
{
    return can_allocate(chain, cargo_type(chain));
}

// Fills the wrapper's other members, and returns the one at `index`.
static struct location slot_among_neighbours(struct chain *chain, struct location wrapper,
                                             size_t index)
{
    struct location slot = wrapper;
    for (size_t i = 0; i < wrapper.type->count; i++) {
        const struct path path = path_down((struct path){.type = wrapper.type}, i);
        const struct location member =
            location_at(chain->generator, wrapper, path, choose_access_style(chain));
        if (i == index) {
            slot = member;
        } else {
            fill_location(chain, member);
            add_bystander(chain, (struct cargo){.at = member});
        }
    }
    return slot;
}

void pass_through_memory(struct chain *chain)
{
    struct generator *generator = chain->generator;
    size_t index = 0;
    const struct type *wrapper = choose_percent(generator->choices, 55)
                                     ? random_wrapper(generator, cargo_type(chain), &index)
                                     : NULL;
    if (wrapper && !can_allocate(chain, wrapper))
        wrapper = NULL;
    const struct location whole = allocate(chain, wrapper ? wrapper : cargo_type(chain));
    const struct location slot = wrapper ? slot_among_neighbours(chain, whole, index) : whole;
    write_cargo(chain, slot);
    const bool takes_neighbours = wrapper && choose_percent(generator->choices, 25);
    chain->cargo = (struct cargo){.at = takes_neighbours ? whole : slot};
}

bool can_overwrite_part(const struct chain *chain)
{
    return !chain->cargo.value && !chain->cargo.at.is_read_only &&
           type_is_composite(cargo_type(chain));
}

void overwrite_part(struct chain *chain)
{
    const struct path path = random_path(chain->generator, cargo_type(chain), MOST_PATH);
    fill_location(chain,
                  location_at(chain->generator, chain->cargo.at, path, choose_access_style(chain)));
}

bool can_pass_to_neighbour(const struct chain *chain)
{
    return kernel_group_items(&chain->generator->kernel) > 1 &&
           can_allocate_local(chain->generator, cargo_type(chain));
}

// Each work-item writes its own element, and after a barrier reads that of the next.
void pass_to_neighbour(struct chain *chain)
{
    struct generator *generator = chain->generator;
    struct builder *builder = generator->builder;
    const struct type *int32 = int32_type(generator);
    const struct location first = allocate_local(generator, cargo_type(chain));
    const uint32_t item = local_item(generator);
    write_cargo(chain, location_after(generator, first, item));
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
    const uint32_t count = own_group_items(generator);
    const uint32_t other = builder_value(builder, SpvOpUMod, int32, OPERANDS(next, count));
    chain->cargo = (struct cargo){.at = location_after(generator, first, other)};
    chain->cargo.at.is_read_only = true;
}

bool can_leave_for_next_run(const struct chain *chain)
{
    return kernel_items(&chain->generator->kernel) == 1 &&
           can_make_constant(chain->generator, cargo_type(chain));
}

// Takes what a program-scope variable holds, its initialiser or an earlier run's cargo, and leaves
// this run's there.
void leave_for_next_run(struct chain *chain)
{
    struct generator *generator = chain->generator;
    struct location variable = {.type = cargo_type(chain),
                                .storage = SpvStorageClassCrossWorkgroup};
    variable.pointer = builder_global_variable(generator->builder, variable.storage, variable.type,
                                               make_constant(generator, variable.type));
    observe_location(generator, variable);
    write_cargo(chain, variable);
    chain->cargo = (struct cargo){.at = variable};
    generator->keeps_state = true;
}
