// One bug for a person who must decide about it.
#pragma once

#include "corpus/store/bug_rows.h"

// How each command begins, with the options that find the targets.
struct bug_commands {
    const char *replay, *minimize, *export, *triage;
};

const char *bug_text(struct arena *arena, const struct catalog *catalog, const struct bug_row *row,
                     struct bug_commands commands);
// Its id, status and title.
const char *bug_line(struct arena *arena, const struct bug_row *row);
// What it did, as in "status reported, link https://...".
const char *decision_text(struct arena *arena, const struct decision *decision);
// "it passed on BUILD, and fails again on BUILD"
const char *regression_text(struct arena *arena, const struct bug *bug);
