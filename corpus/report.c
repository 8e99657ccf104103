#include "corpus/report.h"

#include "corpus/causes.h"
#include "corpus/json.h"
#include "support/clock.h"

#include <inttypes.h>
#include <time.h>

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

enum { MOST_FORMS_SHOWN = 3 };

static void add_replay(struct text *text, const struct catalog *catalog, const char *command,
                       const char *route, const char *file)
{
    text_add(text, "%s%s %s\n", command,
             same_string(route, route_name(ROUTE_SOURCE)) ? " --route source" : "",
             shell_quote(text->arena, catalog_path(text->arena, catalog, file)));
}

static void add_details(struct text *text, const struct cause *cause, const char *indent)
{
    const struct finding *finding = &cause->finding;
    const struct trigger *trigger = &finding->trigger;
    if (!finding->is_minimised)
        text_add(text, "%snot yet minimised\n", indent);
    else if (trigger->needs && trigger->samples > 0)
        text_add(text, "%sneeds: %s (%u of %u such cases fail)\n", indent,
                 features_write(text->arena, trigger->needs), trigger->failures, trigger->samples);
    else if (trigger->needs)
        text_add(text, "%shas: %s\n", indent, features_write(text->arena, trigger->needs));
    if (finding->repeats.failures < finding->repeats.runs)
        text_add(text, "%sreproduces in only %u of %u runs\n", indent, finding->repeats.failures,
                 finding->repeats.runs);
    if (starts_with(finding->in_opencl_c, "yes"))
        text_add(text, "%sOpenCL C shows it too\n", indent);
    for (size_t i = 0; i < cause->elsewhere.count; i++) {
        const struct finding *other = cause->elsewhere.items[i];
        text_add(text, "%salso on %s (%s): %s\n", indent, other->target, other->route,
                 outcome_name(other->outcome));
    }
    for (size_t i = 0; i < MIN(cause->forms.count, MOST_FORMS_SHOWN); i++)
        text_add(text, "%salso as %s: %s\n", indent, cause->forms.items[i]->file,
                 cause->forms.items[i]->signature);
    if (cause->forms.count > MOST_FORMS_SHOWN)
        text_add(text, "%sand in %zu more forms, which --json lists\n", indent,
                 cause->forms.count - MOST_FORMS_SHOWN);
}

static void add_flakes(struct text *text, const struct catalog *catalog, const char *replay_command)
{
    if (catalog->flakes.count > 0)
        text_add(text, "Flaky, with no one case to blame:\n");
    for (size_t i = 0; i < catalog->flakes.count; i++) {
        const struct flake *flake = &catalog->flakes.items[i];
        text_add(text, "  %s (%s), %" PRIu64 " time%s: %s\n", flake->target, flake->route,
                 flake->hits, flake->hits == 1 ? "" : "s", flake->signature);
        if (*flake->history)
            add_replay(text, catalog,
                       arena_format(text->arena, "    after earlier cases: %s --jobs 1 --target %s",
                                    replay_command, shell_quote(text->arena, flake->target)),
                       flake->route, flake->history);
    }
    text_add(text, "%s", catalog->flakes.count ? "\n" : "");
}

