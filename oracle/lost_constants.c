#include "oracle/lost_constants.h"

#include "oracle/verdict.h"

static struct word_table spec_ids_of(struct arena *arena, const struct module *module)
{
    struct word_table ids = {0};
    for (uint32_t id = 1; id < module->bound; id++) {
        const struct decoration *spec_id = module_decoration(module, id, SpvDecorationSpecId);
        if (spec_id)
            *word_table_at(arena, &ids, &spec_id->value, 1) = true;
    }
    return ids;
}

const struct step *lost_set(const struct test_case *original, const struct module *output)
{
    struct arena arena = {0};
    const struct word_table kept = spec_ids_of(&arena, output);
    const struct step *lost = NULL;
    for (size_t s = 0; s < original->launch.steps.count && !lost; s++) {
        const struct step *step = &original->launch.steps.items[s];
        if (step->kind == STEP_SET && !word_table_get(&kept, &step->spec_id, 1))
            lost = step;
    }
    arena_free(&arena);
    return lost;
}

// Flips the lowest bit of each. False if none is lost.
static bool set_lost_ids(struct arena *arena, const struct test_case *original,
                         const struct module *output, struct launch *launch)
{
    struct word_table done = spec_ids_of(arena, output);
    for (size_t i = 0; i < original->module.code.count; i++) {
        const struct instruction *constant = &original->module.code.items[i];
        const struct decoration *spec_id =
            is_scalar_spec_constant(constant->op)
                ? module_decoration(&original->module, constant->id, SpvDecorationSpecId)
                : NULL;
        if (!spec_id || word_table_get(&done, &spec_id->value, 1))
            continue;
        *word_table_at(arena, &done, &spec_id->value, 1) = true;
        const size_t size = original->types[constant->type]->size;
        uint8_t *value = NEW(arena, uint8_t, size);
        store_little_endian(value, size, instruction_literal(constant) ^ 1);
        launch_override(arena, launch,
                        (struct step){.kind = STEP_SET,
                                      .spec_id = spec_id->value,
                                      .spec_value = {value, size}});
    }
    return launch->steps.items != original->launch.steps.items;
}

static bool results_differ(const struct reference *before, const struct reference *after)
{
    if (before->status != REFERENCE_FINISHED || after->status != REFERENCE_FINISHED)
        return false;
    for (size_t a = 0; a < before->arguments.count; a++) {
        const struct traced_argument *buffer = &before->arguments.items[a];
        const struct traced_argument *changed = &after->arguments.items[a];
        if (!buffer->is_buffer || changed->size != buffer->size)
            continue;
        for (size_t i = 0; i < argument_leaf_count(buffer); i++) {
            const struct leaf leaf = type_leaf(buffer->type, i);
            const uint64_t old = load_little_endian(buffer->bytes + leaf.offset, leaf.type->size);
            if (leaf_is_defined(buffer, leaf) && leaf_is_wrong(changed, leaf, old))
                return true;
        }
    }
    return false;
}

bool lost_ids_matter(const struct test_case *original, const struct module *output)
{
    struct arena arena = {0};
    struct launch launch = original->launch;
    struct error error;
    const struct test_case *changed = set_lost_ids(&arena, original, output, &launch)
                                          ? case_create(&arena, &original->module, &launch, &error)
                                          : NULL;
    bool matter = false;
    if (changed) {
        const struct reference before = reference_run(&arena, original);
        const struct reference after = reference_run_edited(&arena, changed, before.steps);
        matter = results_differ(&before, &after);
    }
    arena_free(&arena);
    return matter;
}
