// One operation of the table: its types, its decorations, and operands for which it is defined.
#include "generators/computation/operation_table.h"

#include "case/floats.h"
#include "generators/locations.h"

enum { MOST_FAVOURITES = 4, FAVOURITE_PERCENT = 60, CHAINING_PERCENT = 55 };

struct instance {
    struct computation *computation;
    const struct operation_row *row;
    const struct type *result;
    size_t count;
    struct value operands[MOST_ROW_OPERANDS];
    uint64_t *drawn[MOST_ROW_OPERANDS]; // of those that will be new inputs; or else NULL
    struct operand_numbers numbers;
    bool is_constrained;
};

static const struct operation_row *random_row(struct computation *computation)
{
    uint32_t *weights = NEW(computation->generator->arena, uint32_t, operation_row_count);
    for (size_t r = 0; r < operation_row_count; r++) {
        const struct operation_row *row = &operation_rows[r];
        // Those with decorations or with two types have more to try.
        const uint32_t weight =
            row->flags & (MAY_ROUND | MAY_SATURATE | MAY_PROMISE_SIGNED) ? 3 : 1;
        weights[r] = weight_of_operation(computation, row->operation,
                                         aims_at(computation, row->operation) ? 20 : weight);
    }
    return &operation_rows[choose_weighted(computation->choices, weights, operation_row_count)];
}

void choose_favourites(struct computation *computation)
{
    const uint32_t count = choose_between(computation->choices, 1, MOST_FAVOURITES);
    for (uint32_t i = 0; i < count; i++)
        APPEND(computation->generator->arena, computation->favourites, random_row(computation));
}

static const struct type *scalar_of_class(struct computation *computation, enum type_class class)
{
    if (class == NUMBERS)
        class = choose_percent(computation->choices, 30) ? FLOATS : INTEGERS;
    return class == INTEGERS ? palette_integer(computation)
           : class == FLOATS ? palette_float(computation)
           : class == INT32S ? int32_type(computation->generator)
                             : builder_scalar(computation->builder, TYPE_BOOL, 8);
}

static const struct type *any_scalar(struct computation *computation, enum type_kind kind,
                                     const struct type *except)
{
    const struct type *(*const of_width)(struct computation *, uint32_t) =
        kind == TYPE_INT ? integer_of_width : float_of_width;
    const struct type *type =
        kind == TYPE_INT ? palette_integer(computation) : palette_float(computation);
    const uint32_t first = choose(computation->choices, 4);
    for (uint32_t i = 0; i < 4 && (!type || type == except); i++)
        type = of_width(computation, 8U << (first + i) % 4);
    return type == except ? NULL : type;
}

// NULL if the mask has no such type.
static const struct type *type_of_letter(struct computation *computation, char letter,
                                         const struct type *type)
{
    const struct type *scalar = type_lane(type);
    const struct type *lane = NULL;
    switch (letter) {
    case 'B':
        return bools_like(computation, type);
    case 'b':
        return bools_like(computation, scalar);
    case 's':
        return scalar;
    case 'X':
        return builder_struct(computation->builder, (const struct type *[]){type, type}, 2, false);
    case 'p':
    case 'q':
        return builder_pointer(computation->builder, SpvStorageClassFunction,
                               type_of_letter(computation, letter == 'p' ? 'T' : 'N', type));
    case 'C':
        lane = choose_percent(computation->choices, 12) ? any_scalar(computation, TYPE_INT, scalar)
                                                        : scalar;
        break;
    case 'I':
    case 'J':
        lane = any_scalar(computation, TYPE_INT, letter == 'J' ? scalar : NULL);
        break;
    case 'F':
    case 'G':
        lane = any_scalar(computation, TYPE_FLOAT, letter == 'G' ? scalar : NULL);
        break;
    case 'W':
    case 'U':
    case 'N':
        lane = integer_of_width(computation,
                                letter == 'N' ? 32 : scalar->bits * (letter == 'W' ? 2 : 1));
        break;
    default:
        return type;
    }
    return with_lanes(computation, lane, type_lane_count(type));
}

static bool choose_types(struct instance *instance)
{
    struct computation *computation = instance->computation;
    const struct operation_row *row = instance->row;
    size_t lanes = palette_lanes(computation);
    if (lanes == 1 && (row->flags & NEEDS_VECTOR))
        lanes = 2U << choose(computation->choices, 2);
    const struct type *type =
        with_lanes(computation, scalar_of_class(computation, row->class), lanes);
    if (!type || ((row->flags & UNTIL_1_5) && computation->builder->version > SPIRV_VERSION(5)))
        return false;
    bool has_all = (instance->result = type_of_letter(computation, *row->signature, type)) != NULL;
    for (const char *letter = row->signature + 1; *letter; letter++)
        has_all &= (instance->operands[instance->count++].type =
                        type_of_letter(computation, *letter, type)) != NULL;
    return has_all;
}

