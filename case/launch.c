#include "case/launch.h"

static const char *copy_optional(struct arena *arena, const char *string)
{
    return string ? arena_strdup(arena, string) : NULL;
}

struct launch launch_copy(struct arena *arena, const struct launch *launch)
{
    struct launch copy = {0};
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *original = &launch->steps.items[s];
        struct step step = *original;
        step.spec_value.data = arena_copy(arena, step.spec_value.data, step.spec_value.size);
        step.options = copy_optional(arena, step.options);
        step.kernel = copy_optional(arena, step.kernel);
        step.refusals.items = arena_copy(arena, step.refusals.items,
                                         step.refusals.count * sizeof *step.refusals.items);
        step.refusals.capacity = step.refusals.count;
        step.arguments.count = step.arguments.capacity = 0;
        for (size_t a = 0; a < original->arguments.count; a++) {
            struct argument argument = original->arguments.items[a];
            argument.value = tree_copy(arena, &argument.value);
            argument.expected = copy_optional(arena, argument.expected);
            APPEND(arena, step.arguments, argument);
        }
        APPEND(arena, copy.steps, step);
    }
    return copy;
}

const struct step *launch_build(const struct launch *launch, size_t step)
{
    const struct step *steps = launch->steps.items;
    const size_t end = MIN(step + 1, launch->steps.count);
    for (size_t s = end; s-- > 0;)
        if (steps[s].kind == STEP_BUILD && steps[s].program == steps[end - 1].program)
            return &steps[s];
    return NULL;
}

const struct step *launch_specialization(const struct launch *launch, size_t step, uint32_t spec_id)
{
    const struct step *build = launch_build(launch, step);
    const struct step *last_set = NULL;
    for (const struct step *next = launch->steps.items; build && next < build; next++)
        if (next->kind == STEP_SET && next->spec_id == spec_id && next->program == build->program)
            last_set = next;
    return last_set;
}

struct set_index set_index_new(struct arena *arena, const struct launch *launch, size_t step)
{
    struct set_index index = {.steps = launch->steps.items};
    const struct step *build = launch_build(launch, step);
    for (const struct step *next = index.steps; build && next < build; next++)
        if (next->kind == STEP_SET && next->program == build->program)
            *word_table_at(arena, &index.positions, &next->spec_id, 1) =
                (uint32_t)(next - index.steps) + 1;
    return index;
}

const struct step *set_index_find(const struct set_index *index, uint32_t spec_id)
{
    const uint32_t position = word_table_get(&index->positions, &spec_id, 1);
    return position ? &index->steps[position - 1] : NULL;
}

static const struct step *find_use(const struct launch *launch, size_t run, bool is_later)
{
    const struct step *own = &launch->steps.items[run];
    for (size_t s = run; own->object && (is_later ? ++s < launch->steps.count : s-- > 0);) {
        const struct step *other = &launch->steps.items[s];
        if (other->program != own->program)
            continue;
        if (other->kind == STEP_BUILD)
            break;
        if (other->object == own->object && same_string(other->kernel, own->kernel))
            return other;
    }
    return NULL;
}

const struct step *launch_earlier_use(const struct launch *launch, size_t run)
{
    return find_use(launch, run, false);
}

const struct step *launch_later_use(const struct launch *launch, size_t run)
{
    return find_use(launch, run, true);
}

// A kept struct still has the addresses that it had.
static void keep_targets(struct step *run, const struct tree *value)
{
    if (value->target && value->target < run->arguments.count)
        run->arguments.items[value->target].is_kept = true;
    for (size_t i = 0; i < value->children.count; i++)
        keep_targets(run, &value->children.items[i]);
}

void launch_settle_kept(struct arena *arena, struct launch *launch)
{
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *earlier = launch_earlier_use(launch, s);
        for (size_t a = 0; a < launch->steps.items[s].arguments.count; a++) {
            struct argument *argument = &launch->steps.items[s].arguments.items[a];
            argument->is_kept &= earlier && a < earlier->arguments.count;
            if (!earlier || !argument->is_kept)
                continue;
            const struct argument *original = &earlier->arguments.items[a];
            argument->kind = original->kind;
            argument->count = original->count;
            argument->value = tree_copy(arena, &original->value);
            argument->bytes = original->bytes;
            keep_targets(&launch->steps.items[s], &argument->value);
        }
    }
}

