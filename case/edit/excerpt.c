#include "case/edit/excerpt.h"

#include "case/edit/new_buffers.h"

enum {
    MOST_ITEMS = 256,
    GROUP_ITEMS = 16, // enough for a driver to use its vector unit
};

static bool is_value_operand(const struct instruction *instruction, uint32_t operand)
{
    return instruction->is_id[operand] && !(instruction->op == SpvOpExtInst && operand == 0);
}

// Whether its result follows from its operands, which are scalars and vectors.
static bool is_pure(const struct test_case *test, const struct trace *trace, uint32_t index)
{
    const struct event *event = &trace->events.items[index];
    const struct instruction *instruction = event->instruction;
    if (!event->item || !event->value || !instruction->count || instruction->op == SpvOpPhi ||
        type_holds(test->types[instruction->type], TYPE_POINTER))
        return false;
    for (uint32_t o = 0; o < instruction->count; o++) {
        const struct event *source = &trace->events.items[event->sources[o]];
        if (is_value_operand(instruction, o) &&
            !(source->value && type_is_plain(test->types[source->instruction->type])))
            return false;
    }
    return true;
}

static bool have_same_operands(const struct test_case *test, const struct event *events,
                               const struct event *a, const struct event *b)
{
    for (uint32_t o = 0; o < a->instruction->count; o++) {
        const struct event *source = &events[a->sources[o]];
        if (is_value_operand(a->instruction, o) &&
            memcmp(source->value, events[b->sources[o]].value,
                   test->types[source->instruction->type]->size) != 0)
            return false;
    }
    return true;
}

// These are the work of a register allocator, and seldom wrong on their own.
static bool only_moves(SpvOp op)
{
    return op == SpvOpCompositeExtract || op == SpvOpCompositeConstruct || op == SpvOpCopyObject;
}

struct excerpts excerpts_of(struct arena *arena, const struct test_case *test,
                            const struct slice *slice)
{
    const struct event *events = slice->trace->events.items;
    struct excerpts excerpts = {0};
    size_t *numbers = NEW(arena, size_t, test->module.bound); // by id, from 1
    for (uint32_t e = 1; e < slice->trace->events.count; e++) {
        const struct instruction *instruction = events[e].instruction;
        if (!slice->holds[e] || only_moves(instruction->op) || !is_pure(test, slice->trace, e))
            continue;
        if (!numbers[instruction->id]) {
            APPEND(arena, excerpts, (struct excerpt){.depth = 1, .most = ON_ITEM});
            numbers[instruction->id] = excerpts.count;
        }
        struct words *known = &excerpts.items[numbers[instruction->id] - 1].events;
        bool is_new = known->count < MOST_ITEMS;
        for (size_t k = 0; k < known->count && is_new; k++)
            is_new = !have_same_operands(test, events, &events[e], &events[known->items[k]]);
        if (is_new)
            APPEND(arena, *known, e);
    }
    return excerpts;
}

struct writer {
    struct new_buffers buffers;
    const struct event *events;
    const struct trace *trace;
    const struct excerpt *excerpt;
    const struct instruction *root;
    size_t lanes; // that each event is split into
    size_t items;
    uint32_t *ids; // by id of the original: what stands for it
};

static const struct type *type_in_excerpt(const struct writer *writer, const uint32_t *events)
{
    const struct type *type =
        writer->buffers.draft->test->types[writer->events[*events].instruction->type];
    return writer->excerpt->is_scalar ? type_lane(type) : type;
}

