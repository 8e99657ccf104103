// How a command begins that replays a case on the driver that it failed on.
#pragma once

#include "corpus/store/catalog.h"

// How the report itself was asked for.
struct invocation {
    const char *program;
    const char *targets_file;  // given with --targets, which wins over what the runs say; or NULL
    const char *usual_targets; // for runs that do not say; or NULL
};

struct replay_start {
    const char *words;  // for a POSIX shell, up to the options that choose a target
    const char *caveat; // why it may not find the driver, or NULL
};

// Of the target's latest run that says: on that build if possible, since a team may keep a targets
// file for each. NULL if none says.
const struct target_origin *recorded_origin(const struct catalog *catalog, const char *target,
                                            const char *driver_id);
struct replay_start replay_start(struct arena *arena, const struct catalog *catalog,
                                 const struct invocation *invocation, const char *target,
                                 const char *driver_id);
// The one that all runs which say have used, if it is still there; or NULL.
const char *common_targets_file(const struct catalog *catalog);
