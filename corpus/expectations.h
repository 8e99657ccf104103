// A driver's lists of failing, flaky and skipped tests, in the formats of Mesa's CI.
// docs/driver-ci.md describes them. Once read, any thread may look things up in them.
#pragma once

#include "runner/execution.h"
#include "support/error.h"

#include <jansson.h>
#include <regex.h>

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
    json_t *index; // of lines, by name
    bool names_targets, has_crlf;
};

bool baseline_read(struct arena *arena, const char *path, struct baseline *baseline,
                   struct error *error);
void baseline_free(struct baseline *baseline);
// The line with exactly this name, or NULL.
const struct baseline_line *baseline_line(const struct baseline *baseline, const char *name);
// The line for the test on its target, or else the one for all targets, or NULL.
const struct baseline_line *baseline_find(const struct baseline *baseline, struct test_id id);

struct pattern {
    regex_t *regex;
    bool names_target;
};

struct patterns {
    struct pattern *items;
    size_t count, capacity;
};

// Free them even after a failure.
bool patterns_read(struct arena *arena, const char *path, struct patterns *patterns,
                   struct error *error);
void patterns_free(struct patterns *patterns);
bool patterns_match(const struct patterns *patterns, struct test_id id);
