// Where a run took its targets from, so that a report can give commands that find them again.
#pragma once

#include "support/text.h"

#include <jansson.h>

struct target_origin {
    bool is_known;      // not in the files of earlier releases, nor if the targets came from a pipe
    const char *file;   // the absolute path of the targets file, or "" for the installed drivers
    const char *folder; // that the run began in, if relative paths lead from there; or ""
    struct strings variables; // NAME=VALUE, of those that chose among the installed drivers
};

// Of this process. `targets_file` is NULL for the installed drivers.
struct target_origin target_origin_here(struct arena *arena, const char *targets_file);

// Null if it is not known.
json_t *target_origin_to_json(const struct target_origin *origin);
struct target_origin target_origin_from_json(struct arena *arena, json_t *object);
