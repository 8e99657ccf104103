// printf. A call that is undefined does not stop the reference: drivers cope with most of them, and
// the buffers can still be compared.
#include "oracle/interpreter/ranges.h"
#include "oracle/printf/printout.h"

#include <math.h>

// A driver may keep a call as its text, or as its format and its arguments.
enum { BYTES_PER_CALL = 32, BYTES_PER_VALUE = 16, STEPS_PER_VALUE = 50 };

static struct piece open_piece(struct machine *machine)
{
    machine->reference->printout->open_values++;
    return (struct piece){PIECE_OPEN, "?", NULL};
}

static struct piece float_piece(struct machine *machine, const struct instruction *instruction,
                                uint32_t operand, size_t lane, const struct directive *directive)
{
    struct samples samples;
    if (!range_sample(machine, instruction, operand, lane, false, &samples))
        return open_piece(machine);
    struct printed_float number = {.directive = *directive,
                                   .low = samples.values[0],
                                   .high = samples.values[0],
                                   .bits =
                                       value_width(machine_operand(machine, instruction, operand)),
                                   .is_exact = samples.count == 1 && !samples.is_interval};
    number.directive.text = arena_strdup(machine->reference_arena, directive->text);
    for (size_t s = 1; s < samples.count; s++) {
        number.low = fmin(number.low, samples.values[s]);
        number.high = fmax(number.high, samples.values[s]);
    }
    return convert_float_value(machine->reference_arena, number, samples.values[0]);
}

static struct piece value_piece(struct machine *machine, const struct instruction *instruction,
                                uint32_t operand, size_t index, const struct directive *directive)
{
    machine_spend(machine, STEPS_PER_VALUE);
    if (converts_float(directive->conversion))
        return float_piece(machine, instruction, operand, index, directive);
    const struct lane lane = value_lane(machine_operand(machine, instruction, operand), index);
    if (directive->conversion == 'p' || (directive->conversion != 's' && !tag_is_known(lane.tag)))
        return open_piece(machine);
    return (struct piece){PIECE_LITERAL,
                          convert_plain(machine->reference_arena, directive, lane.bits), NULL};
}

static void record_call(struct machine *machine, const struct instruction *instruction,
                        const struct printf_call *call)
{
    struct arena *arena = machine->reference_arena;
    struct printout *printout = machine->reference->printout;
    struct printed_call printed = {.item = machine->item->number};
    for (size_t d = 0; d < COUNT_OF(printed.global_id); d++)
        printed.global_id[d] = machine_global_id(machine, d);
    printout->bytes += BYTES_PER_CALL + strlen(call->format);
    uint32_t operand = 0;
    for (size_t d = 0; d < call->directives.count; d++) {
        const struct directive *directive = &call->directives.items[d];
        if (!directive->conversion) {
            pieces_add(arena, &printed.pieces,
                       (struct piece){PIECE_LITERAL, arena_strdup(arena, directive->text), NULL});
            continue;
        }
        operand++;
        for (size_t lane = 0; lane < directive->lanes; lane++) {
            const struct piece piece = value_piece(machine, instruction, operand, lane, directive);
            printout->bytes += BYTES_PER_VALUE + strlen(piece.text);
            pieces_add(arena, &printed.pieces,
                       (struct piece){PIECE_LITERAL, lane ? "," : "", NULL});
            pieces_add(arena, &printed.pieces, piece);
        }
    }
    if (printed.pieces.count > 0)
        APPEND(arena, printout->calls, printed);
}

static const struct printf_call *read_call(struct machine *machine)
{
    const uint32_t id = machine->current->id;
    if (!machine->printf_calls)
        machine->printf_calls =
            machine_alloc(machine, machine->test->module.bound, sizeof(struct printf_call *));
    if (!machine->printf_calls[id]) {
        const struct printf_call call =
            printf_call_read(machine->arena, machine->test, machine->current);
        machine->printf_calls[id] = arena_copy(machine->arena, &call, sizeof call);
    }
    return machine->printf_calls[id];
}

static void run_printf(struct machine *machine, const struct instruction *instruction)
{
    struct reference *reference = machine->reference;
    if (!machine->item || !is_printf(&machine->test->module, machine->current) ||
        machine->test->types[instruction->type]->kind != TYPE_INT)
        machine_unsupported(machine, "printf needs a work-item, a format and an integer result");
    if (!reference->printout || reference->printout->step != machine->step) {
        const struct printout fresh = {.step = machine->step, .earlier = reference->printout};
        reference->printout = arena_copy(machine->reference_arena, &fresh, sizeof fresh);
    }
    struct printout *printout = reference->printout;
    const struct printf_call *call = read_call(machine);
    if (call->problem && !printout->problem)
        printout->problem = arena_strdup(machine->reference_arena, call->problem);
    if (!call->problem && printout->bytes <= MOST_PRINTF_BYTES)
        record_call(machine, instruction, call);
    const bool may_fail = call->problem || printout->bytes > MOST_PRINTF_BYTES;
    value_set_lane(machine_result(machine, instruction), 0,
                   (struct lane){0, may_fail ? TAG_UNSPECIFIED : TAG_COMPUTED});
}

const struct operation print_operations[] = {
    {STD(Printf), run_printf},
    {0},
};