void launch_override(struct arena *arena, struct launch *launch, struct step set)
{
    struct launch changed = {0};
    bool is_used[MAX_PROGRAMS] = {launch->steps.count == 0};
    for (size_t s = 0; s < launch->steps.count; s++)
        is_used[launch->steps.items[s].program] = true;
    for (set.program = 0; set.program < MAX_PROGRAMS; set.program++)
        if (is_used[set.program])
            APPEND(arena, changed.steps, set);
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        const bool is_replaced =
            (step->kind == STEP_SET && step->spec_id == set.spec_id) ||
            (step->kind == STEP_REFUSED_SET && step->refusals.items[0].target == set.spec_id);
        if (!is_replaced)
            APPEND(arena, changed.steps, *step);
    }
    *launch = changed;
}

size_t launch_count(const struct launch *launch, enum step_kind kind)
{
    size_t count = 0;
    for (size_t s = 0; s < launch->steps.count; s++)
        count += launch->steps.items[s].kind == kind;
    return count;
}

void launch_compile_kernels(struct launch *launch, bool keeps_runs)
{
    size_t kept = 0;
    for (size_t s = 0; s < launch->steps.count; s++) {
        struct step *step = &launch->steps.items[s];
        step->compiles_kernels = step->kind == STEP_BUILD;
        if (keeps_runs || step->kind != STEP_RUN)
            launch->steps.items[kept++] = *step;
    }
    launch->steps.count = kept;
}

bool launch_only_builds(const struct launch *launch)
{
    bool compiles = false;
    for (size_t s = 0; s < launch->steps.count; s++)
        compiles |= launch->steps.items[s].compiles_kernels;
    return compiles && launch_count(launch, STEP_RUN) == 0;
}

size_t step_work_items(const struct step *run)
{
    size_t items = 1;
    for (size_t d = 0; d < run->dimensions; d++)
        items *= run->global[d];
    return items;
}

size_t step_group_items(const struct step *run)
{
    size_t items = 1;
    for (size_t d = 0; d < run->dimensions; d++)
        items *= MAX(run->local[d], 1);
    return items;
}

bool step_has_offset(const struct step *run)
{
    for (size_t d = 0; d < run->dimensions; d++)
        if (run->offset[d])
            return true;
    return false;
}

bool step_has_partial_groups(const struct step *run)
{
    for (size_t d = 0; d < run->dimensions; d++)
        if (run->local[d] && run->global[d] % run->local[d] != 0)
            return true;
    return false;
}

bool launch_has_partial_groups(const struct launch *launch)
{
    for (size_t s = 0; s < launch->steps.count; s++)
        if (step_has_partial_groups(&launch->steps.items[s]))
            return true;
    return false;
}

size_t argument_size(const struct argument *argument, const struct type *type)
{
    return argument->kind == ARGUMENT_VALUE ? type->size : type->size * argument->count;
}

struct bytes argument_bytes(struct arena *arena, const struct argument *argument,
                            const struct type *type)
{
    const size_t size = argument_size(argument, type);
    const size_t given = argument->value.children.count;
    const bool is_blank = argument->kind != ARGUMENT_VALUE && given == 0;
    uint8_t *bytes = NEW(arena, uint8_t, size);
    memset(bytes, is_blank ? POISON_UNWRITTEN : POISON_PADDING, size);
    if (argument->kind == ARGUMENT_VALUE)
        tree_to_bytes(&argument->value, type, bytes);
    else if (!is_blank)
        for (size_t i = 0; i < argument->count; i++)
            tree_to_bytes(&argument->value.children.items[i % given], type, bytes + i * type->size);
    return (struct bytes){bytes, size};
}
