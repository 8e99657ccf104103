// Each line gets a cost, by how far it is from one that matters, and the cheapest are shown.
#include "oracle/logs/log_excerpt.h"

#include "oracle/execution.h"
#include "oracle/logs/line_kind.h"
#include "oracle/logs/shown_stack.h"
#include "support/order.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { LONGEST_LINE = 300, LONGEST_MESSAGE = 1200 };
// The costs of the lines that matter. The end of a log is nearer to a failure than its start.
enum { FATAL_COST = 0, ERROR_COST = 1, STACK_COST = 2, END_COST = 4, START_COST = 8 };
// Two handlers can each print the same stack.
enum { LATER_STACK_COST = 16 };

struct line {
    const char *text;
    enum line_kind kind;
    bool is_frame, is_shown;
    size_t cost;
};

struct lines {
    struct line *items;
    size_t count, capacity;
};

static bool is_boilerplate(const char *line)
{
    static const char *const patterns[] = {(CRASH_MARKER "*"),
                                           "*PLEASE submit a bug report*",
                                           "Stack dump without symbol names*",
                                           "note: run with `RUST_BACKTRACE=*",
                                           "note: Some details are omitted*",
                                           "stack backtrace:"};
    for (size_t p = 0; p < COUNT_OF(patterns); p++)
        if (fnmatch(patterns[p], line, 0) == 0)
            return true;
    return !line[strspn(line, " \t")];
}

// Returns how many lines the stack takes that begins at `first`, and adds the driver's frames.
static size_t add_stack(struct arena *arena, const struct strings *log, size_t first, size_t cost,
                        struct lines *lines)
{
    const struct shown_stack stack = stack_for_reader(arena, log, first);
    for (size_t f = 0; f < stack.frames.count; f++)
        APPEND(arena, *lines,
               (struct line){.text = arena_format(arena, "  at %s", stack.frames.items[f]),
                             .is_frame = true,
                             .cost = cost + f});
    return stack.lines;
}

static struct lines read_lines(struct arena *arena, const char *text)
{
    const struct strings log = split_lines(arena, text);
    struct lines lines = {0};
    size_t stack_cost = STACK_COST;
    for (size_t l = 0; l < log.count;) {
        const size_t before = lines.count;
        const size_t taken = add_stack(arena, &log, l, stack_cost, &lines);
        stack_cost += lines.count > before ? LATER_STACK_COST : 0;
        if (taken == 0 && !is_boilerplate(log.items[l]))
            APPEND(arena, lines,
                   (struct line){.text = log.items[l],
                                 .kind = line_kind_of(log.items[l]),
                                 .cost = SIZE_MAX / 2});
        l += MAX(taken, 1);
    }
    return lines;
}

// Of many errors the first says most, and then the last.
static void price_messages(struct lines lines)
{
    struct line *first = NULL;
    struct line *last = NULL;
    struct line *last_error = NULL;
    size_t counts[LINE_FATAL + 1] = {0};
    for (struct line *line = lines.items; line < lines.items + lines.count; line++) {
        if (line->is_frame)
            continue;
        first = first ? first : line;
        last = line;
        if (line->kind == LINE_PLAIN)
            continue;
        last_error = line;
        line->cost =
            (line->kind == LINE_FATAL ? FATAL_COST : ERROR_COST) + 3 * counts[line->kind]++;
    }
    if (last_error)
        last_error->cost = MIN(last_error->cost, STACK_COST);
    if (first) {
        first->cost = MIN(first->cost, START_COST);
        last->cost = MIN(last->cost, END_COST);
    }
}

// A message goes on in the lines after it, and less often begins in those before.
static void spread_costs(struct lines lines)
{
    for (size_t l = 1; l < lines.count; l++)
        if (!lines.items[l].is_frame && !lines.items[l - 1].is_frame)
            lines.items[l].cost = MIN(lines.items[l].cost, lines.items[l - 1].cost + 1);
    for (size_t l = lines.count; l-- > 1;)
        if (!lines.items[l].is_frame && !lines.items[l - 1].is_frame)
            lines.items[l - 1].cost = MIN(lines.items[l - 1].cost, lines.items[l].cost + 2);
}

static int compare_costs(const void *left, const void *right)
{
    const struct line *a = *(const struct line *const *)left;
    const struct line *b = *(const struct line *const *)right;
    return a->cost != b->cost ? compare_numbers(a->cost, b->cost) : (a > b) - (a < b);
}

const char *log_excerpt(struct arena *arena, const char *log, size_t most_lines)
{
    const struct lines lines = read_lines(arena, log);
    if (lines.count == 0)
        return "";
    price_messages(lines);
    spread_costs(lines);
    struct line **by_cost = NEW(arena, struct line *, lines.count);
    for (size_t l = 0; l < lines.count; l++)
        by_cost[l] = &lines.items[l];
    qsort((void *)by_cost, lines.count, sizeof(struct line *), compare_costs);
    for (size_t l = 0; l < MIN(most_lines, lines.count); l++)
        by_cost[l]->is_shown = true;

    struct text text = text_new(arena);
    size_t left_out = 0;
    for (size_t l = 0; l < lines.count; l++) {
        const struct line *line = &lines.items[l];
        left_out += !line->is_shown;
        if (left_out > 0 && (line->is_shown || l + 1 == lines.count)) {
            text_add(&text, "(%zu line%s left out)\n", left_out, left_out == 1 ? "" : "s");
            left_out = 0;
        }
        if (line->is_shown)
            text_add(&text, "%.*s\n", line->kind == LINE_PLAIN ? LONGEST_LINE : LONGEST_MESSAGE,
                     line->text);
    }
    return text.data;
}
