// How a campaign ends: what is new in this run, a line each, and what to type next. It fits one
// screen, and leaves the rest to `spirvet report`.
#include "cli/commands.h"
#include "cli/run_news.h"
#include "fuzzers/campaign/coordinator.h"
#include "support/columns.h"
#include "support/shell.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

// One row of a 24-row window is the prompt's.
enum { ROWS = 23, USUAL_COLUMNS = 80, LOG_COLUMNS = 100, FEWEST_LIST_ROWS = 4 };
enum { MOST_TARGET_LINES = 4, MOST_AILMENT_LINES = 3, WIDEST_LABEL = 16 };

struct screen {
    struct arena *arena;
    const struct options *options;
    const struct campaign *campaign;
    size_t columns;
    struct run_news news;
};

static void add_line(const struct screen *screen, struct text *text, const char *line)
{
    text_add(text, "%s\n",
             columns_clip(text->arena, printable(text->arena, line), screen->columns));
}

static void add_tally(const struct screen *screen, struct text *text, const char *name,
                      const struct tally *tally)
{
    struct text counts = text_new(screen->arena);
    text_add(&counts, "%s: %" PRIu64 " case%s", name, tally->cases, tally->cases == 1 ? "" : "s");
    add_count(&counts, tally->failures, "", "failed");
    add_count(&counts, tally->flaky, "", "flaky");
    add_count(&counts, tally->skipped, "", "skipped");
    add_line(screen, text, counts.data);
}

static void add_targets(const struct screen *screen, struct text *text)
{
    const struct campaign *campaign = screen->campaign;
    const size_t count = campaign->states.count;
    struct tally all = {0};
    struct text untested = text_new(screen->arena);
    for (size_t s = 0; s < count; s++) {
        const struct target_state *state = &campaign->states.items[s];
        const char *label = state->subject.target->label;
        if (count <= MOST_TARGET_LINES)
            add_tally(screen, text, label, state->tally);
        else if (state->tally->cases == 0)
            text_add(&untested, "%s %s", untested.length ? "," : "No case ran on", label);
        all.cases += state->tally->cases;
        all.failures += state->tally->failures;
        all.flaky += state->tally->flaky;
        all.skipped += state->tally->skipped;
    }
    if (count > MOST_TARGET_LINES)
        add_tally(screen, text, arena_format(screen->arena, "%zu targets", count), &all);
    if (untested.length > 0)
        add_line(screen, text, untested.data);
}

static void add_ailments(const struct screen *screen, struct text *text)
{
    const struct tallies *tallies = &screen->campaign->tallies;
    size_t count = 0;
    for (const struct tally *tally = tallies->items; tally < tallies->items + tallies->count;
         tally++) {
        const enum health health = tally_health(tally, tally->updated);
        const char *ailment = tally_ailment(tally, health);
        if (*ailment && count++ < MOST_AILMENT_LINES)
            add_line(screen, text,
                     arena_format(screen->arena, "%s: %s (%s): %s", health_name(health),
                                  tally->target, tally->route, ailment));
    }
    if (count > MOST_AILMENT_LINES)
        text_add(text, "and %zu more that could not be tested\n", count - MOST_AILMENT_LINES);
}

// These qualify every result, so they are never cut.
static void add_notices(const struct screen *screen, struct text *text)
{
    const struct campaign *campaign = screen->campaign;
    for (enum backend backend = BACKEND_NO_RESULTS; backend < BACKEND_COUNT; backend++) {
        struct text names = text_new(screen->arena);
        bool has_failures = false;
        for (size_t s = 0; s < campaign->states.count; s++) {
            const struct tally *tally = campaign->states.items[s].tally;
            if (tally->backend != backend)
                continue;
            text_add(&names, "%s%s", names.length ? ", " : "", tally->target);
            has_failures |= tally->failures > 0;
        }
        if (names.length > 0)
            text_add(text, "%s: %s\n", columns_clip(screen->arena, names.data, USUAL_COLUMNS / 2),
                     has_failures ? finding_notice(screen->arena, backend)
                                  : backend_notice(backend));
    }
}

