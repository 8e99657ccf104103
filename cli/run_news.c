#include "cli/run_news.h"

#include "cli/commands.h"
#include "corpus/report/report.h"
#include "corpus/store/bug_rows.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/gate/gate.h"
#include "support/shell.h"

#include <inttypes.h>

struct gathering {
    struct arena *arena;
    const struct campaign *campaign;
    const char *replay_command;
    struct run_news news;
    struct map row_ids; // by a bug's id, that of its row in the report
    struct map sharers; // by a row's id and a change, the labels of its targets
    size_t new_bugs, regressions, unminimised, sequences, known, fixed;
};

void add_count(struct text *list, uint64_t count, const char *noun, const char *rest)
{
    if (count > 0)
        text_add(list, "%s%" PRIu64 " %s%s%s", list->length ? ", " : "", count, noun,
                 *noun && count > 1 ? "s" : "", rest);
}

static void learn_rows(struct gathering *all, const struct catalog *catalog)
{
    const struct bugs bugs = catalog_bugs(all->arena, catalog);
    const struct bug_rows rows = bugs_in_rows(all->arena, catalog, &bugs);
    for (const struct bug_row *row = rows.items; row < rows.items + rows.count; row++)
        for (size_t m = 0; m < row->members.count; m++)
            map_at_string(all->arena, &all->row_ids, row->members.items[m]->id)->pointer =
                arena_strdup(all->arena, row->id);
}

// The targets on which a row of the report has changed in this way.
static struct strings *sharers_of(struct gathering *all, const char *id, enum change change)
{
    const char *row_id = map_get_string(&all->row_ids, id).pointer;
    const char *key = arena_format(all->arena, "%s %d", row_id ? row_id : id, change);
    union map_value *sharers = map_at_string(all->arena, &all->sharers, key);
    if (!sharers->pointer)
        sharers->pointer = NEW(all->arena, struct strings, 1);
    return sharers->pointer;
}

// Whether it is the first. Only that one is counted and listed.
static bool add_sharer(struct gathering *all, const char *id, enum change change,
                       const struct target *target)
{
    struct strings *sharers = sharers_of(all, id, change);
    for (size_t s = 0; s < sharers->count; s++)
        if (same_string(sharers->items[s], target->label))
            return false;
    APPEND(all->arena, *sharers, target->label);
    return sharers->count == 1;
}

// NULL if this run did not test it.
static const struct target *target_of(const struct campaign *campaign, const char *name,
                                      const char *route)
{
    for (size_t s = 0; s < campaign->states.count; s++) {
        const struct target *target = campaign->states.items[s].subject.target;
        if (same_string(target->name, name) && same_string(route_name(target->route), route))
            return target;
    }
    return NULL;
}

static bool has_case_among(const struct findings *findings, const struct bug *bug)
{
    for (size_t c = 0; c <= bug->duplicates.count; c++)
        if (findings_include(*findings, bug_case(bug, c)))
            return true;
    return false;
}

// A queued case can take the place of an earlier run's, and then has its hits.
static bool is_new(const struct campaign *campaign, const struct bug *bug)
{
    return findings_include(campaign->stored, bug->first) &&
           (bug->row.is_minimised || bug->row.own_hits == bug->row.hits);
}

static void take_bug(struct gathering *all, const struct bug *bug, const struct target *target)
{
    const struct campaign *campaign = all->campaign;
    const struct finding *row = &bug->row;
    const bool was_replayed = has_case_among(&campaign->replayed, bug);
    const bool is_back = bug->is_regression && was_replayed;
    if (bug->status == BUG_FIXED) {
        all->fixed += was_replayed && add_sharer(all, bug->id, CHANGE_FIXED, target);
        return;
    }
    all->news.has_queue |= !row->is_minimised;
    if (!is_back && !is_new(campaign, bug)) {
        all->known += (row->own_hits > 0 || was_replayed) &&
                      add_sharer(all, bug->id, CHANGE_STILL_FAILING, target);
        return;
    }
    const enum change change = is_back ? CHANGE_REGRESSED : CHANGE_NEW;
    if (!add_sharer(all, bug->id, change, target))
        return;
    all->news.first_bug = all->news.first_bug ? all->news.first_bug : bug->id;
    all->regressions += is_back;
    all->new_bugs += !is_back && row->is_minimised;
    all->unminimised += !is_back && !row->is_minimised;
    const char *title = arena_format(all->arena, "%s%s%s", is_back ? "regressed: " : "",
                                     row->is_suspect ? "suspect: " : "", bug->title);
    APPEND(all->arena, all->news.items,
           (struct news_item){
               bug->id, target->label, sharers_of(all, bug->id, change), title,
               finding_replay(all->arena, campaign->catalog, all->replay_command, row)});
}

