// How fast a device is at present, and so how long a call may take before it counts as a hang.
#pragma once

#include <stddef.h>

// A decaying maximum of the slowest call of a run, in seconds for a single case.
struct pace {
    double seconds;
};

// `cases` is the size of the batch, and 0 means 1.
void pace_observe(struct pace *pace, double slowest_call, size_t cases);
// `least` is the user's time-out.
double pace_timeout(struct pace pace, double least, size_t cases);
