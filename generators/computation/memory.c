// Loads and stores on a few bytes of each work-item's own, through pointers that a compiler cannot
// tell apart, and through several types. So their order matters.
#include "generators/computation/computation.h"
#include "generators/pattern.h"

enum { AREA_ELEMENTS = 4 };

static const struct type *area_element(struct computation *computation)
{
    const struct type *scalar = palette_integer(computation);
    return choose_percent(computation->choices, 20) ? with_lanes(computation, scalar, 4) : scalar;
}

static void add_global_area(struct computation *computation, const struct type *element)
{
    struct generator *generator = computation->generator;
    const struct type *pointer =
        builder_pointer(computation->builder, SpvStorageClassCrossWorkgroup, element);
    struct argument buffer = {.kind = ARGUMENT_BUFFER, .count = computation->items * AREA_ELEMENTS};
    for (size_t i = 0; i < AREA_ELEMENTS; i++)
        APPEND(generator->arena, buffer.value.children,
               patterned_tree(generator->arena, element, &generator->input_bytes));
    const uint32_t id = add_argument(generator, pointer, buffer);
    const uint32_t promise = choose(computation->choices, 4);
    if (promise == 1)
        builder_decorate(computation->builder, OPERANDS(id, SpvDecorationRestrict));
    if (promise == 2)
        builder_decorate(computation->builder, OPERANDS(id, SpvDecorationFuncParamAttr,
                                                        SpvFunctionParameterAttributeNoAlias));
    const struct type *int32 = int32_type(generator);
    const struct value first =
        EMIT(computation, SpvOpIMul, int32, unknown_value(computation->item, int32, true),
             splat(computation, int32, AREA_ELEMENTS));
    const uint32_t own = builder_value(computation->builder, SpvOpInBoundsPtrAccessChain, pointer,
                                       OPERANDS(id, first.id));
    APPEND(generator->arena, computation->areas, (struct area){own, pointer});
}

static struct value first_element(struct computation *computation, uint32_t array,
                                  const struct type *element)
{
    struct builder *builder = computation->builder;
    const struct type *pointer = builder_pointer(builder, SpvStorageClassFunction, element);
    const uint32_t zero = builder_constant(builder, int32_type(computation->generator), 0);
    return unknown_value(
        builder_value(builder, SpvOpInBoundsAccessChain, pointer, OPERANDS(array, zero)), pointer,
        true);
}

static struct value element_at(struct computation *computation, struct value first,
                               struct value index)
{
    const SpvOp op = choose_percent(computation->choices, 75) ? SpvOpInBoundsPtrAccessChain
                                                              : SpvOpPtrAccessChain;
    return EMIT(computation, op, first.type, first, index);
}

static void fill(struct computation *computation, struct value first)
{
    for (size_t i = 0; i < AREA_ELEMENTS; i++) {
        const struct value value = any_value(computation, first.type->element, UNIFORM, true);
        const struct value index = splat(computation, int32_type(computation->generator), i);
        builder_statement(computation->builder, SpvOpStore,
                          OPERANDS(element_at(computation, first, index).id, value.id));
    }
}

static void add_private_area(struct computation *computation, const struct type *element)
{
    struct builder *builder = computation->builder;
    const struct type *array = builder_array(builder, element, AREA_ELEMENTS);
    uint32_t elements[AREA_ELEMENTS];
    for (size_t i = 0; i < AREA_ELEMENTS; i++)
        elements[i] =
            splat(computation, element, random_number(computation, type_lane(element), 0)).id;
    const uint32_t initializer = builder_global(builder, SpvOpConstantComposite, array,
                                                (struct operands){elements, AREA_ELEMENTS});
    const struct value first =
        first_element(computation, builder_variable(builder, array, initializer), element);
    APPEND(computation->generator->arena, computation->areas, (struct area){first.id, first.type});
}

void add_areas(struct computation *computation)
{
    if (!has_statement(computation, add_memory_access))
        return;
    const struct type *element = area_element(computation);
    const bool is_global = choose_percent(computation->choices, 55);
    for (uint32_t count = choose_between(computation->choices, 1, 2); count > 0; count--)
        (is_global && has_room_for_buffer(computation->generator)
             ? add_global_area
             : add_private_area)(computation, element);
}

static struct value load(struct computation *computation, struct value pointer, bool is_volatile)
{
    const struct type *type = pointer.type->element;
    const uint32_t id = builder_value(
        computation->builder, SpvOpLoad, type,
        is_volatile ? OPERANDS(pointer.id, SpvMemoryAccessVolatileMask) : OPERANDS(pointer.id));
    return unknown_value(id, type, true);
}