// Here and below, `events` has one event of the same instruction for each of the excerpt's.
static uint32_t add_input(struct writer *writer, const uint32_t *events)
{
    struct draft *draft = writer->buffers.draft;
    const struct type *type = type_in_excerpt(writer, events);
    const size_t own_lanes =
        type_lane_count(draft->test->types[writer->events[*events].instruction->type]);
    const size_t rows = writer->excerpt->events.count * writer->lanes;
    const struct values values = {NEW(draft->arena, const uint8_t *, rows), rows, rows};
    enum dependence dependence = writer->excerpt->least;
    for (size_t v = 0; v < rows; v++) {
        const struct event *event = &writer->events[events[v / writer->lanes]];
        values.items[v] = event->value + v % writer->lanes % own_lanes * type->size;
        dependence = memcmp(values.items[v], values.items[0], type->size) != 0
                         ? ON_ITEM
                         : MAX(dependence, event->dependence);
    }
    dependence = MIN(dependence, writer->excerpt->most);
    const uint32_t id =
        dependence == ON_CONSTANTS
            ? draft_value(draft, type, values.items[0])
            : buffers_load(&writer->buffers, type, values,
                           dependence == ON_ITEM ? writer->items : 1,
                           writer->root->op == SpvOpINotEqual ? SpvOpIEqual : SpvOpINotEqual);
    if (writer->excerpt->is_control)
        buffers_store(&writer->buffers, type, id, writer->items);
    return id;
}

static uint32_t add_value(struct writer *writer, const uint32_t *events, size_t depth)
{
    struct draft *draft = writer->buffers.draft;
    const struct instruction *original = writer->events[*events].instruction;
    uint32_t *id = &writer->ids[original->id];
    if (*id)
        return *id;
    if (depth == 0 || !is_pure(draft->test, writer->trace, *events))
        return *id = add_input(writer, events);
    struct instruction copy = instruction_copy(draft->arena, original);
    copy.type = type_in_excerpt(writer, events)->id;
    for (uint32_t o = 0; o < copy.count; o++) {
        if (!is_value_operand(original, o))
            continue;
        uint32_t *sources = NEW(draft->arena, uint32_t, writer->excerpt->events.count);
        for (size_t e = 0; e < writer->excerpt->events.count; e++)
            sources[e] = writer->events[events[e]].sources[o];
        copy.operands[o] = add_value(writer, sources, depth - 1);
    }
    if (writer->excerpt->is_control)
        return add_input(writer, events);
    // The copy takes over the id, and so the decorations.
    draft_edit(draft, original)->id = 0;
    APPEND(draft->arena, writer->buffers.code, copy);
    return *id = copy.id;
}

// A driver may treat even a uniform value in another way when it has several work-items.
static size_t count_items(const struct writer *writer, const struct step *run)
{
    const struct excerpt *excerpt = writer->excerpt;
    const size_t rows = excerpt->events.count * writer->lanes;
    const bool has_several = rows > 1 || excerpt->least == ON_ITEM || step_work_items(run) > 1;
    return has_several && excerpt->most == ON_ITEM ? MIN(align_up(rows, GROUP_ITEMS), MOST_ITEMS)
                                                   : 1;
}

// Returns the position of the kernel's end.
static size_t leave_empty_kernel(struct draft *draft, const struct instruction *kernel)
{
    draft->is_unused = NEW(draft->arena, bool, draft->test->module.bound);
    size_t end = 0;
    FOR_EACH_INSTRUCTION (next, draft) {
        if (next->op == SpvOpFunction)
            draft_remove_function(draft, next);
        if (next > kernel && next->op == SpvOpFunctionEnd && !end)
            end = draft_position(draft, next);
        const bool sets_size =
            (next->op == SpvOpExecutionMode || next->op == SpvOpExecutionModeId) &&
            (next->operands[1] == SpvExecutionModeLocalSize ||
             next->operands[1] == SpvExecutionModeLocalSizeId);
        if (sets_size || (next->op == SpvOpEntryPoint && next->operands[1] != kernel->id))
            draft_edit(draft, next)->removed = true;
    }
    draft_edit(draft, kernel)->removed = draft->module.code.items[end].removed = false;
    return end;
}

