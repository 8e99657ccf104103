#include "corpus/store/kin_index.h"

// No signature has a line break.
static const char any_symptom[] = "\nany";
static const char mismatch[] = "\nmismatch";
static const char refusal[] = "\nrefusal";

static const char *symptom_of(const struct finding *row)
{
    if (signature_is_refusal(row->signature))
        return refusal;
    return signature_is_mismatch(row->signature) ? mismatch : row->signature;
}

// Whether finding_kinship() can hold for a form whose signature is not akin to the row's.
static bool explains_other_symptoms(const struct finding *row)
{
    return row->is_minimised &&
           (trigger_is_scattered(&row->trigger) || signature_is_bare_fault(row->signature));
}

static size_t group_of(struct kin_index *index, const struct finding *row, const char *symptom)
{
    const char *key = arena_format(&index->arena, "%s\n%s\n%s\n%s", row->target, row->driver_id,
                                   row->route, symptom);
    if (!json_object_get(index->groups, key)) {
        json_object_set_new_nocheck(index->groups, key,
                                    json_integer((json_int_t)index->lists.count));
        APPEND(&index->arena, index->lists, (struct kin){0});
    }
    return (size_t)json_integer_value(json_object_get(index->groups, key));
}

struct kin_index kin_index_new(void)
{
    return (struct kin_index){.groups = json_object()};
}

void kin_index_free(struct kin_index *index)
{
    json_decref(index->groups);
    arena_free(&index->arena);
}

void kin_index_add(struct kin_index *index, const struct finding *row, size_t position)
{
    const size_t group =
        group_of(index, row, explains_other_symptoms(row) ? any_symptom : symptom_of(row));
    APPEND(&index->arena, index->lists.items[group], position);
}

struct kin kin_index_find(struct kin_index *index, const struct finding *form)
{
    const size_t groups[] = {group_of(index, form, symptom_of(form)),
                             group_of(index, form, any_symptom)};
    const struct kin akin = index->lists.items[groups[0]];
    const struct kin wide = index->lists.items[groups[1]];
    if (akin.count == 0 || wide.count == 0)
        return akin.count ? akin : wide;
    struct kin *found = &index->found;
    found->count = akin.count + wide.count;
    if (found->count > found->capacity) {
        found->capacity = 2 * found->count;
        found->items = NEW(&index->arena, size_t, found->capacity);
    }
    for (size_t i = 0, a = 0, w = 0; i < found->count; i++)
        found->items[i] = w == wide.count || (a < akin.count && akin.items[a] < wide.items[w])
                              ? akin.items[a++]
                              : wide.items[w++];
    return *found;
}
