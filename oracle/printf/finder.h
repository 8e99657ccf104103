// Finds the text of a call in all that a driver has printed.
#pragma once

#include "oracle/printf/printout.h"

struct finder {
    struct arena *arena;
    const char *text;
    size_t length;
    // Unless set, a number that runs on before or after a call's text is another number.
    bool may_follow_number, may_precede_number;
    size_t steps;
    LIST(size_t) ends[2];
};

struct span {
    size_t start, end;
};

struct finder finder_new(struct arena *arena, const char *text);
// After that, nothing more is found.
bool finder_is_spent(const struct finder *finder);
// The shortest text that fits and begins at `start`.
bool finder_at(struct finder *finder, const struct pieces *pieces, size_t start,
               struct span *found);
// The first that begins in `within`.
bool finder_next(struct finder *finder, const struct pieces *pieces, struct span within,
                 struct span *found);
