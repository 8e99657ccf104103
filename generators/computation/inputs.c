// Where operands come from: constants, specialization constants, arguments, members of a struct
// parameter, and an input buffer for each type.
#include "case/floats.h"
#include "generators/computation/computation.h"
#include "generators/locations.h"

enum { MOST_VALUE_ARGUMENTS = 8, MOST_MEMBERS = 5 };

enum variability choose_variability(struct computation *computation)
{
    return (enum variability)choose_weighted(computation->choices, computation->variability_weights,
                                             PER_ITEM + 1);
}

uint64_t *new_numbers(struct computation *computation, const struct type *type)
{
    return NEW(computation->generator->arena, uint64_t, computation->rows * type_lane_count(type));
}

static void repeat_first_row(const struct computation *computation, const struct type *type,
                             uint64_t *numbers)
{
    const size_t lanes = type_lane_count(type);
    for (size_t i = lanes; i < computation->rows * lanes; i++)
        numbers[i] = numbers[i - lanes];
}

static struct tree tree_of(struct arena *arena, const struct type *type, const uint64_t *numbers)
{
    if (type->kind != TYPE_VECTOR)
        return (struct tree){.bits = *numbers};
    struct tree tree = {
        .children = {NEW(arena, struct tree, type->count), type->count, type->count}};
    for (size_t l = 0; l < type->count; l++)
        tree.children.items[l].bits = numbers[l];
    return tree;
}

static uint32_t scalar_constant(struct computation *computation, const struct type *scalar,
                                uint64_t bits, bool is_specialised)
{
    struct generator *generator = computation->generator;
    if (!is_specialised)
        return builder_constant(computation->builder, scalar, bits);
    const bool is_set = choose_feature(generator, FEATURE_SPEC_SET, 70);
    const uint32_t spec_id = new_spec_id_with(generator, scalar->size, is_set, bits, false);
    // The default is no matter, though it should be harmless in case a driver folds it.
    return builder_spec_constant(computation->builder, scalar,
                                 is_set ? random_number(computation, scalar, MOST_TAMENESS) : bits,
                                 spec_id);
}

static uint32_t constant_of(struct computation *computation, const struct type *type,
                            const uint64_t *numbers, bool is_specialised)
{
    if (type->kind != TYPE_VECTOR)
        return scalar_constant(computation, type, *numbers, is_specialised);
    uint32_t lanes[MOST_LANES];
    for (size_t l = 0; l < type->count; l++)
        lanes[l] = scalar_constant(computation, type->element, numbers[l], is_specialised && l < 2);
    return builder_global(computation->builder,
                          is_specialised ? SpvOpSpecConstantComposite : SpvOpConstantComposite,
                          type, (struct operands){lanes, type->count});
}

static const struct input_buffer *find_buffer(struct computation *computation,
                                              const struct type *type)
{
    struct generator *generator = computation->generator;
    for (size_t i = 0; i < computation->inputs.count; i++)
        if (computation->inputs.items[i].pointer->element == type)
            return &computation->inputs.items[i];
    if (!has_room_for_buffer(generator) || !allows(generator, FEATURE_INPUT_BUFFER))
        return NULL;
    const struct type *pointer =
        builder_pointer(computation->builder, SpvStorageClassCrossWorkgroup, type);
    const uint32_t id =
        add_argument(generator, pointer, (struct argument){.kind = ARGUMENT_BUFFER});
    if (choose_percent(computation->choices, 50))
        builder_decorate(computation->builder, OPERANDS(id, SpvDecorationFuncParamAttr,
                                                        SpvFunctionParameterAttributeNoAlias));
    APPEND(generator->arena, computation->inputs, (struct input_buffer){id, pointer});
    return &computation->inputs.items[computation->inputs.count - 1];
}

uint32_t input_elements(struct computation *computation, const struct type *type,
                        const uint64_t *numbers, size_t count, size_t alignment)
{
    struct generator *generator = computation->generator;
    const struct input_buffer *buffer = find_buffer(computation, type);
    if (!buffer)
        return 0;
    struct argument *argument = argument_of(generator, buffer->id);
    const size_t first = align_up(argument->count, alignment);
    for (; argument->count < first + count; argument->count++) {
        const size_t index = argument->count - MIN(argument->count, first);
        APPEND(generator->arena, argument->value.children,
               tree_of(generator->arena, type, numbers + index * type_lane_count(type)));
    }
    const uint32_t start = in_function(computation, buffer->id, buffer->pointer);
    if (first == 0)
        return start;
    const uint32_t index = builder_constant(computation->builder, int32_type(generator), first);
    return builder_value(computation->builder, SpvOpInBoundsPtrAccessChain, buffer->pointer,
                         OPERANDS(start, index));
}

// 0 if there is no room.
static uint32_t run_time_input(struct computation *computation, const struct type *type,
                               enum variability variability, const uint64_t *numbers)
{
    struct generator *generator = computation->generator;
    if (variability == UNIFORM && generator->kernel.parameters.count < MOST_VALUE_ARGUMENTS &&
        parameter_room(generator) >= 2 * type->size && choose_percent(computation->choices, 50)) {
        generator->kernel.parameter_bytes += type->size + type->alignment - 1;
        const struct argument argument = {.kind = ARGUMENT_VALUE,
                                          .value = tree_of(generator->arena, type, numbers)};
        return in_function(computation, add_argument(generator, type, argument), type);
    }
    const size_t rows = variability == PER_ITEM ? computation->rows : 1;
    struct location element = {.pointer = input_elements(computation, type, numbers, rows, 1),
                               .type = type,
                               .storage = SpvStorageClassCrossWorkgroup};
    if (!element.pointer)
        return 0;
    if (rows > 1)
        element = location_after(generator, element,
                                 in_function(computation, computation->row, int32_type(generator)));
    return load_whole(generator, element, false);
}