static void write_excerpt(struct draft *draft, const struct trace *trace,
                          const struct excerpt *excerpt)
{
    const struct test_case *test = draft->test;
    const struct launch before = draft->launch;
    const struct step *run = &before.steps.items[trace->step];
    struct writer writer = {
        .buffers = {.draft = draft, .kernel = module_kernel(&test->module, run->kernel)},
        .events = trace->events.items,
        .trace = trace,
        .excerpt = excerpt,
        .root = trace->events.items[excerpt->events.items[0]].instruction,
        .ids = NEW(draft->arena, uint32_t, test->module.bound)};
    writer.lanes = excerpt->is_scalar ? type_lane_count(test->types[writer.root->type]) : 1;
    writer.items = count_items(&writer, run);
    const size_t end = leave_empty_kernel(draft, writer.buffers.kernel);

    draft->launch = (struct launch){0};
    APPEND(
        draft->arena, draft->launch.steps,
        (struct step){.kind = STEP_BUILD, .options = launch_build(&before, trace->step)->options});
    APPEND(draft->arena, draft->launch.steps,
           (struct step){.kind = STEP_RUN,
                         .kernel = run->kernel,
                         .dimensions = 1,
                         .global = {writer.items},
                         .local = {writer.items > 1 ? GROUP_ITEMS : 0}});
    APPEND(draft->arena, writer.buffers.code,
           (struct instruction){.op = SpvOpLabel, .id = draft->module.bound++});
    const uint32_t result = add_value(&writer, excerpt->events.items, excerpt->depth);
    if (!excerpt->is_control)
        buffers_store(&writer.buffers, type_in_excerpt(&writer, excerpt->events.items), result,
                      writer.items);
    APPEND(draft->arena, writer.buffers.code, (struct instruction){.op = SpvOpReturn});
    buffers_place(&writer.buffers, 0, end, end);
}

struct test_case *excerpt_case(struct arena *arena, const struct test_case *test,
                               const struct trace *trace, const struct excerpt *excerpt)
{
    struct draft draft = draft_new(arena, test, 0, 0);
    write_excerpt(&draft, trace, excerpt);
    return draft_finish(&draft);
}

static void offer(struct draft *draft, struct excerpt excerpt)
{
    if (draft_takes(draft))
        write_excerpt(draft, draft->slice->trace, &excerpt);
}

// Once few instructions are left, it pays to ask for more at once.
static void offer_plainer(struct draft *draft, struct excerpt excerpt)
{
    const struct event *first = &draft->slice->trace->events.items[excerpt.events.items[0]];
    const bool is_vector = draft->test->types[first->instruction->type]->kind == TYPE_VECTOR;
    for (excerpt.most = ON_CONSTANTS;
         excerpt.events.count == 1 && excerpt.most <= MIN(first->dependence, ON_UNIFORMS);
         excerpt.most++)
        offer(draft, excerpt);
    excerpt.most = ON_ITEM;
    excerpt.is_scalar = true;
    if (is_vector)
        offer(draft, excerpt);
}

// The instruction may be innocent, and only keep a type or a value in the case.
static void offer_operands(struct draft *draft, const struct excerpt *excerpt)
{
    const struct event *event = &draft->slice->trace->events.items[excerpt->events.items[0]];
    for (uint32_t o = 0; o < event->instruction->count; o++)
        if (is_value_operand(event->instruction, o))
            offer(draft, (struct excerpt){.events = {&event->sources[o], 1, 1}, .most = ON_ITEM});
}

static bool has_pure_operand(const struct draft *draft, const struct excerpt *excerpt)
{
    const struct trace *trace = draft->slice->trace;
    const struct event *event = &trace->events.items[excerpt->events.items[0]];
    for (uint32_t o = 0; o < event->instruction->count; o++)
        if (event->sources[o] && is_pure(draft->test, trace, event->sources[o]))
            return true;
    return false;
}

// The last sites are tried first: each instruction alone, and then with those that it is computed
// from, since an optimiser matches idioms.
void keep_excerpt(struct draft *draft)
{
    enum { FEW = 3, MOST_ALONE = 72, MOST_IDIOMS = 24, IDIOM_DEPTH = 3 };
    if (!draft->slice)
        return;
    const struct excerpts all = excerpts_of(draft->arena, draft->test, draft->slice);
    for (size_t e = all.count - MIN(all.count, MOST_IDIOMS); e < all.count; e++) {
        struct excerpt idiom = all.items[e];
        idiom.depth = IDIOM_DEPTH;
        if (has_pure_operand(draft, &idiom))
            offer(draft, idiom);
    }
    for (size_t e = all.count - MIN(all.count, MOST_ALONE); e < all.count; e++) {
        offer(draft, all.items[e]);
        if (all.count <= FEW)
            offer_plainer(draft, all.items[e]);
        if (all.count == 1)
            offer_operands(draft, &all.items[e]);
    }
}
