// The report as one page that needs no server. The scripts beside this file draw it.
#pragma once

#include "corpus/report/replay_start.h"

// The page's commands work from any folder if the paths of the catalog and the invocation do.
bool page_write(const char *path, const struct catalog *catalog,
                const struct invocation *invocation, struct error *error);
