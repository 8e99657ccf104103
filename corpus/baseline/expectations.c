#include "corpus/baseline/expectations.h"

#include "corpus/baseline/test_names.h"
#include "support/files.h"

#include <strings.h>

enum { MOST_LIST_BYTES = 32 << 20 };

static const char *const status_names[] = {
    [TEST_PASS] = "Pass", [TEST_FAIL] = "Fail", [TEST_CRASH] = "Crash", [TEST_TIMEOUT] = "Timeout"};

const char *test_status_name(enum test_status status)
{
    return status_names[status];
}

static bool status_parse(const char *name, enum test_status *status)
{
    for (size_t s = 0; s < COUNT_OF(status_names); s++) {
        if (strcasecmp(name, status_names[s]) == 0) {
            *status = (enum test_status)s;
            return true;
        }
    }
    // As in deqp-runner, a test that is listed as skipped is not expected to fail.
    *status = TEST_PASS;
    return strcasecmp(name, "Skip") == 0;
}

enum test_status test_status_of(enum outcome outcome)
{
    return outcome == OUTCOME_PASS    ? TEST_PASS
           : outcome == OUTCOME_CRASH ? TEST_CRASH
           : outcome == OUTCOME_HANG  ? TEST_TIMEOUT
                                      : TEST_FAIL;
}

struct test_id test_id(struct arena *arena, const char *name, const char *target, enum route route)
{
    return (struct test_id){name, arena_format(arena, "%s@%s%s", name, name_escape(arena, target),
                                               route == ROUTE_SOURCE ? ":source" : "")};
}

struct span {
    size_t start, end;
};

// Spreadsheets put quotes around fields, and no name has one.
static struct span trim(const char *line, struct span span)
{
    static const char margin[] = " \t\r\"";
    while (span.start < span.end && strchr(margin, line[span.start]))
        span.start++;
    while (span.start < span.end && strchr(margin, line[span.end - 1]))
        span.end--;
    return span;
}

// From `start` to the next comma or comment.
static struct span field_at(const char *line, size_t start)
{
    return trim(line, (struct span){start, start + strcspn(line + start, ",#")});
}

static const char *span_text(struct arena *arena, const char *line, struct span span)
{
    return arena_string(arena, line + span.start, span.end - span.start);
}

static bool parse_line(struct arena *arena, struct baseline_line *line, struct error *error)
{
    const char *text = line->text;
    const char *name = span_text(arena, text, field_at(text, 0));
    const size_t comma = strcspn(text, ",#");
    const struct span status = field_at(text, comma + (text[comma] == ','));
    const char *word = span_text(arena, text, status);
    if (!*name && !*word)
        return true;
    if (!*name || !*word)
        return FAIL(error, "expected NAME,Status, not '%.200s'", text);
    if (!status_parse(word, &line->status))
        return FAIL(error,
                    "the status '%.200s' is not Fail, Crash, Timeout, Pass or Skip "
                    "(a comma in a name is written %%2c)",
                    word);
    if (!same_string(name, printable(arena, name)))
        return FAIL(error, "the name '%.200s' is not printable UTF-8; save the file as UTF-8",
                    name);
    // A path that was pasted from the output stands for its test.
    line->name = ends_with(name, ".spvasm") ? path_stem(arena, name) : name;
    line->status_start = status.start;
    line->status_end = status.end;
    return true;
}

static bool located(struct error *error, const char *path, size_t index)
{
    error->line = index + 1;
    error_locate(error, path);
    return false;
}

