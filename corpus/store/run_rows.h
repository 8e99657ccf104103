// Finds the rows of a run file's "findings" without decoding them. On a farm nearly all of them
// repeat a row of another run but for their hits and dates, and decoding would be most of a load.
#pragma once

#include "support/text.h"

struct run_row {
    const char *start, *end;
    // Of the text, less the three values below. 0 if these are not written as spirvet writes them.
    uint64_t hash;
    uint64_t hits;
    int64_t first_seen, last_seen;
};

struct run_rows {
    struct run_row *items;
    size_t count, capacity;
};

// One for each object of the array, if the text is JSON; that is not checked.
struct run_rows run_rows_find(struct arena *arena, const char *text);
