#include "corpus/report/report.h"

#include "corpus/report/bug_text.h"
#include "corpus/report/replay_start.h"
#include "support/shell.h"

#include <inttypes.h>

enum { MOST_DUPLICATES_SHOWN = 3 };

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

static void add_decided(struct text *text, const struct bug *bug, const char *indent)
{
    if (bug->is_regression)
        text_add(text, "%sREGRESSION: %s\n", indent, regression_text(text->arena, bug));
    if (*bug->link)
        text_add(text, "%slink: %s\n", indent, bug->link);
    if (*bug->note)
        text_add(text, "%snote: %s\n", indent, bug->note);
}

static void add_details(struct text *text, const struct bug *bug, const char *indent)
{
    const struct finding *finding = &bug->row;
    if (!finding->is_minimised)
        text_add(text, "%snot yet minimised\n", indent);
    else if (finding->needs)
        text_add(text, "%sneeds: %s\n", indent, features_write(text->arena, finding->needs));
    if (finding->repeats.failures < finding->repeats.runs)
        text_add(text, "%sreproduces in only %u of %u runs\n", indent, finding->repeats.failures,
                 finding->repeats.runs);
    if (starts_with(finding->in_opencl_c, "yes"))
        text_add(text, "%sOpenCL C shows it too\n", indent);
    if (bug->status == BUG_FIXED)
        text_add(text, "%spasses on %s\n", indent, bug->builds.items[bug->builds.count - 1].driver);
    for (size_t i = 0; i < finding->sightings.count; i++) {
        const struct sighting *seen = &finding->sightings.items[i];
        if (sighting_fails_elsewhere(finding, seen) && !same_string(seen->route, finding->route))
            text_add(text, "%salso on %s (%s): %s\n", indent, seen->target, seen->route,
                     outcome_name(seen->outcome));
    }
    const char *kind = finding->is_minimised ? "duplicate" : "also waiting";
    for (size_t c = 0, shown = 0; c <= bug->duplicates.count && shown < MOST_DUPLICATES_SHOWN;
         c++) {
        const struct finding *other = bug_case(bug, c);
        if (other == bug->best)
            continue;
        text_add(text, "%s%s: %s: %s\n", indent, kind, other->file, other->signature);
        shown++;
    }
    if (bug->duplicates.count > MOST_DUPLICATES_SHOWN)
        text_add(text, "%sand %zu more, which --json lists\n", indent,
                 bug->duplicates.count - MOST_DUPLICATES_SHOWN);
}

static const char *names_of(struct arena *arena, const struct bug_row *row,
                            enum involvement involvement)
{
    struct text names = text_new(arena);
    for (size_t t = 0; t < row->targets.count; t++)
        if (row->targets.items[t].involvement == involvement)
            text_add(&names, "%s%s", names.length ? ", " : "", row->targets.items[t].name);
    return names.data;
}

static void add_targets(struct text *text, const struct bug_row *row, const char *indent)
{
    const struct finding *lead = &row->lead->row;
    const char *passing = names_of(text->arena, row, INVOLVEMENT_PASSES);
    const char *unknown = names_of(text->arena, row, INVOLVEMENT_UNKNOWN);
    if (row->sharers > 1)
        text_add(text, "%sshared by %s\n", indent, names_of(text->arena, row, INVOLVEMENT_SHARES));
    if (row->stands_out)
        text_add(text, "%sONLY ON %s: passes on %s%s%s\n", indent, lead->target, passing,
                 *unknown ? "; not known for " : "", unknown);
    else if (*passing)
        text_add(text, "%snot on %s\n", indent, passing);
    for (size_t t = 0; t < row->targets.count; t++) {
        const struct row_target *target = &row->targets.items[t];
        const struct bug *bug = target->bug;
        if (bug && bug != row->lead)
            text_add(text, "%son %s: %s, %s, %s, %" PRIu64 " hit%s: %s\n", indent, target->name,
                     bug->id, bug_status_name(bug->status), outcome_name(target->outcome),
                     bug->row.hits, bug->row.hits == 1 ? "" : "s", bug->row.file);
        else if (target->involvement == INVOLVEMENT_FAILS)
            text_add(text, "%salso on %s (%s): %s\n", indent, target->name, lead->route,
                     outcome_name(target->outcome));
    }
}

// Each once, behind the failing targets that it is true of.
static void add_notices(struct text *text, const struct bug_row *row, const char *indent)
{
    for (enum backend backend = BACKEND_NO_RESULTS; backend < BACKEND_COUNT; backend++) {
        struct text names = text_new(text->arena);
        for (size_t t = 0; t < row->targets.count; t++) {
            const struct row_target *target = &row->targets.items[t];
            if (target->backend == backend && target->involvement <= INVOLVEMENT_FAILS)
                text_add(&names, "%s%s", names.length ? ", " : "", target->name);
        }
        if (names.length > 0)
            text_add(text, "%s%s: %s\n", indent, names.data, finding_notice(text->arena, backend));
    }
}

static const char *row_label(struct arena *arena, const struct bug_row *row)
{
    const char *target = row->lead->row.target;
    if (row->sharers > 1)
        return arena_format(arena, "%s+%zu", target, row->sharers - 1);
    return target;
}

