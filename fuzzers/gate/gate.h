// What a campaign has shown, next to the bugs that were known before it. docs/reference/ci.md has
// the rules.
#pragma once

#include "fuzzers/gate/known.h"

struct campaign;

struct gate_row {
    // CHANGE_NEW and CHANGE_REGRESSED fail the gate. CHANGE_UNTESTED keeps it from passing.
    enum change change;
    const struct target *target;
    const char *name; // a bug's id, or a file's name
    const char *title;
    const char *path;      // of its case, or ""
    const char *message;   // one line
    const struct bug *bug; // in the known corpus if it is from there; or NULL
};

struct gate_rows {
    struct gate_row *items;
    size_t count, capacity;
};

// verdict.c. With no known list, all that fails is new.
struct gate_rows gate_rows(struct arena *arena, const struct campaign *campaign);
size_t gate_count(const struct gate_rows *rows, enum change change);
// Whether more triage could not change the rows.
bool gate_is_settled(const struct campaign *campaign);

// gate_output.c
// "3 known; 0 fixed; 1 new"
const char *gate_counts(struct arena *arena, const struct gate_rows *rows);
// The rows that need a look, in the order of reading.
struct gate_rows gate_listed(struct arena *arena, const struct gate_rows *rows);
// One line, which starts with the change.
const char *gate_title(struct arena *arena, const struct gate_row *row);
// The same rows, each with its reason and its file.
const char *gate_details(struct arena *arena, const struct gate_rows *rows);
// `accuses` is whether the run ends with status 1.
const char *gate_junit(struct arena *arena, const struct gate_rows *rows, bool accuses);
