#include "corpus/baseline/changes.h"

#include "support/scan.h"

#include <ctype.h>

static const struct {
    const char *name, *words;
} changes[CHANGE_COUNT] = {
    [CHANGE_NONE] = {"none", "passing"},
    [CHANGE_SKIPPED] = {"skipped", "skipped"},
    [CHANGE_DIVERGENT] = {"divergent", "divergent"},
    [CHANGE_STILL_FAILING] = {"still-failing", "still failing"},
    [CHANGE_UNRECORDED] = {"unrecorded", "failing, with no earlier result"},
    [CHANGE_NOT_SEEN] = {"not-seen", "not seen this time"},
    [CHANGE_KNOWN_FLAKE] = {"known-flake", "flaky, as known"},
    [CHANGE_FLAKE] = {"flake", "flaky"},
    [CHANGE_UNTESTED] = {"untested", "untested"},
    [CHANGE_FIXED] = {"fixed", "fixed"},
    [CHANGE_CHANGED] = {"changed", "changed"},
    [CHANGE_NEW] = {"new", "new"},
    [CHANGE_REGRESSED] = {"regressed", "regressed"},
};

const char *change_name(enum change change)
{
    return changes[change].name;
}

bool change_is_unexpected(enum change change)
{
    return change == CHANGE_FIXED || change == CHANGE_CHANGED || change == CHANGE_NEW;
}

// Summaries begin with their outcome. So do the signatures, except of a mismatch, that are all that
// the flaky cases of release 0.1 record.
static enum outcome leading_outcome(struct arena *arena, const char *words)
{
    enum outcome outcome = OUTCOME_MISMATCH;
    outcome_parse(arena_string(arena, words, strcspn(words, " :")), &outcome);
    return outcome;
}

static struct expectation expecting(const char *summary, enum outcome outcome, bool is_divergence)
{
    struct expectation expectation = {.summary = summary, .outcome = outcome};
    if (outcome == OUTCOME_FLAKY)
        expectation.is_known_flake = true;
    // Neither says whether the target was right.
    else if (outcome == OUTCOME_SKIP || is_divergence)
        expectation.is_unrecorded = true;
    else
        expectation.status = test_status_of(outcome);
    return expectation;
}

struct expectation expecting_summary(struct arena *arena, const char *summary)
{
    const char *divergence = arena_format(arena, " (%s", class_name(CLASS_DIVERGENCE));
    return expecting(summary, leading_outcome(arena, summary),
                     starts_with(summary + strcspn(summary, " "), divergence));
}

static const char *note(const struct notes *notes, const char *key)
{
    const char *value = notes_find(notes, key);
    return value ? value : "";
}

bool always_reproduced(const struct notes *notes)
{
    const char *text = note(notes, "reproduces");
    uint64_t failures = 0;
    uint64_t runs = 0;
    return !scan_number(&text, UINT32_MAX, &failures) || !scan_literal(&text, "of") ||
           !scan_number(&text, UINT32_MAX, &runs) || failures == runs;
}

struct expectation recorded_expectation(struct arena *arena, const struct notes *notes,
                                        const char *label)
{
    const struct result accused = {
        .target = note(notes, "target"),
        .route =
            same_string(note(notes, "route"), route_name(ROUTE_SOURCE)) ? ROUTE_SOURCE : ROUTE_IL};
    const char *failure = note(notes, *note(notes, "outcome") ? "outcome" : "signature");
    if (same_string(result_label(arena, &accused), label)) {
        // The files that lead up to the last of a sequence record no failure.
        struct expectation expectation =
            expecting(*note(notes, "signature") ? note(notes, "signature")
                      : *failure                ? failure
                                                : outcome_name(OUTCOME_PASS),
                      *failure ? leading_outcome(arena, failure) : OUTCOME_PASS,
                      same_string(note(notes, "class"), class_name(CLASS_DIVERGENCE)));
        expectation.is_unreliable = !always_reproduced(notes);
        return expectation;
    }
    const char *prefix = arena_format(arena, "%s: ", label);
    for (size_t n = 0; n < notes->count; n++) {
        if (!same_string(notes->items[n].key, "elsewhere"))
            continue;
        const struct strings lines = split_lines(arena, notes->items[n].value);
        for (size_t i = 0; i < lines.count; i++)
            if (starts_with(lines.items[i], prefix))
                return expecting_summary(arena, lines.items[i] + strlen(prefix));
    }
    return (struct expectation){.is_unrecorded = true};
}

// The OpenCL function that a summary or a signature names, or NULL. Frames and messages differ
// between builds of a driver, and a tool's name may too.
static const char *failing_call(struct arena *arena, const char *words)
{
    const char *call = strstr(arena_string(arena, words, strcspn(words, ":")), " in cl");
    return call && isupper((unsigned char)call[strlen(" in cl")]) ? call : NULL;
}

static bool fails_as_before(struct arena *arena, enum outcome outcome, const char *summary,
                            struct expectation expectation)
{
    if (!expectation.summary)
        return true;
    const char *before = failing_call(arena, expectation.summary);
    const char *now = failing_call(arena, summary);
    return outcome == expectation.outcome && (!before || !now || same_string(before, now));
}

