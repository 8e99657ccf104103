// From what a person calls a bug to the bug, and from there to what a decision stores.
#pragma once

#include "corpus/store/bug_rows.h"

struct chosen_bug {
    const struct bug_row *row;
    const struct bug *bug;         // one of the row's members
    const struct finding *finding; // one of that bug's cases
    bool is_by_file;
};

// `name` is a finding's file, or the start of an id. An id that a bug had before it was minimised
// or joined to another still leads to it.
bool choose_bug(struct arena *arena, const struct catalog *catalog, const struct bug_rows *rows,
                const char *name, struct chosen_bug *chosen, struct error *error);

struct named_bugs name_row(struct arena *arena, const struct bug_row *row);
// Makes `decision` take the chosen part out of its row: the case, if it was chosen by its file;
// else the bug that a person joined to the row, or that of one target.
bool name_split(struct arena *arena, const struct catalog *catalog, struct chosen_bug chosen,
                struct decision *decision, struct error *error);

// Whether it names a case of this row, on either side.
bool decision_concerns(const struct catalog *catalog, const struct decision *decision,
                       const struct bug_row *row);
