// When a run goes to a fork of its worker. A crash then costs the fork alone, and not the driver's
// start, which can take a hundred times as long as a build. But a fork lacks the driver's threads,
// so it is first tried on a case that is known to pass. Some drivers can build there and not
// launch.
#pragma once

#include "oracle/execution.h"

// Crashes come in spells, as while a case shrinks. A fork has a cost, so it is used for this many
// runs after each.
enum { FORKING_RUNS = 16 };

// A launch that fails its trial costs a time-out and a worker, so the trial waits until this many
// workers have crashed in whole runs.
enum { CRASHES_BEFORE_FORKED_LAUNCH = 4 };

enum fork_trust { FORKS_UNTRIED, FORKS_WORK, FORKS_FAIL };

struct forking {
    enum fork_trust builds, whole_runs;
    size_t runs_left, crashed_whole_runs;
};

enum fork_plan {
    FORK_NOT,
    FORK_TRY, // run in the worker, and if that passes, again in a fork
    FORK_NOW,
};

enum fork_plan forking_plan(struct forking forking, bool builds_only);
void forking_observe(struct forking *forking, const struct execution *execution);
void forking_observe_trial(struct forking *forking, const struct execution *trial);
