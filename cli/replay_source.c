// What is special about replaying a source file: each device runs it twice, as the user's source
// and as clang's module, and the two results say where to look.
#include "cli/replay.h"

static const struct verdict *verdict_on(const struct result *results, size_t count,
                                        const char *target, enum route route)
{
    for (size_t r = 0; r < count; r++)
        if (results[r].route == route && same_string(results[r].target, target) &&
            results[r].verdict.outcome != OUTCOME_SKIP)
            return &results[r].verdict;
    return NULL;
}

static const char *conclusion(const struct verdict *source, const struct verdict *module)
{
    if (source && verdict_accuses(source))
        return !module                           ? "the source fails; the module was not tested"
               : verdict_accuses(module)         ? "the source and the module both fail"
               : module->outcome == OUTCOME_PASS ? "only the source fails"
                                                 : "the source fails; the module proves nothing";
    if (!module || !verdict_accuses(module))
        return NULL;
    return !source                           ? "the module fails; the source was not tested"
           : source->outcome == OUTCOME_PASS ? "only the module fails"
                                             : "the module fails; the source proves nothing";
}

void entry_compare_routes(struct entry *entry, const struct result *results, size_t count)
{
    static const char *const names[2][2] = {{"neither", "module"}, {"source", "both"}};
    for (size_t r = 0; r < count; r++) {
        const char *target = results[r].target;
        const struct verdict *source = verdict_on(results, count, target, ROUTE_SOURCE);
        const struct verdict *module = verdict_on(results, count, target, ROUTE_IL);
        json_object_set_new(
            json_array_get(entry->rows, r), "fails",
            json_string(
                names[source && verdict_accuses(source)][module && verdict_accuses(module)]));
        const bool is_last = r + 1 == count || !same_string(results[r + 1].target, target);
        if (is_last && conclusion(source, module))
            text_add(&entry->text, "  On %s, %s.\n", target, conclusion(source, module));
    }
}
