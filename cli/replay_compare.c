// `replay --compare OLD,NEW`: the old target's result is what is expected of the new one.
#include "cli/replay.h"
#include "fuzzers/console.h"
#include "oracle/explain.h"
#include "support/shell.h"

bool check_compare_options(const struct options *options, struct error *error)
{
    const char *other = options->target_names.count ? "--target"
                        : options->baselines.count  ? "--baseline"
                        : options->new_baseline     ? "--new-baseline"
                        : options->choices.count    ? "--choices"
                        : options->shows_source     ? "--show-source"
                        : options->fails_with       ? "--fails-with"
                                                    : NULL;
    return !options->old_target || !other ||
           FAIL(error, "--compare and %s do not go together", other);
}

static bool open_named(struct arena *arena, const struct options *options, bool with_old,
                       struct targets *targets, struct error *error)
{
    struct options named = *options;
    APPEND(arena, named.target_names, options->new_target);
    if (with_old)
        APPEND(arena, named.target_names, options->old_target);
    return options_open_targets(arena, &named, targets, error);
}

bool open_compared_targets(struct arena *arena, const struct options *options,
                           struct targets *targets, struct error *error)
{
    if (!open_named(arena, options, true, targets, error)) {
        if (!open_named(arena, options, false, targets, error))
            return false;
        console_say("spirvet: there is no target '%s', so it is taken from the findings' headers",
                    options->old_target);
    }
    for (size_t t = 0; t < targets->count; t++) {
        const char *name = targets->items[t]->name;
        if (same_string(name, options->old_target) || same_string(name, options->new_target))
            continue;
        error_set(error, 0, "--compare takes one device on each side, such as '%s'", name);
        targets_close(targets);
        return false;
    }
    return true;
}

// On the same route, if it has that.
static const struct result *old_result(const struct options *options, struct row row)
{
    const struct result *found = NULL;
    for (size_t r = 0; r < row.count; r++)
        if (same_string(row.all[r].target, options->old_target) &&
            (!found || row.all[r].route == row.result->route))
            found = &row.all[r];
    return found;
}

static struct expectation expecting_result(struct entry *entry, const struct verdict *old,
                                           const struct verdict *now)
{
    struct verdict shown = *old;
    // Alone, in a fresh worker, it is meant to pass.
    if (entry->ends_sequence && old->outcome == OUTCOME_FLAKY)
        shown.outcome =
            outcome_is_failure(old->execution.outcome) ? old->execution.outcome : OUTCOME_MISMATCH;
    struct expectation expectation =
        expecting_summary(&entry->arena, verdict_summary(&entry->arena, &shown));
    // A target that computes nothing neither shows nor cures a wrong value.
    expectation.is_unrecorded |= old->outcome == OUTCOME_PASS && now->outcome == OUTCOME_MISMATCH &&
                                 !execution_has_values(&old->execution);
    expectation.is_unreliable =
        old->outcome == OUTCOME_MISMATCH && !execution_has_values(&now->execution);
    return expectation;
}

static bool is_out_of_order(const struct replay *replay, const struct result *old)
{
    for (size_t t = 0; t < replay->targets.count; t++)
        if (replay->targets.items[t]->problem)
            return true;
    const struct verdict *verdict = &old->verdict;
    return verdict->fails_control || verdict->execution.was_unavailable ||
           verdict->execution.was_cut_short;
}

struct expectation judge_by_old_target(const struct replay *replay, struct entry *entry,
                                       struct row row, struct test_result *test)
{
    struct arena *arena = &entry->arena;
    const struct result *old = old_result(replay->options, row);
    const struct result recorded = {.target = replay->options->old_target,
                                    .route = row.result->route};
    struct expectation expectation = {.is_unrecorded = true};
    if (old)
        expectation = expecting_result(entry, &old->verdict, &row.result->verdict);
    else if (row.notes)
        expectation = recorded_expectation(arena, row.notes, result_label(arena, &recorded));
    const bool is_chancy = entry->is_chancy || (row.notes && !always_reproduced(row.notes));
    expectation.is_unreliable |= is_chancy;
    expectation.is_known_flake |= name_patterns_match(&replay->flakes, test->id) ||
                                  (old && is_chancy && old->verdict.outcome == OUTCOME_PASS);
    expectation.ends_sequence = entry->ends_sequence;
    test_result_judge(arena, test, &row.result->verdict, expectation);
    if (old && is_out_of_order(replay, old)) {
        test->change = CHANGE_UNTESTED;
        test->message =
            arena_format(arena, "%s; on %s: %s", test->message, old->target, expectation.summary);
    }
    if (test->change == CHANGE_NEW)
        test->change = CHANGE_REGRESSED;
    test->accuses = test->change == CHANGE_REGRESSED || test->change == CHANGE_CHANGED;
    return expectation;
}

// With NULL, for any target.
static bool has_record(const struct test_results *results, const char *label)
{
    for (size_t r = 0; r < results->count; r++)
        if (results->items[r].is_recorded &&
            (!label || same_string(results->items[r].target, label)))
            return true;
    return false;
}

// The targets that the files were found on.
static struct strings recorded_names(struct arena *arena, const struct test_results *results)
{
    struct strings names = {0};
    struct map seen = {0};
    for (size_t r = 0; r < results->count; r++) {
        const char *name = results->items[r].found_on;
        if (name && map_at_string(arena, &seen, name)->number++ == 0)
            APPEND(arena, names, name);
    }
    return names;
}

static const char *joined(struct arena *arena, struct strings names)
{
    struct text text = text_new(arena);
    for (size_t n = 0; n < names.count; n++)
        text_add(&text, "%s'%s'", n ? ", " : "", names.items[n]);
    return text.data;
}

const char *unrecorded_targets_hint(struct arena *arena, const struct replay *replay)
{
    struct text text = text_new(arena);
    const struct strings names = recorded_names(arena, &replay->results);
    for (size_t t = 0; t < replay->targets.count && names.count > 0; t++) {
        const struct target *target = replay->targets.items[t];
        if (target->problem || has_record(&replay->results, target->label))
            continue;
        text_add(&text,
                 "The findings record nothing for '%s', so none can count as fixed there. "
                 "They were found on %s.\n",
                 target->label, joined(arena, names));
        if (!same_string(names.items[0], target->name))
            text_add(
                &text, "To compare targets with different names, add --compare %s\n",
                shell_quote(arena, arena_format(arena, "%s,%s", names.items[0], target->name)));
    }
    return text.data;
}

bool check_old_target(struct arena *arena, const struct replay *replay, struct error *error)
{
    const char *old = replay->options->old_target;
    if (!old || has_record(&replay->results, NULL))
        return true;
    for (size_t t = 0; t < replay->targets.count; t++)
        if (same_string(replay->targets.items[t]->name, old))
            return true;
    const struct strings names = recorded_names(arena, &replay->results);
    return FAIL(error,
                "--compare: there is no target '%s', and no file records a result for it%s%s", old,
                names.count ? "; they were found on " : "", joined(arena, names));
}