static void add_counts(struct text *text, const struct bug_rows *rows)
{
    size_t shared = 0;
    size_t standing_out = 0;
    for (size_t r = 0; r < rows->count; r++) {
        shared += rows->items[r].sharers > 1;
        standing_out += rows->items[r].stands_out;
    }
    if (shared + standing_out > 0)
        text_add(text, "In %zu row%s: %zu shared by several targets, %zu only on one.\n",
                 rows->count, rows->count == 1 ? "" : "s", shared, standing_out);
}

static void add_statuses(struct text *text, const struct bug_rows *rows)
{
    size_t counts[BUG_FIXED + 1] = {0};
    for (size_t r = 0; r < rows->count; r++)
        counts[rows->items[r].lead->status]++;
    if (counts[BUG_OPEN] == rows->count)
        return;
    text_add(text, "Of the rows, %zu open", counts[BUG_OPEN]);
    for (enum bug_status status = BUG_REPORTED; status <= BUG_FIXED; status++)
        if (counts[status] > 0)
            text_add(text, ", %zu %s", counts[status], bug_status_name(status));
    text_add(text, ".\n");
}

// A merge may bring their cases later.
static void add_stray_decisions(struct text *text, const struct catalog *catalog)
{
    size_t count = 0;
    for (size_t d = 0; d < catalog->decisions.count; d++) {
        const struct decision *decision = &catalog->decisions.items[d];
        count += !decision->undoes && !decision->is_undone &&
                 all_named_findings(text->arena, catalog, decision->bugs).count == 0;
    }
    if (count > 0)
        text_add(text, "%zu decision%s about cases that this corpus does not have.\n", count,
                 count == 1 ? " is" : "s are");
}

static const char *replay_on(struct arena *arena, const struct catalog *catalog,
                             struct report_commands commands, const char *target,
                             const char *driver_id)
{
    const char *file =
        commands.lack_targets ? recorded_targets_file(catalog, target, driver_id) : NULL;
    return file ? arena_format(arena, "%s --targets %s", commands.replay, shell_quote(arena, file))
                : commands.replay;
}

static void add_flakes(struct text *text, const struct catalog *catalog,
                       struct report_commands commands)
{
    if (catalog->flakes.count > 0)
        text_add(text, "Flaky, with no one case to blame:\n");
    for (size_t i = 0; i < catalog->flakes.count; i++) {
        const struct flake *flake = &catalog->flakes.items[i];
        text_add(text, "  %s (%s), %" PRIu64 " time%s: %s\n", flake->target, flake->route,
                 flake->hits, flake->hits == 1 ? "" : "s", flake->signature);
        const char *replay_command =
            replay_on(text->arena, catalog, commands, flake->target, flake->driver_id);
        if (*flake->history)
            text_add(text, "    after earlier cases: %s\n",
                     flake_replay(text->arena, catalog, replay_command, flake));
    }
    text_add(text, "%s", catalog->flakes.count ? "\n" : "");
}

const char *report_text(struct arena *arena, const struct catalog *catalog,
                        struct report_commands commands)
{
    const struct bugs bugs = catalog_bugs(arena, catalog);
    const struct bug_rows rows = bugs_in_rows(arena, catalog, &bugs);
    const size_t count = rows.count;
    int width = (int)strlen("TARGET");
    for (size_t i = 0; i < count; i++)
        width = MAX(width, (int)strlen(row_label(arena, &rows.items[i])));
    const char *indent = arena_format(arena, "%*s  ", width, "");
    struct text text = text_new(arena);
    if (count > 0)
        text_add(&text, "%-*s  %-6s  %-10s  %-8s  %-13s  %-10s  %5s  %6s  %s\n", width, "TARGET",
                 "ROUTE", "ID", "STATUS", "OUTCOME", "CLASS", "SIZE", "HITS", "TITLE");
    size_t queued = 0;
    for (size_t b = 0; b < bugs.count; b++)
        queued += bugs.items[b].row.is_minimised ? 0 : 1 + bugs.items[b].duplicates.count;
    for (size_t i = 0; i < count; i++) {
        const struct bug_row *row = &rows.items[i];
        const struct finding *finding = &row->lead->row;
        text_add(&text, "%-*s  %-6s  %-10s  %-8s  %-13s  %-10s  %5" PRIu64 "  %6" PRIu64 "  %s%s\n",
                 width, row_label(arena, row), finding->route, row->id,
                 bug_status_name(row->lead->status), outcome_name(finding->outcome),
                 class_name(finding->class), finding->instructions, row->hits, row->lead->title,
                 finding->is_suspect ? " (suspect)" : "");
        add_decided(&text, row->lead, indent);
        text_add(&text, "%s%s\n", indent, finding->signature);
        add_targets(&text, row, indent);
        add_details(&text, row->lead, indent);
        add_notices(&text, row, indent);
        const char *replay_command =
            replay_on(arena, catalog, commands, finding->target, finding->driver_id);
        text_add(&text, "%s%s\n", indent, finding_replay(arena, catalog, replay_command, finding));
    }
    text_add(&text, "%s", count ? "\n" : "");
    add_flakes(&text, catalog, commands);
    const char *folder = printable(arena, catalog->folder);
    text_add(&text, "%zu finding%s in %s.\n", bugs.count, bugs.count == 1 ? "" : "s", folder);
    add_counts(&text, &rows);
    add_statuses(&text, &rows);
    add_stray_decisions(&text, catalog);
    if (queued > 0)
        text_add(&text, "%zu case%s not yet minimised: %s --corpus %s\n", queued,
                 queued == 1 ? " is" : "s are", commands.minimize, shell_quote(arena, folder));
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
