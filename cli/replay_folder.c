// A folder's replay prints only what fails, so its summary says what the other rows would have.
#include "cli/replay.h"
#include "support/files.h"

enum { MOST_SKIP_REASONS = 3 };

struct skip_reason {
    const char *words;
    size_t count;
};

struct target_sum {
    const char *target, *route;
    size_t outcomes[OUTCOME_COUNT];
    size_t empty_passes;
    LIST(struct skip_reason) reasons;
};

bool replay_shows_only_failures(const struct replay *replay)
{
    const struct options *options = replay->options;
    bool has_folder = false;
    for (size_t f = 0; f < options->files.count; f++)
        has_folder |= is_folder(options->files.items[f]);
    // With no device, what the cases should give is all that there is to show.
    return has_folder && !options->is_verbose && !options->json && !options->is_table &&
           !options->shows_source && !options->debugger && targets_any_usable(&replay->targets);
}

static const char *word_of(const json_t *row, const char *key)
{
    const char *word = json_string_value(json_object_get(row, key));
    return word ? word : "";
}

static void count_row(struct arena *arena, struct target_sum *sum, const json_t *row)
{
    enum outcome outcome = OUTCOME_SKIP;
    outcome_parse(word_of(row, "outcome"), &outcome);
    sum->outcomes[outcome]++;
    sum->empty_passes +=
        outcome == OUTCOME_PASS && json_integer_value(json_object_get(row, "compared")) == 0;
    if (outcome != OUTCOME_SKIP)
        return;
    const char *words = word_of(row, "reason");
    size_t r = 0;
    while (r < sum->reasons.count && !same_string(sum->reasons.items[r].words, words))
        r++;
    if (r == sum->reasons.count)
        APPEND(arena, sum->reasons, (struct skip_reason){words, 0});
    // The commonest stay first.
    struct skip_reason *reasons = sum->reasons.items;
    const struct skip_reason counted = {words, reasons[r].count + 1};
    for (; r > 0 && reasons[r - 1].count < counted.count; r--)
        reasons[r] = reasons[r - 1];
    reasons[r] = counted;
}

static void add_sum(struct text *text, const struct replay *replay, const struct target_sum *sum)
{
    text_add(text, "%s (%s)", sum->target, sum->route);
    const char *separator = ":";
    for (size_t o = 0; o < OUTCOME_COUNT; o++) {
        if (sum->outcomes[o] == 0)
            continue;
        text_add(text, "%s %zu %s", separator, sum->outcomes[o], outcome_name((enum outcome)o));
        separator = ",";
    }
    text_add(text, "\n");
    const char *notice = NULL;
    for (size_t t = 0; t < replay->targets.count; t++)
        if (same_string(replay->targets.items[t]->name, sum->target))
            notice = backend_notice(replay->targets.items[t]->config->backend);
    if (notice)
        text_add(text, "  %s\n", notice);
    else if (sum->empty_passes > 0)
        text_add(text, "  %zu of the passes compared no value\n", sum->empty_passes);
    size_t others = sum->outcomes[OUTCOME_SKIP];
    for (size_t r = 0; r < MIN(sum->reasons.count, MOST_SKIP_REASONS); r++) {
        const struct skip_reason *reason = &sum->reasons.items[r];
        text_add(text, "  %zu skipped: %s\n", reason->count, printable(text->arena, reason->words));
        others -= reason->count;
    }
    if (others > 0)
        text_add(text, "  %zu skipped for other reasons\n", others);
}

const char *replay_folder_summary(struct arena *arena, const struct replay *replay,
                                  const json_t *rows)
{
    LIST(struct target_sum) sums = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const struct target_sum blank = {.target = word_of(row, "target"),
                                         .route = word_of(row, "route")};
        size_t s = 0;
        while (s < sums.count && !(same_string(sums.items[s].target, blank.target) &&
                                   same_string(sums.items[s].route, blank.route)))
            s++;
        if (s == sums.count)
            APPEND(arena, sums, blank);
        count_row(arena, &sums.items[s], row);
    }
    struct text text = text_new(arena);
    for (size_t s = 0; s < sums.count; s++)
        add_sum(&text, replay, &sums.items[s]);
    return text.data;
}
