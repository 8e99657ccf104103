// Notices when this process stands still, as under SIGSTOP or in a frozen cgroup. The clock runs
// on meanwhile, so a call that was in progress looks like a hang.
#pragma once

// The total since the first call.
double suspended_seconds(void);
