#include "corpus/report/bug_text.h"

#include "corpus/report/report.h"
#include "corpus/store/bug_names.h"
#include "support/clock.h"
#include "support/shell.h"

#include <inttypes.h>

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *bug_line(struct arena *arena, const struct bug_row *row)
{
    return arena_format(arena, "%s  %s  %s", row->id, bug_status_name(row->lead->status),
                        row->lead->title);
}

const char *regression_text(struct arena *arena, const struct bug *bug)
{
    for (size_t b = bug->builds.count; b-- > 0;)
        if (!bug->builds.items[b].fails)
            return arena_format(arena, "it passed on %s, and fails again on %s",
                                bug->builds.items[b].driver, bug->row.driver);
    return arena_format(arena, "it passed on %s, and fails again under the same driver id",
                        bug->row.driver);
}

static void add_clause(struct text *text, const char *words, const char *value)
{
    text_add(text, "%s%s%s", text->length ? ", " : "", words, value);
}

const char *decision_text(struct arena *arena, const struct decision *decision)
{
    struct text text = text_new(arena);
    if (decision->regrouping != REGROUP_NONE)
        text_add(&text, "%s %s %s", decision->bugs.items[0].id,
                 decision->regrouping == REGROUP_JOIN ? "is the same as" : "is split from",
                 decision->others.items[0].id);
    if (decision->has_status)
        add_clause(&text, "status ", bug_status_name(decision->status));
    if (decision->link)
        add_clause(&text, *decision->link ? "link " : "no link", decision->link);
    if (decision->note)
        add_clause(&text, *decision->note ? "note: " : "no note", decision->note);
    if (decision->undoes)
        add_clause(&text, "undoes ", decision->undoes);
    return text.data;
}

static void add_field(struct text *text, const char *name, const char *value)
{
    if (value && *value)
        text_add(text, "  %-10s  %s\n", name, value);
}

static void add_facts(struct text *text, const struct bug_row *row)
{
    struct arena *arena = text->arena;
    const struct bug *bug = row->lead;
    const struct finding *finding = &bug->row;
    add_field(text, "Id", row->id);
    add_field(text, "Status",
              bug->status == bug->decided || bug->decided == BUG_OPEN
                  ? bug_status_name(bug->status)
                  : arena_format(arena, "%s; it was %s", bug_status_name(bug->status),
                                 bug_status_name(bug->decided)));
    add_field(text, "Regression", bug->is_regression ? regression_text(arena, bug) : "");
    add_field(text, "Link", bug->link);
    add_field(text, "Note", bug->note);
    add_field(text, "Class",
              arena_format(arena, "%s%s", class_name(finding->class),
                           finding->is_suspect ? " (suspect)" : ""));
    add_field(text, "Signature", finding->signature);
    add_field(text, "Needs", finding->is_minimised ? features_write(arena, finding->needs) : "");
    if (finding->repeats.failures < finding->repeats.runs)
        add_field(text, "Reproduces",
                  arena_format(arena, "in only %u of %u runs", finding->repeats.failures,
                               finding->repeats.runs));
    add_field(text, "Notice", finding_notice(arena, finding->backend));
}

static const char *day(struct arena *arena, int64_t seconds)
{
    char stamp[TIMESTAMP_BYTES];
    return seconds ? arena_format(arena, "%.10s", timestamp_write(stamp, seconds)) : "unknown";
}

static void add_member(struct text *text, const struct catalog *catalog, const struct bug_row *row,
                       const struct bug *bug)
{
    text_add(text, "\nOn %s (%s)", bug->row.target, bug->row.route);
    if (row->members.count > 1)
        text_add(text, ", as %s, %s", bug->id, bug_status_name(bug->status));
    text_add(text, ":\n");
    for (size_t b = 0; b < bug->builds.count; b++) {
        const struct bug_build *build = &bug->builds.items[b];
        text_add(text, "  %-10s  %-6s  %s [%s]", day(text->arena, build->first_run),
                 build->fails ? "fails" : "passes", build->driver, build->driver_id);
        if (build->hits > 0)
            text_add(text, ", %" PRIu64 " hit%s", build->hits, plural(build->hits));
        text_add(text, "\n");
    }
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        const struct finding *finding = bug_case(bug, c);
        text_add(text, "  %-10s  %s: %s, %" PRIu64 " instructions%s\n",
                 finding == bug->best ? "Best case" : "Case",
                 printable(text->arena, catalog_path(text->arena, catalog, finding->file)),
                 outcome_name(finding->outcome), finding->instructions,
                 finding->is_minimised ? "" : ", not yet minimised");
    }
}