static enum change compare(struct arena *arena, enum outcome outcome, const char *summary,
                           struct expectation expectation)
{
    const enum test_status status = test_status_of(outcome);
    if (status == TEST_PASS && expectation.status == TEST_PASS)
        return CHANGE_NONE;
    if (status == expectation.status && fails_as_before(arena, outcome, summary, expectation))
        return CHANGE_STILL_FAILING;
    if (expectation.is_unrecorded)
        return CHANGE_UNRECORDED;
    if (expectation.is_known_flake)
        return CHANGE_KNOWN_FLAKE;
    if (status == TEST_PASS)
        return expectation.is_unreliable ? CHANGE_NOT_SEEN : CHANGE_FIXED;
    return expectation.status == TEST_PASS ? CHANGE_NEW : CHANGE_CHANGED;
}

void test_result_judge(struct arena *arena, struct test_result *result,
                       const struct verdict *verdict, struct expectation expectation)
{
    const struct execution *execution = &verdict->execution;
    enum outcome outcome = verdict->outcome;
    if (outcome == OUTCOME_FLAKY && expectation.ends_sequence)
        outcome = outcome_is_failure(execution->outcome) ? execution->outcome : OUTCOME_MISMATCH;
    result->accuses = verdict_accuses(verdict);
    if (verdict->fails_control || execution->was_unavailable || execution->was_cut_short)
        result->change = CHANGE_UNTESTED;
    else if (outcome == OUTCOME_SKIP)
        result->change = CHANGE_SKIPPED;
    else if (outcome != OUTCOME_PASS && !result->accuses)
        result->change = CHANGE_DIVERGENT;
    else if (outcome == OUTCOME_FLAKY)
        result->change = expectation.is_known_flake ? CHANGE_KNOWN_FLAKE : CHANGE_FLAKE;
    else
        result->change = compare(arena, outcome, result->message, expectation);
    result->is_recorded = expectation.summary != NULL;
    // A status alone would give "was Fail, now Fail".
    const bool is_status_vague =
        result->change == CHANGE_CHANGED && test_status_of(outcome) == expectation.status;
    result->was = is_status_vague ? expectation.summary : test_status_name(expectation.status);
    result->expected = expectation.status;
    result->status =
        change_is_unexpected(result->change) ? test_status_of(outcome) : expectation.status;
}

const char *test_shown_name(const struct test_results *results, const struct test_result *result)
{
    return results->names_targets ? result->id.qualified : result->id.name;
}

// A failure that is now skipped is not fixed, and should not pass unnoticed.
static bool is_listed(const struct test_result *result)
{
    return result->change == CHANGE_SKIPPED ? result->expected != TEST_PASS
                                            : result->change != CHANGE_NONE;
}

// A failure's line can be pasted into a baseline.
static void add_line(struct text *text, const struct test_result *result, const char *name)
{
    text_add(text, "  %s", name);
    if (result->change == CHANGE_NEW || result->change == CHANGE_CHANGED ||
        result->change == CHANGE_REGRESSED || result->change == CHANGE_STILL_FAILING)
        text_add(text, ",%s", test_status_name(result->status));
    text_add(text, "  # ");
    if (result->change == CHANGE_FIXED || result->change == CHANGE_CHANGED ||
        result->change == CHANGE_SKIPPED)
        text_add(text, "was %s, now ", printable(text->arena, result->was));
    text_add(text, "%s\n", printable(text->arena, result->message));
}

struct test_results first_of_each_target(struct arena *arena, const struct test_results *results)
{
    struct test_results firsts = {0};
    for (size_t r = 0; r < results->count; r++) {
        size_t t = 0;
        while (t < firsts.count && !same_string(firsts.items[t].target, results->items[r].target))
            t++;
        if (t == firsts.count)
            APPEND(arena, firsts, results->items[r]);
    }
    return firsts;
}

const char *changes_summary(struct arena *arena, const struct test_results *results,
                            enum change new_failure)
{
    struct text text = text_new(arena);
    struct text counts = text_new(arena);
    for (enum change change = CHANGE_NONE; change < CHANGE_COUNT; change++) {
        size_t count = 0;
        size_t listed = 0;
        for (size_t r = 0; r < results->count; r++) {
            const struct test_result *result = &results->items[r];
            count += result->change == change;
            if (result->change != change || !is_listed(result))
                continue;
            if (listed++ == 0)
                text_add(&text, "%s:\n", changes[change].words);
            add_line(&text, result, test_shown_name(results, result));
        }
        if (count > 0 || change == CHANGE_STILL_FAILING || change == CHANGE_FIXED ||
            change == new_failure)
            text_add(&counts, "%s%zu %s", counts.length ? "; " : "", count, changes[change].words);
    }
    const struct test_results firsts = first_of_each_target(arena, results);
    for (size_t t = 0; t < firsts.count; t++)
        if (backend_notice(firsts.items[t].backend))
            text_add(&text, "%s: %s\n", firsts.items[t].target,
                     backend_notice(firsts.items[t].backend));
    text_add(&text, "%s.\n", counts.data);
    return text.data;
}
