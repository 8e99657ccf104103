#include "corpus/store/causes.h"

#include "support/order.h"

#include <jansson.h>
#include <stdlib.h>

static int compare_targets_of(const struct finding *a, const struct finding *b)
{
    const int order = strcmp(a->target, b->target);
    return order ? order : strcmp(a->route, b->route);
}

static int compare_for_showing(const void *left, const void *right)
{
    const struct finding *a = &((const struct cause *)left)->finding;
    const struct finding *b = &((const struct cause *)right)->finding;
    const int orders[] = {compare_targets_of(a, b), b->is_minimised - a->is_minimised,
                          compare_numbers(b->hits, a->hits), strcmp(a->file, b->file)};
    return first_order(orders, COUNT_OF(orders));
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
    struct causes causes = {NEW(arena, struct cause, catalog->findings.count), 0,
                            catalog->findings.count};
    for (size_t i = 0; i < catalog->findings.count; i++)
        if (catalog->findings.items[i]->is_primary)
            causes.items[causes.count++].finding = *catalog->findings.items[i];
    qsort(causes.items, causes.count, sizeof *causes.items, compare_for_showing);
    add_other_targets(arena, catalog, &causes);
    return causes;
}