bool baseline_read(struct arena *arena, const char *path, struct baseline *baseline,
                   struct error *error)
{
    struct text contents;
    if (!file_read_text(arena, path, MOST_LIST_BYTES, &contents, error))
        return false;
    *baseline = (struct baseline){

        .names_targets = baseline->names_targets,
        .has_crlf = strstr(contents.data, "\r\n"),
        .earlier = baseline->lines.count ? arena_copy(arena, baseline, sizeof *baseline) : NULL};
    const struct strings lines = split_lines(arena, contents.data);
    for (size_t i = 0; i < lines.count; i++) {
        struct baseline_line line = {.text = lines.items[i]};
        if (!parse_line(arena, &line, error))
            return located(error, path, i);
        const struct baseline_line *earlier = line.name ? baseline_line(baseline, line.name) : NULL;
        if (earlier) {
            error_set(error, 0, "'%.200s' is on line %td already", line.name,
                      earlier - baseline->lines.items + 1);
            return located(error, path, i);
        }
        APPEND(arena, baseline->lines, line);
        if (line.name) {
            map_at_string(arena, &baseline->index, line.name)->number = i + 1;
            baseline->names_targets |= strchr(line.name, '@') != NULL;
        }
    }
    return true;
}

const struct baseline_line *baseline_line(const struct baseline *baseline, const char *name)
{
    const size_t position = map_get_string(&baseline->index, name).number;
    return position ? &baseline->lines.items[position - 1] : NULL;
}

const struct baseline_line *baseline_own_line(const struct baseline *baseline, struct test_id id)
{
    const struct baseline_line *line = baseline_line(baseline, id.qualified);
    return line ? line : baseline_line(baseline, id.name);
}

const struct baseline_line *baseline_find(const struct baseline *baseline, struct test_id id)
{
    const struct baseline_line *line = NULL;
    for (; baseline && !line; baseline = baseline->earlier)
        line = baseline_own_line(baseline, id);
    return line;
}

// These would compile, and then silently match nothing.
static bool check_pattern(struct arena *arena, const char *pattern, struct error *error)
{
    const char *comma = strrchr(pattern, ',');
    enum test_status status = TEST_PASS;
    if (comma && status_parse(span_text(arena, comma, field_at(comma, 1)), &status))
        return FAIL(error, "'%.200s' ends in a status, which only a baseline has", pattern);
    if (ends_with(pattern, ".txt"))
        return FAIL(error, "'%.200s': a list cannot include another; repeat the option", pattern);
    if (strstr(pattern, ".spvasm"))
        return FAIL(error, "'%.200s': a test's name has no folder and no .spvasm", pattern);
    return same_string(pattern, printable(arena, pattern)) ||
           FAIL(error, "'%.200s' is not printable UTF-8; save the file as UTF-8", pattern);
}

static bool add_pattern(struct arena *arena, const char *pattern, struct name_patterns *patterns,
                        struct error *error)
{
    if (!check_pattern(arena, pattern, error))
        return false;
    struct rust_regex *regex = rust_regex_compile(arena, pattern, error);
    if (!regex)
        return false;
    APPEND(arena, *patterns, (struct name_pattern){regex, strchr(pattern, '@') != NULL});
    return true;
}

bool name_patterns_read(struct arena *arena, const char *path, struct name_patterns *patterns,
                        struct error *error)
{
    struct text contents;
    if (!file_read_text(arena, path, MOST_LIST_BYTES, &contents, error))
        return false;
    const struct strings lines = split_lines(arena, contents.data);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *pattern =
            span_text(arena, line, trim(line, (struct span){0, strcspn(line, "#")}));
        if (*pattern && !add_pattern(arena, pattern, patterns, error))
            return located(error, path, i);
    }
    return true;
}

void name_patterns_free(struct name_patterns *patterns)
{
    for (size_t p = 0; p < patterns->count; p++)
        rust_regex_free(patterns->items[p].regex);
}

bool name_patterns_match(const struct name_patterns *patterns, struct test_id id)
{
    // Only on request, or "int" would match every test on a target called intel.
    for (size_t p = 0; p < patterns->count; p++)
        if (rust_regex_matches(patterns->items[p].regex,
                               patterns->items[p].names_target ? id.qualified : id.name))
            return true;
    return false;
}
