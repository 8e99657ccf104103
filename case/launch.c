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

const struct step *launch_specialization(const struct launch *launch, size_t step, uint32_t spec_id)
{
    const struct step *last_set = NULL;
    const struct step *built_with = NULL;
    for (size_t s = 0; s <= step && s < launch->steps.count; s++) {
        const struct step *next = &launch->steps.items[s];
        if (next->kind == STEP_SET && next->spec_id == spec_id)
            last_set = next;
        if (next->kind == STEP_BUILD)
            built_with = last_set;
    }
    return built_with;
}

void launch_override(struct arena *arena, struct launch *launch, struct step set)
{
    struct launch changed = {0};
    APPEND(arena, changed.steps, set);
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        if (step->kind != STEP_SET || step->spec_id != set.spec_id)
            APPEND(arena, changed.steps, *step);
    }
    *launch = changed;
}

size_t step_work_items(const struct step *run)
{
    size_t items = 1;
    for (size_t d = 0; d < run->dimensions; d++)
        items *= run->global[d];
    return items;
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
