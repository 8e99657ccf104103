// Passes that follow the trace of the run that gave a wrong value.
#include "case/edit/new_buffers.h"

static const struct event *event_at(const struct draft *draft, size_t index)
{
    return &draft->slice->trace->events.items[index];
}

static size_t count_events(const struct draft *draft)
{
    return draft->slice ? draft->slice->trace->events.count : 0;
}

// A branch that always went one way goes only there, and what it never reached goes.
void drop_untaken_paths(struct draft *draft)
{
    // By position: the label that it went to, or UINT32_MAX if there were several.
    uint32_t *targets = NEW(draft->arena, uint32_t, draft->module.code.count);
    for (size_t e = 1; e < count_events(draft); e++) {
        const struct event *event = event_at(draft, e);
        uint32_t *target = &targets[draft_position(draft, event->instruction)];
        *target = !*target || *target == event->target ? event->target : UINT32_MAX;
    }
    FOR_EACH_BLOCK (block, draft->flow.ranked) {
        const uint32_t target = targets[block->terminator];
        if (block->successors.count > 1 && target && target != UINT32_MAX && draft_takes(draft))
            draft_branch(draft, block, draft->flow.by_label[target]);
    }
    draft->then = merge_blocks;
}

// The branches by which the wrong work-item came to a block, until it wrote the wrong value.
static struct words find_arrivals(struct draft *draft, const struct block *block)
{
    struct words arrivals = {0};
    const uint32_t writer = draft->slice->writer;
    for (uint32_t e = 1; e < writer; e++)
        if (event_at(draft, e)->item == event_at(draft, writer)->item &&
            event_at(draft, e)->target == block->label)
            APPEND(draft->arena, arrivals, e);
    return arrivals;
}

static void start_loop_as_after(struct draft *draft, const struct block *header, uint32_t arrival)
{
    // Its phis come next, but for constants that they are the first to use.
    for (uint32_t e = arrival + 1;
         !event_at(draft, e)->item || event_at(draft, e)->instruction->op == SpvOpPhi; e++) {
        const struct event *event = event_at(draft, e);
        const struct type *type = draft->test->types[event->instruction->type];
        if (!event->item || !event->value || type_holds(type, TYPE_POINTER))
            continue;
        struct instruction *phi = draft_edit(draft, event->instruction);
        for (uint32_t o = 0; o + 1 < phi->count; o += 2)
            if (!block_is_in_loop(draft->flow.by_label[phi->operands[o + 1]], header))
                phi->operands[o] = draft_value(draft, type, event->value);
    }
}

// A loop starts with the values of a later iteration. The last sites are tried first, so this is a
// binary search for the one that goes wrong. A loop in which none does is left with its last, and
// then its back edge is an untaken path.
void skip_iterations(struct draft *draft)
{
    for (size_t r = draft->flow.ranked.count; draft->slice && r-- > 0;) {
        const struct block *header = draft->flow.ranked.items[r];
        if (header->loop != header)
            continue;
        const struct words arrivals = find_arrivals(draft, header);
        for (size_t skipped = 1; skipped + 1 < arrivals.count; skipped *= 2)
            if (draft_takes(draft))
                start_loop_as_after(draft, header, arrivals.items[skipped]);
        if (arrivals.count > 1 && draft_takes(draft))
            start_loop_as_after(draft, header, arrivals.items[arrivals.count - 1]);
    }
}

// By id: the value that each work-item last gave it. Those that never did get another's.
static struct values *find_values_by_item(struct draft *draft, size_t items)
{
    struct values *by_id = NEW(draft->arena, struct values, draft->test->module.bound);
    for (size_t e = 1; e < count_events(draft); e++) {
        const struct event *event = event_at(draft, e);
        struct values *values = &by_id[event->instruction->id];
        if (!event->item || !event->value)
            continue;
        while (values->count < items)
            APPEND(draft->arena, *values, event->value);
        values->items[event->item - 1] = event->value;
    }
    return by_id;
}

static bool is_used_outside(const struct draft *draft, uint32_t id)
{
    for (size_t i = 0; i < draft->module.code.count; i++) {
        const struct instruction *user = &draft->module.code.items[i];
        for (uint32_t o = 0; !user->removed && o < user->count; o++)
            if (user->is_id[o] && user->operands[o] == id && !is_mention(user, o))
                return true;
    }
    return false;
}

// Where a value must not be a constant, or must differ between work-items, it comes from a buffer.
// All that led to it goes.
void load_values(struct draft *draft)
{
    if (!draft->slice)
        return;
    const struct step *run = &draft->test->launch.steps.items[draft->slice->trace->step];
    const size_t items = step_work_items(run);
    if (items != run->global[0])
        return;
    const struct values *values = find_values_by_item(draft, items);
    struct new_buffers buffers = {.draft = draft,
                                  .kernel = module_kernel(&draft->test->module, run->kernel)};
    const struct instruction *end = buffers.kernel;
    for (; end->op != SpvOpFunctionEnd; end++)
        if (values[end->id].count && type_is_plain(draft->test->types[end->type]) &&
            !draft_block(draft, end)->loop && !reads_built_in(&draft->test->module, end) &&
            draft_takes(draft))
            draft_edit(draft, end)->removed = true;
    for (const struct instruction *next = buffers.kernel; next < end; next++)
        if (draft_edit(draft, next)->removed && is_used_outside(draft, next->id))
            draft_replace(draft, next->id,
                          buffers_load(&buffers, draft->test->types[next->type], values[next->id],
                                       items, SpvOpINotEqual));
    const uint32_t kept = (uint32_t)function_parameter_count(buffers.kernel);
    const size_t label = draft_position(draft, buffers.kernel) + 1 + kept;
    size_t start = label + 1;
    while (draft_original(draft, start)->op == SpvOpVariable)
        start++;
    buffers_place(&buffers, kept, label, start);
}