static void add_other_targets(struct text *text, const struct bug_row *row)
{
    static const char *const verbs[] = {[INVOLVEMENT_SHARES] = "has the bug too",
                                        [INVOLVEMENT_FAILS] = "fails, perhaps for another reason",
                                        [INVOLVEMENT_PASSES] = "passes",
                                        [INVOLVEMENT_UNKNOWN] = "not known"};
    const char *heading = "\nOn other targets:\n";
    for (size_t t = 0; t < row->targets.count; t++) {
        const struct row_target *target = &row->targets.items[t];
        if (target->bug)
            continue;
        text_add(text, "%s", heading);
        add_field(text, target->name, verbs[target->involvement]);
        heading = "";
    }
}

static void add_decisions(struct text *text, const struct catalog *catalog,
                          const struct bug_row *row)
{
    const char *heading = "\nDecisions:\n";
    for (size_t d = 0; d < catalog->decisions.count; d++) {
        const struct decision *decision = &catalog->decisions.items[d];
        if (decision->undoes || !decision_concerns(catalog, decision, row))
            continue;
        text_add(text, "%s  %s  %s  %s: %s%s\n", heading, day(text->arena, decision->time),
                 decision->id, decision->author, decision->is_undone ? "(undone) " : "",
                 decision_text(text->arena, decision));
        heading = "";
    }
}

static void add_next_step(struct text *text, const struct catalog *catalog,
                          const struct bug_row *row, struct bug_commands commands)
{
    struct arena *arena = text->arena;
    const struct bug *bug = row->lead;
    const char *corpus = shell_quote(arena, catalog->folder);
    const char *triage = arena_format(arena, "%s %s --corpus %s", commands.triage, row->id, corpus);
    const char *file = shell_quote(arena, catalog_path(arena, catalog, bug->row.file));
    text_add(text, "\nTo see it:\n  %s\n",
             finding_replay(arena, catalog, commands.replay, &bug->row));
    if (bug->status == BUG_OPEN && !bug->row.is_minimised)
        text_add(text, "Next, minimise it:\n  %s --corpus %s\n", commands.minimize, corpus);
    else if (bug->status == BUG_OPEN)
        text_add(text,
                 "Next, write a report, send it, and record where it went:\n"
                 "  %s %s%s --repro bugs\n  %s --status reported --link URL\n",
                 commands.export, file,
                 same_string(bug->row.route, route_name(ROUTE_SOURCE)) ? " --route source" : "",
                 triage);
    else if (bug->status == BUG_REPORTED)
        text_add(text, "Next, when you have a new build of the driver, try it:\n  %s --corpus %s\n",
                 commands.minimize, corpus);
    else if (bug->status == BUG_FIXED)
        text_add(text, "Next, keep it fixed with a test:\n  %s %s --piglit tests\n",
                 commands.export, file);
    else
        text_add(text, "To open it again:\n  %s --status open\n", triage);
}

const char *bug_text(struct arena *arena, const struct catalog *catalog, const struct bug_row *row,
                     struct bug_commands commands)
{
    struct text text = text_new(arena);
    text_add(&text, "%s\n\n", row->lead->title);
    add_facts(&text, row);
    for (size_t m = 0; m < row->members.count; m++)
        add_member(&text, catalog, row, row->members.items[m]);
    add_other_targets(&text, row);
    const char *cures = cures_describe(arena, &row->lead->best->cures);
    if (*cures) {
        text_add(&text, "\nWhat makes it go away:\n");
        text_add_lines(&text, "  ", cures);
    }
    add_decisions(&text, catalog, row);
    add_next_step(&text, catalog, row, commands);
    return text.data;
}
