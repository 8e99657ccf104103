// Picks among the derived launches of a run, by trying each in the reference.
#pragma once

#include "oracle/reference.h"

// Completes the run at step `index` with the first recipe that the reference runs to its end, or
// else the one that says most. `*stop` is why the reference stopped on that one. If a later guess
// gets past a data race, the status is REFERENCE_FINISHED and the rest still tells of that race.
bool search_launch(struct arena *arena, struct test_case *test, size_t index,
                   struct reference *stop, struct error *error);