void observe_areas(struct computation *computation)
{
    for (size_t a = 0; a < computation->areas.count; a++) {
        const struct area *area = &computation->areas.items[a];
        const struct value first = unknown_value(area->pointer, area->pointer_type, true);
        for (size_t i = 0; i < AREA_ELEMENTS && first.type->storage == SpvStorageClassFunction;
             i++) {
            const struct value index = splat(computation, int32_type(computation->generator), i);
            store_output(computation,
                         load(computation, element_at(computation, first, index), false));
        }
    }
}

static struct value area_start(struct computation *computation, size_t index)
{
    const struct area *area = &computation->areas.items[index];
    return unknown_value(in_function(computation, area->pointer, area->pointer_type),
                         area->pointer_type, true);
}

// Of the areas, as a pointer to `type`, which is no larger than their elements.
static struct value random_start(struct computation *computation, const struct type *type)
{
    const uint32_t count = (uint32_t)computation->areas.count;
    struct value start = area_start(computation, choose(computation->choices, count));
    if (count == 2 &&
        computation->areas.items[0].pointer_type == computation->areas.items[1].pointer_type &&
        choose_percent(computation->choices, 25)) {
        const struct value condition =
            random_condition(computation, choose_variability(computation));
        const struct value first = area_start(computation, 0);
        start = EMIT(computation, SpvOpSelect, start.type, condition, first,
                     area_start(computation, 1));
    }
    const struct type *pointer = builder_pointer(computation->builder, start.type->storage, type);
    return pointer == start.type ? start : EMIT(computation, SpvOpBitcast, pointer, start);
}

// Mostly within the first two elements, so that accesses meet.
static struct value random_index(struct computation *computation, size_t per_element)
{
    const struct type *type = choose_percent(computation->choices, 60)
                                  ? int32_type(computation->generator)
                                  : palette_integer(computation);
    const size_t elements = choose_percent(computation->choices, 60) ? 2 : AREA_ELEMENTS;
    const uint64_t last = MIN(elements * per_element, 128) - 1;
    const struct value computed = choose_percent(computation->choices, 30)
                                      ? pick_value(computation, type, PER_ITEM, true)
                                      : (struct value){0};
    return computed.id
               ? EMIT(computation, SpvOpBitwiseAnd, type, computed, splat(computation, type, last))
               : input_between(computation, type, choose_variability(computation), 0, last);
}

static struct value random_pointer(struct computation *computation)
{
    const struct type *element = computation->areas.items[0].pointer_type->element;
    const struct type *type = element;
    if (choose_feature(computation->generator, FEATURE_POINTER_CAST, 40)) {
        const uint32_t bits = 8U << choose(computation->choices, 4);
        const struct type *other = choose_percent(computation->choices, 25)
                                       ? float_of_width(computation, bits)
                                       : integer_of_width(computation, bits);
        type = other && other->size <= element->size ? other : element;
    }
    // An earlier pointer is the same to a compiler too, in a loop or in a helper.
    const struct type *pointer = builder_pointer(
        computation->builder, computation->areas.items[0].pointer_type->storage, type);
    const struct value earlier = choose_percent(computation->choices, 40)
                                     ? pick_value(computation, pointer, PER_ITEM, true)
                                     : (struct value){0};
    if (earlier.id)
        return earlier;
    const struct value start = random_start(computation, type);
    const struct value made =
        element_at(computation, start, random_index(computation, element->size / type->size));
    offer_value(computation, made);
    return made;
}

static void store(struct computation *computation, struct value pointer, struct value value)
{
    const bool is_volatile = choose_percent(computation->choices, 12);
    builder_statement(computation->builder, SpvOpStore,
                      is_volatile ? OPERANDS(pointer.id, value.id, SpvMemoryAccessVolatileMask)
                                  : OPERANDS(pointer.id, value.id));
}

static void compare_pointers(struct computation *computation, struct value pointer)
{
    struct builder *builder = computation->builder;
    const struct type *element = computation->areas.items[0].pointer_type->element;
    if (builder->version < SPIRV_VERSION(4) || pointer.type->element != element)
        return;
    // A difference needs one object.
    const struct value start = area_start(computation, 0);
    const struct value first = element_at(computation, start, random_index(computation, 1));
    const struct value second = element_at(computation, start, random_index(computation, 1));
    const uint32_t op = SpvOpPtrEqual + choose(computation->choices, 3);
    const struct type *type = op == SpvOpPtrDiff
                                  ? builder_scalar(builder, TYPE_INT, builder->address_bits)
                                  : builder_scalar(builder, TYPE_BOOL, 8);
    add_result(computation, EMIT(computation, op, type, first, second));
}

