#include "fuzzers/gate/gate.h"

#include "corpus/baseline/junit.h"

#include <stdlib.h>

// In the order of the summary, which ends with what needs attention.
static const struct {
    const char *words;
    enum change change;
    bool is_listed, is_always_counted;
} kinds[] = {
    {"known", CHANGE_STILL_FAILING, false, true},
    {"skipped", CHANGE_SKIPPED, false, false},
    {"not seen this time", CHANGE_NOT_SEEN, false, false},
    {"flaky, as known", CHANGE_KNOWN_FLAKE, false, false},
    {"flaky", CHANGE_FLAKE, true, false},
    {"fixed", CHANGE_FIXED, true, true},
    {"changed", CHANGE_CHANGED, true, false},
    {"undecided", CHANGE_UNTESTED, true, false},
    {"regressed", CHANGE_REGRESSED, true, false},
    {"new", CHANGE_NEW, true, true},
};

static const char *words_of(enum change change)
{
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        if (kinds[k].change == change)
            return kinds[k].words;
    return "passing";
}

// What people have decided, or "".
static const char *decision_of(struct arena *arena, const struct gate_row *row)
{
    const struct bug *bug = row->bug;
    if (!bug || bug->status == BUG_OPEN || bug->status == BUG_FIXED)
        return "";
    return arena_format(arena, " (%s%s%s)", bug_status_name(bug->status), *bug->link ? ", " : "",
                        bug->link);
}

static void add_lines(struct text *text, const struct gate_row *row)
{
    struct arena *arena = text->arena;
    text_add(text, "  %s: %s%s\n", row->target->label, row->title, decision_of(arena, row));
    if (row->change != CHANGE_FIXED)
        text_add(text, "    %s\n", printable(arena, row->message));
    if (*row->path)
        text_add(text, "    %s\n", printable(arena, row->path));
}

const char *gate_details(struct arena *arena, const struct gate_rows *rows)
{
    struct text text = text_new(arena);
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        if (gate_count(rows, kinds[k].change) == 0 || !kinds[k].is_listed)
            continue;
        text_add(&text, "%s:\n", kinds[k].words);
        for (size_t r = 0; r < rows->count; r++)
            if (rows->items[r].change == kinds[k].change)
                add_lines(&text, &rows->items[r]);
    }
    return text.data;
}

const char *gate_counts(struct arena *arena, const struct gate_rows *rows)
{
    struct text counts = text_new(arena);
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        const size_t count = gate_count(rows, kinds[k].change);
        if (count > 0 || kinds[k].is_always_counted)
            text_add(&counts, "%s%zu %s", counts.length ? "; " : "", count, kinds[k].words);
    }
    return counts.data;
}

static int compare_rows(const void *left, const void *right)
{
    const struct gate_row *a = left;
    const struct gate_row *b = right;
    if (a->bug && b->bug)
        return compare_for_reading(a->bug, b->bug);
    return a->bug || b->bug ? !a->bug - !b->bug : strcmp(a->name, b->name);
}

struct gate_rows gate_listed(struct arena *arena, const struct gate_rows *rows)
{
    struct gate_rows listed = {0};
    for (size_t k = COUNT_OF(kinds); k-- > 0;) {
        const size_t first = listed.count;
        for (size_t r = 0; r < rows->count && kinds[k].is_listed; r++)
            if (rows->items[r].change == kinds[k].change)
                APPEND(arena, listed, rows->items[r]);
        if (listed.count > first)
            qsort(listed.items + first, listed.count - first, sizeof *listed.items, compare_rows);
    }
    return listed;
}

const char *gate_title(struct arena *arena, const struct gate_row *row)
{
    return arena_format(arena, "%s: %s%s", words_of(row->change), row->title,
                        decision_of(arena, row));
}

const char *gate_junit(struct arena *arena, const struct gate_rows *rows, bool accuses)
{
    struct test_results results = {0};
    for (const struct gate_row *row = rows->items; row < rows->items + rows->count; row++) {
        const bool is_new = row->change == CHANGE_NEW || row->change == CHANGE_REGRESSED;
        // A test that passes shows only its name.
        const char *name =
            arena_format(arena, "%s%s [%s]", row->change == CHANGE_FIXED ? "Fixed: " : "",
                         row->title, row->name);
        const char *message = arena_format(arena, "%s%s", row->message, decision_of(arena, row));
        APPEND(
            arena, results,
            (struct test_result){.id = {name, name},
                                 .file = row->path,
                                 .target = row->target->label,
                                 .backend = row->target->config->backend,
                                 .change = is_new && !accuses ? CHANGE_STILL_FAILING : row->change,
                                 .accuses = is_new && accuses,
                                 .message = message,
                                 .details = arena_format(arena, "%s: %s\n%s", words_of(row->change),
                                                         message, row->path)});
    }
    return junit_write(arena, &results, false);
}
