// What the end of a run means, whichever backend made it.
#pragma once

#include "oracle/execution.h"

// A sanitizer's report is a crash, even if the driver went on. False if there is none.
bool heed_sanitizer(struct arena *arena, struct execution *execution);
// A failure is not the case's, and becomes a skip, if memory was short, if no call had been made,
// or if a user, a scheduler, the out-of-memory killer or a resource limit ended the run.
void settle_blame(struct arena *arena, struct execution *execution);