// Returns a pointer to the copy.
static struct value copy_out(struct computation *computation, struct value pointer)
{
    struct builder *builder = computation->builder;
    const struct type *type = pointer.type->element;
    const struct value copy =
        unknown_value(builder_variable(builder, type, 0),
                      builder_pointer(builder, SpvStorageClassFunction, type), true);
    builder_statement(builder, SpvOpCopyMemory, OPERANDS(copy.id, pointer.id));
    return copy;
}

// One pointer is used again and again, with accesses through others and other statements in
// between.
void add_memory_access(struct computation *computation)
{
    enum { LOAD, STORE, UPDATE, STORE_BACK, COPY, COMPARE };
    struct choices *choices = computation->choices;
    const struct value kept = random_pointer(computation);
    // Inputs are loaded before and copies after, so that accesses can follow each other directly.
    struct value values[2];
    for (size_t v = 0; v < COUNT_OF(values); v++)
        values[v] = any_value(computation, kept.type->element, PER_ITEM, true);
    LIST(struct value) copies = {0};
    struct value loaded = {0};
    for (uint32_t steps = choose_between(choices, 2, 6), step = 0; step < steps; step++) {
        if (step > 0 && choose_percent(choices, 25))
            add_statements(computation, 1);
        const struct value pointer =
            step == 0 || choose_percent(choices, 60) ? kept : random_pointer(computation);
        const struct type *type = pointer.type->element;
        const uint32_t kind = choose_weighted(
            choices,
            (const uint32_t[]){9, 10, 4, 2,
                               weight_if(computation->generator, FEATURE_COPY_MEMORY, 3), 1},
            COMPARE + 1);
        if (kind == LOAD) {
            loaded = load(computation, pointer, choose_percent(choices, 12));
            add_result(computation, loaded);
        } else if (kind == UPDATE && type->kind != TYPE_FLOAT) {
            const struct value old = load(computation, pointer, false);
            store(computation, pointer,
                  EMIT(computation, SpvOpIAdd, type, old,
                       any_value(computation, type, PER_ITEM, true)));
        } else if (kind == COPY) {
            APPEND(computation->generator->arena, copies, copy_out(computation, pointer));
        } else if (kind == COMPARE) {
            compare_pointers(computation, pointer);
        } else {
            store(computation, pointer,
                  kind == STORE_BACK && loaded.type == type && loaded.is_certain ? loaded
                  : type == values->type ? values[choose(choices, COUNT_OF(values))]
                                         : any_value(computation, type, PER_ITEM, true));
        }
    }
    for (size_t c = 0; c < copies.count; c++)
        add_result(computation, load(computation, copies.items[c], false));
}

// A compiler may give two arrays the same place if their lifetimes are apart, and only then.
void add_lifetime(struct computation *computation)
{
    struct builder *builder = computation->builder;
    const struct type *element = palette_integer(computation);
    const uint32_t array =
        builder_variable(builder, builder_array(builder, element, AREA_ELEMENTS), 0);
    // A jump would leave it alive, and a loop would then start it twice.
    const struct context outer = computation->context;
    computation->context.first_join = computation->joins.count;
    builder_statement(builder, SpvOpLifetimeStart, OPERANDS(array, 0));
    const struct value first = first_element(computation, array, element);
    fill(computation, first);
    add_statements(computation, choose(computation->choices, 3));
    add_result(
        computation,
        load(computation, element_at(computation, first, random_index(computation, 1)), false));
    builder_statement(builder, SpvOpLifetimeStop, OPERANDS(array, 0));
    computation->context = outer;
}

// It starts anew with each call of its function, and not with each turn of a loop.
void add_counter_variable(struct computation *computation)
{
    struct builder *builder = computation->builder;
    const struct type *type = palette_integer(computation);
    const struct value first = splat(computation, type, random_number(computation, type, 0));
    const struct value variable =
        unknown_value(builder_variable(builder, type, first.id),
                      builder_pointer(builder, SpvStorageClassFunction, type), true);
    const struct value old = load(computation, variable, false);
    const struct value sum =
        EMIT(computation, SpvOpIAdd, type, old, any_value(computation, type, PER_ITEM, true));
    store(computation, variable, sum);
    add_result(computation, sum);
}
