#include "corpus/baseline/junit.h"

#include "corpus/store/finding.h"

// GitLab refuses a report of 30 MB. Beyond MOST_REPORT_BYTES, tests get only their messages.
enum { MOST_MESSAGE_BYTES = 400, MOST_DETAIL_BYTES = 8192, MOST_REPORT_BYTES = 16 << 20 };

enum mark { MARK_NONE, MARK_FAILURE, MARK_ERROR, MARK_SKIPPED, MARK_COUNT };

static enum mark mark_of(const struct test_result *result, bool has_expectations)
{
    if (has_expectations ? change_is_unexpected(result->change) : result->accuses)
        return MARK_FAILURE;
    if (result->change == CHANGE_UNTESTED)
        return MARK_ERROR;
    const bool has_passed = result->change == CHANGE_NONE || result->change == CHANGE_FIXED ||
                            result->change == CHANGE_NOT_SEEN;
    // Expected failures too: they must not count as passes.
    return has_passed ? MARK_NONE : MARK_SKIPPED;
}

// XML cannot hold most control codes, even as references, so they are spelled \xNN.
static void add_escaped(struct text *xml, const char *line)
{
    struct arena arena = {0};
    for (const char *next = printable(&arena, line); *next; next++) {
        if (strchr("<>&\"\t", *next))
            text_add(xml, "&#%d;", *next);
        else
            text_append(xml, next, 1);
    }
    arena_free(&arena);
}

static const char *bounded(struct arena *arena, const char *string, int most)
{
    return strlen(string) > (size_t)most ? arena_format(arena, "%.*s...", most, string) : string;
}

static void add_attribute(struct text *xml, const char *name, const char *value)
{
    text_add(xml, " %s=\"", name);
    add_escaped(xml, value);
    text_add(xml, "\"");
}

static void add_mark(struct text *xml, const struct test_result *result, enum mark mark)
{
    static const char *const elements[] = {
        [MARK_FAILURE] = "failure", [MARK_ERROR] = "error", [MARK_SKIPPED] = "skipped"};
    struct arena arena = {0};
    const char *message = bounded(&arena, result->message, MOST_MESSAGE_BYTES);
    if (result->was && (result->change == CHANGE_FIXED || result->change == CHANGE_CHANGED))
        message = arena_format(&arena, "was %s, now %s",
                               bounded(&arena, result->was, MOST_MESSAGE_BYTES), message);
    if (result->change != CHANGE_SKIPPED)
        message = arena_format(&arena, "%s: %s", change_name(result->change), message);
    text_add(xml, "      <%s", elements[mark]);
    add_attribute(xml, "message", message);
    if (mark == MARK_SKIPPED) {
        text_add(xml, "/>\n");
    } else {
        add_attribute(xml, "type", change_name(result->change));
        // GitLab shows the element's text, not its message.
        text_add(xml, ">");
        add_escaped(xml, message);
        const char *notice = mark == MARK_FAILURE ? finding_notice(&arena, result->backend) : NULL;
        if (notice) {
            text_add(xml, "\n");
            add_escaped(xml, notice);
        }
        text_add(xml, "</%s>\n", elements[mark]);
    }
    arena_free(&arena);
}

static void add_details(struct text *xml, const char *details)
{
    struct arena arena = {0};
    const struct strings lines = split_lines(&arena, bounded(&arena, details, MOST_DETAIL_BYTES));
    text_add(xml, "      <system-out>");
    for (size_t i = 0; i < lines.count; i++) {
        add_escaped(xml, lines.items[i]);
        text_add(xml, "\n");
    }
    text_add(xml, "</system-out>\n");
    arena_free(&arena);
}

static void add_case(struct text *xml, const struct test_result *result, enum mark mark)
{
    text_add(xml, "    <testcase");
    add_attribute(xml, "classname", result->target);
    add_attribute(xml, "name", result->id.name);
    add_attribute(xml, "file", result->file);
    text_add(xml, " time=\"%.3f\">\n", result->seconds);
    if (mark != MARK_NONE)
        add_mark(xml, result, mark);
    if (*result->details && xml->length < MOST_REPORT_BYTES)
        add_details(xml, result->details);
    text_add(xml, "    </testcase>\n");
}

// Of one target, or with NULL of all.
static void add_totals(struct text *xml, const struct test_results *results, const char *target,
                       bool has_expectations)
{
    size_t tests = 0;
    size_t marks[MARK_COUNT] = {0};
    double seconds = 0;
    for (size_t r = 0; r < results->count; r++) {
        if (target && !same_string(results->items[r].target, target))
            continue;
        tests++;
        marks[mark_of(&results->items[r], has_expectations)]++;
        seconds += results->items[r].seconds;
    }
    text_add(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tests, marks[MARK_FAILURE],
             marks[MARK_ERROR]);
    if (target)
        text_add(xml, " skipped=\"%zu\"", marks[MARK_SKIPPED]);
    text_add(xml, " time=\"%.3f\">\n", seconds);
}

static void add_properties(struct text *xml, enum backend backend)
{
    text_add(xml, "    <properties>\n      <property name=\"backend\"");
    add_attribute(xml, "value", backend_name(backend));
    text_add(xml, "/>\n      <property name=\"notice\"");
    add_attribute(xml, "value", backend_notice(backend));
    text_add(xml, "/>\n    </properties>\n");
}

const char *junit_write(struct arena *arena, const struct test_results *results,
                        bool has_expectations)
{
    struct text xml = text_new(arena);
    text_add(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"spirvet\"");
    add_totals(&xml, results, NULL, has_expectations);
    const struct test_results targets = first_of_each_target(arena, results);
    for (size_t t = 0; t < targets.count; t++) {
        text_add(&xml, "  <testsuite");
        add_attribute(&xml, "name", targets.items[t].target);
        add_totals(&xml, results, targets.items[t].target, has_expectations);
        if (backend_notice(targets.items[t].backend))
            add_properties(&xml, targets.items[t].backend);
        for (size_t r = 0; r < results->count; r++)
            if (same_string(results->items[r].target, targets.items[t].target))
                add_case(&xml, &results->items[r], mark_of(&results->items[r], has_expectations));
        text_add(&xml, "  </testsuite>\n");
    }
    text_add(&xml, "</testsuites>\n");
    return xml.data;
}
