// Edits a baseline as little as a run demands, so that its diff shows only what has changed.
// Of several files it edits the last, which overrides the others.
#include "corpus/baseline/changes.h"

struct edit {
    enum test_status status;
    bool is_used;
    bool is_disputed; // the targets to which the line applies need different statuses
};

static struct edit *plan_edits(struct arena *arena, const struct baseline *old,
                               const struct test_results *results)
{
    struct edit *edits = NEW(arena, struct edit, old->lines.count);
    bool has_one_target = true;
    for (size_t r = 0; r < results->count; r++) {
        const struct test_result *result = &results->items[r];
        has_one_target &= same_string(result->target, results->items[0].target);
        const struct baseline_line *line = baseline_own_line(old, result->id);
        if (!line)
            continue;
        struct edit *edit = &edits[line - old->lines.items];
        edit->is_disputed |= edit->is_used && edit->status != result->status;
        edit->is_used = true;
        edit->status = result->status;
    }
    for (size_t i = 0; i < old->lines.count; i++) {
        const struct baseline_line *line = &old->lines.items[i];
        // In a file for several targets, one of them does not speak for the others.
        const bool is_shared =
            line->name && !strchr(line->name, '@') && old->names_targets && has_one_target;
        if (!edits[i].is_used || edits[i].is_disputed || is_shared)
            edits[i].status = line->status;
    }
    return edits;
}

// What would hold for the line's test if the line were gone.
static enum test_status status_without(struct arena *arena, const struct baseline *old,
                                       const struct edit *edits, const struct baseline_line *line)
{
    const struct baseline_line *general =
        baseline_line(old, arena_string(arena, line->name, strcspn(line->name, "@")));
    return general && general != line ? edits[general - old->lines.items].status : TEST_PASS;
}

static bool overrides_earlier(const struct baseline *old, const struct baseline_line *line)
{
    const size_t length = strcspn(line->name, "@");
    for (const struct baseline *file = old->earlier; file; file = file->earlier) {
        for (size_t i = 0; i < file->lines.count; i++) {
            const char *name = file->lines.items[i].name;
            if (name && strcspn(name, "@") == length && strncmp(name, line->name, length) == 0)
                return true;
        }
    }
    return false;
}

const char *baseline_updated(struct arena *arena, const struct baseline *old,
                             const struct test_results *results)
{
    const struct edit *edits = plan_edits(arena, old, results);
    const char *line_end = old->has_crlf ? "\r\n" : "\n";
    struct text text = text_new(arena);
    for (size_t i = 0; i < old->lines.count; i++) {
        const struct baseline_line *line = &old->lines.items[i];
        if (edits[i].status == line->status)
            text_add(&text, "%s%s", line->text, line_end);
        else if (edits[i].status != status_without(arena, old, edits, line) ||
                 overrides_earlier(old, line))
            text_add(&text, "%.*s%s%s%s", (int)line->status_start, line->text,
                     test_status_name(edits[i].status), line->text + line->status_end, line_end);
        else if (strchr(line->text, '#'))
            text_add(&text, "%s%s", strchr(line->text, '#'), line_end);
    }
    for (size_t r = 0; r < results->count; r++) {
        const struct test_result *result = &results->items[r];
        const struct baseline_line *line = baseline_own_line(old, result->id);
        const struct baseline_line *earlier = baseline_find(old->earlier, result->id);
        const enum test_status listed = line      ? edits[line - old->lines.items].status
                                        : earlier ? earlier->status
                                                  : TEST_PASS;
        if (result->status != listed)
            text_add(&text, "%s,%s%s", test_shown_name(results, result),
                     test_status_name(result->status), line_end);
    }
    return text.data;
}

struct strings baseline_unused(struct arena *arena, const struct baseline *baseline,
                               const struct test_results *results)
{
    struct strings names = {0};
    for (; baseline; baseline = baseline->earlier) {
        const struct edit *edits = plan_edits(arena, baseline, results);
        for (size_t i = 0; i < baseline->lines.count; i++)
            if (baseline->lines.items[i].name && !edits[i].is_used)
                APPEND(arena, names, baseline->lines.items[i].name);
    }
    return names;
}
