#include "runner/forking.h"

enum fork_plan forking_plan(struct forking forking, bool is_worker_warm)
{
    if (forking.runs_left == 0 || forking.trust == FORKS_FAIL)
        return FORK_NOT;
    if (forking.trust == FORKS_UNTRIED)
        return FORK_TRY;
    // Each fork of a cold worker would load the compiler again.
    return is_worker_warm ? FORK_NOW : FORK_NOT;
}

void forking_observe(struct forking *forking, const struct execution *execution)
{
    if (execution->outcome == OUTCOME_CRASH)
        forking->runs_left = FORKING_RUNS;
    else if (execution->outcome == OUTCOME_HANG) // in a fork, it costs a second time-out
        forking->runs_left = 0;
    else if (forking->runs_left > 0)
        forking->runs_left--;
}

void forking_observe_trial(struct forking *forking, const struct execution *trial)
{
    if (trial->outcome != OUTCOME_SKIP)
        forking->trust = trial->outcome == OUTCOME_PASS ? FORKS_WORK : FORKS_FAIL;
}