// Memory holds no bools.
static struct value run_time_bools(struct computation *computation, const struct type *type,
                                   enum variability variability, uint64_t *numbers)
{
    const struct type *integers =
        with_lanes(computation, int32_type(computation->generator), type_lane_count(type));
    const struct value input = input_with(computation, integers, variability, numbers);
    return EMIT(computation, SpvOpINotEqual, type, input, splat(computation, integers, 0));
}

struct value input_with(struct computation *computation, const struct type *type,
                        enum variability variability, uint64_t *numbers)
{
    struct generator *generator = computation->generator;
    const bool is_bool = type_lane(type)->kind == TYPE_BOOL;
    if (is_bool && variability != CONSTANT)
        return run_time_bools(computation, type, variability, numbers);
    uint32_t id =
        variability == CONSTANT ? 0 : run_time_input(computation, type, variability, numbers);
    if (!id) {
        variability = CONSTANT;
        const bool is_specialised =
            choose_feature(generator, FEATURE_SPEC_CONSTANT, 15) &&
            (type->kind != TYPE_VECTOR || allows(generator, FEATURE_SPEC_VECTOR));
        id = constant_of(computation, type, numbers, is_specialised && !is_bool);
    }
    if (variability != PER_ITEM)
        repeat_first_row(computation, type, numbers);
    return (struct value){id, type, variability, true, numbers};
}

static size_t numbers_to_draw(const struct computation *computation, const struct type *type,
                              enum variability variability)
{
    return (variability == PER_ITEM ? computation->rows : 1) * type_lane_count(type);
}

struct value random_input(struct computation *computation, const struct type *type,
                          enum variability variability)
{
    uint64_t *numbers = new_numbers(computation, type);
    for (size_t i = 0; i < numbers_to_draw(computation, type, variability); i++)
        numbers[i] = random_number(computation, type_lane(type), 0);
    return input_with(computation, type, variability, numbers);
}

struct value input_between(struct computation *computation, const struct type *type,
                           enum variability variability, uint64_t least, uint64_t most)
{
    uint64_t *numbers = new_numbers(computation, type);
    for (size_t i = 0; i < numbers_to_draw(computation, type, variability); i++)
        numbers[i] =
            truncate_bits(least + choose(computation->choices, (uint32_t)(most - least + 1)),
                          type_lane(type)->bits);
    return input_with(computation, type, variability, numbers);
}

struct value splat(struct computation *computation, const struct type *type, uint64_t bits)
{
    uint64_t *numbers = new_numbers(computation, type);
    for (size_t i = 0; i < computation->rows * type_lane_count(type); i++)
        numbers[i] = truncate_bits(bits, type_lane(type)->bits);
    return (struct value){constant_of(computation, type, numbers, false), type, CONSTANT, true,
                          numbers};
}

static uint32_t add_struct_parameter(struct computation *computation, const struct type *type,
                                     struct tree value, bool is_direct)
{
    struct generator *generator = computation->generator;
    struct builder *builder = computation->builder;
    generator->kernel.parameter_bytes += type->size + type->alignment - 1;
    const uint32_t id = add_argument(
        generator, is_direct ? type : builder_pointer(builder, SpvStorageClassFunction, type),
        (struct argument){.kind = ARGUMENT_VALUE, .value = value});
    if (!is_direct)
        builder_decorate(
            builder, OPERANDS(id, SpvDecorationFuncParamAttr, SpvFunctionParameterAttributeByVal));
    return id;
}

void add_struct_input(struct computation *computation)
{
    struct generator *generator = computation->generator;
    const bool is_direct = choose_feature(generator, FEATURE_DIRECT_STRUCT, 30);
    if (!is_direct && !allows(generator, FEATURE_BYVAL_STRUCT))
        return;
    const bool is_mixed = choose_feature(generator, FEATURE_NATURAL_LAYOUT, 70);
    const size_t count = choose_between(computation->choices, 1, MOST_MEMBERS);
    const struct type *members[MOST_MEMBERS];
    uint64_t *numbers[MOST_MEMBERS];
    struct tree tree = {0};
    for (size_t m = 0; m < count; m++) {
        const struct type *scalar = palette_scalar(computation, 25);
        const size_t lanes = palette_lanes(computation);
        members[m] = is_mixed || m == 0 ? with_lanes(computation, scalar, MIN(lanes, 4)) : *members;
        numbers[m] = new_numbers(computation, members[m]);
        for (size_t l = 0; l < type_lane_count(members[m]); l++)
            numbers[m][l] = random_number(computation, type_lane(members[m]), 0);
        repeat_first_row(computation, members[m], numbers[m]);
        APPEND(generator->arena, tree.children, tree_of(generator->arena, members[m], numbers[m]));
    }
    const struct type *type = builder_struct(computation->builder, members, count, false);
    if (type->size > parameter_room(generator) / 2)
        return;
    const struct location whole = {.pointer =
                                       add_struct_parameter(computation, type, tree, is_direct),
                                   .type = type,
                                   .storage = SpvStorageClassFunction};
    const struct chain_style style = {SpvOpInBoundsAccessChain, int32_type(generator), 0};
    for (size_t m = 0; m < count; m++) {
        const struct path path = path_down((struct path){.type = type}, m);
        const uint32_t id =
            is_direct ? extract_part(generator, whole.pointer, path)
                      : load_whole(generator, location_at(generator, whole, path, style), false);
        add_result(computation, (struct value){id, members[m], UNIFORM, true, numbers[m]});
    }
}
