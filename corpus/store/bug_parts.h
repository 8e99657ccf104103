// The steps of catalog_bugs() and bugs_in_rows().
#pragma once

#include "corpus/store/bug_rows.h"

// grouping.c. By age, with only `first`, `duplicates`, `id_source` and `called_duplicates` set.
struct bugs group_findings(struct arena *arena, const struct catalog *catalog);

// bug_history.c. Sets each bug's `builds` and `regressions`, and its status to open or fixed.
void trace_bugs(struct arena *arena, const struct catalog *catalog, const struct bugs *bugs);

// decided.c
// The sets of same_bugs(), as people have joined and split them. The first of each names it.
struct bug_sets decided_sets(struct arena *arena, const struct catalog *catalog,
                             const struct bugs *bugs);
// Gives each bug the status, link and note of its row.
void apply_decisions(const struct catalog *catalog, const struct bugs *bugs);
