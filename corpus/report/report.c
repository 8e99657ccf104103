#include "corpus/report/report.h"

#include "corpus/store/causes.h"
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

static const char *replay(struct arena *arena, const struct catalog *catalog, const char *command,
                          const char *route, const char *file)
{
    return arena_format(arena, "%s%s %s", command,
                        same_string(route, route_name(ROUTE_SOURCE)) ? " --route source" : "",
                        shell_quote(arena, catalog_path(arena, catalog, file)));
}

const char *finding_replay(struct arena *arena, const struct catalog *catalog,
                           const char *replay_command, const struct finding *finding)
{
    return replay(arena, catalog, replay_command, finding->route, finding->file);
}

const char *flake_replay(struct arena *arena, const struct catalog *catalog,
                         const char *replay_command, const struct flake *flake)
{
    return replay(arena, catalog,
                  arena_format(arena, "%s --jobs 1 --target %s", replay_command,
                               shell_quote(arena, flake->target)),
                  flake->route, flake->history);
}

static void add_details(struct text *text, const struct cause *cause, const char *indent)
{
    const struct finding *finding = &cause->finding;

    if (!finding->is_minimised)
        text_add(text, "%snot yet minimised\n", indent);
    else if (finding->needs)
        text_add(text, "%sneeds: %s\n", indent, features_write(text->arena, finding->needs));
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

// Its forms count too, since one may turn out to be another bug.
static size_t count_queued(const struct cause *cause)
{
    size_t count = !cause->finding.is_minimised;
    for (size_t i = 0; i < cause->forms.count; i++)
        count += !cause->forms.items[i]->is_minimised;
    return count;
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
            text_add(text, "    after earlier cases: %s\n",
                     flake_replay(text->arena, catalog, replay_command, flake));
    }
    text_add(text, "%s", catalog->flakes.count ? "\n" : "");
}

const char *report_text(struct arena *arena, const struct catalog *catalog,
                        const char *replay_command, const char *minimize_command)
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
        queued += count_queued(&causes.items[i]);
        text_add(&text, "%-*s  %-6s  %-13s  %-10s  %5" PRIu64 "  %6" PRIu64 "  %s%s\n", width,
                 finding->target, finding->route, outcome_name(finding->outcome),
                 class_name(finding->class), finding->instructions, finding->hits,
                 finding->signature, finding->is_suspect ? " (suspect)" : "");
        add_details(&text, &causes.items[i], indent);
        text_add(&text, "%s%s\n", indent, finding_replay(arena, catalog, replay_command, finding));
    }
    text_add(&text, "%s", count ? "\n" : "");
    add_flakes(&text, catalog, replay_command);
    const char *folder = printable(arena, catalog->folder);
    text_add(&text, "%zu finding%s in %s.\n", count, count == 1 ? "" : "s", folder);
    if (queued > 0)
        text_add(&text, "%zu case%s not yet minimised: %s --corpus %s\n", queued,
                 queued == 1 ? " is" : "s are", minimize_command, shell_quote(arena, folder));
    return text.data;
}

const char *report_damage(struct arena *arena, const struct catalog *catalog)
{
    struct text text = text_new(arena);
    const size_t count = catalog->damage.count;
    if (count > 0)
        text_add(&text, "\n%zu file%s missing or damaged:\n", count, count == 1 ? " is" : "s are");
    for (size_t i = 0; i < count; i++) {
        const struct damage *damage = &catalog->damage.items[i];
        const struct finding *lost = damage->lost;
        text_add(&text, "  %s\n", damage->problem);
        if (lost)
            text_add(&text, "    it held, for %s (%s), with %" PRIu64 " hit%s: %s\n", lost->target,
                     lost->route, lost->hits, lost->hits == 1 ? "" : "s", lost->signature);
        if (damage->heir)
            text_add(&text, "    %s is used in its place\n", damage->heir);
    }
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
        const char *ailment = tally_ailment(node, health);
        if (!*ailment)
            continue;
        text_add(&text, "%s: %s (%s) on %s", health_name(health), node->target, node->route,
                 node->host);
        if (node->shard.count > 0)
            text_add(&text, ", shard %" PRIu64 "/%" PRIu64, node->shard.index, node->shard.count);
        char updated[TIMESTAMP_BYTES];
        text_add(&text, ", at %s: %s\n", timestamp_write(updated, node->updated), ailment);
    }
    text_add(&text, "%s", text.length ? "\n" : "");
    return text.data;
}
