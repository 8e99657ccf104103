// How a replayed result differs from what was expected of it, by a baseline or by its own header.
#pragma once

#include "corpus/baseline/expectations.h"
#include "oracle/verdict.h"

// In the order of the summary, which ends with what needs attention.
enum change {
    CHANGE_NONE, // a pass, as expected
    CHANGE_SKIPPED,
    CHANGE_DIVERGENT,
    CHANGE_STILL_FAILING,
    CHANGE_UNRECORDED, // a failure, with no earlier result to compare it with
    CHANGE_NOT_SEEN,   // a pass of a case that never failed reliably
    CHANGE_KNOWN_FLAKE,
    CHANGE_FLAKE,
    CHANGE_UNTESTED, // the target was out of order, or the file is bad
    CHANGE_FIXED,
    CHANGE_CHANGED,
    CHANGE_NEW,
    CHANGE_REGRESSED, // a failure where the older of two drivers passes
    CHANGE_COUNT,
};

const char *change_name(enum change change);
// The run does not meet its baseline.
bool change_is_unexpected(enum change change);

struct expectation {
    enum test_status status;
    const char *summary;  // of an earlier result, which says more than a baseline; or NULL
    enum outcome outcome; // with a summary
    bool is_unrecorded;   // so a failure is not known to be new
    bool is_unreliable;   // so a pass is no fix
    bool is_known_flake;  // so nothing counts
    bool ends_sequence;   // so it is meant to fail only after other cases
};

// As verdict_summary() gives it.
struct expectation expecting_summary(struct arena *arena, const char *summary);
// False if a finding's header says that it fails only at times.
bool always_reproduced(const struct notes *notes);
// What a finding's header says that the target did. `label` is as result_label() gives it.
struct expectation recorded_expectation(struct arena *arena, const struct notes *notes,
                                        const char *label);

struct test_result {
    struct test_id id;
    const char *file, *target; // the target's label
    enum backend backend;
    enum change change;
    enum test_status expected;
    enum test_status status; // the expected one, if the result does not decide it
    const char *was;         // the earlier result in words
    const char *found_on;    // the target that the file's header names, or NULL
    bool is_recorded;        // there is an earlier result, if only a skip
    bool accuses;
    double seconds;
    const char *message; // one line
    const char *details;
};

struct test_results {
    struct test_result *items;
    size_t count, capacity;
    bool names_targets; // tests are shown as NAME@TARGET
};

const char *test_shown_name(const struct test_results *results, const struct test_result *result);
// Sets `change`, `expected`, `status`, `was`, `is_recorded` and `accuses`.
void test_result_judge(struct arena *arena, struct test_result *result,
                       const struct verdict *verdict, struct expectation expectation);
// The first result of each target.
struct test_results first_of_each_target(struct arena *arena, const struct test_results *results);
// The tests that did not simply pass, by change; the targets that are no hardware; and a line of
// counts, which always has `new_failure`.
const char *changes_summary(struct arena *arena, const struct test_results *results,
                            enum change new_failure);

// new_baseline.c
// The text of the baseline that these results meet. Lines that they do not contradict stay.
const char *baseline_updated(struct arena *arena, const struct baseline *old,
                             const struct test_results *results);
// The names of the entries that apply to none of the results.
struct strings baseline_unused(struct arena *arena, const struct baseline *baseline,
                               const struct test_results *results);
