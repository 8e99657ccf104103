#include "corpus/store/bug_names.h"

#include <ctype.h>

enum { MOST_CANDIDATES_SHOWN = 6 };

struct search {
    struct arena *arena;
    const struct bug_rows *rows;
    LIST(struct chosen_bug) matches; // one for each bug
};

static bool has_case(const struct bug *bug, const struct finding *finding)
{
    for (size_t c = 0; c <= bug->duplicates.count; c++)
        if (bug_case(bug, c) == finding)
            return true;
    return false;
}

static const struct bug *member_with(const struct bug_row *row, const struct finding *finding)
{
    for (size_t m = 0; m < row->members.count; m++)
        if (has_case(row->members.items[m], finding))
            return row->members.items[m];
    return NULL;
}

static void add_match(struct search *search, const struct finding *finding, bool is_by_file)
{
    for (size_t m = 0; m < search->matches.count; m++)
        if (has_case(search->matches.items[m].bug, finding))
            return;
    for (size_t r = 0; r < search->rows->count; r++) {
        const struct bug_row *row = &search->rows->items[r];
        const struct bug *bug = member_with(row, finding);
        if (bug)
            APPEND(search->arena, search->matches,
                   (struct chosen_bug){row, bug, finding, is_by_file});
    }
}

// A stored file is named by its hash, so a copy in another folder is known too.
static void match_files(struct search *search, const struct catalog *catalog, const char *path)
{
    for (int is_whole_name = 1; is_whole_name >= 0 && search->matches.count == 0; is_whole_name--) {
        for (size_t e = 0; e < catalog->entries.count; e++) {
            struct finding *entry = catalog->entries.items[e];
            if (same_string(basename(path), basename(entry->file)) &&
                (!is_whole_name || ends_with(path, entry->file)))
                add_match(search, finding_now(catalog, entry), true);
        }
    }
}

static void match_ids(struct search *search, const char *prefix)
{
    for (size_t r = 0; r < search->rows->count; r++) {
        const struct bug_set *members = &search->rows->items[r].members;
        for (size_t m = 0; m < members->count; m++)
            if (starts_with(members->items[m]->id, prefix))
                add_match(search, members->items[m]->id_source, false);
    }
}

static void match_former_ids(struct search *search, const struct catalog *catalog,
                             const char *prefix)
{
    for (size_t e = 0; e < catalog->entries.count; e++) {
        struct finding *entry = catalog->entries.items[e];
        if (*entry->signature && starts_with(finding_id(search->arena, entry), prefix))
            add_match(search, finding_now(catalog, entry), false);
    }
    // The file that an id came from may have been dropped, or be in another corpus.
    for (size_t d = 0; d < catalog->decisions.count && search->matches.count == 0; d++) {
        const struct named_bugs *bugs = &catalog->decisions.items[d].bugs;
        for (size_t b = 0; b < bugs->count; b++) {
            const struct findings cases = named_findings(search->arena, catalog, &bugs->items[b]);
            if (cases.count > 0 && starts_with(bugs->items[b].id, prefix))
                add_match(search, cases.items[0], false);
        }
    }
}

// An id as it may come from a mail or a spreadsheet.
static const char *plain_id(struct arena *arena, const char *name)
{
    struct text id = text_new(arena);
    for (const char *c = name; *c; c++)
        if (!isspace((unsigned char)*c))
            text_add(&id, "%c", tolower((unsigned char)*c));
    return id.data;
}

bool choose_bug(struct arena *arena, const struct catalog *catalog, const struct bug_rows *rows,
                const char *name, struct chosen_bug *chosen, struct error *error)
{
    struct search search = {.arena = arena, .rows = rows};
    const char *id = plain_id(arena, name);
    const bool is_id = *id && !id[strspn(id, "0123456789abcdef")];
    if (is_id)
        match_ids(&search, id);
    if (is_id && search.matches.count == 0)
        match_former_ids(&search, catalog, id);
    if (search.matches.count == 0)
        match_files(&search, catalog, is_id ? arena_format(arena, "%s.spvasm", id) : name);
    if (search.matches.count == 0)
        return FAIL(error, "%s has no %s '%s'; 'spirvet report' lists its bugs", catalog->folder,
                    is_id ? "bug with the id" : "finding with the id or file", name);
    *chosen = search.matches.items[0];
    struct text ids = text_new(arena);
    bool is_one_row = true;
    for (size_t m = 0; m < search.matches.count; m++) {
        is_one_row &= search.matches.items[m].row == chosen->row;
        if (m <= MOST_CANDIDATES_SHOWN)
            text_add(&ids, "%s%s", m ? ", " : "",
                     m < MOST_CANDIDATES_SHOWN ? search.matches.items[m].bug->id : "...");
    }
    return is_one_row ||
           FAIL(error, "'%s' could mean %zu bugs: %s", name, search.matches.count, ids.data);
}

