#include "corpus/report.h"

#include "corpus/json.h"

#include <inttypes.h>
#include <stdlib.h>

const char *shell_quote(struct arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+./:,@";
    if (*word && strspn(word, plain) == strlen(word))
        return word;
    struct text text = text_new(arena);
    for (; *word; word++)
        text_add(&text, "%s%c", *word == '\'' ? "'\\'" : "", *word);
    return arena_format(arena, "'%s'", printable(arena, text.data));
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    const int orders[] = {strcmp(a->target, b->target), strcmp(a->route, b->route),
                          b->is_minimised - a->is_minimised,
                          (a->hits < b->hits) - (a->hits > b->hits), strcmp(a->file, b->file)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return 0;
}

static bool is_form_of(const struct finding *form, const struct finding *general)
{
    return form->is_primary && general->is_primary && form->is_minimised && general->is_minimised &&
           (general->needs & ~form->features) == 0 &&
           same_string(form->signature, general->signature) && findings_share_target(form, general);
}

static int compare_generality(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    const int order = __builtin_popcountll(a->features) - __builtin_popcountll(b->features);
    return order ? order : strcmp(a->file, b->file);
}

struct rows {
    struct finding *items;
    size_t count;
};

// A finding that came before a more general one is shown as that one, as it would have been counted
// had it come after. Its file stays in the corpus.
static struct rows report_rows(struct arena *arena, const struct catalog *catalog)
{
    const size_t count = catalog->findings.count;
    struct finding *all = NEW(arena, struct finding, count);
    for (size_t i = 0; i < count; i++)
        all[i] = *catalog->findings.items[i];
    qsort(all, count, sizeof *all, compare_generality);
    struct rows rows = {NEW(arena, struct finding, count), 0};
    json_t *shown_files = json_object();
    for (size_t i = 0; i < count; i++) {
        size_t general = 0;
        while (general < rows.count && !is_form_of(&all[i], &rows.items[general]))
            general++;
        if (general < rows.count) {
            rows.items[general].hits += all[i].hits;
        } else if (all[i].is_primary) {
            rows.items[rows.count++] = all[i];
            json_object_set_new_nocheck(shown_files, all[i].file, json_true());
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!all[i].is_primary && json_object_get(shown_files, all[i].file))
            rows.items[rows.count++] = all[i];
    json_decref(shown_files);
    qsort(rows.items, rows.count, sizeof *rows.items, compare_findings);
    return rows;
}

static void add_other_targets(struct text *text, const struct catalog *catalog,
                              const struct finding *finding, int indent)
{
    for (size_t i = 0; i < catalog->findings.count; i++) {
        const struct finding *other = catalog->findings.items[i];
        if (!other->is_primary && same_string(other->file, finding->file) &&
            !findings_share_target(other, finding))
            text_add(text, "%*s  also on %s (%s): %s\n", indent, "", other->target, other->route,
                     outcome_name(other->outcome));
    }
}

const char *report_text(struct arena *arena, const struct catalog *catalog,
                        const char *replay_command)
{
    const struct rows rows = report_rows(arena, catalog);
    int width = (int)strlen("TARGET");
    for (size_t i = 0; i < rows.count; i++)
        width = MAX(width, (int)strlen(rows.items[i].target));
    struct text text = text_new(arena);
    size_t count = 0;
    size_t queued = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const struct finding *finding = &rows.items[i];
        if (!finding->is_primary)
            continue;
        if (count++ == 0)
            text_add(&text, "%-*s  %-6s  %-13s  %-10s  %5s  %6s  %s\n", width, "TARGET", "ROUTE",
                     "OUTCOME", "CLASS", "SIZE", "HITS", "SIGNATURE");
        queued += !finding->is_minimised;
        text_add(&text, "%-*s  %-6s  %-13s  %-10s  %5" PRIu64 "  %6" PRIu64 "  %s%s\n", width,
                 finding->target, finding->route, outcome_name(finding->outcome),
                 class_name(finding->class), finding->instructions, finding->hits,
                 finding->signature, finding->is_suspect ? " (suspect)" : "");
        if (!finding->is_minimised)
            text_add(&text, "%*s  not yet minimised\n", width, "");
        else if (finding->features)
            text_add(&text, "%*s  with: %s\n", width, "", features_write(arena, finding->features));
        if (starts_with(finding->in_opencl_c, "yes"))
            text_add(&text, "%*s  OpenCL C shows it too\n", width, "");
        add_other_targets(&text, catalog, finding, width);
        text_add(&text, "%*s  %s%s %s\n", width, "", replay_command,
                 same_string(finding->route, route_name(ROUTE_SOURCE)) ? " --route source" : "",
                 shell_quote(arena, catalog_path(arena, catalog, finding->file)));
    }
    text_add(&text, "%s%zu finding%s in %s", count ? "\n" : "", count, count == 1 ? "" : "s",
             printable(arena, catalog->folder));
    if (queued > 0)
        text_add(&text, "; %zu not yet minimised, which 'spirvet minimize --corpus' finishes",
                 queued);
    text_add(&text, ".\n");
    return text.data;
}

const char *report_tallies(struct arena *arena, const struct tally *tallies, size_t count)
{
    int width = (int)strlen("TARGET");
    for (size_t t = 0; t < count; t++)
        width = MAX(width, (int)strlen(tallies[t].target));
    struct text text = text_new(arena);
    if (count > 0)
        text_add(&text, "%-*s  %-6s  %8s  %8s  %5s  %7s  %s\n", width, "TARGET", "ROUTE", "CASES",
                 "FAILURES", "FLAKY", "SKIPPED", "DRIVER");
    for (const struct tally *tally = tallies; tally && tally < tallies + count; tally++)
        text_add(&text, "%-*s  %-6s  %8" PRIu64 "  %8" PRIu64 "  %5" PRIu64 "  %7" PRIu64 "  %s\n",
                 width, tally->target, tally->route, tally->cases, tally->failures, tally->flaky,
                 tally->skipped, tally->driver);
    text_add(&text, "%s", count ? "\n" : "");
    return text.data;
}

const char *report_json(struct arena *arena, const struct catalog *catalog)
{
    const struct rows rows = report_rows(arena, catalog);
    json_t *findings = json_array();
    for (size_t i = 0; i < rows.count; i++)
        json_array_append_new(findings, finding_to_json(&rows.items[i]));
    json_t *targets = json_array();
    for (size_t t = 0; t < catalog->tallies.count; t++)
        json_array_append_new(targets, tally_to_json(&catalog->tallies.items[t]));
    return json_write(arena, json_pack("{s:o, s:o}", "findings", findings, "targets", targets));
}
