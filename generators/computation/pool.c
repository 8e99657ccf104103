// The values that a statement can use, and what is known of them.
#include "case/floats.h"
#include "case/integers.h"
#include "generators/computation/computation.h"

enum { MOST_OPERANDS = 16 };

static uint32_t in_frame(struct computation *computation, struct frame *frame, uint32_t id,
                         const struct type *type)
{
    if (!frame)
        return id;
    const uint32_t argument = in_frame(computation, frame->caller, id, type);
    for (size_t a = 0; a < frame->arguments.count; a++)
        if (frame->arguments.items[a] == argument)
            return frame->parameters.items[a].id;
    const struct parameter parameter = {builder_id(computation->builder), type};
    APPEND(computation->generator->arena, frame->arguments, argument);
    APPEND(computation->generator->arena, frame->parameters, parameter);
    return parameter.id;
}

uint32_t in_function(struct computation *computation, uint32_t id, const struct type *type)
{
    return in_frame(computation, computation->frame, id, type);
}

struct value item_index(struct computation *computation)
{
    const struct type *int32 = int32_type(computation->generator);
    return unknown_value(in_function(computation, computation->item, int32), int32, true);
}

uint64_t *follow_numbers(struct computation *computation, uint32_t operation,
                         const struct type *type, const struct value *operands, size_t count)
{
    const struct value *last = &operands[count - 1];
    if (operation >= OPERATION_STD || count > 2 || !operands->known || !last->known)
        return NULL;
    const uint32_t width = type_lane(operands->type)->bits;
    if (!integer_evaluate((SpvOp)operation, 1, 1, width, &(uint64_t){0}))
        return NULL;
    uint64_t *numbers = new_numbers(computation, type);
    for (size_t i = 0; i < computation->rows * type_lane_count(type); i++) {
        if (!integer_evaluate((SpvOp)operation, operands->known[i], last->known[i], width,
                              &numbers[i]))
            return NULL;
        numbers[i] = truncate_bits(numbers[i], type_lane(type)->bits);
    }
    return numbers;
}

struct value emit_operation(struct computation *computation, uint32_t operation,
                            const struct type *type, const struct value *operands, size_t count)
{
    struct value result = {.type = type, .is_certain = !type_holds(type, TYPE_FLOAT)};
    // Drivers may differ on the bits of a NaN, but not on how it compares.
    const bool compares = (operation >= SpvOpFOrdEqual && operation <= SpvOpFUnordGreaterThanEqual);
    uint32_t ids[MOST_OPERANDS];
    for (size_t o = 0; o < count; o++) {
        ids[o] = operands[o].id;
        result.variability = MAX(result.variability, operands[o].variability);
        result.is_certain &=
            operands[o].is_certain && (compares || !type_holds(operands[o].type, TYPE_FLOAT));
    }
    result.id = operation >= OPERATION_STD
                    ? builder_std(computation->builder, operation - OPERATION_STD, type,
                                  (struct operands){ids, count})
                    : builder_value(computation->builder, (SpvOp)operation, type,
                                    (struct operands){ids, count});
    result.known = follow_numbers(computation, operation, type, operands, count);
    return result;
}

struct value unknown_value(uint32_t id, const struct type *type, bool is_certain)
{
    return (struct value){id, type, PER_ITEM, is_certain && !type_holds(type, TYPE_FLOAT), NULL};
}

void offer_value(struct computation *computation, struct value value)
{
    APPEND(computation->generator->arena, computation->pool, (struct pooled_value){.value = value});
}

void add_result(struct computation *computation, struct value value)
{
    APPEND(computation->generator->arena, computation->pool,
           (struct pooled_value){.value = value, .is_result = true});
    if (computation->context.executions > 1)
        mix_into_state(computation, value);
}

struct value pick_value(struct computation *computation, const struct type *type,
                        enum variability most, bool must_be_certain)
{
    const struct pooled_value *chosen = NULL;
    for (size_t i = computation->pool.count; i-- > computation->context.first_value;) {
        const struct pooled_value *next = &computation->pool.items[i];
        if (next->value.type != type || next->value.variability > most ||
            (must_be_certain && !next->value.is_certain))
            continue;
        chosen = next;
        if (choose_percent(computation->choices, 55))
            break;
    }
    return chosen ? chosen->value : (struct value){0};
}

void note_use(struct computation *computation, struct value value)
{
    for (size_t i = computation->context.first_value; i < computation->pool.count; i++)
        computation->pool.items[i].is_used |= computation->pool.items[i].value.id == value.id;
}

struct value any_value(struct computation *computation, const struct type *type,
                       enum variability most, bool must_be_certain)
{
    const struct value picked = choose_percent(computation->choices, 65)
                                    ? pick_value(computation, type, most, must_be_certain)
                                    : (struct value){0};
    if (picked.id)
        return picked;
    const enum variability variability = choose_variability(computation);
    return random_input(computation, type, MIN(variability, most));
}

struct value resize(struct computation *computation, struct value value, const struct type *type,
                    bool is_signed)
{
    return value.type == type
               ? value
               : EMIT(computation, is_signed ? SpvOpSConvert : SpvOpUConvert, type, value);
}

void close_scope(struct computation *computation, size_t count)
{
    for (size_t i = count; i < computation->pool.count; i++) {
        const struct pooled_value *next = &computation->pool.items[i];
        if (next->is_result && (computation->observes_all || !next->is_used))
            store_output(computation, next->value);
    }
    computation->pool.count = count;
}
