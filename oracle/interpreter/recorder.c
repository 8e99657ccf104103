// Writes down what a run does, as case/trace.h describes it.
#include "oracle/interpreter/memory.h"

enum { MOST_EVENTS = 1 << 18, MOST_VALUE_BYTES = 256 };

static struct event *event_at(const struct machine *machine, uint32_t index)
{
    return &machine->recorder->trace.events.items[index];
}

static uint32_t add_event(struct machine *machine, struct event event)
{
    struct trace *trace = &machine->recorder->trace;
    for (uint32_t s = 0; s < event.source_count; s++)
        event.dependence = MAX(event.dependence, event_at(machine, event.sources[s])->dependence);
    APPEND(machine->reference_arena, trace->events, event);
    return (uint32_t)trace->events.count - 1;
}

static const uint8_t *copy_value(const struct machine *machine, const struct value *value)
{
    return value->type && value->type->size <= MOST_VALUE_BYTES
               ? arena_copy(machine->reference_arena, value->bytes, value->type->size)
               : NULL;
}

static enum dependence dependence_of_global(const struct machine *machine,
                                            const struct instruction *global)
{
    if (machine_decoration(machine, global, SpvDecorationBuiltIn))
        return ON_ITEM;
    return global->op == SpvOpFunctionParameter ||
                   (global->op == SpvOpVariable &&
                    global->operands[0] != SpvStorageClassUniformConstant)
               ? ON_UNIFORMS
               : ON_CONSTANTS;
}

// The event that gave an id the value that it has now.
static uint32_t source_of(struct machine *machine, uint32_t id)
{
    const struct local *local = &machine->item->locals[id];
    if (local->event) {
        // The result of a collective has come while its work-item waited.
        if (!event_at(machine, local->event)->value)
            event_at(machine, local->event)->value = copy_value(machine, &local->value);
        return local->event;
    }
    uint32_t *global = &machine->recorder->globals[id];
    const struct instruction *definition = module_definition(&machine->test->module, id);
    if (!*global && machine->globals[id].type)
        *global = add_event(
            machine, (struct event){.instruction = definition,
                                    .value = copy_value(machine, &machine->globals[id]),
                                    .dependence = dependence_of_global(machine, definition)});
    return *global;
}

static struct event new_event(const struct machine *machine, const struct instruction *instruction,
                              const uint32_t *more_sources, size_t more)
{
    const struct event event = {
        .instruction = instruction,
        .sources = NEW(machine->reference_arena, uint32_t, instruction->count + more),
        .source_count = instruction->count + (uint32_t)more,
        .decision = machine->item->decision,
        .item = machine->item->number};
    for (size_t s = 0; s < more; s++)
        event.sources[instruction->count + s] = more_sources[s];
    return event;
}

// For an instruction whose work-item has its result now, or waits for it.
static void define(struct machine *machine, uint32_t index)
{
    struct event *event = event_at(machine, index);
    struct local *local = &machine->item->locals[event->instruction->id];
    local->event = index;
    event->value = machine->item->barrier ? NULL : copy_value(machine, &local->value);
}

static void pass_on(struct machine *machine, const struct instruction *to, uint32_t source)
{
    define(machine, add_event(machine, new_event(machine, to, &source, 1)));
}

// A block's phis all read before any of them writes.
static void note_phis(struct machine *machine, uint32_t from)
{
    const struct work_item *item = machine->item;
    const uint32_t first = (uint32_t)machine->recorder->trace.events.count;
    for (const struct instruction *phi = module_definition(&machine->test->module, item->block);
         phi < item->next; phi++) {
        if (phi->op != SpvOpPhi)
            continue;
        struct event event = new_event(machine, phi, NULL, 0);
        event.dependence = event_at(machine, item->decision)->dependence;
        for (uint32_t o = 0; o + 1 < phi->count; o += 2)
            if (phi->operands[o + 1] == from)
                event.sources[o] = source_of(machine, phi->operands[o]);
        add_event(machine, event);
    }
    for (uint32_t e = first; e < machine->recorder->trace.events.count; e++)
        if (event_at(machine, e)->instruction->op == SpvOpPhi)
            define(machine, e);
}

static void note_parameters(struct machine *machine, const struct event *call)
{
    const struct instruction *callee =
        module_definition(&machine->test->module, call->instruction->operands[0]);
    for (uint32_t a = 1; a < call->instruction->count; a++)
        pass_on(machine, function_parameter(callee, a - 1), call->sources[a]);
}

void recorder_start(struct machine *machine, size_t arguments)
{
    struct recorder *recorder = machine->recorder;
    recorder->trace = (struct trace){.step = machine->step};
    recorder->globals = NEW(machine->reference_arena, uint32_t, machine->test->module.bound);
    APPEND(machine->reference_arena, recorder->trace.events, (struct event){0});
    for (size_t a = 0; a < arguments; a++)
        APPEND(machine->reference_arena, recorder->trace.writers, NULL);
}

void recorder_execute(struct machine *machine, const struct instruction *instruction)
{
    struct recorder *recorder = machine->recorder;
    struct work_item *item = machine->item;
    if (recorder->trace.events.count > MOST_EVENTS)
        machine_unsupported(machine, "the run is too long to record");
    const uint32_t from = item->block;
    const struct instruction *call = item->frames.items[item->frames.count - 1].call;
    struct words *sources = &recorder->sources;
    sources->count = 0;
    for (uint32_t o = 0; o < instruction->count; o++) {
        const uint32_t source =
            instruction->is_id[o] ? source_of(machine, instruction->operands[o]) : 0;
        APPEND(machine->reference_arena, *sources, source);
    }
    machine_execute(machine, instruction);

    struct event event = new_event(machine, instruction, sources->items + instruction->count,
                                   sources->count - instruction->count);
    for (uint32_t o = 0; o < instruction->count; o++)
        event.sources[o] = sources->items[o];
    const bool decides =
        instruction->op == SpvOpBranchConditional || instruction->op == SpvOpSwitch;
    event.target = decides || instruction->op == SpvOpBranch ? item->block : 0;
    const uint32_t index = add_event(machine, event);
    item->decision = decides ? index : item->decision;
    if (event.target)
        note_phis(machine, from);
    else if (instruction->op == SpvOpFunctionCall)
        note_parameters(machine, &event);
    else if (instruction->op == SpvOpReturnValue && call)
        pass_on(machine, call, event.sources[0]);
    else if (instruction->id)
        define(machine, index);
}

void recorder_note_access(struct machine *machine, struct object *object, size_t offset,
                          size_t size, enum access access)
{
    struct words *sources = &machine->recorder->sources;
    if (!object->writers)
        object->writers = machine_alloc(machine, object->size, sizeof *object->writers);
    // The current instruction's event is the next, so it has no index yet.
    const uint32_t current = (uint32_t)machine->recorder->trace.events.count;
    uint32_t last = 0;
    for (uint32_t *writer = object->writers + offset; size-- > 0; writer++) {
        if (access != ACCESS_WRITE && *writer && *writer < current && *writer != last)
            APPEND(machine->reference_arena, *sources, last = *writer);
        if (access_writes(access))
            *writer = current;
    }
}
