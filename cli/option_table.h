// Every option is one row, which says where its value goes.
#pragma once

#include "cli/options.h"

struct option_row {
    const char *name;
    const char *value; // "" for none; in brackets if optional
    const char *help;
    char letter;     // of its short form, or 0
    bool is_for_all; // so no command lists it

    bool *flag; // becomes true, beside any of those below
    // At most one of these is set.
    const char **text, **path;
    struct strings *list, *paths;
    struct tags *tags;
    double *seconds;
    uint64_t *count, most;
    bool (*parse)(struct arena *arena, const char *text, struct options *options,
                  struct error *error);
};

struct option_table {
    const struct option_row *rows;
    size_t count;
};

// In the order of the help. The rows point into `options`.
struct option_table option_table(struct arena *arena, struct options *options);
