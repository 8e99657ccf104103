// `spirvet triage`: shows a bug, or records a decision about it.
#include "cli/commands.h"
#include "corpus/report/bug_text.h"
#include "corpus/report/replay_start.h"
#include "corpus/store/bug_names.h"
#include "support/files.h"
#include "support/shell.h"

#include <stdio.h>

struct triage {
    struct arena *arena;
    const struct options *options;
    struct catalog catalog;
    struct bug_rows rows;
    struct chosen_bug chosen;
    struct error error;
};

// A finding's path says which corpus it is in.
static const char *corpus_of(struct arena *arena, const struct options *options)
{
    const char *path = options->files.items[0];
    if (options->corpus || !file_exists(path))
        return options_corpus(options);
    static const char *const parts[] = {"findings", "queue"};
    for (size_t p = 0; p < COUNT_OF(parts); p++) {
        const char *file = arena_format(arena, "%s/%s", parts[p], basename(path));
        if (same_string(path, file))
            return ".";
        if (ends_with(path, arena_format(arena, "/%s", file)))
            return arena_string(arena, path, MAX(strlen(path) - strlen(file) - 1, 1));
    }
    return options_corpus(options);
}

static bool choose(struct triage *triage, const char *name, struct chosen_bug *chosen)
{
    return choose_bug(triage->arena, &triage->catalog, &triage->rows, name, chosen, &triage->error);
}

static bool group_and_choose(struct triage *triage, const char *name)
{
    struct bugs *bugs = NEW(triage->arena, struct bugs, 1);
    *bugs = catalog_bugs(triage->arena, &triage->catalog);
    triage->rows = bugs_in_rows(triage->arena, &triage->catalog, bugs);
    return choose(triage, name, &triage->chosen);
}

// The one whose id begins with `prefix`, or for "" the latest that stands.
static const struct decision *decision_to_undo(struct triage *triage, const char *prefix)
{
    const struct decisions *all = &triage->catalog.decisions;
    const struct decision *found = NULL;
    size_t count = 0;
    for (size_t d = 0; d < all->count; d++) {
        const struct decision *decision = &all->items[d];
        if (!decision->undoes && !decision->is_undone && starts_with(decision->id, prefix) &&
            decision_concerns(&triage->catalog, decision, triage->chosen.row)) {
            found = decision;
            count++;
        }
    }
    const char *id = triage->chosen.row->id;
    if (count == 1 || (count > 1 && !*prefix))
        return found;
    if (*prefix)
        error_set(&triage->error, 0,
                  "%s has %s decision '%s' to undo; 'spirvet triage %s' lists them", id,
                  count ? "more than one" : "no", prefix, id);
    else
        error_set(&triage->error, 0,
                  "%s has no decision to undo; --split takes a case out of a campaign's grouping",
                  id);
    return NULL;
}

// A note may have several lines, but a report gives it one.
static const char *one_line(struct arena *arena, const char *typed)
{
    if (!typed)
        return NULL;
    struct text line = text_new(arena);
    const char *const breaks = " \t\r\n";
    for (typed += strspn(typed, breaks); *typed;) {
        const size_t word = strcspn(typed, breaks);
        text_add(&line, "%s%.*s", line.length ? " " : "", (int)word, typed);
        typed += word + strspn(typed + word, breaks);
    }
    return printable(arena, line.data);
}

static bool decide(struct triage *triage, struct decision *decision)
{
    struct arena *arena = triage->arena;
    const struct triage_options *asked = &triage->options->triage;
    *decision = (struct decision){.bugs = name_row(arena, triage->chosen.row),
                                  .has_status = asked->has_status,
                                  .status = asked->status,
                                  .link = one_line(arena, asked->link),
                                  .note = one_line(arena, asked->note)};
    if (asked->undo) {
        const struct decision *undone = decision_to_undo(triage, asked->undo);
        decision->undoes = undone ? arena_strdup(arena, undone->id) : NULL;
        return undone != NULL;
    }
    if (asked->splits)
        return name_split(arena, &triage->catalog, triage->chosen, decision, &triage->error);
    if (!asked->same_as)
        return true;
    struct chosen_bug original;
    if (!choose(triage, asked->same_as, &original))
        return false;
    decision->regrouping = REGROUP_JOIN;
    decision->others = name_row(arena, original.row);
    return original.row != triage->chosen.row ||
           FAIL(&triage->error, "'%s' and '%s' are one bug already: %s",
                triage->options->files.items[0], asked->same_as, original.row->id);
}

