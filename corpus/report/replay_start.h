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

struct replay_start replay_start(struct arena *arena, const struct catalog *catalog,
                                 const struct invocation *invocation, const char *target,
                                 const char *driver_id);
// The one that the target's latest run used, on that build if possible; or NULL if it has gone.
const char *recorded_targets_file(const struct catalog *catalog, const char *target,
                                  const char *driver_id);
// The one that all runs which say have used, if it is still there; or NULL.
const char *common_targets_file(const struct catalog *catalog);
