// Asynchronous copies between global and local memory.
#include "generators/computation/groups.h"

enum { MOST_ELEMENTS = 20 };

struct copy {
    struct value to, from;
    size_t count, stride; // the stride is that in global memory
    const struct type *size;
};

static struct value size_operand(struct computation *computation, const struct copy *copy,
                                 size_t number)
{
    return choose_percent(computation->choices, 60)
               ? splat(computation, copy->size, number)
               : input_between(computation, copy->size, UNIFORM, number, number);
}

static struct value start_part(struct computation *computation, const struct copy *copy,
                               size_t first, size_t end, struct value event)
{
    struct value ends[] = {copy->to, copy->from};
    for (size_t e = 0; e < COUNT_OF(ends) && first > 0; e++) {
        const size_t stride = ends[e].type->storage == SpvStorageClassWorkgroup ? 1 : copy->stride;
        ends[e] = pointer_at(computation, ends[e], splat(computation, copy->size, first * stride));
    }
    const struct value count = size_operand(computation, copy, end - first);
    const struct value stride = size_operand(computation, copy, copy->stride);
    return EMIT(computation, SpvOpGroupAsyncCopy, event.type,
                int32_constant(computation, SpvScopeWorkgroup), ends[0], ends[1], count, stride,
                event);
}

// Perhaps in two parts that share an event, and with other work before the wait.
static void copy_and_wait(struct computation *computation, const struct copy *copy)
{
    struct builder *builder = computation->builder;
    const struct type *type = builder_event(builder);
    struct value event =
        unknown_value(builder_global(builder, SpvOpConstantNull, type, NO_OPERANDS), type, false);
    const size_t middle = choose_percent(computation->choices, 30) ? copy->count / 2 : 0;
    if (middle > 0)
        event = start_part(computation, copy, 0, middle, event);
    event = start_part(computation, copy, middle, copy->count, event);
    const uint32_t list = builder_variable(builder, type, 0);
    builder_statement(builder, SpvOpStore, OPERANDS(list, event.id));
    if (choose_percent(computation->choices, 40))
        add_operation(computation);
    const uint32_t scope = int32_constant(computation, SpvScopeWorkgroup).id;
    builder_statement(builder, SpvOpGroupWaitEvents,
                      OPERANDS(scope, int32_constant(computation, 1).id, list));
}

static void fetch(struct computation *computation, struct copy copy)
{
    const struct type *type = copy.to.type->element;
    const size_t elements = (copy.count - 1) * copy.stride + 1;
    const size_t lanes = elements * type_lane_count(type);
    uint64_t *numbers = NEW(computation->generator->arena, uint64_t, lanes);
    for (size_t l = 0; l < lanes; l++)
        numbers[l] = random_number(computation, type_lane(type), 0);
    const uint32_t source = input_elements(computation, type, numbers, elements, 1);
    if (!source)
        return;
    copy.from = unknown_value(
        source, builder_pointer(computation->builder, SpvStorageClassCrossWorkgroup, type), true);
    copy_and_wait(computation, &copy);
    const struct value index =
        input_between(computation, int32_type(computation->generator), PER_ITEM, 0, copy.count - 1);
    add_result(computation, load_at(computation, copy.to, index, true));
}

static void deliver(struct computation *computation, struct copy copy)
{
    const struct type *type = copy.from.type->element;
    copy.to = global_memory(computation, type, copy.stride);
    if (!copy.to.id)
        return;
    const struct value value = own_value(computation, type);
    store_at(computation, copy.from, local_index(computation), value);
    add_barrier(computation, SpvScopeWorkgroup, SpvStorageClassWorkgroup);
    copy_and_wait(computation, &copy);
}

void add_group_copy(struct computation *computation)
{
    const struct type *size = integer_of_width(computation, computation->builder->address_bits);
    if (!computation->context.is_converged || !size)
        return;
    const bool fetches = choose_percent(computation->choices, 55);
    const size_t count = fetches ? choose_between(computation->choices, 1, MOST_ELEMENTS)
                                 : computation->least_group_items;
    const size_t stride = choose_between(computation->choices, 1, 2);
    const struct value local = local_memory(computation, group_element(computation),
                                            fetches ? count : computation->group_items);
    if (!local.id)
        return;
    (fetches ? fetch : deliver)(computation, (struct copy){local, local, count, stride, size});
    finish_reading(computation, local);
}