static void take_flake(struct gathering *all, const struct flake *flake,
                       const struct target *target)
{
    struct arena *arena = all->arena;
    if (!*flake->history || flake->own_hits < flake->hits)
        return;
    all->sequences++;
    APPEND(arena, all->news.items,
           (struct news_item){
               "", target->label, NULL,
               arena_format(arena, "Only after other cases: %s",
                            without_stack(arena, flake->signature)),
               flake_replay(arena, all->campaign->catalog, all->replay_command, flake)});
}

static void compare_with_corpus(struct gathering *all)
{
    struct arena *arena = all->arena;
    const struct catalog *catalog = all->campaign->catalog;
    const struct bugs bugs = catalog_bugs(arena, catalog);
    for (size_t b = 0; b < bugs.count; b++) {
        const struct finding *row = &bugs.items[b].row;
        const struct target *target = target_of(all->campaign, row->target, row->route);
        if (target)
            take_bug(all, &bugs.items[b], target);
    }
    for (size_t f = 0; f < catalog->flakes.count; f++) {
        const struct flake *flake = &catalog->flakes.items[f];
        const struct target *target = target_of(all->campaign, flake->target, flake->route);
        if (target)
            take_flake(all, flake, target);
    }
    struct text fresh = text_new(arena);
    add_count(&fresh, all->regressions, "regression", "");
    add_count(&fresh, all->new_bugs, "bug", "");
    add_count(&fresh, all->unminimised, "finding", " not yet minimised");
    add_count(&fresh, all->sequences, "sequence", " of cases");
    all->news.heading = fresh.length ? arena_format(arena, "New in this run: %s.", fresh.data)
                                     : "Nothing is new in this run.";
    struct text known = text_new(arena);
    add_count(&known, all->known, "", "failed again");
    add_count(&known, all->fixed, "", "fixed");
    all->news.footing = known.length ? arena_format(arena, "Known bugs: %s.\n", known.data) : "";
}

// A known case outside a corpus has only its path. "" for what is said of one target alone.
static const char *identity_of(const struct gate_row *row)
{
    return row->bug ? row->bug->id : row->path;
}

static void compare_with_known(struct gathering *all)
{
    struct arena *arena = all->arena;
    const struct known_list *known = all->campaign->settings.known;
    for (size_t c = 0; c < known->corpora.count; c++)
        learn_rows(all, known->corpora.items[c]);
    const struct gate_rows rows = gate_rows(arena, all->campaign);
    struct gate_rows distinct = {0};
    for (const struct gate_row *row = rows.items; row < rows.items + rows.count; row++)
        if (!*identity_of(row) || add_sharer(all, identity_of(row), row->change, row->target))
            APPEND(arena, distinct, *row);
    const struct gate_rows listed = gate_listed(arena, &distinct);
    all->news.heading =
        arena_format(arena, "Compared with the known bugs: %s.", gate_counts(arena, &distinct));
    all->news.details = gate_details(arena, &rows);
    all->news.needs_details = gate_count(&rows, CHANGE_UNTESTED) > 0;
    for (size_t r = 0; r < listed.count; r++) {
        const struct gate_row *row = &listed.items[r];
        const char *replay =
            arena_format(arena, "%s --target %s%s %s", all->replay_command,
                         shell_quote(arena, row->target->name),
                         row->target->route == ROUTE_SOURCE ? " --route source" : "",
                         shell_quote(arena, row->path));
        APPEND(arena, all->news.items,
               (struct news_item){row->bug ? row->bug->id : "", row->target->label,
                                  sharers_of(all, identity_of(row), row->change),
                                  gate_title(arena, row),
                                  *row->path && row->change != CHANGE_FIXED ? replay : NULL});
    }
}

struct run_news run_news(struct arena *arena, const struct options *options,
                         const struct campaign *campaign)
{
    struct gathering all = {arena, campaign, command_line(arena, options, "replay"),
                            .news = {.footing = "", .details = ""}};
    learn_rows(&all, campaign->catalog);
    if (campaign->settings.known)
        compare_with_known(&all);
    else
        compare_with_corpus(&all);
    return all.news;
}