// Prints the decision, and each row that it concerns as that is now.
static bool record(struct triage *triage)
{
    struct arena *arena = triage->arena;
    struct catalog *catalog = &triage->catalog;
    struct decision decision;
    if (!decide(triage, &decision) || !decision_store(arena, catalog, &decision, &triage->error))
        return false;
    struct decision told = decision_copy(arena, &decision);
    for (size_t d = 0; decision.undoes && d < catalog->decisions.count; d++)
        if (same_string(catalog->decisions.items[d].id, decision.undoes))
            told = decision_copy(arena, &catalog->decisions.items[d]);
    printf("%s decision %s: %s\n", decision.undoes ? "Undid" : "Recorded", told.id,
           decision_text(arena, &told));
    // An undone split gives patterns back, which only a new load has.
    const char *folder = catalog->folder;
    catalog_free(catalog);
    catalog_load(catalog, folder);
    const struct bugs bugs = catalog_bugs(arena, catalog);
    const struct bug_rows rows = bugs_in_rows(arena, catalog, &bugs);
    for (size_t r = 0; r < rows.count; r++)
        if (decision_concerns(catalog, &told, &rows.items[r]))
            printf("%s\n", bug_line(arena, &rows.items[r]));
    return true;
}

static void show(struct triage *triage)
{
    struct arena *arena = triage->arena;
    struct options *options = arena_copy(arena, triage->options, sizeof *options);
    const struct finding *shown = &triage->chosen.row->lead->row;
    if (!chosen_targets_file(options->targets_file))
        options->targets_file =
            recorded_targets_file(&triage->catalog, shown->target, shown->driver_id);
    const struct bug_commands commands = {
        corpus_command_line(arena, options, &triage->catalog, "replay"),
        corpus_command_line(arena, options, &triage->catalog, "minimize"),
        corpus_command_line(arena, options, &triage->catalog, "export"),
        arena_format(arena, "%s triage", shell_quote(arena, options->program))};
    fputs(bug_text(arena, &triage->catalog, triage->chosen.row, commands), stdout);
}

static bool changes_bug(const struct triage_options *asked)
{
    return asked->has_status || asked->link || asked->note || asked->same_as || asked->splits;
}

static bool check_usage(const struct options *options, struct error *error)
{
    const struct triage_options *asked = &options->triage;
    if (options->files.count == 0)
        return FAIL(error, "triage needs a bug: an id from 'spirvet report', or a finding's file");
    if (options->files.count > 1)
        return FAIL(error, "triage takes one bug, but '%s' follows '%s'%s", options->files.items[1],
                    options->files.items[0],
                    asked->undo   ? "; name a decision as --undo=ID"
                    : asked->note ? "; put a note in quotes"
                                  : "");
    if (asked->undo && changes_bug(asked))
        return FAIL(error, "--undo takes no other decision beside it");
    return !(asked->splits && asked->same_as) ||
           FAIL(error, "triage takes --split or --same-as, not both");
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct triage triage = {.arena = arena, .options = options};
    if (!check_usage(options, &triage.error))
        return bad_input(&triage.error);
    const char *folder = corpus_of(arena, options);
    if (!check_corpus(arena, folder, &triage.error) ||
        !open_corpus(&triage.catalog, folder, &triage.error))
        return bad_input(&triage.error);
    bool is_done = group_and_choose(&triage, options->files.items[0]);
    if (is_done && (changes_bug(&options->triage) || options->triage.undo))
        is_done = record(&triage);
    else if (is_done)
        show(&triage);
    catalog_free(&triage.catalog);
    return is_done ? STATUS_OK : bad_input(&triage.error);
}

const struct command triage_command = {
    .name = "triage",
    .usage = "BUG [--status S] [--link URL] [--note TEXT] [--same-as BUG | --split] [--undo[=ID]] "
             "[--corpus DIR]",
    .summary = "Show a bug, or record what you have decided about it.\n"
               "BUG is an id from the report, the start of one, or a finding's file.\n"
               "--targets only goes into the commands that it prints.",
    .options = "targets corpus status link note same-as split undo",
    .takes_files = true,
    .run = run,
};