static void choose_decorations(struct instance *instance)
{
    struct choices *choices = instance->computation->choices;
    const uint32_t flags = instance->row->flags;
    const bool can_promise = instance->computation->builder->version >= SPIRV_VERSION(4);
    struct operand_numbers *numbers = &instance->numbers;
    *numbers = (struct operand_numbers){.operation = instance->row->operation,
                                        .width = type_lane(instance->operands->type)->bits,
                                        .result_width = type_lane(instance->result)->bits};
    numbers->no_signed_wrap =
        can_promise && (flags & MAY_PROMISE_SIGNED) && choose_percent(choices, 35);
    numbers->no_unsigned_wrap =
        can_promise && (flags & MAY_PROMISE_UNSIGNED) && choose_percent(choices, 25);
    numbers->saturates = (flags & MAY_SATURATE) && choose_percent(choices, 45);
    const bool promises = numbers->no_signed_wrap || numbers->no_unsigned_wrap;
    const bool only_promises = (flags & MAY_PROMISE_SIGNED) && !(flags & FIRST_IS_FREE);
    instance->is_constrained =
        instance->row->is_defined && !numbers->saturates && (promises || !only_promises);
}

static bool may_be_unknown(const struct instance *instance, size_t operand)
{
    return !instance->is_constrained ||
           (operand == 0 && (instance->row->flags & FIRST_IS_FREE) &&
            !instance->numbers.no_signed_wrap && !instance->numbers.no_unsigned_wrap);
}

static void choose_sources(struct instance *instance, uint32_t chaining_percent)
{
    struct computation *computation = instance->computation;
    for (size_t o = 0; o < instance->count; o++) {
        const struct type *type = instance->operands[o].type;
        const struct value picked = choose_percent(computation->choices, chaining_percent)
                                        ? pick_value(computation, type, PER_ITEM, false)
                                        : (struct value){0};
        const bool is_picked = picked.id && (picked.known || may_be_unknown(instance, o));
        instance->drawn[o] =
            is_picked || type->kind == TYPE_POINTER ? NULL : new_numbers(computation, type);
        instance->operands[o] = is_picked
                                    ? picked
                                    : (struct value){.type = type,
                                                     .variability = choose_variability(computation),
                                                     .known = instance->drawn[o]};
    }
}

static size_t place_of(const struct value *operand, size_t row, size_t lane)
{
    const size_t lanes = type_lane_count(operand->type);
    return (operand->variability == PER_ITEM ? row * lanes : 0) + MIN(lane, lanes - 1);
}

// Equal and neighbouring operands are a boundary of their own.
static uint64_t draw_number(struct instance *instance, size_t operand, size_t row, size_t lane,
                            uint32_t tameness)
{
    struct computation *computation = instance->computation;
    const struct value *own = &instance->operands[operand];
    const struct value *first = instance->operands;
    const struct type *scalar = type_lane(own->type);
    const char letter = instance->row->signature[operand + 1];
    if (tameness < MOST_TAMENESS && letter == 'C')
        return choose(computation->choices, instance->numbers.width);
    if (letter == 'N' && choose_percent(computation->choices, 85))
        return (uint32_t)(choose(computation->choices, 24) - 8);
    if (tameness == 0 && operand > 0 && first->known && first->type == own->type &&
        choose_percent(computation->choices, 15)) {
        const uint64_t step = scalar->kind == TYPE_INT ? choose(computation->choices, 3) : 1;
        return truncate_bits(first->known[place_of(first, row, lane)] + step - 1, scalar->bits);
    }
    return random_number(computation, scalar, tameness);
}

static void draw_numbers(struct instance *instance, bool per_item, size_t row, size_t lane,
                         uint32_t tameness)
{
    for (size_t o = 0; o < instance->count; o++)
        if (instance->drawn[o] && (instance->operands[o].variability == PER_ITEM) == per_item)
            instance->drawn[o][place_of(&instance->operands[o], row, lane)] =
                draw_number(instance, o, row, lane, tameness);
}

static bool draw_row(struct instance *instance, size_t row, size_t lane)
{
    struct operand_numbers numbers = instance->numbers;
    for (uint32_t tameness = 0; tameness <= MOST_TAMENESS; tameness++) {
        draw_numbers(instance, true, row, lane, tameness);
        for (size_t o = 0; o < instance->count; o++) {
            const struct value *operand = &instance->operands[o];
            numbers.bits[o] = operand->known ? operand->known[place_of(operand, row, lane)]
                                             : UINT64_C(1) << (numbers.width - 1);
        }
        if (!instance->is_constrained || instance->row->is_defined(&numbers))
            return true;
    }
    return false;
}

