#include "runner/pace.h"

#include "support/arena.h"

static const double decay_per_run = 0.9;
static const double headroom = 20;
// Ever slower cases must not stretch the wait for a real hang without end.
static const double longest_stretch = 300;

// Much of a build's cost does not grow with the module.
static double size_factor(size_t cases)
{
    return 1 + (double)(MAX(cases, 1) - 1) / 4;
}

void pace_observe(struct pace *pace, double slowest_call, size_t cases)
{
    pace->seconds = MAX(pace->seconds * decay_per_run, slowest_call / size_factor(cases));
}

double pace_timeout(struct pace pace, double least, size_t cases)
{
    const double stretched = MIN(headroom * pace.seconds, longest_stretch);
    return MAX(least, stretched * size_factor(cases));
}
