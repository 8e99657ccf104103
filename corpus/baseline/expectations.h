// A driver's lists of failing, flaky and skipped tests, in the formats of Mesa's CI.
// docs/reference/ci.md describes them. Once read, any thread may look things up in them.
#pragma once

#include "corpus/baseline/rust_regex.h"
#include "oracle/execution.h"
#include "support/error.h"
#include "support/map.h"

enum test_status { TEST_PASS, TEST_FAIL, TEST_CRASH, TEST_TIMEOUT };

const char *test_status_name(enum test_status status);
// For a pass, or a failure other than flaky.
enum test_status test_status_of(enum outcome outcome);

// One file on one target.
struct test_id {
    const char *name;
    const char *qualified; // NAME@TARGET
};

struct test_id test_id(struct arena *arena, const char *name, const char *target, enum route route);

struct baseline_line {
    const char *text;
    const char *name; // NULL for a comment or a blank line
    enum test_status status;
    size_t status_start, status_end; // in the text
};

// All zeros is an empty one.
struct baseline {
    LIST(struct baseline_line) lines;
    struct map index; // of lines, by name, from 1
    bool names_targets, has_crlf;
    const struct baseline *earlier; // for the tests that have no line here; or NULL
};

// What `baseline` holds already becomes the earlier one.
bool baseline_read(struct arena *arena, const char *path, struct baseline *baseline,
                   struct error *error);
// The last file's line with exactly this name, or NULL.
const struct baseline_line *baseline_line(const struct baseline *baseline, const char *name);
// The last file's line for the test on its target, or else the one for all targets, or NULL.
const struct baseline_line *baseline_own_line(const struct baseline *baseline, struct test_id id);
// The same from the last file that has one. `baseline` may be NULL.
const struct baseline_line *baseline_find(const struct baseline *baseline, struct test_id id);

struct name_pattern {
    struct rust_regex *regex;
    bool names_target;
};

struct name_patterns {
    struct name_pattern *items;
    size_t count, capacity;
};

// Adds to them. Free them even after a failure.
bool name_patterns_read(struct arena *arena, const char *path, struct name_patterns *patterns,
                        struct error *error);
void name_patterns_free(struct name_patterns *patterns);
bool name_patterns_match(const struct name_patterns *patterns, struct test_id id);