// Never cut, so that they can be pasted.
static void add_commands(const struct screen *screen, struct text *text)
{
    struct arena *arena = screen->arena;
    const struct options *options = screen->options;
    const char *corpus =
        options->corpus ? arena_format(arena, " --corpus %s", shell_quote(arena, options->corpus))
                        : "";
    text_add(text, "\n");
    if (screen->news.items.count > 0 && screen->news.items.items[0].replay)
        text_add(text, "See the first one fail:\n  %s\n", screen->news.items.items[0].replay);
    if (screen->news.first_bug)
        text_add(text, "Read about it, or record a decision:\n  %s %s%s\n",
                 command_line(arena, options, "triage"), screen->news.first_bug, corpus);
    if (screen->news.has_queue)
        text_add(text, "Minimise what is left:\n  %s --corpus %s\n",
                 command_line(arena, options, "minimize"),
                 shell_quote(arena, options_corpus(options)));
    text_add(text, "List all that the corpus holds:\n  %s%s\n",
             command_line(arena, options, "report"), corpus);
}

static size_t count_rows(const struct screen *screen, const char *text)
{
    const struct strings lines = split_lines(screen->arena, text);
    size_t rows = 0;
    for (size_t l = 0; l < lines.count; l++)
        rows += 1 + (MAX(columns_of(lines.items[l]), 1) - 1) / screen->columns;
    return rows;
}

// As in the report: "pocl", or "pocl+2". The count is never cut.
static const char *label_of(struct arena *arena, const struct news_item *item)
{
    const char *others = item->sharers && item->sharers->count > 1
                             ? arena_format(arena, "+%zu", item->sharers->count - 1)
                             : "";
    return arena_format(arena, "%s%s",
                        columns_clip(arena, item->target, WIDEST_LABEL - strlen(others)), others);
}

static void add_items(const struct screen *screen, struct text *text, size_t rows)
{
    struct arena *arena = screen->arena;
    const size_t count = screen->news.items.count;
    size_t width = 0;
    for (size_t i = 0; i < MIN(count, rows); i++)
        width = MAX(width, columns_of(label_of(arena, &screen->news.items.items[i])));
    const size_t shown = count <= rows ? count : rows - 1;
    for (size_t i = 0; i < shown; i++) {
        const struct news_item *item = &screen->news.items.items[i];
        add_line(screen, text,
                 arena_format(arena, "  %-10s  %s  %s", item->id,
                              columns_pad(arena, label_of(arena, item), width), item->title));
    }
    if (shown < count)
        text_add(text, "  and %zu more\n", count - shown);
}

const char *last_screen(struct arena *arena, const struct options *options,
                        const struct campaign *campaign)
{
    struct screen screen = {arena, options, campaign, .columns = LOG_COLUMNS};
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        screen.columns = MAX(window.ws_col, USUAL_COLUMNS);
    screen.news = run_news(arena, options, campaign);

    struct text top = text_new(arena);
    text_add(&top, "\n");
    if (!campaign->settings.only_minimises)
        add_targets(&screen, &top);
    add_ailments(&screen, &top);
    add_notices(&screen, &top);
    if (campaign->states.count == 0)
        return top.data;
    text_add(&top, "%s", top.length > 1 ? "\n" : "");
    text_add(&top, "%s\n", screen.news.heading);
    struct text bottom = text_new(arena);
    text_add(&bottom, "%s", screen.news.footing);
    add_commands(&screen, &bottom);
    const size_t taken = count_rows(&screen, top.data) + count_rows(&screen, bottom.data);
    const size_t rows = ROWS - MIN(taken, ROWS - FEWEST_LIST_ROWS);
    add_items(&screen, &top, rows);
    const bool needs_details = screen.news.needs_details || screen.news.items.count > rows;
    return arena_format(arena, "%s%s%s", needs_details ? screen.news.details : "", top.data,
                        bottom.data);
}