const char *report_text(struct arena *arena, const struct catalog *catalog,
                        const char *replay_command)
{
    const struct causes causes = catalog_causes(arena, catalog);
    const size_t count = causes.count;
    int width = (int)strlen("TARGET");
    for (size_t i = 0; i < count; i++)
        width = MAX(width, (int)strlen(causes.items[i].finding.target));
    const char *indent = arena_format(arena, "%*s  ", width, "");
    struct text text = text_new(arena);
    if (count > 0)
        text_add(&text, "%-*s  %-6s  %-13s  %-10s  %5s  %6s  %s\n", width, "TARGET", "ROUTE",
                 "OUTCOME", "CLASS", "SIZE", "HITS", "SIGNATURE");
    size_t queued = 0;
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = &causes.items[i].finding;
        queued += !finding->is_minimised;
        text_add(&text, "%-*s  %-6s  %-13s  %-10s  %5" PRIu64 "  %6" PRIu64 "  %s%s\n", width,
                 finding->target, finding->route, outcome_name(finding->outcome),
                 class_name(finding->class), finding->instructions, finding->hits,
                 finding->signature, finding->is_suspect ? " (suspect)" : "");
        add_details(&text, &causes.items[i], indent);
        text_add(&text, "%s", indent);
        add_replay(&text, catalog, replay_command, finding->route, finding->file);
    }
    text_add(&text, "%s", count ? "\n" : "");
    add_flakes(&text, catalog, replay_command);
    text_add(&text, "%zu finding%s in %s", count, count == 1 ? "" : "s",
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

const char *report_ailing_nodes(struct arena *arena, const struct tally *nodes, size_t count)
{
    struct text text = text_new(arena);
    for (size_t n = 0; n < count; n++) {
        const struct tally *node = &nodes[n];
        const enum health health = tally_health(node, time(NULL));
        if (health != HEALTH_UNHEALTHY && health != HEALTH_SILENT)
            continue;
        text_add(&text, "%s: %s (%s) on %s", health_name(health), node->target, node->route,
                 node->host);
        if (node->shard.count > 0)
            text_add(&text, ", shard %" PRIu64 "/%" PRIu64, node->shard.index, node->shard.count);
        char updated[TIMESTAMP_BYTES];
        text_add(&text, ", at %s: %s\n", timestamp_write(updated, node->updated),
                 *node->sickness ? node->sickness : "its run neither ended nor goes on");
    }
    text_add(&text, "%s", text.length ? "\n" : "");
    return text.data;
}

static void add_cause_rows(json_t *rows, const struct cause *cause)
{
    json_t *row = finding_to_json(&cause->finding);
    json_t *forms = json_array();
    for (size_t i = 0; i < cause->forms.count; i++) {
        const struct finding *form = cause->forms.items[i];
        json_array_append_new(forms,
                              json_pack("{s:o, s:s, s:s, s:I}", "file", json_text(form->file),
                                        "outcome", outcome_name(form->outcome), "signature",
                                        form->signature, "hits", (json_int_t)form->hits));
    }
    json_object_set_new(row, "forms", forms);
    json_array_append_new(rows, row);
    for (size_t i = 0; i < cause->elsewhere.count; i++)
        json_array_append_new(rows, finding_to_json(cause->elsewhere.items[i]));
}

const char *report_json(struct arena *arena, const struct catalog *catalog)
{
    const struct causes causes = catalog_causes(arena, catalog);
    json_t *findings = json_array();
    for (size_t i = 0; i < causes.count; i++)
        add_cause_rows(findings, &causes.items[i]);
    json_t *flakes = json_array();
    for (size_t i = 0; i < catalog->flakes.count; i++)
        json_array_append_new(flakes, flake_to_json(&catalog->flakes.items[i]));
    json_t *targets = json_array();
    const struct tallies by_target = tallies_by_target(arena, &catalog->runs);
    for (size_t t = 0; t < by_target.count; t++) {
        static const char *const of_one_node[] = {"host", "driver_id", "shard", "ended",
                                                  "sickness"};
        json_t *row = tally_to_json(&by_target.items[t]);
        for (size_t k = 0; k < COUNT_OF(of_one_node); k++)
            json_object_del(row, of_one_node[k]);
        json_array_append_new(targets, row);
    }
    json_t *nodes = json_array();
    const struct tallies by_node = tallies_by_node(arena, &catalog->runs);
    for (size_t n = 0; n < by_node.count; n++) {
        json_t *row = tally_to_json(&by_node.items[n]);
        json_object_del(row, "features");
        json_object_set_new(row, "health",
                            json_string(health_name(tally_health(&by_node.items[n], time(NULL)))));
        json_array_append_new(nodes, row);
    }
    return json_write(arena, json_pack("{s:o, s:o, s:o, s:o}", "findings", findings, "flaky",
                                       flakes, "targets", targets, "nodes", nodes));
}
