// A catalog as reports show it: each cause once for each target.
#pragma once

#include "corpus/store/catalog.h"

struct cause {
    struct finding finding; // the most general; its hits and dates are those of all the forms
    LIST(const struct finding *) forms;     // the other files that show it
    LIST(const struct finding *) elsewhere; // what the finding's file does on other targets
};

struct causes {
    struct cause *items;
    size_t count, capacity;
};

// By target, and then by hits.
struct causes catalog_causes(struct arena *arena, const struct catalog *catalog);
