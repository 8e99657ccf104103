#include "corpus/store/causes.h"

#include "corpus/store/kin_index.h"
#include "support/order.h"

#include <jansson.h>
#include <stdlib.h>

static int compare_targets_of(const struct finding *a, const struct finding *b)
{
    const int order = strcmp(a->target, b->target);
    return order ? order : strcmp(a->route, b->route);
}

static int compare_for_folding(const void *left, const void *right)
{
    const struct finding *a = *(const struct finding *const *)left;
    const struct finding *b = *(const struct finding *const *)right;
    int order = compare_targets_of(a, b);
    order = order ? order : strcmp(a->driver_id, b->driver_id);
    return order ? order : finding_compare_generality(a, b);
}

static int compare_for_showing(const void *left, const void *right)
{
    const struct finding *a = &((const struct cause *)left)->finding;
    const struct finding *b = &((const struct cause *)right)->finding;
    const int orders[] = {compare_targets_of(a, b), b->is_minimised - a->is_minimised,
                          compare_numbers(b->hits, a->hits), strcmp(a->file, b->file)};
    return first_order(orders, COUNT_OF(orders));
}

// The closest of the candidates that `rows[index]` is a form of, or else `index`.
static size_t closest_kin(const struct finding *const *rows, struct kin candidates, size_t index)
{
    const struct finding *form = rows[index];
    size_t closest = index;
    for (size_t c = 0; c < candidates.count; c++) {
        const size_t i = candidates.items[c];
        // Until it is minimised, nobody knows what a failure needs.
        const bool waits_too = !rows[i]->is_minimised && closest == index &&
                               same_string(rows[i]->signature, form->signature);
        const enum kinship kinship = waits_too ? KINSHIP_LIKELY : finding_kinship(form, rows[i]);
        if (kinship == KINSHIP_SAME)
            return i;
        if (kinship == KINSHIP_LIKELY && closest == index)
            closest = i;
    }
    return closest;
}

static void add_other_targets(struct arena *arena, const struct catalog *catalog,
                              struct causes *causes)
{
    json_t *positions = json_object();
    for (size_t c = causes->count; c-- > 0;)
        json_object_set_new_nocheck(positions, causes->items[c].finding.file,
                                    json_integer((json_int_t)c));
    for (size_t i = 0; i < catalog->findings.count; i++) {
        const struct finding *row = catalog->findings.items[i];
        const json_t *position = json_object_get(positions, row->file);
        if (!row->is_primary && position)
            APPEND(arena, causes->items[json_integer_value(position)].elsewhere, row);
    }
    json_decref(positions);
}

struct causes catalog_causes(struct arena *arena, const struct catalog *catalog)
{
    const struct finding **rows = NEW(arena, const struct finding *, catalog->findings.count);
    size_t count = 0;
    for (size_t i = 0; i < catalog->findings.count; i++)
        if (catalog->findings.items[i]->is_primary)
            rows[count++] = catalog->findings.items[i];
    qsort((void *)rows, count, sizeof(const struct finding *), compare_for_folding);

    struct causes causes = {NEW(arena, struct cause, count), 0, count};
    size_t *cause_of = NEW(arena, size_t, count);
    struct kin_index earlier = kin_index_new();
    for (size_t i = 0; i < count; i++) {
        const size_t kin = closest_kin(rows, kin_index_find(&earlier, rows[i]), i);
        kin_index_add(&earlier, rows[i], i);
        cause_of[i] = kin == i ? causes.count++ : cause_of[kin];
        struct cause *cause = &causes.items[cause_of[i]];
        if (kin == i) {
            cause->finding = *rows[i];
        } else {
            cause->finding.hits += rows[i]->hits;
            finding_widen_dates(&cause->finding, rows[i]);
            APPEND(arena, cause->forms, rows[i]);
        }
    }
    kin_index_free(&earlier);
    qsort(causes.items, causes.count, sizeof *causes.items, compare_for_showing);
    add_other_targets(arena, catalog, &causes);
    return causes;
}