// Names those of the bug's cases that are in `part`, or else those that are not.
static void name_part(struct arena *arena, const struct bug *bug, struct findings part, bool inside,
                      struct named_bugs *names)
{
    struct named_bug named = {
        .target = bug->row.target, .route = bug->row.route, .regressions = bug->regressions};
    // Queued cases of one symptom may prove to be several bugs, and the person saw only the best.
    const struct finding *leader = bug->row.is_minimised ? bug->id_source : bug->best;
    const size_t count = bug->row.is_minimised ? 1 + bug->duplicates.count : 0;
    for (size_t c = 0; c <= count; c++) {
        const struct finding *finding = c == 0 ? leader : bug_case(bug, c - 1);
        if ((c > 0 && finding == leader) || findings_include(part, finding) != inside)
            continue;
        named.id = named.id ? named.id : finding_id(arena, finding);
        APPEND(arena, named.files, printable(arena, finding->file));
    }
    if (named.id)
        APPEND(arena, *names, named);
}

struct named_bugs name_row(struct arena *arena, const struct bug_row *row)
{
    struct named_bugs names = {0};
    for (size_t m = 0; m < row->members.count; m++)
        name_part(arena, row->members.items[m], (struct findings){0}, false, &names);
    return names;
}

static struct findings cases_of(struct arena *arena, const struct bug *bug)
{
    struct findings cases = {0};
    APPEND(arena, cases, bug->first);
    for (size_t d = 0; d < bug->duplicates.count; d++)
        APPEND(arena, cases, bug->duplicates.items[d]);
    return cases;
}

static struct findings leaving_cases(struct arena *arena, const struct catalog *catalog,
                                     struct chosen_bug chosen)
{
    for (size_t d = catalog->decisions.count; !chosen.is_by_file && d-- > 0;) {
        const struct decision *join = &catalog->decisions.items[d];
        if (join->regrouping != REGROUP_JOIN || join->is_undone)
            continue;
        const struct findings joined = all_named_findings(arena, catalog, join->bugs);
        const struct findings originals = all_named_findings(arena, catalog, join->others);
        if (joined.count > 0 && joined.items[0] == chosen.finding && originals.count > 0 &&
            member_with(chosen.row, originals.items[0]))
            return joined;
    }
    const struct findings cases = cases_of(arena, chosen.bug);
    if (!chosen.finding->is_minimised ||
        (!chosen.is_by_file && chosen.finding == chosen.bug->id_source))
        return cases;
    size_t c = 0;
    while (cases.items[c] != chosen.finding)
        c++;
    return (struct findings){&cases.items[c], 1, 1};
}

bool name_split(struct arena *arena, const struct catalog *catalog, struct chosen_bug chosen,
                struct decision *decision, struct error *error)
{
    const struct findings leaving = leaving_cases(arena, catalog, chosen);
    decision->regrouping = REGROUP_SPLIT;
    decision->bugs = decision->others = (struct named_bugs){0};
    for (size_t m = 0; m < chosen.row->members.count; m++) {
        name_part(arena, chosen.row->members.items[m], leaving, true, &decision->bugs);
        name_part(arena, chosen.row->members.items[m], leaving, false, &decision->others);
    }
    if (decision->others.count > 0)
        return true;
    const char *id = chosen.bug->id;
    if (chosen.bug->duplicates.count == 0)
        return FAIL(error, "%s has one case and no other target's bug, so nothing to split", id);
    if (!chosen.finding->is_minimised)
        return FAIL(error,
                    "the cases of %s only share a symptom; 'spirvet minimize --corpus' sorts "
                    "them into bugs",
                    id);
    return FAIL(error, "%s has %zu cases; name the file of the one that does not belong, as in %s",
                id, 1 + chosen.bug->duplicates.count, chosen.bug->duplicates.items[0]->file);
}

bool decision_concerns(const struct catalog *catalog, const struct decision *decision,
                       const struct bug_row *row)
{
    struct arena arena = {0};
    const struct named_bugs sides[] = {decision->bugs, decision->others};
    bool concerns = false;
    for (size_t s = 0; s < COUNT_OF(sides); s++) {
        for (size_t b = 0; b < sides[s].count; b++) {
            const struct findings cases = named_findings(&arena, catalog, &sides[s].items[b]);
            concerns |= cases.count > 0 && member_with(row, cases.items[0]);
        }
    }
    arena_free(&arena);
    return concerns;
}