// What all work-items share has to suit each of them.
static bool draw_lane(struct instance *instance, size_t lane)
{
    for (uint32_t tameness = 0; tameness <= MOST_TAMENESS; tameness++) {
        draw_numbers(instance, false, 0, lane, tameness);
        size_t row = 0;
        while (row < instance->computation->rows && draw_row(instance, row, lane))
            row++;
        if (row == instance->computation->rows)
            return true;
    }
    return false;
}

static bool draw_operands(struct instance *instance, uint32_t chaining_percent)
{
    choose_sources(instance, chaining_percent);
    for (size_t lane = 0; lane < type_lane_count(instance->operands->type); lane++)
        if (!draw_lane(instance, lane))
            return false;
    return true;
}

// A compiler has other ways for a vector whose lanes are all alike.
static void perhaps_splat(struct instance *instance, size_t operand)
{
    const struct value *value = &instance->operands[operand];
    if (value->variability == CONSTANT && !instance->is_constrained &&
        choose_percent(instance->computation->choices, 40))
        for (size_t l = 1; l < type_lane_count(value->type); l++)
            instance->drawn[operand][l] = instance->drawn[operand][0];
}

static void decorate(struct instance *instance, uint32_t id)
{
    struct builder *builder = instance->computation->builder;
    struct choices *choices = instance->computation->choices;
    if (instance->numbers.no_signed_wrap)
        builder_decorate(builder, OPERANDS(id, SpvDecorationNoSignedWrap));
    if (instance->numbers.no_unsigned_wrap)
        builder_decorate(builder, OPERANDS(id, SpvDecorationNoUnsignedWrap));
    if (instance->numbers.saturates)
        builder_decorate(builder, OPERANDS(id, SpvDecorationSaturatedConversion));
    // Without a mode, an inexact half is not compared.
    const bool is_half =
        type_lane(instance->result)->kind == TYPE_FLOAT && type_lane(instance->result)->bits == 16;
    if ((instance->row->flags & MAY_ROUND) && choose_percent(choices, is_half ? 90 : 55))
        builder_decorate(builder, OPERANDS(id, SpvDecorationFPRoundingMode, choose(choices, 4)));
}

static void add_instance(struct instance *instance)
{
    struct computation *computation = instance->computation;
    struct location second = {0};
    for (size_t o = 0; o < instance->count; o++) {
        struct value *operand = &instance->operands[o];
        if (instance->drawn[o]) {
            perhaps_splat(instance, o);
            const bool differs_by_item = operand->variability == PER_ITEM;
            *operand =
                input_with(computation, operand->type, operand->variability, instance->drawn[o]);
            // With no room for it, its first row stands for all, and need not suit the others.
            if (instance->is_constrained && differs_by_item && operand->variability != PER_ITEM)
                return;
        } else if (operand->type->kind == TYPE_POINTER) {
            second = private_variable(computation->generator, operand->type->element);
            operand->id = second.pointer;
        } else {
            note_use(computation, *operand);
        }
    }
    struct value result = emit_operation(computation, instance->row->operation, instance->result,
                                         instance->operands, instance->count);
    decorate(instance, result.id);
    if (instance->numbers.saturates)
        result.known = NULL;
    if (result.type->kind != TYPE_STRUCT)
        add_result(computation, result);
    for (uint32_t m = 0; result.type->kind == TYPE_STRUCT && m < result.type->count; m++) {
        struct value member = result;
        member.type = result.type->members[m];
        member.id = builder_value(computation->builder, SpvOpCompositeExtract, member.type,
                                  OPERANDS(result.id, m));
        add_result(computation, member);
    }
    if (second.pointer)
        add_result(computation, unknown_value(load_whole(computation->generator, second, false),
                                              second.type, false));
}

void add_operation(struct computation *computation)
{
    struct choices *choices = computation->choices;
    const uint32_t favourite = choose(choices, (uint32_t)computation->favourites.count);
    struct instance instance = {.computation = computation,
                                .row = choose_percent(choices, FAVOURITE_PERCENT)
                                           ? computation->favourites.items[favourite]
                                           : random_row(computation)};
    if (!choose_types(&instance))
        return;
    choose_decorations(&instance);
    if (draw_operands(&instance, CHAINING_PERCENT) || draw_operands(&instance, 0))
        add_instance(&instance);
}
