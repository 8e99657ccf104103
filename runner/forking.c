#include "runner/forking.h"

enum fork_plan forking_plan(struct forking forking, bool builds_only)
{
    const enum fork_trust trust = builds_only ? forking.builds : forking.whole_runs;
    if (forking.runs_left == 0 || trust == FORKS_FAIL || forking.builds == FORKS_FAIL ||
        (!builds_only && forking.crashed_whole_runs < CRASHES_BEFORE_FORKED_LAUNCH))
        return FORK_NOT;
    return trust == FORKS_UNTRIED ? FORK_TRY : FORK_NOW;
}

void forking_observe(struct forking *forking, const struct execution *execution)
{
    if (execution->outcome == OUTCOME_CRASH) {
        forking->runs_left = FORKING_RUNS;
        forking->crashed_whole_runs += !execution->builds_only;
    } else if (execution->outcome == OUTCOME_HANG) { // in a fork, it costs a second time-out
        forking->runs_left = 0;
    } else if (forking->runs_left > 0) {
        forking->runs_left--;
    }
}

void forking_observe_trial(struct forking *forking, const struct execution *trial)
{
    if (trial->outcome != OUTCOME_SKIP)
        *(trial->builds_only ? &forking->builds : &forking->whole_runs) =
            trial->outcome == OUTCOME_PASS ? FORKS_WORK : FORKS_FAIL;
}
