// What a campaign shows while it runs: a table for a terminal, and a line for a log.
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"
#include "support/columns.h"

#include <inttypes.h>
#include <math.h>

enum { WIDEST_LABEL = 24, MOST_TARGETS_IN_LOG = 4 };

struct counts {
    uint64_t cases, failures;
    size_t bugs, waiting;
};

static void add_counts(struct counts *counts, const struct target_state *state)
{
    counts->cases += state->tally->cases;
    counts->failures += state->tally->failures;
    counts->waiting +=
        state->failures.count + state->unread.count - MIN(state->unreplayed, state->unread.count);
    for (size_t b = 0; b < state->avoided.count; b++)
        counts->bugs += state->avoided.items[b].pattern.count > 0;
}

// Or "".
static const char *trouble(const struct campaign *campaign, const struct target_state *state,
                           double now)
{
    if (!*target_ailment(campaign, state, now))
        return "";
    return *state->health.reason ? "unhealthy" : "no answer";
}

static const char *activity(const struct campaign *campaign, const struct target_state *state,
                            double now)
{
    if (state->health.state == TARGET_UNCHECKED)
        return "checking its health";
    if (state->unreplayed > 0)
        return "replaying known bugs";
    if (is_finishing(campaign, state, now))
        return "finishing what it found";
    if (state->running_triage > 0)
        return state->running_jobs > state->running_triage ? "fuzzing, minimising" : "minimising";
    if (state->running_jobs > 0)
        return "fuzzing";
    return has_fuzzing_left(state) || state->failures.count > 0 ? "waiting its turn" : "done";
}

static void add_time(struct text *text, double seconds)
{
    const uint64_t whole = (uint64_t)MIN(seconds, UINT32_MAX);
    if (whole >= 3600)
        text_add(text, "%" PRIu64 ":%02" PRIu64, whole / 3600, whole / 60 % 60);
    else
        text_add(text, "%" PRIu64, whole / 60);
    text_add(text, ":%02" PRIu64, whole % 60);
}

static void add_headline(struct text *text, const struct campaign *campaign, struct counts all,
                         double now)
{
    add_time(text, now - campaign->start);
    if (isfinite(campaign->settings.seconds)) {
        text_add(text, " of ");
        add_time(text, ceil(campaign->settings.seconds));
    }
    text_add(text, "  %" PRIu64 " case%s, %zu bug%s minimised.  %s\n", all.cases,
             all.cases == 1 ? "" : "s", all.bugs, all.bugs == 1 ? "" : "s",
             campaign->is_stopped || now >= campaign->deadline ? "Stopping." : "Control-C stops.");
}

static void add_row(struct text *text, const struct campaign *campaign,
                    const struct target_state *state, size_t width, double now)
{
    struct counts counts = {0};
    add_counts(&counts, state);
    text_add(text, "%s %8" PRIu64 " %7" PRIu64 " %5zu %8zu  ",
             columns_pad(text->arena, state->subject.target->label, width), counts.cases,
             counts.failures, counts.bugs, counts.waiting);
    if (*trouble(campaign, state, now))
        text_add(text, "%s: %s\n", trouble(campaign, state, now),
                 target_ailment(campaign, state, now));
    else
        text_add(text, "%s\n", activity(campaign, state, now));
}

static const char *table(struct arena *arena, const struct campaign *campaign, struct counts all,
                         double now)
{
    const struct target_state *states = campaign->states.items;
    size_t width = strlen("TARGET");
    for (size_t s = 0; s < campaign->states.count; s++)
        width = MAX(width, MIN(columns_of(states[s].subject.target->label), WIDEST_LABEL));
    struct text text = text_new(arena);
    add_headline(&text, campaign, all, now);
    text_add(&text, "%-*s %8s %7s %5s %8s  %s\n", (int)width, "TARGET", "CASES", "FAILED", "BUGS",
             "WAITING", "NOW");
    // A short window loses the last rows, so those in trouble come first.
    for (int is_well = 0; is_well <= 1; is_well++)
        for (size_t s = 0; s < campaign->states.count; s++)
            if ((*trouble(campaign, &states[s], now) == '\0') == is_well)
                add_row(&text, campaign, &states[s], width, now);
    return text.data;
}

static const char *log_line(struct arena *arena, const struct campaign *campaign, struct counts all,
                            double now)
{
    struct text line = text_new(arena);
    text_add(&line, "[%3.0fs] %zu minimised, %zu waiting", now - campaign->start, all.bugs,
             all.waiting);
    if (campaign->settings.only_minimises)
        return line.data;
    text_add(&line, "; failed/cases: %" PRIu64 "/%" PRIu64, all.failures, all.cases);
    const size_t count = campaign->states.count;
    for (size_t s = 0; s < count; s++) {
        const struct target_state *state = &campaign->states.items[s];
        const char *ailment = trouble(campaign, state, now);
        if (*ailment || (count > 1 && count <= MOST_TARGETS_IN_LOG))
            text_add(&line, ", %s %" PRIu64 "/%" PRIu64, state->subject.target->label,
                     state->tally->failures, state->tally->cases);
        if (*ailment)
            text_add(&line, " (%s)", ailment);
    }
    return line.data;
}

void show_progress(const struct campaign *campaign, double now)
{
    struct arena arena = {0};
    struct counts all = {0};
    for (size_t s = 0; s < campaign->states.count; s++)
        add_counts(&all, &campaign->states.items[s]);
    console_status_area(table(&arena, campaign, all, now), log_line(&arena, campaign, all, now));
    arena_free(&arena);
}
